/* SPDX-License-Identifier: GPL-2.0 */
/*
 * System registers of the Embedded Trace Extension (FEAT_ETE) and of the trace
 * filter (FEAT_TRF). ETMv4 has the same fields in TRCCONFIGR and TRCIDRn.
 */
#ifndef _ARMSCOPE_ETE_REGS_H
#define _ARMSCOPE_ETE_REGS_H

#include <armscope/sysreg.h>

/* In ID_AA64DFR0_EL1 */
#define ETE_DFR0_TRACE_VERSION		GENMASK_ULL(7, 4)
#define ETE_DFR0_TRACE_FILTER		GENMASK_ULL(43, 40)

#define ETE_TRFCR_EL1			SYSREG_ENCODE(3, 0, 1, 2, 1)
#define ETE_TRFCR_EL2			SYSREG_ENCODE(3, 4, 1, 2, 1)
#define ETE_TRFCR_EL12			SYSREG_ENCODE(3, 5, 1, 2, 1)
#define   ETE_TRFCR_E0TRE		BIT_ULL(0)
#define   ETE_TRFCR_EXTRE		BIT_ULL(1)	/* the register's own EL */
#define   ETE_TRFCR_CX			BIT_ULL(3)	/* EL2 only */
#define   ETE_TRFCR_TS			GENMASK_ULL(6, 5)
#define     ETE_TS_VIRTUAL		1
#define     ETE_TS_GUEST_PHYSICAL	2
#define     ETE_TS_PHYSICAL		3

/* The encoding follows from the register's offset in the external view. */
#define ETE_REG(offset) \
	SYSREG_ENCODE(2, 1, ((offset) >> 9) & 7, ((offset) >> 2) & 15, ((offset) >> 6) & 7)

/* An event, as several registers hold one: a resource selector or a pair. */
#define ETE_EVENT			GENMASK_ULL(7, 0)
#define ETE_EVENT_SELECTOR		GENMASK_ULL(4, 0)
#define ETE_EVENT_PAIR			BIT_ULL(7)
#define ETE_EVENT_NEVER			0
#define ETE_EVENT_ALWAYS		1

#define ETE_TRCPRGCTLR			ETE_REG(0x004)
#define   ETE_TRCPRGCTLR_EN		BIT_ULL(0)

#define ETE_TRCSTATR			ETE_REG(0x00c)
#define   ETE_TRCSTATR_IDLE		BIT_ULL(0)
#define   ETE_TRCSTATR_PMSTABLE		BIT_ULL(1)

#define ETE_TRCCONFIGR			ETE_REG(0x010)
#define   ETE_TRCCONFIGR_RES1		BIT_ULL(0)
#define   ETE_TRCCONFIGR_BB		BIT_ULL(3)
#define   ETE_TRCCONFIGR_CCI		BIT_ULL(4)
#define   ETE_TRCCONFIGR_CID		BIT_ULL(6)
#define   ETE_TRCCONFIGR_VMID		BIT_ULL(7)
#define   ETE_TRCCONFIGR_TS		BIT_ULL(11)
#define   ETE_TRCCONFIGR_RS		BIT_ULL(12)
#define   ETE_TRCCONFIGR_QE		GENMASK_ULL(14, 13)
#define   ETE_TRCCONFIGR_VMIDOPT	BIT_ULL(15)

#define ETE_TRCAUXCTLR			ETE_REG(0x018)
#define ETE_TRCEVENTCTL0R		ETE_REG(0x020)	/* an event in each byte */

#define ETE_TRCEVENTCTL1R		ETE_REG(0x024)
#define   ETE_TRCEVENTCTL1R_INSTEN	GENMASK_ULL(3, 0)
#define   ETE_TRCEVENTCTL1R_ATB		BIT_ULL(11)	/* event 0 is a trigger */

#define ETE_TRCRSR			ETE_REG(0x028)
#define   ETE_TRCRSR_TA			BIT_ULL(12)

