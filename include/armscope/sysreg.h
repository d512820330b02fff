/* SPDX-License-Identifier: GPL-2.0 */
/* How the CPU units' headers name an AArch64 system register. */
#ifndef _ARMSCOPE_SYSREG_H
#define _ARMSCOPE_SYSREG_H

#include <armscope/base.h>

/*
 * The operand bits of an MRS or MSR instruction. The assembler can evaluate
 * this, so the kernel's read_sysreg_s() and write_sysreg_s() take it as it is.
 */
#define SYSREG_ENCODE(op0, op1, crn, crm, op2) \
	(((op0) << 19) | ((op1) << 16) | ((crn) << 12) | ((crm) << 8) | ((op2) << 5))

#define SYSREG_OP0		GENMASK(20, 19)
#define SYSREG_OP1		GENMASK(18, 16)
#define SYSREG_CRN		GENMASK(15, 12)
#define SYSREG_CRM		GENMASK(11, 8)
#define SYSREG_OP2		GENMASK(7, 5)

#endif /* _ARMSCOPE_SYSREG_H */
