// SPDX-License-Identifier: GPL-2.0
#include <armscope/ete_regs.h>

#include "packet.h"

/* ETMv4 only: loads, stores or conditional instructions are traced too. */
#define TRCCONFIGR_DATA_TRACE	(GENMASK(2, 1) | GENMASK(10, 8))
#define MAX_SPECULATION		1024

#define MATCH(n)		{ .from_history = ~0ULL, .history_entry = (n) }
#define FROM_BIT(bit)		GENMASK_ULL(63, bit)
#define SLOT(header)		((header) & 0xf)

const struct address_form address_forms[16][2] = {
	[0] = { MATCH(0), MATCH(0) },
	[1] = { MATCH(1), MATCH(1) },
	[2] = { MATCH(2), MATCH(2) },
	[SLOT(ETE_PKT_ADDRESS_SHORT)] = {
		{ FROM_BIT(9), .scale = 2 },
		{ FROM_BIT(17), .second_byte = 0xff00, .scale = 2 },
	},
	[SLOT(ETE_PKT_ADDRESS_SHORT + ETE_ADDRESS_T32)] = {
		{ FROM_BIT(8), .scale = 1, .t32 = 1 },
		{ FROM_BIT(16), .second_byte = 0xff00, .scale = 1, .t32 = 1 },
	},
	[SLOT(ETE_PKT_ADDRESS_32)][0 ... 1] = {
		FROM_BIT(32), GENMASK(31, 16), 0x7f00, .scale = 2
	},
	[SLOT(ETE_PKT_ADDRESS_32 + ETE_ADDRESS_T32)][0 ... 1] = {
		FROM_BIT(32), GENMASK(31, 16), 0xff00, 1, .t32 = 1
	},
	[SLOT(ETE_PKT_ADDRESS_64)][0 ... 1] = { 0, FROM_BIT(16), 0x7f00, .scale = 2 },
	[SLOT(ETE_PKT_ADDRESS_64 + ETE_ADDRESS_T32)][0 ... 1] = {
		0, FROM_BIT(16), 0xff00, 1, .t32 = 1
	},
};

const u8 address_packet_sizes[256][2] = {
	[ETE_PKT_ADDRESS_MATCH ... ETE_PKT_ADDRESS_MATCH + ETE_ADDRESS_HISTORY - 1] = { 1, 1 },
	[ETE_PKT_ADDRESS_SHORT ... ETE_PKT_ADDRESS_SHORT + ETE_ADDRESS_T32] = { 2, 3 },
	[ETE_PKT_ADDRESS_32 ... ETE_PKT_ADDRESS_32 + ETE_ADDRESS_T32] = { 5, 5 },
	[ETE_PKT_ADDRESS_64 ... ETE_PKT_ADDRESS_64 + ETE_ADDRESS_T32] = { 9, 9 },
};

#define AT(header)	((header) - ETE_PKT_ATOM_F6)