#define ETE_TRCSTALLCTLR		ETE_REG(0x02c)	/* with TRCIDR3.STALLCTL */
#define ETE_TRCTSCTLR			ETE_REG(0x030)	/* an event */

#define ETE_TRCSYNCPR			ETE_REG(0x034)
#define   ETE_TRCSYNCPR_PERIOD		GENMASK_ULL(4, 0)	/* log2 of bytes; 0 is off */
#define     ETE_SYNC_PERIOD_MIN		8
#define     ETE_SYNC_PERIOD_MAX		20

#define ETE_TRCCCCTLR			ETE_REG(0x038)
#define   ETE_TRCCCCTLR_THRESHOLD	GENMASK_ULL(11, 0)

#define ETE_TRCBBCTLR			ETE_REG(0x03c)
#define   ETE_TRCBBCTLR_RANGE		GENMASK_ULL(7, 0)
#define   ETE_TRCBBCTLR_INCLUDE		BIT_ULL(8)

#define ETE_TRCTRACEIDR			ETE_REG(0x040)
#define   ETE_TRCTRACEIDR_ID		GENMASK_ULL(6, 0)

#define ETE_TRCVICTLR			ETE_REG(0x080)
#define   ETE_TRCVICTLR_EVENT		GENMASK_ULL(7, 0)
#define   ETE_TRCVICTLR_SSSTATUS	BIT_ULL(9)
#define   ETE_TRCVICTLR_TRCRESET	BIT_ULL(10)
#define   ETE_TRCVICTLR_TRCERR		BIT_ULL(11)
/* A set bit excludes that EL. */
#define   ETE_TRCVICTLR_EXLEVEL_S	GENMASK_ULL(19, 16)
#define   ETE_TRCVICTLR_EXLEVEL_NS	GENMASK_ULL(22, 20)

/* One bit for each address range comparator */
#define ETE_TRCVIIECTLR			ETE_REG(0x084)
#define   ETE_TRCVIIECTLR_INCLUDE	GENMASK_ULL(7, 0)
#define   ETE_TRCVIIECTLR_EXCLUDE	GENMASK_ULL(23, 16)

/* One bit for each single address comparator */
#define ETE_TRCVISSCTLR			ETE_REG(0x088)
#define   ETE_TRCVISSCTLR_START		GENMASK_ULL(15, 0)
#define   ETE_TRCVISSCTLR_STOP		GENMASK_ULL(31, 16)

#define ETE_TRCVIPCSSCTLR		ETE_REG(0x08c)	/* with TRCIDR4.NUMPC */

#define ETE_TRCCNTRLDVR(n)		ETE_REG(0x140 + 4 * (n))
#define ETE_TRCCNTVR(n)			ETE_REG(0x160 + 4 * (n))
#define   ETE_TRCCNTVR_VALUE		GENMASK_ULL(15, 0)

#define ETE_TRCCNTCTLR(n)		ETE_REG(0x150 + 4 * (n))
#define   ETE_TRCCNTCTLR_CNTEVENT	GENMASK_ULL(7, 0)
#define   ETE_TRCCNTCTLR_RLDEVENT	GENMASK_ULL(15, 8)
#define   ETE_TRCCNTCTLR_RLDSELF	BIT_ULL(16)
#define   ETE_TRCCNTCTLR_CNTCHAIN	BIT_ULL(17)	/* odd counters only */

#define ETE_TRCIDR8			ETE_REG(0x180)	/* speculation depth */
#define ETE_TRCIDR9			ETE_REG(0x184)
#define ETE_TRCIDR10			ETE_REG(0x188)
#define ETE_TRCIDR11			ETE_REG(0x18c)
#define ETE_TRCIDR12			ETE_REG(0x190)
#define ETE_TRCIDR13			ETE_REG(0x194)
#define ETE_TRCIMSPEC0			ETE_REG(0x1c0)

