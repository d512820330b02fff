// SPDX-License-Identifier: GPL-2.0
/*
 * What a message out and back through the inverter costs, in a guest with one
 * CPU, --icount and iomem=relaxed. Instructions are those of the whole machine.
 */

#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <armscope/revere_impl.h>
#include <librevere.h>

#define MESSAGES	16384
#define ROUNDS		3
#define MAX_SESSIONS	256
#define SLOTS		128

struct workload {
	unsigned int size;
	unsigned int batch;
	unsigned int sessions;
};

struct cost {
	double instructions;
	double waiting;
	double mmio;
};

static struct revere_session *sessions[MAX_SESSIONS];
static const u64 *mmio_count;
static int instruction_counter;

static int check(int ret)
{
	if (ret < 0)
		errx(1, "%s", revere_strerror(ret));
	return ret;
}

static u64 instructions(void)
{
	u64 count;

	if (read(instruction_counter, &count, sizeof(count)) != sizeof(count))
		err(1, "instructions");
	return count;
}

static u64 mmio_accesses(void)
{
	return __atomic_load_n(mmio_count, __ATOMIC_RELAXED);
}

static void open_counters(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_INSTRUCTIONS,
	};
	int fd = open("/sys/class/revere/revere0/device/resource0", O_RDONLY);
	void *bar = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);

	if (bar == MAP_FAILED)
		err(1, "BAR0");
	mmio_count = bar + REVERE_MMIO_COUNT;
	instruction_counter = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
	if (instruction_counter < 0)
		err(1, "perf_event_open");
}

/* Only the first word is written and checked: the payload's cost is the application's. */
static void send_batch(struct revere_session *session, unsigned int batch)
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

static void receive_batch(struct revere_session *session, unsigned int batch)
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

static void read_trace(struct revere_trace *trace)
{
	const void *records;
	size_t size;

	while (trace && (size = revere_trace_peek(trace, ~0UL, &records)))
		revere_trace_release(trace, size);
}

/* The least of several rounds; the first also faults the pages in. */
static struct cost measure(struct workload load, struct revere_trace *trace)
{
	double spin_cost = cost_of_a_spin();
	struct cost least = { .instructions = 1e9 };

	for (int round = 0; round < ROUNDS; round++) {
		u64 mmio = mmio_accesses(), spins = 0, start = instructions();
		struct cost cost;

		for (unsigned int n = 0; n < MESSAGES; n += load.batch * load.sessions) {
			for (unsigned int i = 0; i < load.sessions; i++)
				send_batch(sessions[i], load.batch);
			for (unsigned int i = 0; i < load.sessions; i++) {
				spins += spin(sessions[i], load.batch, ~0ULL);
				receive_batch(sessions[i], load.batch);
			}
		}
		read_trace(trace);
		cost.waiting = spins * spin_cost / MESSAGES;
		cost.instructions = (double)(instructions() - start) / MESSAGES - cost.waiting;
		cost.mmio = (double)(mmio_accesses() - mmio) / MESSAGES;
		if (cost.instructions < least.instructions)
			least = cost;
	}
	return least;
}

static struct cost run(struct workload load, struct revere_trace *trace)
{
	struct revere_session_config config = {
		.device = "revere0",
		.accelerators = "inverter",
		.message_size = load.size,
		.slots = SLOTS,
	};
	struct cost cost;

	for (unsigned int i = 0; i < load.sessions; i++)
		check(revere_session_open(&config, &sessions[i]));
	cost = measure(load, trace);
	for (unsigned int i = 0; i < load.sessions; i++)
		revere_session_close(sessions[i]);
	return cost;
}

int main(void)
{
	static const struct workload loads[] = {
		{ 64, 64, 1 }, { 64, 1, 1 }, { 2048, 64, 1 }, { 2048, 1, 1 },
		{ 64, 64, MAX_SESSIONS }, { 64, 1, MAX_SESSIONS },
	};
	struct revere_trace *trace;
	double untraced;

	open_counters();
	puts("A message out and back (\"waiting\": more instructions spent polling for the reply)");
	printf("%8s %6s %9s %13s %8s %14s\n", "bytes", "batch", "sessions", "instructions",
	       "waiting", "MMIO accesses");
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		struct cost cost = run(loads[i], NULL);

		printf("%8u %6u %9u %13.1f %8.1f %14.3f\n", loads[i].size, loads[i].batch,
		       loads[i].sessions, cost.instructions, cost.waiting, cost.mmio);
	}

	untraced = run(loads[0], NULL).instructions;
	check(revere_trace_open("revere0", 0, &trace));
	printf("Handing over a trace record: %.1f instructions\n",
	       (run(loads[0], trace).instructions - untraced) / 2);
	revere_trace_close(trace);
	return 0;
}
