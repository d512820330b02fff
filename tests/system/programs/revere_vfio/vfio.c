// SPDX-License-Identifier: GPL-2.0
/* Reaching a PCI function through VFIO, with a container of its own. */

#include <fcntl.h>
#include <limits.h>
#include <linux/pci_regs.h>
#include <linux/vfio.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client.h"

#define VF_TOKEN_BYTE	0x11
#define VF_TOKEN	"11111111-1111-1111-1111-111111111111"

static int must(int result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

#define IOCTL(file, request, argument)	must(ioctl(file, request, argument), #request)

static int open_group(const char *name)
{
	char path[PATH_MAX], group[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/iommu_group", name);
	if (!realpath(path, group))
		err(1, "%s", path);
	snprintf(path, sizeof(path), "/dev/vfio/%s", basename(group));
	return must(open(path, O_RDWR), path);
}

static struct vfio_region_info region(struct device *device, uint32_t index, uint32_t needed)
{
	struct vfio_region_info info = { .argsz = sizeof(info), .index = index };

	IOCTL(device->file, VFIO_DEVICE_GET_REGION_INFO, &info);
	needed |= VFIO_REGION_INFO_FLAG_READ | VFIO_REGION_INFO_FLAG_WRITE;
	CHECK((info.flags & needed) == needed);
	return info;
}

void map_dma(struct device *device, void *memory, size_t bytes, uint64_t iova)
{
	struct vfio_iommu_type1_dma_map map = {
		.argsz = sizeof(map),
		.flags = VFIO_DMA_MAP_FLAG_READ | VFIO_DMA_MAP_FLAG_WRITE,
		.vaddr = (uintptr_t)memory,
		.iova = iova,
		.size = (bytes + 0xfff) & ~0xfffUL,
	};

	IOCTL(device->container, VFIO_IOMMU_MAP_DMA, &map);
}

void *allocate_dma(struct device *device, size_t bytes, uint64_t iova)
{
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	CHECK(memory != MAP_FAILED);
	memset(memory, 0xde, bytes);
	map_dma(device, memory, bytes, iova);
	return memory;
}

void set_bus_master(struct device *device, bool on)
{
	uint8_t command;

	CHECK(pread(device->file, &command, 1, device->config + PCI_COMMAND) == 1);
	command = (command & ~PCI_COMMAND_MASTER) | (on ? PCI_COMMAND_MASTER : 0);
	CHECK(pwrite(device->file, &command, 1, device->config + PCI_COMMAND) == 1);
}

void reset_device(struct device *device)
{
	IOCTL(device->file, VFIO_DEVICE_RESET, 0);
}

void open_device(struct device *device, const char *name)
{
	struct vfio_group_status status = { .argsz = sizeof(status) };
	struct vfio_device_info info = { .argsz = sizeof(info) };
	struct vfio_region_info bar;
	char request[128];

	device->container = must(open("/dev/vfio/vfio", O_RDWR), "/dev/vfio/vfio");
	device->group = open_group(name);
	IOCTL(device->group, VFIO_GROUP_GET_STATUS, &status);
	CHECK(status.flags & VFIO_GROUP_FLAGS_VIABLE);
	IOCTL(device->group, VFIO_GROUP_SET_CONTAINER, &device->container);
	IOCTL(device->container, VFIO_SET_IOMMU, VFIO_TYPE1_IOMMU);

	snprintf(request, sizeof(request), "%s%s", name, device->pf ? " vf_token=" VF_TOKEN : "");
	device->file = IOCTL(device->group, VFIO_GROUP_GET_DEVICE_FD, request);
	IOCTL(device->file, VFIO_DEVICE_GET_INFO, &info);
	CHECK(info.flags & VFIO_DEVICE_FLAGS_RESET);
	reset_device(device);

	device->config = region(device, VFIO_PCI_CONFIG_REGION_INDEX, 0).offset;
	bar = region(device, VFIO_PCI_BAR0_REGION_INDEX, VFIO_REGION_INFO_FLAG_MMAP);
	device->bar = mmap(NULL, bar.size, PROT_READ | PROT_WRITE, MAP_SHARED, device->file,
			   bar.offset);
	CHECK(device->bar != MAP_FAILED);

	device->rings = allocate_dma(device, sizeof(*device->rings), RINGS_IOVA);
	device->source = allocate_dma(device, BLOCK_BYTES, SOURCE_IOVA);
	device->target = allocate_dma(device, BLOCK_BYTES, TARGET_IOVA);
	set_bus_master(device, true);
}

void close_device(struct device *device)
{
	set_bus_master(device, false);
	munmap(device->bar, region(device, VFIO_PCI_BAR0_REGION_INDEX, 0).size);
	close(device->file);
	IOCTL(device->group, VFIO_GROUP_UNSET_CONTAINER, 0);
	close(device->group);
	close(device->container);
}

/* VFIO opens a VF only for somebody who knows a secret of its PF's user. */
void allow_vfs(struct device *pf)
{
	union {
		struct vfio_device_feature feature;
		uint8_t bytes[sizeof(struct vfio_device_feature) + 16];
	} token;

	memset(&token, VF_TOKEN_BYTE, sizeof(token));
	token.feature.argsz = sizeof(token);
	token.feature.flags = VFIO_DEVICE_FEATURE_SET | VFIO_DEVICE_FEATURE_PCI_VF_TOKEN;
	IOCTL(pf->file, VFIO_DEVICE_FEATURE, &token);
}

/* Returns an eventfd. The first call must name the highest vector that will be used. */
int watch_vector(struct device *device, uint32_t vector)
{
	int event = must(eventfd(0, 0), "eventfd");
	union {
		struct vfio_irq_set set;
		uint8_t bytes[sizeof(struct vfio_irq_set) + sizeof(event)];
	} request = {
		.set = {
			.argsz = sizeof(request),
			.flags = VFIO_IRQ_SET_DATA_EVENTFD | VFIO_IRQ_SET_ACTION_TRIGGER,
			.index = VFIO_PCI_MSIX_IRQ_INDEX,
			.start = vector,
			.count = 1,
		},
	};

	memcpy(request.set.data, &event, sizeof(event));
	IOCTL(device->file, VFIO_DEVICE_SET_IRQS, &request);
	return event;
}

bool has_fired(int event, int milliseconds)
{
	struct pollfd waiting = { .fd = event, .events = POLLIN };
	eventfd_t count;

	return must(poll(&waiting, 1, milliseconds), "poll") && !eventfd_read(event, &count);
}

uint64_t get(struct device *device, uint32_t offset)
{
	return __atomic_load_n((uint64_t *)(device->bar + offset), __ATOMIC_ACQUIRE);
}

void put(struct device *device, uint32_t offset, uint64_t value)
{
	__atomic_store_n((uint64_t *)(device->bar + offset), value, __ATOMIC_RELEASE);
}
