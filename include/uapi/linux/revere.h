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
#define REVERE_API_VERSION		1

#define REVERE_NAME_SIZE		32
#define REVERE_MAX_CHAIN		4

#define REVERE_INFO_SIMULATED		(1U << 0)
#define REVERE_INFO_TRACING		(1U << 1)
#define REVERE_INFO_PROFILING		(1U << 2)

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

/* It can reach memory, or is unknown: using it takes CAP_SYS_RAWIO. */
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

/**
 * struct revere_session_args - a path from the caller back to the caller
 * @flags: in: zero
 * @message_size: in: bytes, a power of two
 * @slots: in: messages in each ring, a power of two
 * @chain_length: in: how many accelerators a message passes; 0 is a loopback
 * @chain: in: their indices, in order
 * @asn: out: the ASN of each of the @chain_length + 1 hops; never 0
 * @doorbell_size: out: bytes to map at each of the next two offsets
 * @doorbell_offset: out: file offset of the doorbell page
 * @shadow_offset: out: file offset of a page with the same layout, where the
 *	indices that the device advances are cheapest to read
 * @tx: out: the ring to send on
 * @rx: out: the ring to receive on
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
	__u64 reserved[8];
};

/**
 * struct revere_trace_args - a trace of all of a function's sessions
 * @flags: in: zero
 * @ring_size: in: bytes, a power of two, or 0 for the default; out: the size
 * @ring_offset: out: where the ring starts
 * @reserved: zero
 *
 * Map @ring_offset + @ring_size bytes at offset 0. The mapping starts with a
 * &struct revere_trace_control.
 */
struct revere_trace_args {
	__u32 flags;
	__u32 ring_size;
	__u64 ring_offset;
	__u64 reserved[6];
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
 * It precedes the ASN's first message, and is repeated after a loss.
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

#endif /* _UAPI_LINUX_REVERE_H */
