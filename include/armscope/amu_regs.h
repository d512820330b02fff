/* SPDX-License-Identifier: GPL-2.0 */
/* System registers of the CPU's Activity Monitors Unit (FEAT_AMUv1, v1p1). */
#ifndef _ARMSCOPE_AMU_REGS_H
#define _ARMSCOPE_AMU_REGS_H

#include <armscope/sysreg.h>

/* In ID_AA64PFR0_EL1 */
#define AMU_PFR0_VERSION		GENMASK_ULL(47, 44)
#define AMU_VERSION_V1			1
#define AMU_VERSION_V1P1		2

/* Group 0 holds the fixed counters, group 1 the auxiliary ones. */
#define AMU_FIXED_COUNTERS		4
#define AMU_MAX_AUX_COUNTERS		16

#define AMU_COUNTER_CPU_CYCLES		0
#define AMU_COUNTER_CONST_CYCLES	1
#define AMU_COUNTER_INST_RETIRED	2
#define AMU_COUNTER_MEM_STALL		3

/* Event numbers, shared with the PMU */
#define AMU_EVENT_INST_RETIRED		0x0008
#define AMU_EVENT_EXC_TAKEN		0x0009
#define AMU_EVENT_CPU_CYCLES		0x0011
#define AMU_EVENT_MEM_ACCESS		0x0013
#define AMU_EVENT_BR_RETIRED		0x0021
#define AMU_EVENT_CONST_CYCLES		0x4004
#define AMU_EVENT_MEM_STALL		0x4005

#define AMU_REG(crm, op2)		SYSREG_ENCODE(3, 3, 13, crm, op2)
#define AMU_ARRAY_REG(op1, crm, n)	(SYSREG_ENCODE(3, op1, 13, crm, 0) + ((n) << 5))

#define AMU_AMCR			AMU_REG(2, 0)
#define   AMU_AMCR_HDBG			BIT_ULL(10)
#define   AMU_AMCR_CG1RZ		BIT_ULL(17)		/* v1p1 */

#define AMU_AMCFGR			AMU_REG(2, 1)
#define   AMU_AMCFGR_N			GENMASK_ULL(7, 0)	/* counters - 1 */
#define   AMU_AMCFGR_SIZE		GENMASK_ULL(13, 8)	/* bits - 1 */
#define   AMU_AMCFGR_HDBG		BIT_ULL(24)
#define   AMU_AMCFGR_NCG		GENMASK_ULL(31, 28)	/* groups - 1 */

#define AMU_AMCGCR			AMU_REG(2, 2)
#define   AMU_AMCGCR_CG0NC		GENMASK_ULL(7, 0)
#define   AMU_AMCGCR_CG1NC		GENMASK_ULL(15, 8)

#define AMU_AMUSERENR			AMU_REG(2, 3)
#define   AMU_AMUSERENR_EN		BIT_ULL(0)

#define AMU_AMCG1IDR			AMU_REG(2, 6)		/* v1p1 */
#define   AMU_AMCG1IDR_PRESENT		GENMASK_ULL(15, 0)
#define   AMU_AMCG1IDR_HAS_OFFSET	GENMASK_ULL(31, 16)

/* One bit for each counter of the group */
#define AMU_AMCNTENCLR0			AMU_REG(2, 4)
#define AMU_AMCNTENSET0			AMU_REG(2, 5)
#define AMU_AMCNTENCLR1			AMU_REG(3, 0)
#define AMU_AMCNTENSET1			AMU_REG(3, 1)

#define AMU_AMEVCNTR0(n)		AMU_ARRAY_REG(3, 4, n)
#define AMU_AMEVTYPER0(n)		AMU_ARRAY_REG(3, 6, n)
#define AMU_AMEVCNTR1(n)		AMU_ARRAY_REG(3, 12, n)
#define AMU_AMEVTYPER1(n)		AMU_ARRAY_REG(3, 14, n)
#define   AMU_AMEVTYPER_EVENT		GENMASK_ULL(15, 0)

/* Virtual offsets: v1p1, EL2 only, none for the constant counter */
#define AMU_AMEVCNTVOFF0(n)		AMU_ARRAY_REG(4, 8, n)
#define AMU_AMEVCNTVOFF1(n)		AMU_ARRAY_REG(4, 10, n)

#endif /* _ARMSCOPE_AMU_REGS_H */
