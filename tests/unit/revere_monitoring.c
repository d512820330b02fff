// SPDX-License-Identifier: GPL-2.0
/* Tracing and profiling in the Revere model. */

#include "support/revere_rig.h"

#define VF		4
#define BY_ASN		(REVERE_MONITORED_BY_ASN << 16)
#define TRACE_READ	0x1c10
#define TRACE_WRITE	0x1e10
#define WITH_BODY	(REVERE_TRACE_CTL_EN | REVERE_TRACE_CTL_INC_MSG)
/* The link's time for a 64-byte message */
#define HOP_NS		8

static struct {
	u16 function;
	u64 base;
	u64 slots;
	u32 slot_bytes;
} trace;

static void start_trace(u16 function, u8 log2_size, u8 log2_length)
{
	trace.function = function;
	trace.slots = 1 << log2_size;
	trace.slot_bytes = REVERE_MSG_BYTES(log2_length);
	trace.base = rig_allocate(function, trace.slots * trace.slot_bytes);
	rig_write(function, REVERE_TRACE_SLOT, log2_length);
	rig_set_mgt_ring(function, REVERE_MGT_TRACE, trace.base, log2_size);
}

static struct revere_trace_record *record_at(u64 index)
{
	return rig_memory(trace.function, trace.base + index % trace.slots * trace.slot_bytes);
}

static void trace_asn(u16 monitor, u32 asn, u16 control)
{
	DO(monitor, REVERE_F_AMS_TRACE_CONFIGURE, BY_ASN | asn, control);
}

static u64 *profile_asn(u16 monitor, u32 asn, u64 mask, u16 control, u64 start)
{
	u64 address = rig_allocate(monitor, REVERE_PROF_COUNTERS * 8);
	u64 *table = rig_memory(monitor, address);

	for (u32 i = 0; i < REVERE_PROF_COUNTERS; i++)
		table[i] = start;
	DO(monitor, REVERE_F_AMS_PROF_CONFIGURE, BY_ASN | asn, mask, mask >> 32, address, 0,
	   REVERE_PROF_CTL_EN | control);
	return table;
}

static void only_the_monitor_configures(void **state)
{
	struct rig_session session = { .function = VF };

	rig_start(VF);
	rig_open(&session);
	for (u32 opcode = 35; opcode <= 36; opcode++) {
		assert_int_equal(TRY(VF, opcode, 1), 1);
		assert_int_equal(TRY(PF, opcode, 0), 1);
		assert_int_equal(TRY(VF, opcode, 1 << 17), 2);
		assert_int_equal(TRY(VF, opcode, 1 << 17 | 1 << 16), 2);
		assert_int_equal(TRY(VF, opcode, 1 << 23), 3);
		assert_int_equal(TRY(VF, opcode, BY_ASN), 3);
		assert_int_equal(TRY(VF, opcode, BY_ASN | 0xffff), 3);
		DO(PF, opcode, BY_ASN);
	}

	/* The AMI-HW's TX socket names the way back. */
	DO(PF, REVERE_PF_ASN_TUNE, 1, VF << 16);
	DO(VF, 35, 1 << 23 | 1 << 16, 0x11, 0x22, 0x38, 0x44, 2);
	DO(VF, 36, 1 << 23 | 1 << 16, 5);
	DO(PF, 17, 1);
	EXPECT(17, VF << 6 | 1 << 5, [5] = 5 << 16 | 2, [8] = 0x11, 0x22, 0x38, 0x44, 0, 3 << 10);
}

static void records_describe_the_message(void **state)
{
	struct rig_session session = { .function = VF, .aha = REVERE_AHA_DELAY, .prio = 6 };
	const u64 there = rig.now + RIG_LONG_NS, in_agent = HOP_NS + REVERE_DELAY_AGENT_NS;
	const u32 request[16] = {
		(3 << 8 | 1 << 4 | 6) << 16 | 1, VF << 16 | 9, VF << 16 | 9, 0, there, 0, 0, 0,
		18, 2 << 16, 1, 0, 0, 0, 18 << 16, 1,
	};
	const u32 reply[16] = {
		(3 << 8 | 1 << 5 | 6) << 16 | 1, VF << 16 | 9, VF << 16 | 9, 0, there + in_agent,
		0, 1, 0, 19, 2, 1, 0, in_agent, 0, 18 << 16, 1,
	};

	rig.sessions = 9;
	rig_start(VF);
	rig_open(&session);
	rig_exchange(&session, 1);
	start_trace(PF, 2, 3);
	trace_asn(PF, session.asn, REVERE_TRACE_CTL_EN);
	trace_asn(PF, session.asn + 1, REVERE_TRACE_CTL_EN);
	rig_exchange(&session, 1);
	assert_int_equal(rig_read(PF, TRACE_WRITE), 2);
	assert_memory_equal(record_at(0), request, 64);
	assert_memory_equal(record_at(1), reply, 64);
}

