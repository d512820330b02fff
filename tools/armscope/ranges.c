// SPDX-License-Identifier: GPL-2.0
/* armscope ranges: every run of instructions, in order. */
#include <stdio.h>

#include "commands.h"
#include "decoding.h"
#include "text.h"
#include "util/util.h"

#define OUTPUT_SIZE	(128 * 1024)

/* Text is copied in whole pieces, which is quicker than at its true length. */
#define PIECE		16
#define SHORT_PREFIX	4
#define MAX_PIECES	3
#define MAX_LINE	((1 + MAX_PIECES) * PIECE)

/* The room in the output is checked once for so many lines. */
#define LINES_AT_ONCE	256

/*
 * Each distinct range is formatted once, into a slot of @width bytes. The last
 * of those has the length of the text, or 0 for a range without instructions.
 */
struct printer {
	char *slots;
	size_t width;
	size_t count;
	size_t capacity;
	u32 generation;
	char prefix[PIECE];	/* the source */
	size_t prefix_length;
	size_t used;
	char output[OUTPUT_SIZE + LINES_AT_ONCE * MAX_LINE];
};

static char *put_hex(char *out, u64 number, char separator)
{
	for (int shift = (63 - __builtin_clzll(number | 1)) & ~3; shift >= 0; shift -= 4)
		*out++ = "0123456789abcdef"[number >> shift & 0xf];
	*out = separator;
	return out + 1;
}

static void format_new_ranges(struct printer *printer, const struct armscope_batch *batch)
{
	if (printer->generation != batch->generation)
		printer->count = 0;
	printer->generation = batch->generation;
	if (printer->capacity < batch->nr_ranges) {
		printer->capacity = 4 * (size_t)batch->nr_ranges;
		printer->slots = xrealloc(printer->slots, printer->capacity * MAX_PIECES * PIECE);
	}

	while (printer->count < batch->nr_ranges) {
		const struct armscope_range *range = &batch->ranges[printer->count];
		char *slot = printer->slots + printer->count++ * printer->width;
		size_t length = put_hex(put_hex(slot, range->start, ' '), range->end, '\n') - slot;

		if (length < printer->width) {
			slot[printer->width - 1] = range->instructions ? length : 0;
		} else {
			printer->width += PIECE;
			printer->count = 0;
		}
	}
}

/* With constant sizes, each copy is a single store or two. */
static __always_inline void add_lines(struct printer *printer, const u32 *steps, size_t count,
				      size_t prefix_size, size_t width)
{
	size_t prefix_length = printer->prefix_length;
	char *out = printer->output + printer->used, prefix[PIECE];
	const char *slots = printer->slots;

	memcpy(prefix, printer->prefix, prefix_size);
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++) {
		const char *slot = slots + armscope_step_index(steps[i]) * width;
		size_t length = (u8)slot[width - 1];

		if (unlikely(!length))
			continue;
		memcpy(out, prefix, prefix_size);
		memcpy(out + prefix_length, slot, width);
		out += prefix_length + length;
	}
	printer->used = out - printer->output;
}

static bool write_output(struct printer *printer)
{
	fwrite(printer->output, 1, printer->used, stdout);
	printer->used = 0;
	return flush_output();
}

static bool print_batch(void *context, const struct armscope_batch *batch)
{
	struct printer *printer = context;

	format_new_ranges(printer, batch);
	printer->prefix_length = put_hex(printer->prefix, batch->source, ' ') - printer->prefix;
	for (size_t done = 0; done < batch->nr_steps; done += LINES_AT_ONCE) {
		size_t count = min_u64(batch->nr_steps - done, LINES_AT_ONCE);
		const u32 *steps = batch->steps + done;

		if (printer->prefix_length <= SHORT_PREFIX && printer->width == PIECE)
			add_lines(printer, steps, count, SHORT_PREFIX, PIECE);
		else if (printer->prefix_length <= SHORT_PREFIX && printer->width == 2 * PIECE)
			add_lines(printer, steps, count, SHORT_PREFIX, 2 * PIECE);
		else if (printer->width == MAX_PIECES * PIECE)
			add_lines(printer, steps, count, PIECE, MAX_PIECES * PIECE);
		else
			add_lines(printer, steps, count, PIECE, printer->width);
		if (printer->used >= OUTPUT_SIZE && !write_output(printer))
			return false;
	}
	return true;
}

static void print_ranges(void *context, struct armscope_input *input)
{
	struct printer *printer = context;

	/* The printer has a buffer of its own. */
	setvbuf(stdout, NULL, _IONBF, 0);
	armscope_decode(input, &(struct armscope_sink){ print_batch, .context = printer });
	write_output(printer);
	free(printer->slots);
}

int cmd_ranges(int argc, char **argv)
{
	static const struct decoding_command command = {
		.description =
			"Print each run of instructions that executed, in order, as\n\n"
			"  SOURCE START END\n\n"
			"in hex. END is the address after the last instruction. SOURCE is the CPU in a\n"
			"perf.data, and the trace ID in a snapshot.\n",
		.run = print_ranges,
	};
	static struct printer printer;

	return run_decoding_command(&command, &printer, argc, argv);
}
