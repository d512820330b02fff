/* SPDX-License-Identifier: GPL-2.0 */
/* How a bus, PCI or another, hands a Revere function to revere.ko. */
#ifndef _ARMSCOPE_REVERE_BACKEND_H
#define _ARMSCOPE_REVERE_BACKEND_H

#include <linux/types.h>

struct device;
struct page;
struct revere_backend;
struct revere_function;

/**
 * struct revere_dma - zeroed whole pages that the CPU and the function share
 * @cpu: where the CPU sees them, or NULL if there are none
 * @address: where the function sees them
 * @size: in bytes
 * @cookie: the backend's
 */
struct revere_dma {
	void *cpu;
	dma_addr_t address;
	size_t size;
	void *cookie;
};

/**
 * struct revere_backend_ops - what differs between buses
 * @alloc: fill in a &struct revere_dma whose size is set
 * @free: undo that
 * @map: optional; let the function reach these pages, at consecutive addresses.
 *	Sets the address and cookie of a &struct revere_dma whose size is set
 * @unmap: undo that
 * @is_isolated: optional; whether the function reaches only what is mapped for
 *	it alone, and loses it as soon as it is unmapped
 * @cut_off: optional; block the DMA of a function that may have ignored a reset
 * @restore: optional; repair the function's place on the bus, ahead of a restart
 * @read: read a register, in any context
 * @write: write a register, in any context
 * @ami_page: the page that stands in for an AMI-SW's registers
 *
 * The last three serve only a backend without &revere_backend.regs.
 */
struct revere_backend_ops {
	int (*alloc)(struct revere_backend *backend, struct revere_dma *dma);
	void (*free)(struct revere_backend *backend, struct revere_dma *dma);
	int (*map)(struct revere_backend *backend, struct revere_dma *dma, struct page **pages);
	void (*unmap)(struct revere_backend *backend, struct revere_dma *dma);
	bool (*is_isolated)(struct revere_backend *backend);
	void (*cut_off)(struct revere_backend *backend);
	void (*restore)(struct revere_backend *backend);
	u64 (*read)(struct revere_backend *backend, u32 offset);
	void (*write)(struct revere_backend *backend, u32 offset, u64 value);
	void *(*ami_page)(struct revere_backend *backend, u16 ami);
};

/**
 * struct revere_backend - a function on its bus
 * @dev: the bus's device
 * @ops: the bus's operations
 * @regs: BAR0, or NULL
 * @regs_phys: the address of BAR0, if there is one
 * @regs_size: the size of the register space
 * @vectors: how many interrupt vectors the bus delivers, at least 2
 * @max_vfs: how many VFs the function can have, at most REVERE_MAX_VFS
 */
struct revere_backend {
	struct device *dev;
	const struct revere_backend_ops *ops;
	void __iomem *regs;
	phys_addr_t regs_phys;
	size_t regs_size;
	unsigned int vectors;
	unsigned int max_vfs;
};

struct revere_function *revere_function_create(struct revere_backend *backend);
int revere_function_register(struct revere_function *fn);
void revere_function_unregister(struct revere_function *fn);
void revere_function_put(struct revere_function *fn);
void revere_function_hold(struct revere_function *fn, bool held);
int revere_function_set_vfs(struct revere_function *fn, unsigned int count);
void revere_function_interrupt(struct revere_function *fn, unsigned int vector);

#endif /* _ARMSCOPE_REVERE_BACKEND_H */