static void bodies_are_cut_to_the_slot(void **state)
{
	struct rig_session small = {}, large = { .log2_length = 4 };

	start_trace(PF, 2, 4);
	rig_write(PF, REVERE_TRACE_SLOT, 5);
	rig_expect_violation("in use");
	assert_int_equal(rig_read(PF, REVERE_TRACE_SLOT), 4);
	rig_write(VF, REVERE_TRACE_SLOT, 11);
	rig_expect_violation("bad slot size");

	rig_open(&small);
	rig_open(&large);
	trace_asn(PF, small.asn, WITH_BODY);
	trace_asn(PF, large.asn, WITH_BODY);
	rig_exchange(&small, 1);
	rig_exchange(&large, 1);
	for (u32 i = 0; i < 2; i++) {
		assert_int_equal(record_at(i)->body_bytes, 64);
		assert_int_equal(!!(record_at(i)->flags & REVERE_TRACE_TRUNCATED), i);
		assert_memory_equal(record_at(i) + 1, rig_slot(i ? &large : &small, REVERE_TX, 0),
				    64);
	}
	assert_int_equal(record_at(2)->version, 0);
}

static void tracing_needs_every_switch(void **state)
{
	struct rig_session session = { .function = VF, .monitor = VF };

	rig_start(VF);
	rig_open(&session);
	start_trace(VF, 4, 3);
	for (u32 on = 0; on < 16; on++) {
		rig_write(PF, REVERE_CR, REVERE_CR_AMU_EN | (on & 1 ? REVERE_CR_VF_TRACE_EN : 0));
		rig_write(PF, REVERE_POLICY(VF), on & 2 ? REVERE_POLICY_MAY_TRACE : 0);
		rig_write(VF, REVERE_CR, REVERE_CR_VF_TRACE_EN | (on & 4 ? REVERE_CR_TRACE_EN : 0));
		trace_asn(VF, session.asn, on & 8 ? REVERE_TRACE_CTL_EN : 0);
		rig_exchange(&session, 1);
		assert_int_equal(rig_read(VF, TRACE_WRITE), on == 15);
		assert_int_equal(!!(rig_read(VF, REVERE_FEATURES) & REVERE_FEATURES_MAY_TRACE),
				 (on & 3) == 3);
	}
	assert_int_equal(rig_read(VF, REVERE_TRACE_DROPPED), 0);
}

static void a_full_trace_ring_stalls_only_traced_traffic(void **state)
{
	struct rig_session session = { .aha = RIG_LOOPBACK, .log2_size = 4 }, untraced = {};
	const u64 *counters;

	rig_open(&session);
	rig_open(&untraced);
	start_trace(PF, 2, 3);
	trace_asn(PF, session.asn, REVERE_TRACE_CTL_EN);
	counters = profile_asn(PF, session.asn, ~0ULL, 0, 0);
	rig_send(&session, 16);
	rig_exchange(&untraced, 1);
	assert_int_equal(rig_receive(&session), 4);

	rig_write(PF, TRACE_READ, 3);
	rig_wait(1000);
	assert_int_equal(rig_receive(&session), 3);

	/* What a driver does about a reader that has stopped */
	rig_write(PF, REVERE_MGT_TRACE_RX_CTRL, REVERE_MGT_TRACE_OVERWRITE);
	rig_wait(1000);
	assert_int_equal(rig_receive(&session), 9);
	DO(PF, REVERE_F_PROF_TABLE_FLUSH);
	assert_int_equal(counters[REVERE_PROF_TRACE_RECORDS], 16);
	assert_in_range(counters[REVERE_PROF_TRACE_STALL_CYCLES], RIG_LONG_NS, RIG_LONG_NS + 1000);
	assert_int_equal(counters[REVERE_PROF_STALLED_CYCLES], 0);

	rig_write(PF, REVERE_MSK_BASE_PTR(REVERE_MGT_TRACE), 0);
	rig_exchange(&session, 5);
	assert_int_equal(rig_read(PF, REVERE_TRACE_DROPPED), 5);
}

