/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of an object, by address. */
#ifndef ARMSCOPE_SYMBOLS_H
#define ARMSCOPE_SYMBOLS_H

#include "object.h"

struct symbol {
	u64 start;
	u64 end;
	const char *name;	/* NULL if only the bounds are known */
	u32 enclosing;		/* 1 + the index of an earlier symbol that covers @start, or 0 */
	u8 preference;		/* among names for the same code, the highest wins */
	bool stub;		/* a PLT entry that leads to @name */
	u64 instructions;	/* for the caller to count in */
};

struct symbol_table {
	struct symbol *list;
	size_t count;
};

struct symbols {
	struct object *object;
	struct elf_file debug;
	struct pool pool;
	struct symbol_table named;
	struct symbol_table inferred;	/* for where no name covers; read when first needed */
	bool has_inferred;
};

void symbols_load(struct symbols *symbols, struct object *object);
void symbols_free(struct symbols *symbols);
struct symbol *symbols_find(struct symbols *symbols, u64 address, u64 *until);
char *symbol_display_name(const struct symbol *symbol);

/* The other sources of symbols, which leave their tables unsorted */
void symbols_add_plt(struct symbols *symbols);
void symbols_add_unwound(struct symbols *symbols);
void symbols_add_kallsyms(struct symbols *symbols, const char *path);

struct symbol *symbol_table_add(struct symbol_table *table, u64 start, u64 size, const char *name);
const char *symbol_table_name_at(const struct symbol_table *table, u64 start);

#endif /* ARMSCOPE_SYMBOLS_H */
