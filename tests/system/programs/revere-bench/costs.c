// SPDX-License-Identifier: GPL-2.0
/* What a message out and back through the inverter costs. Instructions are the whole machine's. */

#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <armscope/revere_impl.h>

#include "bench.h"

#define MESSAGES	16384
#define ROUNDS		3
#define SLOTS		64
#define BATCH		64

struct workload {
	unsigned int size;
	unsigned int batch;
	unsigned int sessions;
};

struct cost {
	double instructions;
	double waiting;
	double mmio;
	double system_calls;
	double records;
};

static struct revere_session *sessions[MAX_SESSIONS];
static int instruction_counter, system_call_counter;

static u64 read_counter(int counter)
{
	u64 count;

	if (read(counter, &count, sizeof(count)) != sizeof(count))
		err(1, "reading a counter");
	return count;
}

static u64 instructions(void)
{
	return read_counter(instruction_counter);
}

static int open_counter(u32 type, u64 config, pid_t pid, int cpu)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .type = type, .config = config };
	int counter = syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);

	if (counter < 0)
		err(1, "perf_event_open");
	return counter;
}

static void open_counters(void)
{
	FILE *file = fopen("/sys/kernel/tracing/events/raw_syscalls/sys_enter/id", "r");
	u64 id;

	if (!file || fscanf(file, "%llu", &id) != 1)
		err(1, "tracefs");
	fclose(file);
	instruction_counter = open_counter(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, -1, 0);
	system_call_counter = open_counter(PERF_TYPE_TRACEPOINT, id, 0, -1);
}

/* Only the first word is written and checked: the payload's cost is the application's. */
static __always_inline void send_batch(struct revere_session *session, unsigned int batch)
{
	if (check(revere_tx_reserve(session, batch)) != (int)batch)
		errx(1, "no room to send");
	for (unsigned int i = 0; i < batch; i++)
		*(u64 *)revere_tx_slot(session, i) = i;
	revere_tx_submit(session, batch);
}

/* Returns how often it looked in vain. */
static __attribute__((noinline)) u64 spin(struct revere_session *session, int batch, u64 limit)
{
	u64 spins = 0;

	while (check(revere_rx_peek(session, batch)) < batch && spins < limit)
		spins++;
	return spins;
}

static __always_inline void receive_batch(struct revere_session *session, unsigned int batch)
{
	for (unsigned int i = 0; i < batch; i++) {
		if (*(const u64 *)revere_rx_slot(session, i) != ~(u64)i)
			errx(1, "wrong reply");
	}
	revere_rx_release(session, batch);
}

static double cost_of_a_spin(void)
{
	double least = 1e9;

	for (int round = 0; round < ROUNDS; round++) {
		u64 start = instructions(), spins = spin(sessions[0], 1, 100000);
		double cost = (double)(instructions() - start) / spins;

		least = cost < least ? cost : least;
	}
	/* The rest is the two reads of the counter, and timer ticks. */
	return (u64)least;
}

/* Returns how many records there were. */
static u64 read_trace(struct revere_trace *trace)
{
	const void *records;
	size_t size, total = 0;

	while (trace && (size = revere_trace_peek(trace, ~0UL, &records))) {
		revere_trace_release(trace, size);
		total += size;
	}
	return total / sizeof(struct revere_message_detail);
}

static __always_inline u64 move_batches(struct workload load, unsigned int batch)
{
	u64 spins = 0;

	for (unsigned int n = 0; n < MESSAGES; n += batch * load.sessions) {
		for (unsigned int i = 0; i < load.sessions; i++)
			send_batch(sessions[i], batch);
		for (unsigned int i = 0; i < load.sessions; i++) {
			spins += spin(sessions[i], batch, ~0ULL);
			receive_batch(sessions[i], batch);
		}
	}
	return spins;
}

/* Returns how often it looked in vain for a reply. The batch is a constant, as in a program. */
static u64 move_messages(struct workload load)
{
	return load.batch == 1 ? move_batches(load, 1) : move_batches(load, BATCH);
}

/* The mean of several rounds, after one that faults the pages in. */
static struct cost measure(struct workload load, struct revere_trace *trace)
{
	double spin_cost = cost_of_a_spin(), messages = ROUNDS * MESSAGES;
	u64 mmio, start, calls, spins = 0, records = 0;
	struct cost cost;

	move_messages(load);
	read_trace(trace);

	mmio = read_register(REVERE_MMIO_COUNT);
	start = instructions();
	calls = read_counter(system_call_counter);
	for (int round = 0; round < ROUNDS; round++) {
		spins += move_messages(load);
		records += read_trace(trace);
	}
	/* Less the call that reads the counter. */
	cost.system_calls = (read_counter(system_call_counter) - calls - 1) / messages;
	cost.waiting = spins * spin_cost / messages;
	cost.instructions = (instructions() - start) / messages - cost.waiting;
	cost.mmio = (read_register(REVERE_MMIO_COUNT) - mmio) / messages;
	cost.records = records / messages;
	return cost;
}

static void print_row(struct workload load, struct cost cost)
{
	printf("%8u %9u %6u %13.1f %8.1f %14.3f %13.3f", load.size, load.sessions, load.batch,
	       cost.instructions, cost.waiting, cost.mmio, cost.system_calls);
}

static void run(unsigned int size, unsigned int count)
{
	struct workload batches = { size, BATCH, count }, singles = { size, 1, count };
	struct cost untraced, traced;
	struct revere_trace *trace;

	open_sessions(sessions, count, size, SLOTS);
	untraced = measure(batches, NULL);
	check(revere_trace_open(DEVICE, 0, &trace));
	traced = measure(batches, trace);
	revere_trace_close(trace);

	print_row(batches, untraced);
	printf(" %13.1f\n", (traced.instructions - untraced.instructions) / traced.records);
	print_row(singles, measure(singles, NULL));
	putchar('\n');
	close_sessions(sessions, count);
}

void measure_costs(void)
{
	open_counters();
	puts("For each message out and back. \"waiting\" is more instructions, spent polling for");
	puts("the reply; \"trace record\" is the instructions to hand over one of those.");
	printf("%8s %9s %6s %13s %8s %14s %13s %13s\n", "bytes", "sessions", "batch",
	       "instructions", "waiting", "MMIO accesses", "system calls", "trace record");
	run(64, 1);
	run(64, MAX_SESSIONS);
	run(2048, 1);
	run(2048, MAX_SESSIONS);
	close(system_call_counter);
	close(instruction_counter);
}
