// SPDX-License-Identifier: GPL-2.0
/*
 * A space is a treap of mappings that do not overlap. Copies share nodes until
 * one of them changes, so a fork or a new version costs no more than one mmap.
 */
#include "space.h"

struct space_node {
	struct mapping mapping;
	struct space_node *left;
	struct space_node *right;
	u64 owner;
	u32 priority;
};

struct editor {
	struct spaces *spaces;
	u64 owner;
};

/* Returns a copy of @original, or an empty space if that is NULL. */
struct armscope_space *space_new(struct spaces *spaces, struct armscope_space *original)
{
	struct armscope_space *space = pool_alloc(&spaces->pool, sizeof(*space));

	space->id = spaces->count++;
	space->owner = ++spaces->nr_owners;
	if (original) {
		space->root = original->root;
		original->owner = ++spaces->nr_owners;
	}
	return space;
}

static struct space_node *writable(const struct editor *editor, struct space_node *node)
{
	struct space_node *copy;

	if (node->owner == editor->owner)
		return node;
	copy = pool_alloc(&editor->spaces->pool, sizeof(*copy));
	*copy = *node;
	copy->owner = editor->owner;
	return copy;
}

/* Mappings that start below @address go to @low, the others to @high. */
static void split(const struct editor *editor, struct space_node *node, u64 address,
		  struct space_node **low, struct space_node **high)
{
	while (node) {
		node = writable(editor, node);
		if (node->mapping.start < address) {
			*low = node;
			low = &node->right;
			node = node->right;
		} else {
			*high = node;
			high = &node->left;
			node = node->left;
		}
	}
	*low = NULL;
	*high = NULL;
}

static struct space_node *join(const struct editor *editor, struct space_node *low,
			       struct space_node *high)
{
	if (!low || !high)
		return low ?: high;
	if (low->priority > high->priority) {
		low = writable(editor, low);
		low->right = join(editor, low->right, high);
		return low;
	}
	high = writable(editor, high);
	high->left = join(editor, low, high->left);
	return high;
}

static u32 scramble(u64 value)
{
	value *= 0x9e3779b97f4a7c15;
	return ((value ^ value >> 32) * 0xc2b2ae3d27d4eb4f) >> 32;
}

/* Add the part of @mapping from @start to @end, above all of @tree. */
static struct space_node *append(const struct editor *editor, struct space_node *tree,
				 const struct mapping *mapping, u64 start, u64 end)
{
	struct space_node *node = pool_alloc(&editor->spaces->pool, sizeof(*node));

	node->mapping = (struct mapping){ start, end, mapping_offset(mapping, start),
					  mapping->object };
	node->owner = editor->owner;
	node->priority = scramble(editor->spaces->pool.count);
	return join(editor, tree, node);
}

/* Add @mapping in place of whatever it overlaps. */
void space_map(struct spaces *spaces, struct armscope_space *space, const struct mapping *mapping)
{
	const struct editor editor = { spaces, space->owner };
	const struct mapping *before = space_find(space, mapping->start);
	const struct mapping *after = space_find(space, mapping->end - 1);
	struct space_node *low, *replaced, *high;

	if (mapping->start >= mapping->end)
		return;
	split(&editor, space->root, before ? before->start : mapping->start, &low, &high);
	split(&editor, high, mapping->end, &replaced, &high);
	if (before && before->start < mapping->start)
		low = append(&editor, low, before, before->start, mapping->start);
	low = append(&editor, low, mapping, mapping->start, mapping->end);
	if (after && after->end > mapping->end)
		low = append(&editor, low, after, mapping->end, after->end);
	space->root = join(&editor, low, high);
}

/* Returns the mapping at @address, or else the next above it. */
const struct mapping *space_find_from(const struct armscope_space *space, u64 address)
{
	const struct mapping *found = NULL;

	for (const struct space_node *node = space->root; node;) {
		if (node->mapping.end > address) {
			found = &node->mapping;
			node = node->left;
		} else {
			node = node->right;
		}
	}
	return found;
}

const struct mapping *space_find(const struct armscope_space *space, u64 address)
{
	const struct mapping *mapping = space_find_from(space, address);

	return mapping && mapping->start <= address ? mapping : NULL;
}

static void move_window(struct code_window *window, const struct armscope_space *space, u64 address)
{
	const struct mapping *mapping = space_find(space, address);
	const struct file *file = mapping ? object_file(mapping->object) : NULL;

	*window = (struct code_window){ .space = space };
	if (!file || mapping->offset >= file->size)
		return;
	window->start = mapping->start;
	window->size = min_u64(mapping->end - mapping->start, file->size - mapping->offset);
	window->bytes = file->data + mapping->offset;
}

/* Returns the bytes at @address, and in @size how many follow: 0 if there are none. */
const u8 *space_code(const struct armscope_space *space, u64 address, struct code_window *window,
		     u64 *size)
{
	if (window->space != space || address - window->start >= window->size)
		move_window(window, space, address);
	if (address - window->start >= window->size) {
		*size = 0;
		return NULL;
	}
	*size = window->size - (address - window->start);
	return window->bytes + (address - window->start);
}
