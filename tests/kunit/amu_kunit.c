// SPDX-License-Identifier: GPL-2.0
/*
 * The activity monitors' driver, between the real perf core and simulated CPUs.
 *
 * Stubs work only in the test's own thread. So each event counts that thread,
 * and is closed there: nothing may assert while one is open.
 */

#include <kunit/static_stub.h>
#include <kunit/test.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/sched.h>

#include <armscope/cpu_errata.h>

#include "counters/amu_pmu.h"
#include "cpu_sim.h"

#define AUX(n)		(AMU_FIRST_AUX + (n))
#define FIXED_MASK	GENMASK(AMU_FIXED_COUNTERS - 1, 0)
#define DEFAULT_MASK	(FIXED_MASK | BIT(AUX(0)) | BIT(AUX(1)) | BIT(AUX(3)))

struct fixture {
	struct amu_pmu pmu;
	bool registered;
	int home;		/* where each test starts */
	int other;		/* nr_cpu_ids if there is only one CPU */
	struct cpu_sim sim[];
};

/* Modules do not see the model's own default. */
static const struct amu_model_config healthy = {
	.version = AMU_VERSION_V1P1,
	.highest_el = 3,
	.aux_present = BIT(0) | BIT(1) | BIT(3),
	.aux_event = { [0] = 101, [1] = 102, [3] = 104 },
	.fixed_enabled = FIXED_MASK,
	.aux_enabled = BIT(0) | BIT(1) | BIT(3),
};

static struct cpu_sim *this_sim(struct kunit *test)
{
	return &((struct fixture *)test->priv)->sim[raw_smp_processor_id()];
}

static struct amu_cpu *this_amu(struct kunit *test)
{
	return raw_cpu_ptr(((struct fixture *)test->priv)->pmu.cpus);
}

static bool sim_access(enum cpu_op op, u32 reg, u64 *value)
{
	cpu_sim_access(this_sim(kunit_get_current_test()), op, reg, value);
	return true;
}

static void move_to(struct kunit *test, int cpu)
{
	KUNIT_EXPECT_EQ(test, set_cpus_allowed_ptr(current, cpumask_of(cpu)), 0);
}

static void run(struct kunit *test, unsigned int instructions)
{
	guard(irqsave)();
	cpu_sim_run(this_sim(test), true, instructions / CPU_SIM_BLOCK_INSTRUCTIONS);
}

/* Make the current CPU another kind of core, and bring it online. */
static void plug(struct kunit *test, const struct amu_model_config *amu, u32 midr)
{
	KUNIT_EXPECT_STREQ(test, this_sim(test)->violation, "");
	scoped_guard(irqsave)
		cpu_sim_init(this_sim(test), &(struct cpu_sim_config) { .amu = amu, .midr = midr });
	run(test, 4000);
	memset(this_amu(test), 0, sizeof(struct amu_cpu));
	amu_cpu_probe(this_amu(test));
}

static struct perf_event *open_attr(struct kunit *test, struct perf_event_attr attr, int cpu)
{
	attr.type = ((struct fixture *)test->priv)->pmu.pmu.type;
	attr.size = sizeof(attr);
	return perf_event_create_kernel_counter(&attr, cpu, current, NULL, NULL);
}

/* Returns NULL, which the two calls below accept, if it fails the test. */
static struct perf_event *open_counter(struct kunit *test, unsigned int counter)
{
	struct perf_event_attr attr = { .config = counter };
	struct perf_event *event = open_attr(test, attr, -1);

	KUNIT_EXPECT_NOT_ERR_OR_NULL(test, event);
	return IS_ERR(event) ? NULL : event;
}

static u64 read_count(struct perf_event *event)
{
	u64 enabled, running;

	return event ? perf_event_read_value(event, &enabled, &running) : 0;
}

static u64 close_counter(struct perf_event *event)
{
	u64 count = read_count(event);

	if (event)
		perf_event_release_kernel(event);
	return count;
}

static int try_attr(struct kunit *test, struct perf_event_attr attr, int cpu)
{
	struct perf_event *event = open_attr(test, attr, cpu);

	return IS_ERR(event) ? PTR_ERR(event) : perf_event_release_kernel(event);
}

static int try_counter(struct kunit *test, unsigned int counter, int cpu)
{
	return try_attr(test, (struct perf_event_attr) { .config = counter }, cpu);
}

static void expect_refused(struct kunit *test, unsigned int counter, const char *reason)
{
	const char *given = amu_cpu_why_unusable(this_amu(test), counter) ?: "none";

	KUNIT_EXPECT_NOT_NULL_MSG(test, strstr(given, reason), "counter %u: %s", counter, given);
	KUNIT_EXPECT_EQ(test, try_counter(test, counter, raw_smp_processor_id()), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, try_counter(test, counter, -1), -EOPNOTSUPP);
}

