// SPDX-License-Identifier: GPL-2.0
/*
 * Tests the lab's AMU and TRBE through their system registers, for what no
 * driver's recording shows. tests/system/lab_cpu.sh runs it under icount, too.
 */
#include <kunit/test.h>
#include <linux/module.h>

#ifdef CONFIG_ARM64

#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/of.h>
#include <linux/of_address.h>
#include <linux/of_irq.h>
#include <linux/perf_event.h>
#include <linux/vmalloc.h>

#include <asm/arch_timer.h>

#include <armscope/amu_regs.h>
#include <armscope/ete_packets.h>
#include <armscope/ete_regs.h>
#include <armscope/trbe_regs.h>

#define BUFFER_SIZE	(2 * PAGE_SIZE)
#define STOPPED		(TRBE_TRBSR_S | TRBE_TRBSR_IRQ)
#define FILLED		(STOPPED | TRBE_TRBSR_WRAP | TRBE_BSC_FULL)
#define STAGE1_FAULT	(STOPPED | (u64)TRBE_EC_STAGE1_FAULT << __bf_shf(TRBE_TRBSR_EC))
#define ANY_LEVEL	3

static unsigned int irq_latency;
module_param(irq_latency, uint, 0);
MODULE_PARM_DESC(irq_latency, "Only on one CPU under icount: the TRBE's interrupt latency");

KUNIT_DEFINE_ACTION_WRAPPER(free_virtual, vfree, void *);

/* Three instructions a round, one of them a load */
static noinline void load_loop(u64 rounds, const void *address)
{
	asm volatile("1: ldr wzr, [%1]\n subs %0, %0, #1\n b.ne 1b"
		     : "+r" (rounds) : "r" (address) : "cc");
}

enum { INSTRUCTIONS, CYCLES, STALLS, ACCESSES, BRANCHES, COUNTS };

static noinline void read_counts(u64 *counts)
{
	counts[INSTRUCTIONS] = read_sysreg_s(AMU_AMEVCNTR0(AMU_COUNTER_INST_RETIRED));
	counts[CYCLES] = read_sysreg_s(AMU_AMEVCNTR0(AMU_COUNTER_CPU_CYCLES));
	counts[STALLS] = read_sysreg_s(AMU_AMEVCNTR0(AMU_COUNTER_MEM_STALL));
	counts[ACCESSES] = read_sysreg_s(AMU_AMEVCNTR1(0));
	counts[BRANCHES] = read_sysreg_s(AMU_AMEVCNTR1(1));
}

static noinline void count_loop(u64 rounds, const void *address, u64 *counts)
{
	u64 before[COUNTS];
	unsigned int i;

	guard(irqsave)();
	read_counts(before);
	load_loop(rounds, address);
	read_counts(counts);
	for (i = 0; i < COUNTS; i++)
		counts[i] -= before[i];
}

/* Two loops differ only by their rounds. */
static void expect_exact_counts(struct kunit *test, const void *address)
{
	static const u64 each_round[COUNTS] = { 3, 4, 1, 1, 1 };
	u64 one[COUNTS], more[COUNTS];
	unsigned int i;

	count_loop(1, address, one);
	count_loop(1001, address, more);
	for (i = 0; i < COUNTS; i++)
		KUNIT_EXPECT_EQ_MSG(test, more[i] - one[i], 1000 * each_round[i], "count %u", i);
}

static void counts_are_exact(struct kunit *test)
{
	expect_exact_counts(test, &irq_latency);
}

/* QEMU starts an instruction again if it meets a device in the middle of a block. */
static void counts_are_exact_across_device_accesses(struct kunit *test)
{
	struct device_node *node __free(device_node) =
		of_find_compatible_node(NULL, NULL, "arm,pl031");
	void __iomem *clock = of_iomap(node, 0);

	KUNIT_ASSERT_TRUE(test, clock);
	expect_exact_counts(test, (__force const void *)clock);
	iounmap(clock);
}

/* The AMU's count over @rounds of mixed work, less the PMU's, which is @total */
static s64 lead_over_pmu(struct perf_event *event, unsigned int rounds, u64 *total)
{
	u64 amu = read_sysreg_s(AMU_AMEVCNTR0(AMU_COUNTER_INST_RETIRED)), enabled, running;

	*total = perf_event_read_value(event, &enabled, &running);
	while (rounds--) {
		vfree(vzalloc(16 * PAGE_SIZE));
		usleep_range(100, 200);
	}
	*total = perf_event_read_value(event, &enabled, &running) - *total;
	return read_sysreg_s(AMU_AMEVCNTR0(AMU_COUNTER_INST_RETIRED)) - amu - *total;
}

