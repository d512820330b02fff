// SPDX-License-Identifier: GPL-2.0
/* The Revere model as a PCIe device: a PF and its VFs, with MSI-X and FLR. */

#include "qemu/osdep.h"
#include "hw/pci/msix.h"
#include "hw/pci/pci_device.h"
#include "hw/pci/pcie.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"

#include "qemu_features.h"
#include "revere_host.h"

#define TYPE_REVERE_PF		"revere"
#define TYPE_REVERE_VF		"revere-vf"

#define MSIX_CAPABILITY		0x40
#define PCIE_CAPABILITY		0x80
#define SRIOV_CAPABILITY	0x100
/* A whole page of the largest size, so that VFIO can map any BAR. */
#define MSIX_BAR_SIZE		0x10000
#define MSIX_PBA_OFFSET		0x8000
#define BAR_TYPE		(PCI_BASE_ADDRESS_SPACE_MEMORY | PCI_BASE_ADDRESS_MEM_TYPE_64)

struct revere_function {
	PCIDevice pci;
	MemoryRegion registers;
	MemoryRegion msix;
	struct lab_revere *device;
	u16 number;
};

struct revere_pf {
	struct revere_function function;
	struct lab_revere device;
};

static struct revere_function *to_function(PCIDevice *pci)
{
	return container_of(pci, struct revere_function, pci);
}

static struct revere_pf *to_pf(PCIDevice *pci)
{
	return container_of(pci, struct revere_pf, function.pci);
}

static uint64_t read_register(void *opaque, hwaddr offset, unsigned int bytes)
{
	struct revere_function *function = opaque;

	return revere_model_read(function->device->model, function->number, offset, bytes);
}

static void write_register(void *opaque, hwaddr offset, uint64_t value, unsigned int bytes)
{
	struct revere_function *function = opaque;

	revere_model_write(function->device->model, function->number, offset, value, bytes);
}

/* Every access reaches the model as it was made, for the model to judge. */
static const MemoryRegionOps register_ops = {
	.read = read_register,
	.write = write_register,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
	.impl = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
};

static void add_bar(PCIDevice *pci, int bar, MemoryRegion *region)
{
#ifdef HAVE_VF_REGISTER_BAR
	if (pci_is_vf(pci)) {
		pcie_sriov_vf_register_bar(pci, bar, region);
		return;
	}
#endif
	pci_register_bar(pci, bar, BAR_TYPE, region);
}

static void realize_function(struct revere_function *function, u64 bar_size, u32 vectors)
{
	PCIDevice *pci = &function->pci;

	function->device->functions[function->number] = pci;

	memory_region_init_io(&function->registers, OBJECT(pci), &register_ops, function,
			      "revere-registers", bar_size);
	add_bar(pci, REVERE_REGS_BAR, &function->registers);
	memory_region_init(&function->msix, OBJECT(pci), "revere-msix", MSIX_BAR_SIZE);
	add_bar(pci, REVERE_MSIX_BAR, &function->msix);

	msix_init(pci, vectors, &function->msix, REVERE_MSIX_BAR, 0, &function->msix,
		  REVERE_MSIX_BAR, MSIX_PBA_OFFSET, MSIX_CAPABILITY, &error_fatal);
	for (u32 vector = 0; vector < vectors; vector++)
		msix_vector_use(pci, vector);

	pcie_endpoint_cap_init(pci, PCIE_CAPABILITY);
	pcie_cap_flr_init(pci);
}

static void realize_vf(PCIDevice *pci, Error **errp)
{
	struct revere_function *vf = to_function(pci);

	vf->device = &to_pf(pcie_sriov_get_pf(pci))->device;
	vf->number = pcie_sriov_vf_number(pci) + 1;
	realize_function(vf, REVERE_VF_BAR_SIZE, REVERE_VF_VECTORS);
}

