/* SPDX-License-Identifier: GPL-2.0 */
/* The calls that patches/cpu-units.patch adds to QEMU's own files. */
#ifndef _LAB_CPU_HOOKS_H
#define _LAB_CPU_HOOKS_H

#include "cpu.h"
#include "tcg/tcg.h"

struct DisasContext;

/* Set in blocks that report their branches. Other blocks run at full speed. */
FIELD(TBFLAG_A64, LAB_TRACED, 63, 1)

void lab_cpu_realize(struct ArchCPU *cpu);
void lab_cpu_reset(struct ArchCPU *cpu);
void lab_cpus_connect(DeviceState *gic, int first_ppi_input, void *fdt);

void lab_cpu_exec_enter(CPUState *cs);
void lab_cpu_exec_exit(CPUState *cs);
void lab_cpu_wait_retired(CPUARMState *env);
void lab_cpu_firmware_call(CPUARMState *env);
void lab_cpu_take_exception(CPUARMState *env);
void lab_cpu_enter_handler(CPUARMState *env);

void lab_translate_init(void);
TCGv_i64 lab_gen_before_insn(struct DisasContext *s, TCGv_i64 pc);
void lab_gen_after_insn(struct DisasContext *s, TCGv_i64 insn_pc);
void lab_gen_goto(struct DisasContext *s, int slot, int64_t offset);

#endif /* _LAB_CPU_HOOKS_H */
