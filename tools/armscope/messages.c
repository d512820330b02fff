// SPDX-License-Identifier: GPL-2.0
/* armscope messages: picks an action. */
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "messages.h"

static const char usage[] =
	"Usage: armscope messages record [OPTION...] [-- COMMAND [ARGUMENT...]]\n"
	"       armscope messages report [FILE]\n"
	"       armscope messages dump [FILE]\n\n"
	"record traces the messages of all Revere sessions while COMMAND runs, or until\n"
	"it is interrupted. report sums them by path, and dump prints each record.\n"
	"FILE is " MESSAGES_DEFAULT_FILE " by default; - is standard input.\n\n"
	"Options of record:\n"
	"  -o, --output FILE     where to write\n"
	"  -d, --device DEVICE   such as revere0; may be repeated (default: all)\n"
	"      --ring-size KIB   each device's buffer, a power of two (default: 4096)\n";

/* Prints the usage where it belongs for this exit status, and returns that. */
int messages_usage(int status)
{
	fputs(usage, status == STATUS_OK ? stdout : stderr);
	return status;
}

int cmd_messages(int argc, char **argv)
{
	const char *action = argc > 1 ? argv[1] : "";

	if (!strcmp(action, "--help") || !strcmp(action, "-h"))
		return messages_usage(STATUS_OK);
	if (argc < 2)
		return messages_usage(STATUS_USAGE);

	argv[1] = argv[0];
	if (!strcmp(action, "record"))
		return messages_record(argc - 1, argv + 1);
	if (!strcmp(action, "report"))
		return messages_report(argc - 1, argv + 1);
	if (!strcmp(action, "dump"))
		return messages_dump(argc - 1, argv + 1);

	fprintf(stderr, "%s: unknown action '%s'; try '%s --help'\n", argv[0], action, argv[0]);
	return STATUS_USAGE;
}
