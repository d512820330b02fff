// SPDX-License-Identifier: GPL-2.0
#include "support/fake_cpu.h"

#define INSTRUCTIONS	AMU_AMEVCNTR0(AMU_COUNTER_INST_RETIRED)

static void configure(const struct amu_model_config *config)
{
	amu_model_init(&cpu.amu, &cpu.host, config);
}

static void become_highest_el(void)
{
	cpu.host.state.el = 3;
}

/* The numbers are spelled out, so that the layout header is tested as well. */
static void identifies_itself(void **state)
{
	assert_int_equal(mrs(SYSREG_ENCODE(3, 3, 13, 2, 1)), 0x11003f07);
	assert_int_equal(mrs(SYSREG_ENCODE(3, 3, 13, 2, 2)), 0x0404);
	assert_int_equal(mrs(SYSREG_ENCODE(3, 3, 13, 2, 6)), 0x000b000b);
	assert_int_equal(mrs(SYSREG_ENCODE(3, 3, 13, 6, 0)), 0x0011);
	assert_int_equal(mrs(SYSREG_ENCODE(3, 3, 13, 6, 1)), 0x4004);
	assert_int_equal(mrs(SYSREG_ENCODE(3, 3, 13, 6, 2)), 0x0008);
	assert_int_equal(mrs(SYSREG_ENCODE(3, 3, 13, 6, 3)), 0x4005);
	assert_int_equal(mrs(AMU_AMCNTENSET0), 0xf);
	assert_int_equal(mrs(AMU_AMCNTENCLR1), 0xb);
}

static void each_counter_counts_its_event(void **state)
{
	unsigned int i;

	cpu.ticks = 1000;
	for (i = 0; i < AMU_FIXED_COUNTERS; i++)
		assert_int_equal(mrs(AMU_AMEVCNTR0(i)), 1000 * mrs(AMU_AMEVTYPER0(i)));
	assert_int_equal(mrs(AMU_AMEVCNTR1(3)), 1000 * AMU_EVENT_EXC_TAKEN);
}

static void holes_are_undefined(void **state)
{
	assert_undefined_mrs(AMU_AMEVCNTR1(2));
	assert_undefined_mrs(AMU_AMEVTYPER1(2));
	assert_undefined_mrs(AMU_AMEVCNTR1(15));
	assert_undefined_mrs(AMU_AMEVCNTR0(4));
	assert_undefined_mrs(AMU_REG(2, 7));
}

static void plain_v1_lacks_the_rest(void **state)
{
	configure(&(struct amu_model_config){ .version = AMU_VERSION_V1, .highest_el = 1 });
	assert_int_equal(mrs(AMU_AMCFGR), 0x01003f03);
	assert_undefined_mrs(AMU_AMCG1IDR);
	assert_undefined_mrs(AMU_AMCNTENSET1);
	assert_undefined_msr(AMU_AMCNTENSET1);
	msr(AMU_AMCR, AMU_AMCR_CG1RZ);
	assert_int_equal(mrs(AMU_AMCR), 0);
}

static void a_kernel_below_firmware_writes_only_the_user_enable(void **state)
{
	assert_undefined_msr(AMU_AMCR);
	assert_undefined_msr(AMU_AMCNTENSET0);
	assert_undefined_msr(AMU_AMCNTENCLR1);
	assert_undefined_msr(INSTRUCTIONS);
	assert_undefined_msr(AMU_AMEVTYPER1(3));

	assert_false(amu_model_el0_enabled(&cpu.amu));
	msr(AMU_AMUSERENR, AMU_AMUSERENR_EN);
	assert_true(amu_model_el0_enabled(&cpu.amu));
	cpu.host.state.el = 0;
	assert_undefined_msr(AMU_AMUSERENR);
}

static void only_a_stopped_programmable_counter_changes_its_event(void **state)
{
	become_highest_el();
	assert_undefined_msr(AMU_AMEVTYPER0(0));
	assert_undefined_msr(AMU_AMEVTYPER1(0));
	assert_undefined_msr(AMU_AMCFGR);
	assert_bad_msr(AMU_AMEVTYPER1(3), 7, "running");
	assert_bad_msr(AMU_AMEVCNTR1(3), 0, "running");

	cpu.ticks = 10;
	msr(AMU_AMCNTENCLR1, BIT(3));
	msr(AMU_AMEVTYPER1(3), 7);
	msr(AMU_AMCNTENSET1, BIT(3) | BIT(2));
	cpu.ticks += 100;
	assert_int_equal(mrs(AMU_AMEVCNTR1(3)), 10 * AMU_EVENT_EXC_TAKEN + 100 * 7);
	assert_int_equal(mrs(AMU_AMCNTENSET1), 0xb);
}

