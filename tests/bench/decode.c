// SPDX-License-Identifier: GPL-2.0
/*
 * decode NAME INPUT [SYMFS]: time libarmscope and OpenCSD on one recording of
 * one program, and check that they decode the same.
 *
 * Every repetition is a new process, so it starts with empty caches and an
 * untouched heap. The figures are the least CPU time of any repetition.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "input/perf.h"
#include "input/snapshot.h"
#include "lib/opencsd.h"

/* The slower side needs its chances at a quiet moment too. */
#define MIN_RUNS	3
#define MAX_RUNS	40
#define ENOUGH_SECONDS	4.0

/* All that the sinks do is add these up. */
struct totals {
	u64 ranges;
	u64 instructions;
	u64 address_sum;
};

struct job {
	const char *path;
	struct armscope_options options;
	char *command;			/* the subcommand of armscope */
	u64 bytes;
	struct totals totals;
	double seconds;
};

static void add_range(struct totals *totals, u64 start, u64 end, u64 instructions, u64 times)
{
	totals->ranges += times;
	totals->instructions += instructions * times;
	totals->address_sum += (start + end) * times;
}

static bool take_ordered(void *context, const struct armscope_batch *batch)
{
	struct totals totals = *(struct totals *)context;

	for (u32 i = 0; i < batch->nr_steps; i++) {
		u32 index = armscope_step_index(batch->steps[i]);
		const struct armscope_range *range = &batch->ranges[index];

		if (range->instructions)
			add_range(&totals, range->start, range->end, range->instructions, 1);
	}
	*(struct totals *)context = totals;
	return true;
}

static bool take_nothing(void *context __attribute__((unused)),
			 const struct armscope_batch *batch __attribute__((unused)))
{
	return true;
}

static void take_counted(void *totals, const struct armscope_range *range, u64 times)
{
	add_range(totals, range->start, range->end, range->instructions, times);
}

static ocsd_datapath_resp_t take_element(const void *totals,
					 ocsd_trc_index_t index __attribute__((unused)),
					 u8 id __attribute__((unused)),
					 const ocsd_generic_trace_elem *element)
{
	if (element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE)
		add_range((struct totals *)totals, element->st_addr, element->en_addr,
			  element->num_instr_range, 1);
	return OCSD_RESP_CONT;
}

static struct armscope_input *open_input(struct job *job)
{
	struct armscope_error error;
	struct armscope_input *input = armscope_open(job->path, &job->options, &error);

	if (!input)
		errx(1, "%s", error.message);
	job->bytes = armscope_trace_bytes(input);
	return input;
}

static void run_library(struct job *job, struct armscope_sink sink)
{
	struct armscope_input *input = open_input(job);

	sink.context = &job->totals;
	armscope_decode(input, &sink);
	armscope_close(input);
}

static void run_counted(struct job *job)
{
	run_library(job, (struct armscope_sink){ .counted = take_counted });
}

static void run_ordered(struct job *job)
{
	run_library(job, (struct armscope_sink){ .ordered = take_ordered });
}

/* The totals come from the counts, since this sink does not look at its batches. */
static void run_ordered_unread(struct job *job)
{
	run_library(job, (struct armscope_sink){ take_nothing, .counted = take_counted });
}

static void opencsd_snapshot(struct job *job, const struct snapshot *snapshot)
{
	dcd_tree_handle_t tree = opencsd_new(snapshot->framed);
	const struct source *source = NULL;

	for (int id = 0; id < NR_TRACE_IDS; id++) {
		if (!snapshot->sources[id])
			continue;
		source = snapshot->sources[id];
		opencsd_add_unit(tree, &source->config.registers, id);
	}
	opencsd_connect(tree, source->memory.spaces[0], take_element, &job->totals);
	opencsd_decode(tree, snapshot->buffer.data, snapshot->buffer.size);
}

