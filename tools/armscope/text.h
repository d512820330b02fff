/* SPDX-License-Identifier: GPL-2.0 */
/* Text output. Names from a recording can hold any bytes, and are kept plain text. */
#ifndef ARMSCOPE_TEXT_H
#define ARMSCOPE_TEXT_H

#include <stdio.h>

#include <armscope/base.h>

/* Enough for a u64 with its commas. */
struct grouped {
	char text[28];
};

bool flush_output(void);
void print_text(FILE *out, const char *text);
char *valid_utf8(const char *text);
struct grouped group_digits(u64 number);

#endif /* ARMSCOPE_TEXT_H */
