// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "object.h"

#define DEBUG_FOLDER	"/usr/lib/debug"

/* The search for one file. */
struct search {
	struct object *object;
	const struct build_id *wanted;
	struct elf_file *found;
	bool needs_symtab;
	const char *rejection;		/* of the first file that was there but wrong */
};

static const char *copy_option(struct objects *objects, const char *text)
{
	return text ? pool_printf(&objects->pool, "%s", text) : NULL;
}

void objects_init(struct objects *objects, const struct armscope_options *options)
{
	*objects = (struct objects){};
	objects->options.symfs = copy_option(objects, options->symfs);
	objects->options.buildid_dir = copy_option(objects, options->buildid_dir);
	objects->options.vmlinux = copy_option(objects, options->vmlinux);
}

static int compare_objects(const void *left, const void *right)
{
	const struct object *a = left, *b = right;

	return strcmp(a->name, b->name) ?: (int)a->kind - (int)b->kind ?:
	       memcmp(&a->build_id, &b->build_id, sizeof(a->build_id));
}

void objects_free(struct objects *objects)
{
	for (size_t i = 0; i < objects->count; i++) {
		tdelete(objects->all[i], &objects->tree, compare_objects);
		elf_file_close(&objects->all[i]->image);
	}
	free(objects->all);
	pool_free(&objects->pool);
}

/* Returns the one object with this name, kind and @build_id, which may be NULL. */
struct object *objects_get(struct objects *objects, const char *name,
			   const struct build_id *build_id, enum object_kind kind)
{
	struct object key = { .name = name, .kind = kind, .set = objects, .index = objects->count };
	struct object **found, *object;

	if (build_id)
		key.build_id = *build_id;
	found = tfind(&key, &objects->tree, compare_objects);
	if (found)
		return *found;

	object = pool_alloc(&objects->pool, sizeof(*object));
	*object = key;
	object->name = pool_printf(&objects->pool, "%s", name);
	if (!tsearch(object, &objects->tree, compare_objects))
		xmalloc_failed(sizeof(*object));
	*array_add(&objects->all, &objects->count) = object;
	return object;
}

struct object *objects_get_absent(struct objects *objects, const char *name, const char *problem,
				  const char *fix)
{
	struct object *object = objects_get(objects, name, NULL, OBJECT_ABSENT);

	object->problem = problem;
	object->fix = fix;
	return object;
}

static const char *check_file(const struct search *search)
{
	const struct elf_file *file = search->found;
	struct build_id_text found = build_id_text(&file->build_id);

	if (search->wanted->size && !build_id_matches(search->wanted, &file->build_id))
		return pool_printf(&search->object->set->pool,
				   "its build id is %s, but the recording's is %s",
				   found.hex[0] ? found.hex : "absent",
				   build_id_text(search->wanted).hex);
	if (search->needs_symtab)
		return elf_file_section(file, SHT_SYMTAB, NULL, NULL) ? NULL : "it has no symbols";
	return elf_file_has_code(file) ? NULL : "it has no code";
}

static void reject(struct search *search, const char *path, const char *problem)
{
	if (!search->rejection)
		search->rejection = pool_printf(&search->object->set->pool, "cannot use %s: %s",
						path, problem);
}

static __printf(2, 3) bool try_path(struct search *search, const char *format, ...)
{
	const char *problem;
	char path[PATH_MAX];
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	if (length >= (int)sizeof(path) || access(path, F_OK))
		return false;

	problem = elf_file_open(search->found, path) ?: check_file(search);
	if (!problem)
		return true;
	elf_file_close(search->found);
	reject(search, path, problem);
	return false;
}

/* Try @root@folder/.build-id/XX/REST@suffix. */
static bool try_build_id(struct search *search, const char *root, const char *folder,
			 const char *suffix)
{
	struct build_id_text id = build_id_text(search->wanted);

	return root && search->wanted->size &&
	       try_path(search, "%s%s/.build-id/%.2s/%s%s", root, folder, id.hex, id.hex + 2,
			suffix);
}

/* perf's cache has a folder for each build id, with the files "elf", "vdso" and "debug". */
static bool try_perf_caches(struct search *search, const char *entry)
{
	const struct armscope_options *options = &search->object->set->options;

	return try_build_id(search, options->buildid_dir, "", entry) ||
	       try_build_id(search, options->symfs, "/.debug", entry) ||
	       try_build_id(search, options->symfs, "/root/.debug", entry) ||
	       try_build_id(search, getenv("PERF_BUILDID_DIR"), "", entry) ||
	       try_build_id(search, getenv("HOME"), "/.debug", entry);
}

static const char *root_of(const struct object *object)
{
	return object->set->options.symfs ?: "";
}

/*
 * A symfs is either a copy of a root, whose links hold only inside it, or is made
 * of links to files on this machine.
 */
static bool try_in_root(struct search *search, const char *name)
{
	const char *root = root_of(search->object);
	char *path = *root ? resolve_in_root(root, name) : NULL;
	bool found = path && try_path(search, "%s", path);

	free(path);
	return found || try_path(search, "%s%s", root, name);
}

static bool try_debug_folder(struct search *search)
{
	struct build_id_text id = build_id_text(search->wanted);
	char name[PATH_MAX];

	sprintf(name, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id.hex, id.hex + 2);
	return search->wanted->size && try_in_root(search, name);
}

static bool find_kernel(struct search *search)
{
	const char *given = search->object->set->options.vmlinux;

	if (given)
		return try_path(search, "%s", given);
	return try_perf_caches(search, "/elf") || try_debug_folder(search) ||
	       (search->wanted->size && try_in_root(search, "/vmlinux"));
}

static bool find_binary(struct search *search)
{
	struct pool *pool = &search->object->set->pool;
	const char *name = search->object->name, *path;

	if (name[0] == '[')
		return try_perf_caches(search, "/vdso");
	if (try_in_root(search, name) || try_perf_caches(search, "/elf"))
		return true;

	path = pool_printf(pool, "%s%s", root_of(search->object), name);
	if (!search->rejection && access(path, F_OK))
		reject(search, path, strerror(errno));
	return false;
}

static void find_image(struct object *object)
{
	struct search search = { object, &object->build_id, .found = &object->image };

	if (object->kind == OBJECT_KERNEL ? find_kernel(&search) : find_binary(&search))
		return;
	object->problem = search.rejection ?: "the file was not found";
	if (object->kind == OBJECT_KERNEL)
		object->fix = "record with perf record --kcore, or give --vmlinux";
	else if (object->name[0] == '[' && !object->build_id.size)
		object->fix = "record its build id: leave out --no-buildid and --buildid-mmap";
	else if (object->name[0] == '[')
		object->fix = "give the traced machine's ~/.debug as --buildid-dir";
	else if (object->set->options.symfs)
		object->fix = "put the file as it ran under --symfs, or give --buildid-dir";
	else
		object->fix = "give a folder with the traced machine's files as --symfs";
}

/* Returns the object's bytes, which are none if it has no usable file. */
const struct file *object_file(struct object *object)
{
	if (!object->searched && (object->kind == OBJECT_BINARY || object->kind == OBJECT_KERNEL))
		find_image(object);
	object->searched = true;
	return &object->image.file;
}

/* Look for a separate file with the symbols that were stripped from the image. */
bool object_open_debug(struct object *object, struct elf_file *debug)
{
	struct search search = { object, &object->image.build_id, debug, .needs_symtab = true };

	return try_debug_folder(&search) || try_perf_caches(&search, "/debug") ||
	       try_perf_caches(&search, "/elf");
}
