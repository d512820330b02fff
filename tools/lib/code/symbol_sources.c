// SPDX-License-Identifier: GPL-2.0
/* Functions that no ELF symbol table has: PLT stubs, stripped functions and kallsyms. */
#include <stdio.h>

#include "symbols.h"

/* A stub starts with "adrp x16, PAGE" and "ldr x17, [x16, #OFFSET]", perhaps after a BTI. */
#define ADRP_X16_MASK	0x9f00001f
#define ADRP_X16	0x90000010
#define LDR_X17_MASK	0xffc003ff
#define LDR_X17		0xf9400211
#define BTI_C		0xd503245f
#define BR_X17		0xd61f0220
#define MAX_STUB_SIZE	24

/* Version 1; the count is a u32, and the table has s32 offsets from its own section. */
#define EH_HDR_FORMAT	0x3b031b01
#define EH_HDR_COUNT	8
#define EH_HDR_TABLE	12
#define EH_HDR_ENTRY	8
#define FDE_START	8
#define FDE_LENGTH	12
#define FDE_MIN_SIZE	16

struct got_slot {
	u64 address;
	const char *name;
};

static int compare_slots(const void *a, const void *b)
{
	return compare_u64(((const struct got_slot *)a)->address,
			   ((const struct got_slot *)b)->address);
}

static struct got_slot *read_slots(const struct symbols *symbols, size_t *count)
{
	const struct elf_file *image = &symbols->object->image;
	GElf_Shdr header;
	Elf_Data *relocations = elf_file_section(image, SHT_RELA, ".rela.plt", NULL);
	Elf_Data *imports = elf_file_section(image, SHT_DYNSYM, NULL, &header);
	struct got_slot *slots = NULL, *slot;
	GElf_Rela relocation;
	GElf_Sym import;

	*count = 0;
	for (int i = 0; relocations && gelf_getrela(relocations, i, &relocation); i++) {
		slot = array_add(&slots, count);
		slot->address = relocation.r_offset;
		/* An indirect function has no import, only the address of its resolver. */
		if (!GELF_R_SYM(relocation.r_info))
			slot->name = symbol_table_name_at(&symbols->named, relocation.r_addend);
		else if (imports && gelf_getsym(imports, GELF_R_SYM(relocation.r_info), &import))
			slot->name = elf_strptr(image->elf, header.sh_link, import.st_name);
	}
	array_sort(slots, *count, sizeof(*slots), compare_slots);
	return slots;
}

/* The GOT slot that the two instructions at @code load from, or 0. */
static u64 slot_loaded(const u8 *code, u64 address)
{
	u32 adrp = load_le32(code), ldr = load_le32(code + 4);
	u64 pages = FIELD_GET(GENMASK(23, 5), adrp) << 2 | FIELD_GET(GENMASK(30, 29), adrp);

	if ((adrp & ADRP_X16_MASK) != ADRP_X16 || (ldr & LDR_X17_MASK) != LDR_X17)
		return 0;
	return (address & ~0xfffULL) + (((pages ^ BIT(20)) - BIT(20)) << 12) +
	       FIELD_GET(GENMASK(21, 10), ldr) * sizeof(u64);
}

static void add_stubs(struct symbols *symbols, const u8 *code, size_t size, u64 address)
{
	size_t count;
	struct got_slot *slots = read_slots(symbols, &count);

	for (size_t at = 0; at + 8 <= size; at += 4) {
		u64 slot = slot_loaded(code + at, address + at);
		size_t rank = array_rank(slots, count, sizeof(*slots), slot);
		size_t start = at && load_le32(code + at - 4) == BTI_C ? at - 4 : at, end = at + 8;

		if (!slot || !rank || slots[rank - 1].address != slot)
			continue;
		while (end + 4 <= size && end - start < MAX_STUB_SIZE &&
		       load_le32(code + end - 4) != BR_X17)
			end += 4;
		symbol_table_add(&symbols->inferred, address + start, end - start,
				 slots[rank - 1].name)->stub = true;
	}
	free(slots);
}

