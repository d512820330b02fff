// SPDX-License-Identifier: GPL-2.0
#include "symbols.h"

#include <libiberty/demangle.h>

struct symbol *symbol_table_add(struct symbol_table *table, u64 start, u64 size, const char *name)
{
	struct symbol *symbol = array_add(&table->list, &table->count);

	symbol->start = start;
	symbol->end = start + min_u64(size, ~start);
	symbol->name = name;
	return symbol;
}

/* Of two aliases, people know the one with fewer underscores in front, or the shorter. */
static int compare_names(const struct symbol *a, const struct symbol *b)
{
	if (!a->name || !b->name)
		return !a->name - !b->name;
	return compare_u64(strspn(a->name, "_"), strspn(b->name, "_")) ?:
	       b->preference - a->preference ?: compare_u64(strlen(a->name), strlen(b->name)) ?:
	       strcmp(a->name, b->name);
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return compare_u64(a->start, b->start) ?: compare_u64(b->end, a->end) ?:
	       compare_names(a, b);
}

/* Sort, drop aliases, and note which symbols lie inside others. */
static void finish_table(struct symbol_table *table)
{
	struct symbol *list = table->list;
	size_t kept = 0;

	array_sort(list, table->count, sizeof(*list), compare_symbols);
	for (size_t i = 0; i < table->count; i++) {
		u32 enclosing = kept;

		if (kept && list[kept - 1].start == list[i].start &&
		    list[kept - 1].end == list[i].end)
			continue;
		while (enclosing && list[enclosing - 1].end <= list[i].start)
			enclosing = list[enclosing - 1].enclosing;
		list[kept] = list[i];
		list[kept++].enclosing = enclosing;
	}
	table->count = kept;
}

/* Returns the innermost symbol at @address, and lowers @until to where that changes. */
static struct symbol *table_find(const struct symbol_table *table, u64 address, u64 *until)
{
	size_t rank = array_rank(table->list, table->count, sizeof(*table->list), address);

	if (rank < table->count)
		*until = min_u64(*until, table->list[rank].start);
	while (rank && table->list[rank - 1].end <= address)
		rank = table->list[rank - 1].enclosing;
	if (!rank)
		return NULL;
	*until = min_u64(*until, table->list[rank - 1].end);
	return &table->list[rank - 1];
}

/* The name of a symbol that starts just there, even one without a size. */
const char *symbol_table_name_at(const struct symbol_table *table, u64 start)
{
	size_t rank = array_rank(table->list, table->count, sizeof(*table->list), start);

	return rank && table->list[rank - 1].start == start ? table->list[rank - 1].name : NULL;
}

static bool add_elf_symbols(struct symbols *symbols, const struct elf_file *file, u32 section_type)
{
	GElf_Shdr header;
	Elf_Data *table = elf_file_section(file, section_type, NULL, &header);
	u64 t32_bit = file->header.e_machine == EM_ARM;
	GElf_Sym entry;

	for (int i = 0; table && gelf_getsym(table, i, &entry); i++) {
		int type = GELF_ST_TYPE(entry.st_info), binding = GELF_ST_BIND(entry.st_info);
		struct symbol *symbol;
		const char *name;

		if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
		    entry.st_shndx == SHN_UNDEF || entry.st_shndx == SHN_ABS)
			continue;
		/* Names such as $x only mark where code and data begin. */
		name = elf_strptr(file->elf, header.sh_link, entry.st_name);
		if (!name || !name[0] || (name[0] == '$' && !entry.st_size))
			continue;
		symbol = symbol_table_add(&symbols->named, entry.st_value & ~t32_bit, entry.st_size,
					  name);
		symbol->preference = binding == STB_GLOBAL ? 2 : binding == STB_WEAK;
	}
	return table;
}

void symbols_load(struct symbols *symbols, struct object *object)
{
	*symbols = (struct symbols){ .object = object };
	if (!object->image.elf)
		return;
	if (object->kallsyms)
		symbols_add_kallsyms(symbols, object->kallsyms);
	else if (!add_elf_symbols(symbols, &object->image, SHT_SYMTAB) &&
		 !(object_open_debug(object, &symbols->debug) &&
		   add_elf_symbols(symbols, &symbols->debug, SHT_SYMTAB)))
		add_elf_symbols(symbols, &object->image, SHT_DYNSYM);
	finish_table(&symbols->named);
}

void symbols_free(struct symbols *symbols)
{
	free(symbols->named.list);
	free(symbols->inferred.list);
	pool_free(&symbols->pool);
	elf_file_close(&symbols->debug);
}

/* Returns the function at @address, or NULL. The same holds up to @until. */
struct symbol *symbols_find(struct symbols *symbols, u64 address, u64 *until)
{
	struct symbol *symbol;

	*until = ~0ULL;
	symbol = table_find(&symbols->named, address, until);
	if (symbol || !symbols->object->image.elf)
		return symbol;

	if (!symbols->has_inferred) {
		symbols_add_plt(symbols);
		symbols_add_unwound(symbols);
		finish_table(&symbols->inferred);
		symbols->has_inferred = true;
	}
	return table_find(&symbols->inferred, address, until);
}

/* Returns a string to free(). */
char *symbol_display_name(const struct symbol *symbol)
{
	char *bare, *demangled, *name;
	size_t length;

	if (!symbol->name)
		return xasprintf("sub_%llx%s", symbol->start, symbol->stub ? "@plt" : "");

	/* A version follows an @. */
	length = strcspn(symbol->name, "@");
	bare = xstrndup(symbol->name, length);
	demangled = cplus_demangle(bare, DMGL_PARAMS | DMGL_ANSI | DMGL_AUTO);
	name = concat(demangled ?: bare, symbol->stub ? "@plt" : symbol->name + length, NULL);
	free(demangled);
	free(bare);
	return name;
}
