// SPDX-License-Identifier: GPL-2.0
#include <ftw.h>
#include <unistd.h>

#include "trace_rig.h"

static struct pool pool;
static struct bytes **all_bytes;
static size_t nr_bytes;
static struct armscope_input **inputs;
static size_t nr_inputs;
static char *folder;

u32 random_below(u32 limit)
{
	return (u32)mrand48() % limit;
}

struct bytes *bytes_new(void)
{
	struct bytes *bytes = pool_alloc(&pool, sizeof(*bytes));

	*array_add(&all_bytes, &nr_bytes) = bytes;
	return bytes;
}

void put_bytes(struct bytes *bytes, const void *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		*array_add(&bytes->data, &bytes->size) = ((const u8 *)data)[i];
}

void put_number(struct bytes *bytes, u64 number, size_t size)
{
	for (; size--; number >>= 8)
		PUT(bytes, number & 0xff);
}

void put_words(struct bytes *bytes, const u32 *words, size_t count)
{
	while (count--)
		put_number(bytes, *words++, sizeof(u32));
}

struct bytes *bytes_from_file(const char *path)
{
	struct bytes *bytes = bytes_new();
	struct file file;

	assert_null(file_map(&file, path));
	put_bytes(bytes, file.data, file.size);
	file_unmap(&file);
	return bytes;
}

/* A copy with a few bytes changed, and now and then its end cut off. */
struct bytes *bytes_mutated(const struct bytes *original)
{
	static const u8 extremes[] = { 0, 1, 0x7f, 0x80, 0xff };
	struct bytes *bytes = bytes_new();

	bytes->data = xmemdup(original->data, original->size, original->size);
	bytes->size = original->size;
	for (u32 changes = 1 + random_below(6); changes--;) {
		size_t at = random_below(bytes->size);
		size_t size = min_u64(random_below(4) ? 1 : 8, bytes->size - at);
		u8 extreme = extremes[random_below(sizeof(extremes))];

		memset(bytes->data + at, random_below(2) ? extreme : random_below(256), size);
	}
	if (!random_below(8))
		bytes->size = random_below(bytes->size);
	return bytes;
}

void write_file(const char *path, const struct bytes *bytes)
{
	FILE *file;

	/* An input may still have the old one mapped. */
	unlink(path);
	file = fopen(path, "w");
	assert_non_null(file);
	if (bytes->size)
		assert_int_equal(fwrite(bytes->data, bytes->size, 1, file), 1);
	assert_int_equal(fclose(file), 0);
}

void put_sync(struct bytes *trace)
{
	put_number(trace, 0, ETE_ASYNC_SIZE - 1);
	PUT(trace, ETE_ASYNC_END, ETE_PKT_TRACE_INFO, 0);
}

static void put_long_address(struct bytes *trace, u8 header, u64 pc)
{
	if (pc & ADDRESS_T32)
		PUT(trace, header + ETE_ADDRESS_T32, pc >> 1 & 0x7f, pc >> 8 & 0xff);
	else
		PUT(trace, header, pc >> 2 & 0x7f, pc >> 9 & 0x7f);
	put_number(trace, pc >> 16, 6);
}

void put_address(struct bytes *trace, u64 pc)
{
	put_long_address(trace, ETE_PKT_ADDRESS_64, pc);
}

void put_resume(struct bytes *trace, u64 pc, u8 context, u32 context_id)
{
	PUT(trace, ETE_PKT_TRACE_ON);
	put_long_address(trace, ETE_PKT_ADDRESS_CONTEXT_64, pc);
	PUT(trace, context | ETE_CONTEXT_NON_SECURE | ETE_CONTEXT_HAS_CID);
	put_number(trace, context_id, sizeof(context_id));
}

void put_atoms(struct bytes *trace, const char *atoms)
{
	for (; *atoms; atoms++)
		PUT(trace, ETE_PKT_ATOM_F1 | (*atoms == 'E'));
}

