// SPDX-License-Identifier: GPL-2.0
/* The packet parser, on its own. */
#include "support/trace_rig.h"

static struct unit_config config;
static struct packet_parser parser;

static int setup(void **state)
{
	const struct unit_registers registers = {
		.trcidr0 = RIG_TRCIDR0 & ~ETE_TRCIDR0_COMMOPT, .trcidr2 = RIG_TRCIDR2,
		.trcidr8 = 32, .ete = true,
	};

	srand48(1);
	parser = (struct packet_parser){ .config = &config };
	return !!unit_configure(&config, &registers);
}

/* The bytes must be exactly one packet. */
static struct packet parse(const u8 *bytes, size_t size)
{
	u8 padded[PACKET_REACH];
	struct packet packet;

	memset(padded, 0xff, sizeof(padded));
	memcpy(padded, bytes, size);
	assert_int_equal(packet_parse(&parser, padded, &packet), size);
	return packet;
}

#define PARSE(...) parse((const u8[]){ __VA_ARGS__ }, sizeof((const u8[]){ __VA_ARGS__ }))

static void assert_atoms(struct packet packet, const char *expected)
{
	char text[32] = {};

	for (u32 i = 0; i < packet.atoms.count; i++)
		text[i] = packet.atoms.bits >> i & 1 ? 'E' : 'N';
	assert_string_equal(text, expected);
}

static void test_atoms(void **state)
{
	assert_atoms(PARSE(0xf6), "N");
	assert_atoms(PARSE(0xda), "NE");
	assert_atoms(PARSE(0xfb), "EEN");
	assert_atoms(PARSE(0xdc), "NEEE");
	assert_atoms(PARSE(0xdf), "ENEN");
	assert_atoms(PARSE(0xd6), "NENEN");
	assert_atoms(PARSE(0xf5), "NEEEE");
	for (u8 run = 0; run <= 20; run++) {
		char expected[32] = {};

		memset(expected, 'E', run + 4);
		assert_atoms(PARSE(0xc0 + run), expected);
		expected[run + 3] = 'N';
		assert_atoms(PARSE(0xe0 + run), expected);
	}
}

static void test_addresses_take_missing_bits_from_the_history(void **state)
{
	assert_int_equal(PARSE(0x9d, 0x12, 0x5a, 0xfe, 0xff, 1, 2, 3, 4).address,
			 0x04030201fffeb448);
	assert_int_equal(PARSE(0x9a, 0x75, 0x60, 0x03, 0x00).address, 0x040302010003c1d4);
	assert_int_equal(PARSE(0x95, 0x2f).address, 0x040302010003c0bc);
	assert_int_equal(PARSE(0x95, 0x94, 0x39).address, 0x0403020100027250);
	assert_int_equal(PARSE(0x92).address, 0x040302010003c1d4);
	assert_int_equal(PARSE(0x96, 0x7c).address, 0x040302010003c1f8 | ADDRESS_T32);
	assert_int_equal(PARSE(0x96, 0x81, 0xff).address, 0x040302010003ff02 | ADDRESS_T32);
	assert_int_equal(PARSE(0x95, 0x00).address, 0x040302010003fe00);
	assert_int_equal(PARSE(0x9b, 0x01, 0x82, 3, 4).address, 0x0403020104038202 | ADDRESS_T32);

	assert_int_equal(PARSE(0x01, 0x00).type, PACKET_TRACE_INFO);
	assert_int_equal(PARSE(0x95, 0x01).address, 4);
}

static void test_context_keeps_the_ids_it_leaves_out(void **state)
{
	struct pe_context context = PARSE(0x81, 0xf2, 1, 2, 3, 4, 5, 6, 7, 8).context;

	assert_true(context.el == 2 && context.aarch64 && context.non_secure);
	assert_int_equal(context.vmid, 0x04030201);
	context = PARSE(0x82, 0x32, 0x08, 0x0a, 0x00, 0x00).context;
	assert_true(!context.el && !context.aarch64 && !context.non_secure);
	assert_int_equal(context.context_id, 0x08070605);
}

