// SPDX-License-Identifier: GPL-2.0
/* armscope ranges: every run of instructions, in order. */
#include <stdio.h>

#include "commands.h"
#include "decoding.h"
#include "util/util.h"

#define OUTPUT_SIZE	(64 * 1024)

/* Text is copied in whole pieces, which is quicker than at its true length. */
#define PIECE		16
#define MAX_PIECES	3

/* Each distinct range is formatted once. */
struct printer {
	char *texts;		/* @width bytes each */
	u8 *lengths;		/* 0 for a range without instructions */
	size_t width;
	size_t count;
	size_t capacity;
	u32 generation;
	size_t used;
	char output[OUTPUT_SIZE + (1 + MAX_PIECES) * PIECE];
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
		printer->texts = xrealloc(printer->texts, printer->capacity * MAX_PIECES * PIECE);
		printer->lengths = xrealloc(printer->lengths, printer->capacity);
	}

	while (printer->count < batch->nr_ranges) {
		const struct armscope_range *range = &batch->ranges[printer->count];
		char *text = printer->texts + printer->count * printer->width;
		size_t length = put_hex(put_hex(text, range->start, ' '), range->end, '\n') - text;

		printer->lengths[printer->count++] = range->instructions ? length : 0;
		if (length > printer->width) {
			printer->width += PIECE;
			printer->count = 0;
		}
	}
}

static __always_inline bool print_steps(struct printer *printer, const struct armscope_batch *batch,
					size_t width)
{
	char *out = printer->output + printer->used, source[PIECE] = {};
	size_t source_length = put_hex(source, batch->source, ' ') - source;
	const u8 *lengths = printer->lengths;
	const char *texts = printer->texts;

	for (const u32 *step = batch->steps, *end = step + batch->nr_steps; step < end; step++) {
		size_t index = armscope_step_index(*step), length = lengths[index];

		if (unlikely(!length))
			continue;
		memcpy(out, source, sizeof(source));
		memcpy(out + source_length, texts + index * width, width);
		out += source_length + length;
		if (unlikely(out >= printer->output + OUTPUT_SIZE)) {
			if (!fwrite(printer->output, out - printer->output, 1, stdout))
				return false;
			out = printer->output;
		}
	}
	printer->used = out - printer->output;
	return true;
}

static bool print_batch(void *context, const struct armscope_batch *batch)
{
	struct printer *printer = context;

	format_new_ranges(printer, batch);
	if (printer->width == PIECE)
		return print_steps(printer, batch, PIECE);
	if (printer->width == 2 * PIECE)
		return print_steps(printer, batch, 2 * PIECE);
	return print_steps(printer, batch, MAX_PIECES * PIECE);
}

static void print_ranges(void *context, struct armscope_input *input)
{
	struct printer *printer = context;

	/* The printer has a buffer of its own. */
	setvbuf(stdout, NULL, _IONBF, 0);
	armscope_decode(input, &(struct armscope_sink){ print_batch, .context = printer });
	fwrite(printer->output, 1, printer->used, stdout);
	free(printer->texts);
	free(printer->lengths);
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
