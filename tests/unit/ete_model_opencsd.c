// SPDX-License-Identifier: GPL-2.0
/*
 * Runs random programs on the ETE model. From the trace, OpenCSD must give back
 * each instruction and exception that the filters let through, in its context.
 */
#include <opencsd/c_api/opencsd_c_api.h>
#include <sanitizer/lsan_interface.h>

#include "support/fake_cpu.h"

#define SEEDS		30
#define STEPS		20000
#define MAX_RECORDS	(3 * STEPS)

#define USER_CODE	0x0000000000400000ULL
#define KERNEL_CODE	0xffff800080000000ULL
#define VECTOR		(KERNEL_CODE + 0x400)

/* Half of the first page that user code runs in, from the middle of a run */
#define RANGE_START	(USER_CODE + 0x104)
#define RANGE_LAST	(USER_CODE + 0x900)

#define IDS		(ETE_TRCCONFIGR_CID | ETE_TRCCONFIGR_VMID)

enum opcode {
	NOP = 0xd503201f,
	B = 0x14000000,
	BL = 0x94000000,
	B_EQ = 0x54000000,
	BR = 0xd61f0000,
	BLR = 0xd63f0000,
	RET = 0xd65f03c0,
	ERET = 0xd69f03e0,
	ISB = 0xd5033fdf,
	WFI = 0xd503207f,
};

struct scenario {
	u64 configr;
	u64 trfcr_off;
	u8 excluded_els;
	u64 viiectlr;
};

/* An instruction, or an exception with its return address */
struct record {
	u64 address;
	int exception;		/* its type, or -1 */
	struct ete_context context;
	u64 time;
};

static const struct scenario *scenario;
static u64 program, seed, pc, calls[16];
static unsigned int call_depth, taken_percent;
static bool in_view, last_traced;

static struct record expected[MAX_RECORDS];
static size_t expected_count;

static struct {
	size_t next;
	size_t instructions;
	size_t timestamps;
	size_t counted_at;
	bool cycles_known;
	struct ete_context context;
	const char *error;
} decoded;

static bool headers_seen[256];

/* Memory is a function of the address, so that a branch may go anywhere. */
static enum opcode opcode_at(u64 address, s64 *offset)
{
	static const enum opcode mix[] = {
		B_EQ, B_EQ, B_EQ, B_EQ, B_EQ, B_EQ, B_EQ, B_EQ, B, BL, BL, BLR, RET, RET, RET, BR,
	};
	static const enum opcode rare[] = { ERET, ERET, ISB, WFI };
	u64 state = program ^ address, hash = fake_random(&state);

	*offset = (s8)hash * 4;
	if (hash >> 8 & 3)
		return NOP;
	if (!(hash >> 10 & 31))
		return rare[hash >> 16 & 3];
	/* Every other program has mostly direct branches, for long runs of atoms. */
	return program & 1 && hash >> 20 & 7 ? B_EQ : mix[hash >> 16 & 15];
}

static u32 read_code(const void *context, const ocsd_vaddr_t address,
		     const ocsd_mem_space_acc_t space, const u32 size, u8 *bytes)
{
	s64 offset;
	u32 word = opcode_at(address, &offset);

	if (word == B || word == BL)
		word |= offset / 4 & GENMASK(25, 0);
	else if (word == B_EQ)
		word |= FIELD_PREP(GENMASK(23, 5), offset / 4);
	memcpy(bytes, &word, sizeof(word));
	return sizeof(word);
}

static u64 pick(u64 choices)
{
	return fake_random(&seed) % choices;
}

/* A few favourites, and others at each distance that has a packet of its own */
static u64 pick_target(void)
{
	static const u8 bits[] = { 4, 4, 9, 12, 12, 17, 31, 40 };

	return (cpu.host.state.el ? KERNEL_CODE : USER_CODE) +
	       (pick(BIT_ULL(bits[pick(ARRAY_SIZE(bits))])) & ~3ULL);
}

