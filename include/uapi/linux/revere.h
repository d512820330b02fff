/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The interface of /dev/revereN. See Documentation/revere.rst.
 *
 * An open file can be queried at any time, and can become either a session or
 * a trace reader, once. Reserved fields and unknown flags must be zero.
 */
#ifndef _UAPI_LINUX_REVERE_H
#define _UAPI_LINUX_REVERE_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* Rises when something is added. Nothing is ever taken away. */
#define REVERE_API_VERSION		2

#define REVERE_NAME_SIZE		32
#define REVERE_MAX_CHAIN		4

#define REVERE_INFO_SIMULATED		(1U << 0)
#define REVERE_INFO_TRACING		(1U << 1)
#define REVERE_INFO_PROFILING		(1U << 2)
#define REVERE_INFO_EXTERNAL_SINK	(1U << 3)

/**
 * struct revere_info - what a function offers
 * @api_version: the driver's REVERE_API_VERSION
 * @flags: REVERE_INFO_*
 * @iidr: the device's AMU_IIDR
 * @function: 0 for the PF, otherwise the VF's number, from 1
 * @accelerators: how many accelerators there are
 * @min_message_size: in bytes
 * @max_message_size: in bytes
 * @max_slots: the most messages that a ring holds
 * @max_ring_size: the most bytes that a ring holds
 * @reserved: zero
 */
struct revere_info {
	__u32 api_version;
	__u32 flags;
	__u64 iidr;
	__u32 function;
	__u32 accelerators;
	__u32 min_message_size;
	__u32 max_message_size;
	__u32 max_slots;
	__u32 max_ring_size;
	__u64 reserved[3];
};

/* It can reach memory, or is unknown: it takes CAP_SYS_RAWIO or REVERE_SESSION_EXCLUSIVE. */
#define REVERE_ACCELERATOR_PRIVILEGED	(1U << 0)

/**
 * struct revere_accelerator - one accelerator
 * @index: in: from 0 to &revere_info.accelerators - 1
 * @flags: REVERE_ACCELERATOR_*
 * @iidr: its AHA_IIDR
 * @name: such as "inverter"; terminated
 * @reserved: zero
 */
struct revere_accelerator {
	__u32 index;
	__u32 flags;
	__u64 iidr;
	char name[REVERE_NAME_SIZE];
	__u64 reserved[2];
};

/**
 * struct revere_ring_layout - where a session's ring and its indices are
 * @slots_offset: file offset at which to map the slots
 * @read_index: offset of the consumer's index in the doorbell page
 * @write_index: offset of the producer's index in the doorbell page
 *
 * Indices are 64 bits wide, run freely and count messages. Message i is in
 * slot i % slots. Once a session has failed, the indices that the device
 * advances read as REVERE_INDEX_FAILED and REVERE_IOC_STATUS gives the cause;
 * the slots keep their contents.
 */
struct revere_ring_layout {
	__u64 slots_offset;
	__u32 read_index;
	__u32 write_index;
};

#define REVERE_INDEX_FAILED		(~0ULL)

#define REVERE_MAX_PRIORITY		15
#define REVERE_MAX_CREDITS		255

/**
 * struct revere_qos - a session's claim on its function's share of the link
 * @priority: up to REVERE_MAX_PRIORITY, which is served first
 * @credits: messages of each hop, in every 256, that go ahead of any priority
 *
 * Raising either takes CAP_SYS_NICE.
 */
struct revere_qos {
	__u32 priority;
	__u32 credits;
};

/* A full RX ring loses its oldest message, instead of holding back the sender. */
#define REVERE_SESSION_OVERWRITE	(1U << 0)
/* The path ends at another session, which connects later with the key. */
#define REVERE_SESSION_LISTEN		(1U << 1)
/* The path ends at the listener that has the key, whose path then ends here. */
#define REVERE_SESSION_CONNECT		(1U << 2)
/* Be the only user of a VF that has an IOMMU group to itself. */
#define REVERE_SESSION_EXCLUSIVE	(1U << 3)

