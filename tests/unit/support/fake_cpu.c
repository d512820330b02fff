// SPDX-License-Identifier: GPL-2.0
#include "fake_cpu.h"

struct fake_cpu cpu;

static void violation(struct cpu_host *host, const char *unit, u32 reg, const char *message)
{
	cpu.violation = message;
}

static u64 event_total(struct cpu_host *host, u16 event)
{
	return cpu.ticks * event;
}

static u64 timestamp(struct cpu_host *host, unsigned int source)
{
	return source == ETE_TS_VIRTUAL ? cpu.time : ~cpu.time;
}

static u32 write_trace(struct cpu_host *host, u64 address, bool physical, const u8 *data,
		       size_t size)
{
	u64 offset = address - (physical ? FAKE_BUFFER_PHYSICAL : FAKE_BUFFER);

	assert_in_range(size, 1, FAKE_PAGE - address % FAKE_PAGE);
	if (offset >= FAKE_BUFFER_SIZE)
		return FAKE_FAULT;
	memcpy(cpu.memory + offset, data, size);
	return 0;
}

static void set_trbe_irq(struct cpu_host *host, bool level)
{
	assert_true(level != cpu.irq);
	cpu.irq = level;
}

int fake_cpu_setup(void **state)
{
	memset(&cpu, 0, sizeof(cpu));
	cpu.host = (struct cpu_host){
		.state.el = 1,
		.violation = violation,
		.event_total = event_total,
		.timestamp = timestamp,
		.write_trace = write_trace,
		.set_trbe_irq = set_trbe_irq,
	};
	amu_model_init(&cpu.amu, &cpu.host, &amu_model_default_config);
	trbe_model_init(&cpu.trbe, &cpu.host, &trbe_model_default_config);
	ete_model_init(&cpu.ete, &cpu.host, &cpu.trbe);
	return 0;
}

int fake_cpu_teardown(void **state)
{
	if (cpu.violation)
		print_error("unexpected violation: %s\n", cpu.violation);
	return cpu.violation ? -1 : 0;
}

static bool is_in(u32 reg, u32 unit_reg)
{
	return !((reg ^ unit_reg) & (SYSREG_OP0 | SYSREG_CRN));
}

static bool try_mrs(u32 reg, u64 *value)
{
	if (is_in(reg, AMU_AMCR))
		return amu_model_read(&cpu.amu, reg, value);
	if (is_in(reg, TRBE_TRBSR))
		return trbe_model_read(&cpu.trbe, reg, value);
	return ete_model_read(&cpu.ete, reg, value);
}

static bool try_msr(u32 reg, u64 value)
{
	if (is_in(reg, AMU_AMCR))
		return amu_model_write(&cpu.amu, reg, value);
	if (is_in(reg, TRBE_TRBSR))
		return trbe_model_write(&cpu.trbe, reg, value);
	return ete_model_write(&cpu.ete, reg, value);
}

u64 mrs(u32 reg)
{
	u64 value;

	if (!try_mrs(reg, &value) || cpu.violation)
		fail_msg("reading %#x: %s", reg, cpu.violation);
	return value;
}

void msr(u32 reg, u64 value)
{
	if (!try_msr(reg, value) || cpu.violation)
		fail_msg("writing %#x: %s", reg, cpu.violation);
}

void assert_violation(const char *part)
{
	if (!cpu.violation || !strstr(cpu.violation, part))
		fail_msg("expected a violation with '%s', got '%s'", part, cpu.violation ?: "none");
	cpu.violation = NULL;
}

void assert_bad_msr(u32 reg, u64 value, const char *part)
{
	assert_true(try_msr(reg, value));
	assert_violation(part);
}

void assert_undefined_mrs(u32 reg)
{
	u64 value;

	assert_false(try_mrs(reg, &value));
	assert_violation("");
}

void assert_undefined_msr(u32 reg)
{
	assert_false(try_msr(reg, 0));
	assert_violation("");
}

void fake_cpu_enable_buffer(unsigned int pages, unsigned int fill_mode, unsigned int trigger_mode)
{
	msr(TRBE_TRBBASER, FAKE_BUFFER);
	msr(TRBE_TRBPTR, FAKE_BUFFER);
	msr(TRBE_TRBLIMITR, (FAKE_BUFFER + pages * FAKE_PAGE) | TRBE_TRBLIMITR_E |
			    FIELD_PREP(TRBE_TRBLIMITR_FM, fill_mode) |
			    FIELD_PREP(TRBE_TRBLIMITR_TM, trigger_mode));
}

void fake_cpu_program_trace(u64 configr)
{
	static const u32 zeroed[] = {
		ETE_TRCEVENTCTL0R, ETE_TRCEVENTCTL1R, ETE_TRCRSR, ETE_TRCTSCTLR, ETE_TRCSYNCPR,
		ETE_TRCBBCTLR, ETE_TRCVIIECTLR, ETE_TRCVISSCTLR,
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(zeroed); i++)
		msr(zeroed[i], 0);
	msr(ETE_TRCCONFIGR, configr);
	msr(ETE_TRCTRACEIDR, 0x10);
	msr(ETE_TRCVICTLR, ETE_EVENT_ALWAYS | ETE_TRCVICTLR_SSSTATUS);
	msr(ETE_TRFCR_EL1, ETE_TRFCR_E0TRE | ETE_TRFCR_EXTRE |
			   FIELD_PREP(ETE_TRFCR_TS, ETE_TS_VIRTUAL));
}

/* SplitMix64, whose outputs differ widely even for seeds that are close */
u64 fake_random(u64 *seed)
{
	u64 value = *seed += 0x9e3779b97f4a7c15ULL;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9ULL;
	value = (value ^ value >> 27) * 0x94d049bb133111ebULL;
	return value ^ value >> 31;
}
