/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything in this file is armscope's own definition, not Arm's.
 *
 * The public description of Revere leaves these parts open. Arm's
 * specification probably defines most of them, possibly differently, and none
 * was checked against hardware. They hold for a device whose IIDR satisfies
 * revere_iidr_is_known(). Documentation/models/revere.rst has the full rules.
 */
#ifndef _ARMSCOPE_REVERE_IMPL_H
#define _ARMSCOPE_REVERE_IMPL_H

#include <armscope/revere_msgs.h>
#include <armscope/revere_regs.h>

/* PCI. Function n is the VF with index n - 1. There is no ATS or PRI. */

#define REVERE_PCI_DEVICE_VF		0xff82
#define REVERE_PCI_CLASS		0x1200		/* processing accelerator */
#define REVERE_PCI_REVISION		1
#define REVERE_REGS_BAR			0		/* 64-bit */
#define REVERE_MSIX_BAR			2
#define REVERE_PF_BAR_SIZE		0x2000000
#define REVERE_VF_BAR_SIZE		0x400000
#define REVERE_PF_VECTORS		64
#define REVERE_VF_VECTORS		16
#define REVERE_MAX_VFS			16

/* Identification: the low half of both AMU_IIDR and AHA_IIDR */

#define REVERE_ARCH_MINOR		0
#define REVERE_IIDR_IMPLEMENTER		GENMASK_ULL(31, 16)
#define   REVERE_IMPLEMENTER_ARMSCOPE	0xa5c0		/* not a JEP106 code */
#define REVERE_IIDR_PRODUCT		GENMASK_ULL(15, 8)
#define REVERE_IIDR_REVISION		GENMASK_ULL(7, 0)	/* only ever adds */
#define REVERE_AHA_IIDR_AMIS		GENMASK_ULL(47, 32)	/* its AMI-HW count */

enum revere_product {
	REVERE_PRODUCT_LAB		= 0x01,	/* the model, in QEMU */
	REVERE_PRODUCT_SIM		= 0x02,	/* the model, in armscope_sim.ko */
	REVERE_PRODUCT_INVERTER		= 0x10,
	REVERE_PRODUCT_ECHO		= 0x11,
	REVERE_PRODUCT_DELAY		= 0x12,
	REVERE_PRODUCT_DMA		= 0x13,
};

static inline bool revere_iidr_is_known(u64 iidr)
{
	return FIELD_GET(REVERE_IIDR_IMPLEMENTER, iidr) == REVERE_IMPLEMENTER_ARMSCOPE;
}

/*
 * AMIs. Each AMI-SW has its own 64 KiB of BAR0, by local id.
 *
 * Types A1 and A2 have their indices in BAR0 only. Type B, ours, also copies
 * each index that the device advances to the AMI's type B table, if it has
 * one: 4 KiB laid out like the AMI-SW page, which software polls without MMIO.
 */
#define REVERE_AMI_SW_STRIDE		0x10000
#define REVERE_AMI_SW_PAGE(ami)		(REVERE_AMI_SW_PAGE0 + REVERE_AMI_SW_STRIDE * (ami))
#define REVERE_MGT_TYPEB_BASE		0x0038		/* REVERE_ADDRESS_4K; 0: none */

/* What F_GET_AMI_MAP writes: a bit for each local id that is mapped. */
#define REVERE_AMI_MAP_BITS		512

struct revere_ami_map {
	u64 mapped[2][REVERE_AMI_MAP_BITS / 64];	/* by enum revere_ami_type */
};

/*
 * Indices are 64 bits wide, run freely and wrap at 2^64. Configuring a ring
 * (for a management ring, writing its base) zeroes both. Base 0 means no ring.
 *
 * Software's index may only advance, and not past what the ring holds. A wild
 * one stops an AMI-SW ring with E_F_AMI_RING_FAULT until it is configured
 * again, and on a management ring causes this error state.
 */
#define REVERE_ERROR_BAD_INDEX		REVERE_ERROR_FIRST_IMPDEF

/* In E_F_AMI_RING_FAULT's reserved word */
#define REVERE_RING_FAULT_TX		BIT(0)
#define REVERE_RING_FAULT_BAD_INDEX	BIT(1)		/* else a DMA fault */

/**
 * revere_oldest_intact() - find the oldest message of an overwriting ring
 * @read: the next message that the reader wants
 * @write: the device's write index
 * @slots: the size of the ring
 *
 * The device ignores and never moves the read index of such a ring, and may be
 * filling the slot of message @write at any time. So copy messages out, read
 * the write index again after a read barrier, and call this with it.
 *
 * Return: the first message from @read on whose copy is whole. Those before it
 * are lost, and the difference from @read is their exact number.
 */
