/* SPDX-License-Identifier: GPL-2.0 */
/* A simulated Revere device, which revere.ko drives as it does one on PCI. */
#ifndef _SIM_REVERE_SIM_H
#define _SIM_REVERE_SIM_H

#include <linux/types.h>

struct revere_function;
struct revere_sim;

/**
 * struct revere_sim_config - what to simulate
 * @vfs: how many VFs
 * @iidr: if not 0, the device claims to have this AMU_IIDR
 */
struct revere_sim_config {
	unsigned int vfs;
	u64 iidr;
};

/**
 * struct revere_sim_audit - what a driver did wrong with a device
 * @violations: times that it broke a rule of the model
 * @dma_faults: times that it had the device use memory that it had not given it
 * @leaked_pages: DMA memory that it had not freed when it let go of a function
 */
struct revere_sim_audit {
	unsigned int violations;
	unsigned int dma_faults;
	unsigned int leaked_pages;
};

struct revere_sim *revere_sim_create(const struct revere_sim_config *config);
struct revere_sim_audit revere_sim_destroy(struct revere_sim *sim);
struct revere_function *revere_sim_function(struct revere_sim *sim, unsigned int number);
struct revere_sim_audit revere_sim_take_audit(struct revere_sim *sim);

/* What a bus can do to a device. The caller keeps these apart, and from its destruction. */
void revere_sim_inject(struct revere_sim *sim, u64 request);
int revere_sim_bind(struct revere_sim *sim, unsigned int number);
void revere_sim_unbind(struct revere_sim *sim, unsigned int number);
int revere_sim_reset(struct revere_sim *sim, unsigned int number);
void revere_sim_suspend(struct revere_sim *sim, bool suspended);

#endif /* _SIM_REVERE_SIM_H */
