// SPDX-License-Identifier: GPL-2.0
/* Bring-up, traffic and teardown, one command and one message at a time. */

#include <string.h>
#include <unistd.h>

#include "client.h"

#define POLLS		100

enum opcode {
	PF_PROBE = 1,
	F_PROBE = 2,
	PF_AMI_SW_MAP = 6,
	PF_AMI_SW_UNMAP = 7,
	F_AMI_SW_CONFIGURE = 11,
	F_AMI_SW_RESET = 13,
	F_AMI_SW_ENABLE = 14,
	F_AMI_SW_DISABLE = 15,
	PF_ASN_CREATE = 16,
	PF_ASN_DESTROY = 17,
	F_AMS_RING_CONFIGURE = 20,
	PF_AMI_HW_MAP = 23,
	PF_AMI_HW_UNMAP = 24,
	F_AMI_HW_RESET = 32,
	F_AMI_HW_ENABLE = 33,
	F_AMI_HW_DISABLE = 34,
	PF_PROBE_AHA = 37,
	PF_F_TRAP_RESP = 39,
};

void wait_for(struct device *device, uint32_t offset, uint64_t value)
{
	for (int polls = 0; get(device, offset) != value; polls++) {
		if (polls == POLLS)
			errx(1, "register 0x%x stays 0x%lx, not 0x%lx; error state 0x%lx", offset,
			     get(device, offset), value, get(device, 0x20));
		usleep(1000);
	}
}

void take_exception(struct device *device, uint32_t *words)
{
	uint64_t index = get(device, 0x1c08);

	wait_for(device, 0x1e08, index + 1);
	memcpy(words, device->rings->exception, 64);
	put(device, 0x1c08, index + 1);
}

/* The PF's part, with no quota: put the VF's number where it says 0, and do as it asks. */
static void serve_trap(struct device *vf)
{
	uint32_t exception[16], *command = &exception[1], answer[16];
	struct device *pf = vf->pf;

	take_exception(pf, exception);
	CHECK(exception[0] == (vf->function << 16 | 6));
	if (command[0] == PF_AMI_SW_MAP)
		command[2] |= vf->function << 16;
	else if (command[0] == PF_AMI_HW_MAP)
		command[3] |= vf->function << 16;
	else if (command[0] == PF_ASN_CREATE)
		command[1] |= vf->function << 6;
	try_command(pf, command, 60);

	answer[0] = vf->function << 16 | PF_F_TRAP_RESP;
	memcpy(&answer[1], pf->response, 60);
	CHECK(!try_command(pf, answer, 64));
}

/* Returns the status. */
uint32_t try_command(struct device *device, const uint32_t *words, size_t bytes)
{
	uint64_t commands = get(device, 0x1600), responses = get(device, 0x1c00);

	CHECK(get(device, 0x1400) == commands && get(device, 0x1e00) == responses);
	memset(device->rings->command, 0xa5, 64);
	memcpy(device->rings->command, words, bytes);
	put(device, 0x1600, commands + 1);
	wait_for(device, 0x1400, commands + 1);

	if (device->pf && get(device, 0x1e00) == responses)
		serve_trap(device);

	wait_for(device, 0x1e00, responses + 1);
	memcpy(device->response, device->rings->response, 64);
	put(device, 0x1c00, responses + 1);
	CHECK((device->response[0] & 0xffff) == (words[0] & 0xffff));
	return device->response[0] >> 16;
}

void start_management(struct device *device)
{
	CHECK((get(device, 0x00) >> 24 & 0xf) >= 8);
	CHECK((get(device, 0x08) >> 4 & 0xf) == 3);
	get(device, 0x10);

	put(device, 0x18, 1);
	for (uint32_t ring = 0; ring < 3; ring++) {
		put(device, 0x60 + 0x10 * ring, RINGS_IOVA + 64 * ring);
		put(device, 0x68 + 0x10 * ring, 0x60);
	}
}

static uint32_t aha_of(const struct path *path)
{
	return path->mode == DMA ? 3 : 0;
}

/* Fills in the AMI-HWs that the path uses, and returns how many they are. */
static uint32_t list_hws(const struct path *path, uint32_t hws[2])
{
	hws[0] = path->rx_hw;
	hws[1] = path->tx_hw;
	return path->mode == LOOPBACK ? 0 : 1 + (path->rx_hw != path->tx_hw);
}

static void probe(struct device *device)
{
	COMMAND(device, PF_PROBE);
	CHECK((device->response[1] & 0xffff) >= 1);
	CHECK((device->response[2] & 0x1fffff) >= 2);
	CHECK((device->response[3] & 0xffff) > aha_of(&device->path));
	if (device->path.mode != LOOPBACK)
		COMMAND(device, PF_PROBE_AHA, aha_of(&device->path));
	COMMAND(device, F_PROBE);
}

static void create_asn(struct device *device, uint32_t id, uint32_t types, uint32_t source,
		       uint32_t destination)
{
	COMMAND(device, PF_ASN_CREATE, types, source, destination, 0, device->path.first_asn + id,
		[14] = device->path.log2_length << 10);
}

