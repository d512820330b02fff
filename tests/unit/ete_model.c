// SPDX-License-Identifier: GPL-2.0
/* The ETE model's registers and rules. ete_model_opencsd.c judges its trace at large. */
#include "support/fake_cpu.h"

#define COUNTER_0	(FIELD_PREP(ETE_TRCRSCTLR_GROUP, ETE_GROUP_COUNTER) | BIT(0))
#define COUNTER_1	(FIELD_PREP(ETE_TRCRSCTLR_GROUP, ETE_GROUP_COUNTER) | BIT(1))

/* The trace must start at @address, below 0x200 and at EL1, and go on with @packets. */
#define assert_trace(address, packets) assert_trace_is(address, packets, sizeof(packets) - 1)

static size_t traced_bytes(void)
{
	return mrs(TRBE_TRBPTR) - FAKE_BUFFER;
}

static void assert_trace_is(u64 address, const char *packets, size_t size)
{
	const u8 start[] = {
		0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80,	/* A-sync */
		0x01, 0x01, 0x00,			/* Trace Info */
		0x04,					/* Trace On */
		0x82, address >> 2, 0, 0, 0, 0x31,	/* address and context */
	};

	ete_model_flush(&cpu.ete);
	assert_memory_equal(cpu.memory, start, sizeof(start));
	assert_memory_equal(cpu.memory + sizeof(start), packets, size);
	assert_int_equal(traced_bytes(), sizeof(start) + size);
}

static int setup(void **state)
{
	fake_cpu_setup(state);
	fake_cpu_enable_buffer(1, TRBE_FM_FILL, TRBE_TM_IGNORE);
	fake_cpu_program_trace(0);
	return 0;
}

static void start_at(u64 pc)
{
	msr(ETE_TRCPRGCTLR, ETE_TRCPRGCTLR_EN);
	ete_model_synchronize(&cpu.ete, pc);
}

static void stop(void)
{
	msr(ETE_TRCPRGCTLR, 0);
	assert_true(mrs(ETE_TRCSTATR) & ETE_TRCSTATR_IDLE);
}

static void jump(u64 pc, u64 target)
{
	ete_model_branch(&cpu.ete, pc, ETE_BRANCH_TAKEN, target);
}

static void set_comparator(unsigned int n, u64 address, u64 attributes)
{
	msr(ETE_TRCACVR(n), address);
	msr(ETE_TRCACATR(n), attributes);
}

static void set_counter(unsigned int n, u16 value, u64 control)
{
	msr(ETE_TRCCNTVR(n), value);
	msr(ETE_TRCCNTRLDVR(n), value);
	msr(ETE_TRCCNTCTLR(n), control);
}

/* The numbers are spelled out, so that the layout header is tested as well. */
static void identifies_itself(void **state)
{
	assert_int_equal(mrs(SYSREG_ENCODE(2, 1, 7, 15, 6)), 0x47705a13);
	assert_int_equal(mrs(SYSREG_ENCODE(2, 1, 0, 8, 7)), 0x28000ea1);
	assert_int_equal(mrs(SYSREG_ENCODE(2, 1, 0, 10, 7)), 0xc0001088);
	assert_int_equal(mrs(ETE_TRCIDR8), 0);
}

static void what_it_does_not_advertise_is_undefined(void **state)
{
	u64 idr4 = mrs(ETE_TRCIDR4);
	unsigned int selectors = 2 * (FIELD_GET(ETE_TRCIDR4_NUMRSPAIR, idr4) + 1);
	unsigned int comparators = 2 * FIELD_GET(ETE_TRCIDR4_NUMACPAIRS, idr4);
	unsigned int counters = FIELD_GET(ETE_TRCIDR5_NUMCNTR, mrs(ETE_TRCIDR5));

	msr(ETE_TRCRSCTLR(selectors - 1), 0);
	assert_undefined_msr(ETE_TRCRSCTLR(selectors));
	assert_undefined_msr(ETE_TRCRSCTLR(1));
	msr(ETE_TRCACATR(comparators - 1), 0);
	assert_undefined_msr(ETE_TRCACATR(comparators));
	assert_undefined_mrs(ETE_REG(0x404));
	msr(ETE_TRCCNTVR(counters - 1), 0);
	assert_undefined_mrs(ETE_TRCCNTVR(counters));
	assert_undefined_msr(ETE_TRCSTALLCTLR);
	assert_undefined_msr(ETE_TRCVIPCSSCTLR);
	assert_undefined_msr(ETE_TRCIDR0);
	assert_undefined_msr(ETE_TRFCR_EL2);
	assert_bad_msr(ETE_TRCCONFIGR, ETE_TRCCONFIGR_QE, "not implemented");
}

