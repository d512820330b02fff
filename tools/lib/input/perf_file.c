// SPDX-License-Identifier: GPL-2.0
/* The format is in Linux's tools/perf/Documentation/perf.data-file-format.txt. */
#include "perf_file.h"

/* Offsets in the file's header. A section is an offset and a size. */
#define HEADER_SIZE_FIELD	8
#define HEADER_ATTR_SIZE	16
#define HEADER_ATTRS		24
#define HEADER_DATA		40
#define HEADER_FEATURES		72
#define HEADER_SIZE		104
#define PIPE_HEADER_SIZE	16
#define SECTION_SIZE		16

#define FEATURE_BUILD_ID	BIT_ULL(2)
#define FEATURE_DIR_FORMAT	BIT_ULL(24)
#define FEATURE_COMPRESSED	BIT_ULL(27)
#define FEATURE_WORDS		4

#define ATTR_FLAGS		(offsetof(struct perf_event_attr, read_format) + sizeof(u64))
#define ATTR_SAMPLE_ID_ALL	BIT_ULL(18)

#define RECORD_HEADER_SIZE	sizeof(struct perf_event_header)
#define SAMPLE_ID_FIELDS	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | \
				 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* An entry in the table of build ids, which starts like a record. */
#define BUILD_ID_BYTES		12
#define BUILD_ID_NAME		36
#define BUILD_ID_HAS_SIZE	BIT(15)

/* After damage, this many plausible records in a row are taken for real ones. */
#define RESYNC_RECORDS		4

struct event_id {
	u64 id;
	u64 sample_type;
};

struct named_build_id {
	const char *name;
	struct build_id id;
};

struct section {
	u64 offset;
	u64 size;
};

static struct section load_section(const u8 *at)
{
	return (struct section){ load_le64(at), load_le64(at + sizeof(u64)) };
}

static bool in_file(const struct perf_file *perf, struct section section)
{
	return within(section.offset, section.size, perf->file.size);
}

static const char *check_header(const struct file *file)
{
	const u8 *header = file->data;

	if (!file->size)
		return "the file is empty";
	if (file->size >= 8 && !memcmp(header, "2ELIFREP", 8))
		return "a big-endian perf.data is not supported";
	if (memcmp(header, "PERFILE2", min_u64(file->size, 8)))
		return "neither a perf.data nor a snapshot folder";
	if (file->size >= PIPE_HEADER_SIZE &&
	    load_le64(header + HEADER_SIZE_FIELD) == PIPE_HEADER_SIZE)
		return "perf's pipe format is not supported; record with -o FILE, not -o -";
	if (file->size < HEADER_SIZE)
		return NULL;
	if (load_le64(header + HEADER_FEATURES) & FEATURE_COMPRESSED)
		return "a compressed perf.data is not supported; record without -z";
	if (load_le64(header + HEADER_FEATURES) & FEATURE_DIR_FORMAT)
		return "perf's directory format is not supported; record without --threads";
	return NULL;
}

static int compare_ids(const void *a, const void *b)
{
	return compare_u64(((const struct event_id *)a)->id, ((const struct event_id *)b)->id);
}

/* Each event is its attributes, then the section that lists its IDs. */
static bool read_events(struct perf_file *perf)
{
	struct section events = load_section(perf->file.data + HEADER_ATTRS);
	u64 size = load_le64(perf->file.data + HEADER_ATTR_SIZE);

	if (!in_file(perf, events) || size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE ||
	    size > events.size)
		return false;

	perf->all_timed = true;
	for (u64 i = 0; i < events.size / size; i++) {
		const u8 *attr = perf->file.data + events.offset + i * size;
		struct section ids = load_section(attr + size - SECTION_SIZE);
		u64 type = load_le64(attr + offsetof(struct perf_event_attr, sample_type));

		if (!in_file(perf, ids) || perf->nr_ids > perf->file.size / sizeof(u64))
			return false;
		if (!(load_le64(attr + ATTR_FLAGS) & ATTR_SAMPLE_ID_ALL))
			type = 0;
		if (!i)
			perf->sample_type = type;
		perf->all_timed &= !!(type & PERF_SAMPLE_TIME);
		for (u64 at = 0; at + sizeof(u64) <= ids.size; at += sizeof(u64))
			*array_add(&perf->ids, &perf->nr_ids) = (struct event_id){
				load_le64(perf->file.data + ids.offset + at), type
			};
	}
	array_sort(perf->ids, perf->nr_ids, sizeof(*perf->ids), compare_ids);
	return true;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct named_build_id *)a)->name,
		      ((const struct named_build_id *)b)->name);
}

