/* SPDX-License-Identifier: GPL-2.0 */
/* An Arm ELF file: its identity and layout. */
#ifndef ARMSCOPE_ELF_FILE_H
#define ARMSCOPE_ELF_FILE_H

#include <gelf.h>

#include "util/util.h"

/* perf keeps no more of a build id than this. */
#define BUILD_ID_SIZE	20

/* Unused bytes are zero. */
struct build_id {
	u8 size;
	u8 bytes[BUILD_ID_SIZE];
};

struct build_id_text {
	char hex[2 * BUILD_ID_SIZE + 1];
};

struct elf_file {
	struct file file;
	Elf *elf;
	GElf_Ehdr header;
	GElf_Phdr *segments;		/* the loadable, executable ones */
	size_t nr_segments;
	struct build_id build_id;
};

void build_id_set(struct build_id *id, const u8 *bytes, size_t size);
bool build_id_matches(const struct build_id *a, const struct build_id *b);
struct build_id_text build_id_text(const struct build_id *id);

const char *elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(struct elf_file *file);
bool elf_file_has_code(const struct elf_file *file);
bool elf_file_address(const struct elf_file *file, u64 offset, u64 *address);
Elf_Data *elf_file_section(const struct elf_file *file, u32 type, const char *name,
			   GElf_Shdr *header);
bool elf_file_symbol(const struct elf_file *file, const char *name, u64 *address);

#endif /* ARMSCOPE_ELF_FILE_H */