static bool filters_pass(void)
{
	bool in_range = pc >= RANGE_START && pc <= RANGE_LAST;
	u8 el = cpu.host.state.el;

	if (scenario->trfcr_off & (el ? ETE_TRFCR_EXTRE : ETE_TRFCR_E0TRE))
		return false;
	if (scenario->viiectlr && in_range != !!(scenario->viiectlr & ETE_TRCVIIECTLR_INCLUDE))
		return false;
	return !(scenario->excluded_els & BIT(el));
}

static void expect(int exception)
{
	const struct cpu_state *state = &cpu.host.state;
	bool ids = scenario->configr & IDS;

	expected[expected_count++] = (struct record){
		.address = pc,
		.exception = exception,
		.context = { ids ? state->contextidr_el1 : 0, ids ? state->contextidr_el2 : 0,
			     state->el },
		.time = cpu.time,
	};
}

static void synchronize(u8 el)
{
	cpu.host.state.el = el;
	if (!pick(3))
		cpu.host.state.contextidr_el1 = fake_random(&seed);
	if (!pick(5))
		cpu.host.state.contextidr_el2 = fake_random(&seed);
	ete_model_synchronize(&cpu.ete, pc);
	if (scenario->trfcr_off && !filters_pass())
		last_traced = false;
}

static void take_exception(void)
{
	static const enum ete_exception types[] = {
		ETE_EXCEPTION_CALL, ETE_EXCEPTION_IRQ, ETE_EXCEPTION_DATA_FAULT, ETE_EXCEPTION_TRAP,
	};
	enum ete_exception type = types[pick(ARRAY_SIZE(types))];

	if (last_traced)
		expect(type);
	ete_model_exception(&cpu.ete, type, pc);
	in_view = false;
	pc = VECTOR;
	synchronize(2);
}

/* Returns ETE_BRANCH_*, and where a taken instruction leads in @target. */
static unsigned int branch_flags(enum opcode opcode, u64 *target)
{
	switch (opcode) {
	case B_EQ:
		return pick(100) < taken_percent ? ETE_BRANCH_TAKEN : 0;
	case BL:
		return ETE_BRANCH_TAKEN | ETE_BRANCH_LINK;
	case BLR:
	case BR:
		*target = pick_target();
		return ETE_BRANCH_TAKEN | ETE_BRANCH_INDIRECT |
		       (opcode == BLR ? ETE_BRANCH_LINK : 0);
	case RET:
		*target = pick(8) ? calls[call_depth-- % ARRAY_SIZE(calls)] : 0;
		*target = *target ?: pick_target();
		return ETE_BRANCH_TAKEN | ETE_BRANCH_INDIRECT;
	case ERET:
		*target = USER_CODE + 4 * pick(1024);
		return ETE_BRANCH_TAKEN | ETE_BRANCH_INDIRECT | ETE_BRANCH_BARRIER;
	case ISB:
	case WFI:
		*target = pc + 4;
		return ETE_BRANCH_TAKEN | ETE_BRANCH_BARRIER;
	default:
		return ETE_BRANCH_TAKEN;
	}
}

static void execute(void)
{
	s64 offset;
	enum opcode opcode = opcode_at(pc, &offset);
	u64 target = pc + offset;
	unsigned int flags;

	in_view |= filters_pass();
	last_traced = in_view;
	if (in_view)
		expect(-1);
	if (opcode == NOP) {
		pc += 4;
		return;
	}

	flags = branch_flags(opcode, &target);
	if (flags & ETE_BRANCH_LINK)
		calls[++call_depth % ARRAY_SIZE(calls)] = pc + 4;
	if (!(flags & ETE_BRANCH_TAKEN))
		target = pc + 4;
	ete_model_branch(&cpu.ete, pc, flags, target);
	in_view = false;
	pc = target;
	if (opcode == ERET || opcode == ISB)
		synchronize(opcode == ERET ? 0 : cpu.host.state.el);
}