void connect_path(struct device *device, struct path path)
{
	uint32_t hws[2], count = list_hws(&path, hws), aha = aha_of(&path);

	device->path = path;
	device->sent = 0;
	probe(device);

	COMMAND(device, PF_AMI_SW_MAP, 1 << 16, 0);
	device->phy_sw = device->response[1] & 0xffff;
	for (uint32_t i = 0; i < count; i++)
		COMMAND(device, PF_AMI_HW_MAP, aha, hws[i], hws[i]);

	if (path.mode == LOOPBACK) {
		create_asn(device, 0, 0, device->phy_sw, device->phy_sw);
	} else {
		create_asn(device, 0, 1 << 4, device->phy_sw, aha << 16 | path.rx_hw);
		create_asn(device, 1, 1 << 5, aha << 16 | path.tx_hw, device->phy_sw);
	}

	COMMAND(device, F_AMI_SW_DISABLE, 0);
	COMMAND(device, F_AMI_SW_RESET, 0);
	COMMAND(device, F_AMI_SW_CONFIGURE, [7] = 0);
	COMMAND(device, F_AMS_RING_CONFIGURE, 0, 0, 6 << 1, 0x620c0, 0);
	COMMAND(device, F_AMS_RING_CONFIGURE, 0, 1 << 6, 6 << 1, 0x420c0, 0);
	COMMAND(device, F_AMI_SW_ENABLE, 0);

	for (uint32_t i = 0; i < count; i++) {
		COMMAND(device, F_AMI_HW_DISABLE, hws[i]);
		COMMAND(device, F_AMI_HW_RESET, hws[i]);
		COMMAND(device, F_AMI_HW_ENABLE, hws[i]);
	}
}

void disconnect_path(struct device *device)
{
	uint32_t hws[2], count = list_hws(&device->path, hws);

	COMMAND(device, F_AMI_SW_DISABLE, 0);
	for (uint32_t i = 0; i < count; i++)
		COMMAND(device, F_AMI_HW_DISABLE, hws[i]);
	COMMAND(device, PF_ASN_DESTROY, device->path.first_asn);
	if (count)
		COMMAND(device, PF_ASN_DESTROY, device->path.first_asn + 1);
	COMMAND(device, PF_AMI_SW_UNMAP, device->phy_sw);
	for (uint32_t i = 0; i < count; i++)
		COMMAND(device, PF_AMI_HW_UNMAP, aha_of(&device->path) << 16 | hws[i]);

	CHECK(get(device, 0x20) == 0 && get(device, 0x1e08) == get(device, 0x1c08));
	put(device, 0x18, 0);
}

static uint32_t slot_offset(const struct device *device)
{
	return device->sent % 64 * (8 << device->path.log2_length);
}

uint8_t *next_request(struct device *device)
{
	CHECK(get(device, AMI_PAGE + 0x400) == device->sent);
	return &device->rings->tx[slot_offset(device)];
}

void ring_doorbell(struct device *device)
{
	put(device, AMI_PAGE + 0x600, ++device->sent);
}

/* Sends the request that has been filled in. The reply stays there until the next one. */
static const uint8_t *round_trip(struct device *device)
{
	const uint8_t *reply = &device->rings->rx[slot_offset(device)];

	ring_doorbell(device);
	wait_for(device, AMI_PAGE + 0xe00, device->sent);
	put(device, AMI_PAGE + 0xc00, device->sent);
	return reply;
}

/* Returns the status in the reply. The request's unused fields keep their filling. */
uint32_t copy_by_dma(struct device *device, uint64_t source, uint64_t target, uint32_t bytes)
{
	uint8_t *request = next_request(device);
	uint32_t status;

	memcpy(request + 0x08, &source, 8);
	memcpy(request + 0x10, &target, 8);
	memcpy(request + 0x18, &bytes, 4);
	memset(request + 0x20, 0, 4);
	memcpy(&status, round_trip(device) + 0x1c, 4);
	return status;
}

static void fill(uint8_t *data, uint32_t bytes, uint8_t first)
{
	for (uint32_t i = 0; i < bytes; i++)
		data[i] = first + i;
}

void exchange(struct device *device, uint32_t messages)
{
	uint8_t flip = device->path.mode == INVERTER ? 0xff : 0;
	uint32_t bytes = 8 << device->path.log2_length;

	while (messages--) {
		uint8_t first = device->sent + 101 * device->function;
		const uint8_t *result = device->target;

		if (device->path.mode == DMA) {
			bytes = BLOCK_BYTES;
			fill(device->source, bytes, first);
			CHECK(copy_by_dma(device, SOURCE_IOVA, TARGET_IOVA, bytes) == 0);
		} else {
			fill(next_request(device), bytes, first);
			result = round_trip(device);
		}
		for (uint32_t i = 0; i < bytes; i++)
			CHECK((result[i] ^ flip) == (uint8_t)(first + i));
	}
}
