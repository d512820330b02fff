/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The packets of an ETE trace, by their first byte. ETMv4 instruction trace
 * has the same ones. Payloads are little-endian.
 */
#ifndef _ARMSCOPE_ETE_PACKETS_H
#define _ARMSCOPE_ETE_PACKETS_H

#include <armscope/base.h>

/* Fields of variable length have seven bits a byte, and this bit if more follow. */
#define ETE_MORE			0x80

/* Alignment synchronization: eleven zero bytes, then the end byte */
#define ETE_PKT_EXTENSION		0x00
#define   ETE_ASYNC_SIZE		12
#define   ETE_ASYNC_END			0x80
#define   ETE_EXTENSION_DISCARD		0x03
#define   ETE_EXTENSION_OVERFLOW	0x05

/* The second byte lists the fields that follow. */
#define ETE_PKT_TRACE_INFO		0x01
#define   ETE_INFO_HAS_INFO		BIT(0)
#define   ETE_INFO_HAS_KEY		BIT(1)
#define   ETE_INFO_HAS_SPEC		BIT(2)
#define   ETE_INFO_HAS_THRESHOLD	BIT(3)
#define   ETE_INFO_HAS_EXTENSION	BIT(4)
#define   ETE_INFO_CYCLE_COUNTING	BIT(0)	/* in the INFO field */

/* Replaces the low bits of the last timestamp. A ninth byte has eight bits. */
#define ETE_PKT_TIMESTAMP		0x02
#define ETE_PKT_TIMESTAMP_CYCLES	0x03
#define   ETE_TIMESTAMP_MAX_BYTES	9

#define ETE_PKT_TRACE_ON		0x04

/* One byte follows, then the preferred return address as an address packet. */
#define ETE_PKT_EXCEPTION		0x06
#define   ETE_EXCEPTION_ADDRESS		BIT(0)
#define   ETE_EXCEPTION_TYPE		GENMASK(5, 1)
#define   ETE_EXCEPTION_AT_TARGET	BIT(6)

enum ete_exception {
	ETE_EXCEPTION_RESET		= 0,
	ETE_EXCEPTION_DEBUG_HALT	= 1,
	ETE_EXCEPTION_CALL		= 2,
	ETE_EXCEPTION_TRAP		= 3,
	ETE_EXCEPTION_SYSTEM_ERROR	= 4,
	ETE_EXCEPTION_INST_DEBUG	= 6,
	ETE_EXCEPTION_DATA_DEBUG	= 7,
	ETE_EXCEPTION_ALIGNMENT		= 10,
	ETE_EXCEPTION_INST_FAULT	= 11,
	ETE_EXCEPTION_DATA_FAULT	= 12,
	ETE_EXCEPTION_IRQ		= 14,
	ETE_EXCEPTION_FIQ		= 15,
	ETE_EXCEPTION_TRANSACTION_FAIL	= 24,
};

#define ETE_PKT_EXCEPTION_RETURN	0x07	/* ETMv4 only */
#define ETE_PKT_INSTRUMENTATION		0x09
#define   ETE_INSTRUMENTATION_SIZE	10
#define ETE_PKT_TRANSACTION_START	0x0a
#define ETE_PKT_TRANSACTION_COMMIT	0x0b

/* Cycle counts are given less the threshold. */
#define ETE_PKT_CYCLES_F2		0x0c	/* in the next byte's low 4 bits */
#define ETE_PKT_CYCLES_F1		0x0e	/* in a field of variable length */
#define ETE_PKT_CYCLES_UNKNOWN		0x0f
#define ETE_PKT_CYCLES_F3		0x10	/* in the low 2 bits */

/* These resolve speculation. Some carry atoms and a count in their low bits. */
#define ETE_PKT_COMMIT			0x2d
#define ETE_PKT_CANCEL_F1		0x2e
#define ETE_PKT_MISPREDICT		0x30
#define ETE_PKT_CANCEL_F2		0x34
#define ETE_PKT_CANCEL_F3		0x38

#define ETE_PKT_IGNORE			0x70
#define ETE_PKT_EVENT			0x70	/* events in the low 4 bits */

/* The payload is one byte, then the VMID and the context ID if it says so. */
#define ETE_PKT_CONTEXT_SAME		0x80
#define ETE_PKT_CONTEXT			0x81
#define   ETE_CONTEXT_EL		GENMASK(1, 0)
#define   ETE_CONTEXT_AARCH64		BIT(4)
#define   ETE_CONTEXT_NON_SECURE	BIT(5)
#define   ETE_CONTEXT_HAS_VMID		BIT(6)
#define   ETE_CONTEXT_HAS_CID		BIT(7)

#define ETE_PKT_TIMESTAMP_MARKER	0x88

/*
 * Each address enters a history, which Trace Info clears, and bits that a
 * packet leaves out are those of the newest entry. The first byte has bits 8:2.
 * The second has bits 16:9 in a short address, and bits 15:9 in a long one.
 */
#define ETE_ADDRESS_HISTORY		3
#define ETE_PKT_ADDRESS_CONTEXT_32	0x82
#define ETE_PKT_ADDRESS_CONTEXT_64	0x85
#define ETE_PKT_ADDRESS_MATCH		0x90	/* the entry in the low 2 bits */
#define ETE_PKT_ADDRESS_SHORT		0x95
#define ETE_PKT_ADDRESS_32		0x9a
#define ETE_PKT_ADDRESS_64		0x9d
/* Added to the header for T32 code, where the bytes have bits 7:1 and 15:8. */
#define   ETE_ADDRESS_T32		1

/* An address in the form that the low 4 bits give, then a count of instructions */
#define ETE_PKT_Q			0xa0
#define ETE_PKT_Q_COUNT_ONLY		0xac
#define ETE_PKT_Q_EMPTY			0xaf

/* The address of a taken branch, in place of the atoms up to it */
#define ETE_PKT_SOURCE_MATCH		0xb0
#define ETE_PKT_SOURCE_SHORT		0xb4
#define ETE_PKT_SOURCE_32		0xb6
#define ETE_PKT_SOURCE_64		0xb8

/*
 * Atoms, oldest first: E for a P0 instruction that was taken, N for one that
 * was not. Formats 1 to 3 hold that many in their low bits, the oldest in bit 0.
 */
#define ETE_PKT_ATOM_F1			0xf6
#define ETE_PKT_ATOM_F2			0xd8
#define ETE_PKT_ATOM_F3			0xf8
#define ETE_PKT_ATOM_F4_NEEE		0xdc
#define ETE_PKT_ATOM_F4_NNNN		0xdd
#define ETE_PKT_ATOM_F4_NENE		0xde
#define ETE_PKT_ATOM_F4_ENEN		0xdf
#define ETE_PKT_ATOM_F5_NEEEE		0xf5
#define ETE_PKT_ATOM_F5_NNNNN		0xd5
#define ETE_PKT_ATOM_F5_NENEN		0xd6
#define ETE_PKT_ATOM_F5_ENENE		0xd7

/* A run of E atoms, its length less the minimum in the low bits, then one more atom */
#define ETE_PKT_ATOM_F6			0xc0
#define   ETE_ATOM_F6_ENDS_WITH_N	BIT(5)
#define   ETE_ATOM_F6_MIN_RUN		3
#define   ETE_ATOM_F6_MAX_RUN		23

#endif /* _ARMSCOPE_ETE_PACKETS_H */
