// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "elf_file.h"

void build_id_set(struct build_id *id, const u8 *bytes, size_t size)
{
	*id = (struct build_id){ .size = min_u64(size, BUILD_ID_SIZE) };
	memcpy(id->bytes, bytes, id->size);
}

/* Sizes may differ, because old versions of perf pad a short id with zeros. */
bool build_id_matches(const struct build_id *a, const struct build_id *b)
{
	return a->size && b->size && !memcmp(a->bytes, b->bytes, BUILD_ID_SIZE);
}

struct build_id_text build_id_text(const struct build_id *id)
{
	struct build_id_text text = {};

	for (size_t i = 0; i < id->size; i++)
		sprintf(text.hex + 2 * i, "%02x", id->bytes[i]);
	return text;
}

static void read_notes(struct elf_file *file, Elf_Data *data)
{
	size_t at = 0, name, value;
	GElf_Nhdr note;

	while (data && (at = gelf_getnote(data, at, &note, &name, &value))) {
		const u8 *bytes = data->d_buf;

		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(bytes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			build_id_set(&file->build_id, bytes + value, note.n_descsz);
	}
}

static const char *read_headers(struct elf_file *file)
{
	GElf_Phdr segment;

	elf_version(EV_CURRENT);
	if (file->file.size)
		file->elf = elf_memory((char *)file->file.data, file->file.size);
	if (!file->elf || !gelf_getehdr(file->elf, &file->header))
		return "it is not an ELF file";
	if (file->header.e_machine != EM_AARCH64 && file->header.e_machine != EM_ARM)
		return "it is not for Arm";
	if (file->header.e_ident[EI_DATA] != ELFDATA2LSB)
		return "it is big-endian";

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_NOTE)
			read_notes(file, elf_getdata_rawchunk(file->elf, segment.p_offset,
							      segment.p_filesz, ELF_T_NHDR));
		else if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			*array_add(&file->segments, &file->nr_segments) = segment;
	}
	/* In a separate debug file, only the sections are where the headers say. */
	read_notes(file, elf_file_section(file, SHT_NOTE, ".note.gnu.build-id", NULL));
	return NULL;
}

/* Returns NULL, or why the file is of no use. Close it either way. */
const char *elf_file_open(struct elf_file *file, const char *path)
{
	*file = (struct elf_file){};
	return file_map(&file->file, path) ?: read_headers(file);
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	free(file->segments);
	file_unmap(&file->file);
	*file = (struct elf_file){};
}

/* A separate debug file has the build id and the segments, but nothing in them. */
bool elf_file_has_code(const struct elf_file *file)
{
	return file->nr_segments && !elf_file_section(file, SHT_NOBITS, ".text", NULL);
}

/* Turn the file offset of an instruction into the address that symbols use. */
bool elf_file_address(const struct elf_file *file, u64 offset, u64 *address)
{
	for (size_t i = 0; i < file->nr_segments; i++) {
		const GElf_Phdr *segment = &file->segments[i];

		if (offset - segment->p_offset < segment->p_filesz) {
			*address = segment->p_vaddr + (offset - segment->p_offset);
			return true;
		}
	}
	return false;
}

/* Find the first section of @type, and of @name unless that is NULL. @header may be NULL. */
Elf_Data *elf_file_section(const struct elf_file *file, u32 type, const char *name,
			   GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	GElf_Shdr found;
	size_t names;

	if (elf_getshdrstrndx(file->elf, &names))
		return NULL;
	while ((section = elf_nextscn(file->elf, section))) {
		if (!gelf_getshdr(section, &found) || found.sh_type != type)
			continue;
		if (name && strcmp(name, elf_strptr(file->elf, names, found.sh_name) ?: ""))
			continue;
		if (header)
			*header = found;
		return elf_getdata(section, NULL);
	}
	return NULL;
}

bool elf_file_symbol(const struct elf_file *file, const char *name, u64 *address)
{
	GElf_Shdr header;
	Elf_Data *table = elf_file_section(file, SHT_SYMTAB, NULL, &header);
	GElf_Sym symbol;

	for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
		if (!strcmp(name, elf_strptr(file->elf, header.sh_link, symbol.st_name) ?: "")) {
			*address = symbol.st_value;
			return true;
		}
	}
	return false;
}