/**
 * struct revere_session_args - a path from the caller, back to it or to a peer
 * @flags: in: REVERE_SESSION_*
 * @message_size: in: bytes, a power of two
 * @slots: in: messages in each ring, a power of two
 * @chain_length: in: how many accelerators a message passes; 0 is a loopback
 * @chain: in: their indices, in order
 * @asn: out: the ASN of each of the @chain_length + 1 hops; never 0, but
 *	in a listener, whose hops exist only while it has a peer
 * @doorbell_size: out: bytes to map at each of the next two offsets
 * @doorbell_offset: out: file offset of the doorbell page
 * @shadow_offset: out: file offset of a page with the same layout, where the
 *	indices that the device advances are cheapest to read
 * @tx: out: the ring to send on
 * @rx: out: the ring to receive on
 * @qos: in: its priority and credits
 * @tx_threshold: in: POLLOUT needs room for this many; a power of two, or 0 for 1
 * @rx_threshold: in: POLLIN needs this many messages; likewise
 * @key: out for a listener, in to connect to it, otherwise zero; it works once
 * @reserved: zero
 */
struct revere_session_args {
	__u32 flags;
	__u32 message_size;
	__u32 slots;
	__u32 chain_length;
	__u32 chain[REVERE_MAX_CHAIN];
	__u32 asn[REVERE_MAX_CHAIN + 1];
	__u32 doorbell_size;
	__u64 doorbell_offset;
	__u64 shadow_offset;
	struct revere_ring_layout tx;
	struct revere_ring_layout rx;
	struct revere_qos qos;
	__u32 tx_threshold;
	__u32 rx_threshold;
	__u64 key;
	__u64 reserved[5];
};

#define REVERE_MAX_THRESHOLD		(1U << 15)
#define REVERE_MAX_BUFFER_SIZE		(1U << 30)

/**
 * struct revere_buffer_args - memory for the DMA agent to read and write
 * @address: in: where the caller has it; any alignment, but whole pages are exposed
 * @size: in: bytes, at most REVERE_MAX_BUFFER_SIZE
 * @device_address: out: what to call it in requests
 * @reserved: zero
 */
struct revere_buffer_args {
	__u64 address;
	__u64 size;
	__u64 device_address;
	__u64 reserved[3];
};

/**
 * struct revere_hop_info - the counters of one ASN
 * @asn: the ASN, or 0 if the hop does not exist now
 * @reserved: zero
 * @messages: that it has carried
 * @bytes: in those
 * @stalled_cycles: spent waiting for room at the receiver
 * @link_cycles: spent holding the link
 * @wait_cycles: spent waiting for the link or the rate limit
 * @trace_stall_cycles: spent waiting for the trace's reader
 *
 * A cycle is a nanosecond. Counters run only while the function has a perf
 * event, or an open file that has listed sessions: use their differences.
 */
struct revere_hop_info {
	__u32 asn;
	__u32 reserved;
	__u64 messages;
	__u64 bytes;
	__u64 stalled_cycles;
	__u64 link_cycles;
	__u64 wait_cycles;
	__u64 trace_stall_cycles;
};

/**
 * struct revere_session_info - one of a function's sessions
 * @session: in: the last result, or 0 to start; out: the next session's number
 * @peer: the number of the session that its path ends at, or 0
 * @pid: the process that opened it, in the caller's namespace, or 0
 * @flags: REVERE_SESSION_*
 * @message_size: in bytes
 * @slots: in each ring
 * @qos: its priority and credits
 * @comm: the process's name; terminated
 * @chain_length: how many accelerators a message passes
 * @chain: their indices
 * @padding: zero
 * @hops: @chain_length + 1 of them
 * @reserved: zero
 */
struct revere_session_info {
	__u32 session;
	__u32 peer;
	__u32 pid;
	__u32 flags;
	__u32 message_size;
	__u32 slots;
	struct revere_qos qos;
	char comm[REVERE_NAME_SIZE];
	__u32 chain_length;
	__u32 chain[REVERE_MAX_CHAIN];
	__u32 padding;
	struct revere_hop_info hops[REVERE_MAX_CHAIN + 1];
	__u64 reserved[4];
};

enum revere_trace_mode {
	REVERE_MODE_METADATA = 0,
	REVERE_MODE_BODY = 1,
	REVERE_MODE_EXTERNAL = 2,	/* without a sink, falls back to METADATA */
	REVERE_MODE_OFF = 3,
};