static void claim_tags_set_and_clear(void **state)
{
	msr(ETE_TRCCLAIMSET, ETE_CLAIM_SELF_HOSTED | ETE_CLAIM_EXTERNAL);
	msr(ETE_TRCCLAIMCLR, ETE_CLAIM_EXTERNAL);
	assert_int_equal(mrs(ETE_TRCCLAIMCLR), ETE_CLAIM_SELF_HOSTED);
}

static void programming_needs_an_idle_unit(void **state)
{
	start_at(0x100);
	assert_int_equal(mrs(ETE_TRCSTATR), 0);
	assert_bad_msr(ETE_TRCSYNCPR, 12, "enabled");
	assert_int_equal(mrs(ETE_TRCSYNCPR), 0);
	msr(ETE_TRCPRGCTLR, 0);
	assert_bad_msr(ETE_TRCSYNCPR, 12, "idle");
}

/* Enabling must fail with @value in @reg. */
static void assert_refused(u32 reg, u64 value, const char *part)
{
	u64 good = mrs(reg);

	msr(reg, value);
	assert_bad_msr(ETE_TRCPRGCTLR, ETE_TRCPRGCTLR_EN, part);
	assert_false(ete_model_watching(&cpu.ete));
	stop();
	msr(reg, good);
}

static void bad_programming_is_a_violation(void **state)
{
	assert_refused(ETE_TRCSYNCPR, 7, "sync period");
	assert_refused(ETE_TRCCONFIGR, ETE_TRCCONFIGR_CCI, "UNKNOWN");
	msr(ETE_TRCCCCTLR, 3);
	assert_refused(ETE_TRCCONFIGR, ETE_TRCCONFIGR_CCI, "threshold");
	msr(ETE_TRCBBCTLR, ETE_TRCBBCTLR_INCLUDE);
	assert_refused(ETE_TRCCONFIGR, ETE_TRCCONFIGR_BB, "no range");
	assert_refused(ETE_TRCVICTLR, ETE_MODEL_SELECTORS, "selector");
	assert_refused(ETE_TRCVICTLR, ETE_EVENT_PAIR, "pair 0");
	assert_refused(ETE_TRCVICTLR, 2, "UNKNOWN");
	msr(ETE_TRCRSCTLR(2), COUNTER_0);
	assert_refused(ETE_TRCVICTLR, 2, "UNKNOWN");
	msr(ETE_TRCRSCTLR(2), BIT(0));
	assert_refused(ETE_TRCVICTLR, 2, "resource that does not exist");
	assert_refused(ETE_TRCVIIECTLR, BIT(ETE_MODEL_RANGES), "does not exist");
	set_comparator(0, 0x200, 0);
	set_comparator(1, 0x100, 0);
	assert_refused(ETE_TRCVIIECTLR, BIT(0), "disagree");

	ete_model_reset(&cpu.ete);
	assert_refused(ETE_TRCCONFIGR, 0, "UNKNOWN");
}

static void timestamps_need_a_counter(void **state)
{
	msr(ETE_TRCCONFIGR, ETE_TRCCONFIGR_TS);
	msr(ETE_TRFCR_EL1, ETE_TRFCR_EXTRE);
	start_at(0x100);
	assert_violation("no counter");
}

static void trace_waits_for_a_flush_or_a_disable(void **state)
{
	start_at(0x100);
	jump(0x108, 0x100);
	assert_int_equal(traced_bytes(), 0);
	assert_trace(0x100, "\xf7");
	jump(0x108, 0x100);
	stop();
	assert_int_equal(cpu.memory[traced_bytes() - 1], 0xf7);
	assert_trace(0x100, "\xf7\xf7");
}

static void the_filter_changes_only_at_a_synchronization(void **state)
{
	start_at(0x100);
	msr(ETE_TRFCR_EL1, 0);
	jump(0x108, 0x100);
	assert_true(ete_model_watching(&cpu.ete));
	ete_model_synchronize(&cpu.ete, 0x100);
	assert_false(ete_model_watching(&cpu.ete));

	msr(ETE_TRFCR_EL1, ETE_TRFCR_EXTRE);
	assert_true(ete_model_watching(&cpu.ete));
	jump(0x108, 0x100);
	assert_trace(0x100, "\xf7");
}

static bool traces_at(u8 el)
{
	cpu.host.state.el = el;
	ete_model_synchronize(&cpu.ete, 0x100);
	return ete_model_watching(&cpu.ete);
}

static void el2_has_its_own_filter(void **state)
{
	cpu.host.state = (struct cpu_state){ .el = 2, .has_el2 = true, .e2h = true, .tge = true };
	msr(ETE_TRFCR_EL1, ETE_TRFCR_EXTRE | ETE_TRFCR_CX);
	msr(ETE_TRFCR_EL12, ETE_TRFCR_E0TRE);
	assert_int_equal(mrs(ETE_TRFCR_EL2), ETE_TRFCR_EXTRE | ETE_TRFCR_CX);
	start_at(0x100);
	assert_true(traces_at(2));
	assert_false(traces_at(0));
	assert_false(traces_at(3));

	cpu.host.state.tge = false;
	assert_true(traces_at(0));
	assert_false(traces_at(1));
	cpu.host.state.e2tb = TRBE_E2TB_EL1;
	assert_false(traces_at(2));
	cpu.host.state.os_locked = true;
	assert_false(traces_at(0));
}

