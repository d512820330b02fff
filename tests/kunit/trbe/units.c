// SPDX-License-Identifier: GPL-2.0
/* Which CPUs the driver takes, how it programs them, and what survives idle and hotplug. */

#include "rig.h"

#define OPTION(name)	BIT_ULL(TRBE_OPT_##name)

static void expect_refusal(struct rig *rig, const char *given, const char *reason)
{
	KUNIT_ASSERT_NOT_NULL(rig->test, given);
	KUNIT_EXPECT_NOT_NULL_MSG(rig->test, strstr(given, reason), "got: %s", given);
	KUNIT_EXPECT_FALSE(rig->test, rig->cpu.usable);

	/* Idle must keep away from such a CPU too. */
	trbe_cpu_suspend(&rig->cpu);
	trbe_cpu_resume(&rig->cpu);
}

static void trace_a_little(struct rig *rig)
{
	rig_start(rig);
	rig_run(rig, 1000);
	rig_finish(rig, 0);
}

static void missing_units_are_not_touched(struct kunit *test)
{
	struct rig *rig = test->priv;

	expect_refusal(rig, rig_plug(rig, (struct cpu_sim_config) { }, false), "no ETE");
}

static void a_buffer_of_firmware_is_not_touched(struct kunit *test)
{
	struct trbe_model_config owned = { .owned_by_firmware = true };
	struct rig *rig = test->priv;

	expect_refusal(rig, rig_plug(rig, (struct cpu_sim_config) { .trbe = &owned }, false),
		       "higher exception level");
}

static void undescribed_or_claimed_units_are_refused(struct kunit *test)
{
	struct trbe_cpu_policy policy = { };
	struct rig *rig = test->priv;

	trbe_cpu_offline(&rig->cpu);
	KUNIT_EXPECT_EQ(test, rig->sim.ete.claim, 0);
	expect_refusal(rig, trbe_cpu_online(&rig->cpu, &policy), "firmware");

	policy.described = true;
	rig->sim.ete.claim = ETE_CLAIM_EXTERNAL;
	expect_refusal(rig, trbe_cpu_online(&rig->cpu, &policy), "debugger");
}

static void errata_without_a_workaround_are_refused(struct kunit *test)
{
	static const struct {
		u32 midr;
		bool refused;
		bool overruns;
	} cores[] = {
		{ 0x410fd460, .refused = true },	/* Cortex-A510 r0p0 */
		{ 0x411fd463, .refused = true },	/* r1p3 */
		{ 0x410fd801, .refused = true },	/* Cortex-A520 r0p1 */
		{ 0x410fd802 },
		{ 0x410fd821, .refused = true },	/* Cortex-X4 r0p1 */
		{ 0x410fd822 },
		{ 0x412fd471, .overruns = true },	/* Cortex-A710 r2p1 */
		{ 0x412fd480, .overruns = true },	/* Cortex-X2 r2p0 */
		{ 0x412fd481 },
		{ 0x410fd493, .overruns = true },	/* Neoverse N2 r0p3 */
		{ 0x6d0fd490, .overruns = true },	/* Cobalt 100 */
		{ 0x410fd4f0 },				/* Neoverse V2 */
	};
	struct rig *rig = test->priv;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(cores); i++) {
		struct cpu_sim_config config = { .midr = cores[i].midr, .trbe = &rig_default_trbe };
		const char *reason = rig_plug(rig, config, false);

		if (cores[i].refused)
			expect_refusal(rig, reason, "erratum");
		else
			KUNIT_EXPECT_NULL_MSG(test, reason, "MIDR %#x", config.midr);
		KUNIT_EXPECT_EQ_MSG(test, !!rig->cpu.trbe.overrun, cores[i].overruns,
				    "MIDR %#x", config.midr);
	}
}

static void a_host_without_vhe_needs_consent(struct kunit *test)
{
	struct cpu_sim_config nvhe = { .el2 = CPU_SIM_NVHE, .trbe = &rig_default_trbe };
	struct rig *rig = test->priv;

	expect_refusal(rig, rig_plug(rig, nvhe, false), "allow_nvhe");
	KUNIT_ASSERT_NULL(test, rig_plug(rig, nvhe, true));
	trace_a_little(rig);
}