static void realize_pf(PCIDevice *pci, Error **errp)
{
	struct revere_pf *pf = to_pf(pci);

	if (!lab_revere_start(&pf->device, errp))
		return;
	pf->function.device = &pf->device;
	realize_function(&pf->function, REVERE_PF_BAR_SIZE, REVERE_PF_VECTORS);

	/* This realizes the VFs, which copy their BARs' type before the PF can have set it. */
	if (!pcie_sriov_pf_init(pci, SRIOV_CAPABILITY, TYPE_REVERE_VF, REVERE_PCI_DEVICE_VF,
				REVERE_MAX_VFS, REVERE_MAX_VFS, 1, 1, errp))
		return;
	pcie_sriov_pf_init_vf_bar(pci, REVERE_REGS_BAR, BAR_TYPE, REVERE_VF_BAR_SIZE);
	pcie_sriov_pf_init_vf_bar(pci, REVERE_MSIX_BAR, BAR_TYPE, MSIX_BAR_SIZE);
	for (u32 vf = 1; vf <= REVERE_MAX_VFS; vf++) {
		pf->device.functions[vf]->io_regions[REVERE_REGS_BAR].type = BAR_TYPE;
		pf->device.functions[vf]->io_regions[REVERE_MSIX_BAR].type = BAR_TYPE;
	}
}

static void write_config(PCIDevice *pci, uint32_t address, uint32_t value, int bytes)
{
	pci_default_write_config(pci, address, value, bytes);
	pcie_cap_flr_write_config(pci, address, value, bytes);
}

static void reset_function(Object *object, ResetType type)
{
	struct revere_function *function = to_function(PCI_DEVICE(object));

	revere_model_reset(function->device->model, function->number);
}

static void init_function_class(ObjectClass *class)
{
	PCIDeviceClass *pci = PCI_DEVICE_CLASS(class);

	pci->vendor_id = REVERE_PCI_VENDOR;
	pci->class_id = REVERE_PCI_CLASS;
	pci->revision = REVERE_PCI_REVISION;
	pci->config_write = write_config;
	RESETTABLE_CLASS(class)->phases.hold = reset_function;
	DEVICE_CLASS(class)->hotpluggable = false;
}

static const Property pf_properties[] = {
	DEFINE_PROP_UINT32("link-mbps", struct revere_pf, device.host.link_mbps,
			   REVERE_MODEL_LINK_MBPS),
	DEFINE_PROP_BOOL("external-trace", struct revere_pf, device.has_trace_sink, true),
	DEFINE_PROP_STRING("trace-file", struct revere_pf, device.trace_path),
	DEFINE_PROP_STRING("dma-log", struct revere_pf, device.dma_log_path),
};

static void init_pf_class(ObjectClass *class, void *data)
{
	init_function_class(class);
	PCI_DEVICE_CLASS(class)->device_id = REVERE_PCI_DEVICE_PF;
	PCI_DEVICE_CLASS(class)->realize = realize_pf;
	DEVICE_CLASS(class)->desc = "armscope's model of a Revere accelerator management unit";
	device_class_set_props(DEVICE_CLASS(class), pf_properties);
}

static void init_vf_class(ObjectClass *class, void *data)
{
	init_function_class(class);
	PCI_DEVICE_CLASS(class)->device_id = REVERE_PCI_DEVICE_VF;
	PCI_DEVICE_CLASS(class)->realize = realize_vf;
	DEVICE_CLASS(class)->user_creatable = false;
}

static InterfaceInfo interfaces[] = { { INTERFACE_PCIE_DEVICE }, {} };

static const TypeInfo types[] = {
	{
		.name = TYPE_REVERE_PF,
		.parent = TYPE_PCI_DEVICE,
		.instance_size = sizeof(struct revere_pf),
		.class_init = init_pf_class,
		.interfaces = interfaces,
	}, {
		.name = TYPE_REVERE_VF,
		.parent = TYPE_PCI_DEVICE,
		.instance_size = sizeof(struct revere_function),
		.class_init = init_vf_class,
		.interfaces = interfaces,
	},
};

DEFINE_TYPES(types)
