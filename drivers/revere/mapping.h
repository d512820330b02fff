/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_MAPPING_H
#define _REVERE_MAPPING_H

#include "function.h"

struct revere_session;

enum revere_region {
	REVERE_REGION_DOORBELL,
	REVERE_REGION_SHADOW,
	REVERE_REGION_TX,
	REVERE_REGION_RX,
	REVERE_REGIONS
};

/**
 * struct revere_mapping - the memory of a session that its user can map
 * @dma: each region's memory; the doorbell has none, and the shadow may not
 * @lock: protects the rest, and orders page faults against revocation
 * @space: where the user's mappings are, once there is one
 * @memcg: who pays for @remains, once there is a mapping
 * @revoked: the user can no longer reach the function or its memory
 * @remains: what the user sees instead: a page of failed indices, then the rings
 */
struct revere_mapping {
	struct revere_dma dma[REVERE_REGIONS];
	struct mutex lock;	/* see above */
	struct address_space *space;
	struct mem_cgroup *memcg;
	bool revoked;
	void *remains;
};

int revere_mapping_alloc(struct revere_session *session);
int revere_mapping_mmap(struct revere_session *session, struct vm_area_struct *vma);
void revere_mapping_revoke(struct revere_session *session);
void revere_mapping_release(struct revere_session *session);
void revere_mapping_free(struct revere_session *session);

#endif /* _REVERE_MAPPING_H */
