// SPDX-License-Identifier: GPL-2.0
#include "support/fake_cpu.h"

#define STOPPED		(TRBE_TRBSR_S | TRBE_TRBSR_IRQ)
#define ENABLE		(TRBE_TRBLIMITR_E | FIELD_PREP(TRBE_TRBLIMITR_TM, TRBE_TM_IGNORE))
#define ONE_PAGE	((FAKE_BUFFER + FAKE_PAGE) | ENABLE)

static u8 trace[8 * FAKE_PAGE];

static int make_trace(void **state)
{
	u64 seed = 1;
	size_t i;

	for (i = 0; i < sizeof(trace); i++)
		trace[i] = fake_random(&seed) | 1;
	return 0;
}

static void collect(size_t size)
{
	trbe_model_collect(&cpu.trbe, trace, size);
}

static void assert_state(u64 offset, u64 status)
{
	assert_int_equal(mrs(TRBE_TRBPTR), FAKE_BUFFER + offset);
	assert_int_equal(mrs(TRBE_TRBSR), status);
	assert_int_equal(cpu.irq, !!(status & TRBE_TRBSR_IRQ));
}

static void fill_mode_stops_at_the_limit(void **state)
{
	fake_cpu_enable_buffer(1, TRBE_FM_FILL, TRBE_TM_IGNORE);
	collect(FAKE_PAGE - 1);
	assert_state(FAKE_PAGE - 1, 0);
	collect(100);
	assert_state(0, 0x520001);
	assert_memory_equal(cpu.memory, trace, FAKE_PAGE - 1);
	assert_int_equal(cpu.memory[FAKE_PAGE], 0);

	msr(TRBE_TRBLIMITR, 0);
	assert_true(cpu.irq);
	msr(TRBE_TRBSR, 0);
	assert_false(cpu.irq);
}

static void a_trigger_counts_down_only_once_detected(void **state)
{
	msr(TRBE_TRBTRG, 128);
	fake_cpu_enable_buffer(1, TRBE_FM_CIRCULAR, TRBE_TM_STOP);
	collect(1000);
	assert_state(1000, 0);
	trbe_model_trigger(&cpu.trbe);
	collect(100);
	assert_int_equal(mrs(TRBE_TRBTRG), 28);
	collect(100);
	assert_state(1128, STOPPED | TRBE_TRBSR_TRG | TRBE_BSC_TRIGGER);
}

static void a_trigger_without_a_count_acts_at_once(void **state)
{
	msr(TRBE_TRBTRG, 0);
	fake_cpu_enable_buffer(1, TRBE_FM_FILL, TRBE_TM_IRQ);
	trbe_model_trigger(&cpu.trbe);
	collect(10);
	assert_state(10, TRBE_TRBSR_TRG | TRBE_TRBSR_IRQ);
}

static void a_fault_stops_at_the_bad_page(void **state)
{
	msr(TRBE_TRBBASER, FAKE_BUFFER);
	msr(TRBE_TRBPTR, FAKE_BUFFER + FAKE_BUFFER_SIZE - 64);
	msr(TRBE_TRBLIMITR, (FAKE_BUFFER + 2 * FAKE_BUFFER_SIZE) | ENABLE);
	collect(100);
	assert_state(FAKE_BUFFER_SIZE, 0x90420007);
	assert_memory_equal(cpu.memory + FAKE_BUFFER_SIZE - 64, trace, 64);
}

static void physical_mode_needs_attributes(void **state)
{
	u64 limitr = (FAKE_BUFFER_PHYSICAL + FAKE_PAGE) | ENABLE | TRBE_TRBLIMITR_NVM;

	msr(TRBE_TRBBASER, FAKE_BUFFER_PHYSICAL);
	msr(TRBE_TRBPTR, FAKE_BUFFER_PHYSICAL);
	assert_bad_msr(TRBE_TRBLIMITR, limitr, "TRBMAR");
	msr(TRBE_TRBLIMITR, 0);
	msr(TRBE_TRBMAR, 0x3ff);
	msr(TRBE_TRBLIMITR, limitr);
	collect(10);
	assert_memory_equal(cpu.memory, trace, 10);
}

static void assert_refused(u64 ptr, u64 limitr, const char *part)
{
	msr(TRBE_TRBPTR, ptr);
	assert_bad_msr(TRBE_TRBLIMITR, limitr, part);
	collect(10);
	assert_int_equal(mrs(TRBE_TRBPTR), ptr);
	msr(TRBE_TRBLIMITR, 0);
}

static void bad_programming_is_a_violation(void **state)
{
	assert_refused(FAKE_BUFFER, ONE_PAGE, "UNKNOWN");
	msr(TRBE_TRBBASER, FAKE_BUFFER);
	assert_refused(FAKE_BUFFER - 64, ONE_PAGE, "outside");
	assert_refused(FAKE_BUFFER + FAKE_PAGE, ONE_PAGE, "outside");
	assert_refused(FAKE_BUFFER + 32, ONE_PAGE, "misaligned TRBPTR");
	assert_refused(FAKE_BUFFER, ONE_PAGE | FIELD_PREP(TRBE_TRBLIMITR_FM, 2), "reserved");
	assert_refused(FAKE_BUFFER, ONE_PAGE & ~TRBE_TRBLIMITR_TM, "TRBTRG is UNKNOWN");
	msr(TRBE_TRBTRG, 1);
	assert_refused(FAKE_BUFFER, ONE_PAGE & ~TRBE_TRBLIMITR_TM, "misaligned TRBTRG");
	assert_bad_msr(TRBE_TRBBASER, FAKE_BUFFER + 64, "reserved bits");
}

