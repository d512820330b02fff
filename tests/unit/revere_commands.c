// SPDX-License-Identifier: GPL-2.0
/*
 * Every Revere command and status, but for trapping and monitoring. Opcodes,
 * statuses and fields are literals, so that these tests judge the headers too.
 */

#include "support/revere_rig.h"

#define VF		3
#define STATUS(status, function, ...)	assert_int_equal(TRY(function, __VA_ARGS__), status)
#define REFUSED(why, function, ...)	expect_refused(why, function, WORDS(__VA_ARGS__))

static void expect_refused(const char *why, u16 function, const u32 words[16])
{
	assert_int_equal(rig_command(function, words), RIG_NO_RESPONSE);
	assert_int_equal(rig_read(function, 0x20), 7);
	rig_expect_violation(why);
	rig_write(function, 0x20, 0);
}

static void message_sizes(void **state)
{
	const union revere_msg m;
	const size_t sizes[][2] = {
		{ sizeof(m), 64 }, { sizeof(m.header), 4 }, { sizeof(m.id), 8 },
		{ sizeof(m.trap_configure), 8 }, { sizeof(m.trap_resp), 8 },
		{ sizeof(m.get_ami_map), 16 }, { sizeof(m.sw_map), 12 },
		{ sizeof(m.sw_configure), 32 }, { sizeof(m.ring_configure), 24 },
		{ sizeof(m.pf_ring_save), 12 }, { sizeof(m.f_ring_save), 8 },
		{ sizeof(m.hw_map), 16 }, { sizeof(m.phy_hw), 8 },
		{ sizeof(m.pf_hw_configure), 12 }, { sizeof(m.f_hw_configure), 12 },
		{ sizeof(m.asn_create), 60 }, { sizeof(m.asn_id), 8 },
		{ sizeof(m.prof_configure), 28 }, { sizeof(m.trace_configure), 12 },
		{ sizeof(m.pf_probe_resp), 16 }, { sizeof(m.f_probe_resp), 12 },
		{ sizeof(m.probe_aha_resp), 16 }, { sizeof(m.f_disable_resp), 8 },
		{ sizeof(m.f_sw_save_resp), 24 }, { sizeof(m.pf_sw_save_resp), 28 },
		{ sizeof(m.ring_save_resp), 16 }, { sizeof(m.hw_save_resp), 8 },
		{ sizeof(m.asn_destroy_resp), 56 }, { sizeof(m.counter_overflow), 16 },
		{ sizeof(m.ami_exception), 12 }, { sizeof(m.trapped_cmd), 8 },
		{ sizeof(struct revere_trace_record), 64 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		assert_int_equal(sizes[i][0], sizes[i][1]);
}

static void probes(void **state)
{
	DO(PF, 1);
	EXPECT(1, 512, 1024, 4);
	DO(PF, 2);
	EXPECT(2, 64, 1 << 21 | 20 << 16 | 510);
	DO(PF, 37, 0);
	EXPECT(37, 0, 0xa5c01000, 384);
	DO(PF, 37, 3);
	EXPECT(37, 0, 0xa5c01300, 64);
	STATUS(1, PF, 37, 4);

	rig.host.pasid_width = 0;
	rig_start(VF);
	DO(VF, 2);
	EXPECT(2, 64, 62);
}

static void enabling_functions(void **state)
{
	for (u32 opcode = 3; opcode <= 4; opcode++) {
		STATUS(1, PF, opcode, 0);
		STATUS(1, PF, opcode, 17);
	}
	STATUS(1, PF, 38, 0);
	STATUS(1, PF, 38, 17);

	rig_start(16);
	STATUS(2, PF, 38, 1 << 16 | 16);
	DO(PF, 4, 16);
	EXPECT(4, 0);
	DO(PF, 38, 1 << 16 | 16);
	DO(PF, 4, 16);
	EXPECT(4, 1);

	STATUS(RIG_NO_RESPONSE, 16, 2);
	DO(PF, 3, 16);
	assert_int_equal(rig_take_response(16), 0);
}

static void mapping_sws(void **state)
{
	DO(PF, 6, 0, 5);
	DO(PF, 6, 1 << 16 | 77, VF << 16 | 5);
	EXPECT(6, 1);
	STATUS(1, PF, 6, 2, 17 << 16);
	STATUS(2, PF, 6, 1, 6);
	STATUS(3, PF, 6, 2, 5);
	REFUSED("no such physical AMI", PF, 6, 512, 6);
	REFUSED("local id out of range", PF, 6, 2, VF << 16 | 63);

	DO(PF, 7, 0);
	DO(PF, 7, 0);
	REFUSED("no such physical AMI", PF, 7, 512);

	for (u32 id = 0; id < 511; id++)
		DO(PF, 6, 1 << 16, id);
	STATUS(2, PF, 6, 1 << 16, VF << 16);
}

static void mapping_hws(void **state)
{
	DO(PF, 6, 0, 0);
	DO(PF, 23, 3, 63, 0);
	EXPECT(23, 63);
	STATUS(1, PF, 23, 3, 1, 17 << 16);
	STATUS(2, PF, 23, 3, 63, 1);
	STATUS(3, PF, 23, 0, 63, 0);
	REFUSED("no such physical AMI", PF, 23, 3, 64, 1);
	REFUSED("no such AHA", PF, 23, 1 << 16, 0, 1);

	for (u32 id = 0; id < 63; id++) {
		DO(PF, 23, 3, 1 << 16, VF << 16 | id);
		EXPECT(23, id);
	}
	STATUS(2, PF, 23, 3, 1 << 16, 1);
	DO(PF, 24, 3 << 16 | 63);
	DO(PF, 23, 3, 1 << 16, 0);
	REFUSED("no such physical AMI", PF, 24, 4 << 16);
}

static void ami_map(void **state)
{
	u64 address = rig_allocate(VF, 0x1000);
	const u64 expected[16] = { [0] = 1ULL << 62, [8] = 1 << 2 };

	rig_start(VF);
	DO(PF, 6, 9, VF << 16 | 62);
	DO(PF, 6, 8, 1);
	DO(PF, 23, 0, 0, VF << 16 | 2);
	DO(VF, 40, 0, address);
	assert_memory_equal(rig_memory(VF, address), expected, sizeof(expected));
	STATUS(1, VF, 40, 0, RIG_UNMAPPED);
}

static void pf_settings_of_an_sw(void **state)
{
	const u32 pasid = 1 << 20 | 0xabcde, tx = 1U << 31 | 0x00c, rx = 0x7ff;

	DO(PF, 8, 9, pasid, tx, rx, 0, 0x12345001, 0xfedcba98);
	DO(PF, 9, 9);
	EXPECT(9, pasid, tx, rx, 0x12345001, 0xfedcba98);
	DO(PF, 6, 9, VF << 16 | 7);
	DO(PF, 9, 9);
	EXPECT(9, pasid, tx, rx, 0x12345003, 0xfedcba98, VF << 16 | 7);

	STATUS(1, PF, 8, 9);
	STATUS(1, PF, 9, 512);
	STATUS(1, PF, 10, 9);
	DO(PF, 3, VF);
	STATUS(2, PF, 9, 9);
	REFUSED("no such physical AMI", PF, 8, 512);
	REFUSED("no such physical AMI", PF, 10, 512);

	DO(PF, 7, 9);
	DO(PF, 9, 9);
	EXPECT(9);
	DO(PF, 8, 9, pasid);
	DO(PF, 10, 9);
	DO(PF, 9, 9);
	EXPECT(9);
}

static void own_settings_of_an_sw(void **state)
{
	const u32 pasid = 1 << 20 | 0x12345, tx = 0x400, rx = 1U << 31 | 15;

	rig_start(VF);
	DO(PF, 6, 0, VF << 16 | 4);
	for (u32 opcode = 11; opcode <= 15; opcode++) {
		STATUS(1, PF, opcode, 4);
		STATUS(1, VF, opcode, 0xffff);
	}

	DO(VF, 15, 4);
	DO(VF, 11, 4, pasid, tx, rx, 0, 0x7000, 1);
	DO(VF, 14, 4);
	STATUS(2, VF, 11, 4);
	DO(VF, 12, 4);
	EXPECT(12, pasid, tx, rx, 0x7000, 1);

	DO(VF, 13, 4);
	DO(VF, 12, 4);
	EXPECT(12);
	rig.host.pasid_width = 16;
	REFUSED("unsupported PASID", VF, 11, 4, pasid);
	DO(VF, 11, 4, 1 << 20 | 0xffff);
}

static void pf_settings_of_an_hw(void **state)
{
	const u32 phy = 2 << 16 | 5, settings = 1 << 25 | 9 << 21 | 1 << 20 | 0x54321;

	DO(PF, 26, phy);
	EXPECT(26, 3 << 21);
	STATUS(1, PF, 25, phy, 2 << 21);
	STATUS(1, PF, 25, phy, 10 << 21);
	DO(PF, 25, phy, settings);
	DO(PF, 23, 2, 5, VF << 16);
	DO(PF, 26, phy);
	EXPECT(26, settings);

	STATUS(2, PF, 25, phy, settings);
	STATUS(1, PF, 26, 2 << 16 | 64);
	STATUS(1, PF, 27, phy);
	DO(PF, 3, VF);
	STATUS(2, PF, 26, phy);
	REFUSED("no such physical AMI", PF, 25, 4 << 16, settings);

	DO(PF, 24, phy);
	DO(PF, 26, phy);
	EXPECT(26, 3 << 21);
	DO(PF, 25, phy, settings);
	DO(PF, 27, phy);
	DO(PF, 26, phy);
	EXPECT(26, 3 << 21);

	rig.host.pasid_width = 0;
	REFUSED("unsupported PASID", PF, 25, phy, settings);
}

static void own_settings_of_an_hw(void **state)
{
	for (u32 opcode = 30; opcode <= 34; opcode++)
		STATUS(1, PF, opcode, 6);
	DO(PF, 23, 0, 0, 6);
	DO(PF, 34, 6);
	DO(PF, 30, 6, 1 << 20 | 0xfffff);
	DO(PF, 33, 6);
	STATUS(2, PF, 30, 6);
	DO(PF, 31, 6);
	EXPECT(31, 1 << 20 | 0xfffff);

	DO(PF, 32, 6);
	DO(PF, 31, 6);
	EXPECT(31);
	rig.host.pasid_width = 0;
	REFUSED("unsupported PASID", PF, 30, 6, 1 << 20);
}

static void rings(void **state)
{
	const u32 control = 0xb << 6 | 20 << 1 | 1;

	STATUS(2, PF, 18, 1, 15, 21 << 1);
	DO(PF, 18, 1, 15, control, 0x89abcde8, 0x01234567);
	DO(PF, 19, 1, 15);
	EXPECT(19, control, 0x89abcde8, 0x01234567);
	DO(PF, 19, 1, 1 << 6 | 15);
	EXPECT(19);
	REFUSED("no such AMS", PF, 18, 1, 16);
	REFUSED("no such AMS", PF, 19, 512, 0);

	STATUS(1, PF, 20, 2);
	STATUS(1, PF, 21, 2);
	DO(PF, 6, 1, 2);
	STATUS(1, PF, 18, 1);
	STATUS(1, PF, 19, 1);

	/* This request and its response have their fields elsewhere than the others. */
	DO(PF, 21, 15 << 16 | 2);
	EXPECT(21, control << 1, 0x89abcde8, 0x01234567);
	STATUS(2, PF, 21, 16 << 16 | 2);

	STATUS(2, PF, 20, 2, 0, 21 << 1);
	REFUSED("no such AMS", PF, 20, 2, 16);
	DO(PF, 20, 2, 1 << 6 | 3, 4 << 1, 0x1008);
	DO(PF, 14, 2);
	STATUS(3, PF, 20, 2);
	DO(PF, 21, 1 << 22 | 3 << 16 | 2);
	EXPECT(21, 4 << 2, 0x1008);
}

static void asn_settings_come_back_rearranged(void **state)
{
	const u32 control = VF << 6 | 1 << 4 | 0xd, hw = 1 << 16 | 4, sockets = 1 << 12 | 9 << 6;

	DO(PF, 6, 7, 0);
	DO(PF, 23, 1, 4, 0);
	DO(PF, 16, control, 7, hw, sockets, 1023, 0x11, 0x22, 0x33, 0x44, 0x58, 0x66, 3 << 16 | 2,
	   0x77, 9 << 10, 0xdeadbeef);
	REFUSED("still has an ASN", PF, 7, 7);
	REFUSED("still has an ASN", PF, 24, hw);
	DO(PF, 17, 1023);
	EXPECT(17, control, 7, hw, sockets, 3 << 16 | 2, 0x11, 0x22, 0x33, 0x44, 0x58, 0x66, 0x77,
	       9 << 10);
	STATUS(1, PF, 17, 1023);
	STATUS(1, PF, 17, 0xfffffff);
}

static void creating_asns(void **state)
{
	const u32 size = 3 << 10;

	DO(PF, 6, 0, 0);
	DO(PF, 23, 0, 0, 0);
	DO(PF, 16, [14] = size);
	STATUS(1, PF, 16, 0, 0, 0, 1 << 6 | 1, 0, [14] = size);
	STATUS(2, PF, 16, 0, 0, 0, 1 << 6 | 1, 1, [14] = 2 << 10);
	STATUS(2, PF, 16, 0, 0, 0, 1 << 6 | 1, 1, [14] = 10 << 10);
	STATUS(3, PF, 16, 0, 0, 0, 1 << 6, 1, [14] = size);
	STATUS(3, PF, 16, 0, 0, 0, 1, 1, [14] = size);

	REFUSED("ASN id out of range", PF, 16, [5] = 1024, [14] = size);
	REFUSED("not a mapped AMS", PF, 16, 0, 1, [14] = size);
	REFUSED("not a mapped AMS", PF, 16, 0, 0, 0, 16, [14] = size);
	REFUSED("not a mapped AMS", PF, 16, 1 << 4, 0, 0, 1, [14] = size);
	REFUSED("no such monitoring owner", PF, 16, 17 << 6, [14] = size);
	REFUSED("unknown message format", PF, 16, [14] = size | 1);
	REFUSED("unknown message format", PF, 16, [14] = size | 1 << 3);
	REFUSED("profiling without a table", PF, 16, [12] = 1, [14] = size);
}

static void tuning_asns(void **state)
{
	STATUS(1, PF, 0x8000, 0);
	DO(PF, 6, 0, 0);
	DO(PF, 16, 2, [12] = 1 << 16, [14] = 3 << 10);
	REFUSED("no such monitoring owner", PF, 0x8000, 0, 17 << 16);
	DO(PF, 0x8000, 0, VF << 16 | 200 << 8 | 9);
	DO(PF, 17, 0);
	EXPECT(17, VF << 6 | 9, [13] = 3 << 10);
}

static void malformed_commands(void **state)
{
	static const u32 unassigned[] = { 0, 5, 22, 28, 41, 0x4000, 0xffff };

	for (size_t i = 0; i < ARRAY_SIZE(unassigned); i++)
		REFUSED("unknown opcode", PF, unassigned[i]);
	REFUSED("reserved bits set in command 0x1", PF, 1 << 16 | 1);
	REFUSED("reserved bits", PF, 3, 1 << 16 | 1);
	REFUSED("reserved bits", PF, 11, [6] = 1);
	REFUSED("reserved bits", PF, 20, [4] = 4);
	DO(PF, 3, 1, 0xdeadbeef, [15] = 0xdeadbeef);

	rig_start(VF);
	REFUSED("function 3: the PF's opcode", VF, 1);
	assert_int_equal(rig_read(PF, 0x20), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(message_sizes),
		RIG_TEST(probes),
		RIG_TEST(enabling_functions),
		RIG_TEST(mapping_sws),
		RIG_TEST(mapping_hws),
		RIG_TEST(ami_map),
		RIG_TEST(pf_settings_of_an_sw),
		RIG_TEST(own_settings_of_an_sw),
		RIG_TEST(pf_settings_of_an_hw),
		RIG_TEST(own_settings_of_an_hw),
		RIG_TEST(rings),
		RIG_TEST(asn_settings_come_back_rearranged),
		RIG_TEST(creating_asns),
		RIG_TEST(tuning_asns),
		RIG_TEST(malformed_commands),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
