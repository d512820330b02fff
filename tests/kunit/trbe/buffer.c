// SPDX-License-Identifier: GPL-2.0
/* The way of trace into the ring: watermarks, late interrupts, slow readers and faults. */

#include <linux/prandom.h>

#include <armscope/cpu_errata.h>

#include "rig.h"

/* More blocks than the ring holds */
#define NEVER	RIG_SIZE

static void each_switch_makes_one_record(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned int i;

	for (i = 1; rig->head <= RIG_SIZE; i++) {
		rig_start(rig);
		rig_run(rig, 7 * i);
		rig_stop(rig);
		rig_read(rig);
		KUNIT_ASSERT_EQ(test, rig->records, i);
	}
	KUNIT_EXPECT_EQ(test, rig->announcements, 1);
	KUNIT_EXPECT_EQ(test, rig->hw_id & ~GENMASK_ULL(39, 8), BIT_ULL(56) | ETE_TRACE_ID);

	rig_start(rig);
	rig_finish(rig, 0);
	KUNIT_EXPECT_EQ_MSG(test, rig->records, i - 1, "nothing ran, so there is no record");
}

static void keep_up_for_two_laps(struct rig *rig, unsigned int latency)
{
	unsigned long end = rig->head + 2 * RIG_SIZE;

	rig_start(rig);
	while (rig->head < end) {
		rig_run_to_interrupt(rig, latency);
		rig_interrupt(rig);
		if (rig->reader_due)
			rig_read(rig);
	}
	rig_finish(rig, 0);
}

static void a_late_interrupt_loses_nothing(struct kunit *test)
{
	struct rig *rig = test->priv;

	keep_up_for_two_laps(rig, 0);
	KUNIT_EXPECT_LE_MSG(test, rig->interrupts, 8, "two for each half of the ring");
	keep_up_for_two_laps(rig, 1500);
}

static void any_alignment_works(struct kunit *test)
{
	static const u8 alignments[] = { 0, 4, 11 };
	struct rig *rig = test->priv;
	struct trbe_model_config trbe = { };
	struct cpu_sim_config core = { .trbe = &trbe };
	unsigned int i;

	/* Each core finds the head as the one before left it. */
	for (i = 0; i < ARRAY_SIZE(alignments); i++) {
		trbe.align = alignments[i];
		KUNIT_ASSERT_NULL(test, rig_plug(rig, core, false));
		keep_up_for_two_laps(rig, 100);
	}
}

static void a_tiny_watermark_is_no_storm(struct kunit *test)
{
	struct rig *rig = test->priv;

	rig->watermark = 1;
	keep_up_for_two_laps(rig, 0);
	KUNIT_EXPECT_LE(test, rig->interrupts, 2 * RIG_SIZE / SZ_4K);
}

static void an_interrupt_that_is_too_late_is_a_gap(struct kunit *test)
{
	struct rig *rig = test->priv;

	rig_start(rig);
	rig_run_to_interrupt(rig, NEVER);
	KUNIT_EXPECT_TRUE(test, rig->dropped);
	rig_interrupt(rig);
	KUNIT_EXPECT_GE(test, rig->head, RIG_SIZE - PAGE_SIZE);
	rig_finish(rig, 1);
}

static void a_switch_can_come_before_the_interrupt(struct kunit *test)
{
	struct rig *rig = test->priv;

	rig_start(rig);
	rig_run_to_interrupt(rig, 0);
	rig_finish(rig, 0);
	KUNIT_EXPECT_EQ(test, trbe_session_interrupt(0, &rig->cpu), IRQ_NONE);

	rig_start(rig);
	KUNIT_EXPECT_EQ(test, trbe_session_interrupt(0, &rig->cpu), IRQ_NONE);
	rig_run_to_interrupt(rig, NEVER);
	rig_finish(rig, 1);
}

static void fill_without_reading(struct rig *rig)
{
	while (rig->open) {
		rig_run_to_interrupt(rig, 0);
		rig_interrupt(rig);
	}
}

static void a_slow_reader_gets_one_flag_per_gap(struct kunit *test)
{
	struct rig *rig = test->priv;

	rig_start(rig);
	fill_without_reading(rig);
	KUNIT_EXPECT_EQ(test, rig->gaps, 1);

	/* Neither the timer nor a switch starts another gap. */
	rig_retry(rig);
	rig_stop(rig);
	rig_start(rig);
	KUNIT_EXPECT_FALSE(test, rig->open);
	KUNIT_EXPECT_EQ(test, rig->gaps, 1);

	rig_read(rig);
	rig_retry(rig);
	KUNIT_EXPECT_TRUE(test, rig->open);
	fill_without_reading(rig);
	rig_finish(rig, 2);
}