static void read_build_ids(struct perf_file *perf, struct section table)
{
	for (u64 at = table.offset, size; at < table.offset + table.size; at += size) {
		const u8 *entry = perf->file.data + at;
		u64 left = table.offset + table.size - at;
		struct named_build_id *named;
		u16 misc;

		size = left > BUILD_ID_NAME ? load_le16(entry + 6) : 0;
		if (size <= BUILD_ID_NAME || size > left ||
		    !memchr(entry + BUILD_ID_NAME, 0, size - BUILD_ID_NAME)) {
			losses_add_damage(perf->losses, LOSS_FILE_DAMAGED, at);
			losses_add(perf->losses, LOSS_BUILD_IDS, 1);
			break;
		}
		misc = load_le16(entry + 4);
		if ((misc & PERF_RECORD_MISC_CPUMODE_MASK) >= PERF_RECORD_MISC_GUEST_KERNEL)
			continue;
		named = array_add(&perf->build_ids, &perf->nr_build_ids);
		named->name = (const char *)entry + BUILD_ID_NAME;
		build_id_set(&named->id, entry + BUILD_ID_BYTES, misc & BUILD_ID_HAS_SIZE ?
			     entry[BUILD_ID_BYTES + BUILD_ID_SIZE] : BUILD_ID_SIZE);
	}
	array_sort(perf->build_ids, perf->nr_build_ids, sizeof(*perf->build_ids), compare_names);
}

/* After the data comes a section for each feature. Returns false if the file ends early. */
static bool read_features(struct perf_file *perf)
{
	u64 at = perf->data_end;
	bool complete = true;

	for (unsigned int bit = 0; bit < 64 * FEATURE_WORDS; bit++) {
		struct section section = { at, SECTION_SIZE };
		bool present;

		if (!(perf->file.data[HEADER_FEATURES + bit / 8] & BIT(bit % 8)))
			continue;
		if (in_file(perf, section))
			section = load_section(perf->file.data + at);
		present = in_file(perf, section);
		if (bit == __builtin_ctzll(FEATURE_BUILD_ID) && present)
			read_build_ids(perf, section);
		else if (bit == __builtin_ctzll(FEATURE_BUILD_ID))
			losses_add(perf->losses, LOSS_BUILD_IDS, 1);
		complete &= present;
		at += SECTION_SIZE;
	}
	return complete;
}

bool perf_file_open(struct perf_file *perf, const char *path, struct losses *losses,
		    struct armscope_error *error)
{
	const char *problem = file_map(&perf->file, path) ?: check_header(&perf->file);
	struct section data;

	perf->losses = losses;
	if (problem)
		return set_error(error, "%s: %s", path, problem);
	if (perf->file.size < HEADER_SIZE)
		return set_error(error, "%s: truncated at offset %zu, inside its header", path,
				 perf->file.size);
	data = load_section(perf->file.data + HEADER_DATA);
	if (data.offset > perf->file.size)
		return set_error(error, "%s: truncated at offset %zu, before its first record",
				 path, perf->file.size);
	if (!read_events(perf))
		return set_error(error, "%s: the list of events, named at offset %d, is damaged",
				 path, HEADER_ATTRS);

	/* perf fills in the size of the data last, so one that was killed leaves 0. */
	perf->data_start = data.offset;
	perf->data_end = data.size && in_file(perf, data) ? data.offset + data.size :
							    perf->file.size;
	if (!read_features(perf) || perf->data_end != data.offset + data.size)
		losses_add_damage(losses, LOSS_FILE_TRUNCATED, perf->file.size);
	return true;
}

void perf_file_close(struct perf_file *perf)
{
	free(perf->ids);
	free(perf->build_ids);
	file_unmap(&perf->file);
}

const struct build_id *perf_file_build_id(const struct perf_file *perf, const char *name)
{
	const struct named_build_id key = { .name = name }, *found = NULL;

	if (perf->nr_build_ids)
		found = bsearch(&key, perf->build_ids, perf->nr_build_ids, sizeof(key),
				compare_names);
	return found ? &found->id : NULL;
}