static void tracing_runs_from_the_start_point_to_the_stop_point(void **state)
{
	set_comparator(0, 0x110, 0);
	set_comparator(1, 0x184, 0);
	msr(ETE_TRCVISSCTLR, FIELD_PREP(ETE_TRCVISSCTLR_START, BIT(0)) |
			     FIELD_PREP(ETE_TRCVISSCTLR_STOP, BIT(1)));
	msr(ETE_TRCVICTLR, ETE_EVENT_ALWAYS);
	start_at(0x100);
	jump(0x104, 0x108);
	jump(0x120, 0x180);
	assert_true(mrs(ETE_TRCVICTLR) & ETE_TRCVICTLR_SSSTATUS);
	jump(0x190, 0x100);
	jump(0x104, 0x108);
	assert_false(mrs(ETE_TRCVICTLR) & ETE_TRCVICTLR_SSSTATUS);
	assert_trace(0x110, "\xdb");
}

static void a_selector_pair_filters_by_context(void **state)
{
	msr(ETE_TRCCIDCVR(0), 0x1200);
	msr(ETE_TRCCIDCCTLR0, BIT(0));
	msr(ETE_TRCVMIDCVR(0), 1);
	msr(ETE_TRCVMIDCCTLR0, 0);
	msr(ETE_TRCRSCTLR(2), FIELD_PREP(ETE_TRCRSCTLR_GROUP, ETE_GROUP_CONTEXT_ID) | BIT(0));
	msr(ETE_TRCRSCTLR(3), FIELD_PREP(ETE_TRCRSCTLR_GROUP, ETE_GROUP_VMID) | BIT(0) |
			      ETE_TRCRSCTLR_INV);
	msr(ETE_TRCVICTLR, ETE_EVENT_PAIR | 1 | ETE_TRCVICTLR_SSSTATUS);
	cpu.host.state.contextidr_el1 = 0x1334;
	start_at(0x100);
	jump(0x104, 0x140);
	cpu.host.state.contextidr_el1 = 0x1234;
	ete_model_synchronize(&cpu.ete, 0x140);
	jump(0x144, 0x100);
	assert_trace(0x140, "\xf7");
}

static void chained_counters_trigger_the_buffer(void **state)
{
	set_counter(0, 9, ETE_EVENT_ALWAYS | ETE_TRCCNTCTLR_RLDSELF);
	set_counter(1, 3, ETE_TRCCNTCTLR_CNTCHAIN);
	msr(ETE_TRCRSCTLR(2), COUNTER_1);
	msr(ETE_TRCEVENTCTL0R, 2);
	msr(ETE_TRCEVENTCTL1R, ETE_TRCEVENTCTL1R_ATB | BIT(0));
	start_at(0x100);
	jump(0x100 + 28 * 4, 0x100);
	assert_int_equal(mrs(ETE_TRCCNTVR(0)), 0);
	assert_int_equal(mrs(ETE_TRCCNTVR(1)), 1);
	assert_false(mrs(TRBE_TRBSR) & TRBE_TRBSR_TRG);
	jump(0x100, 0x100);
	assert_true(mrs(TRBE_TRBSR) & TRBE_TRBSR_TRG);
	assert_trace(0x100, "\xf7\x71\xf7");
}

static void a_long_loop_takes_a_byte_for_24_rounds(void **state)
{
	unsigned int i;

	start_at(0x100);
	for (i = 0; i < 24 + 7; i++)
		jump(0x108, 0x100);
	ete_model_branch(&cpu.ete, 0x108, 0, 0x10c);
	assert_trace(0x100, "\xd4\xe4");
}

#define ete_test(test) cmocka_unit_test_setup_teardown(test, setup, fake_cpu_teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ete_test(identifies_itself),
		ete_test(what_it_does_not_advertise_is_undefined),
		ete_test(claim_tags_set_and_clear),
		ete_test(programming_needs_an_idle_unit),
		ete_test(bad_programming_is_a_violation),
		ete_test(timestamps_need_a_counter),
		ete_test(trace_waits_for_a_flush_or_a_disable),
		ete_test(the_filter_changes_only_at_a_synchronization),
		ete_test(el2_has_its_own_filter),
		ete_test(tracing_runs_from_the_start_point_to_the_stop_point),
		ete_test(a_selector_pair_filters_by_context),
		ete_test(chained_counters_trigger_the_buffer),
		ete_test(a_long_loop_takes_a_byte_for_24_rounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
