/* SPDX-License-Identifier: GPL-2.0 */
/*
 * libarmscope: decode ETE and ETMv4 instruction trace.
 *
 * One thread at a time may use an input. The library ends the process if it
 * runs out of memory.
 */
#ifndef LIBARMSCOPE_H
#define LIBARMSCOPE_H

#include <armscope/base.h>

struct armscope_input;
struct armscope_space;

/**
 * struct armscope_options - where to find things; any member may be NULL
 * @symfs: the folder that stands for the traced machine's root
 * @buildid_dir: perf's build-id cache, if it is not in a usual place
 * @vmlinux: the traced kernel
 * @buffer: the trace buffer of a snapshot to read, instead of its first
 */
struct armscope_options {
	const char *symfs;
	const char *buildid_dir;
	const char *vmlinux;
	const char *buffer;
};

struct armscope_error {
	char message[1024];
};

enum armscope_isa {
	ARMSCOPE_A64,
	ARMSCOPE_A32,
	ARMSCOPE_T32,
};

/* What ends a range. */
enum armscope_ending {
	ARMSCOPE_END_PLAIN,	/* an instruction that is no branch, as before an exception */
	ARMSCOPE_END_DIRECT,	/* a branch to a fixed address */
	ARMSCOPE_END_INDIRECT,	/* a branch to a computed address */
	ARMSCOPE_END_BARRIER,	/* ISB, TSTART or WFx: traced like a branch to the next one */
	ARMSCOPE_END_NO_CODE,	/* the code at the range's end is not available */
	ARMSCOPE_END_GAP,	/* trace was off or lost */
};

/**
 * struct armscope_range - instructions that ran one after the other
 * @start: the address of the first
 * @end: the address after the last
 * @space: the address space; it lasts as long as the input
 * @instructions: how many; 0 if the range only marks a break in the flow
 * @isa: an &enum armscope_isa
 * @ending: an &enum armscope_ending
 * @conditional: the last instruction may be a conditional branch
 * @call: the last instruction is a branch with link
 */
struct armscope_range {
	u64 start;
	u64 end;
	const struct armscope_space *space;
	u32 instructions;
	u8 isa;
	u8 ending;
	bool conditional;
	bool call;
};

/**
 * struct armscope_batch - a stretch of one source's execution, in order
 * @source: the trace ID in a snapshot, the CPU in a perf.data
 * @generation: while this stays the same, an index means the same range, so
 *	that a consumer can keep what it derived from it
 * @ranges: the distinct ranges seen so far
 * @nr_ranges: how many those are
 * @steps: what ran, in order; see armscope_step_index() and armscope_step_taken()
 * @nr_steps: how many those are
 */
struct armscope_batch {
	u32 source;
	u32 generation;
	const struct armscope_range *ranges;
	u32 nr_ranges;
	const u32 *steps;
	u32 nr_steps;
};

static inline u32 armscope_step_index(u32 step)
{
	return step >> 1;
}

static inline bool armscope_step_taken(u32 step)
{
	return step & 1;
}

/**
 * struct armscope_sink - receives what is decoded; either call may be NULL
 * @ordered: gets every range in order; returns false to stop decoding
 * @counted: gets ranges with the number of times that each ran, in no order;
 *	a range may come again, with more times
 * @context: the first argument of both
 *
 * Whatever a call is given is valid only until it returns.
 */
struct armscope_sink {
	bool (*ordered)(void *context, const struct armscope_batch *batch);
	void (*counted)(void *context, const struct armscope_range *range, u64 times);
	void *context;
};

/**
 * struct armscope_loss - one reason why a result is incomplete
 * @kind: a fixed word for programs, such as "overflow" or "missing_code"
 * @count: how often it happened, or how much was lost
 * @unit: what @count counts, in the singular
 * @object: the binary concerned, or NULL
 * @what: a description for people
 * @fix: what would avoid it
 * @damage: the input itself is truncated or corrupt
 * @offset: with @damage, the first place in the file
 */
struct armscope_loss {
	const char *kind;
	u64 count;
	const char *unit;
	const char *object;
	const char *what;
	const char *fix;
	bool damage;
	u64 offset;
};

/**
 * struct armscope_cost - the instructions that ran in a function or an object
 * @object: the binary's path on the traced machine, or a snapshot's dump file
 * @function: demangled; NULL for a whole object, or where no function is known
 * @address: of the function, in the binary's own addresses
 * @instructions: the exact count
 */
struct armscope_cost {
	const char *object;
	char *function;
	u64 address;
	u64 instructions;
};

/* Both lists have the hottest first, and each adds up to @instructions. */
struct armscope_profile {
	u64 instructions;
	struct armscope_cost *objects;
	size_t nr_objects;
	struct armscope_cost *functions;
	size_t nr_functions;
};

struct armscope_input *armscope_open(const char *path, const struct armscope_options *options,
				     struct armscope_error *error);
void armscope_close(struct armscope_input *input);
void armscope_decode(struct armscope_input *input, const struct armscope_sink *sink);
u64 armscope_trace_bytes(const struct armscope_input *input);
const struct armscope_loss *armscope_losses(const struct armscope_input *input, size_t *count);

void armscope_profile(struct armscope_input *input, struct armscope_profile *profile);
void armscope_profile_free(struct armscope_profile *profile);

#endif /* LIBARMSCOPE_H */