#define ETE_TRCIDR0			ETE_REG(0x1e0)
#define   ETE_TRCIDR0_RES1		BIT_ULL(0)
#define   ETE_TRCIDR0_TRCBB		BIT_ULL(5)
#define   ETE_TRCIDR0_TRCCCI		BIT_ULL(7)
#define   ETE_TRCIDR0_RETSTACK		BIT_ULL(9)
#define   ETE_TRCIDR0_NUMEVENT		GENMASK_ULL(11, 10)	/* events - 1 */
#define   ETE_TRCIDR0_QSUPP		GENMASK_ULL(16, 15)
#define   ETE_TRCIDR0_TSMARK		BIT_ULL(23)
#define   ETE_TRCIDR0_TSSIZE		GENMASK_ULL(28, 24)	/* bytes */
#define   ETE_TRCIDR0_COMMOPT		BIT_ULL(29)
#define   ETE_TRCIDR0_COMMTRANS		BIT_ULL(30)

#define ETE_TRCIDR1			ETE_REG(0x1e4)
#define   ETE_TRCIDR1_ARCH_MINOR	GENMASK_ULL(7, 4)	/* all ones in ETE */
#define   ETE_TRCIDR1_ARCH_MAJOR	GENMASK_ULL(11, 8)	/* all ones in ETE */
#define   ETE_TRCIDR1_RES1		GENMASK_ULL(15, 12)

#define ETE_TRCIDR2			ETE_REG(0x1e8)
#define   ETE_TRCIDR2_IASIZE		GENMASK_ULL(4, 0)	/* bytes */
#define   ETE_TRCIDR2_CIDSIZE		GENMASK_ULL(9, 5)	/* bytes */
#define   ETE_TRCIDR2_VMIDSIZE		GENMASK_ULL(14, 10)	/* bytes */
#define   ETE_TRCIDR2_CCSIZE		GENMASK_ULL(28, 25)	/* bits - 12 */
#define   ETE_TRCIDR2_VMIDOPT		GENMASK_ULL(30, 29)
#define     ETE_VMIDOPT_CONTEXTIDR_EL2	2
#define   ETE_TRCIDR2_WFXMODE		BIT_ULL(31)		/* WFx are P0 */

#define ETE_TRCIDR3			ETE_REG(0x1ec)
#define   ETE_TRCIDR3_CCITMIN		GENMASK_ULL(11, 0)
#define   ETE_TRCIDR3_EXLEVEL_S		GENMASK_ULL(19, 16)
#define   ETE_TRCIDR3_EXLEVEL_NS	GENMASK_ULL(22, 20)
#define   ETE_TRCIDR3_TRCERR		BIT_ULL(24)
#define   ETE_TRCIDR3_SYNCPR		BIT_ULL(25)		/* the period is fixed */
#define   ETE_TRCIDR3_STALLCTL		BIT_ULL(26)

#define ETE_TRCIDR4			ETE_REG(0x1f0)
#define   ETE_TRCIDR4_NUMACPAIRS	GENMASK_ULL(3, 0)
#define   ETE_TRCIDR4_NUMPC		GENMASK_ULL(15, 12)
#define   ETE_TRCIDR4_NUMRSPAIR		GENMASK_ULL(19, 16)	/* pairs - 1; 0 is none */
#define   ETE_TRCIDR4_NUMSSCC		GENMASK_ULL(23, 20)
#define   ETE_TRCIDR4_NUMCIDC		GENMASK_ULL(27, 24)
#define   ETE_TRCIDR4_NUMVMIDC		GENMASK_ULL(31, 28)

#define ETE_TRCIDR5			ETE_REG(0x1f4)
#define   ETE_TRCIDR5_NUMEXTIN		GENMASK_ULL(8, 0)	/* all ones in ETE */
#define   ETE_TRCIDR5_NUMEXTINSEL	GENMASK_ULL(11, 9)
#define   ETE_TRCIDR5_TRACEIDSIZE	GENMASK_ULL(21, 16)
#define   ETE_TRCIDR5_ATBTRIG		BIT_ULL(22)
#define   ETE_TRCIDR5_NUMSEQSTATE	GENMASK_ULL(27, 25)
#define   ETE_TRCIDR5_NUMCNTR		GENMASK_ULL(30, 28)

