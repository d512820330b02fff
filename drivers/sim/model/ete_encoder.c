// SPDX-License-Identifier: GPL-2.0
/* Turns trace elements into the shortest ETE packets that carry them. */
#include "ete_encoder.h"

#define LONGEST_PATTERN		5

/* The atom sequences of formats 4 and 5, the longer ones first */
static const struct {
	u8 count;
	u8 atoms;
	u8 header;
} atom_patterns[] = {
	{ 5, 0x1e, ETE_PKT_ATOM_F5_NEEEE },
	{ 5, 0x00, ETE_PKT_ATOM_F5_NNNNN },
	{ 5, 0x0a, ETE_PKT_ATOM_F5_NENEN },
	{ 5, 0x15, ETE_PKT_ATOM_F5_ENENE },
	{ 4, 0x0e, ETE_PKT_ATOM_F4_NEEE },
	{ 4, 0x00, ETE_PKT_ATOM_F4_NNNN },
	{ 4, 0x0a, ETE_PKT_ATOM_F4_NENE },
	{ 4, 0x05, ETE_PKT_ATOM_F4_ENEN },
};

static void drain_fifo(struct ete_encoder *enc)
{
	trbe_model_collect(enc->sink, enc->fifo, enc->fifo_used);
	enc->fifo_used = 0;
}

static void put(struct ete_encoder *enc, u8 byte)
{
	enc->fifo[enc->fifo_used++] = byte;
	enc->bytes_since_sync++;
	if (enc->fifo_used == ETE_FIFO_SIZE)
		drain_fifo(enc);
}

static void put_bytes(struct ete_encoder *enc, u64 value, unsigned int size)
{
	for (; size; size--, value >>= 8)
		put(enc, value);
}

static void put_variable(struct ete_encoder *enc, u32 value)
{
	for (; value >= ETE_MORE; value >>= 7)
		put(enc, value | ETE_MORE);
	put(enc, value);
}

static unsigned int leading_e_atoms(const struct ete_encoder *enc)
{
	return __builtin_ctz(~enc->atoms);
}

/* Returns the packet that holds the most of the oldest atoms, and how many. */
static u8 best_atom_packet(const struct ete_encoder *enc, unsigned int *count)
{
	static const u8 plain[] = { ETE_PKT_ATOM_F1, ETE_PKT_ATOM_F2, ETE_PKT_ATOM_F3 };
	unsigned int run = leading_e_atoms(enc), i;
	bool ends_with_n = run < enc->atom_count;

	if (!ends_with_n)
		run--;
	if (run >= ETE_ATOM_F6_MIN_RUN) {
		*count = run + 1;
		return ETE_PKT_ATOM_F6 | (ends_with_n ? ETE_ATOM_F6_ENDS_WITH_N : 0) |
		       (run - ETE_ATOM_F6_MIN_RUN);
	}

	for (i = 0; i < ARRAY_SIZE(atom_patterns); i++) {
		*count = atom_patterns[i].count;
		if (*count <= enc->atom_count &&
		    (enc->atoms & (BIT(*count) - 1)) == atom_patterns[i].atoms)
			return atom_patterns[i].header;
	}

	*count = enc->atom_count < ARRAY_SIZE(plain) ? enc->atom_count : ARRAY_SIZE(plain);
	return plain[*count - 1] | (enc->atoms & (BIT(*count) - 1));
}

static void put_atom_packet(struct ete_encoder *enc)
{
	unsigned int count;

	put(enc, best_atom_packet(enc, &count));
	enc->atoms >>= count;
	enc->atom_count -= count;
}

static void flush_atoms(struct ete_encoder *enc)
{
	while (enc->atom_count)
		put_atom_packet(enc);
}

static void put_header(struct ete_encoder *enc, u8 header)
{
	flush_atoms(enc);
	put(enc, header);
}

/* Atoms wait for as long as a later one could still share their packet. */
void ete_encode_atom(struct ete_encoder *enc, bool taken)
{
	enc->atoms |= (u32)taken << enc->atom_count++;
	if (leading_e_atoms(enc) == enc->atom_count ? enc->atom_count > ETE_ATOM_F6_MAX_RUN :
						      enc->atom_count >= LONGEST_PATTERN)
		put_atom_packet(enc);
}

/* A-sync and Trace Info. A @cycle_threshold of 0 says that cycles are not counted. */
void ete_encode_sync(struct ete_encoder *enc, u16 cycle_threshold)
{
	flush_atoms(enc);
	enc->bytes_since_sync = 0;
	put_bytes(enc, ETE_PKT_EXTENSION, ETE_ASYNC_SIZE - 1);
	put(enc, ETE_ASYNC_END);

	put(enc, ETE_PKT_TRACE_INFO);
	put(enc, ETE_INFO_HAS_INFO | (cycle_threshold ? ETE_INFO_HAS_THRESHOLD : 0));
	put(enc, cycle_threshold ? ETE_INFO_CYCLE_COUNTING : 0);
	if (cycle_threshold)
		put_variable(enc, cycle_threshold);

	memset(enc->history, 0, sizeof(enc->history));
	enc->timestamp_sent = false;
}

