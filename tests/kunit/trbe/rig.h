/* SPDX-License-Identifier: GPL-2.0 */
/* The trace driver on a simulated CPU, with stand-ins for the perf core and the reader. */
#ifndef _TRBE_KUNIT_RIG_H
#define _TRBE_KUNIT_RIG_H

#include <kunit/test.h>

#include "cpu_sim.h"
#include "trace/options.h"
#include "trace/session.h"

#define RIG_PAGES	8
#define RIG_SIZE	(RIG_PAGES * PAGE_SIZE)

/* A run of trace, less its padding */
struct rig_digest {
	u64 bytes;
	u64 hash;
};

/**
 * struct rig - one test's world
 * @test: the test
 * @sim: the CPU
 * @cpu: the driver's state for it
 * @event: the perf event
 * @config: its options
 * @memory: the AUX pages, as the reader sees them
 * @ring: the same, as the driver does
 * @head: the perf core's aux_head
 * @tail: its aux_tail
 * @wakeup: its aux_wakeup
 * @watermark: its aux_watermark
 * @open: the driver has a record open
 * @unmapped: the AUX buffer is gone
 * @reader_due: the reader has been woken
 * @retry_due: the driver has started its timer
 * @records: with any trace
 * @gaps: records flagged as truncated
 * @in_gap: no trace has come since the last of those
 * @interrupts: taken
 * @announcements: hardware ID records
 * @hw_id: the last of those
 * @write_fault: TRBSR's syndrome for each write from now on, or 0
 * @dropped: the buffer unit has stopped while code was being traced
 * @written: by the buffer unit
 * @read: by the reader
 */
struct rig {
	struct kunit *test;
	struct cpu_sim sim;
	struct trbe_cpu cpu;
	struct perf_event event;
	struct ete_config config;
	u8 *memory;
	struct trbe_ring *ring;
	unsigned long head, tail, wakeup, watermark;
	bool open, unmapped, reader_due, retry_due, in_gap;
	unsigned int records, gaps, interrupts, announcements;
	u64 hw_id;
	u32 write_fault;
	bool dropped;
	struct rig_digest written, read;
};

extern const struct trbe_model_config rig_default_trbe;

int rig_init(struct kunit *test);
void rig_exit(struct kunit *test);

const char *rig_plug(struct rig *rig, struct cpu_sim_config config, bool allow_nvhe);
void rig_configure(struct rig *rig, struct perf_event_attr attr);
void rig_start(struct rig *rig);
void rig_stop(struct rig *rig);
void rig_run(struct rig *rig, unsigned int blocks);
void rig_run_to_interrupt(struct rig *rig, unsigned int latency);
void rig_interrupt(struct rig *rig);
void rig_retry(struct rig *rig);
void rig_read(struct rig *rig);
void rig_finish(struct rig *rig, unsigned int gaps);

#endif /* _TRBE_KUNIT_RIG_H */