/*
 * A flight recorder: it never holds up traffic, and keeps the newest records.
 * They appear in the ring on REVERE_IOC_TRACE_SNAPSHOT and when the trace ends.
 */
#define REVERE_TRACE_OVERWRITE		(1U << 0)

/**
 * struct revere_trace_args - a trace of all of a function's sessions
 * @flags: in: REVERE_TRACE_OVERWRITE or zero
 * @ring_size: in: bytes, a power of two, or 0 for the default; out: the size
 * @ring_offset: out: where the ring starts
 * @mode: in: &enum revere_trace_mode, for all sessions; out: the one in effect
 * @body_size: in: the most bytes of a body to keep, now or after a change of
 *	mode; 0 is all of it if @mode is REVERE_MODE_BODY, and otherwise rules
 *	that mode out; out: the limit in effect
 * @reserved: zero
 *
 * Map @ring_offset + @ring_size bytes at offset 0. The mapping starts with a
 * &struct revere_trace_control.
 */
struct revere_trace_args {
	__u32 flags;
	__u32 ring_size;
	__u64 ring_offset;
	__u32 mode;
	__u32 body_size;
	__u64 reserved[5];
};

/**
 * struct revere_mode_args - a change to a running trace
 * @session: in: a session's number, or 0 for all, later ones included
 * @mode: in: &enum revere_trace_mode; out: the one in effect
 * @reserved: zero
 */
struct revere_mode_args {
	__u32 session;
	__u32 mode;
	__u64 reserved[3];
};

#define REVERE_TRACE_MIN_RING_SIZE	(1U << 16)
#define REVERE_TRACE_MAX_RING_SIZE	(1U << 28)

/**
 * struct revere_trace_control - the indices of a trace ring, in bytes
 * @head: advanced by the driver, with release semantics
 * @reserved: keeps the two in different cache lines
 * @tail: advanced by the reader, with release semantics
 *
 * Both run freely. No record wraps around the end of the ring.
 */
struct revere_trace_control {
	__u64 head;
	__u64 reserved[15];
	__u64 tail;
};

/* Readers skip the types that they do not know, and what follows known fields. */
enum revere_record_type {
	REVERE_RECORD_PAD = 1,
	REVERE_RECORD_MESSAGE = 2,
	REVERE_RECORD_LOST = 3,
	REVERE_RECORD_PATH = 4,
};

#define REVERE_RECORD_ALIGN		32

/**
 * struct revere_record - the start of every trace record
 * @type: &enum revere_record_type
 * @size: of the whole record, a multiple of REVERE_RECORD_ALIGN
 * @asn: the ASN that it is about, or 0
 * @time: nanoseconds of CLOCK_MONOTONIC_RAW
 */
struct revere_record {
	__u16 type;
	__u16 size;
	__u32 asn;
	__u64 time;
};

#define REVERE_SOCKET_HARDWARE		(1U << 0)

/**
 * struct revere_socket - one end of an ASN
 * @function: the function that owns the AMI
 * @ami: the AMI's id in that function
 * @ams: the socket in the AMI
 * @flags: REVERE_SOCKET_*
 */
struct revere_socket {
	__u16 function;
	__u16 ami;
	__u8 ams;
	__u8 flags;
};

/**
 * struct revere_message_record - a message has moved
 * @header: REVERE_RECORD_MESSAGE
 * @length: of the message, in bytes
 * @source: where from
 * @destination: where to
 */
struct revere_message_record {
	struct revere_record header;
	__u32 length;
	struct revere_socket source;
	struct revere_socket destination;
};

#define REVERE_MESSAGE_TRUNCATED	(1U << 0)

/**
 * struct revere_message_detail - a message record that is at least this large
 * @message: REVERE_RECORD_MESSAGE; API version 1 had only this part
 * @sequence: how many messages the ASN carried before this one
 * @agent_ns: the time since the record of the message into the sending
 *	accelerator, or 0 for a message from software; saturates
 * @stall_ns: how long the ASN lacked room at its receiver since its last
 *	message; saturates
 * @body_size: how many bytes of the message follow this structure
 * @origin_asn: the ASN by which this message, or its cause, left software
 * @origin_sequence: the low half of its @sequence there
 * @priority: the ASN's
 * @flags: REVERE_MESSAGE_TRUNCATED if the body was cut short
 * @reserved: zero
 */