void ete_encode_trace_on(struct ete_encoder *enc)
{
	put_header(enc, ETE_PKT_TRACE_ON);
}

static void remember_address(struct ete_encoder *enc, u64 address)
{
	enc->history[2] = enc->history[1];
	enc->history[1] = enc->history[0];
	enc->history[0] = address;
}

static void put_long_address(struct ete_encoder *enc, u64 address, u8 header_32, u8 header_64)
{
	bool wide = (address ^ enc->history[0]) >> 32;

	put_header(enc, wide ? header_64 : header_32);
	put(enc, FIELD_GET(GENMASK_ULL(8, 2), address));
	put(enc, FIELD_GET(GENMASK_ULL(15, 9), address));
	put_bytes(enc, address >> 16, wide ? 6 : 2);
}

void ete_encode_address(struct ete_encoder *enc, u64 address)
{
	u64 changed = address ^ enc->history[0];
	unsigned int entry = 0;

	while (entry < ETE_ADDRESS_HISTORY && enc->history[entry] != address)
		entry++;

	if (entry < ETE_ADDRESS_HISTORY) {
		put_header(enc, ETE_PKT_ADDRESS_MATCH | entry);
	} else if (changed >> 17) {
		put_long_address(enc, address, ETE_PKT_ADDRESS_32, ETE_PKT_ADDRESS_64);
	} else {
		put_header(enc, ETE_PKT_ADDRESS_SHORT);
		put(enc, FIELD_GET(GENMASK_ULL(8, 2), address) | (changed >> 9 ? ETE_MORE : 0));
		if (changed >> 9)
			put(enc, FIELD_GET(GENMASK_ULL(16, 9), address));
	}
	remember_address(enc, address);
}

static void put_context(struct ete_encoder *enc, const struct ete_context *context, u8 ids)
{
	put(enc, context->el | ETE_CONTEXT_AARCH64 | ETE_CONTEXT_NON_SECURE | ids);
	if (ids & ETE_CONTEXT_HAS_VMID)
		put_bytes(enc, context->vmid, sizeof(context->vmid));
	if (ids & ETE_CONTEXT_HAS_CID)
		put_bytes(enc, context->cid, sizeof(context->cid));
}

/* @ids has ETE_CONTEXT_HAS_VMID and ETE_CONTEXT_HAS_CID for what to include. */
void ete_encode_context(struct ete_encoder *enc, const struct ete_context *context, u8 ids)
{
	put_header(enc, ETE_PKT_CONTEXT);
	put_context(enc, context, ids);
}

void ete_encode_address_context(struct ete_encoder *enc, u64 address,
				const struct ete_context *context, u8 ids)
{
	put_long_address(enc, address, ETE_PKT_ADDRESS_CONTEXT_32, ETE_PKT_ADDRESS_CONTEXT_64);
	remember_address(enc, address);
	put_context(enc, context, ids);
}

void ete_encode_exception(struct ete_encoder *enc, enum ete_exception type, u64 address)
{
	put_header(enc, ETE_PKT_EXCEPTION);
	put(enc, FIELD_PREP(ETE_EXCEPTION_TYPE, type) | ETE_EXCEPTION_ADDRESS);
	ete_encode_address(enc, address);
}

/* The first timestamp after a sync is whole, since a decoder may start there. */
void ete_encode_timestamp(struct ete_encoder *enc, u64 timestamp)
{
	u64 changed = enc->timestamp_sent ? timestamp ^ enc->timestamp : ~0ULL;
	unsigned int i;

	enc->timestamp = timestamp;
	enc->timestamp_sent = true;
	put_header(enc, ETE_PKT_TIMESTAMP);
	for (i = 1; i < ETE_TIMESTAMP_MAX_BYTES && changed >> 7; i++) {
		put(enc, timestamp | ETE_MORE);
		timestamp >>= 7;
		changed >>= 7;
	}
	put(enc, i < ETE_TIMESTAMP_MAX_BYTES ? timestamp & ~ETE_MORE : timestamp);
}

void ete_encode_cycles(struct ete_encoder *enc, u32 above_threshold)
{
	if (above_threshold < 4) {
		put_header(enc, ETE_PKT_CYCLES_F3 | above_threshold);
	} else if (above_threshold < 16) {
		/* All ones in the commit fields is the form that commits nothing. */
		put_header(enc, ETE_PKT_CYCLES_F2 | 1);
		put(enc, 0xf0 | above_threshold);
	} else {
		put_header(enc, ETE_PKT_CYCLES_F1);
		put_variable(enc, above_threshold);
	}
}

void ete_encode_unknown_cycles(struct ete_encoder *enc)
{
	put_header(enc, ETE_PKT_CYCLES_UNKNOWN);
}

void ete_encode_events(struct ete_encoder *enc, u8 events)
{
	put_header(enc, ETE_PKT_EVENT | events);
}

void ete_encode_flush(struct ete_encoder *enc)
{
	flush_atoms(enc);
	drain_fifo(enc);
}
