// SPDX-License-Identifier: GPL-2.0
/*
 * Faults on request, for the simulated Revere device and the lab's.
 * See Documentation/ABI/testing/debugfs-armscope_sim.
 */

#include <linux/debugfs.h>
#include <linux/slab.h>

#include <armscope/revere_impl.h>

#include "revere_knobs.h"
#include "revere_lab.h"
#include "revere_sim.h"

struct knob;

/**
 * struct knob_type - a file that takes a number
 * @name: of the file
 * @turn: does the work
 * @min: the least that it takes
 * @max: the most
 * @fault: for inject()
 */
struct knob_type {
	const char *name;
	int (*turn)(const struct knob *knob, u32 value);
	u32 min;
	u32 max;
	enum revere_fault fault;
};

/**
 * struct knob - such a file, for one function
 * @entry: in the list of all
 * @type: what it does
 * @sim: its device, if simulated
 * @pf: its device, if on PCI
 * @function: 0 for the PF
 */
struct knob {
	struct list_head entry;
	const struct knob_type *type;
	struct revere_sim *sim;
	struct pci_dev *pf;
	u16 function;
};

static struct dentry *root;
static LIST_HEAD(knobs);
/* One at a time: a function must not be unbound in the middle of its reset. */
static DEFINE_MUTEX(turning);

static int inject(const struct knob *knob, u32 argument)
{
	u64 request = FIELD_PREP(REVERE_INJECT_FUNCTION, knob->function) |
		      FIELD_PREP(REVERE_INJECT_FAULT, knob->type->fault) |
		      FIELD_PREP(REVERE_INJECT_ARGUMENT, argument);

	if (knob->pf)
		return revere_lab_inject(knob->pf, request);
	revere_sim_inject(knob->sim, request);
	return 0;
}

static int reset(const struct knob *knob, u32 value)
{
	return revere_sim_reset(knob->sim, knob->function);
}

static int bind(const struct knob *knob, u32 bound)
{
	if (bound)
		return revere_sim_bind(knob->sim, knob->function);
	revere_sim_unbind(knob->sim, knob->function);
	return 0;
}

static int suspend(const struct knob *knob, u32 suspended)
{
	revere_sim_suspend(knob->sim, suspended);
	return 0;
}

static int pci_error(const struct knob *knob, u32 fatal)
{
	return revere_lab_pci_error(knob->pf, fatal);
}

static const struct knob_type fault_types[] = {
	{ "error_state",	inject, 1, U16_MAX,		REVERE_FAULT_ERROR_STATE },
	{ "no_response",	inject, 1, 1,			REVERE_FAULT_NO_RESPONSE },
	{ "late_response",	inject, 0, U32_MAX,		REVERE_FAULT_LATE_RESPONSE },
	{ "wrong_response",	inject, 0, U16_MAX,		REVERE_FAULT_WRONG_RESPONSE },
	{ "status",		inject, 1, U16_MAX,		REVERE_FAULT_STATUS },
	{ "wild_index",		inject, 0, REVERE_MGT_TRACE,	REVERE_FAULT_WILD_INDEX },
	{ "tx_ring_fault",	inject, 0, U32_MAX,		REVERE_FAULT_TX_RING },
	{ "rx_ring_fault",	inject, 0, U32_MAX,		REVERE_FAULT_RX_RING },
	{ "invalid_vector",	inject, 0, U16_MAX,		REVERE_FAULT_INVALID_VECTOR },
};

static const struct knob_type reset_type = { "reset", reset, 1, 1 };
static const struct knob_type bind_type = { "bind", bind, 0, 1 };
static const struct knob_type suspend_type = { "suspend", suspend, 0, 1 };
static const struct knob_type pci_error_type = { "pci_error", pci_error, 0, 1 };

static int knob_set(void *data, u64 value)
{
	const struct knob *knob = data;

	if (value < knob->type->min || value > knob->type->max)
		return -ERANGE;
	guard(mutex)(&turning);
	return knob->type->turn(knob, value);
}
DEFINE_DEBUGFS_ATTRIBUTE(knob_operations, NULL, knob_set, "%llu\n");

/* @place names the device and the function. */
static int add_knob(struct dentry *folder, const struct knob *place, const struct knob_type *type)
{
	struct knob *knob = kmemdup(place, sizeof(*place), GFP_KERNEL);

	if (!knob)
		return -ENOMEM;
	knob->type = type;
	pci_dev_get(knob->pf);
	list_add(&knob->entry, &knobs);
	debugfs_create_file_unsafe(type->name, 0200, folder, knob, &knob_operations);
	return 0;
}

static int add_function(struct dentry *device, const struct knob *place)
{
	char name[sizeof("function65535")];
	struct dentry *folder;
	int ret = 0;

	snprintf(name, sizeof(name), "function%u", place->function);
	folder = debugfs_create_dir(name, device);
	for (int i = 0; !ret && i < ARRAY_SIZE(fault_types); i++)
		ret = add_knob(folder, place, &fault_types[i]);

	/* On PCI, sysfs does these. */
	if (!ret && place->sim)
		ret = add_knob(folder, place, &reset_type);
	if (!ret && place->sim && place->function != REVERE_PF)
		ret = add_knob(folder, place, &bind_type);
	return ret;
}

static int add_device(const char *name, struct knob place, unsigned int vfs)
{
	struct dentry *folder = debugfs_create_dir(name, root);
	int ret = add_knob(folder, &place, place.sim ? &suspend_type : &pci_error_type);

	for (; !ret && place.function <= vfs; place.function++)
		ret = add_function(folder, &place);
	return ret;
}

/**
 * revere_knobs_create() - offer the faults of each Revere PF on PCI, and of a simulated one
 * @sim: the latter, or NULL; it must last until revere_knobs_remove()
 * @vfs: how many VFs it has
 *
 * Return: 0 or -ENOMEM.
 */
int revere_knobs_create(struct revere_sim *sim, unsigned int vfs)
{
	struct pci_dev *pf = NULL;
	int ret;

	root = debugfs_create_dir(KBUILD_MODNAME, NULL);
	ret = sim ? add_device("revere", (struct knob){ .sim = sim }, vfs) : 0;
	while (!ret && (pf = pci_get_device(REVERE_PCI_VENDOR, REVERE_PCI_DEVICE_PF, pf)))
		ret = add_device(pci_name(pf), (struct knob){ .pf = pf }, REVERE_MAX_VFS);
	pci_dev_put(pf);
	if (ret)
		revere_knobs_remove();
	return ret;
}

void revere_knobs_remove(void)
{
	struct knob *knob, *next;

	debugfs_remove(root);
	list_for_each_entry_safe(knob, next, &knobs, entry) {
		list_del(&knob->entry);
		pci_dev_put(knob->pf);
		kfree(knob);
	}
}
