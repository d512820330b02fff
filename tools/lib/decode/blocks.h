/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The block cache. Code is read and classified once, into blocks that each end
 * at an instruction with an atom, and that link to the blocks that followed.
 */
#ifndef ARMSCOPE_BLOCKS_H
#define ARMSCOPE_BLOCKS_H

#include "code/space.h"
#include "hash_index.h"
#include "packet.h"

/*
 * No instruction has an address that ends in binary 10, T32's being odd here. A
 * PC that does is unknown: after an indirect branch, it awaits the target, and
 * its other bits are those of the word that follows the branch.
 */
#define PC_UNKNOWN	2ULL

#define MAX_BLOCKS	(1024 * 1024)

/* Nothing longer is taken for straight-line code. */
#define BLOCK_MAX_BYTES	(16U << 20)

/*
 * The trace decides where code is read, so with the wrong code each packet could
 * cost that much time. Past this length, a run must at least be possible.
 */
#define BLOCK_LONG	(64U << 10)

/*
 * A step is twice a block's index, plus 1 if its branch was taken. The first
 * block is a mark in the flow.
 */
#define STEP_GAP	0		/* trace was off or lost */
#define STEP_ASTRAY	1		/* the trace cannot have come from this code */

/* Everything besides the PC that decides what code is there. */
struct view {
	const struct armscope_space *space;
	bool aarch64;
	bool wait_is_p0;
	u16 tag;			/* stands for the above, until the cache is cleared */
};

struct block {
	u64 exit[2];			/* the next PC, by whether the branch is taken */
	u64 start;			/* these four are what blocks_find() looks for */
	u32 length;
	u16 tag;
	u8 isa;
	bool spans_branch;		/* there is one before the last instruction */
};

struct blocks {
	struct armscope_range *ranges;	/* these two by block */
	struct block *links;
	u64 *hits;			/* these two by step */
	u32 *next;			/* the block that it leads to, or 0 if not yet known */
	u32 count;
	struct hash_index index;
	u16 *tags;
	size_t tags_size;
	u32 nr_tags;
	struct code_window window;
	struct tables tables;
};

struct cursor {
	u64 pc;
	u32 from;			/* the step that led there, or 0 */
};

void blocks_init(struct blocks *blocks, bool large);
void blocks_free(struct blocks *blocks);
void blocks_tag(struct blocks *blocks, struct view *view);
u32 blocks_find(struct blocks *blocks, const struct view *view, u64 pc, u32 length);
u32 blocks_follow(struct blocks *blocks, const struct view *view, struct cursor *cursor,
		  struct atoms atoms, u32 *steps);

static inline bool pc_is_known(u64 pc)
{
	return (pc & 3) != PC_UNKNOWN;
}

static inline bool pc_is_awaited(u64 pc)
{
	return !pc_is_known(pc) && pc != PC_UNKNOWN;
}

/* Returns the block at @pc, and notes that the step @from, unless it is 0, leads there. */
static inline u32 blocks_link(struct blocks *blocks, const struct view *view, u32 from, u64 pc)
{
	u32 block = blocks_find(blocks, view, pc, 0);

	if (from)
		blocks->next[from] = block;
	return block;
}

/* Leave @block by one of its exits. Returns the step. */
static inline u32 blocks_leave(const struct blocks *blocks, struct cursor *cursor, u32 block,
			       bool taken)
{
	cursor->pc = blocks->links[block].exit[taken];
	cursor->from = 2 * block + taken;
	return cursor->from;
}

#endif /* ARMSCOPE_BLOCKS_H */