struct revere_message_detail {
	struct revere_message_record message;
	__u64 sequence;
	__u32 agent_ns;
	__u32 stall_ns;
	__u16 body_size;
	__u16 origin_asn;
	__u32 origin_sequence;
	__u8 priority;
	__u8 flags;
	__u8 reserved[6];
};

/**
 * struct revere_lost_record - message records are missing here
 * @header: REVERE_RECORD_LOST
 * @count: exactly how many
 * @reserved: zero
 */
struct revere_lost_record {
	struct revere_record header;
	__u64 count;
	__u64 reserved;
};

#define REVERE_PATH_FROM_ACCELERATOR	(1U << 0)
#define REVERE_PATH_TO_ACCELERATOR	(1U << 1)
/* The destination is another session, whose process is not the one named by pid. */
#define REVERE_PATH_TO_PEER		(1U << 2)

/**
 * struct revere_path_record - what an ASN connects, from here on
 * @header: REVERE_RECORD_PATH
 * @pid: the process that opened the session
 * @flags: REVERE_PATH_*
 * @session: the same for all hops of a session, and not reused by the function
 * @hop: the ASN's place in the session, from 0
 * @source: the name of the accelerator or process; terminated
 * @destination: likewise
 *
 * It precedes the ASN's first message, and is repeated after a loss. An ASN of a
 * VF that the PF monitors is a session of its own, with pid 0 and "vfN" for a process.
 */
struct revere_path_record {
	struct revere_record header;
	__u32 pid;
	__u32 flags;
	__u32 session;
	__u32 hop;
	char source[REVERE_NAME_SIZE];
	char destination[REVERE_NAME_SIZE];
};

#define REVERE_IOC_MAGIC		0xba

#define REVERE_IOC_INFO		_IOR(REVERE_IOC_MAGIC, 0x40, struct revere_info)
#define REVERE_IOC_ACCELERATOR	_IOWR(REVERE_IOC_MAGIC, 0x41, struct revere_accelerator)
/* Fails with the error that ended the file's session or trace, if one did. */
#define REVERE_IOC_STATUS	_IO(REVERE_IOC_MAGIC, 0x42)
/* poll() then gives POLLIN for a reply, POLLOUT for room, POLLERR on failure. */
#define REVERE_IOC_SESSION_OPEN	_IOWR(REVERE_IOC_MAGIC, 0x43, struct revere_session_args)
/* poll() then gives POLLIN for records, and POLLHUP once no more will be added. */
#define REVERE_IOC_TRACE_START	_IOWR(REVERE_IOC_MAGIC, 0x44, struct revere_trace_args)
/* Stops tracing. Read on until POLLHUP, for the records still on their way. */
#define REVERE_IOC_TRACE_STOP	_IO(REVERE_IOC_MAGIC, 0x45)
/* Takes effect between two messages, and loses none. */
#define REVERE_IOC_TRACE_MODE	_IOWR(REVERE_IOC_MAGIC, 0x46, struct revere_mode_args)
/* Moves a flight recorder's records to the ring, which must be empty. It records on. */
#define REVERE_IOC_TRACE_SNAPSHOT _IO(REVERE_IOC_MAGIC, 0x47)
/* Fails with ESRCH after the last session. */
#define REVERE_IOC_SESSION_NEXT	_IOWR(REVERE_IOC_MAGIC, 0x48, struct revere_session_info)
#define REVERE_IOC_SESSION_QOS	_IOW(REVERE_IOC_MAGIC, 0x49, struct revere_qos)
/* The pages stay pinned until they are unregistered, or the session ends. */
#define REVERE_IOC_BUFFER_REGISTER _IOWR(REVERE_IOC_MAGIC, 0x4a, struct revere_buffer_args)
/* Takes a &revere_buffer_args.device_address. */
#define REVERE_IOC_BUFFER_UNREGISTER _IOW(REVERE_IOC_MAGIC, 0x4b, __u64)

#endif /* _UAPI_LINUX_REVERE_H */