/* What no stub covers, such as the way into the dynamic linker, gets the section's name. */
void symbols_add_plt(struct symbols *symbols)
{
	static const char * const sections[] = { ".plt", ".iplt" };
	const struct elf_file *image = &symbols->object->image;
	GElf_Shdr header;

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		Elf_Data *plt = elf_file_section(image, SHT_PROGBITS, sections[i], &header);

		if (!plt || !plt->d_buf)
			continue;
		if (image->header.e_machine == EM_AARCH64)
			add_stubs(symbols, plt->d_buf, plt->d_size, header.sh_addr);
		symbol_table_add(&symbols->inferred, header.sh_addr, plt->d_size, sections[i]);
	}
}

static u64 load_offset(const u8 *at)
{
	return (s64)(s32)load_le32(at);
}

/* Stripping leaves the unwind table, which has the bounds of nearly every function. */
void symbols_add_unwound(struct symbols *symbols)
{
	const struct elf_file *image = &symbols->object->image;
	GElf_Shdr index_header, frames_header;
	Elf_Data *index = elf_file_section(image, SHT_PROGBITS, ".eh_frame_hdr", &index_header);
	Elf_Data *frames = elf_file_section(image, SHT_PROGBITS, ".eh_frame", &frames_header);
	const u8 *entry;
	u64 count;

	if (!index || !frames || index->d_size < EH_HDR_TABLE ||
	    load_le32(index->d_buf) != EH_HDR_FORMAT)
		return;
	count = min_u64(load_le32((u8 *)index->d_buf + EH_HDR_COUNT),
			(index->d_size - EH_HDR_TABLE) / EH_HDR_ENTRY);

	for (entry = (u8 *)index->d_buf + EH_HDR_TABLE; count--; entry += EH_HDR_ENTRY) {
		u64 start = index_header.sh_addr + load_offset(entry);
		u64 fde_address = index_header.sh_addr + load_offset(entry + 4);
		const u8 *fde;

		if (!within(fde_address - frames_header.sh_addr, FDE_MIN_SIZE, frames->d_size))
			continue;
		/* If the start reads right as a relative s32, the length is a u32 too. */
		fde = (u8 *)frames->d_buf + (fde_address - frames_header.sh_addr);
		if (fde_address + FDE_START + load_offset(fde + FDE_START) == start)
			symbol_table_add(&symbols->inferred, start, load_le32(fde + FDE_LENGTH),
					 symbol_table_name_at(&symbols->named, start));
	}
}

static int compare_starts(const void *a, const void *b)
{
	return compare_u64(((const struct symbol *)a)->start, ((const struct symbol *)b)->start);
}

/* kallsyms has no sizes: as in the kernel itself, a function reaches to the next symbol. */
void symbols_add_kallsyms(struct symbols *symbols, const char *path)
{
	struct symbol_table *table = &symbols->named;
	FILE *file = fopen(path, "re");
	char *line = NULL, *type;
	size_t size = 0;

	if (!file)
		return;
	while (getline(&line, &size, file) > 0) {
		u64 address = strtoull(line, &type, 16);

		if (strlen(type) < strlen(" T f") || type[3] == '$')
			continue;
		symbol_table_add(table, address, 0, !strchr("TtWw", type[1]) ? NULL :
				 pool_printf(&symbols->pool, "%.*s", (int)strcspn(type + 3, "\t\n"),
					     type + 3))->preference = type[1] == 'T';
	}
	free(line);
	fclose(file);

	array_sort(table->list, table->count, sizeof(*table->list), compare_starts);
	for (size_t i = 0, next = 0; i < table->count; i++) {
		while (next < table->count && table->list[next].start <= table->list[i].start)
			next++;
		if (next < table->count && table->list[i].name)
			table->list[i].end = table->list[next].start;
	}
}