static void hidden_counters_read_zero_but_count(void **state)
{
	struct amu_model_config config = amu_model_default_config;

	config.aux_hidden = true;
	configure(&config);
	cpu.ticks = 5;
	assert_int_equal(mrs(AMU_AMCR), AMU_AMCR_CG1RZ);
	assert_int_equal(mrs(AMU_AMEVCNTR1(0)), 0);
	assert_int_equal(mrs(INSTRUCTIONS), 5 * AMU_EVENT_INST_RETIRED);
	become_highest_el();
	assert_int_equal(mrs(AMU_AMEVCNTR1(0)), 5 * AMU_EVENT_MEM_ACCESS);
}

static void only_a_guest_sees_virtual_offsets(void **state)
{
	cpu.ticks = 100;
	assert_undefined_mrs(AMU_AMEVCNTVOFF0(0));
	cpu.host.state = (struct cpu_state){ .el = 2, .has_el2 = true, .amvoffen = true };
	assert_undefined_msr(AMU_AMEVCNTVOFF0(AMU_COUNTER_CONST_CYCLES));
	msr(AMU_AMEVCNTVOFF0(AMU_COUNTER_INST_RETIRED), 300);
	assert_int_equal(mrs(INSTRUCTIONS), 800);

	cpu.host.state.el = 0;
	assert_int_equal(mrs(INSTRUCTIONS), 500);
	cpu.host.state.e2h = true;
	cpu.host.state.tge = true;
	assert_int_equal(mrs(INSTRUCTIONS), 800);
	cpu.host.state = (struct cpu_state){ .el = 1, .has_el2 = true };
	assert_int_equal(mrs(INSTRUCTIONS), 800);
}

static void reset_starts_from_zero(void **state)
{
	msr(AMU_AMUSERENR, AMU_AMUSERENR_EN);
	cpu.ticks = 100;
	amu_model_reset(&cpu.amu);
	cpu.ticks++;
	assert_int_equal(mrs(INSTRUCTIONS), AMU_EVENT_INST_RETIRED);
	assert_int_equal(mrs(AMU_AMUSERENR), 0);
}

static void counts_exactly_while_enabled(void **state)
{
	u64 seed = 1, expected[AMU_FIXED_COUNTERS] = {};
	unsigned int step, i;

	become_highest_el();
	for (step = 0; step < 5000; step++) {
		u64 ticks = fake_random(&seed), choice = fake_random(&seed), enabled;

		msr(choice & 1 ? AMU_AMCNTENSET0 : AMU_AMCNTENCLR0, choice >> 8);
		enabled = mrs(AMU_AMCNTENSET0);
		cpu.ticks += ticks;
		for (i = 0; i < AMU_FIXED_COUNTERS; i++) {
			if (enabled & BIT(i)) {
				expected[i] += ticks * mrs(AMU_AMEVTYPER0(i));
			} else if (!(choice & 6)) {
				expected[i] = choice;
				msr(AMU_AMEVCNTR0(i), choice);
			}
		}
		i = (choice >> 4) % AMU_FIXED_COUNTERS;
		assert_int_equal(mrs(AMU_AMEVCNTR0(i)), expected[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fake_cpu_test(identifies_itself),
		fake_cpu_test(each_counter_counts_its_event),
		fake_cpu_test(holes_are_undefined),
		fake_cpu_test(plain_v1_lacks_the_rest),
		fake_cpu_test(a_kernel_below_firmware_writes_only_the_user_enable),
		fake_cpu_test(only_a_stopped_programmable_counter_changes_its_event),
		fake_cpu_test(hidden_counters_read_zero_but_count),
		fake_cpu_test(only_a_guest_sees_virtual_offsets),
		fake_cpu_test(reset_starts_from_zero),
		fake_cpu_test(counts_exactly_while_enabled),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
