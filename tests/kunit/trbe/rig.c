// SPDX-License-Identifier: GPL-2.0
/*
 * Besides what a test asks, every record must start with a sync, no write may
 * touch unread trace, and the reader must get exactly what the unit wrote.
 */

#include <kunit/static_stub.h>
#include <linux/circ_buf.h>
#include <linux/module.h>

#include <armscope/ete_packets.h>

#include "rig.h"
#include "trace/access.h"

#define BLOCKS_AT_A_TIME	64

const struct trbe_model_config rig_default_trbe = { .align = 6 };

static struct rig *this_rig(void)
{
	return kunit_get_current_test()->priv;
}

static void digest(struct rig_digest *sum, u8 byte)
{
	if (byte == ETE_PKT_IGNORE)
		return;
	sum->bytes++;
	sum->hash = sum->hash * 1000003 + byte;
}

static bool rig_access(enum cpu_op op, u32 reg, u64 *value)
{
	cpu_sim_access(&this_rig()->sim, op, reg, value);
	return true;
}

static u32 rig_write_trace(struct cpu_host *host, u64 address, bool physical,
			   const u8 *data, size_t size)
{
	struct rig *rig = this_rig();
	unsigned long offset = address - (unsigned long)rig->ring->data;
	unsigned long ahead = (offset - rig->head) % RIG_SIZE;
	size_t i;

	if (rig->write_fault)
		return rig->write_fault;

	if (!rig->open || physical || offset + size > 2 * RIG_SIZE ||
	    ahead + size > CIRC_SPACE(rig->head, rig->tail, RIG_SIZE)) {
		host->violation(host, "rig", 0, "write outside the free part of the ring");
		return 0;
	}

	memcpy(rig->ring->data + offset, data, size);
	for (i = 0; i < size; i++)
		digest(&rig->written, data[i]);
	return 0;
}

static void *rig_aux_begin(struct perf_output_handle *handle, struct perf_event *event)
{
	struct rig *rig = this_rig();

	KUNIT_EXPECT_FALSE(rig->test, rig->open);
	if (rig->unmapped)
		return NULL;

	*handle = (struct perf_output_handle) {
		.event = event,
		.head = rig->head,
		.size = CIRC_SPACE(rig->head, rig->tail, RIG_SIZE),
		.wakeup = rig->wakeup + rig->watermark,
	};
	KUNIT_EXPECT_NE_MSG(rig->test, handle->size, 0, "the core would disable the event");
	rig->open = true;
	return rig->ring;
}

static bool starts_with_sync(const struct rig *rig)
{
	unsigned long at = rig->head;
	unsigned int i;

	/* Only a change of alignment excuses padding here. */
	if (!IS_ALIGNED(at, rig->cpu.trbe.align))
		while (rig->memory[at % RIG_SIZE] == ETE_PKT_IGNORE)
			at++;

	for (i = 0; i < ETE_ASYNC_SIZE - 1; i++)
		if (rig->memory[at++ % RIG_SIZE])
			return false;
	return rig->memory[at % RIG_SIZE] == ETE_ASYNC_END;
}

static void rig_aux_end(struct perf_output_handle *handle, unsigned long size)
{
	struct rig *rig = this_rig();

	KUNIT_EXPECT_TRUE(rig->test, rig->open);
	KUNIT_EXPECT_LE(rig->test, size, handle->size);
	KUNIT_EXPECT_EQ(rig->test, handle->aux_flags & ~PERF_AUX_FLAG_TRUNCATED,
			PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW);
	if (size) {
		KUNIT_EXPECT_TRUE(rig->test, starts_with_sync(rig));
		rig->records++;
	}

	if (handle->aux_flags & PERF_AUX_FLAG_TRUNCATED) {
		handle->event->pending_disable = 1;
		rig->reader_due = true;
		rig->gaps++;
		rig->in_gap = true;
	} else if (size || !rig->in_gap) {
		rig->in_gap = false;
		KUNIT_EXPECT_FALSE_MSG(rig->test, rig->dropped, "a loss was not flagged");
	}
	rig->dropped = false;

	rig->head += size;
	if (rig->head - rig->wakeup >= rig->watermark) {
		rig->wakeup = rounddown(rig->head, rig->watermark);
		rig->reader_due = true;
	}
	handle->event = NULL;
	rig->open = false;
}

static void rig_aux_announce(struct perf_event *event, u64 hw_id)
{
	this_rig()->announcements++;
	this_rig()->hw_id = hw_id;
}

static void rig_retry_later(struct trbe_cpu *cpu)
{
	this_rig()->retry_due = true;
}

/* Make the CPU another kind of core, and bring it online. Returns the driver's refusal. */
const char *rig_plug(struct rig *rig, struct cpu_sim_config config, bool allow_nvhe)
{
	struct trbe_cpu_policy policy = { .described = true, .allow_nvhe = allow_nvhe };

	KUNIT_EXPECT_STREQ(rig->test, rig->sim.violation, "");
	cpu_sim_init(&rig->sim, &config);
	rig->sim.host.write_trace = rig_write_trace;
	memset(&rig->cpu, 0, sizeof(rig->cpu));
	trbe_session_init(&rig->cpu);
	return trbe_cpu_online(&rig->cpu, &policy);
}