const struct atoms atom_packets[256 - ETE_PKT_ATOM_F6] = {
	/* Format 6, ending with E */
	{ 0xf, 4 }, { 0x1f, 5 }, { 0x3f, 6 }, { 0x7f, 7 }, { 0xff, 8 }, { 0x1ff, 9 },
	{ 0x3ff, 10 }, { 0x7ff, 11 }, { 0xfff, 12 }, { 0x1fff, 13 }, { 0x3fff, 14 },
	{ 0x7fff, 15 }, { 0xffff, 16 }, { 0x1ffff, 17 }, { 0x3ffff, 18 }, { 0x7ffff, 19 },
	{ 0xfffff, 20 }, { 0x1fffff, 21 }, { 0x3fffff, 22 }, { 0x7fffff, 23 }, { 0xffffff, 24 },

	[AT(ETE_PKT_ATOM_F5_NNNNN)] = { 0x00, 5 },
	[AT(ETE_PKT_ATOM_F5_NENEN)] = { 0x0a, 5 },
	[AT(ETE_PKT_ATOM_F5_ENENE)] = { 0x15, 5 },
	[AT(ETE_PKT_ATOM_F2)] = { 0, 2 }, { 1, 2 }, { 2, 2 }, { 3, 2 },
	[AT(ETE_PKT_ATOM_F4_NEEE)] = { 0xe, 4 },
	[AT(ETE_PKT_ATOM_F4_NNNN)] = { 0x0, 4 },
	[AT(ETE_PKT_ATOM_F4_NENE)] = { 0xa, 4 },
	[AT(ETE_PKT_ATOM_F4_ENEN)] = { 0x5, 4 },

	/* Format 6, ending with N */
	{ 0x7, 4 }, { 0xf, 5 }, { 0x1f, 6 }, { 0x3f, 7 }, { 0x7f, 8 }, { 0xff, 9 },
	{ 0x1ff, 10 }, { 0x3ff, 11 }, { 0x7ff, 12 }, { 0xfff, 13 }, { 0x1fff, 14 },
	{ 0x3fff, 15 }, { 0x7fff, 16 }, { 0xffff, 17 }, { 0x1ffff, 18 }, { 0x3ffff, 19 },
	{ 0x7ffff, 20 }, { 0xfffff, 21 }, { 0x1fffff, 22 }, { 0x3fffff, 23 }, { 0x7fffff, 24 },

	[AT(ETE_PKT_ATOM_F5_NEEEE)] = { 0x1e, 5 },
	[AT(ETE_PKT_ATOM_F1)] = { 0, 1 }, { 1, 1 },
	[AT(ETE_PKT_ATOM_F3)] = { 0, 3 }, { 1, 3 }, { 2, 3 }, { 3, 3 },
	{ 4, 3 }, { 5, 3 }, { 6, 3 }, { 7, 3 },
};

/* Returns NULL, or why trace from such a unit cannot be decoded. */
const char *unit_configure(struct unit_config *config, const struct unit_registers *registers)
{
	*config = (struct unit_config){
		.max_speculation = registers->trcidr8,
		.vmid_size = FIELD_GET(ETE_TRCIDR2_VMIDSIZE, registers->trcidr2),
		.context_id_size = FIELD_GET(ETE_TRCIDR2_CIDSIZE, registers->trcidr2),
		.registers = *registers,
		.cycles_commit = !(registers->trcidr0 & ETE_TRCIDR0_COMMOPT),
		.transaction_is_p0 = !(registers->trcidr0 & ETE_TRCIDR0_COMMTRANS),
		.wait_is_p0 = registers->trcidr2 & ETE_TRCIDR2_WFXMODE,
		.return_stack = registers->trcconfigr & ETE_TRCCONFIGR_RS,
		.timestamps = registers->trcconfigr & ETE_TRCCONFIGR_TS,
	};
	if (!registers->ete && registers->trcconfigr & TRCCONFIGR_DATA_TRACE)
		return "trace of data accesses or conditional instructions is not supported";
	if (config->vmid_size > sizeof(u32) || config->context_id_size > sizeof(u32))
		return "TRCIDR2 gives a context ID or VMID of more than 32 bits";
	if (registers->trcidr8 > MAX_SPECULATION)
		return "TRCIDR8 gives a speculation depth of more than 1024";
	return NULL;
}

/* The parse_*() calls take the next unread byte, and return the one after their field. */

static const u8 *parse_count(const u8 *at, u32 *count)
{
	*count = 0;
	for (unsigned int shift = 0; shift < 32; shift += 7) {
		*count |= (u32)(*at & ~ETE_MORE) << shift;
		if (!(*at++ & ETE_MORE))
			break;
	}
	return at;
}

static const u8 *skip_count(const u8 *at)
{
	u32 unused;

	return parse_count(at, &unused);
}