static void start_trace(void)
{
	fake_cpu_setup(NULL);
	cpu.host.state = (struct cpu_state){ .el = 2, .has_el2 = true, .e2h = true, .tge = true };
	fake_cpu_enable_buffer(FAKE_BUFFER_SIZE / FAKE_PAGE, TRBE_FM_FILL, TRBE_TM_IGNORE);
	fake_cpu_program_trace(scenario->configr);
	msr(ETE_TRFCR_EL2, (mrs(ETE_TRFCR_EL2) | ETE_TRFCR_CX) & ~scenario->trfcr_off);
	msr(ETE_TRCVICTLR, mrs(ETE_TRCVICTLR) |
			   FIELD_PREP(ETE_TRCVICTLR_EXLEVEL_NS, scenario->excluded_els));
	msr(ETE_TRCACVR(0), RANGE_START);
	msr(ETE_TRCACVR(1), RANGE_LAST);
	msr(ETE_TRCACATR(0), 0);
	msr(ETE_TRCACATR(1), 0);
	msr(ETE_TRCVIIECTLR, scenario->viiectlr);
	msr(ETE_TRCTSCTLR, ETE_EVENT_ALWAYS);
	msr(ETE_TRCCCCTLR, 4 + pick(2) * 200);
	msr(ETE_TRCSYNCPR, ETE_SYNC_PERIOD_MIN + pick(3));
	msr(ETE_TRCPRGCTLR, ETE_TRCPRGCTLR_EN);
}

static void run_program(u64 number)
{
	static const u8 percentages[] = { 5, 50, 50, 97 };
	unsigned int step;

	seed = number;
	program = fake_random(&seed);
	taken_percent = percentages[pick(ARRAY_SIZE(percentages))];
	expected_count = 0;
	in_view = false;
	last_traced = false;
	start_trace();
	cpu.time = fake_random(&seed) >> pick(64);
	pc = KERNEL_CODE;
	synchronize(2);
	for (step = 0; step < STEPS; step++) {
		cpu.time += pick(BIT(pick(20)));
		execute();
		while (!pick(150))
			take_exception();
	}
	take_exception();
	ete_model_flush(&cpu.ete);
}

/* The callbacks only take note: a failed assertion would unwind through C++. */
static void check(bool condition, const char *what)
{
	if (!condition && !decoded.error)
		decoded.error = what;
}

static void match(u64 address, int exception)
{
	const struct record *record = &expected[decoded.next];

	check(decoded.next < expected_count, "length");
	check(record->address == address, "address");
	check(record->exception == exception, "exception");
	check(record->context.el == decoded.context.el, "EL");
	check(record->context.cid == decoded.context.cid, "context ID");
	check(record->context.vmid == decoded.context.vmid, "VMID");
	if (!decoded.error)
		decoded.next++;
}

/* In the model, an instruction takes one cycle. */
static void match_cycles(const ocsd_generic_trace_elem *element)
{
	if (element->has_cc && element->cycle_count)
		check(element->cycle_count == decoded.instructions - decoded.counted_at, "cycles");
	decoded.cycles_known |= element->has_cc && element->cycle_count;
	decoded.counted_at = decoded.instructions;
}

static ocsd_datapath_resp_t on_element(const void *context, const ocsd_trc_index_t index,
				       const u8 id, const ocsd_generic_trace_elem *element)
{
	u64 address;

	switch (element->elem_type) {
	case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
		decoded.context.el = element->context.exception_level;
		if (element->context.ctxt_id_valid)
			decoded.context.cid = element->context.context_id;
		if (element->context.vmid_valid)
			decoded.context.vmid = element->context.vmid;
		break;
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		for (address = element->st_addr; address < element->en_addr; address += 4)
			match(address, -1);
		decoded.instructions += element->num_instr_range;
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION:
		match(element->en_addr, element->exception_number);
		break;
	case OCSD_GEN_TRC_ELEM_TIMESTAMP:
		check(decoded.next && element->timestamp == expected[decoded.next - 1].time,
		      "time");
		decoded.timestamps++;
		break;
	case OCSD_GEN_TRC_ELEM_CYCLE_COUNT:
		match_cycles(element);
		break;
	case OCSD_GEN_TRC_ELEM_NO_SYNC:
		check(element->unsync_eot_info == UNSYNC_INIT_DECODER, "sync");
		break;
	default:
		break;
	}
	return decoded.error ? OCSD_RESP_FATAL_INVALID_DATA : OCSD_RESP_CONT;
}

