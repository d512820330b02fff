// SPDX-License-Identifier: GPL-2.0
/* armscope messages: picks an action. */
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "messages.h"

static const char usage[] =
	"Usage: armscope messages record [OPTION...] [-- COMMAND [ARGUMENT...]]\n"
	"       armscope messages report|dump|timeline [OPTION...] [FILE]\n\n"
	"record    traces all Revere sessions while COMMAND runs, or until interrupted\n"
	"report    gives each path's rate, each accelerator's latency, and the bottleneck\n"
	"dump      prints each record\n"
	"timeline  prints JSON for Perfetto, on the clock of perf\n"
	"FILE is " MESSAGES_DEFAULT_FILE " by default; - is standard input.\n\n"
	"Options of record:\n"
	"  -o, --output FILE       where to write\n"
	"  -d, --device DEVICE     such as revere0; may be repeated (default: all)\n"
	"      --ring-size KIB     each device's buffer, a power of two (default: 4096)\n"
	"      --body              record what each message says\n"
	"      --body-size BYTES   likewise, but no more than this of each\n"
	"      --external          send the records to the device's external sink\n"
	"      --overwrite         keep the newest records; save at the end or on SIGUSR2\n\n"
	"Options of the others:\n"
	"  -d, --device DEVICE     only this device\n"
	"  -p, --pid PID           only the sessions of this process\n"
	"  -a, --accelerator NAME  only messages into and out of this accelerator\n"
	"      --asn ASN           only this hop\n"
	"      --time START,STOP   only this period, in seconds; either may be empty\n"
	"      --min-latency NS    only replies that took this long in their accelerator\n"
	"      --clock perf|raw    perf's clock (default of timeline) or CLOCK_MONOTONIC_RAW\n"
	"      --json              make report print JSON\n";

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
	if (!strcmp(action, "timeline"))
		return messages_timeline(argc - 1, argv + 1);

	fprintf(stderr, "%s: unknown action '%s'; try '%s --help'\n", argv[0], action, argv[0]);
	return STATUS_USAGE;
}