static void resumes_from_its_own_unaligned_pointer(void **state)
{
	fake_cpu_enable_buffer(1, TRBE_FM_FILL, TRBE_TM_IGNORE);
	collect(5);
	msr(TRBE_TRBLIMITR, 0);
	collect(50);
	msr(TRBE_TRBLIMITR, ONE_PAGE);
	collect(5);
	assert_state(10, 0);
}

static void writes_while_enabled_are_ignored(void **state)
{
	fake_cpu_enable_buffer(1, TRBE_FM_FILL, TRBE_TM_IGNORE);
	assert_bad_msr(TRBE_TRBPTR, FAKE_BUFFER + 64, "enabled");
	assert_bad_msr(TRBE_TRBSR, TRBE_TRBSR_IRQ, "enabled");
	assert_bad_msr(TRBE_TRBLIMITR, ONE_PAGE + FAKE_PAGE, "enabled");
	assert_int_equal(mrs(TRBE_TRBLIMITR), ONE_PAGE);
	assert_state(0, 0);
}

static void a_higher_el_keeps_its_buffer(void **state)
{
	assert_int_equal(mrs(SYSREG_ENCODE(3, 0, 9, 11, 7)), 0x26);
	assert_undefined_msr(TRBE_TRBIDR);
	assert_undefined_mrs(TRBE_REG(5));

	cpu.host.state.has_el2 = true;
	assert_true(mrs(TRBE_TRBIDR) & TRBE_TRBIDR_P);
	assert_undefined_mrs(TRBE_TRBSR);
	cpu.host.state.el = 2;
	assert_false(mrs(TRBE_TRBIDR) & TRBE_TRBIDR_P);

	trbe_model_init(&cpu.trbe, &cpu.host,
			&(struct trbe_model_config){ .owned_by_firmware = true });
	assert_true(mrs(TRBE_TRBIDR) & TRBE_TRBIDR_P);
	assert_undefined_msr(TRBE_TRBLIMITR);
}

static void reset_disables_and_drops_the_interrupt(void **state)
{
	fake_cpu_enable_buffer(1, TRBE_FM_WRAP, TRBE_TM_IGNORE);
	collect(FAKE_PAGE);
	trbe_model_reset(&cpu.trbe);
	assert_false(cpu.irq);
	assert_false(mrs(TRBE_TRBLIMITR) & TRBE_TRBLIMITR_E);
	assert_bad_msr(TRBE_TRBLIMITR, ONE_PAGE, "UNKNOWN");
}

/* The outcome follows from the totals alone, however the trace is cut up. */
static void check_modes(u64 seed, unsigned int fill_mode, unsigned int trigger_mode)
{
	u64 size = (1 + fake_random(&seed) % 3) * FAKE_PAGE;
	u64 watermark = 64 * (1 + fake_random(&seed) % 256);
	u64 offered = fake_random(&seed) % (sizeof(trace) / 2), kept = offered, done, part;
	u64 status = TRBE_TRBSR_TRG;

	fake_cpu_setup(NULL);
	msr(TRBE_TRBTRG, watermark);
	msr(TRBE_TRBSR, TRBE_TRBSR_TRG);
	fake_cpu_enable_buffer(size / FAKE_PAGE, fill_mode, trigger_mode);
	for (done = 0; done < offered; done += part) {
		part = 1 + fake_random(&seed) % (offered - done);
		trbe_model_collect(&cpu.trbe, trace + done, part);
	}

	if (trigger_mode == TRBE_TM_STOP && watermark <= kept) {
		kept = watermark;
		status = TRBE_TRBSR_TRG | STOPPED | TRBE_BSC_TRIGGER;
	}
	if (fill_mode == TRBE_FM_FILL && size <= kept) {
		kept = size;
		status = TRBE_TRBSR_TRG | STOPPED | TRBE_BSC_FULL;
	}
	if (kept >= size)
		status |= TRBE_TRBSR_WRAP | (fill_mode == TRBE_FM_WRAP ? TRBE_TRBSR_IRQ : 0);
	if (kept >= watermark && trigger_mode == TRBE_TM_IRQ)
		status |= TRBE_TRBSR_IRQ;

	assert_state(kept % size, status);
	for (done = kept > size ? kept - size : 0; done < kept; done++)
		assert_int_equal(cpu.memory[done % size], trace[done]);
	assert_int_equal(cpu.memory[kept < size ? kept : size], 0);
}

static void every_pair_of_modes_keeps_the_right_bytes(void **state)
{
	static const u8 fill_modes[] = { TRBE_FM_FILL, TRBE_FM_WRAP, TRBE_FM_CIRCULAR };
	static const u8 trigger_modes[] = { TRBE_TM_STOP, TRBE_TM_IRQ, TRBE_TM_IGNORE };
	u64 seed;

	for (seed = 0; seed < 900; seed++)
		check_modes(seed, fill_modes[seed % 3], trigger_modes[seed / 3 % 3]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fake_cpu_test(fill_mode_stops_at_the_limit),
		fake_cpu_test(a_trigger_counts_down_only_once_detected),
		fake_cpu_test(a_trigger_without_a_count_acts_at_once),
		fake_cpu_test(a_fault_stops_at_the_bad_page),
		fake_cpu_test(physical_mode_needs_attributes),
		fake_cpu_test(bad_programming_is_a_violation),
		fake_cpu_test(resumes_from_its_own_unaligned_pointer),
		fake_cpu_test(writes_while_enabled_are_ignored),
		fake_cpu_test(a_higher_el_keeps_its_buffer),
		fake_cpu_test(reset_disables_and_drops_the_interrupt),
		fake_cpu_test(every_pair_of_modes_keeps_the_right_bytes),
	};

	return cmocka_run_group_tests(tests, make_trace, NULL);
}