static ocsd_datapath_resp_t on_packet(const void *context, const ocsd_datapath_op_t op,
				      const ocsd_trc_index_t index, const void *packet)
{
	if (op == OCSD_OP_DATA)
		headers_seen[cpu.memory[index]] = true;
	return OCSD_RESP_CONT;
}

/* OpenCSD 1.3 never frees its copy of this callback. */
const char *__lsan_default_suppressions(void)
{
	return "leak:ocsd_dt_set_gen_elem_outfn";
}

static void feed_and_destroy(dcd_tree_handle_t tree)
{
	u32 size = mrs(TRBE_TRBPTR) - FAKE_BUFFER, used;

	if (size && ocsd_dt_process_data(tree, OCSD_OP_DATA, 0, size, cpu.memory, &used))
		check(false, "packet");
	ocsd_dt_process_data(tree, OCSD_OP_EOT, 0, 0, NULL, NULL);
	ocsd_destroy_dcd_tree(tree);
}

#define TRACE_CONFIG						\
	.reg_idr0 = mrs(ETE_TRCIDR0),				\
	.reg_idr2 = mrs(ETE_TRCIDR2),				\
	.reg_configr = mrs(ETE_TRCCONFIGR),			\
	.reg_traceidr = mrs(ETE_TRCTRACEIDR),			\
	.arch_ver = ARCH_AA64,					\
	.core_prof = profile_CortexA

/* OpenCSD 1.3 has packet callbacks only for ETMv4, whose packets are the same. */
static void list_packets(void)
{
	ocsd_etmv4_cfg config = { TRACE_CONFIG, .reg_idr1 = 0xf440 };
	dcd_tree_handle_t tree = ocsd_create_dcd_tree(OCSD_TRC_SRC_SINGLE, 0);
	u8 id;

	assert_false(ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_ETMV4I,
					    OCSD_CREATE_FLG_PACKET_PROC, &config, &id));
	ocsd_dt_attach_packet_callback(tree, id, OCSD_C_API_CB_PKT_SINK, on_packet, NULL);
	feed_and_destroy(tree);
}

static void decode(void)
{
	ocsd_ete_cfg config = {
		TRACE_CONFIG,
		.reg_idr1 = mrs(ETE_TRCIDR1),
		.reg_idr8 = mrs(ETE_TRCIDR8),
		.reg_devarch = mrs(ETE_TRCDEVARCH),
	};
	dcd_tree_handle_t tree = ocsd_create_dcd_tree(OCSD_TRC_SRC_SINGLE, 0);
	u8 id;

	assert_false(ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_ETE,
					    OCSD_CREATE_FLG_FULL_DECODER, &config, &id));
	ocsd_dt_add_callback_mem_acc(tree, 0, ~0ULL, OCSD_MEM_SPACE_ANY, read_code, NULL);
	ocsd_dt_set_gen_elem_outfn(tree, on_element, NULL);
	feed_and_destroy(tree);
}

static void check_scenario(const struct scenario *chosen)
{
	size_t records = 0, timestamps = 0;
	bool cycles = false;
	u64 number;

	scenario = chosen;
	memset(headers_seen, 0, sizeof(headers_seen));
	for (number = 0; number < SEEDS; number++) {
		run_program(number);
		memset(&decoded, 0, sizeof(decoded));
		list_packets();
		decode();
		check(decoded.next == expected_count, "length");
		if (decoded.error)
			fail_msg("seed %llu: wrong %s at record %zu of %zu, address %#llx", number,
				 decoded.error, decoded.next, expected_count,
				 expected[decoded.next].address);
		records += expected_count;
		timestamps += decoded.timestamps;
		cycles |= decoded.cycles_known;
	}
	assert_true(records > STEPS);
	assert_int_equal(timestamps > records / 1000, !!(chosen->configr & ETE_TRCCONFIGR_TS));
	assert_int_equal(cycles, !!(chosen->configr & ETE_TRCCONFIGR_CCI));
}

