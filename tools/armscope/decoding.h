/* SPDX-License-Identifier: GPL-2.0 */
/* What the subcommands that decode instruction trace have in common. */
#ifndef ARMSCOPE_DECODING_H
#define ARMSCOPE_DECODING_H

#include <getopt.h>

#include <libarmscope.h>

/* Options that a subcommand adds have values of their own, from here on. */
#define FIRST_OWN_OPTION	256
#define MAX_OWN_OPTIONS		8

struct decoding_command {
	const char *description;
	const char *options_help;
	struct option options[MAX_OWN_OPTIONS];
	/* Returns false, after printing why, if @argument is no good. */
	bool (*take_option)(void *context, int option, const char *argument);
	void (*run)(void *context, struct armscope_input *input);
};

int run_decoding_command(const struct decoding_command *command, void *context, int argc,
			 char **argv);

#endif /* ARMSCOPE_DECODING_H */