/* Events can differ in their sample IDs, but the event's ID is equally far from the end. */
static u64 sample_type_of(const struct perf_file *perf, const struct perf_record *record)
{
	u64 type = perf->sample_type, id;
	size_t from_end = sizeof(u64), rank;

	if (!(type & PERF_SAMPLE_IDENTIFIER))
		from_end *= 1 + !!(type & PERF_SAMPLE_CPU) + !!(type & PERF_SAMPLE_STREAM_ID);
	if (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) || record->size < from_end)
		return type;
	id = load_le64(record->body + record->size - from_end);
	rank = array_rank(perf->ids, perf->nr_ids, sizeof(*perf->ids), id);
	return rank && perf->ids[rank - 1].id == id ? perf->ids[rank - 1].sample_type : type;
}

static void read_sample_id(const struct perf_file *perf, struct perf_record *record)
{
	u64 type = sample_type_of(perf, record);
	size_t size = __builtin_popcountll(type & SAMPLE_ID_FIELDS) * sizeof(u64);
	const u8 *at;

	if (size > record->size) {
		record->size = 0;
		return;
	}
	record->size -= size;
	at = record->body + record->size;
	if (type & PERF_SAMPLE_TID) {
		record->pid = load_le32(at);
		record->tid = load_le32(at + sizeof(u32));
		at += sizeof(u64);
	}
	if (type & PERF_SAMPLE_TIME) {
		record->time = load_le64(at);
		at += sizeof(u64);
	}
	at += __builtin_popcountll(type & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)) * sizeof(u64);
	if (type & PERF_SAMPLE_CPU)
		record->cpu = load_le32(at);
}

enum record_state {
	RECORD_WHOLE,
	RECORD_CUT,		/* the end of the data is inside it */
	RECORD_IMPOSSIBLE,
};

static enum record_state read_record(const struct perf_file *perf, u64 offset,
				     struct perf_record *record)
{
	const u8 *header = perf->file.data + offset;
	u64 left = perf->data_end - offset, size, payload = 0;

	*record = (struct perf_record){ offset, .pid = NO_ID, .tid = NO_ID, .cpu = NO_ID };
	if (left < RECORD_HEADER_SIZE)
		return RECORD_CUT;
	size = load_le16(header + 6);
	if (!load_le32(header) || load_le32(header) >= RECORD_TYPE_LIMIT ||
	    size < RECORD_HEADER_SIZE)
		return RECORD_IMPOSSIBLE;
	if (size > left)
		return RECORD_CUT;

	record->type = load_le32(header);
	record->misc = load_le16(header + 4);
	record->body = header + RECORD_HEADER_SIZE;
	record->size = size - RECORD_HEADER_SIZE;
	if (record->type == RECORD_AUXTRACE && record->size >= sizeof(u64))
		payload = load_le64(record->body);
	else if (record->type == RECORD_TRACING_DATA && record->size >= sizeof(u32))
		payload = load_le32(record->body);
	record->payload_offset = offset + size;
	record->payload_size = min_u64(payload, left - size);
	return payload > left - size ? RECORD_CUT : RECORD_WHOLE;
}

static bool starts_records(const struct perf_file *perf, u64 offset)
{
	struct perf_record record;

	for (int i = 0; i < RESYNC_RECORDS && offset < perf->data_end; i++) {
		if (read_record(perf, offset, &record) != RECORD_WHOLE)
			return false;
		offset = record.payload_offset + record.payload_size;
	}
	return true;
}

/* Read the record at @offset, or the next good one after damage, and move past it. */
bool perf_file_next(const struct perf_file *perf, u64 *offset, struct perf_record *record)
{
	while (*offset < perf->data_end) {
		enum record_state state = read_record(perf, *offset, record);
		bool at_truncation = state == RECORD_CUT && perf->data_end == perf->file.size &&
				     perf->losses->count[LOSS_FILE_TRUNCATED];

		if (state == RECORD_WHOLE || (at_truncation && record->type)) {
			if (record->type < RECORD_FIRST_SYNTHETIC &&
			    record->type != PERF_RECORD_SAMPLE)
				read_sample_id(perf, record);
			*offset = record->payload_offset + record->payload_size;
			return true;
		}
		if (at_truncation)
			break;
		losses_add_damage(perf->losses, LOSS_FILE_DAMAGED, *offset);
		do {
			*offset += sizeof(u32);
		} while (!starts_records(perf, *offset));
	}
	return false;
}

/* Is the body at least this long? If not, it counts as damage. */
bool perf_record_has(const struct perf_file *perf, const struct perf_record *record, size_t size)
{
	if (record->size < size)
		losses_add_damage(perf->losses, LOSS_FILE_DAMAGED, record->offset);
	return record->size >= size;
}
