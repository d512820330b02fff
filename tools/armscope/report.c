// SPDX-License-Identifier: GPL-2.0
/* armscope report: exact instruction counts by object and function. */
#include <ctype.h>
#include <json-c/json.h>

#include "commands.h"
#include "decoding.h"
#include "text.h"
#include "util/util.h"

#define JSON_VERSION		1
#define DEFAULT_TOP		25
#define MAX_OBJECT_COLUMN	28
#define UNKNOWN_FUNCTION	"[unknown]"

enum { OPTION_JSON = FIRST_OWN_OPTION, OPTION_TOP };

struct report {
	bool json;
	bool has_top;
	size_t top;		/* 0 for all */
	struct armscope_profile profile;
	int count_width;
};

static bool take_option(void *context, int option, const char *argument)
{
	struct report *report = context;
	char *end;

	if (option == OPTION_JSON) {
		report->json = true;
		return true;
	}
	report->has_top = true;
	report->top = strtoul(argument, &end, 10);
	if (isdigit((u8)argument[0]) && !*end)
		return true;
	fputs("armscope report: --top needs a number of functions, or 0 for all\n", stderr);
	return false;
}

static size_t functions_shown(const struct report *report)
{
	size_t top = report->has_top || report->json ? report->top : DEFAULT_TOP;

	return min_u64(top ?: SIZE_MAX, report->profile.nr_functions);
}

static const char *short_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? slash + 1 : path;
}

static void print_count(const struct report *report, u64 count)
{
	printf("%*s %6.2f%%  ", report->count_width, group_digits(count).text,
	       100.0 * count / report->profile.instructions);
}

static void print_objects(const struct report *report)
{
	printf("\n%*s %7s  Object\n", report->count_width, "Instructions", "Share");
	for (size_t i = 0; i < report->profile.nr_objects; i++) {
		print_count(report, report->profile.objects[i].instructions);
		print_text(stdout, report->profile.objects[i].object);
		putchar('\n');
	}
}

static void print_functions(const struct report *report)
{
	const struct armscope_cost *functions = report->profile.functions;
	size_t shown = functions_shown(report), width = strlen("Object");
	u64 rest = report->profile.instructions;

	for (size_t i = 0; i < shown; i++)
		width = max_u64(width, strnlen(short_name(functions[i].object), MAX_OBJECT_COLUMN));
	printf("\n%*s %7s  %-*s  Function\n", report->count_width, "Instructions", "Share",
	       (int)width, "Object");

	for (size_t i = 0; i < shown; i++) {
		const char *object = short_name(functions[i].object);

		print_count(report, functions[i].instructions);
		print_text(stdout, object);
		printf("%*s  ", (int)(width - strnlen(object, width)), "");
		print_text(stdout, functions[i].function ?: UNKNOWN_FUNCTION);
		putchar('\n');
		rest -= functions[i].instructions;
	}
	if (rest) {
		print_count(report, rest);
		printf("in %s more; --top 0 lists all\n",
		       group_digits(report->profile.nr_functions - shown).text);
	}
}

static void print_tables(struct report *report, const struct armscope_input *input)
{
	struct grouped total = group_digits(report->profile.instructions);
	size_t nr_losses;

	armscope_losses(input, &nr_losses);
	printf("%s instructions from %s bytes of trace%s\n", total.text,
	       group_digits(armscope_trace_bytes(input)).text, nr_losses ? " (incomplete)" : "");
	if (!report->profile.instructions)
		return;
	report->count_width = max_u64(strlen(total.text), strlen("Instructions"));
	print_objects(report);
	print_functions(report);
}

static void add_number(json_object *object, const char *key, u64 number)
{
	json_object_object_add(object, key, json_object_new_uint64(number));
}

static void add_text(json_object *object, const char *key, const char *text)
{
	char *valid = valid_utf8(text);

	json_object_object_add(object, key, json_object_new_string(valid));
	free(valid);
}

static json_object *add_array(json_object *object, const char *key)
{
	json_object *array = json_object_new_array();

	json_object_object_add(object, key, array);
	return array;
}

static json_object *add_entry(json_object *array)
{
	json_object *entry = json_object_new_object();

	json_object_array_add(array, entry);
	return entry;
}

static void add_objects(json_object *array, const struct armscope_profile *profile)
{
	for (size_t i = 0; i < profile->nr_objects; i++) {
		json_object *entry = add_entry(array);

		add_text(entry, "name", profile->objects[i].object);
		add_number(entry, "instructions", profile->objects[i].instructions);
	}
}

static void add_functions(json_object *array, const struct armscope_cost *functions, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		json_object *entry = add_entry(array);
		char address[24];

		add_text(entry, "name", functions[i].function ?: UNKNOWN_FUNCTION);
		add_text(entry, "object", functions[i].object);
		/* As text, because many readers of JSON round numbers to 53 bits. */
		sprintf(address, "0x%llx", functions[i].address);
		if (functions[i].function)
			add_text(entry, "address", address);
		add_number(entry, "instructions", functions[i].instructions);
	}
}

static void add_losses(json_object *array, const struct armscope_loss *losses, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		json_object *entry = add_entry(array);

		add_text(entry, "kind", losses[i].kind);
		add_number(entry, "count", losses[i].count);
		add_text(entry, "unit", losses[i].unit);
		if (losses[i].object)
			add_text(entry, "object", losses[i].object);
		if (losses[i].damage)
			add_number(entry, "offset", losses[i].offset);
		add_text(entry, "what", losses[i].what);
		add_text(entry, "fix", losses[i].fix);
	}
}

static void print_json(const struct report *report, const struct armscope_input *input)
{
	json_object *root = json_object_new_object();
	size_t nr_losses;
	const struct armscope_loss *losses = armscope_losses(input, &nr_losses);

	add_number(root, "version", JSON_VERSION);
	add_number(root, "instructions", report->profile.instructions);
	add_number(root, "trace_bytes", armscope_trace_bytes(input));
	json_object_object_add(root, "complete", json_object_new_boolean(!nr_losses));
	add_losses(add_array(root, "losses"), losses, nr_losses);
	add_objects(add_array(root, "objects"), &report->profile);
	add_functions(add_array(root, "functions"), report->profile.functions,
		      functions_shown(report));
	puts(json_object_to_json_string_ext(root, JSON_C_TO_STRING_PRETTY |
					    JSON_C_TO_STRING_SPACED |
					    JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(root);
}

static void print_report(void *context, struct armscope_input *input)
{
	struct report *report = context;

	armscope_profile(input, &report->profile);
	if (report->json)
		print_json(report, input);
	else
		print_tables(report, input);
	armscope_profile_free(&report->profile);
}

int cmd_report(int argc, char **argv)
{
	static const struct decoding_command command = {
		.description =
			"Count exactly how many instructions ran in each object and function.\n",
		.options_help =
			"  --json             print JSON instead of tables\n"
			"  --top N            list N functions, or 0 for all (default: 25; JSON: all)\n",
		.options = {
			{ "json", no_argument, NULL, OPTION_JSON },
			{ "top", required_argument, NULL, OPTION_TOP },
		},
		.take_option = take_option,
		.run = print_report,
	};
	struct report report = {};

	return run_decoding_command(&command, &report, argc, argv);
}