static inline u64 revere_oldest_intact(u64 read, u64 write, u64 slots)
{
	return write - read < slots ? read : write - slots + 1;
}

/*
 * Digests are read-only, with bit n for AMS n. It is set for as long as an RX
 * ring holds, or a TX ring has room for, revere_threshold() messages.
 *
 * A mask bit of 1 lets the digest bit interrupt; masks reset to 0. The
 * interrupt is sent when such a bit becomes set, and again if it is still set
 * after software has written the mask, the ring's index or the IRQ enable.
 */
static inline u32 revere_threshold(u32 threshold, u32 log2_size)
{
	return 1U << (threshold < log2_size ? threshold : log2_size);
}

/* Messages. Only MFO 0 exists: whole slots. Stash settings are kept, unused. */
#define REVERE_MFO_PLAIN		0

/* More registers of each function's management page, read-only unless noted */

#define REVERE_FEATURES			0x0100
#define   REVERE_FEATURES_FUNCTION	GENMASK_ULL(47, 32)	/* the reader's number */
#define   REVERE_FEATURES_VECTORS	GENMASK_ULL(31, 16)
#define   REVERE_FEATURES_MAY_TRACE	BIT_ULL(1)	/* the PF allows it now */
#define   REVERE_FEATURES_EXT_TRACING	BIT_ULL(0)	/* there is an external sink */
#define REVERE_CLOCK			0x0108	/* nanoseconds; a cycle is one too */
#define REVERE_PROF_EVENTS		0x0110	/* a bit for each counter that exists */
#define REVERE_OWN_POLICY		0x0118	/* this function's REVERE_POLICY */
#define REVERE_OWN_RATE_LIMIT		0x0120	/* and its REVERE_RATE_LIMIT */
#define REVERE_TRACE_SLOT		0x0128	/* writable while there is no trace ring */
#define   REVERE_TRACE_SLOT_LOG2_LENGTH	GENMASK_ULL(3, 0)
#define   REVERE_TRACE_SLOT_MIN		3	/* 64 bytes, the reset value: no body */
#define   REVERE_TRACE_SLOT_MAX		10	/* 8 KiB: any body */
#define REVERE_TRACE_DROPPED		0x0130	/* records with no working ring to go to */
#define REVERE_TRACE_EXTERNAL		0x0138	/* records sent to the external sink */
#define REVERE_MMIO_COUNT		0x0140	/* accesses to this BAR0, but to this register */
#define REVERE_RESET			0x0148	/* write-only */
#define   REVERE_RESET_FUNCTION		BIT_ULL(0)	/* as an FLR, less the PCI state */

/* Registers that only the PF has */

#define REVERE_LINK_BUSY		0x0200	/* read-only: cycles spent moving messages */

/* Makes the model misbehave, for tests. Each write is one fault. */
#define REVERE_INJECT			0x0208
#define   REVERE_INJECT_ARGUMENT	GENMASK_ULL(63, 32)
#define   REVERE_INJECT_FUNCTION	GENMASK_ULL(31, 16)
#define   REVERE_INJECT_FAULT		GENMASK_ULL(15, 0)

enum revere_fault {
	REVERE_FAULT_ERROR_STATE = 1,	/* enter error state ARGUMENT */
	REVERE_FAULT_NO_RESPONSE,	/* the next command runs, but gets no response */
	REVERE_FAULT_LATE_RESPONSE,	/* it waits ARGUMENT microseconds to run */
	REVERE_FAULT_WRONG_RESPONSE,	/* it runs, and its response has opcode ARGUMENT */
	REVERE_FAULT_STATUS,		/* it does not run, and has status ARGUMENT */
	REVERE_FAULT_WILD_INDEX,	/* the device's index of management ring ARGUMENT jumps */
	REVERE_FAULT_TX_RING,		/* ring ARGUMENT (AMI-SW << 16 | AMS) faults */
	REVERE_FAULT_RX_RING,
	REVERE_FAULT_INVALID_VECTOR,	/* that exception, for RX of AMI-SW ARGUMENT */
};

/*
 * QoS and permissions, which the PF sets for each function, itself included.
 * There is no DVSEC. All reset to 0, and a VF's FLR leaves them alone.
 *
 * The link serves a function, then one of the ASNs that start in it. At both
 * levels, reserved credits go first, then the highest priority, and equals
 * take turns. One grant in REVERE_AGING_PERIOD goes to the longest waiter. A
 * reserved credit is one message in each REVERE_CREDIT_ROUND grants.
 */
