/* SPDX-License-Identifier: GPL-2.0 */
/* Address spaces: which object's bytes are at which address. */
#ifndef ARMSCOPE_SPACE_H
#define ARMSCOPE_SPACE_H

#include "object.h"

struct mapping {
	u64 start;
	u64 end;
	u64 offset;		/* in the object's file */
	struct object *object;
};

/* Owns all the spaces of an input. */
struct spaces {
	struct pool pool;
	u32 count;
	u64 nr_owners;
};

struct armscope_space {
	struct space_node *root;
	u64 owner;		/* nodes with another value are shared, and never changed */
	u32 id;			/* small, and different for each space */
};

/* Remembers the last mapping that code came from. */
struct code_window {
	const struct armscope_space *space;
	u64 start;
	u64 size;
	const u8 *bytes;
};

struct armscope_space *space_new(struct spaces *spaces, struct armscope_space *original);
void space_map(struct spaces *spaces, struct armscope_space *space, const struct mapping *mapping);
const struct mapping *space_find_from(const struct armscope_space *space, u64 address);
const struct mapping *space_find(const struct armscope_space *space, u64 address);
const u8 *space_code(const struct armscope_space *space, u64 address, struct code_window *window,
		     u64 *size);

static inline u64 mapping_offset(const struct mapping *mapping, u64 address)
{
	return mapping->offset + (address - mapping->start);
}

#endif /* ARMSCOPE_SPACE_H */
