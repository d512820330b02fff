// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <strings.h>

#include "ini_file.h"

#define MAX_FILE_SIZE	(1024 * 1024)

struct reader {
	struct ini_file *ini;
	struct pool *pool;
	const char *at;
	const char *end;
	int line;
	bool line_too_long;
};

/* inih takes an indented line for a continuation, and splits a long one in two. */
static char *read_line(char *line, int size, void *context)
{
	struct reader *reader = context;
	const char *start = reader->at, *end;

	if (start == reader->end)
		return NULL;
	end = start;
	while (end < reader->end && *end != '\n' && *end != '\r')
		end++;
	reader->at = end + (end < reader->end);
	if (reader->at < reader->end && !memcmp(end, "\r\n", 2))
		reader->at++;
	reader->line++;

	while (start < end && isblank((u8)*start))
		start++;
	if (start < end && (*start == ';' || *start == '#'))
		end = start;
	reader->line_too_long = end - start >= size;
	if (reader->line_too_long)
		return NULL;
	memcpy(line, start, end - start);
	line[end - start] = '\0';
	return line;
}

/* Without the blanks or quotes around it, or a comment that starts with #. */
static const char *clean_value(struct pool *pool, const char *value)
{
	const char *start = value + strspn(value, " \t");
	const char *end = strstr(value, " #") ?: value + strlen(value);

	while (end > start && isblank((u8)end[-1]))
		end--;
	if (end - start >= 2 && *start == '"' && end[-1] == '"') {
		start++;
		end--;
	}
	return pool_printf(pool, "%.*s", end > start ? (int)(end - start) : 0, start);
}

static int add_setting(void *context, const char *section, const char *name, const char *value)
{
	struct reader *reader = context;
	size_t length = strcspn(name, "(");

	/* inih splits "NAME(id:1)=2" at the colon. */
	if (name[length] && !strchr(name, ')') && strchr(value, '='))
		value = strchr(value, '=') + 1;
	while (length && isblank((u8)name[length - 1]))
		length--;
	*array_add(&reader->ini->settings, &reader->ini->count) = (struct setting){
		.section = pool_printf(reader->pool, "%s", section),
		.name = pool_printf(reader->pool, "%.*s", (int)length, name),
		.value = clean_value(reader->pool, value),
		.line = reader->line,
	};
	return 1;
}

static bool parse(struct ini_file *ini, struct pool *pool, const struct file *file,
		  struct armscope_error *error)
{
	struct reader reader = { ini, pool, .at = (const char *)file->data };
	int bad_line;

	if (file->size > MAX_FILE_SIZE)
		return set_error(error, "%s: larger than the limit of 1 MiB", ini->path);
	if (!file->size)
		return true;
	if (memchr(file->data, 0, file->size))
		return set_error(error, "%s: not UTF-8 text; save it as UTF-8", ini->path);

	reader.end = reader.at + file->size;
	bad_line = ini_parse_stream(read_line, &reader, add_setting, &reader);
	pool_adopt(pool, ini->settings);
	if (reader.line_too_long)
		return set_error(error, "%s:%d: the line is too long", ini->path, reader.line);
	return !bad_line ||
	       set_error(error, "%s:%d: expected [section] or name=value", ini->path, bad_line);
}

/* The result lasts as long as @pool and @path. */
bool ini_file_read(struct ini_file *ini, struct pool *pool, const char *path,
		   struct armscope_error *error)
{
	struct file file;
	const char *problem = file_map(&file, path);
	bool parsed;

	*ini = (struct ini_file){ .path = path };
	if (problem)
		return set_error(error, "%s: %s", path, problem);
	parsed = parse(ini, pool, &file, error);
	file_unmap(&file);
	return parsed;
}

const struct setting *ini_file_find(const struct ini_file *ini, const char *section,
				    const char *name)
{
	for (size_t i = 0; i < ini->count; i++)
		if (!strcasecmp(ini->settings[i].section, section) &&
		    !strcasecmp(ini->settings[i].name, name))
			return &ini->settings[i];
	return NULL;
}

const struct setting *ini_file_need(const struct ini_file *ini, const char *section,
				    const char *name, struct armscope_error *error)
{
	const struct setting *setting = ini_file_find(ini, section, name);

	if (!setting)
		set_error(error, "%s: [%s] has no %s", ini->path, section, name);
	else if (!setting->value[0])
		set_error(error, "%s:%d: %s is empty", ini->path, setting->line, name);
	return setting && setting->value[0] ? setting : NULL;
}

/* Fails, and leaves @error alone, if @setting is NULL. */
bool ini_file_number(const struct ini_file *ini, const struct setting *setting, u64 *number,
		     struct armscope_error *error)
{
	char *end;

	if (!setting)
		return false;
	errno = 0;
	*number = strtoull(setting->value, &end, strncasecmp(setting->value, "0x", 2) ? 10 : 16);
	return (isdigit((u8)setting->value[0]) && !*end && !errno) ||
	       set_error(error, "%s:%d: %s is '%s', which is not a number", ini->path,
			 setting->line, setting->name, setting->value);
}