#define REVERE_POLICY(function)		(0x2000 + 0x10 * (function))
#define   REVERE_POLICY_MAY_TRACE	BIT_ULL(48)	/* a VF also needs VF_TRACE_EN */
#define   REVERE_POLICY_CREDITS		GENMASK_ULL(39, 32)
#define   REVERE_POLICY_PRIO		GENMASK_ULL(27, 24)
#define   REVERE_POLICY_PMG		GENMASK_ULL(23, 16)	/* on all its DMA */
#define   REVERE_POLICY_PARTID		GENMASK_ULL(15, 0)
#define REVERE_RATE_LIMIT(function)	(0x2008 + 0x10 * (function))
#define   REVERE_RATE_LIMIT_MBPS	GENMASK_ULL(31, 0)	/* 10^6 bytes/s; 0: none */

#define REVERE_PRIO_HIGHEST		15
#define REVERE_AGING_PERIOD		16
#define REVERE_CREDIT_ROUND		256

/*
 * A command of ours, which changes a live ASN. A new monitoring owner starts
 * with tracing and profiling off. Status: REVERE_NO_SUCH_ASN.
 */
#define REVERE_PF_ASN_TUNE		0x8000

struct revere_asn_tune {
	struct revere_header header;
	u32 asn;
	u8 prio;
	u8 credits;
	u16 monitor;
} __packed;

/* Monitoring: with this in struct revere_monitored's socket, "ami" is an ASN id. */
#define REVERE_MONITORED_BY_ASN		BIT(15)

/*
 * Tracing. The trace ring is REVERE_MGT_TRACE and RX AMS 2 of the monitoring
 * owner. Its mode may change at any time.
 */
#define REVERE_TRACE_CTL_EN		BIT(0)
#define REVERE_TRACE_CTL_INC_MSG	BIT(1)
#define REVERE_TRACE_CTL_EXT		BIT(2)		/* ignored without a sink */

#define REVERE_TRACE_VERSION		1

/**
 * struct revere_trace_record - the start of a trace slot; the body follows
 * @version: REVERE_TRACE_VERSION
 * @flags: REVERE_TRACE_*
 * @src_ami: the sender's local id
 * @src_function: the function that the sender is mapped to
 * @dst_ami: the receiver's local id
 * @dst_function: the function that the receiver is mapped to
 * @sockets: REVERE_ASN_SRC_AMS and REVERE_ASN_DST_AMS
 * @timestamp: REVERE_CLOCK when the link took the message
 * @index: this record's index in the trace ring, or in the external stream
 * @asn: the ASN's id
 * @src_aha: the sender's AHA, if REVERE_TRACE_SRC_HW
 * @dst_aha: the receiver's AHA, if REVERE_TRACE_DST_HW
 * @sequence: how many messages the ASN carried before this one
 * @agent_ns: the time since the record of the message into the sending agent
 * @stall_ns: how long the ASN lacked receiver credit since its last message
 * @body_bytes: how much of the message follows
 * @origin_asn: the ASN by which this message, or its cause, left software
 * @origin_sequence: the low half of its @sequence there
 *
 * The two durations saturate. @agent_ns is 0 for a message from software.
 */
struct revere_trace_record {
	u16 version;
	u16 flags;
#define REVERE_TRACE_PRIO		GENMASK(3, 0)
#define REVERE_TRACE_DST_HW		BIT(4)
#define REVERE_TRACE_SRC_HW		BIT(5)
#define REVERE_TRACE_TRUNCATED		BIT(6)		/* the slot cut the body short */
#define REVERE_TRACE_LOG2_MSG_LENGTH	GENMASK(11, 8)
	u16 src_ami;
	u16 src_function;
	u16 dst_ami;
	u16 dst_function;
	u32 sockets;
	u64 timestamp;
	u64 index;
	u32 asn;
	u16 src_aha;
	u16 dst_aha;
	u64 sequence;
	u32 agent_ns;
	u32 stall_ns;
	u16 body_bytes;
	u16 origin_asn;
	u32 origin_sequence;
};

/*
 * Profiling. PROF_MASK bit n makes counter n count; the device touches no
 * other entry of the table, which is in the monitoring owner's address space.
 * Counters start from the table's contents. They are written back by a flush,
 * before new settings apply, before an overflow is reported, and when the ASN
 * is destroyed.
 */
#define REVERE_PROF_CTL_EN		BIT(0)
#define REVERE_PROF_CTL_REPORT_OVERFLOW	BIT(1)		/* else wrap silently */
#define REVERE_PROF_CTL_WRITE_THROUGH	BIT(2)		/* write each change at once */

#define REVERE_PROF_COUNTERS		64