static void instruction_count_agrees_with_the_pmu(struct kunit *test)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.size = sizeof(attr),
		.pinned = true,
	};
	struct perf_event *event;
	s64 overhead, lead;
	u64 total;

	if (!irq_latency)
		kunit_skip(test, "QEMU's PMU counts instructions only under icount");
	event = perf_event_create_kernel_counter(&attr, 0, NULL, NULL, NULL);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, event);
	lead_over_pmu(event, 1, &total);
	overhead = lead_over_pmu(event, 0, &total);
	lead = lead_over_pmu(event, 100, &total) - overhead;
	perf_event_release_kernel(event);

	kunit_info(test, "the AMU differs by %lld in %llu instructions\n", lead, total);
	KUNIT_EXPECT_GT(test, total, 1000000);
	KUNIT_EXPECT_LE(test, abs(lead), total / 10000);
}

/* Sets how far the system counter and the constant counter moved while @work ran. */
static void time_work(void (*work)(void), u64 *elapsed, u64 *counted)
{
	guard(irqsave)();

	*elapsed = __arch_counter_get_cntvct();
	*counted = read_sysreg_s(AMU_AMEVCNTR0(AMU_COUNTER_CONST_CYCLES));
	work();
	*counted = read_sysreg_s(AMU_AMEVCNTR0(AMU_COUNTER_CONST_CYCLES)) - *counted;
	*elapsed = __arch_counter_get_cntvct() - *elapsed;
}

/* The host may hold the emulator up at any point, so the best of many tries counts. */
static bool ever_counts_within(void (*work)(void), unsigned int low, unsigned int high)
{
	u64 elapsed, counted;
	unsigned int try;

	for (try = 0; try < 100; try++) {
		time_work(work, &elapsed, &counted);
		if (counted * 100 >= elapsed * low && counted * 100 <= elapsed * high)
			return true;
	}
	return false;
}

static void spin(void)
{
	u64 end = __arch_counter_get_cntvct() + arch_timer_get_cntfrq() / 2000;

	while (__arch_counter_get_cntvct() < end)
		barrier();
}

static void wait_for_interrupt(void)
{
	wfi();
}

static void constant_counter_follows_the_system_counter_until_wfi(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, ever_counts_within(spin, 99, 100));
	KUNIT_EXPECT_TRUE(test, ever_counts_within(wait_for_interrupt, 0, 10));
}

static void start_trace(u64 base, u64 size, u64 mode)
{
	write_sysreg_s(base, TRBE_TRBBASER);
	write_sysreg_s(base, TRBE_TRBPTR);
	write_sysreg_s(FIELD_PREP(TRBE_TRBMAR_ATTR, MAIR_ATTR_NORMAL), TRBE_TRBMAR);
	write_sysreg_s((base + size) | mode | TRBE_TRBLIMITR_E |
		       FIELD_PREP(TRBE_TRBLIMITR_TM, TRBE_TM_IGNORE), TRBE_TRBLIMITR);

	write_sysreg_s(ETE_TRCCONFIGR_BB, ETE_TRCCONFIGR);
	write_sysreg_s(0, ETE_TRCBBCTLR);
	write_sysreg_s(0, ETE_TRCEVENTCTL0R);
	write_sysreg_s(0, ETE_TRCEVENTCTL1R);
	write_sysreg_s(0, ETE_TRCRSR);
	write_sysreg_s(ETE_SYNC_PERIOD_MIN, ETE_TRCSYNCPR);
	write_sysreg_s(1, ETE_TRCTRACEIDR);
	write_sysreg_s(ETE_EVENT_ALWAYS | ETE_TRCVICTLR_SSSTATUS, ETE_TRCVICTLR);
	write_sysreg_s(0, ETE_TRCVIIECTLR);
	write_sysreg_s(0, ETE_TRCVISSCTLR);
	write_sysreg_s(ETE_TRFCR_EXTRE, ETE_TRFCR_EL1);
	write_sysreg_s(ETE_TRCPRGCTLR_EN, ETE_TRCPRGCTLR);
	isb();
}

/* Returns TRBSR once the buffer has stopped. Its interrupt is left as it is. */
static u64 trace_until_stopped(u64 base, u64 size, u64 mode)
{
	unsigned int rounds = 100000;

	start_trace(base, size, mode);
	while (--rounds && !(read_sysreg_s(TRBE_TRBSR) & TRBE_TRBSR_S))
		barrier();
	write_sysreg_s(0, ETE_TRFCR_EL1);
	write_sysreg_s(0, ETE_TRCPRGCTLR);
	isb();
	read_sysreg_s(ETE_TRCSTATR);
	write_sysreg_s(0, TRBE_TRBLIMITR);
	return read_sysreg_s(TRBE_TRBSR);
}

static u64 trace_once(u64 base, u64 size, u64 mode)
{
	u64 status;

	guard(irqsave)();
	status = trace_until_stopped(base, size, mode);
	write_sysreg_s(0, TRBE_TRBSR);
	return status;
}

/* The page after it is not mapped. */
static u8 *virtual_buffer(struct kunit *test)
{
	u8 *buffer = vzalloc(BUFFER_SIZE);

	KUNIT_ASSERT_NOT_NULL(test, buffer);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_virtual, buffer), 0);
	return buffer;
}