static void opencsd_perf(struct job *job, struct perf_input *perf)
{
	dcd_tree_handle_t tree = opencsd_new(false);
	const struct chunk *chunks = perf->chunks.list;
	struct moment end = { chunks->tid, ~0ULL, .latest = ~0ULL };

	opencsd_add_unit(tree, &perf->units->config.registers, 1);
	opencsd_connect(tree, tasks_locate(&perf->tasks, &end), take_element, &job->totals);
	for (size_t i = 0; i < perf->chunks.count; i++)
		opencsd_decode(tree, perf->file.file.data + chunks[i].position, chunks[i].size);
}

/* OpenCSD's library reads no files, so it gets them from our readers. */
static void run_opencsd(struct job *job)
{
	struct armscope_input *input = open_input(job);

	if (input->format == &snapshot_format)
		opencsd_snapshot(job, container_of(input, struct snapshot, input));
	else
		opencsd_perf(job, container_of(input, struct perf_input, input));
}

static void run_command(struct job *job)
{
	int null = open("/dev/null", O_WRONLY);

	dup2(null, STDOUT_FILENO);
	dup2(null, STDERR_FILENO);
	execlp("armscope", "armscope", job->command, job->path,
	       job->options.symfs ? "--symfs" : NULL, job->options.symfs, NULL);
	_exit(1);
}

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

/* @job is in shared memory. A command is charged for its whole process. */
static double time_once(void (*run)(struct job *), struct job *job)
{
	struct rusage usage;
	int status;
	pid_t child;

	job->totals = (struct totals){};
	child = fork();
	if (!child) {
		double start = cpu_seconds();

		run(job);
		job->seconds = cpu_seconds() - start;
		_exit(0);
	}
	if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status)
		errx(1, "a decode of %s failed", job->path);
	if (run != run_command)
		return job->seconds;
	return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static double time_least(void (*run)(struct job *), struct job *job)
{
	double least = 1e9, sum = 0;

	for (int i = 0; i < MAX_RUNS && (i < MIN_RUNS || sum < ENOUGH_SECONDS); i++) {
		double seconds = time_once(run, job);

		sum += seconds;
		least = seconds < least ? seconds : least;
	}
	return least;
}

static void print_row(const char *work, const struct job *job, double seconds, double peer)
{
	printf("  %-42s %10.2f ms %8.1f MB/s %7.1fx\n", work, seconds * 1e3,
	       job->bytes / seconds / 1e6, peer / seconds);
	fflush(stdout);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *work;
		void (*run)(struct job *job);
		char *command;
	} rows[] = {
		{ "library, counts", .run = run_counted },
		{ "library, ordered, null sink", .run = run_ordered_unread },
		{ "library, ordered, sink reads every range", .run = run_ordered },
		{ "process, armscope report", run_command, "report" },
		{ "process, armscope ranges >/dev/null", run_command, "ranges" },
	};
	struct job *job = mmap(NULL, sizeof(*job), PROT_READ | PROT_WRITE,
			       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct totals expected;
	double peer;

	if (argc < 3 || job == MAP_FAILED)
		errx(2, "usage: decode NAME INPUT [SYMFS]");
	job->path = argv[2];
	job->options.symfs = argv[3];
	peer = time_least(run_opencsd, job);
	expected = job->totals;
	if (!expected.ranges)
		errx(1, "OpenCSD decoded nothing");

	printf("%s: %llu bytes, %llu ranges, %llu instructions\n", argv[1], job->bytes,
	       expected.ranges, expected.instructions);
	print_row(concat("OpenCSD ", ocsd_get_version_str(), ", null sink", NULL), job, peer, peer);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		job->command = rows[i].command;
		print_row(rows[i].work, job, time_least(rows[i].run, job), peer);
		if (!job->command && memcmp(&job->totals, &expected, sizeof(expected)))
			errx(1, "armscope differs: %llu ranges, %llu instructions",
			     job->totals.ranges, job->totals.instructions);
	}
	return 0;
}