static void fixed_counters_count_their_own_events(struct kunit *test)
{
	static const u16 events[] = { AMU_EVENT_CPU_CYCLES, AMU_EVENT_CONST_CYCLES,
				      AMU_EVENT_INST_RETIRED, AMU_EVENT_MEM_STALL };
	unsigned int counter;

	for (counter = 0; counter < AMU_FIXED_COUNTERS; counter++) {
		struct perf_event *event = open_counter(test, counter);

		run(test, 1000);
		KUNIT_EXPECT_EQ(test, close_counter(event), 1000 * events[counter]);
	}
}

static void all_sixteen_auxiliary_counters_count(struct kunit *test)
{
	struct amu_model_config full = healthy;
	unsigned int n;

	full.aux_present = U16_MAX;
	full.aux_enabled = U16_MAX;
	for (n = 0; n < AMU_MAX_AUX_COUNTERS; n++)
		full.aux_event[n] = 200 + n;
	plug(test, &full, 0);

	for (n = 0; n < AMU_MAX_AUX_COUNTERS; n++) {
		struct perf_event_attr attr = { .config = AUX(n) };
		struct perf_event *event = open_attr(test, attr, raw_smp_processor_id());

		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, event);
		run(test, 1000);
		KUNIT_EXPECT_EQ(test, close_counter(event), 1000 * (200 + n));
	}
}

static void events_share_a_counter(struct kunit *test)
{
	struct perf_event *first = open_counter(test, AUX(0));
	struct perf_event *second;

	run(test, 400);
	second = open_counter(test, AUX(0));
	run(test, 40);
	KUNIT_EXPECT_EQ(test, close_counter(first), 440 * 101);
	run(test, 4);
	KUNIT_EXPECT_EQ(test, close_counter(second), 44 * 101);
}

static void a_disabled_event_stands_still(struct kunit *test)
{
	struct perf_event *event = open_counter(test, AUX(0));

	KUNIT_ASSERT_NOT_NULL(test, event);
	run(test, 400);
	perf_event_disable(event);
	run(test, 40);
	perf_event_enable(event);
	run(test, 4);
	KUNIT_EXPECT_EQ(test, close_counter(event), 404 * 101);
}

static void holes_are_refused(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, this_amu(test)->usable, DEFAULT_MASK);
	expect_refused(test, AMU_FIXED_COUNTERS, "not implemented");
	expect_refused(test, AUX(2), "not implemented");
	expect_refused(test, AUX(4), "not implemented");
}

static void version_1_has_fewer_registers(struct kunit *test)
{
	struct amu_model_config v1 = healthy;

	v1.version = AMU_VERSION_V1;
	v1.aux_present = BIT(0) | BIT(1);
	v1.aux_enabled = v1.aux_present;
	plug(test, &v1, 0);
	KUNIT_EXPECT_EQ(test, this_amu(test)->usable, FIXED_MASK | BIT(AUX(0)) | BIT(AUX(1)));

	v1.aux_present = 0;
	v1.aux_enabled = 0;
	plug(test, &v1, 0);
	KUNIT_EXPECT_EQ(test, this_amu(test)->usable, FIXED_MASK);
}

static void a_cpu_without_an_amu_is_left_alone(struct kunit *test)
{
	plug(test, NULL, 0);
	amu_cpu_suspend(this_amu(test));
	amu_cpu_resume(this_amu(test));
	expect_refused(test, AMU_COUNTER_CPU_CYCLES, "not implemented");
}

static void counters_left_off_are_refused(struct kunit *test)
{
	struct amu_model_config config = healthy;

	config.fixed_enabled &= ~BIT(AMU_COUNTER_MEM_STALL);
	config.aux_enabled &= ~BIT(1);
	plug(test, &config, 0);
	expect_refused(test, AMU_COUNTER_MEM_STALL, "off");
	expect_refused(test, AUX(1), "off");
	KUNIT_EXPECT_EQ(test, try_counter(test, AUX(0), -1), 0);
}

static void hidden_counters_are_refused(struct kunit *test)
{
	struct amu_model_config config = healthy;

	config.aux_hidden = true;
	plug(test, &config, 0);
	KUNIT_EXPECT_EQ(test, this_amu(test)->usable, FIXED_MASK);
	expect_refused(test, AUX(0), "hides");

	/* Enabled, and yet zero */
	cpu_sim_lose_power(this_sim(test));
	amu_cpu_probe(this_amu(test));
	expect_refused(test, AMU_COUNTER_INST_RETIRED, "hides");
}

