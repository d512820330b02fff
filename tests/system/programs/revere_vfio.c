// SPDX-License-Identifier: GPL-2.0
/*
 * revere_vfio inverter|loopback|dma LOG2_LENGTH RX_AMI_HW TX_AMI_HW [PCI_ADDRESS]
 * revere_vfio SCENARIO
 *
 * Tests of the lab's Revere device, which must be bound to vfio-pci.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "revere_vfio/client.h"

#define PF_NAME		"0000:00:01.0"
#define VFS		16
#define UNMAPPED_IOVA	0x800000
#define BATCHED_MESSAGES	0x10000
#define SOON_MS		2000
#define BRIEFLY_MS	10

static const struct path inverter = { .mode = INVERTER, .log2_length = 3 };
static const struct path copier = { .mode = DMA, .log2_length = 3 };

static void check_interrupts(struct device *device, uint32_t last_vector)
{
	int data = watch_vector(device, last_vector);
	int response = watch_vector(device, 1);

	COMMAND(device, 15, 0);
	COMMAND(device, 11, 0, 0, 0, 1U << 31 | last_vector, [7] = 0);
	COMMAND(device, 14, 0);
	exchange(device, 1);
	CHECK(!has_fired(data, BRIEFLY_MS));

	/* With no register access after the doorbell, only the model's timer can finish this. */
	put(device, AMI_PAGE + 0x808, 1);
	ring_doorbell(device);
	CHECK(has_fired(data, SOON_MS));
	CHECK(get(device, AMI_PAGE + 0x800) == 1);
	put(device, AMI_PAGE + 0xc00, device->sent);
	CHECK(get(device, AMI_PAGE + 0x800) == 0);
	CHECK(!has_fired(response, 0));

	put(device, 0x28, 1);
	put(device, 0x40, 1);
	put(device, 0x1808, 1);
	COMMAND(device, 2);
	CHECK(has_fired(response, SOON_MS));
	CHECK(!has_fired(data, 0));
}

static void interrupts(struct device *pf)
{
	connect_path(pf, inverter);
	check_interrupts(pf, 63);
	disconnect_path(pf);
}

/* Whole rings at a time. */
static void batches(struct device *pf)
{
	uint64_t *requests = (uint64_t *)pf->rings->tx, *replies = (uint64_t *)pf->rings->rx;

	connect_path(pf, inverter);
	for (uint64_t sent = 64; sent <= BATCHED_MESSAGES; sent += 64) {
		for (int slot = 0; slot < 64; slot++)
			requests[8 * slot] = sent + slot;
		put(pf, AMI_PAGE + 0x600, sent);
		while (get(pf, AMI_PAGE + 0xe00) != sent)
			;
		for (int slot = 0; slot < 64; slot++)
			CHECK(replies[8 * slot] == ~(sent + slot));
		put(pf, AMI_PAGE + 0xc00, sent);
	}
	disconnect_path(pf);
}

static void flr(struct device *pf)
{
	connect_path(pf, inverter);
	exchange(pf, 3);
	reset_device(pf);
	CHECK(get(pf, 0x18) == 0 && get(pf, 0x60) == 0 && get(pf, 0x1400) == 0);
	CHECK(get(pf, AMI_PAGE + 0x400) == 0);

	/* The same ids are free again. */
	set_bus_master(pf, true);
	start_management(pf);
	connect_path(pf, inverter);
	exchange(pf, 3);
	disconnect_path(pf);
}

static void smmu_faults(struct device *pf)
{
	int error = watch_vector(pf, 2);
	uint32_t exception[16];

	connect_path(pf, copier);
	CHECK(copy_by_dma(pf, UNMAPPED_IOVA, TARGET_IOVA, 8) == 1);
	CHECK(copy_by_dma(pf, SOURCE_IOVA, TARGET_IOVA + BLOCK_BYTES - 4, 8) == 2);
	exchange(pf, 1);

	COMMAND(pf, 15, 0);
	COMMAND(pf, 20, 0, 1 << 6, 6 << 1, UNMAPPED_IOVA, 0);
	COMMAND(pf, 14, 0);
	put(pf, AMI_PAGE + 0x600, 1);
	take_exception(pf, exception);
	CHECK(exception[0] == 4 && exception[1] == 0);

	put(pf, 0x58, 1ULL << 63 | 2);
	put(pf, 0x60, UNMAPPED_IOVA);
	put(pf, 0x1600, 1);
	CHECK(has_fired(error, SOON_MS));
	CHECK(get(pf, 0x20) == 1);

	put(pf, 0x60, RINGS_IOVA);
	put(pf, 0x20, 0);
	disconnect_path(pf);
}

static void no_bus_master(struct device *pf)
{
	set_bus_master(pf, false);
	put(pf, 0x1600, 1);
	wait_for(pf, 0x20, 1);
}