static void vhe_traces_el2_pids_and_no_guest(struct kunit *test)
{
	struct cpu_sim_config vhe = { .el2 = CPU_SIM_VHE, .trbe = &rig_default_trbe };
	struct rig *rig = test->priv;

	rig_configure(rig, (struct perf_event_attr) { .config = OPTION(CONTEXTID2) });
	KUNIT_EXPECT_FALSE(test, ete_supports(&rig->cpu.ete, &rig->config));

	KUNIT_ASSERT_NULL(test, rig_plug(rig, vhe, false));
	rig->sim.host.state.contextidr_el2 = 1234;
	rig->sim.ete.trfcr_el1 = ETE_TRFCR_E0TRE | ETE_TRFCR_EXTRE;
	rig_start(rig);
	cpu_sim_run(&rig->sim, false, 100);
	KUNIT_EXPECT_EQ(test, rig->sim.ete.trfcr_el1, 0);
	KUNIT_EXPECT_EQ(test, rig->sim.ete.flow.traced_context.el, 2);
	KUNIT_EXPECT_EQ(test, rig->sim.ete.flow.traced_context.vmid, 1234);
	rig_finish(rig, 0);
}

static u64 bytes_traced(struct rig *rig, struct perf_event_attr attr, bool user)
{
	u64 before = rig->written.bytes;

	rig_configure(rig, attr);
	rig_start(rig);
	cpu_sim_run(&rig->sim, user, 2000);
	rig_stop(rig);
	rig_read(rig);
	return rig->written.bytes - before;
}

static void excluded_levels_are_not_traced(struct kunit *test)
{
	struct perf_event_attr user = { .exclude_kernel = 1 }, kernel = { .exclude_user = 1 };
	struct rig *rig = test->priv;

	KUNIT_EXPECT_GT(test, bytes_traced(rig, kernel, false), 1000);
	KUNIT_EXPECT_EQ(test, bytes_traced(rig, user, false), 0);
	KUNIT_EXPECT_GT(test, bytes_traced(rig, user, true), 1000);
	/* Only the way out of the kernel and back */
	KUNIT_EXPECT_LT(test, bytes_traced(rig, kernel, true), 100);
}

static void each_option_reaches_the_unit(struct kunit *test)
{
	/* The bits that perf hands to its decoder */
	static const struct {
		u64 config;
		u64 trcconfigr;
	} options[] = {
		{ BIT(8), BIT(3) }, { BIT(12), BIT(4) }, { BIT(14), BIT(6) },
		{ BIT(28), BIT(11) }, { BIT(29), BIT(12) }, { 0, 0 },
	};
	struct rig *rig = test->priv;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(options); i++) {
		/* Each must do without what an earlier one programmed. */
		trbe_cpu_suspend(&rig->cpu);
		cpu_sim_lose_power(&rig->sim);
		trbe_cpu_resume(&rig->cpu);

		rig_configure(rig, (struct perf_event_attr) { .config = options[i].config });
		trace_a_little(rig);
		KUNIT_EXPECT_EQ(test, rig->sim.ete.reg[ETE_SLOT_CONFIGR] & ~ETE_TRCCONFIGR_RES1,
				options[i].trcconfigr);
	}
}

static u64 programmed_threshold(struct rig *rig, u64 asked)
{
	rig_configure(rig, (struct perf_event_attr) { .config = OPTION(CYCACC), .config3 = asked });
	trace_a_little(rig);
	return rig->sim.ete.reg[ETE_SLOT_CCCTLR];
}

static void the_cycle_threshold_keeps_its_minimum(struct kunit *test)
{
	struct rig *rig = test->priv;

	KUNIT_EXPECT_EQ(test, programmed_threshold(rig, 0), 256);
	KUNIT_EXPECT_EQ(test, programmed_threshold(rig, 4095), 4095);
	KUNIT_EXPECT_EQ(test, programmed_threshold(rig, 1),
			FIELD_GET(ETE_TRCIDR3_CCITMIN, rig->cpu.ete.ids.trcidr3));
}

static void unsupported_options_are_refused(struct kunit *test)
{
	static const struct perf_event_attr invalid[] = {
		{ .config = 1 }, { .config = BIT_ULL(63) }, { .config1 = 1 }, { .config2 = 1 },
		{ .config3 = 100 }, { .config = OPTION(CYCACC), .config3 = 4096 },
		{ .exclude_host = 1 }, { .exclude_idle = 1 },
		{ .exclude_user = 1, .exclude_kernel = 1 },
	};
	struct ete_config config;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(invalid); i++)
		KUNIT_EXPECT_NOT_NULL_MSG(test, trbe_options_parse(&invalid[i], &config),
					  "case %u", i);
}