static void test_timestamps_replace_low_bits(void **state)
{
	u64 now = 0;

	for (int i = 0; i < 2000; i++) {
		u64 value = (u64)mrand48() << 32 ^ (u32)mrand48();
		size_t size = 1 + random_below(ETE_TIMESTAMP_MAX_BYTES);
		u64 mask = size == ETE_TIMESTAMP_MAX_BYTES ? ~0ULL : BIT_ULL(7 * size) - 1;
		u8 bytes[16] = { ETE_PKT_TIMESTAMP };

		for (size_t j = 0; j < size; j++)
			bytes[1 + j] = (value >> 7 * j & 0x7f) | (j + 1 < size ? ETE_MORE : 0);
		bytes[ETE_TIMESTAMP_MAX_BYTES] = value >> 56;
		now = (now & ~mask) | (value & mask);
		assert_int_equal(parse(bytes, 1 + size).timestamp, now);
	}
	assert_int_equal(PARSE(0x03, 0x05, 0x81, 0x01).timestamp, (now & ~0x7fULL) | 5);
}

static void test_speculation_packets(void **state)
{
	struct packet packet = PARSE(0x3d);

	assert_atoms(packet, "E");
	assert_true(packet.cancel == 4 && packet.mispredict);
	packet = PARSE(0x36);
	assert_atoms(packet, "EE");
	assert_true(packet.cancel == 1 && packet.mispredict);
	packet = PARSE(0x2e, 0x81, 0x01);
	assert_true(packet.cancel == 129 && !packet.mispredict);

	assert_int_equal(PARSE(0x2d, 0x02).commit, 2);
	assert_int_equal(PARSE(0x0c, 0x96).commit, 10);
	assert_int_equal(PARSE(0x0d, 0xf0).commit, 32);
	assert_int_equal(PARSE(0x0e, 0x03, 0x21).commit, 3);
	assert_int_equal(PARSE(0x1c).commit, 4);
	assert_int_equal(PARSE(0x01, 0x0d, 0x01, 0x07, 0x16).count, 7);
}

static void test_reserved_headers_are_invalid(void **state)
{
	static const u8 headers[] = { 0x08, 0x20, 0x40, 0x6f, 0x84, 0x93, 0x9f, 0xa3, 0xb3, 0xbf };

	for (size_t i = 0; i < sizeof(headers); i++)
		assert_int_equal(parse(&headers[i], 1).type, PACKET_INVALID);
}

/* The buffer is on the heap, so that the sanitizer sees any read past the promised reach. */
static void test_random_bytes_stay_in_reach(void **state)
{
	u8 *bytes = xmalloc(PACKET_REACH);

	for (int i = 0; i < 100000; i++) {
		struct packet_parser other = parser;
		u8 more = random_below(2) ? ETE_MORE : 0;
		struct packet packet;
		size_t size, skipped;

		for (size_t j = 0; j < PACKET_REACH; j++)
			bytes[j] = random_below(256) | (j ? more : 0);
		skipped = packet_skip_timing(&other, bytes);
		size = packet_parse(&parser, bytes, &packet);
		assert_in_range(size, 1, PACKET_REACH);

		/* The inner loop's shortcuts agree with the parser. */
		assert_true(!skipped || (skipped == size && other.timestamp == parser.timestamp));
		for (int j = 0; j < 8; j++)
			assert_int_equal(packet_non_atoms(bytes) >> j & 1, bytes[j] < 0xc0);
	}
	free(bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(test_atoms, setup),
		cmocka_unit_test_setup(test_addresses_take_missing_bits_from_the_history, setup),
		cmocka_unit_test_setup(test_context_keeps_the_ids_it_leaves_out, setup),
		cmocka_unit_test_setup(test_timestamps_replace_low_bits, setup),
		cmocka_unit_test_setup(test_speculation_packets, setup),
		cmocka_unit_test_setup(test_reserved_headers_are_invalid, setup),
		cmocka_unit_test_setup(test_random_bytes_stay_in_reach, setup),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
