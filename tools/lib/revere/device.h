/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LIBREVERE_DEVICE_H
#define _LIBREVERE_DEVICE_H

#include <stddef.h>
#include <linux/revere.h>

int revere_device_open(const char *device);
int revere_device_ioctl(int fd, unsigned long request, void *args);
int revere_device_map(int fd, __u64 offset, size_t size, void **mapping);

#endif /* _LIBREVERE_DEVICE_H */
