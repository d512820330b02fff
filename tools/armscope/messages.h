/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ARMSCOPE_MESSAGES_H
#define ARMSCOPE_MESSAGES_H

#define MESSAGES_DEFAULT_FILE	"messages.data"

int messages_usage(int status);
int messages_record(int argc, char **argv);
int messages_dump(int argc, char **argv);
int messages_report(int argc, char **argv);

#endif /* ARMSCOPE_MESSAGES_H */
