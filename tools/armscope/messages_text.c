// SPDX-License-Identifier: GPL-2.0
/* Numbers from the command line, and names for the output. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include <json-c/json.h>
#include <messages/clock.h>

#include "messages.h"
#include "text.h"

/* Takes decimal digits only. */
bool parse_number(const char *text, u64 most, u64 *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 10);
	return isdigit((u8)*text) && !*end && !errno && *number <= most;
}

/* A double would lose the nanoseconds after some months of uptime. */
bool parse_seconds(const char *text, u64 *nanoseconds)
{
	bool fraction = false, digits = false;
	u64 unit = NSEC_PER_SEC;

	for (*nanoseconds = 0; *text; text++) {
		if (*text == '.' && !fraction) {
			fraction = true;
			continue;
		}
		if (fraction)
			unit /= 10;
		else if (__builtin_mul_overflow(*nanoseconds, 10, nanoseconds))
			return false;
		if (!isdigit((u8)*text) ||
		    __builtin_add_overflow(*nanoseconds, (*text - '0') * unit, nanoseconds))
			return false;
		digits = true;
	}
	return digits;
}

static char *name_end(char *out, const char *name, bool accelerator, u32 pid)
{
	out = stpcpy(out, name);
	return accelerator || !pid ? out : out + sprintf(out, "[%u]", pid);
}

/* A peer's pid is not recorded. */
struct path_name name_receiver(const struct messages_path *path)
{
	const struct revere_path_record *ends = &path->description;
	struct path_name name = { "unknown" };

	if (path->described)
		name_end(name.text, ends->destination, ends->flags & REVERE_PATH_TO_ACCELERATOR,
			 ends->flags & REVERE_PATH_TO_PEER ? 0 : ends->pid);
	return name;
}

struct path_name name_path(const struct messages_path *path)
{
	const struct revere_path_record *ends = &path->description;
	struct path_name name = { "unknown" }, receiver = name_receiver(path);
	char *end;

	if (path->described) {
		end = name_end(name.text, ends->source, ends->flags & REVERE_PATH_FROM_ACCELERATOR,
			       ends->pid);
		stpcpy(stpcpy(end, " -> "), receiver.text);
	}
	return name;
}

void print_json_string(const char *text)
{
	char *valid = valid_utf8(text);
	json_object *string = json_object_new_string(valid);

	fputs(json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE), stdout);
	json_object_put(string);
	free(valid);
}
