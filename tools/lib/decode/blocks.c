// SPDX-License-Identifier: GPL-2.0
#include "blocks.h"
#include "insn.h"

#define SLOTS_PER_BLOCK	2
#define MAX_SLOTS	(4 * MAX_BLOCKS)
#define NEIGHBORHOOD	128
#define VIEWS_PER_SPACE	4

/* Blocks that are close in the code get slots that are close, to spare cache misses. */
static u32 block_hash(const struct blocks *blocks, u64 address, u16 tag, u32 length)
{
	return hash_index_hash(&blocks->index, address / NEIGHBORHOOD, (u64)length << 16 | tag) +
	       address % NEIGHBORHOOD / 8;
}

static void grow_index(struct blocks *blocks)
{
	hash_index_reset(&blocks->index, blocks->links, 4 * (blocks->index.mask + 1));
	for (u32 i = 1; i < blocks->count; i++) {
		const struct block *block = &blocks->links[i];

		hash_index_add(&blocks->index,
			       block_hash(blocks, block->start, block->tag, block->length), i);
	}
}

/* @large says that the trace is not tiny. */
void blocks_init(struct blocks *blocks, bool large)
{
	struct tables *tables = &blocks->tables;

	*blocks = (struct blocks){ .count = 1 };
	blocks->ranges = table_map(tables, 0, MAX_BLOCKS * sizeof(*blocks->ranges), large);
	blocks->links = table_map(tables, MAX_SLOTS * sizeof(u32),
				  MAX_BLOCKS * sizeof(*blocks->links), large);
	blocks->hits = table_map(tables, 0, 2 * MAX_BLOCKS * sizeof(*blocks->hits), large);
	blocks->next = table_map(tables, 0, 2 * MAX_BLOCKS * sizeof(*blocks->next), large);
	hash_index_reset(&blocks->index, blocks->links, large ? 65536 : 4096);
	blocks->ranges[0].ending = ARMSCOPE_END_GAP;
}

void blocks_free(struct blocks *blocks)
{
	tables_unmap(&blocks->tables);
	free(blocks->tags);
}

/* Give @view the number that stands for it in keys, which is never 0. */
void blocks_tag(struct blocks *blocks, struct view *view)
{
	size_t slot = (size_t)view->space->id * VIEWS_PER_SPACE + 2 * view->aarch64 +
		      view->wait_is_p0;

	while (slot >= blocks->tags_size)
		array_add(&blocks->tags, &blocks->tags_size);
	if (!blocks->tags[slot])
		blocks->tags[slot] = ++blocks->nr_tags;
	view->tag = blocks->tags[slot];
}

/* Extend the empty @range as blocks_find() describes. Returns its last instruction. */
static struct insn read_code(struct code_window *window, const struct view *view,
			     struct armscope_range *range, struct block *block)
{
	u64 limit = block->length ?: BLOCK_MAX_BYTES;
	enum armscope_isa isa = range->isa;
	struct insn last = {};
	u64 done = 0, left = 0;
	const u8 *code = NULL;
	u32 count = 0;

	while (done < limit && (block->length || last.kind == ARMSCOPE_END_PLAIN)) {
		unsigned int size;

		if (left < 4) {
			code = space_code(view->space, range->start + done, window, &left);
			if (left < 2 || left < insn_size(isa, code)) {
				last = (struct insn){ .kind = ARMSCOPE_END_NO_CODE };
				break;
			}
		}
		/* Blank memory has no branch to stop at. */
		if (unlikely(done >= BLOCK_LONG) && left >= 4 && !load_le32(code))
			return (struct insn){ .kind = ARMSCOPE_END_NO_CODE };
		block->spans_branch |= last.kind != ARMSCOPE_END_PLAIN;
		last.kind = ARMSCOPE_END_PLAIN;
		if (insn_may_branch(isa, code)) {
			last = insn_classify(isa, code, range->start + done);
			if (last.wait && !view->wait_is_p0)
				last.kind = ARMSCOPE_END_PLAIN;
		}
		size = insn_size(isa, code);
		code += size;
		left -= size;
		done += size;
		count++;
	}
	/* Running into the limit means that this is not what the CPU ran. */
	if (!block->length && last.kind == ARMSCOPE_END_PLAIN)
		return (struct insn){ .kind = ARMSCOPE_END_NO_CODE };

