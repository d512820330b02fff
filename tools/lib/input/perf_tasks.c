// SPDX-License-Identifier: GPL-2.0
/* Replays the records of tasks and mappings, whose layouts are in <linux/perf_event.h>. */
#include "perf.h"

/* Offsets in the records' bodies. */
enum { TASK_PID = 0, TASK_TID = 4, TASK_END = 8 };
enum { FORK_PID = 0, FORK_PARENT_PID = 4, FORK_TID = 8, FORK_END = 16 };
enum { MMAP_ADDRESS = 8, MMAP_LENGTH = 16, MMAP_OFFSET = 24, MMAP_NAME = 32 };
enum { MMAP2_BUILD_ID_SIZE = 32, MMAP2_BUILD_ID = 36, MMAP2_NAME = 64 };

#define MISC_MMAP_BUILD_ID	BIT(14)

struct task_record {
	u64 time;
	u64 offset;
};

/* Each CPU's records are in order, but the file has them a batch at a time. */
void perf_note_task_record(struct perf_input *perf, const struct perf_record *record)
{
	*array_add(&perf->task_records, &perf->nr_task_records) =
		(struct task_record){ record->time, record->offset };
}

static struct object *mapped_object(struct perf_input *perf, const struct perf_record *record,
				    const char *name)
{
	struct objects *objects = &perf->input.objects;
	struct build_id id;

	if (!strcmp(name, "[vdso]")) {
		/* A 32-bit process has another vDSO under the same name. */
		if (load_le64(record->body + MMAP_ADDRESS) <= UINT32_MAX &&
		    perf_file_build_id(&perf->file, "[vdso32]"))
			name = "[vdso32]";
	} else if (name[0] != '/' || name[1] == '/') {
		return objects_get_absent(objects, name, "the code was made at run time",
					  "nothing: perf does not record such code");
	}
	if (record->type != PERF_RECORD_MMAP2 || !(record->misc & MISC_MMAP_BUILD_ID))
		return objects_get(objects, name, perf_file_build_id(&perf->file, name),
				   OBJECT_BINARY);
	build_id_set(&id, record->body + MMAP2_BUILD_ID, record->body[MMAP2_BUILD_ID_SIZE]);
	return objects_get(objects, name, &id, OBJECT_BINARY);
}

static void replay_mmap(struct perf_input *perf, const struct perf_record *record, u64 time)
{
	size_t name_offset = record->type == PERF_RECORD_MMAP ? MMAP_NAME : MMAP2_NAME;
	u16 mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	const u8 *body = record->body;
	struct mapping mapping;
	const char *name;

	if (!perf_record_has(&perf->file, record, name_offset + 1))
		return;
	name = (const char *)body + name_offset;
	if (!perf_record_has(&perf->file, record,
			     name_offset + strnlen(name, record->size - name_offset) + 1))
		return;

	mapping.start = load_le64(body + MMAP_ADDRESS);
	mapping.end = mapping.start + min_u64(load_le64(body + MMAP_LENGTH), ~mapping.start);
	mapping.offset = load_le64(body + MMAP_OFFSET);
	if (mode == PERF_RECORD_MISC_KERNEL) {
		perf_kernel_map(perf, name, mapping.offset);
	} else if (mode == PERF_RECORD_MISC_USER && !(record->misc & PERF_RECORD_MISC_MMAP_DATA)) {
		mapping.object = mapped_object(perf, record, name);
		/* Without a file, the offset means nothing. */
		if (name[0] == '[')
			mapping.offset = 0;
		tasks_map(&perf->tasks, load_le32(body + TASK_PID), &mapping, time);
	}
}

static void replay_fork(struct perf_input *perf, const struct perf_record *record, u64 time)
{
	u32 pid, tid;

	if (!perf_record_has(&perf->file, record, FORK_END))
		return;
	pid = load_le32(record->body + FORK_PID);
	tid = load_le32(record->body + FORK_TID);
	/* perf makes up a fork for each task that ran before it, and then lists the mappings. */
	if (record->misc & PERF_RECORD_MISC_FORK_EXEC)
		tasks_see(&perf->tasks, pid, tid, time);
	else
		tasks_fork(&perf->tasks, pid, tid, load_le32(record->body + FORK_PARENT_PID), time);
}

static void replay(struct perf_input *perf, const struct perf_record *record, u64 time)
{
	u32 pid;

	if (record->type == PERF_RECORD_FORK) {
		replay_fork(perf, record, time);
		return;
	}
	if (!perf_record_has(&perf->file, record, TASK_END))
		return;
	pid = load_le32(record->body + TASK_PID);
	if (pid != NO_ID)
		tasks_see(&perf->tasks, pid, load_le32(record->body + TASK_TID), time);

	if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
		replay_mmap(perf, record, time);
	else if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC)
		tasks_exec(&perf->tasks, pid, time);
}

static int compare_records(const void *left, const void *right)
{
	const struct task_record *a = left, *b = right;

	return compare_u64(a->time, b->time) ?: compare_u64(a->offset, b->offset);
}

void perf_replay_tasks(struct perf_input *perf)
{
	struct task_record *records = perf->task_records;
	struct perf_record record;

	for (size_t i = 0; perf_time_is_offset(perf) && i < perf->nr_task_records; i++)
		records[i].time = records[i].offset;
	array_sort(records, perf->nr_task_records, sizeof(*records), compare_records);

	for (size_t i = 0; i < perf->nr_task_records; i++)
		if (perf_file_next(&perf->file, &records[i].offset, &record))
			replay(perf, &record, records[i].time);
}
