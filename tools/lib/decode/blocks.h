/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The block cache. Code is read and classified once, into blocks that each end
 * at an instruction with an atom, and that link to the blocks that followed.
 */
#ifndef ARMSCOPE_BLOCKS_H
#define ARMSCOPE_BLOCKS_H

#include "code/space.h"
#include "packet.h"

/*
 * No instruction has an address that ends in binary 10, T32's being odd here. A
 * PC that does is unknown: after an indirect branch, it awaits the target, and
 * its other bits are those of the word that follows the branch.
 */
#define PC_UNKNOWN	2ULL

/* Nothing longer is taken for straight-line code. */
#define BLOCK_MAX_BYTES	(16U << 20)

/*
 * A step is twice a block's index, plus 1 if its branch was taken. The first
 * block is a mark in the flow.
 */
#define STEP_GAP	0		/* trace was off or lost */
#define STEP_ASTRAY	1		/* the trace cannot have come from this code */
#define STEP_NONE	(~0U)

/* Everything besides the PC that decides what code is there. */
struct view {
	const struct armscope_space *space;
	bool aarch64;
	bool wait_is_p0;
	u16 tag;			/* stands for the above, until the cache is cleared */
};

struct block {
	u64 exit[2];			/* the next PC, by whether the branch is taken */
	u32 next[2];			/* the block there, or 0 if not yet known */
	u32 length;			/* as given to blocks_find() */
	u16 tag;
	bool spans_branch;		/* there is one before the last instruction */
};

/* Finds the entries of an array by their hash: open addressing, 0 for a free slot. */
struct hash_index {
	u32 *slots;
	u32 mask;
};

struct blocks {
	struct armscope_range *ranges;	/* these two by block */
	struct block *links;
	u64 *hits;			/* by step */
	u32 count;
	u32 capacity;
	struct hash_index index;
	u16 *tags;
	size_t tags_size;
	u32 nr_tags;
	struct code_window window;
};

struct cursor {
	u64 pc;
	u32 from;			/* the step that led there, or 0 */
};

void blocks_init(struct blocks *blocks);
void blocks_free(struct blocks *blocks);
void blocks_tag(struct blocks *blocks, struct view *view);
u32 blocks_find(struct blocks *blocks, const struct view *view, u64 pc, u32 length);

void hash_index_reset(struct hash_index *index, u32 size);
void hash_index_add(struct hash_index *index, u32 hash, u32 entry);

static inline u32 hash_pair(u64 a, u64 b)
{
	return (a * 0x9e3779b97f4a7c15 + b * 0xc2b2ae3d27d4eb4f) >> 40;
}

static inline bool pc_is_known(u64 pc)
{
	return (pc & 3) != PC_UNKNOWN;
}

static inline bool pc_is_awaited(u64 pc)
{
	return !pc_is_known(pc) && pc != PC_UNKNOWN;
}

/* Leave @block by one of its exits. Returns the step. */
static inline u32 blocks_leave(const struct blocks *blocks, struct cursor *cursor, u32 block,
			       bool taken)
{
	cursor->pc = blocks->links[block].exit[taken];
	cursor->from = 2 * block + taken;
	return cursor->from;
}

/* Follow one atom. Returns the step, or STEP_NONE if the PC is unknown. */
static inline u32 blocks_follow(struct blocks *blocks, const struct view *view,
				struct cursor *cursor, bool taken)
{
	u32 from = cursor->from, block;

	if (unlikely(!pc_is_known(cursor->pc)))
		return pc_is_awaited(cursor->pc) ? STEP_ASTRAY : STEP_NONE;
	block = blocks->links[from / 2].next[from % 2];
	if (unlikely(!block)) {
		block = blocks_find(blocks, view, cursor->pc, 0);
		if (from)
			blocks->links[from / 2].next[from % 2] = block;
	}
	return blocks_leave(blocks, cursor, block, taken);
}

#endif /* ARMSCOPE_BLOCKS_H */
