/* SPDX-License-Identifier: GPL-2.0 */
/* Builds traces and snapshots for the decoder's tests, and collects what it makes of them. */
#ifndef ARMSCOPE_TESTS_TRACE_RIG_H
#define ARMSCOPE_TESTS_TRACE_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <armscope/ete_regs.h>

#include "decode/packet.h"

#include <cmocka.h>

#define CODE_BASE	0x1000
#define RIG_TRCIDR0	0x2801cea1
#define RIG_TRCIDR2	0xd0001088

/* A64 instructions; offsets count instructions. */
#define NOP		0xd503201f
#define RET		0xd65f03c0
#define BLR		0xd63f0000
#define SVC		0xd4000001
#define B(offset)	(0x14000000 | ((offset) & 0x3ffffff))
#define BL(offset)	(0x94000000 | ((offset) & 0x3ffffff))
#define CBZ(offset)	(0xb4000000 | ((offset) & 0x7ffff) << 5)

/* All that the rig hands out lasts until the end of the test. */
struct bytes {
	u8 *data;
	size_t size;
};

struct bytes *bytes_new(void);
struct bytes *bytes_from_file(const char *path);
struct bytes *bytes_mutated(const struct bytes *original);
void put_bytes(struct bytes *bytes, const void *data, size_t size);
void put_number(struct bytes *bytes, u64 number, size_t size);
void put_words(struct bytes *bytes, const u32 *words, size_t count);
void write_file(const char *path, const struct bytes *bytes);
u32 random_below(u32 limit);

#define PUT(bytes, ...) \
	put_bytes(bytes, (const u8[]){ __VA_ARGS__ }, sizeof((const u8[]){ __VA_ARGS__ }))
#define PUT_CODE(bytes, ...) \
	put_words(bytes, (const u32[]){ __VA_ARGS__ }, sizeof((const u32[]){ __VA_ARGS__ }) / 4)

void put_sync(struct bytes *trace);
void put_resume(struct bytes *trace, u64 pc, u8 context, u32 context_id);
void put_address(struct bytes *trace, u64 pc);
void put_atoms(struct bytes *trace, const char *atoms);
void put_exception(struct bytes *trace, u64 return_address);
void put_timestamp(struct bytes *trace, u64 timestamp);
void put_frames(struct bytes *frames, struct bytes *const *sources, const u8 *ids, size_t count);

/* A sync point, then EL0 A64 code from @pc. */
struct bytes *trace_from(u64 pc);

/* Write a snapshot to the working folder: source 1 if it is raw, 1 and 2 if @framed. */
void write_snapshot(const struct unit_registers *registers, const struct bytes *code,
		    const struct bytes *trace, bool framed);

struct decoded {
	struct armscope_input *input;	/* NULL if it did not open */
	struct armscope_error error;
	const char *ranges;		/* in hex: "SOURCE:START-END START-END ..." */
	u64 instructions;
};

/* Decodes in order and by counts, and checks that both agree. */
struct decoded *decode_path(const char *path, const struct armscope_options *options);
const struct armscope_loss *find_loss(const struct decoded *decoded, const char *kind);
/* @expected is like "overflow=2 q_element=1", or "" for a complete result. */
void assert_losses(const struct decoded *decoded, const char *expected);

/* Frees what the rig has handed out so far. */
void rig_release(void);

/* Each test runs in an empty folder, with the same random numbers every time. */
int rig_setup(void **state);
int rig_teardown(void **state);

#define rig_test(test)	cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)

#endif /* ARMSCOPE_TESTS_TRACE_RIG_H */
