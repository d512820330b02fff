// SPDX-License-Identifier: GPL-2.0
/*
 * The latency of one session that sends a message now and then, while the others
 * keep their rings full: first with equal priorities, then with the highest.
 */

#include <stdio.h>

#include <armscope/revere_impl.h>
#include <messages/clock.h>
#include <util/util.h>

#include "bench.h"

#define PROBES		500
#define WARM_UP_PROBES	16
/* In all the rings of the others: enough to outlast the time between two probes. */
#define BACKLOG		16384
#define MAX_SLOTS	1024

struct result {
	u64 p99;
	u64 nanoseconds;
	double link_busy;
	double rate;
};

/* The first is the one that is measured. */
static struct revere_session *sessions[MAX_SESSIONS];

/* Returns how many replies there were. */
static u64 refill_others(unsigned int count)
{
	u64 replies = 0;

	for (unsigned int i = 1; i < count; i++) {
		int received = check(revere_rx_peek(sessions[i], MAX_SLOTS));

		revere_rx_release(sessions[i], received);
		revere_tx_submit(sessions[i], check(revere_tx_reserve(sessions[i], MAX_SLOTS)));
		replies += received;
	}
	return replies;
}

static u64 probe(void)
{
	u64 start;

	if (!check(revere_tx_reserve(sessions[0], 1)))
		errx(1, "no room to send");
	start = messages_now();
	revere_tx_submit(sessions[0], 1);
	while (!check(revere_rx_peek(sessions[0], 1)))
		;
	start = messages_now() - start;
	revere_rx_release(sessions[0], 1);
	return start;
}

static int compare_latencies(const void *a, const void *b)
{
	return compare_u64(*(const u64 *)a, *(const u64 *)b);
}

/* Each probe goes at a random point in the first quarter of its period. */
static struct result measure(unsigned int count, unsigned int probes, u64 period)
{
	u64 latencies[PROBES], replies = probes, start, busy;
	struct result result;

	srandom(1);
	refill_others(count);
	start = messages_now();
	busy = read_register(REVERE_LINK_BUSY);
	for (unsigned int n = 0; n < probes; n++) {
		u64 due = start + n * period + random() % (period / 4 + 1);

		while (messages_now() < due)
			;
		latencies[n] = probe();
		replies += refill_others(count);
	}
	busy = read_register(REVERE_LINK_BUSY) - busy;
	result.nanoseconds = messages_now() - start;

	qsort(latencies, probes, sizeof(*latencies), compare_latencies);
	result.p99 = latencies[(probes * 99 - 1) / 100];
	result.link_busy = 100.0 * busy / result.nanoseconds;
	result.rate = replies * 1e9 / result.nanoseconds;
	return result;
}

static void run(unsigned int size, unsigned int count)
{
	struct revere_qos highest = { .priority = REVERE_MAX_PRIORITY };
	struct result equal, first;
	u64 period;

	open_sessions(sessions, count, size, min_u64(BACKLOG / count, MAX_SLOTS));
	/* Both runs get the same load: a period in which round-robin has time to spare. */
	measure(count, WARM_UP_PROBES, 0);
	period = measure(count, WARM_UP_PROBES, 0).nanoseconds / WARM_UP_PROBES * 4 / 3;

	equal = measure(count, PROBES, period);
	check(revere_session_set_qos(sessions[0], highest));
	first = measure(count, PROBES, period);
	close_sessions(sessions, count);

	printf("%8u %9u %9.1f%% %12llu %9llu %+7.1f%% %+10.1f%%\n", size, count,
	       equal.link_busy < first.link_busy ? equal.link_busy : first.link_busy, equal.p99,
	       first.p99, 100.0 * first.p99 / equal.p99 - 100, 100 * first.rate / equal.rate - 100);
}

void measure_qos(void)
{
	static const unsigned int sizes[] = { 64, 2048 }, counts[] = { 2, 32, MAX_SESSIONS };

	puts("\np99 of one session's round trip, in ns, while the others fill the link.");
	puts("This is the model's arbiter, not silicon.");
	printf("%8s %9s %10s %12s %9s %8s %11s\n", "bytes", "sessions", "link busy", "round-robin",
	       "priority", "change", "throughput");
	for (size_t size = 0; size < ARRAY_SIZE(sizes); size++) {
		for (size_t count = 0; count < ARRAY_SIZE(counts); count++)
			run(sizes[size], counts[count]);
	}
}