void put_exception(struct bytes *trace, u64 return_address)
{
	PUT(trace, ETE_PKT_EXCEPTION,
	    FIELD_PREP(ETE_EXCEPTION_TYPE, ETE_EXCEPTION_CALL) | ETE_EXCEPTION_ADDRESS);
	put_address(trace, return_address);
}

void put_timestamp(struct bytes *trace, u64 timestamp)
{
	PUT(trace, ETE_PKT_TIMESTAMP);
	for (int i = 0; i < ETE_TIMESTAMP_MAX_BYTES - 1; i++, timestamp >>= 7)
		PUT(trace, (timestamp & 0x7f) | ETE_MORE);
	PUT(trace, timestamp);
}

struct bytes *trace_from(u64 pc)
{
	struct bytes *trace = bytes_new();

	put_sync(trace);
	put_resume(trace, pc, ETE_CONTEXT_AARCH64, 0);
	return trace;
}

/* Bytes, each with the ID of its source; after them come zeros of ID 0. */
struct tagged {
	struct bytes *data;
	struct bytes *ids;
	size_t at;
	u8 current;
};

static u8 id_ahead(const struct tagged *tagged, size_t distance)
{
	size_t at = tagged->at + distance;

	return at < tagged->ids->size ? tagged->ids->data[at] : 0;
}

static u8 take_byte(struct tagged *tagged)
{
	return tagged->at < tagged->data->size ? tagged->data->data[tagged->at++] : 0;
}

static void put_frame(struct bytes *frames, struct tagged *tagged)
{
	u8 frame[16] = {};

	for (int i = 0; i < 15; i += 2) {
		bool flag = false;

		if (id_ahead(tagged, 0) != tagged->current) {
			tagged->current = id_ahead(tagged, 0);
			frame[i] = tagged->current << 1 | 1;
		} else if (i < 14 && id_ahead(tagged, 1) != tagged->current) {
			tagged->current = id_ahead(tagged, 1);
			frame[i] = tagged->current << 1 | 1;
			flag = true;
		} else {
			frame[i] = take_byte(tagged);
			flag = frame[i] & 1;
			frame[i] &= ~1;
		}
		frame[15] |= flag << i / 2;
		if (i < 14)
			frame[i + 1] = take_byte(tagged);
	}
	put_bytes(frames, frame, sizeof(frame));
}

/* Interleave up to four sources at random, as a CoreSight formatter would. */
void put_frames(struct bytes *frames, struct bytes *const *sources, const u8 *ids, size_t count)
{
	struct tagged tagged = { .data = bytes_new(), .ids = bytes_new() };
	size_t done[4] = {}, left = 0;

	for (size_t i = 0; i < count; i++)
		left += sources[i]->size;
	while (left) {
		u32 i = random_below(count);

		for (u32 n = random_below(60); n-- && done[i] < sources[i]->size; left--) {
			PUT(tagged.data, sources[i]->data[done[i]++]);
			PUT(tagged.ids, ids[i]);
		}
	}
	while (tagged.at < tagged.data->size)
		put_frame(frames, &tagged);
}

static void write_text(const char *path, char *text)
{
	write_file(path, &(struct bytes){ (u8 *)text, strlen(text) });
}