static const u8 *parse_extension(const u8 *at, struct packet *packet)
{
	static const u8 zeros[ETE_ASYNC_SIZE - 2];

	if (*at == ETE_EXTENSION_DISCARD || *at == ETE_EXTENSION_OVERFLOW) {
		packet->type = *at == ETE_EXTENSION_DISCARD ? PACKET_DISCARD : PACKET_OVERFLOW;
		return at + 1;
	}
	if (memcmp(at, zeros, sizeof(zeros)))
		return at + 1;
	if (!at[sizeof(zeros)]) {
		/* More zeros than an A-sync has are padding. */
		packet->type = PACKET_IGNORED;
		return at;
	}
	if (at[sizeof(zeros)] == ETE_ASYNC_END)
		packet->type = PACKET_ASYNC;
	return at + sizeof(zeros) + 1;
}

static const u8 *parse_trace_info(struct packet_parser *parser, const u8 *at, struct packet *packet)
{
	u32 fields;

	at = parse_count(at, &fields);
	for (u32 field = ETE_INFO_HAS_INFO; field <= ETE_INFO_HAS_EXTENSION; field <<= 1) {
		if (field & fields & ETE_INFO_HAS_SPEC)
			at = parse_count(at, &packet->count);
		else if (field & fields)
			at = skip_count(at);
	}
	parser->history = (struct address_history){};
	parser->timestamp = 0;
	packet->type = PACKET_TRACE_INFO;
	return at;
}

static const u8 *parse_timestamp(struct packet_parser *parser, u8 header, const u8 *at)
{
	u64 bytes = load_le64(at), last = ~bytes & 0x8080808080808080;
	unsigned int size = last ? __builtin_ctzll(last) / 8 + 1 : ETE_TIMESTAMP_MAX_BYTES;
	u64 given = last ? BIT_ULL(7 * size) - 1 : ~0ULL;

	/* Close the gaps between the groups of seven bits. */
	bytes = (bytes & 0x007f007f007f007f) | (bytes & 0x7f007f007f007f00) >> 1;
	bytes = (bytes & 0x00003fff00003fff) | (bytes & 0x3fff00003fff0000) >> 2;
	bytes = (bytes & 0x000000000fffffff) | (bytes & 0x0fffffff00000000) >> 4;
	parser->timestamp = (parser->timestamp & ~given) | ((bytes | (u64)at[8] << 56) & given);
	return header == ETE_PKT_TIMESTAMP_CYCLES ? skip_count(at + size) : at + size;
}

static const u8 *parse_id(const u8 *at, unsigned int size, u32 *id)
{
	*id = load_le32(at) & (BIT_ULL(8 * size) - 1);
	return at + size;
}

static const u8 *parse_context(struct packet_parser *parser, const u8 *at, struct packet *packet)
{
	struct pe_context *context = &parser->context;
	u8 info = *at++;

	context->el = FIELD_GET(ETE_CONTEXT_EL, info);
	context->aarch64 = info & ETE_CONTEXT_AARCH64;
	context->non_secure = info & ETE_CONTEXT_NON_SECURE;
	if (info & ETE_CONTEXT_HAS_VMID)
		at = parse_id(at, parser->config->vmid_size, &context->vmid);
	if (info & ETE_CONTEXT_HAS_CID)
		at = parse_id(at, parser->config->context_id_size, &context->context_id);
	packet->has_context = true;
	packet->context = *context;
	return at;
}

/* @form is the header of the target address packet that has this payload, if one has. */
static const u8 *parse_address(struct packet_parser *parser, u8 form, const u8 *at,
			       struct packet *packet)
{
	size_t size = packet_address_size(form, at);

	if (!size)
		return at;
	packet->has_address = true;
	packet->address = packet_take_address(&parser->history, form, at);
	return at + size - 1;
}

/* Any address packet, with or without a context. Reads nothing if @header is another kind. */
static const u8 *parse_target(struct packet_parser *parser, u8 header, const u8 *at,
			      struct packet *packet)
{
	switch (header) {
	case ETE_PKT_ADDRESS_CONTEXT_32 ... ETE_PKT_ADDRESS_CONTEXT_32 + ETE_ADDRESS_T32:
	case ETE_PKT_ADDRESS_CONTEXT_64 ... ETE_PKT_ADDRESS_CONTEXT_64 + ETE_ADDRESS_T32:
		header += ETE_PKT_ADDRESS_32 - ETE_PKT_ADDRESS_CONTEXT_32;
		return parse_context(parser, parse_address(parser, header, at, packet), packet);
	default:
		return parse_address(parser, header, at, packet);
	}
}