static void an_event_needs_a_free_cpu_and_a_buffer(struct kunit *test)
{
	struct rig *rig = test->priv;

	rig->unmapped = true;
	KUNIT_EXPECT_EQ(test, trbe_session_start(&rig->cpu, &rig->event), -ENOBUFS);
	rig->unmapped = false;

	rig_start(rig);
	KUNIT_EXPECT_EQ(test, trbe_session_start(&rig->cpu, &rig->event), -EBUSY);
	rig_run_to_interrupt(rig, 0);
	rig->unmapped = true;
	rig_interrupt(rig);
	rig_finish(rig, 0);
}

static void idle_loses_nothing(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned int i;

	rig_start(rig);
	for (i = 0; i < 4; i++) {
		rig_run(rig, 100);
		trbe_cpu_suspend(&rig->cpu);
		KUNIT_EXPECT_FALSE(test, rig->open);
		if (i % 2) {
			cpu_sim_lose_power(&rig->sim);
			rig->sim.trbe.sr = TRBE_TRBSR_IRQ;
			rig->sim.irq = true;
		}
		trbe_cpu_resume(&rig->cpu);
		KUNIT_EXPECT_FALSE(test, rig->sim.irq);
		KUNIT_EXPECT_EQ(test, rig->sim.ete.claim, ETE_CLAIM_SELF_HOSTED);
	}
	rig_run(rig, 100);
	rig_finish(rig, 0);
	KUNIT_EXPECT_EQ(test, rig->records, 5);
}

static void going_offline_delivers_and_flags(struct kunit *test)
{
	struct trbe_cpu_policy policy = { .described = true };
	struct rig *rig = test->priv;

	rig_start(rig);
	rig_run(rig, 100);
	trbe_cpu_offline(&rig->cpu);
	rig_finish(rig, 1);

	cpu_sim_lose_power(&rig->sim);
	KUNIT_ASSERT_NULL(test, trbe_cpu_online(&rig->cpu, &policy));
	rig->gaps = 0;
	trace_a_little(rig);
	KUNIT_EXPECT_EQ(test, rig->records, 2);
}

static void tracing_resumes_if_the_cpu_stays(struct kunit *test)
{
	struct trbe_cpu_policy policy = { .described = true };
	struct rig *rig = test->priv;

	rig_start(rig);
	trbe_cpu_offline(&rig->cpu);
	KUNIT_ASSERT_NULL(test, trbe_cpu_online(&rig->cpu, &policy));
	rig_retry(rig);
	rig_run(rig, 100);
	rig_finish(rig, 1);
}

static void time_on_an_untraceable_cpu_is_a_gap(struct kunit *test)
{
	struct rig *rig = test->priv;

	trace_a_little(rig);
	rig_plug(rig, (struct cpu_sim_config) { }, false);
	rig_start(rig);
	rig_run(rig, 100);
	rig_finish(rig, 1);
}

static struct kunit_case trbe_unit_cases[] = {
	KUNIT_CASE(missing_units_are_not_touched),
	KUNIT_CASE(a_buffer_of_firmware_is_not_touched),
	KUNIT_CASE(undescribed_or_claimed_units_are_refused),
	KUNIT_CASE(errata_without_a_workaround_are_refused),
	KUNIT_CASE(a_host_without_vhe_needs_consent),
	KUNIT_CASE(vhe_traces_el2_pids_and_no_guest),
	KUNIT_CASE(excluded_levels_are_not_traced),
	KUNIT_CASE(each_option_reaches_the_unit),
	KUNIT_CASE(the_cycle_threshold_keeps_its_minimum),
	KUNIT_CASE(unsupported_options_are_refused),
	KUNIT_CASE(an_event_needs_a_free_cpu_and_a_buffer),
	KUNIT_CASE(idle_loses_nothing),
	KUNIT_CASE(going_offline_delivers_and_flags),
	KUNIT_CASE(tracing_resumes_if_the_cpu_stays),
	KUNIT_CASE(time_on_an_untraceable_cpu_is_a_gap),
	{ }
};

static struct kunit_suite trbe_unit_suite = {
	.name = "arm_trbe_aux_units",
	.init = rig_init,
	.exit = rig_exit,
	.test_cases = trbe_unit_cases,
};

kunit_test_suite(trbe_unit_suite);