static void a_slow_reader_starves_no_session(void **state)
{
	struct rig_session sessions[3] = { { .prio = 15 }, { .prio = 15 }, { .prio = 0 } };

	start_trace(PF, 0, 3);
	for (u32 i = 0; i < 3; i++) {
		sessions[i].aha = RIG_LOOPBACK;
		sessions[i].log2_size = 8;
		rig_open(&sessions[i]);
		trace_asn(PF, sessions[i].asn, REVERE_TRACE_CTL_EN);
		rig_send(&sessions[i], 256);
	}
	for (u32 read = 1; read < 160; read++) {
		rig_wait(100);
		rig_write(PF, TRACE_READ, read);
	}
	assert_in_range(rig_receive(&sessions[0]), 70, 80);
	assert_in_range(rig_receive(&sessions[1]), 70, 80);
	assert_in_range(rig_receive(&sessions[2]), 8, 10);
}

static struct {
	const u64 *write_index;
	u64 next;
	u64 taken;
	u64 lost;
} reader;

/* Reads at the worst moment, when a slot is half written, and now and then only. */
static void read_during_write(u64 address)
{
	u64 write = *reader.write_index, oldest;

	if (address - trace.base >= trace.slots * trace.slot_bytes || write % 23 % 5)
		return;
	memset(rig_memory(PF, address), 0xde, 32);
	if (write % 23 == 5 || write % 23 == 10)
		return;

	oldest = revere_oldest_intact(reader.next, write, trace.slots);
	reader.lost += oldest - reader.next;
	for (reader.next = oldest; reader.next != write; reader.next++, reader.taken++) {
		assert_int_equal(record_at(reader.next)->index, reader.next);
		assert_int_equal(record_at(reader.next)->sequence, reader.next);
	}
}

static void overwriting_tears_nothing_and_counts_loss(void **state)
{
	struct rig_session session = { .aha = RIG_LOOPBACK, .log2_size = 8 };
	u64 table = rig_allocate(PF, 0x1000);

	rig_open(&session);
	start_trace(PF, 3, 3);
	rig_write(PF, REVERE_MGT_TYPEB_BASE, table);
	rig_write(PF, REVERE_MGT_TRACE_RX_CTRL, REVERE_MGT_TRACE_OVERWRITE);
	trace_asn(PF, session.asn, REVERE_TRACE_CTL_EN);
	reader.write_index = rig_memory(PF, table + REVERE_RX_WRITE_INDEX(REVERE_AMS_TRACE));
	rig.before_write = read_during_write;
	rig_exchange(&session, 231);

	/* Of each 23 records, the reader sleeps through 15, and 7 of those survive. */
	assert_int_equal(reader.lost, 10 * 8);
	assert_int_equal(reader.taken, 10 * 15);
	assert_int_equal(rig_read(PF, TRACE_READ), 0);
}

static void check_sunk(struct revere_host *host, const struct revere_trace_record *record,
		       const void *body)
{
	assert_int_equal(record->index, mock());
	assert_int_equal(record->body_bytes, 4096);
	assert_int_equal(((const u64 *)body)[511], mock());
}

static void external_sink(void **state)
{
	struct rig_session session = { .log2_length = 9, .log2_size = 2 };

	rig_open(&session);
	start_trace(PF, 0, 3);
	trace_asn(PF, session.asn, WITH_BODY | REVERE_TRACE_CTL_EXT);
	rig_exchange(&session, 1);
	assert_int_equal(rig_read(PF, TRACE_WRITE), 1);
	assert_false(rig_read(PF, REVERE_FEATURES) & REVERE_FEATURES_EXT_TRACING);

	rig.host.trace_sink = check_sunk;
	for (u32 i = 0; i < 4; i++) {
		will_return(check_sunk, i);
		will_return(check_sunk, rig_payload(&session, 1 + i, 511));
	}
	rig_exchange(&session, 4);
	assert_int_equal(rig_read(PF, REVERE_TRACE_EXTERNAL), 4);
	assert_true(rig_read(PF, REVERE_FEATURES) & REVERE_FEATURES_EXT_TRACING);
}