#define ETE_TRCIDR6			ETE_REG(0x1f8)
#define ETE_TRCIDR7			ETE_REG(0x1fc)

/* Selectors 0 and 1 are the constants, and have no register. */
#define ETE_TRCRSCTLR(n)		ETE_REG(0x200 + 4 * (n))
#define   ETE_TRCRSCTLR_SELECT		GENMASK_ULL(15, 0)
#define   ETE_TRCRSCTLR_GROUP		GENMASK_ULL(19, 16)
#define     ETE_GROUP_EXTERNAL_INPUT	0
#define     ETE_GROUP_COUNTER		2
#define     ETE_GROUP_SINGLE_ADDRESS	4
#define     ETE_GROUP_ADDRESS_RANGE	5
#define     ETE_GROUP_CONTEXT_ID	6
#define     ETE_GROUP_VMID		7
#define   ETE_TRCRSCTLR_INV		BIT_ULL(20)
#define   ETE_TRCRSCTLR_PAIRINV		BIT_ULL(21)	/* even selectors only */

#define ETE_TRCOSLSR			ETE_REG(0x304)
#define   ETE_TRCOSLSR_OSLK		BIT_ULL(1)
#define   ETE_TRCOSLSR_OSLM_PE		BIT_ULL(4)	/* follows the CPU's OS Lock */

/* Comparators 2n and 2n + 1 make range n, which includes both ends. */
#define ETE_TRCACVR(n)			ETE_REG(0x400 + 8 * (n))
#define ETE_TRCACATR(n)			ETE_REG(0x480 + 8 * (n))
#define   ETE_TRCACATR_MATCH_CID	BIT_ULL(2)
#define   ETE_TRCACATR_MATCH_VMID	BIT_ULL(3)
/* A set bit excludes that EL. */
#define   ETE_TRCACATR_EXLEVEL_S	GENMASK_ULL(11, 8)
#define   ETE_TRCACATR_EXLEVEL_NS	GENMASK_ULL(14, 12)

/* The control registers have a bit for each byte that a comparison ignores. */
#define ETE_TRCCIDCVR(n)		ETE_REG(0x600 + 8 * (n))
#define ETE_TRCVMIDCVR(n)		ETE_REG(0x640 + 8 * (n))
#define ETE_TRCCIDCCTLR0		ETE_REG(0x680)
#define ETE_TRCVMIDCCTLR0		ETE_REG(0x688)

#define ETE_TRCCLAIMSET			ETE_REG(0xfa0)
#define ETE_TRCCLAIMCLR			ETE_REG(0xfa4)
#define   ETE_CLAIM_EXTERNAL		BIT_ULL(0)
#define   ETE_CLAIM_SELF_HOSTED		BIT_ULL(1)

#define ETE_TRCAUTHSTATUS		ETE_REG(0xfb8)
#define   ETE_TRCAUTHSTATUS_NSNID	GENMASK_ULL(3, 2)
#define     ETE_AUTH_ENABLED		3

#define ETE_TRCDEVARCH			ETE_REG(0xfbc)
#define   ETE_TRCDEVARCH_ARCHID		GENMASK_ULL(15, 0)
#define     ETE_ARCHID			0x5a13
#define   ETE_TRCDEVARCH_REVISION	GENMASK_ULL(19, 16)
#define   ETE_TRCDEVARCH_PRESENT	BIT_ULL(20)
#define   ETE_TRCDEVARCH_ARCHITECT	GENMASK_ULL(31, 21)
#define     ETE_ARCHITECT_ARM		0x23b

#define ETE_TRCDEVID			ETE_REG(0xfc8)

#endif /* _ARMSCOPE_ETE_REGS_H */
