// SPDX-License-Identifier: GPL-2.0
/*
 * A process runs one program after another, and each program's address space
 * goes through versions. A mapping in a free place needs no new version, since
 * nothing can have run there before; one that replaces code does.
 *
 * Each array here is in the order of the time that its elements start with.
 */
#include <search.h>

#include "tasks.h"

/* How many of a process's programs to try for an address that the likeliest lacks. */
#define MAX_CANDIDATES	16

struct version {
	u64 time;
	struct armscope_space *space;
	u64 replaced_start;
	u64 replaced_end;
};

struct program {
	u64 time;
	struct version *versions;
	size_t nr_versions;

	/* What the versions from @common_first to @common_last agree on */
	struct armscope_space *common;
	size_t common_first;
	size_t common_last;
};

struct process {
	struct program *programs;
	size_t nr_programs;
	size_t current;		/* the program that decoding has reached */
	bool started;		/* some of it has been decoded */
};

/* Thread IDs get used again. */
struct membership {
	u64 time;
	struct process *process;
	u32 pid;
};

struct thread {
	u32 tid;
	struct membership *memberships;
	size_t count;
};

/* The element in force at @time. The first stands for all earlier times too. */
static size_t index_at(const void *array, size_t count, size_t size, u64 time)
{
	return max_u64(array_rank(array, count, size, time), 1) - 1;
}

static int compare_threads(const void *a, const void *b)
{
	return compare_u64(((const struct thread *)a)->tid, ((const struct thread *)b)->tid);
}

static struct thread *find_thread(const struct tasks *tasks, u32 tid)
{
	struct thread **found = tfind(&(struct thread){ .tid = tid }, &tasks->threads,
				      compare_threads);

	return found ? *found : NULL;
}

static void join(struct tasks *tasks, u32 pid, u32 tid, struct process *process, u64 time)
{
	struct thread *thread = find_thread(tasks, tid);

	if (!thread) {
		thread = xcalloc(1, sizeof(*thread));
		thread->tid = tid;
		if (!tsearch(thread, &tasks->threads, compare_threads))
			xmalloc_failed(sizeof(*thread));
	}
	*array_add(&thread->memberships, &thread->count) =
		(struct membership){ time, process, pid };
}

static struct version *add_version(struct tasks *tasks, struct program *program,
				   struct armscope_space *original, u64 time)
{
	struct version *version = array_add(&program->versions, &program->nr_versions);

	version->time = time;
	version->space = space_new(tasks->spaces, original);
	return version;
}

static void add_program(struct tasks *tasks, struct process *process,
			struct armscope_space *original, u64 time)
{
	struct program *program = array_add(&process->programs, &process->nr_programs);

	program->time = time;
	add_version(tasks, program, original, time);
}

static struct process *add_process(struct tasks *tasks, u32 pid, struct armscope_space *original,
				   u64 time)
{
	struct process *process = xcalloc(1, sizeof(*process));

	*array_add(&tasks->processes, &tasks->nr_processes) = process;
	add_program(tasks, process, original, time);
	join(tasks, pid, pid, process, time);
	return process;
}

/* The process that @tid is now a thread of, if that has the ID @pid. */
static struct process *process_of(const struct tasks *tasks, u32 pid, u32 tid)
{
	const struct thread *thread = find_thread(tasks, tid);
	const struct membership *newest = thread ? &thread->memberships[thread->count - 1] : NULL;

	return newest && newest->pid == pid ? newest->process : NULL;
}

static struct process *get_process(struct tasks *tasks, u32 pid, u64 time)
{
	return process_of(tasks, pid, pid) ?: add_process(tasks, pid, NULL, time);
}

static struct program *newest_program(const struct process *process)
{
	return &process->programs[process->nr_programs - 1];
}

static struct armscope_space *newest_space(const struct program *program)
{
	return program->versions[program->nr_versions - 1].space;
}

/* Note that thread @tid belongs to process @pid. */
void tasks_see(struct tasks *tasks, u32 pid, u32 tid, u64 time)
{
	struct process *process = get_process(tasks, pid, time);

	if (process_of(tasks, pid, tid) != process)
		join(tasks, pid, tid, process, time);
}

void tasks_fork(struct tasks *tasks, u32 pid, u32 tid, u32 parent_pid, u64 time)
{
	const struct process *parent = process_of(tasks, parent_pid, parent_pid);

	if (pid != parent_pid)
		add_process(tasks, pid, parent ? newest_space(newest_program(parent)) : NULL, time);
	tasks_see(tasks, pid, tid, time);
}

void tasks_exec(struct tasks *tasks, u32 pid, u64 time)
{
	add_program(tasks, get_process(tasks, pid, time), NULL, time);
}

static bool replaces_code(const struct armscope_space *space, const struct mapping *new)
{
	const struct mapping *old;

	/* A record of ld.so spans the hole between its segments, where the vDSO may go. */
	if (!strncmp(new->object->name, "[vdso", strlen("[vdso")))
		return false;
	for (old = space_find_from(space, new->start); old && old->start < new->end;
	     old = space_find_from(space, old->end)) {
		if (old->object != new->object)
			return true;
		if (old->object->kind != OBJECT_ABSENT &&
		    mapping_offset(old, new->start) != new->offset)
			return true;
	}
	return false;
}