static void assert_headers_seen(unsigned int first, unsigned int last)
{
	for (; first <= last; first++) {
		if (!headers_seen[first])
			fail_msg("no packet began with %#x", first);
	}
}

static void plain_trace_uses_every_atom_and_address_format(void **state)
{
	check_scenario(&(struct scenario){});
	assert_headers_seen(0xc0, 0xff);
	assert_headers_seen(ETE_PKT_ADDRESS_MATCH, ETE_PKT_ADDRESS_MATCH + 2);
	assert_true(headers_seen[ETE_PKT_ADDRESS_SHORT] && headers_seen[ETE_PKT_ADDRESS_32] &&
		    headers_seen[ETE_PKT_ADDRESS_64] && headers_seen[ETE_PKT_ADDRESS_CONTEXT_32] &&
		    headers_seen[ETE_PKT_ADDRESS_CONTEXT_64]);
}

static void contexts_and_timestamps(void **state)
{
	check_scenario(&(struct scenario){ .configr = IDS | ETE_TRCCONFIGR_TS });
	assert_true(headers_seen[ETE_PKT_CONTEXT]);
}

static void cycle_counts(void **state)
{
	check_scenario(&(struct scenario){ .configr = ETE_TRCCONFIGR_CCI });
	assert_headers_seen(ETE_PKT_CYCLES_F2 + 1, ETE_PKT_CYCLES_F3 + 3);
}

/* The size of the last program's trace shows that an option had its effect. */
static u64 trace_size(u64 configr)
{
	check_scenario(&(struct scenario){ .configr = configr });
	return mrs(TRBE_TRBPTR) - FAKE_BUFFER;
}

static void return_stack_and_branch_broadcast(void **state)
{
	u64 plain = trace_size(IDS);

	assert_true(trace_size(IDS | ETE_TRCCONFIGR_RS) < plain);
	assert_true(trace_size(IDS | ETE_TRCCONFIGR_RS | ETE_TRCCONFIGR_BB) > plain);
}

static void prohibited_regions(void **state)
{
	check_scenario(&(struct scenario){
		.configr = IDS | ETE_TRCCONFIGR_TS | ETE_TRCCONFIGR_RS,
		.trfcr_off = ETE_TRFCR_EXTRE,
	});
	check_scenario(&(struct scenario){ .trfcr_off = ETE_TRFCR_E0TRE });
}

static void excluded_exception_levels(void **state)
{
	check_scenario(&(struct scenario){ .configr = IDS, .excluded_els = BIT(2) });
	check_scenario(&(struct scenario){ .configr = ETE_TRCCONFIGR_RS, .excluded_els = BIT(0) });
}

static void address_ranges(void **state)
{
	check_scenario(&(struct scenario){
		.configr = IDS | ETE_TRCCONFIGR_RS,
		.viiectlr = FIELD_PREP(ETE_TRCVIIECTLR_INCLUDE, 1),
	});
	check_scenario(&(struct scenario){
		.configr = ETE_TRCCONFIGR_CCI,
		.viiectlr = FIELD_PREP(ETE_TRCVIIECTLR_EXCLUDE, 1),
	});
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fake_cpu_test(plain_trace_uses_every_atom_and_address_format),
		fake_cpu_test(contexts_and_timestamps),
		fake_cpu_test(cycle_counts),
		fake_cpu_test(return_stack_and_branch_broadcast),
		fake_cpu_test(prohibited_regions),
		fake_cpu_test(excluded_exception_levels),
		fake_cpu_test(address_ranges),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
