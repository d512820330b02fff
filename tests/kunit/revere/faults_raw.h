/* SPDX-License-Identifier: GPL-2.0 */
/* A VF whose tenant has a driver of its own, which keeps no rule unless told to. */
#ifndef _REVERE_KUNIT_FAULTS_RAW_H
#define _REVERE_KUNIT_FAULTS_RAW_H

#include "fixture.h"

#define RAW_VF		1
#define RAW_SLOTS	16

/**
 * struct raw_vf - the tenant's state
 * @backend: its registers and memory
 * @memory: its command ring, then its response ring
 * @sent: how many commands it has sent
 * @received: how many responses it has read
 */
struct raw_vf {
	struct revere_backend *backend;
	struct revere_dma memory;
	u64 sent;
	u64 received;
};

static inline struct revere_sim *fixture_sim(struct kunit *test)
{
	return ((struct fixture *)test->priv)->sim;
}

struct raw_vf *raw_take_vf(struct kunit *test);
void raw_give_back(struct kunit *test, struct raw_vf *vf);
u64 raw_read(struct raw_vf *vf, u32 offset);
void raw_write(struct raw_vf *vf, u32 offset, u64 value);
void raw_restart(struct raw_vf *vf);
void raw_send(struct raw_vf *vf, const union revere_msg *command);
union revere_msg raw_receive(struct kunit *test, struct raw_vf *vf);

#endif /* _REVERE_KUNIT_FAULTS_RAW_H */
