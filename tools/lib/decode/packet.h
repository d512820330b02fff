/* SPDX-License-Identifier: GPL-2.0 */
/* The parser of ETE and ETMv4 packets. */
#ifndef ARMSCOPE_PACKET_H
#define ARMSCOPE_PACKET_H

#include <armscope/ete_packets.h>

#include "util/util.h"

/* The parser may read this far from a packet's start, so callers pad their buffers. */
#define PACKET_REACH	48

/* Addresses of T32 code carry this bit, as they do in a register. */
#define ADDRESS_T32	1ULL

struct unit_registers {
	u64 trcconfigr;
	u64 trcidr0;
	u64 trcidr2;
	u64 trcidr8;
	bool ete;
};

/* How a trace unit was set up, as far as decoding depends on it. */
struct unit_config {
	struct unit_registers registers;
	u32 max_speculation;
	u8 vmid_size;
	u8 context_id_size;
	bool cycles_commit;		/* cycle count packets also commit */
	bool transaction_is_p0;
	bool wait_is_p0;
	bool return_stack;
	bool timestamps;
};

struct pe_context {
	u32 context_id;
	u32 vmid;
	u8 el;
	bool aarch64;
	bool non_secure;
};

enum packet_type {
	PACKET_INVALID,
	PACKET_IGNORED,		/* says nothing about which instructions ran */
	PACKET_ASYNC,
	PACKET_TRACE_INFO,
	PACKET_TRACE_ON,
	PACKET_OVERFLOW,
	PACKET_DISCARD,
	/* From here on, packets continue the flow */
	PACKET_TIMESTAMP,
	PACKET_TARGET,		/* an address, a context or both */
	PACKET_ATOMS,		/* atoms, then any cancel, mispredict and commit */
	/* From here on, each is an element of its own */
	PACKET_EXCEPTION,
	PACKET_Q,
	PACKET_SOURCE,
	PACKET_TRANSACTION_START,
	PACKET_TRANSACTION_FAIL,
};

/* The oldest is in bit 0, which is set for E. */
struct atoms {
	u64 bits;
	u32 count;
};

struct packet {
	enum packet_type type;
	bool has_address;
	bool has_context;
	bool has_timestamp;
	bool at_target;		/* the exception came before any instruction at its address */
	bool mispredict;
	struct atoms atoms;
	u32 commit;
	u32 cancel;
	u32 count;		/* Q: instructions; Trace Info: unresolved P0 elements */
	struct pe_context context;
	u64 address;
	u64 timestamp;
};

struct address_history {
	u64 entry[ETE_ADDRESS_HISTORY];
};

/* What packets leave out, because earlier ones gave it. */
struct packet_parser {
	const struct unit_config *config;
	struct address_history history;
	struct pe_context context;
	u64 timestamp;
};

/* Masks that turn any address payload into an address without branching. */
struct address_form {
	u64 from_history;
	u64 from_payload;
	u64 second_byte;
	u64 scale;
	u64 t32;
	u64 history_entry;
} __attribute__((aligned(64)));

/* By the low 4 bits of a target address header, and the next byte's ETE_MORE bit. */
extern const struct address_form address_forms[16][2];
extern const u8 address_packet_sizes[256][2];
extern const struct atoms atom_packets[256 - ETE_PKT_ATOM_F6];

const char *unit_configure(struct unit_config *config, const struct unit_registers *registers);
size_t packet_parse(struct packet_parser *parser, const u8 *bytes, struct packet *packet);
size_t packet_skip_timing(struct packet_parser *parser, const u8 *bytes);

static inline bool packet_is_atoms(u8 header)
{
	return header >= ETE_PKT_ATOM_F6;
}

static inline struct atoms packet_atoms(u8 header)
{
	return atom_packets[header - ETE_PKT_ATOM_F6];
}

/* Returns a bit for each of these eight bytes, set unless it could be an atom packet. */
static inline u8 packet_non_atoms(const u8 *bytes)
{
	u64 word = load_le64(bytes);

	return (~(word & word << 1) & 0x8080808080808080) * 0x0002040810204081 >> 56;
}

/* The size of a target address packet, or 0 if @header starts another kind. */
static inline size_t packet_address_size(u8 header, const u8 *payload)
{
	return address_packet_sizes[header][!!(*payload & ETE_MORE)];
}

/* Expand the payload of a target address packet. @recent has the newest address first. */
static inline u64 packet_address(const u64 *recent, u8 header, const u8 *payload)
{
	const struct address_form *form = &address_forms[header & 0xf][!!(*payload & ETE_MORE)];
	u64 bytes = load_le64(payload);
	u64 low = ((bytes & 0x7f) << 1 | (bytes & form->second_byte)) * form->scale;

	return (recent[form->history_entry] & form->from_history) | (bytes & form->from_payload) |
	       low | form->t32;
}

/* The same, but also enter the address in @history. */
static inline u64 packet_take_address(struct address_history *history, u8 header,
				      const u8 *payload)
{
	u64 address = packet_address(history->entry, header, payload);

	history->entry[2] = history->entry[1];
	history->entry[1] = history->entry[0];
	history->entry[0] = address;
	return address;
}

#endif /* ARMSCOPE_PACKET_H */
