/* SPDX-License-Identifier: GPL-2.0 */
/* What every kind of input has, and what each must provide. */
#ifndef ARMSCOPE_INPUT_H
#define ARMSCOPE_INPUT_H

#include "decode/frames.h"

struct input_format {
	size_t size;		/* of a struct that starts with a struct armscope_input */
	bool (*open)(struct armscope_input *input, const char *path,
		     const struct armscope_options *options, struct armscope_error *error);
	void (*decode)(struct armscope_input *input, struct decoder *decoder);
	void (*close)(struct armscope_input *input);	/* also after a failed open */
};

struct armscope_input {
	const struct input_format *format;
	struct pool pool;
	struct objects objects;
	struct spaces spaces;
	u64 trace_bytes;
	struct losses losses;		/* those found while opening */
	struct armscope_loss *report;	/* those and the last decode's */
	size_t report_size;
};

extern const struct input_format perf_format;
extern const struct input_format snapshot_format;

#endif /* ARMSCOPE_INPUT_H */
