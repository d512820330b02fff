/* SPDX-License-Identifier: GPL-2.0 */
/* The account of what could not be decoded, and why. */
#ifndef ARMSCOPE_LOSSES_H
#define ARMSCOPE_LOSSES_H

#include "code/object.h"

enum loss_kind {
	LOSS_FILE_TRUNCATED,
	LOSS_FILE_DAMAGED,
	LOSS_BAD_PACKET,
	LOSS_BUILD_IDS,
	LOSS_OVERFLOW,
	LOSS_BUFFER_FULL,
	LOSS_BUFFER_STOPPED,
	LOSS_RECORDS,
	LOSS_TRACE_ABSENT,
	LOSS_TRACE_UNCLAIMED,
	LOSS_UNKNOWN_SOURCE,
	LOSS_UNSYNCHRONIZED,
	LOSS_NO_CONTEXT,
	LOSS_UNMAPPED,
	LOSS_MISMATCH,
	LOSS_RETURN_STACK,
	LOSS_Q,
	LOSS_TRANSACTION,
	LOSS_STATIC_KERNEL,
	LOSS_OTHER_BUFFERS,
	NR_LOSS_KINDS
};

struct losses {
	u64 count[NR_LOSS_KINDS];
	u64 offset[NR_LOSS_KINDS];	/* of the first damage */
};

static inline void losses_add(struct losses *losses, enum loss_kind kind, u64 count)
{
	losses->count[kind] += count;
}

void losses_add_damage(struct losses *losses, enum loss_kind kind, u64 offset);
struct armscope_loss *losses_list(const struct losses *losses, const struct objects *objects,
				  size_t *count);

#endif /* ARMSCOPE_LOSSES_H */
