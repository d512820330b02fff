/* SPDX-License-Identifier: GPL-2.0 */
/* System registers of the Trace Buffer Extension (FEAT_TRBE). */
#ifndef _ARMSCOPE_TRBE_REGS_H
#define _ARMSCOPE_TRBE_REGS_H

#include <armscope/sysreg.h>

/* In ID_AA64DFR0_EL1 */
#define TRBE_DFR0_VERSION		GENMASK_ULL(47, 44)

/* In MDCR_EL2: who owns the buffer */
#define TRBE_MDCR_E2TB			GENMASK_ULL(25, 24)
#define   TRBE_E2TB_EL2			0
#define   TRBE_E2TB_EL1_TRAPPED		2
#define   TRBE_E2TB_EL1			3

#define TRBE_REG(op2)			SYSREG_ENCODE(3, 0, 9, 11, op2)

#define TRBE_TRBLIMITR			TRBE_REG(0)
#define   TRBE_TRBLIMITR_E		BIT_ULL(0)
#define   TRBE_TRBLIMITR_FM		GENMASK_ULL(2, 1)
#define     TRBE_FM_FILL		0	/* stop and interrupt */
#define     TRBE_FM_WRAP		1	/* interrupt and go on */
#define     TRBE_FM_CIRCULAR		3
#define   TRBE_TRBLIMITR_TM		GENMASK_ULL(4, 3)
#define     TRBE_TM_STOP		0	/* stop and interrupt */
#define     TRBE_TM_IRQ			1	/* interrupt and go on */
#define     TRBE_TM_IGNORE		3
#define   TRBE_TRBLIMITR_NVM		BIT_ULL(5)
#define   TRBE_TRBLIMITR_LIMIT		GENMASK_ULL(63, 12)

#define TRBE_TRBPTR			TRBE_REG(1)

#define TRBE_TRBBASER			TRBE_REG(2)
#define   TRBE_TRBBASER_BASE		GENMASK_ULL(63, 12)

#define TRBE_TRBSR			TRBE_REG(3)
#define   TRBE_TRBSR_MSS		GENMASK_ULL(15, 0)
#define   TRBE_TRBSR_BSC		GENMASK_ULL(5, 0)	/* with TRBE_EC_BUFFER */
#define     TRBE_BSC_RUNNING		0
#define     TRBE_BSC_FULL		1
#define     TRBE_BSC_TRIGGER		2
#define   TRBE_TRBSR_FSC		GENMASK_ULL(5, 0)	/* with an abort */
#define     TRBE_FSC_TRANSLATION(level)	(0x04 + (level))
#define     TRBE_FSC_ACCESS_FLAG(level)	(0x08 + (level))
#define     TRBE_FSC_PERMISSION(level)	(0x0c + (level))
#define     TRBE_FSC_EXTERNAL		0x10
#define     TRBE_FSC_ALIGNMENT		0x21
#define   TRBE_TRBSR_S			BIT_ULL(17)
#define   TRBE_TRBSR_EA			BIT_ULL(18)
#define   TRBE_TRBSR_WRAP		BIT_ULL(20)
#define   TRBE_TRBSR_TRG		BIT_ULL(21)
#define   TRBE_TRBSR_IRQ		BIT_ULL(22)
#define   TRBE_TRBSR_EC			GENMASK_ULL(31, 26)
#define     TRBE_EC_BUFFER		0x00
#define     TRBE_EC_STAGE1_FAULT	0x24
#define     TRBE_EC_STAGE2_FAULT	0x25

#define TRBE_TRBMAR			TRBE_REG(4)
#define   TRBE_TRBMAR_ATTR		GENMASK_ULL(7, 0)	/* as in MAIR_ELx */
#define   TRBE_TRBMAR_SH		GENMASK_ULL(9, 8)
#define     TRBE_SH_NONE		0
#define     TRBE_SH_OUTER		2
#define     TRBE_SH_INNER		3

#define TRBE_TRBTRG			TRBE_REG(6)
#define   TRBE_TRBTRG_COUNT		GENMASK_ULL(31, 0)

#define TRBE_TRBIDR			TRBE_REG(7)
#define   TRBE_TRBIDR_ALIGN		GENMASK_ULL(3, 0)	/* log2 of bytes */
#define   TRBE_TRBIDR_P			BIT_ULL(4)		/* owned by a higher EL */
#define   TRBE_TRBIDR_F			BIT_ULL(5)		/* updates page flags */

#endif /* _ARMSCOPE_TRBE_REGS_H */
