// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "snapshot.h"

#define MAX_DEVICES	4096
#define ANY_ID		NR_TRACE_IDS

static struct snapshot *to_snapshot(struct armscope_input *input)
{
	return container_of(input, struct snapshot, input);
}

static bool read_ini(struct snapshot *snapshot, struct ini_file *ini, const char *name,
		     struct armscope_error *error)
{
	return ini_file_read(ini, &snapshot->input.pool,
			     snapshot_path(&snapshot->input, snapshot->folder, name), error);
}

static bool read_index(struct snapshot *snapshot, struct armscope_error *error)
{
	struct pool *pool = &snapshot->input.pool;
	const struct setting *setting;
	struct ini_file index;

	if (!read_ini(snapshot, &index, "snapshot.ini", error))
		return false;
	if (index.count > MAX_DEVICES)
		return set_error(error, "%s: more than %d settings", index.path, MAX_DEVICES);
	snapshot->devices = pool_alloc(pool, index.count * sizeof(*snapshot->devices));
	snapshot->device_names = pool_alloc(pool, index.count * sizeof(*snapshot->device_names));

	for (size_t i = 0; i < index.count; i++) {
		struct ini_file *device = &snapshot->devices[snapshot->nr_devices];

		if (strcasecmp(index.settings[i].section, "device_list"))
			continue;
		setting = &index.settings[i];
		if (!setting->value[0])
			return set_error(error, "%s:%d: %s is empty", index.path, setting->line,
					 setting->name);
		if (!read_ini(snapshot, device, setting->value, error))
			return false;
		setting = ini_file_need(device, "device", "name", error);
		if (!setting)
			return false;
		snapshot->device_names[snapshot->nr_devices++] = setting->value;
	}
	setting = ini_file_need(&index, "trace", "metadata", error);
	return setting && read_ini(snapshot, &snapshot->trace, setting->value, error);
}

static const struct ini_file *find_device(const struct snapshot *snapshot, const char *name)
{
	for (size_t i = 0; i < snapshot->nr_devices; i++)
		if (!strcasecmp(snapshot->device_names[i], name))
			return &snapshot->devices[i];
	return NULL;
}

static const struct ini_file *need_device(const struct snapshot *snapshot,
					  const struct setting *link, struct armscope_error *error)
{
	const struct ini_file *device = find_device(snapshot, link->name);

	if (!device)
		set_error(error, "%s:%d: no device in snapshot.ini is named '%s'",
			  snapshot->trace.path, link->line, link->name);
	return device;
}

/* Leaves @core NULL if the snapshot does not say which core @source traced. */
static bool find_core(const struct snapshot *snapshot, const char *source,
		      const struct ini_file **core, struct armscope_error *error)
{
	*core = NULL;
	for (size_t i = 0; i < snapshot->trace.count; i++) {
		const struct setting *link = &snapshot->trace.settings[i];

		if (!strcasecmp(link->section, "core_trace_sources") &&
		    !strcasecmp(link->value, source)) {
			*core = need_device(snapshot, link, error);
			return *core;
		}
	}
	return true;
}

/* Returns the name of the buffer called @wanted, or of the first if that is NULL. */
static const struct setting *choose_buffer(struct snapshot *snapshot, const char *wanted,
					   struct armscope_error *error)
{
	const struct ini_file *trace = &snapshot->trace;
	const struct setting *list = ini_file_need(trace, "trace_buffers", "buffers", error);
	const struct setting *name, *chosen = NULL;
	struct pool *pool = &snapshot->input.pool;
	const char *names = "";
	char *rest, *section;

	if (!list)
		return NULL;
	rest = pool_printf(pool, "%s", list->value);
	while ((section = strtok_r(rest, ", \t", &rest))) {
		name = ini_file_need(trace, section, "name", error);
		if (!name)
			return NULL;
		names = pool_printf(pool, "%s%s%s", names, *names ? ", " : "", name->value);
		if (!chosen && (!wanted || !strcmp(name->value, wanted)))
			chosen = name;
		else if (!wanted)
			losses_add(&snapshot->input.losses, LOSS_OTHER_BUFFERS, 1);
	}
	if (!chosen && *names)
		set_error(error, "%s: no buffer is named '%s'; it has %s", trace->path, wanted,
			  names);
	else if (!chosen)
		set_error(error, "%s:%d: the list of buffers is empty", trace->path, list->line);
	return chosen;
}

static bool open_buffer(struct snapshot *snapshot, const char *section,
			struct armscope_error *error)
{
	const struct setting *format = ini_file_need(&snapshot->trace, section, "format", error);
	const struct setting *file = ini_file_need(&snapshot->trace, section, "file", error);
	const char *path, *problem;

	if (!format || !file)
		return false;
	snapshot->framed = !strcasecmp(format->value, "coresight");
	if (!snapshot->framed && strcasecmp(format->value, "source_data"))
		return set_error(error, "%s:%d: the format '%s' is not supported, only %s",
				 snapshot->trace.path, format->line, format->value,
				 "coresight and source_data");

	path = snapshot_path(&snapshot->input, snapshot->folder, file->value);
	problem = file_map(&snapshot->buffer, path);
	snapshot->input.trace_bytes = snapshot->buffer.size;
	return !problem || set_error(error, "%s: %s", path, problem);
}

static bool read_register(const struct ini_file *device, const char *name, u64 *value,
			  struct armscope_error *error)
{
	return ini_file_number(device, ini_file_need(device, "regs", name, error), value, error);
}