/* The device must not be able to reach its own registers, even where the SMMU lets it. */
static void dma_to_bar(struct device *pf)
{
	map_dma(pf, pf->bar, 0x1000, UNMAPPED_IOVA);
	connect_path(pf, copier);
	memset(pf->source, 0, 8);
	CHECK(copy_by_dma(pf, SOURCE_IOVA, UNMAPPED_IOVA + 0x18, 8) == 2);
	CHECK(copy_by_dma(pf, UNMAPPED_IOVA, TARGET_IOVA, 8) == 1);
	CHECK(get(pf, 0x18) == 1);
	disconnect_path(pf);
}

static void set_vf_count(int count)
{
	FILE *file = fopen("/sys/bus/pci/devices/" PF_NAME "/sriov_numvfs", "w");

	if (!file || fprintf(file, "%d\n", count) < 0 || fclose(file))
		err(1, "sriov_numvfs");
}

/* VFIO binds the VFs of a PF that is open. */
static void start_vf(struct device *pf, struct device *vf, uint32_t function)
{
	char name[32];

	snprintf(name, sizeof(name), "0000:00:%02x.%u", 1 + function / 8, function % 8);
	*vf = (struct device){ .pf = pf, .function = function };
	open_device(vf, name);
	COMMAND(pf, 38, 1 << 16 | function);
	COMMAND(pf, 3, function);
	start_management(vf);
}

static void vfs(struct device *pf)
{
	struct device first, last;
	uint32_t exception[16];

	allow_vfs(pf);
	set_vf_count(VFS);
	put(pf, 0x2000 + 0x10, 5 << 16 | 100);
	put(pf, 0x2000 + 0x10 * VFS, 6 << 16 | 200);
	start_vf(pf, &first, 1);
	start_vf(pf, &last, VFS);

	/* They use the same addresses, each for its own memory. */
	connect_path(&first, copier);
	connect_path(&last, (struct path){ INVERTER, 8, 1, 2, .first_asn = 2 });
	for (int i = 0; i < 70; i++) {
		exchange(&first, 1);
		exchange(&last, 1);
	}
	allocate_dma(&last, BLOCK_BYTES, UNMAPPED_IOVA);
	CHECK(copy_by_dma(&first, SOURCE_IOVA, UNMAPPED_IOVA, 8) == 2);
	check_interrupts(&last, 15);

	reset_device(&first);
	take_exception(pf, exception);
	CHECK(exception[0] == 2 && exception[1] == 1);
	CHECK(get(&first, 0x60) == 0 && get(&first, AMI_PAGE + 0x400) == 0);
	exchange(&last, 1);
	disconnect_path(&last);

	COMMAND(pf, 4, 1);
	COMMAND(pf, 4, VFS);
	close_device(&first);
	close_device(&last);
	set_vf_count(0);
}

/* Five messages of 64 bytes, with their bodies, go to the external sink. */
static void external_trace(struct device *pf)
{
	connect_path(pf, inverter);
	put(pf, 0x18, 1 << 17 | 1);
	COMMAND(pf, 36, 1 << 23, 7);
	exchange(pf, 5);
	printf("%lu\n", get(pf, 0x138));
	disconnect_path(pf);
}

/* A mistake, which the model must report. */
static void write_read_only(struct device *pf)
{
	put(pf, 0x08, 0);
}

static const struct {
	const char *name;
	void (*run)(struct device *pf);
} scenarios[] = {
	{ "interrupts", interrupts },
	{ "batches", batches },
	{ "flr", flr },
	{ "smmu-faults", smmu_faults },
	{ "no-bus-master", no_bus_master },
	{ "dma-to-bar", dma_to_bar },
	{ "vfs", vfs },
	{ "external-trace", external_trace },
	{ "write-read-only", write_read_only },
	{}
};

static void run_scenario(struct device *pf, const char *name)
{
	for (size_t i = 0; scenarios[i].name; i++)
		if (!strcmp(scenarios[i].name, name))
			return scenarios[i].run(pf);
	errx(2, "no scenario '%s'", name);
}

static void run_demo(struct device *pf, char **arguments)
{
	struct path path = {
		.log2_length = atoi(arguments[1]),
		.rx_hw = atoi(arguments[2]),
		.tx_hw = atoi(arguments[3]),
	};

	if (!strcmp(arguments[0], "loopback"))
		path.mode = LOOPBACK;
	else if (!strcmp(arguments[0], "dma"))
		path.mode = DMA;
	else if (strcmp(arguments[0], "inverter"))
		errx(2, "no mode '%s'", arguments[0]);

	connect_path(pf, path);
	/* More than twice round the rings. */
	exchange(pf, 130);
	disconnect_path(pf);
}

int main(int argc, char **argv)
{
	struct device pf = {};

	if (argc != 2 && argc != 5 && argc != 6)
		errx(2, "usage: revere_vfio SCENARIO | MODE LOG2_LENGTH RX_HW TX_HW [ADDRESS]");

	open_device(&pf, argc == 6 ? argv[5] : PF_NAME);
	start_management(&pf);
	if (argc == 2)
		run_scenario(&pf, argv[1]);
	else
		run_demo(&pf, &argv[1]);
	close_device(&pf);
	return 0;
}