static void errata_remove_their_counters(struct kunit *test)
{
	static const struct {
		u32 midr;
		unsigned long faulty;
	} cores[] = {
		{ 0x411fd461, BIT(1) },			/* Cortex-A510 r1p1 */
		{ 0x410fd463, BIT(1) },			/* r0p3 is older than r1p1 */
		{ 0x411fd462, 0 },
		{ 0x411fd4d3, BIT(0) },			/* Cortex-A715 r1p3 */
		{ 0x412fd4d0, 0 },
		{ 0x410fd811, BIT(0) | BIT(1) },	/* Cortex-A720 r0p1 */
		{ 0x410fd812, BIT(1) },
		{ 0x410fd813, 0 },
		{ 0x410fd872, BIT(1) },			/* Cortex-A725 r0p2 */
		{ 0x410fd891, BIT(1) },			/* Cortex-A720AE r0p1 */
		{ 0x411fd8b3, BIT(1) },			/* C1-Pro r1p3 */
		{ 0x510fd460, 0 },			/* another maker's part number */
		{ 0x410fd8e1, BIT(1) },			/* Neoverse N3 r0p1 */
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(cores); i++) {
		plug(test, &healthy, cores[i].midr);
		KUNIT_EXPECT_EQ_MSG(test, this_amu(test)->usable, DEFAULT_MASK & ~cores[i].faulty,
				    "MIDR %#x", cores[i].midr);
	}
	expect_refused(test, AMU_COUNTER_CONST_CYCLES, "erratum");
}

static void only_exclude_guest_is_accepted(struct kunit *test)
{
	static const struct perf_event_attr invalid[] = {
		{ .exclude_user = 1 }, { .exclude_kernel = 1 }, { .exclude_hv = 1 },
		{ .exclude_idle = 1 }, { .exclude_host = 1 },
		{ .config = AMU_COUNTERS }, { .config = BIT_ULL(32) }, { .config1 = 1 },
	};
	struct perf_event_attr sampling = { .sample_period = 1 }, host = { .exclude_guest = 1 };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(invalid); i++)
		KUNIT_EXPECT_EQ_MSG(test, try_attr(test, invalid[i], -1), -EINVAL, "case %u", i);
	KUNIT_EXPECT_EQ(test, try_attr(test, sampling, -1), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, try_attr(test, host, -1), 0);
}

static void add_to_counter(struct kunit *test, unsigned int aux, u64 amount)
{
	this_sim(test)->amu.group[1].counter[aux].value += amount;
}

static void a_step_back_adds_nothing(struct kunit *test)
{
	struct perf_event *event = open_counter(test, AUX(0));

	run(test, 400);
	KUNIT_EXPECT_EQ(test, read_count(event), 400 * 101);
	add_to_counter(test, 0, -1000);
	KUNIT_EXPECT_EQ(test, read_count(event), 400 * 101);
	run(test, 4);
	KUNIT_EXPECT_EQ(test, close_counter(event), 404 * 101);
}

static void a_wrap_is_counted_through(struct kunit *test)
{
	static const u64 edges[] = { BIT_ULL(32), BIT_ULL(63), 0 };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(edges); i++) {
		struct perf_event *event;

		plug(test, &healthy, 0);
		add_to_counter(test, 0, edges[i] - 4100 * 101);
		event = open_counter(test, AUX(0));
		run(test, 400);
		KUNIT_EXPECT_EQ(test, close_counter(event), 400 * 101);
	}
}

static void idle_keeps_the_count(struct kunit *test)
{
	/* Firmware restores nothing, or far too much. */
	static const u64 restored[] = { 0, BIT_ULL(50), 0 };
	struct perf_event *event = open_counter(test, AUX(0));
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(restored); i++) {
		guard(irqsave)();
		run(test, 400);
		amu_cpu_suspend(this_amu(test));
		cpu_sim_lose_power(this_sim(test));
		add_to_counter(test, 0, restored[i]);
		amu_cpu_resume(this_amu(test));
		run(test, 4);
	}
	KUNIT_EXPECT_EQ(test, close_counter(event), 3 * 404 * 101);
}

static void a_counter_lost_in_idle_is_refused(struct kunit *test)
{
	amu_cpu_suspend(this_amu(test));
	this_sim(test)->amu.group[1].enabled &= ~BIT(0);
	amu_cpu_resume(this_amu(test));
	expect_refused(test, AUX(0), "off");
}

static struct fixture *need_two_cpus(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	if (fixture->other >= nr_cpu_ids)
		kunit_skip(test, "needs two CPUs");
	return fixture;
}

static void a_task_is_followed_across_cpus(struct kunit *test)
{
	struct fixture *fixture = need_two_cpus(test);
	struct perf_event *event;

	run(test, 40000);
	event = open_counter(test, AUX(0));
	run(test, 400);
	move_to(test, fixture->other);
	run(test, 40);

	/* The first CPU goes offline and comes back with new counters. */
	cpu_sim_lose_power(&fixture->sim[fixture->home]);
	move_to(test, fixture->home);
	run(test, 4);
	KUNIT_EXPECT_EQ(test, close_counter(event), 444 * 101);
}