	range->end = range->start + done;
	range->instructions = count;
	return last;
}

static void set_ending(struct armscope_range *range, struct block *block, const struct insn *last)
{
	u64 next = range->end | (range->isa == ARMSCOPE_T32 ? ADDRESS_T32 : 0);

	range->ending = last->kind;
	block->exit[0] = last->kind == ARMSCOPE_END_NO_CODE ? PC_UNKNOWN : next;
	block->exit[1] = block->exit[0];
	if (last->kind != ARMSCOPE_END_DIRECT && last->kind != ARMSCOPE_END_INDIRECT)
		return;
	range->conditional = last->conditional;
	range->call = last->call;
	if (last->kind == ARMSCOPE_END_DIRECT)
		block->exit[1] = last->target;
	else
		block->exit[1] = ((range->end + 3) & ~3ULL) | PC_UNKNOWN;
}

static noinline u32 add_block(struct blocks *blocks, const struct view *view,
			      enum armscope_isa isa, u64 start, u32 length, u32 hash)
{
	u32 index = blocks->count++;
	struct armscope_range *range = &blocks->ranges[index];
	struct block *block = &blocks->links[index];
	struct insn last;

	*range = (struct armscope_range){ start, start, view->space, .isa = isa };
	*block = (struct block){ .start = start, .length = length, .tag = view->tag, .isa = isa };
	last = read_code(&blocks->window, view, range, block);
	set_ending(range, block, &last);
	if (block->exit[1] - blocks->window.start < blocks->window.size)
		__builtin_prefetch(blocks->window.bytes + (block->exit[1] - blocks->window.start));

	hash_index_add(&blocks->index, hash, index);
	if (SLOTS_PER_BLOCK * blocks->count > blocks->index.mask)
		grow_index(blocks);
	return index;
}

/*
 * Returns the block at @pc. With a @length, it has the instructions that start
 * in that many bytes; without, those up to the first that has an atom. Either
 * way it ends early where the code does.
 */
u32 blocks_find(struct blocks *blocks, const struct view *view, u64 pc, u32 length)
{
	enum armscope_isa isa = view->aarch64 ? ARMSCOPE_A64 :
				pc & ADDRESS_T32 ? ARMSCOPE_T32 : ARMSCOPE_A32;
	u64 start = view->aarch64 ? pc & ~3ULL : (u32)pc & ~ADDRESS_T32;
	u32 hash = block_hash(blocks, start, view->tag, length), index;

	for (; (index = hash_index_get(&blocks->index, hash)); hash++) {
		const struct block *block = &blocks->links[index];

		if (block->start == start && block->isa == isa && block->tag == view->tag &&
		    block->length == length)
			return index;
	}
	return add_block(blocks, view, isa, start, length, hash);
}

/* Follow @atoms, and store a step for each until the PC is lost. Returns how many. */
u32 blocks_follow(struct blocks *blocks, const struct view *view, struct cursor *cursor,
		  struct atoms atoms, u32 *steps)
{
	u32 *next = blocks->next, from = cursor->from, count;

	for (count = 0; count < atoms.count; count++, atoms.bits >>= 1) {
		u32 block = next[from];

		if (unlikely(!block)) {
			u64 pc = from ? blocks->links[from / 2].exit[from % 2] : cursor->pc;

			if (!pc_is_known(pc)) {
				if (pc_is_awaited(pc))
					steps[count++] = STEP_ASTRAY;
				break;
			}
			block = blocks_link(blocks, view, from, pc);
		}
		from = 2 * block + (atoms.bits & 1);
		steps[count] = from;
	}
	if (from)
		blocks_leave(blocks, cursor, from / 2, from % 2);
	return count;
}