void tasks_map(struct tasks *tasks, u32 pid, const struct mapping *mapping, u64 time)
{
	struct program *program = newest_program(get_process(tasks, pid, time));

	if (replaces_code(newest_space(program), mapping)) {
		struct version *version = add_version(tasks, program, newest_space(program), time);

		version->replaced_start = mapping->start;
		version->replaced_end = mapping->end;
	}
	space_map(tasks->spaces, newest_space(program), mapping);
}

void tasks_rewind(struct tasks *tasks)
{
	for (size_t i = 0; i < tasks->nr_processes; i++) {
		tasks->processes[i]->current = 0;
		tasks->processes[i]->started = false;
	}
}

/* Can @program start at @pc? It can if the code there is not available to say otherwise. */
static bool may_start_at(const struct program *program, u64 pc)
{
	const struct mapping *mapping = space_find(program->versions->space, pc);
	const struct elf_file *image;
	u64 address;

	if (!mapping || mapping->object->kind != OBJECT_BINARY)
		return false;
	if (!object_file(mapping->object)->size)
		return mapping->object->name[0] != '[';
	image = &mapping->object->image;
	return elf_file_address(image, mapping_offset(mapping, pc), &address) &&
	       address == image->header.e_entry;
}

/*
 * Trace without timestamps does not say when an exec happened. But it shows a
 * system call that comes back at the entry point of the next program.
 */
static size_t choose_program(const struct process *process, const struct moment *moment)
{
	const struct program *programs = process->programs;
	size_t count = process->nr_programs;
	size_t first = index_at(programs, count, sizeof(*programs), moment->earliest);
	size_t last = index_at(programs, count, sizeof(*programs), moment->latest);
	size_t chosen = min_u64(max_u64(process->current, first), last);
	bool started = process->started && chosen == process->current;

	if (first == last)
		return first;
	if (moment->diverted && chosen < last && may_start_at(&programs[chosen + 1], moment->pc) &&
	    (started || !may_start_at(&programs[chosen], moment->pc)))
		return chosen + 1;

	/* If that moment was lost, the addresses in use may still tell. */
	for (size_t i = 0; i <= min_u64(last - first, MAX_CANDIDATES); i++) {
		size_t candidate = first + (chosen - first + i) % (last - first + 1);

		if (space_find(newest_space(&programs[candidate]), moment->pc))
			return candidate;
	}
	return chosen;
}

/* Where it is unknown which of several versions ran, keep only the code that they share. */
static struct armscope_space *common_space(struct tasks *tasks, struct program *program,
					   size_t first, size_t last)
{
	struct mapping doubtful = {};

	if (program->common && program->common_first == first && program->common_last == last)
		return program->common;

	doubtful.object = objects_get_absent(tasks->objects, "[replaced code]",
					     "other code was mapped there, at an unknown moment",
					     "record with timestamps: perf record --timestamp");
	program->common = space_new(tasks->spaces, program->versions[last].space);
	program->common_first = first;
	program->common_last = last;
	for (size_t i = first + 1; i <= last; i++) {
		doubtful.start = program->versions[i].replaced_start;
		doubtful.end = program->versions[i].replaced_end;
		space_map(tasks->spaces, program->common, &doubtful);
	}
	return program->common;
}

/* Returns NULL for an unknown thread. Moments should come roughly in order. */
const struct armscope_space *tasks_locate(struct tasks *tasks, struct moment *moment)
{
	const struct thread *thread = tasks->last_thread;
	struct process *process;
	struct program *program;
	size_t first, last;

	if (!thread || thread->tid != moment->tid)
		thread = find_thread(tasks, moment->tid);
	if (!thread)
		return NULL;
	tasks->last_thread = thread;

	process = thread->memberships[index_at(thread->memberships, thread->count,
					       sizeof(struct membership), moment->latest)].process;
	process->current = choose_program(process, moment);
	process->started = true;

	program = &process->programs[process->current];
	first = index_at(program->versions, program->nr_versions, sizeof(struct version),
			 moment->earliest);
	last = index_at(program->versions, program->nr_versions, sizeof(struct version),
			moment->latest);
	moment->may_change =
		(first + 1 < program->nr_versions &&
		 program->versions[first + 1].time <= moment->horizon) ||
		(program != newest_program(process) && program[1].time <= moment->horizon);
	return first == last ? program->versions[last].space :
			       common_space(tasks, program, first, last);
}

static void free_thread(void *thread)
{
	free(((struct thread *)thread)->memberships);
	free(thread);
}

void tasks_free(struct tasks *tasks)
{
	tdestroy(tasks->threads, free_thread);
	for (size_t i = 0; i < tasks->nr_processes; i++) {
		struct process *process = tasks->processes[i];

		for (size_t j = 0; j < process->nr_programs; j++)
			free(process->programs[j].versions);
		free(process->programs);
		free(process);
	}
	free(tasks->processes);
}
