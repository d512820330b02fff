// SPDX-License-Identifier: GPL-2.0
/*
 * Tracing one perf event on one CPU, as a series of AUX records.
 *
 * perf's decoder starts afresh at each record, so each is one run of the trace
 * unit, from its opening sync. The buffer unit interrupts at a watermark and
 * goes on collecting; the handler ends the record and begins the next. Trace
 * is lost only if the unit reaches data that the reader has not taken yet.
 */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <kunit/static_stub.h>
#include <kunit/visibility.h>
#include <linux/export.h>
#include <linux/printk.h>
#include <linux/smp.h>

#include "session.h"

/* Nothing tells a driver that the reader has made room. */
#define TRBE_RETRY_NS		NSEC_PER_MSEC

VISIBLE_IF_KUNIT void trbe_session_retry_later(struct trbe_cpu *cpu)
{
	KUNIT_STATIC_STUB_REDIRECT(trbe_session_retry_later, cpu);
	hrtimer_start(&cpu->retry, TRBE_RETRY_NS, HRTIMER_MODE_REL_PINNED_HARD);
}
EXPORT_SYMBOL_IF_KUNIT(trbe_session_retry_later);

/**
 * trbe_session_end_record() - stop both units and deliver their trace
 * @cpu: this CPU's state, with the units running
 * @lost: flag a gap after it, even if the units report none
 *
 * Return: what the buffer unit reported.
 */
enum trbe_outcome trbe_session_end_record(struct trbe_cpu *cpu, bool lost)
{
	struct trbe_ring *ring = cpu->ring;
	enum trbe_outcome outcome;
	unsigned long size;
	u8 *end;

	if (unlikely(!ete_disable(&cpu->ete))) {
		pr_err_ratelimited("CPU %d's trace unit does not stop\n", raw_smp_processor_id());
		lost = true;
	}
	outcome = trbe_disable(&cpu->window, &end);
	cpu->ring = NULL;

	size = trbe_ring_seal(ring, &cpu->handle, &cpu->trbe, end);
	trbe_ring_end(ring, &cpu->handle, size, lost || outcome != TRBE_COMPLETE);
	return outcome;
}

/* Returns false if the event has no buffer. Any other obstacle is a gap, and is retried. */
static bool trbe_session_begin_record(struct trbe_cpu *cpu)
{
	const struct ete_config *config = cpu->event->pmu_private;
	struct trbe_ring *ring = trbe_ring_begin(&cpu->handle, cpu->event);

	if (unlikely(!ring))
		return false;

	if (unlikely(!cpu->usable || !ete_supports(&cpu->ete, config) ||
		     !trbe_ring_window(ring, &cpu->handle, &cpu->trbe, &cpu->window))) {
		trbe_ring_end(ring, &cpu->handle, 0, true);
		trbe_session_retry_later(cpu);
		return true;
	}

	cpu->ring = ring;
	trbe_enable(&cpu->window);
	if (unlikely(!ete_enable(&cpu->ete, config))) {
		pr_err_ratelimited("CPU %d's trace unit does not start\n", raw_smp_processor_id());
		trbe_session_end_record(cpu, true);
		trbe_session_retry_later(cpu);
	}
	return true;
}

/**
 * trbe_session_continue() - begin the started event's next record
 * @cpu: this CPU's state, with the units stopped
 */
void trbe_session_continue(struct trbe_cpu *cpu)
{
	if (!trbe_session_begin_record(cpu))
		trbe_session_retry_later(cpu);
}
EXPORT_SYMBOL_IF_KUNIT(trbe_session_continue);

static enum hrtimer_restart trbe_session_retry(struct hrtimer *timer)
{
	trbe_session_continue(container_of(timer, struct trbe_cpu, retry));
	return HRTIMER_NORESTART;
}

void trbe_session_init(struct trbe_cpu *cpu)
{
	hrtimer_init(&cpu->retry, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	cpu->retry.function = trbe_session_retry;
}
EXPORT_SYMBOL_IF_KUNIT(trbe_session_init);

/**
 * trbe_session_start() - trace this CPU for an event
 * @cpu: this CPU's state
 * @event: the event
 *
 * Return: 0, -EBUSY if another event has the CPU, or -ENOBUFS without an AUX buffer.
 */
int trbe_session_start(struct trbe_cpu *cpu, struct perf_event *event)
{
	if (unlikely(cpu->event))
		return -EBUSY;

	cpu->event = event;
	if (likely(trbe_session_begin_record(cpu)))
		return 0;

	cpu->event = NULL;
	return -ENOBUFS;
}
EXPORT_SYMBOL_IF_KUNIT(trbe_session_start);

/**
 * trbe_session_stop() - undo trbe_session_start(), and deliver the trace
 * @cpu: this CPU's state
 */
void trbe_session_stop(struct trbe_cpu *cpu)
{
	/* The timer is pinned here and interrupts are off, so it is not running. */
	if (likely(cpu->ring))
		trbe_session_end_record(cpu, false);
	else
		hrtimer_try_to_cancel(&cpu->retry);
	cpu->event = NULL;
}
EXPORT_SYMBOL_IF_KUNIT(trbe_session_stop);

/**
 * trbe_session_interrupt() - handle the buffer unit's interrupt
 * @irq: unused
 * @data: this CPU's struct trbe_cpu
 *
 * Return: IRQ_NONE if a context switch has dealt with its cause already.
 */
irqreturn_t trbe_session_interrupt(int irq, void *data)
{
	struct trbe_cpu *cpu = data;

	if (!cpu->ring || !trbe_interrupt_pending())
		return IRQ_NONE;

	/* A fault that lasts must not turn into a storm of interrupts. */
	if (trbe_session_end_record(cpu, false) == TRBE_FAULTED)
		trbe_session_retry_later(cpu);
	else
		trbe_session_continue(cpu);
	return IRQ_HANDLED;
}
EXPORT_SYMBOL_IF_KUNIT(trbe_session_interrupt);
