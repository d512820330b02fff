// SPDX-License-Identifier: GPL-2.0
/* armscope ranges: every run of instructions, in order. */
#include <stdio.h>

#include "commands.h"
#include "decoding.h"
#include "util/util.h"

#define OUTPUT_SIZE	(128 * 1024)

/* Text is copied at its greatest size, which is quicker than at its true one. */
struct source_text {
	char text[15];
	u8 length;
};

struct range_text {
	char text[39];
	u8 length;		/* 0 for a range without instructions */
};

/* Each distinct range is formatted once. */
struct printer {
	struct range_text *texts;
	size_t nr_texts;
	u32 generation;
	size_t used;
	char output[OUTPUT_SIZE + sizeof(struct source_text) + sizeof(struct range_text)];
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
		printer->nr_texts = 0;
	printer->generation = batch->generation;

	while (printer->nr_texts < batch->nr_ranges) {
		const struct armscope_range *range = &batch->ranges[printer->nr_texts];
		struct range_text *text = array_add(&printer->texts, &printer->nr_texts);

		if (range->instructions)
			text->length = put_hex(put_hex(text->text, range->start, ' '), range->end,
					       '\n') - text->text;
	}
}

static bool print_batch(void *context, const struct armscope_batch *batch)
{
	struct printer *printer = context;
	char *out = printer->output + printer->used;
	struct source_text source = {};
	const struct range_text *texts;

	format_new_ranges(printer, batch);
	texts = printer->texts;
	source.length = put_hex(source.text, batch->source, ' ') - source.text;

	for (const u32 *step = batch->steps, *end = step + batch->nr_steps; step < end; step++) {
		const struct range_text *text = &texts[armscope_step_index(*step)];
		size_t length = text->length;

		if (unlikely(!length))
			continue;
		memcpy(out, &source, sizeof(source));
		memcpy(out + source.length, text, sizeof(*text));
		out += source.length + length;
		if (unlikely(out >= printer->output + OUTPUT_SIZE)) {
			if (!fwrite(printer->output, out - printer->output, 1, stdout))
				return false;
			out = printer->output;
		}
	}
	printer->used = out - printer->output;
	return true;
}

static void print_ranges(void *context, struct armscope_input *input)
{
	struct printer *printer = context;

	/* The printer has a buffer of its own. */
	setvbuf(stdout, NULL, _IONBF, 0);
	armscope_decode(input, &(struct armscope_sink){ print_batch, .context = printer });
	fwrite(printer->output, 1, printer->used, stdout);
	free(printer->texts);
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