static void mixed_cores_must_agree_for_a_task(struct kunit *test)
{
	struct fixture *fixture = need_two_cpus(test);
	struct amu_model_config little = healthy;

	little.aux_event[0] = 999;
	plug(test, &little, CPU_CORTEX_A510);

	KUNIT_EXPECT_EQ(test, try_counter(test, AMU_COUNTER_CONST_CYCLES, -1), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, try_counter(test, AMU_COUNTER_CONST_CYCLES, fixture->other), 0);
	KUNIT_EXPECT_EQ(test, try_counter(test, AUX(0), -1), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, try_counter(test, AUX(0), fixture->home), 0);
	KUNIT_EXPECT_EQ(test, try_counter(test, AUX(1), -1), 0);
}

static void time_on_a_later_cpu_without_the_counter_shows(struct kunit *test)
{
	struct fixture *fixture = need_two_cpus(test);
	struct perf_event *event = open_counter(test, AUX(0));
	u64 enabled, running;

	KUNIT_ASSERT_NOT_NULL(test, event);
	run(test, 400);

	cpu_sim_init(&fixture->sim[fixture->other], &(struct cpu_sim_config) { });
	memset(per_cpu_ptr(fixture->pmu.cpus, fixture->other), 0, sizeof(struct amu_cpu));
	move_to(test, fixture->other);
	run(test, 40);
	mdelay(2);

	perf_event_read_value(event, &enabled, &running);
	KUNIT_EXPECT_GE(test, enabled - running, NSEC_PER_MSEC);
	KUNIT_EXPECT_EQ(test, close_counter(event), 400 * 101);
}

static int amu_test_init(struct kunit *test)
{
	struct fixture *fixture = kunit_kzalloc(test, struct_size(fixture, sim, nr_cpu_ids),
						GFP_KERNEL);
	int cpu;

	KUNIT_ASSERT_NOT_NULL(test, fixture);
	test->priv = fixture;
	fixture->pmu.cpus = alloc_percpu(struct amu_cpu);
	KUNIT_ASSERT_TRUE(test, !!fixture->pmu.cpus);

	kunit_activate_static_stub(test, amu_access_stub, sim_access);
	for_each_online_cpu(cpu) {
		move_to(test, cpu);
		plug(test, &healthy, 0);
	}
	fixture->home = cpumask_first(cpu_online_mask);
	fixture->other = cpumask_next(fixture->home, cpu_online_mask);
	move_to(test, fixture->home);

	KUNIT_ASSERT_EQ(test, amu_pmu_register(&fixture->pmu, "amu_kunit"), 0);
	fixture->registered = true;
	return 0;
}

static void amu_test_exit(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	int cpu;

	if (!fixture)
		return;

	for_each_possible_cpu(cpu)
		KUNIT_EXPECT_STREQ(test, fixture->sim[cpu].violation, "");
	if (fixture->registered)
		perf_pmu_unregister(&fixture->pmu.pmu);
	free_percpu(fixture->pmu.cpus);
}

static struct kunit_case amu_test_cases[] = {
	KUNIT_CASE(fixed_counters_count_their_own_events),
	KUNIT_CASE(all_sixteen_auxiliary_counters_count),
	KUNIT_CASE(events_share_a_counter),
	KUNIT_CASE(a_disabled_event_stands_still),
	KUNIT_CASE(holes_are_refused),
	KUNIT_CASE(version_1_has_fewer_registers),
	KUNIT_CASE(a_cpu_without_an_amu_is_left_alone),
	KUNIT_CASE(counters_left_off_are_refused),
	KUNIT_CASE(hidden_counters_are_refused),
	KUNIT_CASE(errata_remove_their_counters),
	KUNIT_CASE(only_exclude_guest_is_accepted),
	KUNIT_CASE(a_step_back_adds_nothing),
	KUNIT_CASE(a_wrap_is_counted_through),
	KUNIT_CASE(idle_keeps_the_count),
	KUNIT_CASE(a_counter_lost_in_idle_is_refused),
	KUNIT_CASE(a_task_is_followed_across_cpus),
	KUNIT_CASE(mixed_cores_must_agree_for_a_task),
	KUNIT_CASE(time_on_a_later_cpu_without_the_counter_shows),
	{ }
};

static struct kunit_suite amu_test_suite = {
	.name = "arm_amu_pmu",
	.init = amu_test_init,
	.exit = amu_test_exit,
	.test_cases = amu_test_cases,
};

kunit_test_suite(amu_test_suite);

MODULE_IMPORT_NS(EXPORTED_FOR_KUNIT_TESTING);
MODULE_DESCRIPTION("KUnit tests for arm_amu_pmu");
MODULE_LICENSE("GPL");
