// SPDX-License-Identifier: GPL-2.0
#include "input/perf_file.h"
#include "perf_rig.h"

#define MAPPING_SIZE	0x1000

static void put_u64s(struct bytes *bytes, const u64 *words, size_t count)
{
	while (count--)
		put_number(bytes, *words++, sizeof(u64));
}

#define PUT_U64(bytes, ...) \
	put_u64s(bytes, (const u64[]){ __VA_ARGS__ }, sizeof((const u64[]){ __VA_ARGS__ }) / 8)

static u64 pair(u32 low, u32 high)
{
	return (u64)high << 32 | low;
}

static void put_name(struct bytes *bytes, const char *name)
{
	put_bytes(bytes, name, strlen(name));
	put_number(bytes, 0, 8 - strlen(name) % 8);
}

/* The build id is 20 bytes, of which the first is @build_id. */
void write_program(const char *path, u8 build_id, const struct bytes *code)
{
	const struct {
		Elf64_Ehdr header;
		Elf64_Phdr segments[2];
		Elf64_Nhdr note;
		char note_name[4];
		u8 id[BUILD_ID_SIZE];
	} start = {
		.header = {
			.e_ident = { 0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
			.e_type = ET_DYN, .e_machine = EM_AARCH64, .e_version = EV_CURRENT,
			.e_entry = PROGRAM_ENTRY, .e_phoff = sizeof(Elf64_Ehdr),
			.e_phentsize = sizeof(Elf64_Phdr), .e_phnum = 2,
		},
		.segments = {
			{ PT_LOAD, PF_X, .p_filesz = PROGRAM_ENTRY + code->size },
			{ PT_NOTE, .p_offset = offsetof(typeof(start), note), .p_filesz = 36 },
		},
		.note = { 4, BUILD_ID_SIZE, NT_GNU_BUILD_ID },
		.note_name = "GNU",
		.id = { build_id },
	};
	struct bytes *file = bytes_new();

	put_bytes(file, &start, sizeof(start));
	put_number(file, 0, PROGRAM_ENTRY - file->size);
	put_bytes(file, code->data, code->size);
	write_file(path, file);
}

void record(struct recording *recording, u32 type, u16 misc, const struct bytes *body)
{
	struct bytes *data = recording->data;
	bool has_id = type < RECORD_FIRST_SYNTHETIC;

	put_number(data, type, 4);
	put_number(data, misc, 2);
	put_number(data, 8 + body->size + (has_id ? 24 - 8 * recording->per_thread : 0), 2);
	put_bytes(data, body->data, body->size);
	if (!has_id)
		return;
	PUT_U64(data, pair(recording->pid, recording->tid));
	if (!recording->per_thread)
		PUT_U64(data, recording->time);
	PUT_U64(data, recording->cpu);
	recording->time += 10;
}

void recording_start(struct recording *recording, u64 trcconfigr)
{
	struct bytes *clock = bytes_new(), *info = bytes_new();

	recording->data = bytes_new();
	recording->build_ids = bytes_new();
	recording->pid = 100;
	recording->tid = 100;
	recording->time = 1000;

	PUT_U64(clock, 0, 1, 0, 0, 0, 1);
	record(recording, RECORD_TIME_CONV, 0, clock);
	PUT_U64(info, 3, 2, RIG_CPUS, 0);
	for (u64 cpu = 0; cpu < RIG_CPUS; cpu++)
		PUT_U64(info, 0x5050505050505050, cpu, 9, trcconfigr, 0x10 + 2 * cpu, RIG_TRCIDR0,
			0, RIG_TRCIDR2, 0, 0, 0x47705a13, 1);
	record(recording, RECORD_AUXTRACE_INFO, 0, info);
}

void record_build_id(struct recording *recording, const char *name, u8 build_id)
{
	struct bytes *table = recording->build_ids;

	put_number(table, 0, 4);
	put_number(table, PERF_RECORD_MISC_USER, 2);
	put_number(table, 36 + strlen(name) / 8 * 8 + 8, 2);
	put_number(table, ~0U, 4);
	put_number(table, build_id, 24);
	put_name(table, name);
}

void record_mmap(struct recording *recording, const char *name, u64 address)
{
	struct bytes *body = bytes_new();

	PUT_U64(body, pair(recording->pid, recording->tid), address, MAPPING_SIZE, 0, 0, 0, 0, 5);
	put_name(body, name);
	record(recording, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, body);
}

void record_exec(struct recording *recording)
{
	struct bytes *body = bytes_new();

	PUT_U64(body, pair(recording->pid, recording->tid), 'x');
	record(recording, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, body);
}

void record_fork(struct recording *recording, u32 pid, u32 tid)
{
	struct bytes *body = bytes_new();

	PUT_U64(body, pair(pid, recording->pid), pair(tid, recording->tid), recording->time);
	record(recording, PERF_RECORD_FORK, 0, body);
}

void record_hw_id(struct recording *recording, u8 trace_id, u32 sink)
{
	struct bytes *body = bytes_new();

	PUT_U64(body, BIT_ULL(56) | (u64)sink << 8 | trace_id);
	record(recording, RECORD_AUX_OUTPUT_HW_ID, 0, body);
}

void record_aux(struct recording *recording, u64 position, u64 size, u64 flags)
{
	struct bytes *body = bytes_new();

	PUT_U64(body, position, size, flags);
	record(recording, PERF_RECORD_AUX, 0, body);
}

static u64 *aux_head(struct recording *recording)
{
	return &recording->aux_heads[recording->per_thread ? 0 : recording->cpu];
}

void record_aux_copy(struct recording *recording, const struct bytes *trace)
{
	struct bytes *body = bytes_new();
	size_t padding = -trace->size % 8;

	PUT_U64(body, trace->size + padding, *aux_head(recording), 0,
		pair(0, recording->system_wide ? NO_ID : 100),
		recording->per_thread ? NO_ID : recording->cpu);
	record(recording, RECORD_AUXTRACE, 0, body);
	put_bytes(recording->data, trace->data, trace->size);
	put_number(recording->data, 0, padding);
	*aux_head(recording) += trace->size;
}

void record_trace(struct recording *recording, const struct bytes *trace, u64 flags)
{
	record_aux(recording, *aux_head(recording), trace->size, flags);
	record_aux_copy(recording, trace);
}

struct bytes *recording_file(const struct recording *recording)
{
	const struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_CPU |
			       (recording->per_thread ? 0 : PERF_SAMPLE_TIME),
		.sample_id_all = 1,
	};
	const u64 header_size = 104, attr_size = sizeof(attr) + 16;
	struct bytes *file = bytes_new();

	put_bytes(file, "PERFILE2", 8);
	PUT_U64(file, header_size, attr_size, header_size, attr_size, header_size + attr_size,
		recording->data->size, 0, 0, BIT(2), 0, 0, 0);
	put_bytes(file, &attr, sizeof(attr));
	PUT_U64(file, 0, 0);
	put_bytes(file, recording->data->data, recording->data->size);
	PUT_U64(file, file->size + 16, recording->build_ids->size);
	put_bytes(file, recording->build_ids->data, recording->build_ids->size);
	return file;
}
