// SPDX-License-Identifier: GPL-2.0
#include "blocks.h"
#include "insn.h"

#define FIRST_CAPACITY	1024
#define SLOTS_PER_BLOCK	2
#define VIEWS_PER_SPACE	4

/* @size is a power of two, of at most 24 bits. */
void hash_index_reset(struct hash_index *index, u32 size)
{
	free(index->slots);
	index->slots = xmalloc(size * sizeof(*index->slots));
	index->mask = size - 1;
	memset(index->slots, 0, size * sizeof(*index->slots));
}

void hash_index_add(struct hash_index *index, u32 hash, u32 entry)
{
	while (index->slots[hash & index->mask])
		hash++;
	index->slots[hash & index->mask] = entry;
}

static u32 block_hash(u64 address, u16 tag, u32 length)
{
	return hash_pair(address, (u64)length << 16 | tag);
}

static void grow(struct blocks *blocks, u32 capacity)
{
	blocks->capacity = capacity;
	blocks->ranges = xrealloc(blocks->ranges, capacity * sizeof(*blocks->ranges));
	blocks->links = xrealloc(blocks->links, capacity * sizeof(*blocks->links));
	blocks->hits = xrealloc(blocks->hits, 2 * capacity * sizeof(*blocks->hits));

	hash_index_reset(&blocks->index, SLOTS_PER_BLOCK * capacity);
	for (u32 i = 1; i < blocks->count; i++)
		hash_index_add(&blocks->index, block_hash(blocks->ranges[i].start,
							  blocks->links[i].tag,
							  blocks->links[i].length), i);
}

static u32 add_block(struct blocks *blocks, const struct armscope_range *range,
		     const struct block *block)
{
	u32 index = blocks->count++;

	blocks->ranges[index] = *range;
	blocks->links[index] = *block;
	blocks->hits[2 * index] = 0;
	blocks->hits[2 * index + 1] = 0;
	return index;
}

void blocks_init(struct blocks *blocks)
{
	*blocks = (struct blocks){};
	grow(blocks, FIRST_CAPACITY);
	add_block(blocks, &(struct armscope_range){ .ending = ARMSCOPE_END_GAP },
		  &(struct block){});
}

void blocks_free(struct blocks *blocks)
{
	free(blocks->ranges);
	free(blocks->links);
	free(blocks->hits);
	free(blocks->index.slots);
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

/*
 * Returns the block at @pc. With a @length, it has the instructions that start
 * in that many bytes; without, those up to the first that has an atom. Either
 * way it ends early where the code does.
 */
u32 blocks_find(struct blocks *blocks, const struct view *view, u64 pc, u32 length)
{
	struct armscope_range range = { .space = view->space };
	struct block block = { .length = length, .tag = view->tag };
	struct insn last;
	u32 hash, index;

	if (view->aarch64) {
		range.start = pc & ~3ULL;
	} else {
		range.start = (u32)pc & ~ADDRESS_T32;
		range.isa = pc & ADDRESS_T32 ? ARMSCOPE_T32 : ARMSCOPE_A32;
	}
	if (blocks->count == blocks->capacity)
		grow(blocks, 2 * blocks->capacity);

	hash = block_hash(range.start, view->tag, length);
	while ((index = blocks->index.slots[hash & blocks->index.mask])) {
		if (blocks->ranges[index].start == range.start &&
		    blocks->ranges[index].isa == range.isa &&
		    blocks->links[index].tag == view->tag && blocks->links[index].length == length)
			return index;
		hash++;
	}

	range.end = range.start;
	last = read_code(&blocks->window, view, &range, &block);
	set_ending(&range, &block, &last);
	index = add_block(blocks, &range, &block);
	hash_index_add(&blocks->index, hash, index);
	return index;
}
