// SPDX-License-Identifier: GPL-2.0
/*
 * perf_cost switch|read|trace TYPE CONFIG...
 *
 * Opens a group of events on itself, and prints the nanoseconds for one switch
 * out and in, or one read. "trace" is "switch" with the buffers and attributes
 * of perf record. On one CPU under --icount, nanoseconds are instructions.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <armscope/base.h>

#define BATCHES		20
#define ROUNDS		100
#define MAX_EVENTS	8
#define DATA_SIZE	(512 << 10)
#define AUX_SIZE	(4 << 20)

static int open_group(u32 type, char **configs, bool trace)
{
	int leader = -1;

	for (; *configs; configs++) {
		struct perf_event_attr attr = {
			.size = sizeof(attr),
			.type = type,
			.config = strtoull(*configs, NULL, 0),
			.read_format = PERF_FORMAT_GROUP,
			.disabled = leader < 0,
			.exclude_kernel = trace,
			.sample_id_all = trace,
			.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
		};
		int fd = syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);

		if (fd < 0)
			err(1, "event %s of PMU %u", *configs, type);
		if (leader < 0)
			leader = fd;
	}
	return leader;
}

static void *map(int fd, size_t size, off_t offset)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

/* Both buffers hold a whole run, so nothing needs to read them. */
static struct perf_event_mmap_page *map_buffers(int fd, bool aux)
{
	size_t size = getpagesize() + DATA_SIZE;
	struct perf_event_mmap_page *header = map(fd, size, 0);

	if (aux) {
		header->aux_offset = size;
		header->aux_size = AUX_SIZE;
		map(fd, AUX_SIZE, size);
	}
	return header;
}

/* At equal real-time priority, each yield switches to the other task. */
static void start_partner(void)
{
	struct sched_param priority = { .sched_priority = 1 };
	pid_t pid;

	if (sched_setscheduler(0, SCHED_FIFO, &priority))
		err(1, "sched_setscheduler");
	pid = fork();
	if (pid < 0)
		err(1, "fork");
	if (pid)
		return;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (;;)
		sched_yield();
}

static u64 now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC_RAW, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static u64 time_batch(int leader, bool reading)
{
	u64 counts[1 + MAX_EVENTS], start = now();

	for (int round = 0; round < ROUNDS; round++)
		if ((reading ? read(leader, counts, sizeof(counts)) : sched_yield()) < 0)
			err(1, "%s", reading ? "read" : "sched_yield");
	return now() - start;
}

int main(int argc, char **argv)
{
	struct perf_event_mmap_page *header = NULL;
	bool reading, trace, aux;
	u64 least = -1;
	int leader;

	if (argc < 4 || argc > 3 + MAX_EVENTS)
		errx(2, "usage: perf_cost switch|read|trace TYPE CONFIG...");
	reading = !strcmp(argv[1], "read");
	trace = !strcmp(argv[1], "trace");
	aux = trace && atoi(argv[2]) != PERF_TYPE_SOFTWARE;

	if (!reading)
		start_partner();
	leader = open_group(atoi(argv[2]), argv + 3, trace);
	if (trace)
		header = map_buffers(leader, aux);
	if (ioctl(leader, PERF_EVENT_IOC_ENABLE, 0))
		err(1, "enabling the events");

	/* The least leaves out timer ticks and other tasks. */
	for (int batch = 0; batch < BATCHES; batch++) {
		u64 time = time_batch(leader, reading);

		if (time < least)
			least = time;
	}
	if (aux && header->aux_head < BATCHES * ROUNDS)
		errx(1, "the task was not traced");

	printf("%llu\n", (least + ROUNDS / 2) / ROUNDS);
	return 0;
}
