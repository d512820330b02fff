// SPDX-License-Identifier: GPL-2.0
/* The [dump...] sections of a core's .ini file. */
#include <strings.h>

#include "snapshot.h"

#define SECURE(el)	BIT(2 * (el))
#define NON_SECURE(el)	BIT(2 * (el) + 1)
#define ALL_REGIMES	GENMASK(NR_REGIMES - 1, 0)

static unsigned int regimes_of(const struct setting *space)
{
	static const struct {
		const char *name;
		u8 regimes;
	} names[] = {
		{ "N", NON_SECURE(0) | NON_SECURE(1) | NON_SECURE(2) },
		{ "S", SECURE(0) | SECURE(1) | SECURE(2) | SECURE(3) },
		{ "H", NON_SECURE(2) },
		{ "EL1N", NON_SECURE(0) | NON_SECURE(1) },
		{ "EL1S", SECURE(0) | SECURE(1) },
		{ "EL2", NON_SECURE(2) | SECURE(2) },
		{ "EL2N", NON_SECURE(2) },
		{ "EL2S", SECURE(2) },
		{ "EL3", NON_SECURE(3) | SECURE(3) },
	};

	for (size_t i = 0; space && i < ARRAY_SIZE(names); i++)
		if (!strcasecmp(space->value, names[i].name))
			return names[i].regimes;
	return ALL_REGIMES;
}

/* Snapshots made on Windows separate folders with a backslash. */
const char *snapshot_path(struct armscope_input *input, const char *folder, const char *name)
{
	char *path = pool_printf(&input->pool, "%s/%s", folder, name);

	for (char *at = path + strlen(folder); (at = strchr(at, '\\'));)
		*at = '/';
	return path;
}

static struct object *open_dump(struct armscope_input *input, const char *folder, const char *name)
{
	struct object *object = objects_get(&input->objects, name, NULL, OBJECT_DUMP);

	if (!object->searched) {
		const char *problem = file_map(&object->image.file,
					       snapshot_path(input, folder, name));

		object->searched = true;
		if (problem)
			object->problem = pool_printf(&input->pool, "cannot read it: %s", problem);
	}
	return object;
}

/* @dump has the settings of one section. */
static bool read_dump(struct core_memory *memory, struct armscope_input *input, const char *folder,
		      const struct ini_file *dump, struct armscope_error *error)
{
	const char *section = dump->settings->section;
	const struct setting *file = ini_file_need(dump, section, "file", error);
	const struct setting *offset = ini_file_find(dump, section, "offset");
	const struct setting *length = ini_file_find(dump, section, "length");
	unsigned int regimes = regimes_of(ini_file_find(dump, section, "space"));
	struct mapping mapping = {};
	u64 size = 0;

	if (!file ||
	    !ini_file_number(dump, ini_file_need(dump, section, "address", error), &mapping.start,
			     error) ||
	    (offset && !ini_file_number(dump, offset, &mapping.offset, error)) ||
	    (length && !ini_file_number(dump, length, &size, error)))
		return false;

	mapping.object = open_dump(input, folder, file->value);
	if (!size && mapping.object->problem)
		return set_error(error, "%s:%d: %s: %s", dump->path, file->line, file->value,
				 mapping.object->problem);
	if (!size && mapping.offset < mapping.object->image.file.size)
		size = mapping.object->image.file.size - mapping.offset;
	mapping.end = mapping.start + min_u64(size, ~mapping.start);

	for (int regime = 0; regime < NR_REGIMES; regime++)
		if (regimes & BIT(regime) &&
		    (!regime || memory->spaces[regime] != memory->spaces[0]))
			space_map(&input->spaces, memory->spaces[regime], &mapping);
	return true;
}

/* The settings of the section that starts at @first. Its name may be used again. */
static struct ini_file section_at(const struct ini_file *ini, size_t first)
{
	struct ini_file section = { ini->path, ini->settings + first, 1 };

	while (first + section.count < ini->count &&
	       !strcmp(section.settings[section.count].section, section.settings->section) &&
	       strcasecmp(section.settings[section.count].name, section.settings->name))
		section.count++;
	return section;
}

/* @core is NULL if the snapshot does not say which core was traced. */
bool core_memory_read(struct core_memory *memory, struct armscope_input *input, const char *folder,
		      const struct ini_file *core, struct armscope_error *error)
{
	struct ini_file section;
	bool separate = false;

	for (size_t i = 0; core && i < core->count; i++)
		separate |= !strcasecmp(core->settings[i].name, "space");
	for (int regime = 0; regime < NR_REGIMES; regime++)
		memory->spaces[regime] = separate || !regime ? space_new(&input->spaces, NULL) :
							       memory->spaces[0];

	for (size_t i = 0; core && i < core->count; i += section.count) {
		section = section_at(core, i);
		if (!strncasecmp(section.settings->section, "dump", strlen("dump")) &&
		    !read_dump(memory, input, folder, &section, error))
			return false;
	}
	return true;
}

const struct armscope_space *core_memory_locate(void *memory, struct code_query *query)
{
	const struct pe_context *context = &query->context;

	return ((struct core_memory *)memory)->spaces[2 * context->el + context->non_secure];
}
