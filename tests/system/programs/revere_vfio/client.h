/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A VFIO client that drives Revere in the same steps as Arm's public demo.
 *
 * It judges the project's layout headers as well as the model, so it includes
 * none of them: every offset, opcode and bit position here is a literal.
 */
#ifndef _REVERE_VFIO_CLIENT_H
#define _REVERE_VFIO_CLIENT_H

#include <err.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CHECK(condition) \
	((condition) ? (void)0 : errx(1, "%s:%d: not true: %s", __FILE__, __LINE__, #condition))

#define RINGS_IOVA	0x42000
#define SOURCE_IOVA	0x142000
#define TARGET_IOVA	0x242000
#define BLOCK_BYTES	4096
#define AMI_PAGE	0x10000

/* The data rings are not even aligned to a slot. */
struct rings {
	uint32_t command[16];
	uint32_t response[16];
	uint32_t exception[16];
	uint8_t tx[64 * 2048];
	uint8_t rx[64 * 2048];
};

enum mode {
	INVERTER,
	LOOPBACK,
	DMA,
};

struct path {
	enum mode mode;
	uint32_t log2_length;
	uint32_t rx_hw;
	uint32_t tx_hw;
	uint32_t first_asn;
};

struct device {
	int container;
	int group;
	int file;
	uint64_t config;		/* its offset in the file */
	uint8_t *bar;
	struct rings *rings;
	uint8_t *source;
	uint8_t *target;

	struct path path;
	uint32_t phy_sw;
	uint32_t sent;
	uint32_t response[16];

	/* For a VF: the PF that carries out its trapped commands. */
	struct device *pf;
	uint32_t function;
};

/* vfio.c */
void open_device(struct device *device, const char *name);
void close_device(struct device *device);
void reset_device(struct device *device);
void map_dma(struct device *device, void *memory, size_t bytes, uint64_t iova);
void *allocate_dma(struct device *device, size_t bytes, uint64_t iova);
void set_bus_master(struct device *device, bool on);
void allow_vfs(struct device *pf);
int watch_vector(struct device *device, uint32_t vector);
bool has_fired(int event, int milliseconds);
uint64_t get(struct device *device, uint32_t offset);
void put(struct device *device, uint32_t offset, uint64_t value);

/* protocol.c */
void wait_for(struct device *device, uint32_t offset, uint64_t value);
uint32_t try_command(struct device *device, const uint32_t *words, size_t bytes);
void take_exception(struct device *device, uint32_t *words);
void start_management(struct device *device);
void connect_path(struct device *device, struct path path);
void disconnect_path(struct device *device);
uint8_t *next_request(struct device *device);
void ring_doorbell(struct device *device);
uint32_t copy_by_dma(struct device *device, uint64_t source, uint64_t target, uint32_t bytes);
void exchange(struct device *device, uint32_t messages);

/* Sends these words, and needs status 0. */
#define COMMAND(device, ...) \
	CHECK(!try_command(device, (uint32_t[]){ __VA_ARGS__ }, \
			   sizeof((uint32_t[]){ __VA_ARGS__ })))

#endif /* _REVERE_VFIO_CLIENT_H */
