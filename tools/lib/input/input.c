// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input.h"

static bool has_entry(const char *folder, const char *name)
{
	char *path = concat(folder, "/", name, NULL);
	bool found = !access(path, F_OK);

	free(path);
	return found;
}

static const struct input_format *identify(const char *path, struct armscope_error *error)
{
	struct stat status;
	bool found = !stat(path, &status);

	if (!strcmp(path, "-") || (found && S_ISFIFO(status.st_mode))) {
		set_error(error, "%s: a pipe is not supported; record to a file", path);
		return NULL;
	}
	if (!found) {
		set_error(error, "%s: %s", path, strerror(errno));
		return NULL;
	}
	if (S_ISDIR(status.st_mode) && has_entry(path, "snapshot.ini"))
		return &snapshot_format;
	if (!S_ISDIR(status.st_mode) || has_entry(path, "data"))
		return &perf_format;
	set_error(error, "%s: the folder has neither a snapshot.ini nor perf's data", path);
	return NULL;
}

static bool check_option(const char *path, mode_t type, struct armscope_error *error)
{
	struct stat status;

	if (!path)
		return true;
	if (stat(path, &status))
		return set_error(error, "%s: %s", path, strerror(errno));
	return (status.st_mode & S_IFMT) == type ||
	       set_error(error, "%s: not a %s", path, type == S_IFDIR ? "folder" : "regular file");
}

/**
 * armscope_open() - open a recording
 * @path: a perf.data, or the folder of an Arm debug snapshot
 * @options: where to find code, or NULL; not needed after the call
 * @error: receives the reason for a failure
 *
 * A damaged recording opens if any of it can be read; see armscope_losses().
 *
 * Return: the input, or NULL.
 */
struct armscope_input *armscope_open(const char *path, const struct armscope_options *options,
				     struct armscope_error *error)
{
	static const struct armscope_options defaults;
	const struct input_format *format = identify(path, error);
	struct armscope_input *input;

	options = options ?: &defaults;
	if (!format || !check_option(options->symfs, S_IFDIR, error) ||
	    !check_option(options->buildid_dir, S_IFDIR, error) ||
	    !check_option(options->vmlinux, S_IFREG, error))
		return NULL;

	input = xcalloc(1, format->size);
	input->format = format;
	objects_init(&input->objects, options);
	if (!format->open(input, path, options, error)) {
		armscope_close(input);
		return NULL;
	}
	input->report = losses_list(&input->losses, &input->objects, &input->report_size);
	return input;
}

/**
 * armscope_close() - free an input, and the names and losses that it gave out
 * @input: an open input
 */
void armscope_close(struct armscope_input *input)
{
	input->format->close(input);
	free(input->report);
	pool_free(&input->spaces.pool);
	objects_free(&input->objects);
	pool_free(&input->pool);
	free(input);
}

/**
 * armscope_decode() - decode all the trace, from its start
 * @input: an open input
 * @sink: receives the result piece by piece
 *
 * Memory does not grow with the length of the trace. Decoding is fastest
 * without an ordered sink.
 */
void armscope_decode(struct armscope_input *input, const struct armscope_sink *sink)
{
	struct losses losses = input->losses;
	struct decoder *decoder = decoder_new(sink, &losses, input->trace_bytes);

	for (size_t i = 0; i < input->objects.count; i++)
		input->objects.all[i]->misses = 0;
	input->format->decode(input, decoder);
	decoder_finish(decoder);

	free(input->report);
	input->report = losses_list(&losses, &input->objects, &input->report_size);
}

/**
 * armscope_trace_bytes() - how much trace an input has
 * @input: an open input
 *
 * Return: the bytes to decode, frames and padding included.
 */
u64 armscope_trace_bytes(const struct armscope_input *input)
{
	return input->trace_bytes;
}

/**
 * armscope_losses() - why the last decode is incomplete
 * @input: an open input
 * @count: receives the number of losses, which is 0 for a complete result
 *
 * Return: an array that lasts until the next decode.
 */
const struct armscope_loss *armscope_losses(const struct armscope_input *input, size_t *count)
{
	*count = input->report_size;
	return input->report;
}
