/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ARM_TRBE_TRBE_H
#define _ARM_TRBE_TRBE_H

#include <linux/types.h>

/**
 * struct trbe_unit - one CPU's trace buffer unit
 * @align: of the write pointer and the trigger count, in bytes
 * @granule: alignment of the limit
 * @overrun: how many bytes past its limit it may write
 */
struct trbe_unit {
	unsigned int align;
	unsigned int granule;
	unsigned int overrun;
};

/**
 * struct trbe_window - where the unit may write
 * @base: a page below @start whose contents do not matter
 * @start: the first byte
 * @limit: where it stops
 * @watermark: after how many bytes it interrupts, without stopping
 */
struct trbe_window {
	u8 *base;
	u8 *start;
	u8 *limit;
	u32 watermark;
};

enum trbe_outcome {
	TRBE_COMPLETE,
	TRBE_FILLED,
	TRBE_FAULTED,
};

const char *trbe_probe(struct trbe_unit *trbe);
void trbe_reset(void);
void trbe_enable(const struct trbe_window *window);
enum trbe_outcome trbe_disable(const struct trbe_window *window, u8 **end);
bool trbe_interrupt_pending(void);

#endif /* _ARM_TRBE_TRBE_H */
