// SPDX-License-Identifier: GPL-2.0
/* armscope revere */
#include <err.h>
#include <getopt.h>
#include <time.h>

#include <messages/clock.h>
#include <util/util.h>

#include "commands.h"
#include "messages.h"
#include "revere.h"
#include "text.h"

static const char usage[] =
	"Usage: armscope revere [OPTION...] [DEVICE...]\n\n"
	"List the Revere functions, or those named, with their accelerators and sessions.\n"
	"Rates are measured over one interval.\n\n"
	"  -i, --interval SECONDS  how long to measure (default: 1)\n"
	"  -w, --watch             list them again after each interval\n"
	"      --json              print a line of JSON for each function\n";

struct listing {
	u64 interval;
	bool watch;
	bool json;
	struct live_function *functions;
	size_t count;
	bool incomplete;
};

static const char *accelerator_name(const struct live_function *function,
				    const struct live_session *session, unsigned int stop)
{
	return function->accelerators[session->info.chain[stop]].info.name;
}

static void print_hop(const struct live_function *function, const struct live_session *session,
		      unsigned int hop)
{
	const struct revere_session_info *info = &session->info;
	const struct rate *rate = &session->hops[hop];

	printf("  %7u %7u %8u %5u %5u %12.0f %10.2f %6.1f%%  ", info->session, info->pid,
	       info->qos.priority, info->message_size, info->hops[hop].asn, rate->messages,
	       rate->bytes / 1e6, rate->stalled);
	print_text(stdout, hop ? accelerator_name(function, session, hop - 1) : info->comm);
	fputs(" -> ", stdout);
	if (hop < info->chain_length)
		print_text(stdout, accelerator_name(function, session, hop));
	else if (info->peer)
		printf("session %u", info->peer);
	else if (!info->hops[hop].asn)
		fputs("(not connected)", stdout);
	else
		print_text(stdout, info->comm);
	putchar('\n');
}

static void print_function(const struct live_function *function)
{
	print_text(stdout, function->name);
	if (function->info.function)
		printf(": VF %u", function->info.function);
	else
		fputs(": PF", stdout);
	printf("%s%s%s\n", *function->address ? " at " : "", function->address,
	       function->info.flags & REVERE_INFO_SIMULATED ? ", simulated" : "");

	printf("  %-26s %9s %12s %10s\n", "accelerator", "sessions", "messages/s", "MB/s");
	for (unsigned int i = 0; i < function->info.accelerators; i++) {
		const struct live_accelerator *accelerator = &function->accelerators[i];
		bool privileged = accelerator->info.flags & REVERE_ACCELERATOR_PRIVILEGED;

		printf("  %-26s %9u %12.0f %10.2f%s\n", accelerator->info.name,
		       accelerator->sessions, accelerator->replies.messages,
		       accelerator->replies.bytes / 1e6, privileged ? "  privileged" : "");
	}

	if (function->session_count)
		printf("  %7s %7s %8s %5s %5s %12s %10s %7s  %s\n", "session", "pid", "priority",
		       "size", "ASN", "messages/s", "MB/s", "stalled", "path");
	for (size_t i = 0; i < function->session_count; i++) {
		for (unsigned int hop = 0; hop <= function->sessions[i].info.chain_length; hop++)
			print_hop(function, &function->sessions[i], hop);
	}
	putchar('\n');
}

static const char *boolean(bool value)
{
	return value ? "true" : "false";
}

static void put_rate(const struct rate *rate)
{
	printf(",\"messages_per_second\":%.1f,\"bytes_per_second\":%.1f}", rate->messages,
	       rate->bytes);
}

static void put_session(const struct live_function *function, const struct live_session *session)
{
	const struct revere_session_info *info = &session->info;

	printf("{\"session\":%u,\"peer\":%u,\"pid\":%u,\"process\":", info->session, info->peer,
	       info->pid);
	print_json_string(info->comm);
	printf(",\"priority\":%u,\"message_size\":%u,\"accelerators\":[", info->qos.priority,
	       info->message_size);
	for (unsigned int i = 0; i < info->chain_length; i++) {
		fputs(i ? "," : "", stdout);
		print_json_string(accelerator_name(function, session, i));
	}
	fputs("],\"hops\":[", stdout);
	for (unsigned int hop = 0; hop <= info->chain_length; hop++) {
		printf("%s{\"asn\":%u,\"stalled_percent\":%.2f", hop ? "," : "",
		       info->hops[hop].asn, session->hops[hop].stalled);
		put_rate(&session->hops[hop]);
	}
	fputs("]}", stdout);
}

