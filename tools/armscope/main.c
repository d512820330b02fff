// SPDX-License-Identifier: GPL-2.0
/* The armscope command: picks a subcommand. */
#include <stdio.h>

#include <armscope/base.h>

#include "commands.h"
#include "text.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "report", cmd_report, "count the instructions in a trace, by object and function" },
	{ "ranges", cmd_ranges, "list the instructions in a trace, in the order that they ran" },
	{ "messages", cmd_messages, "record and show the messages of Revere accelerators" },
	{ "revere", cmd_revere, "list Revere functions, accelerators and sessions, with rates" },
	{}
};

static void usage(FILE *out)
{
	fputs("Usage: armscope COMMAND [ARGUMENT...]\n\n"
	      "Show what Arm CPUs and accelerators did, from their trace.\n\n"
	      "Commands:\n", out);
	for (const struct command *command = commands; command->name; command++)
		fprintf(out, "  %-10s%s\n", command->name, command->summary);
	fputs("\n'armscope COMMAND --help' describes a command.\n", out);
}

static int run(int argc, char **argv)
{
	static char name[32];

	if (argc < 2) {
		usage(stderr);
		return STATUS_USAGE;
	}
	if (argc == 3 && !strcmp(argv[1], "help")) {
		argv[1] = argv[2];
		argv[2] = "--help";
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		usage(stdout);
		return STATUS_OK;
	}
	for (const struct command *command = commands; command->name; command++) {
		if (strcmp(argv[1], command->name))
			continue;
		/* getopt starts its messages with argv[0]. */
		snprintf(name, sizeof(name), "armscope %s", command->name);
		argv[1] = name;
		return command->run(argc - 1, argv + 1);
	}
	fprintf(stderr, "armscope: unknown command '%s'; try 'armscope --help'\n", argv[1]);
	return STATUS_USAGE;
}

int main(int argc, char **argv)
{
	int status = run(argc, argv);

	return flush_output() ? status : STATUS_FAILED;
}
