// SPDX-License-Identifier: GPL-2.0
/* Finding, opening and querying /dev/revereN. */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <librevere.h>

#include "device.h"

#define NODE_PREFIX	"revere"

/**
 * revere_strerror() - explain an error of this library
 * @error: a negative errno value
 *
 * Return: a sentence fragment, in static storage.
 */
const char *revere_strerror(int error)
{
	switch (-error) {
	case ENOENT:
		return "no such Revere device (is revere.ko loaded?)";
	case ENOTTY:
		return "not a Revere device";
	case ENODEV:
		return "the device has been removed";
	case ENXIO:
		return "no such accelerator";
	case E2BIG:
		return "too many accelerators in the chain";
	case EMSGSIZE:
		return "the message size is not a power of two within the device's limits";
	case ERANGE:
		return "the ring size is not a power of two within the limits";
	case EPERM:
		return "needs CAP_SYS_RAWIO for DMA, CAP_PERFMON to trace, or CAP_SYS_NICE for QoS";
	case EUSERS:
		return "an exclusive session cannot share its VF with another session or a trace";
	case EXDEV:
		return "not a VF with an IOMMU group of its own and strict invalidation";
	case ECONNREFUSED:
		return "no session on this device listens with that key and message size";
	case EPIPE:
		return "the peer has closed its session";
	case ESRCH:
		return "no such session";
	case ENOBUFS:
		return "the trace was started without room for message bodies";
	case EMLINK:
		return "registered buffers would exceed RLIMIT_MEMLOCK (ulimit -l)";
	case EDOM:
		return "a priority, credit or threshold is out of range";
	case EKEYREJECTED:
		return "the priority or credits exceed what the PF allows this VF";
	case ENOKEY:
		return "the PF has not allowed this VF to trace";
	case EBUSY:
		return "another process is tracing this device";
	case ENOSPC:
		return "the device has no room for another session";
	case EDQUOT:
		return "this VF has used up its quota";
	case ETIMEDOUT:
		return "the device did not answer in time";
	case EPROTO:
		return "the device gave a wrong answer";
	case EIO:
		return "the device failed or was reset";
	default:
		return strerror(-error);
	}
}

static int node_number(const char *name)
{
	const char *digits = name + strlen(NODE_PREFIX);
	unsigned long number;
	char *end;

	if (strncmp(name, NODE_PREFIX, strlen(NODE_PREFIX)) || *digits < '0' || *digits > '9')
		return -1;
	number = strtoul(digits, &end, 10);
	return *end || number > INT_MAX ? -1 : (int)number;
}

/**
 * revere_next_device() - walk the devices in order
 * @previous: the last result, or -1 to start
 * @name: set to the device's name
 *
 * Return: the device's number, or -ENOENT after the last.
 */
int revere_next_device(int previous, char name[REVERE_NAME_SIZE])
{
	DIR *dir = opendir("/dev");
	struct dirent *entry;
	int next = -ENOENT;

	if (!dir)
		return -errno;
	while ((entry = readdir(dir))) {
		int number = node_number(entry->d_name);

		if (number > previous && (next < 0 || number < next))
			next = number;
	}
	closedir(dir);
	if (next >= 0)
		snprintf(name, REVERE_NAME_SIZE, NODE_PREFIX "%d", next);
	return next;
}

int revere_device_open(const char *device)
{
	char first[REVERE_NAME_SIZE], path[PATH_MAX];
	int ret;

	if (!device) {
		ret = revere_next_device(-1, first);
		if (ret < 0)
			return ret;
		device = first;
	}
	if (snprintf(path, sizeof(path), "%s%s", strchr(device, '/') ? "" : "/dev/",
		     device) >= (int)sizeof(path))
		return -ENAMETOOLONG;
	ret = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY);
	return ret < 0 ? -errno : ret;
}

int revere_device_ioctl(int fd, unsigned long request, void *args)
{
	return ioctl(fd, request, args) ? -errno : 0;
}

int revere_device_map(int fd, __u64 offset, size_t size, void **mapping)
{
	void *address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);

	if (address == MAP_FAILED)
		return -errno;
	*mapping = address;
	return 0;
}

static int query(const char *device, unsigned long request, void *args)
{
	int ret, fd = revere_device_open(device);

	if (fd < 0)
		return fd;
	ret = revere_device_ioctl(fd, request, args);
	close(fd);
	return ret;
}

/**
 * revere_get_info() - ask what a device offers
 * @device: its name or path, or NULL
 * @info: the answer
 *
 * Return: 0 or an error.
 */
int revere_get_info(const char *device, struct revere_info *info)
{
	return query(device, REVERE_IOC_INFO, info);
}

/**
 * revere_get_accelerator() - describe one of a device's accelerators
 * @device: its name or path, or NULL
 * @index: from 0
 * @accelerator: the answer
 *
 * Return: 0, -ENXIO past the last accelerator, or another error.
 */
int revere_get_accelerator(const char *device, unsigned int index,
			   struct revere_accelerator *accelerator)
{
	*accelerator = (struct revere_accelerator){ .index = index };
	return query(device, REVERE_IOC_ACCELERATOR, accelerator);
}

/**
 * revere_list_open() - prepare to list a device's sessions
 * @device: its name or path, or NULL
 *
 * The counters run from the first revere_list_next() until the list is closed.
 *
 * Return: a descriptor for close(), or an error.
 */
int revere_list_open(const char *device)
{
	return revere_device_open(device);
}

/**
 * revere_list_next() - get the next session and its counters
 * @list: from revere_list_open()
 * @info: the last result, or zeroed to start again
 *
 * Return: 0, -ESRCH after the last session, or another error.
 */
int revere_list_next(int list, struct revere_session_info *info)
{
	return revere_device_ioctl(list, REVERE_IOC_SESSION_NEXT, info);
}