static void put_function(const struct live_function *function)
{
	fputs("{\"version\":1,\"device\":", stdout);
	print_json_string(function->name);
	fputs(",\"address\":", stdout);
	print_json_string(function->address);
	printf(",\"function\":%u,\"simulated\":%s,\"accelerators\":[", function->info.function,
	       boolean(function->info.flags & REVERE_INFO_SIMULATED));
	for (unsigned int i = 0; i < function->info.accelerators; i++) {
		const struct live_accelerator *accelerator = &function->accelerators[i];

		printf("%s{\"name\":", i ? "," : "");
		print_json_string(accelerator->info.name);
		printf(",\"privileged\":%s,\"sessions\":%u",
		       boolean(accelerator->info.flags & REVERE_ACCELERATOR_PRIVILEGED),
		       accelerator->sessions);
		put_rate(&accelerator->replies);
	}
	fputs("],\"sessions\":[", stdout);
	for (size_t i = 0; i < function->session_count; i++) {
		fputs(i ? "," : "", stdout);
		put_session(function, &function->sessions[i]);
	}
	puts("]}");
}

/* Closes the function after an error. Returns whether it is still there. */
static bool check(struct listing *listing, struct live_function *function, int error)
{
	if (!error)
		return true;
	warnx("%s: %s", function->name, revere_strerror(error));
	live_function_close(function);
	listing->incomplete = true;
	return false;
}

static void add_function(struct listing *listing, const char *name)
{
	struct live_function function;

	if (check(listing, &function,
		  live_function_open(&function, name) ?: live_function_read(&function)))
		*array_add(&listing->functions, &listing->count) = function;
}

static void add_all_functions(struct listing *listing)
{
	char name[REVERE_NAME_SIZE];
	int number = revere_next_device(-1, name);

	if (number < 0)
		warnx("%s", revere_strerror(number));
	for (; number >= 0; number = revere_next_device(number, name))
		add_function(listing, name);
}

static void list_after_interval(struct listing *listing)
{
	struct timespec interval = {
		.tv_sec = listing->interval / NSEC_PER_SEC,
		.tv_nsec = listing->interval % NSEC_PER_SEC,
	};
	size_t kept = 0;

	nanosleep(&interval, NULL);
	for (size_t i = 0; i < listing->count; i++) {
		struct live_function *function = &listing->functions[i];

		if (check(listing, function, live_function_read(function)))
			listing->functions[kept++] = *function;
	}
	listing->count = kept;
	for (size_t i = 0; i < kept; i++)
		(listing->json ? put_function : print_function)(&listing->functions[i]);
}

/* Returns an exit status, or -1 to go on. */
static int parse_options(int argc, char **argv, struct listing *listing)
{
	static const struct option known[] = {
		{ "interval", required_argument, NULL, 'i' },
		{ "watch", no_argument, NULL, 'w' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option;

	while ((option = getopt_long(argc, argv, "i:wh", known, NULL)) != -1) {
		if (option == 'w') {
			listing->watch = true;
		} else if (option == 'j') {
			listing->json = true;
		} else if (option != 'i') {
			fputs(usage, option == 'h' ? stdout : stderr);
			return option == 'h' ? STATUS_OK : STATUS_USAGE;
		} else if (!parse_seconds(optarg, &listing->interval) || !listing->interval) {
			warnx("--interval takes a number of seconds above 0");
			return STATUS_USAGE;
		}
	}
	return -1;
}

int cmd_revere(int argc, char **argv)
{
	struct listing listing = { .interval = NSEC_PER_SEC };
	int status = parse_options(argc, argv, &listing);

	if (status >= 0)
		return status;
	if (optind == argc)
		add_all_functions(&listing);
	for (int i = optind; i < argc; i++)
		add_function(&listing, argv[i]);

	while (listing.count) {
		list_after_interval(&listing);
		if (!listing.watch || fflush(stdout))
			break;
	}

	for (size_t i = 0; i < listing.count; i++)
		live_function_close(&listing.functions[i]);
	free(listing.functions);
	if (!listing.count)
		return STATUS_FAILED;
	return listing.incomplete ? STATUS_DAMAGED : STATUS_OK;
}