void write_snapshot(const struct unit_registers *registers, const struct bytes *code,
		    const struct bytes *trace, bool framed)
{
	write_text("snapshot.ini", "[device_list]\ndevice0=cpu.ini\ndevice1=1.ini\ndevice2=2.ini\n"
		   "[trace]\nmetadata=trace.ini\n");
	write_text("cpu.ini", "[device]\nname=cpu\n[dump]\nfile=code.bin\naddress=0x1000\n");
	write_text("trace.ini",
		   pool_printf(&pool, "[trace_buffers]\nbuffers=b\n[b]\nname=B\nfile=trace.bin\n"
			       "format=%s\n[core_trace_sources]\ncpu=s1\ncpu=s2\n"
			       "[source_buffers]\ns1=B\n%s",
			       framed ? "coresight" : "source_data", framed ? "s2=B\n" : ""));
	for (int id = 1; id <= 2; id++)
		write_text(pool_printf(&pool, "%d.ini", id),
			   pool_printf(&pool, "[device]\nname=s%d\ntype=%s\n[regs]\n"
				       "TRCTRACEIDR=%d\n"
				       "TRCCONFIGR(id:0x4)=%llu\nTRCIDR0=%llu\nTRCIDR2=%llu\n"
				       "TRCIDR8=%llu\n", id, registers->ete ? "ETE" : "ETM4", id,
				       registers->trcconfigr, registers->trcidr0,
				       registers->trcidr2, registers->trcidr8));
	write_file("code.bin", code);
	write_file("trace.bin", trace);
}

struct collector {
	FILE *text;
	u32 source;
	u64 instructions;
};

static bool collect(void *context, const struct armscope_batch *batch)
{
	struct collector *collector = context;

	for (u32 i = 0; i < batch->nr_steps; i++) {
		u32 index = armscope_step_index(batch->steps[i]);
		const struct armscope_range *range = &batch->ranges[index];

		assert_true(index < batch->nr_ranges);
		if (!range->instructions)
			continue;
		if (collector->instructions)
			fputc(' ', collector->text);
		if (batch->source != collector->source)
			fprintf(collector->text, "%x:", batch->source);
		fprintf(collector->text, "%llx-%llx", range->start, range->end);
		collector->source = batch->source;
		collector->instructions += range->instructions;
	}
	return true;
}

struct decoded *decode_path(const char *path, const struct armscope_options *options)
{
	struct decoded *decoded = pool_alloc(&pool, sizeof(*decoded));
	struct collector collector = { .source = ~0U };
	struct armscope_profile profile;
	size_t size;
	char *text;

	decoded->input = armscope_open(path, options, &decoded->error);
	if (!decoded->input)
		return decoded;
	*array_add(&inputs, &nr_inputs) = decoded->input;

	collector.text = open_memstream(&text, &size);
	armscope_decode(decoded->input, &(struct armscope_sink){ collect, .context = &collector });
	fclose(collector.text);
	decoded->ranges = pool_adopt(&pool, text);
	decoded->instructions = collector.instructions;

	armscope_profile(decoded->input, &profile);
	assert_int_equal(profile.instructions, decoded->instructions);
	armscope_profile_free(&profile);
	return decoded;
}

const struct armscope_loss *find_loss(const struct decoded *decoded, const char *kind)
{
	size_t count;
	const struct armscope_loss *losses = armscope_losses(decoded->input, &count);

	for (size_t i = 0; i < count; i++)
		if (!strcmp(losses[i].kind, kind))
			return &losses[i];
	return NULL;
}

void assert_losses(const struct decoded *decoded, const char *expected)
{
	size_t count;
	const struct armscope_loss *losses = armscope_losses(decoded->input, &count);
	const char *text = "";

	for (size_t i = 0; i < count; i++)
		text = pool_printf(&pool, "%s%s%s=%llu", text, i ? " " : "", losses[i].kind,
				   losses[i].count);
	assert_string_equal(text, expected);
}

void rig_release(void)
{
	while (nr_inputs)
		armscope_close(inputs[--nr_inputs]);
	while (nr_bytes)
		free(all_bytes[--nr_bytes]->data);
	pool_free(&pool);
}

int rig_setup(void **state)
{
	srand48(1);
	folder = xasprintf("%s/armscope-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	/* Keep the user's build-id cache out of it. */
	return !mkdtemp(folder) || chdir(folder) || setenv("HOME", folder, true);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

int rig_teardown(void **state)
{
	int failed = chdir("/") || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);

	rig_release();
	free(folder);
	return failed;
}