static const u8 *parse_exception(struct packet_parser *parser, const u8 *at, struct packet *packet)
{
	u8 info = *at++;
	const u8 *end;

	if (info & ETE_MORE)
		at++;
	packet->type = PACKET_EXCEPTION;
	if (parser->config->registers.ete &&
	    FIELD_GET(ETE_EXCEPTION_TYPE, info) == ETE_EXCEPTION_TRANSACTION_FAIL)
		packet->type = PACKET_TRANSACTION_FAIL;
	packet->at_target = info & ETE_EXCEPTION_AT_TARGET;
	if (!(info & (ETE_EXCEPTION_ADDRESS | ETE_EXCEPTION_AT_TARGET)))
		return at;

	/* An Ignore packet stands for an unknown address. */
	end = parse_target(parser, *at, at + 1, packet);
	if (!packet->has_address && *at != ETE_PKT_IGNORE)
		packet->type = PACKET_INVALID;
	return end;
}

static const u8 *parse_q(struct packet_parser *parser, u8 header, const u8 *at,
			 struct packet *packet)
{
	if (header < ETE_PKT_Q_COUNT_ONLY)
		at = parse_address(parser, ETE_PKT_ADDRESS_MATCH | SLOT(header), at, packet);
	if (packet->has_address || header == ETE_PKT_Q_COUNT_ONLY)
		at = parse_count(at, &packet->count);
	else if (header != ETE_PKT_Q_EMPTY)
		return at;
	packet->type = PACKET_Q;
	return at;
}

static const u8 *parse_source(struct packet_parser *parser, u8 header, const u8 *at,
			      struct packet *packet)
{
	static const u8 forms[16] = {
		ETE_PKT_ADDRESS_MATCH, ETE_PKT_ADDRESS_MATCH + 1, ETE_PKT_ADDRESS_MATCH + 2,
		[SLOT(ETE_PKT_SOURCE_SHORT)] = ETE_PKT_ADDRESS_SHORT, ETE_PKT_ADDRESS_SHORT + 1,
		[SLOT(ETE_PKT_SOURCE_32)] = ETE_PKT_ADDRESS_32, ETE_PKT_ADDRESS_32 + 1,
		[SLOT(ETE_PKT_SOURCE_64)] = ETE_PKT_ADDRESS_64, ETE_PKT_ADDRESS_64 + 1,
	};

	at = parse_address(parser, forms[SLOT(header)], at, packet);
	if (packet->has_address && parser->config->registers.ete)
		packet->type = PACKET_SOURCE;
	return at;
}

static const u8 *parse_cycles(const struct unit_config *config, u8 header, const u8 *at,
			      struct packet *packet)
{
	u32 commit = 0;

	if (header >= ETE_PKT_CYCLES_F3) {
		commit = (header >> 2 & 3) + 1;
	} else if (header < ETE_PKT_CYCLES_F1) {
		commit = (*at++ >> 4) + (header & 1 ? config->max_speculation - 15 : 1);
	} else {
		if (config->cycles_commit)
			at = parse_count(at, &commit);
		if (header != ETE_PKT_CYCLES_UNKNOWN)
			at = skip_count(at);
	}
	packet->type = config->cycles_commit ? PACKET_ATOMS : PACKET_IGNORED;
	packet->commit = commit;
	return at;
}

static const u8 *parse_resolution(u8 header, const u8 *at, struct packet *packet)
{
	static const struct atoms carried[] = { { 0, 0 }, { 1, 1 }, { 3, 2 }, { 0, 1 } };

	packet->type = PACKET_ATOMS;
	if (header == ETE_PKT_COMMIT)
		return parse_count(at, &packet->commit);
	if (header < ETE_PKT_MISPREDICT) {
		packet->mispredict = header & 1;
		return parse_count(at, &packet->cancel);
	}
	packet->mispredict = true;
	if (header < ETE_PKT_CANCEL_F3) {
		packet->atoms = carried[header & 3];
		packet->cancel = header >= ETE_PKT_CANCEL_F2;
	} else {
		packet->atoms = carried[header & 1];
		packet->cancel = (header >> 1 & 3) + 2;
	}
	return at;
}