static bool add_source(struct snapshot *snapshot, const struct ini_file *device, const char *name,
		       bool ete, struct armscope_error *error)
{
	struct source *source = pool_alloc(&snapshot->input.pool, sizeof(*source));
	struct unit_registers registers = { .ete = ete };
	const struct ini_file *core;
	const char *problem;
	u64 id;

	if (!read_register(device, "TRCTRACEIDR", &id, error) ||
	    !read_register(device, "TRCCONFIGR", &registers.trcconfigr, error) ||
	    !read_register(device, "TRCIDR0", &registers.trcidr0, error) ||
	    !read_register(device, "TRCIDR2", &registers.trcidr2, error) ||
	    (ini_file_find(device, "regs", "TRCIDR8") &&
	     !read_register(device, "TRCIDR8", &registers.trcidr8, error)))
		return false;

	id %= NR_TRACE_IDS;
	problem = unit_configure(&source->config, &registers);
	if (snapshot->sources[id] || (snapshot->nr_sources && !snapshot->framed))
		problem = "its trace cannot be told from that of another source in the buffer";
	if (problem)
		return set_error(error, "%s: %s", device->path, problem);

	snapshot->sources[id] = source;
	snapshot->nr_sources++;
	return find_core(snapshot, name, &core, error) &&
	       core_memory_read(&source->memory, &snapshot->input, snapshot->folder, core, error);
}

static bool add_sources(struct snapshot *snapshot, const char *buffer, struct armscope_error *error)
{
	const char *other_type = "none";

	for (size_t i = 0; i < snapshot->trace.count; i++) {
		const struct setting *link = &snapshot->trace.settings[i], *type;
		const struct ini_file *device;
		bool ete;

		if (strcasecmp(link->section, "source_buffers") || strcmp(link->value, buffer))
			continue;
		device = need_device(snapshot, link, error);
		type = device ? ini_file_need(device, "device", "type", error) : NULL;
		if (!type)
			return false;
		ete = !strncasecmp(type->value, "ETE", strlen("ETE"));
		if (!ete && strncasecmp(type->value, "ETM4", strlen("ETM4")))
			other_type = type->value;
		else if (!add_source(snapshot, device, link->name, ete, error))
			return false;
	}
	return snapshot->nr_sources ||
	       set_error(error, "%s: buffer %s has no ETE or ETM4 source (it has %s)",
			 snapshot->trace.path, buffer, other_type);
}

static bool snapshot_open(struct armscope_input *input, const char *path,
			  const struct armscope_options *options, struct armscope_error *error)
{
	struct snapshot *snapshot = to_snapshot(input);
	const struct setting *buffer;

	snapshot->folder = pool_printf(&input->pool, "%s", path);
	if (!read_index(snapshot, error))
		return false;
	buffer = choose_buffer(snapshot, options->buffer, error);
	return buffer && open_buffer(snapshot, buffer->section, error) &&
	       add_sources(snapshot, buffer->value, error);
}

static struct stream *stream_of(struct snapshot *snapshot, u8 id)
{
	struct source *source = snapshot->sources[id];

	if (!source->stream)
		source->stream = stream_new(snapshot->deframer.decoder, &source->config, id,
					    (struct code_locator){ core_memory_locate,
								   &source->memory });
	return source->stream;
}

static struct stream *open_wanted(void *context, u8 id)
{
	struct snapshot *snapshot = context;

	if (!snapshot->sources[id] || (snapshot->wanted_id != ANY_ID && snapshot->wanted_id != id))
		return NULL;
	return stream_of(snapshot, id);
}

static void pass_over_frames(struct snapshot *snapshot, unsigned int id)
{
	snapshot->wanted_id = id;
	frames_decode(&snapshot->deframer, snapshot->buffer.data, snapshot->buffer.size, 0);
}

/* Ordered output has one source after the other, so the first pass only finds them. */
static void decode_frames(struct snapshot *snapshot, struct decoder *decoder)
{
	struct deframer first;

	pass_over_frames(snapshot, decoder->sink.ordered && snapshot->nr_sources > 1 ? 0 : ANY_ID);
	first = snapshot->deframer;
	losses_add(decoder->losses, LOSS_BUFFER_FULL, first.barriers);
	losses_add(decoder->losses, LOSS_UNSYNCHRONIZED, first.skipped[0]);
	if (first.leftover)
		losses_add_damage(decoder->losses, LOSS_FILE_TRUNCATED, snapshot->buffer.size);

	for (unsigned int id = 1; id < NR_TRACE_IDS; id++) {
		if (!snapshot->sources[id])
			losses_add(decoder->losses, LOSS_UNKNOWN_SOURCE, first.skipped[id]);
		else if (first.skipped[id])
			pass_over_frames(snapshot, id);
	}
}

static void snapshot_decode(struct armscope_input *input, struct decoder *decoder)
{
	struct snapshot *snapshot = to_snapshot(input);

	snapshot->deframer = (struct deframer){ decoder, open_wanted, .context = snapshot };
	if (snapshot->framed)
		decode_frames(snapshot, decoder);

	for (unsigned int id = 0; id < NR_TRACE_IDS; id++) {
		struct source *source = snapshot->sources[id];

		if (!source)
			continue;
		if (!snapshot->framed) {
			stream_feed(stream_of(snapshot, id), snapshot->buffer.data,
				    snapshot->buffer.size, 0);
			stream_end(source->stream);
		}
		stream_free(source->stream);
		source->stream = NULL;
	}
}

static void snapshot_close(struct armscope_input *input)
{
	file_unmap(&to_snapshot(input)->buffer);
}

const struct input_format snapshot_format = {
	.size = sizeof(struct snapshot),
	.open = snapshot_open,
	.decode = snapshot_decode,
	.close = snapshot_close,
};