void rig_configure(struct rig *rig, struct perf_event_attr attr)
{
	KUNIT_ASSERT_NULL(rig->test, trbe_options_parse(&attr, &rig->config));
}

void rig_start(struct rig *rig)
{
	KUNIT_ASSERT_EQ(rig->test, trbe_session_start(&rig->cpu, &rig->event), 0);
}

void rig_stop(struct rig *rig)
{
	trbe_session_stop(&rig->cpu);
	rig->retry_due = false;
	KUNIT_EXPECT_FALSE(rig->test, rig->open);
	KUNIT_EXPECT_FALSE(rig->test, rig->sim.irq);
	KUNIT_EXPECT_FALSE(rig->test, rig->sim.ete.running);
	KUNIT_EXPECT_FALSE(rig->test, rig->sim.trbe.limitr & TRBE_TRBLIMITR_E);
}

/* Run user code, with the interrupt held back. */
void rig_run(struct rig *rig, unsigned int blocks)
{
	cpu_sim_run(&rig->sim, true, blocks);
	if (rig->open && rig->sim.trbe.sr & TRBE_TRBSR_S)
		rig->dropped = true;
}

/* Run until the interrupt rises, and @latency blocks more. */
void rig_run_to_interrupt(struct rig *rig, unsigned int latency)
{
	unsigned int rounds = RIG_SIZE;

	KUNIT_ASSERT_TRUE(rig->test, rig->open);
	while (!rig->sim.irq && rounds--)
		rig_run(rig, BLOCKS_AT_A_TIME);
	KUNIT_ASSERT_TRUE(rig->test, rig->sim.irq);
	rig_run(rig, latency);
}

void rig_interrupt(struct rig *rig)
{
	KUNIT_EXPECT_EQ(rig->test, trbe_session_interrupt(0, &rig->cpu), IRQ_HANDLED);
	KUNIT_EXPECT_FALSE(rig->test, rig->sim.irq);
	KUNIT_EXPECT_NE_MSG(rig->test, rig->open, rig->retry_due, "must either trace or retry");
	rig->interrupts++;
}

/* Let the driver's timer expire. */
void rig_retry(struct rig *rig)
{
	KUNIT_ASSERT_TRUE(rig->test, rig->retry_due);
	rig->retry_due = false;
	rig->cpu.retry.function(&rig->cpu.retry);
}

void rig_read(struct rig *rig)
{
	for (; rig->tail != rig->head; rig->tail++)
		digest(&rig->read, rig->memory[rig->tail % RIG_SIZE]);
	rig->reader_due = false;
}

void rig_finish(struct rig *rig, unsigned int gaps)
{
	rig_stop(rig);
	rig_read(rig);
	KUNIT_EXPECT_EQ(rig->test, rig->gaps, gaps);
	KUNIT_EXPECT_GT(rig->test, rig->read.bytes, 0);
	KUNIT_EXPECT_EQ(rig->test, rig->read.bytes, rig->written.bytes);
	KUNIT_EXPECT_EQ(rig->test, rig->read.hash, rig->written.hash);
	KUNIT_EXPECT_EQ(rig->test, rig->event.pending_disable, 0);
}

int rig_init(struct kunit *test)
{
	struct rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);
	void *pages[RIG_PAGES];
	int i;

	KUNIT_ASSERT_NOT_NULL(test, rig);
	test->priv = rig;
	rig->test = test;
	rig->watermark = RIG_SIZE / 2;
	rig->event.pmu_private = &rig->config;

	rig->memory = alloc_pages_exact(RIG_SIZE, GFP_KERNEL | __GFP_ZERO);
	KUNIT_ASSERT_NOT_NULL(test, rig->memory);
	for (i = 0; i < RIG_PAGES; i++)
		pages[i] = rig->memory + i * PAGE_SIZE;
	rig->ring = trbe_ring_create(pages, RIG_PAGES, NUMA_NO_NODE);
	KUNIT_ASSERT_NOT_NULL(test, rig->ring);

	kunit_activate_static_stub(test, trbe_access_stub, rig_access);
	kunit_activate_static_stub(test, trbe_aux_begin, rig_aux_begin);
	kunit_activate_static_stub(test, trbe_aux_end, rig_aux_end);
	kunit_activate_static_stub(test, trbe_aux_announce, rig_aux_announce);
	kunit_activate_static_stub(test, trbe_session_retry_later, rig_retry_later);

	rig_configure(rig, (struct perf_event_attr) { .exclude_kernel = 1 });
	KUNIT_ASSERT_NULL(test, rig_plug(rig, (struct cpu_sim_config) { .trbe = &rig_default_trbe },
					 false));
	return 0;
}

void rig_exit(struct kunit *test)
{
	struct rig *rig = test->priv;

	if (!rig)
		return;

	KUNIT_EXPECT_STREQ(test, rig->sim.violation, "");
	if (rig->ring)
		trbe_ring_destroy(rig->ring);
	if (rig->memory)
		free_pages_exact(rig->memory, RIG_SIZE);
}

MODULE_IMPORT_NS(EXPORTED_FOR_KUNIT_TESTING);
MODULE_DESCRIPTION("KUnit tests for arm_trbe_aux");
MODULE_LICENSE("GPL");
