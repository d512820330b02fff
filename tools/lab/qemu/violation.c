// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "qemu/atomic.h"

#include "hw/armscope/violation.h"

/* A driver that errs in a loop must not fill the disk. */
#define MAX_REPORTS 100

void lab_violation(const char *unit, const char *message)
{
	static unsigned int reports;

	/* tools/lab/run looks for this prefix. */
	if (qatomic_read(&reports) < MAX_REPORTS && qatomic_fetch_inc(&reports) < MAX_REPORTS)
		fprintf(stderr, "model violation: %s: %s\n", unit, message);
}