static void expect_full_of_trace(struct kunit *test, const u8 *buffer)
{
	KUNIT_EXPECT_PTR_EQ(test, memchr_inv(buffer, 0, BUFFER_SIZE), &buffer[ETE_ASYNC_SIZE - 1]);
	KUNIT_EXPECT_NOT_NULL(test, memchr(buffer + BUFFER_SIZE - 512, ETE_ASYNC_END, 512));
}

static void fills_a_virtual_buffer(struct kunit *test)
{
	u8 *buffer = virtual_buffer(test);

	KUNIT_EXPECT_EQ(test, trace_once((u64)buffer, BUFFER_SIZE, 0), FILLED);
	expect_full_of_trace(test, buffer);
}

static void fills_a_physical_buffer(struct kunit *test)
{
	u8 *buffer = kunit_kzalloc(test, BUFFER_SIZE, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, buffer);
	KUNIT_EXPECT_EQ(test, trace_once(virt_to_phys(buffer), BUFFER_SIZE, TRBE_TRBLIMITR_NVM),
			FILLED);
	expect_full_of_trace(test, buffer);
}

static void faults_on_an_unmapped_page(struct kunit *test)
{
	u8 *buffer = virtual_buffer(test);

	KUNIT_EXPECT_EQ(test, trace_once((u64)buffer, BUFFER_SIZE + PAGE_SIZE, 0) | ANY_LEVEL,
			STAGE1_FAULT | TRBE_FSC_TRANSLATION(ANY_LEVEL));
	expect_full_of_trace(test, buffer);
}

static void faults_on_a_read_only_page(struct kunit *test)
{
	u8 *buffer = virtual_buffer(test);
	struct page *page = vmalloc_to_page(buffer);
	void *read_only = vmap(&page, 1, VM_MAP, PAGE_KERNEL_RO);

	KUNIT_ASSERT_NOT_NULL(test, read_only);
	KUNIT_EXPECT_EQ(test, trace_once((u64)read_only, PAGE_SIZE, 0),
			STAGE1_FAULT | TRBE_FSC_PERMISSION(3));
	KUNIT_EXPECT_NULL(test, memchr_inv(buffer, 0, PAGE_SIZE));
	vunmap(read_only);
}

/* Whether the interrupt is pending @instructions after the buffer filled */
static bool pending_after(unsigned int irq, u8 *buffer, u64 instructions)
{
	bool pending = false;

	guard(irqsave)();
	trace_until_stopped((u64)buffer, BUFFER_SIZE, 0);
	load_loop(instructions / 3, buffer);
	irq_get_irqchip_state(irq, IRQCHIP_STATE_PENDING, &pending);
	write_sysreg_s(0, TRBE_TRBSR);
	return pending;
}

static void interrupts_after_its_latency(struct kunit *test)
{
	struct device_node *node __free(device_node) = of_find_node_by_path("/trbe");
	u8 *buffer = virtual_buffer(test);
	int irq = of_irq_get(node, 0);
	unsigned int tries = 100;

	KUNIT_ASSERT_GT(test, irq, 0);
	if (irq_latency) {
		/* Asking the interrupt controller takes some of the margin. */
		KUNIT_EXPECT_FALSE(test, pending_after(irq, buffer, irq_latency / 100 * 95));
		KUNIT_EXPECT_TRUE(test, pending_after(irq, buffer, irq_latency));
		return;
	}
	while (tries && !pending_after(irq, buffer, 10000000))
		tries--;
	KUNIT_EXPECT_GT(test, tries, 0);
}

/* On a real machine, a driver may own these registers, or firmware may trap them. */
static int require_lab(struct kunit *test)
{
	struct device_node *node = of_find_node_by_path("/trbe");

	of_node_put(node);
	if (!node || !of_machine_is_compatible("linux,dummy-virt"))
		kunit_skip(test, "this is not the lab");
	return 0;
}

static struct kunit_case lab_cpu_cases[] = {
	KUNIT_CASE(counts_are_exact),
	KUNIT_CASE(counts_are_exact_across_device_accesses),
	KUNIT_CASE(instruction_count_agrees_with_the_pmu),
	KUNIT_CASE(constant_counter_follows_the_system_counter_until_wfi),
	KUNIT_CASE(fills_a_virtual_buffer),
	KUNIT_CASE(fills_a_physical_buffer),
	KUNIT_CASE(faults_on_an_unmapped_page),
	KUNIT_CASE(faults_on_a_read_only_page),
	KUNIT_CASE(interrupts_after_its_latency),
	{}
};

static struct kunit_suite lab_cpu_suite = {
	.name = "lab_cpu",
	.init = require_lab,
	.test_cases = lab_cpu_cases,
};

kunit_test_suite(lab_cpu_suite);

#endif /* CONFIG_ARM64 */

MODULE_DESCRIPTION("Tests of the lab's AMU and TRBE");
MODULE_LICENSE("GPL");
