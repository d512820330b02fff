/* SPDX-License-Identifier: GPL-2.0 */
/* The ETE model's packet encoder: trace elements in, compressed bytes out. */
#ifndef _ARMSCOPE_MODEL_ETE_ENCODER_H
#define _ARMSCOPE_MODEL_ETE_ENCODER_H

#include <armscope/ete_packets.h>

#include "trbe.h"

/* Up to this much trace stays in the trace unit until it is flushed. */
#define ETE_FIFO_SIZE		64

struct ete_context {
	u32 cid;
	u32 vmid;
	u8 el;
};

struct ete_encoder {
	struct trbe_model *sink;
	u64 history[ETE_ADDRESS_HISTORY];
	u64 timestamp;
	bool timestamp_sent;
	u32 atoms;		/* not yet in a packet: oldest in bit 0, set for E */
	u8 atom_count;
	u32 bytes_since_sync;
	u8 fifo_used;
	u8 fifo[ETE_FIFO_SIZE];
};

void ete_encode_sync(struct ete_encoder *enc, u16 cycle_threshold);
void ete_encode_trace_on(struct ete_encoder *enc);
void ete_encode_atom(struct ete_encoder *enc, bool taken);
void ete_encode_address(struct ete_encoder *enc, u64 address);
void ete_encode_context(struct ete_encoder *enc, const struct ete_context *context, u8 ids);
void ete_encode_address_context(struct ete_encoder *enc, u64 address,
				const struct ete_context *context, u8 ids);
void ete_encode_exception(struct ete_encoder *enc, enum ete_exception type, u64 address);
void ete_encode_timestamp(struct ete_encoder *enc, u64 timestamp);
void ete_encode_cycles(struct ete_encoder *enc, u32 above_threshold);
void ete_encode_unknown_cycles(struct ete_encoder *enc);
void ete_encode_events(struct ete_encoder *enc, u8 events);
void ete_encode_flush(struct ete_encoder *enc);

#endif /* _ARMSCOPE_MODEL_ETE_ENCODER_H */
