/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ARMSCOPE_COMMANDS_H
#define ARMSCOPE_COMMANDS_H

/* Exit status of every subcommand. */
enum {
	STATUS_OK,
	STATUS_FAILED,		/* there is no result */
	STATUS_USAGE,
	STATUS_DAMAGED,		/* the result covers the part that could be read */
};

/* argv[0] is "armscope NAME". main() checks that standard output was written. */
int cmd_messages(int argc, char **argv);
int cmd_ranges(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_revere(int argc, char **argv);

#endif /* ARMSCOPE_COMMANDS_H */
