/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ARM_TRBE_SESSION_H
#define _ARM_TRBE_SESSION_H

#include <linux/irqreturn.h>

#include "cpu.h"

void trbe_session_init(struct trbe_cpu *cpu);
int trbe_session_start(struct trbe_cpu *cpu, struct perf_event *event);
void trbe_session_stop(struct trbe_cpu *cpu);
irqreturn_t trbe_session_interrupt(int irq, void *data);

enum trbe_outcome trbe_session_end_record(struct trbe_cpu *cpu, bool lost);
void trbe_session_continue(struct trbe_cpu *cpu);

#if IS_ENABLED(CONFIG_KUNIT)
void trbe_session_retry_later(struct trbe_cpu *cpu);
#endif

#endif /* _ARM_TRBE_SESSION_H */
