// SPDX-License-Identifier: GPL-2.0
#include "commands.h"
#include "decoding.h"
#include "text.h"

/* Not an exit status: the command line is good, and asks for work. */
#define PROCEED	(-1)

static const struct option input_options[] = {
	{ "symfs", required_argument, NULL, 's' },
	{ "buildid-dir", required_argument, NULL, 'd' },
	{ "vmlinux", required_argument, NULL, 'k' },
	{ "buffer", required_argument, NULL, 'b' },
	{ "help", no_argument, NULL, 'h' },
};

static void print_help(const struct decoding_command *command, const char *name)
{
	printf("Usage: %s INPUT [OPTION...]\n\n%s\n"
	       "INPUT is a perf.data with ETE or ETMv4 trace (perf record -e cs_etm//u), or the\n"
	       "folder of an Arm debug snapshot.\n\n"
	       "Options:\n%s", name, command->description, command->options_help ?: "");
	printf("  --symfs DIR        look for the traced binaries under DIR, not under /\n"
	       "  --buildid-dir DIR  also look in this build-id cache of perf's\n"
	       "  --vmlinux FILE     the traced kernel\n"
	       "  --buffer NAME      the trace buffer of a snapshot (default: its first)\n"
	       "  -h, --help         show this text\n\n"
	       "Whatever could not be decoded is listed on standard error.\n"
	       "Exit status: 0 decoded, 1 failed, 2 wrong usage, 3 decoded from damaged input.\n");
}

static int usage_error(const char *name)
{
	fprintf(stderr, "Try '%s --help'.\n", name);
	return STATUS_USAGE;
}

static int parse_arguments(const struct decoding_command *command, void *context, int argc,
			   char **argv, struct armscope_options *options)
{
	struct option all[ARRAY_SIZE(input_options) + MAX_OWN_OPTIONS + 1] = {};
	int option, index;

	memcpy(all, input_options, sizeof(input_options));
	memcpy(all + ARRAY_SIZE(input_options), command->options, sizeof(command->options));
	while ((option = getopt_long(argc, argv, "h", all, &index)) != -1) {
		/* Such as from a shell variable that is not set. */
		if (option != '?' && optarg && !*optarg) {
			fprintf(stderr, "%s: --%s is empty\n", argv[0], all[index].name);
			return usage_error(argv[0]);
		}
		switch (option) {
		case 's':
			options->symfs = optarg;
			break;
		case 'd':
			options->buildid_dir = optarg;
			break;
		case 'k':
			options->vmlinux = optarg;
			break;
		case 'b':
			options->buffer = optarg;
			break;
		case 'h':
			print_help(command, argv[0]);
			return STATUS_OK;
		default:
			if (option < FIRST_OWN_OPTION ||
			    !command->take_option(context, option, optarg))
				return usage_error(argv[0]);
		}
	}
	if (argc - optind == 1)
		return PROCEED;
	fprintf(stderr, "%s: expected one INPUT, a perf.data or a snapshot folder\n", argv[0]);
	return usage_error(argv[0]);
}

static void print_loss(const struct armscope_loss *loss)
{
	fprintf(stderr, "armscope: %s: ", loss->damage ? "error" : "incomplete");
	if (loss->object) {
		fputs("no code for ", stderr);
		print_text(stderr, loss->object);
		fputs(": ", stderr);
	}
	print_text(stderr, loss->what);
	if (loss->damage && loss->count == 1)
		fprintf(stderr, " (at offset %llu)", loss->offset);
	else if (loss->damage)
		fprintf(stderr, " (%llu places, from offset %llu)", loss->count, loss->offset);
	else
		fprintf(stderr, " (%s %s%s)", group_digits(loss->count).text, loss->unit,
			loss->count == 1 ? "" : "s");
	fputc('\n', stderr);
}

static int print_losses(const struct armscope_input *input)
{
	size_t count;
	const struct armscope_loss *losses = armscope_losses(input, &count);
	int status = STATUS_OK;

	for (size_t i = 0; i < count; i++) {
		print_loss(&losses[i]);
		if (i + 1 == count || strcmp(losses[i].fix, losses[i + 1].fix))
			fprintf(stderr, "  to fix: %s\n", losses[i].fix);
		if (losses[i].damage)
			status = STATUS_DAMAGED;
	}
	return status;
}

int run_decoding_command(const struct decoding_command *command, void *context, int argc,
			 char **argv)
{
	struct armscope_options options = {};
	struct armscope_input *input;
	struct armscope_error error;
	int status;

	/* print_text() writes a byte at a time. */
	setvbuf(stderr, NULL, _IOLBF, 0);
	status = parse_arguments(command, context, argc, argv, &options);
	if (status != PROCEED)
		return status;

	input = armscope_open(argv[optind], &options, &error);
	if (!input) {
		fputs("armscope: ", stderr);
		print_text(stderr, error.message);
		fputc('\n', stderr);
		return STATUS_FAILED;
	}
	command->run(context, input);
	/* A decode that was cut short has met only some of the losses. */
	status = flush_output() ? print_losses(input) : STATUS_FAILED;
	armscope_close(input);
	return status;
}
