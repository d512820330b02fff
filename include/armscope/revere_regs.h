/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Revere v3 registers, as far as Arm has published them. All are 64 bits wide
 * and in BAR0. What we had to define ourselves is in revere_impl.h.
 */
#ifndef _ARMSCOPE_REVERE_REGS_H
#define _ARMSCOPE_REVERE_REGS_H

#include <armscope/base.h>

#define REVERE_PCI_VENDOR			0x13b5
#define REVERE_PCI_DEVICE_PF			0xff81

/* Function 0 is the PF. */
#define REVERE_PF				0

/* The management page, at the start of BAR0 */

#define REVERE_IDR				0x0000
#define   REVERE_IDR_MIN_LOG2_MSG_LENGTH	GENMASK_ULL(31, 28)
#define   REVERE_IDR_MAX_LOG2_MSG_LENGTH	GENMASK_ULL(27, 24)
#define   REVERE_IDR_MAX_LOG2_SIZE		GENMASK_ULL(23, 19)
#define   REVERE_IDR_ASN_PROF			BIT_ULL(18)
#define   REVERE_IDR_TRACING			BIT_ULL(17)
#define   REVERE_IDR_AMI_TYPE			GENMASK_ULL(16, 12)
#define     REVERE_IDR_AMI_TYPE_A1		0
#define     REVERE_IDR_AMI_TYPE_A2		1
#define     REVERE_IDR_AMI_TYPE_B		2
#define   REVERE_IDR_NUM_RX_AMS_M1		GENMASK_ULL(11, 6)
#define   REVERE_IDR_NUM_TX_AMS_M1		GENMASK_ULL(5, 0)

#define REVERE_AIDR				0x0008
#define   REVERE_AIDR_MAJOR			GENMASK_ULL(7, 4)
#define   REVERE_AIDR_MINOR			GENMASK_ULL(3, 0)
#define REVERE_ARCH_MAJOR			3

#define REVERE_IIDR				0x0010

#define REVERE_CR				0x0018
#define   REVERE_CR_ASN_PROF_EN			BIT_ULL(18)
#define   REVERE_CR_TRACE_EN			BIT_ULL(17)
#define   REVERE_CR_VF_TRACE_EN			BIT_ULL(1)	/* PF only */
#define   REVERE_CR_AMU_EN			BIT_ULL(0)	/* PF only */

#define REVERE_SR				0x0020
#define   REVERE_SR_ERROR_STATE			GENMASK_ULL(15, 0)

#define REVERE_MGT_RX_VECTOR			0x0028
#define   REVERE_MGT_RX_VECTOR_NUMBER		GENMASK_ULL(30, 0)
#define REVERE_MGT_TX_VECTOR			0x0030
#define   REVERE_MGT_TX_VECTOR_NUMBER		GENMASK_ULL(10, 0)

#define REVERE_MGT_RX_IRQ_CTRL			0x0040
#define REVERE_MGT_TX_IRQ_CTRL			0x0048
#define   REVERE_MGT_IRQ_ENABLE			BIT_ULL(0)

#define REVERE_MGT_TRACE_RX_CTRL		0x0050
#define   REVERE_MGT_TRACE_OVERWRITE		BIT_ULL(0)	/* RX_MODE */

#define REVERE_ERR_IRQ_CTRL			0x0058
#define   REVERE_ERR_IRQ_ENABLE			BIT_ULL(63)
#define   REVERE_ERR_IRQ_VECTOR			GENMASK_ULL(30, 0)

/* Indexed by enum revere_mgt_ring. */
#define REVERE_MSK_BASE_PTR(ring)		(0x0060 + 0x10 * (ring))
#define REVERE_MSK_CTRL(ring)			(0x0068 + 0x10 * (ring))
#define   REVERE_MSK_THRESHOLD			GENMASK_ULL(12, 9)
#define   REVERE_MSK_LOG2_MSG_LENGTH		GENMASK_ULL(8, 5)	/* read-only */
#define   REVERE_MSK_LOG2_SIZE			GENMASK_ULL(4, 0)

/* The trace ring's place in this array is inferred: see revere_impl.h. */
enum revere_mgt_ring {
	REVERE_MGT_COMMAND,
	REVERE_MGT_RESPONSE,
	REVERE_MGT_EXCEPTION,
	REVERE_MGT_TRACE,
	REVERE_MGT_RINGS
};

/* The management rings' digests and indices, laid out like an AMI-SW page. */
#define REVERE_MGT_AMI				0x1000
#define   REVERE_AMS_COMMAND			0	/* TX */
#define   REVERE_AMS_RESPONSE			0	/* RX */
#define   REVERE_AMS_EXCEPTION			1	/* RX */
#define   REVERE_AMS_TRACE			2	/* RX */

/* An AMI-SW page */

#define REVERE_AMI_SW_PAGE0			0x10000
#define REVERE_AMI_REGS_SIZE			0x1000
#define REVERE_MAX_AMS				64

#define REVERE_TX_DIGEST			0x000
#define REVERE_TX_DIGEST_MASK			0x008
#define REVERE_TX_READ_INDEX(ams)		(0x400 + 8 * (ams))	/* device */
#define REVERE_TX_WRITE_INDEX(ams)		(0x600 + 8 * (ams))	/* software */
#define REVERE_RX_DIGEST			0x800
#define REVERE_RX_DIGEST_MASK			0x808
#define REVERE_RX_READ_INDEX(ams)		(0xc00 + 8 * (ams))	/* software */
#define REVERE_RX_WRITE_INDEX(ams)		(0xe00 + 8 * (ams))	/* device */

/* Every LOG2_MSG_LENGTH counts doublewords. */
#define REVERE_MSG_BYTES(log2_msg_length)	(8U << (log2_msg_length))

/* Values of REVERE_SR_ERROR_STATE */
enum revere_error {
	REVERE_ERROR_NONE			= 0x0,
	REVERE_ERROR_COMMAND_FAULT		= 0x1,
	REVERE_ERROR_RESPONSE_FAULT		= 0x2,
	REVERE_ERROR_EXCEPTION_FAULT		= 0x3,
	REVERE_ERROR_TRACE_FAULT		= 0x4,
	REVERE_ERROR_RESPONSE_FULL		= 0x5,
	REVERE_ERROR_EXCEPTION_FULL		= 0x6,
	REVERE_ERROR_BAD_COMMAND		= 0x7,
	REVERE_ERROR_MGT_TYPEB_FAULT		= 0x8,
	REVERE_ERROR_AMI_TYPEB_FAULT		= 0x9,
	REVERE_ERROR_PROF_TABLE_FAULT		= 0xa,
	REVERE_ERROR_FIRST_IMPDEF		= 0x1000,
};

#endif /* _ARMSCOPE_REVERE_REGS_H */
