/* SPDX-License-Identifier: GPL-2.0 */
/* The files that code comes from, and the search for them. */
#ifndef ARMSCOPE_OBJECT_H
#define ARMSCOPE_OBJECT_H

#include "elf_file.h"

enum object_kind {
	OBJECT_BINARY,		/* an ELF file, looked for when it is first needed */
	OBJECT_KERNEL,		/* likewise, in other places */
	OBJECT_DUMP,		/* bytes that the input itself holds */
	OBJECT_ABSENT,		/* known to have no file */
};

struct object {
	const char *name;
	struct build_id build_id;	/* from the recording; may be empty */
	enum object_kind kind;
	struct objects *set;
	size_t index;			/* in the set */
	bool searched;
	struct elf_file image;		/* a dump has only its file */
	const char *kallsyms;		/* a file with the symbols, in place of the image's */
	const char *problem;		/* why there is no image */
	const char *fix;
	u64 misses;			/* times that the trace needed code that is not there */
};

struct objects {
	struct armscope_options options;
	struct pool pool;
	struct object **all;
	size_t count;
	void *tree;
};

void objects_init(struct objects *objects, const struct armscope_options *options);
void objects_free(struct objects *objects);
struct object *objects_get(struct objects *objects, const char *name,
			   const struct build_id *build_id, enum object_kind kind);
struct object *objects_get_absent(struct objects *objects, const char *name, const char *problem,
				  const char *fix);
const struct file *object_file(struct object *object);
bool object_open_debug(struct object *object, struct elf_file *debug);

#endif /* ARMSCOPE_OBJECT_H */