static const u8 *parse_payload(struct packet_parser *parser, u8 header, const u8 *at,
			       struct packet *packet)
{
	switch (header) {
	case ETE_PKT_ATOM_F6 ... 0xff:
		packet->type = PACKET_ATOMS;
		packet->atoms = packet_atoms(header);
		return at;
	case ETE_PKT_EXTENSION:
		return parse_extension(at, packet);
	case ETE_PKT_TRACE_INFO:
		return parse_trace_info(parser, at, packet);
	case ETE_PKT_TIMESTAMP:
	case ETE_PKT_TIMESTAMP_CYCLES:
		at = parse_timestamp(parser, header, at);
		packet->type = PACKET_TIMESTAMP;
		packet->has_timestamp = true;
		packet->timestamp = parser->timestamp;
		return at;
	case ETE_PKT_TRACE_ON:
		packet->type = PACKET_TRACE_ON;
		return at;
	case ETE_PKT_EXCEPTION:
		return parse_exception(parser, at, packet);
	case ETE_PKT_INSTRUMENTATION:
		packet->type = PACKET_IGNORED;
		return at + ETE_INSTRUMENTATION_SIZE - 1;
	case ETE_PKT_TRANSACTION_START:
		packet->type = PACKET_TRANSACTION_START;
		return at;
	case ETE_PKT_CYCLES_F2 ... ETE_PKT_CYCLES_F3 + 0xf:
		return parse_cycles(parser->config, header, at, packet);
	case ETE_PKT_COMMIT ... ETE_PKT_CANCEL_F3 + 7:
		return parse_resolution(header, at, packet);
	case ETE_PKT_EXCEPTION_RETURN:
	case ETE_PKT_TRANSACTION_COMMIT:
	case ETE_PKT_EVENT ... ETE_PKT_EVENT + 0xf:
	case ETE_PKT_TIMESTAMP_MARKER:
	case ETE_PKT_CONTEXT_SAME:
		packet->type = PACKET_IGNORED;
		return at;
	case ETE_PKT_CONTEXT:
		packet->type = PACKET_TARGET;
		return parse_context(parser, at, packet);
	case ETE_PKT_Q ... ETE_PKT_Q_EMPTY:
		return parse_q(parser, header, at, packet);
	case ETE_PKT_SOURCE_MATCH ... ETE_PKT_SOURCE_MATCH + 0xf:
		return parse_source(parser, header, at, packet);
	default:
		at = parse_target(parser, header, at, packet);
		if (packet->has_address)
			packet->type = PACKET_TARGET;
		return at;
	}
}

/* Returns the packet's size, which is at least 1 even if it is invalid. */
size_t packet_parse(struct packet_parser *parser, const u8 *bytes, struct packet *packet)
{
	*packet = (struct packet){ .type = PACKET_INVALID };
	return parse_payload(parser, bytes[0], bytes + 1, packet) - bytes;
}

/*
 * Pass over a timestamp or a cycle count, in trace without speculation. Returns
 * its size, or 0 for a packet of another kind.
 */
size_t packet_skip_timing(struct packet_parser *parser, const u8 *bytes)
{
	struct packet unused;

	switch (bytes[0]) {
	case ETE_PKT_TIMESTAMP:
	case ETE_PKT_TIMESTAMP_CYCLES:
		return parse_timestamp(parser, bytes[0], bytes + 1) - bytes;
	case ETE_PKT_CYCLES_F2 ... ETE_PKT_CYCLES_F3 + 0xf:
		return parse_cycles(parser->config, bytes[0], bytes + 1, &unused) - bytes;
	default:
		return 0;
	}
}