static void fault_and_recover(struct rig *rig, u32 syndrome, bool earlier_trace_is_good)
{
	rig_start(rig);
	rig_run(rig, 1000);
	rig->write_fault = syndrome;
	rig_run_to_interrupt(rig, 0);
	rig_interrupt(rig);
	KUNIT_EXPECT_EQ(rig->test, rig->records, earlier_trace_is_good);
	if (!earlier_trace_is_good)
		rig->written = rig->read;

	/* While the fault lasts, it is still the same gap. */
	rig_retry(rig);
	rig_run_to_interrupt(rig, 0);
	rig_interrupt(rig);

	rig->write_fault = 0;
	rig_retry(rig);
	rig_run(rig, 1000);
	rig_finish(rig, 1);
}

static void a_translation_fault_keeps_earlier_trace(struct kunit *test)
{
	fault_and_recover(test->priv, FIELD_PREP(TRBE_TRBSR_EC, TRBE_EC_STAGE1_FAULT) |
			  TRBE_FSC_TRANSLATION(3), true);
}

static void an_external_abort_drops_the_record(struct kunit *test)
{
	fault_and_recover(test->priv, TRBE_TRBSR_EA, false);
}

static void neoverse_n2_writes_astray_without_harm(struct kunit *test)
{
	struct cpu_sim_config n2 = { .midr = CPU_NEOVERSE_N2, .trbe = &rig_default_trbe };
	struct rig *rig = test->priv;

	KUNIT_ASSERT_NULL(test, rig_plug(rig, n2, false));
	rig_start(rig);
	rig_run(rig, 10);
	rig_finish(rig, 0);

	/* Unread trace now starts in the ring's first page. */
	rig_start(rig);
	rig_run_to_interrupt(rig, NEVER);
	memset((void *)(unsigned long)rig->sim.trbe.baser, 0xee, 256);
	memset((void *)(unsigned long)(rig->sim.trbe.limitr & TRBE_TRBLIMITR_LIMIT), 0xee, 256);
	rig_interrupt(rig);
	rig_finish(rig, 1);
}

static void any_order_of_events_keeps_the_rules(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct rnd_state random;
	unsigned int step;

	prandom_seed_state(&random, 2);
	rig_start(rig);
	for (step = 0; step < 1000; step++) {
		u32 dice = prandom_u32_state(&random);

		switch (dice % 16) {
		case 0:
			rig_read(rig);
			break;
		case 1:
			rig_stop(rig);
			rig_start(rig);
			break;
		case 2:
			trbe_cpu_suspend(&rig->cpu);
			cpu_sim_lose_power(&rig->sim);
			trbe_cpu_resume(&rig->cpu);
			break;
		case 3 ... 8:
			if (rig->sim.irq)
				rig_interrupt(rig);
			else if (rig->retry_due)
				rig_retry(rig);
			break;
		default:
			KUNIT_ASSERT_TRUE(test, rig->open || rig->in_gap);
			rig_run(rig, (dice >> 8) % 1000);
		}
	}
	KUNIT_EXPECT_GT(test, rig->head, SZ_128K);
	rig_finish(rig, rig->gaps);
}

static struct kunit_case trbe_buffer_cases[] = {
	KUNIT_CASE(each_switch_makes_one_record),
	KUNIT_CASE(a_late_interrupt_loses_nothing),
	KUNIT_CASE(any_alignment_works),
	KUNIT_CASE(a_tiny_watermark_is_no_storm),
	KUNIT_CASE(an_interrupt_that_is_too_late_is_a_gap),
	KUNIT_CASE(a_switch_can_come_before_the_interrupt),
	KUNIT_CASE(a_slow_reader_gets_one_flag_per_gap),
	KUNIT_CASE(a_translation_fault_keeps_earlier_trace),
	KUNIT_CASE(an_external_abort_drops_the_record),
	KUNIT_CASE(neoverse_n2_writes_astray_without_harm),
	KUNIT_CASE_SLOW(any_order_of_events_keeps_the_rules),
	{ }
};

static struct kunit_suite trbe_buffer_suite = {
	.name = "arm_trbe_aux_buffer",
	.init = rig_init,
	.exit = rig_exit,
	.test_cases = trbe_buffer_cases,
};

kunit_test_suite(trbe_buffer_suite);