enum revere_prof_event {
	REVERE_PROF_MESSAGES		= 0x00,
	REVERE_PROF_BYTES		= 0x01,
	REVERE_PROF_STALLED_CYCLES	= 0x02,	/* no receiver credit */
	REVERE_PROF_TX_DIGEST_CHANGES	= 0x03,
	REVERE_PROF_RX_DIGEST_CHANGES	= 0x04,
	REVERE_PROF_LINK_CYCLES		= 0x20,	/* holding the link */
	REVERE_PROF_WAIT_CYCLES		= 0x21,	/* waiting for the link or the rate limit */
	REVERE_PROF_TRACE_STALL_CYCLES	= 0x22,	/* no room in the trace ring */
	REVERE_PROF_TRACE_RECORDS	= 0x23,
};

/*
 * Trapping. With it on, a VF's PF_ commands go to the PF, one at a time, as do
 * opcodes in this range, which is left to software. F_ commands never trap,
 * and overtake a trapped command that awaits its answer.
 * The payload of E_PF_TRAPPED_CMD is the command from byte 4 on, and that of
 * PF_F_TRAP_RESP becomes the response from byte 4 on. The PF must answer each
 * trapped command, even that of a VF which has been reset since.
 */
#define REVERE_FIRST_SOFTWARE_OPCODE	0x4000
#define REVERE_LAST_SOFTWARE_OPCODE	0x7fff
#define REVERE_TRAP_PAYLOAD		8	/* its offset in both messages */
#define REVERE_TRAP_PAYLOAD_BYTES	56

/*
 * A VF asks for AMIs and ASNs with the commands that the PF would use, naming
 * itself as function 0. The PF checks each, and translates the physical ids
 * that the VF chose itself. For REVERE_ASN_ID_ANY it picks the id, and answers
 * with a struct revere_asn_id_msg. PF_ASN_TUNE of that id changes nothing: it
 * checks the settings against the VF's limits, and answers with an id of 1 if
 * the PF monitors the VF. The PF may refuse anything with these statuses.
 */
#define REVERE_ASN_ID_ANY		0xfffffff
#define REVERE_TRAP_DENIED		0x8000
#define REVERE_TRAP_OVER_QUOTA		0x8001
#define REVERE_TRAP_OVER_CEILING	0x8002		/* an ASN's priority or credits */

/*
 * Agents. An AMI-HW has only AMS 0 in each direction, and buffers its replies
 * in REVERE_HW_BUFFER_BYTES, of which a message takes at least one credit.
 * Enable it after creating its ASNs and disable it before destroying them: one
 * with no TX ASN replies through one, of the same agent and function, with no
 * RX ASN.
 */
#define REVERE_AHA_ECHO			1	/* returns the message unchanged */
#define REVERE_AHA_DELAY		2	/* the same, but slowly */
#define REVERE_DELAY_AGENT_NS		10000

#define REVERE_HW_BUFFER_BYTES		4096
#define REVERE_MIN_LOG2_CRED_SIZE	3	/* the default */
#define REVERE_MAX_LOG2_CRED_SIZE	9

/* The DMA agent's reply is its request, with one of these as the status. */
enum revere_dma_status {
	REVERE_DMA_DONE,
	REVERE_DMA_SOURCE_FAULT,
	REVERE_DMA_DESTINATION_FAULT,
	REVERE_DMA_TOO_LONG,
};

#define REVERE_DMA_MAX_LENGTH		0x400000

/*
 * Resets, quiescing, errors and migration need no further layout:
 *
 * - A PF FLR clears the whole device. Clearing AMU_EN only pauses it.
 * - VFs start disabled. The PF may set one up before PCI enables it.
 * - A VF's FLR, creation or removal clears its registers, resets its AMIs and
 *   ends its monitoring. Its mappings, ASNs, policy, trapping and enable stay.
 *   If it is enabled, the PF gets E_PF_VF_RESET, ahead of any later trap.
 * - An AMI's RESET disables it and clears its settings, rings and buffer. So
 *   does UNMAP, which needs its ASNs destroyed first.
 * - A message moves whole or not at all. Disabling loses nothing, and once a
 *   command has its response, no DMA follows under the old settings.
 * - An unknown opcode, an untrapped PF_ command from a VF, a reserved bit or a
 *   bad argument with no status is consumed without a response, and causes
 *   REVERE_ERROR_BAD_COMMAND.
 * - An error state stops that function's rings and ASNs, and no other's.
 *   Writing 0 to AMU_SR resumes them.
 * - While an AMI-SW is disabled, software may write all its indices.
 */

#endif /* _ARMSCOPE_REVERE_IMPL_H */