static void counters_are_exact(void **state)
{
	struct rig_session session = { .aha = RIG_LOOPBACK, .log2_size = 2 };
	u64 expected[REVERE_PROF_COUNTERS] = {
		[0] = 8, [1] = 8 * 64, [2] = 500, [3] = 4, [4] = 3,
		[0x20] = 8 * HOP_NS, [0x21] = 6 * HOP_NS,
	};
	const u64 *counters;

	rig_open(&session);
	start_trace(PF, 3, 3);
	counters = profile_asn(PF, session.asn, ~0ULL, 0, 0);
	rig_send(&session, 4);
	rig_wait(100);
	rig_send(&session, 4);
	rig_wait(300);
	assert_int_equal(counters[REVERE_PROF_MESSAGES], 0);
	DO(PF, REVERE_F_PROF_TABLE_FLUSH);
	assert_int_equal(counters[REVERE_PROF_STALLED_CYCLES], 300);

	rig_wait(200);
	trace_asn(PF, session.asn, REVERE_TRACE_CTL_EN);
	expected[REVERE_PROF_TRACE_RECORDS] = 4;
	assert_int_equal(rig_receive(&session), 4);
	rig_wait(100);
	assert_int_equal(record_at(0)->stall_ns, 500);
	assert_int_equal(record_at(1)->stall_ns, 0);

	DO(PF, REVERE_PF_ASN_DESTROY, session.asn);
	assert_memory_equal(counters, expected, sizeof(expected));
}

static void counting_follows_the_mask_and_the_switch(void **state)
{
	struct rig_session session = { .log2_size = 2, .monitor = VF };
	const u64 *counters;

	rig_start(VF);
	rig_open(&session);
	counters = profile_asn(VF, session.asn, BIT(1) | BIT(7), REVERE_PROF_CTL_WRITE_THROUGH, 5);
	rig_exchange(&session, 2);
	assert_int_equal(counters[1], 5 + 2 * 64);

	rig_write(VF, REVERE_CR, 0);
	rig_exchange(&session, 2);
	DO(VF, REVERE_F_PROF_TABLE_FLUSH);
	for (u32 i = 0; i < REVERE_PROF_COUNTERS; i++)
		assert_int_equal(counters[i], i == 1 ? 5 + 2 * 64 : 5);
}

static void both_overflow_modes(void **state)
{
	struct rig_session session = { .function = VF, .log2_size = 2 };
	const u64 *silent, *reported;

	rig.sessions = 3;
	rig_start(VF);
	rig_open(&session);
	silent = profile_asn(PF, session.asn, BIT(1), 0, -100);
	reported = profile_asn(PF, session.asn + 1, BIT(1), REVERE_PROF_CTL_REPORT_OVERFLOW, -128);
	rig_exchange(&session, 3);

	rig_take_exception(PF);
	EXPECT(3, VF << 16 | 3, 1 << 7 | 1 << 6, 1);
	assert_int_equal(reported[1], 0);
	assert_int_equal(rig_take_exception(PF), 0);
	DO(PF, REVERE_F_PROF_TABLE_FLUSH);
	assert_int_equal(silent[1], 92);
	assert_int_equal(reported[1], 64);
}

static bool refuse_table(struct revere_host *host, const struct revere_requester *requester,
			 u64 address, const void *data, u32 bytes)
{
	return bytes != 8 && memcpy(rig_memory(requester->function, address), data, bytes);
}

static void a_table_that_goes_away(void **state)
{
	struct rig_session session = {};

	rig_open(&session);
	profile_asn(PF, session.asn, 1, 0, 0);
	rig.host.dma_write = refuse_table;
	assert_int_equal(TRY(PF, 29), 1);
	assert_int_equal(rig_read(PF, REVERE_SR), 0);
	DO(PF, REVERE_PF_ASN_DESTROY, session.asn);
	assert_int_equal(rig_read(PF, REVERE_SR), REVERE_ERROR_PROF_TABLE_FAULT);

	rig_write(PF, REVERE_SR, 0);
	profile_asn(PF, session.asn + 1, 1, REVERE_PROF_CTL_WRITE_THROUGH, 0);
	rig_connect(&session, session.asn, REVERE_ASN_DST_HW, session.ami, session.ami);
	rig_exchange(&session, 1);
	assert_int_equal(rig_read(PF, REVERE_SR), REVERE_ERROR_PROF_TABLE_FAULT);

	rig_write(PF, REVERE_SR, 0);
	assert_int_equal(TRY(PF, 35, BY_ASN, [6] = REVERE_PROF_CTL_EN), RIG_NO_RESPONSE);
	rig_expect_violation("profiling without a table");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(only_the_monitor_configures),
		RIG_TEST(records_describe_the_message),
		RIG_TEST(bodies_are_cut_to_the_slot),
		RIG_TEST(tracing_needs_every_switch),
		RIG_TEST(a_full_trace_ring_stalls_only_traced_traffic),
		RIG_TEST(a_slow_reader_starves_no_session),
		RIG_TEST(overwriting_tears_nothing_and_counts_loss),
		RIG_TEST(external_sink),
		RIG_TEST(counters_are_exact),
		RIG_TEST(counting_follows_the_mask_and_the_switch),
		RIG_TEST(both_overflow_modes),
		RIG_TEST(a_table_that_goes_away),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
