/* SPDX-License-Identifier: GPL-2.0 */
/* A host for the CPU units' models. One exists at a time. */
#ifndef _TESTS_FAKE_CPU_H
#define _TESTS_FAKE_CPU_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "model/amu.h"
#include "model/ete.h"

#define FAKE_PAGE		4096ULL
#define FAKE_BUFFER		0xffff800080000000ULL
#define FAKE_BUFFER_PHYSICAL	0x40000000ULL
#define FAKE_BUFFER_SIZE	(256 * FAKE_PAGE)

#define FAKE_FAULT	(FIELD_PREP(TRBE_TRBSR_EC, TRBE_EC_STAGE1_FAULT) | TRBE_FSC_TRANSLATION(3))

struct fake_cpu {
	struct cpu_host host;
	struct amu_model amu;
	struct ete_model ete;
	struct trbe_model trbe;
	u64 ticks;		/* each event has happened its own number of times a tick */
	u64 time;		/* on the virtual counter */
	bool irq;
	const char *violation;
	u8 memory[FAKE_BUFFER_SIZE];
};

extern struct fake_cpu cpu;

/* cmocka fixtures. The CPU starts at EL1, and a violation left over fails the test. */
int fake_cpu_setup(void **state);
int fake_cpu_teardown(void **state);

#define fake_cpu_test(test) cmocka_unit_test_setup_teardown(test, fake_cpu_setup, fake_cpu_teardown)

/* These pick the unit by @reg, and fail the test at a violation. */
u64 mrs(u32 reg);
void msr(u32 reg, u64 value);

/* These fail the test unless there is one, with @part in its message. */
void assert_violation(const char *part);
void assert_bad_msr(u32 reg, u64 value, const char *part);
void assert_undefined_mrs(u32 reg);
void assert_undefined_msr(u32 reg);

/* Enable the TRBE on the first @pages of the memory. */
void fake_cpu_enable_buffer(unsigned int pages, unsigned int fill_mode, unsigned int trigger_mode);

/* Program the ETE to trace everything, but leave it off. */
void fake_cpu_program_trace(u64 configr);

u64 fake_random(u64 *seed);

#endif /* _TESTS_FAKE_CPU_H */
