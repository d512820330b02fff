// SPDX-License-Identifier: GPL-2.0
/* What QEMU does for the Revere model: DMA, interrupts, time and its two output files. */

#include "qemu/osdep.h"
#include "hw/pci/msix.h"
#include "hw/pci/pci_device.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "qemu/timer.h"

#include "revere_host.h"
#include "violation.h"

/* A timer costs QEMU far more than a message does, so each one serves several. */
#define TIMER_SLACK_NS	200

static struct lab_revere *to_device(struct revere_host *host)
{
	return container_of(host, struct lab_revere, host);
}

/* Guests read these files while QEMU runs, and must not find a part missing. */
static void flush_output(FILE *file, const char *path)
{
	if (fflush(file) || ferror(file)) {
		error_report("revere: cannot write '%s': %s", path, strerror(errno));
		exit(EXIT_FAILURE);
	}
}

static bool dma(struct lab_revere *device, const struct revere_requester *requester, u64 address,
		void *data, u32 bytes, DMADirection direction)
{
	/*
	 * RAM only. QEMU's re-entrancy guard covers neither timers nor one
	 * function's DMA to another's BAR, and either would re-enter the model.
	 */
	const MemTxAttrs ram_only = { .memory = true };
	PCIDevice *pci = device->functions[requester->function];
	/* An FLR clears this bit, but QEMU goes on letting DMA through. */
	bool done = (pci_get_word(pci->config + PCI_COMMAND) & PCI_COMMAND_MASTER) &&
		    pci_dma_rw(pci, address, data, bytes, direction, ram_only) == MEMTX_OK;

	if (device->dma_log) {
		fprintf(device->dma_log, "function=%u partid=%u pmg=%u %s 0x%llx %u %s\n",
			requester->function, requester->partid, requester->pmg,
			direction == DMA_DIRECTION_TO_DEVICE ? "read" : "write", address, bytes,
			done ? "ok" : "fault");
		flush_output(device->dma_log, device->dma_log_path);
	}
	return done;
}

static bool dma_read(struct revere_host *host, const struct revere_requester *requester,
		     u64 address, void *data, u32 bytes)
{
	return dma(to_device(host), requester, address, data, bytes, DMA_DIRECTION_TO_DEVICE);
}

static bool dma_write(struct revere_host *host, const struct revere_requester *requester,
		      u64 address, const void *data, u32 bytes)
{
	return dma(to_device(host), requester, address, (void *)data, bytes,
		   DMA_DIRECTION_FROM_DEVICE);
}

static void interrupt(struct revere_host *host, u16 function, u32 vector)
{
	PCIDevice *pci = to_device(host)->functions[function];

	if (msix_enabled(pci))
		msix_notify(pci, vector);
}

/* Under -icount this is the count of instructions, so runs repeat. */
static u64 now(struct revere_host *host)
{
	return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

/* A timer that fires early or in vain costs less than moving it at each access. */
static void set_timer(struct revere_host *host, u64 when)
{
	if (when != REVERE_NEVER)
		timer_mod_anticipate_ns(to_device(host)->timer,
					MAX(when, now(host) + TIMER_SLACK_NS));
}

static void run(void *model)
{
	revere_model_run(model);
}

static void violation(struct revere_host *host, const char *message)
{
	lab_violation("revere", message);
}

static void trace_sink(struct revere_host *host, const struct revere_trace_record *record,
		       const void *body)
{
	struct lab_revere *device = to_device(host);

	if (!device->trace_file)
		return;
	fwrite(record, sizeof(*record), 1, device->trace_file);
	fwrite(body, 1, record->body_bytes, device->trace_file);
	flush_output(device->trace_file, device->trace_path);
}

static bool open_output(const char *path, FILE **file, Error **errp)
{
	if (!path)
		return true;
	*file = fopen(path, "w");
	if (!*file)
		error_setg_file_open(errp, errno, path);
	return *file;
}

/**
 * lab_revere_start() - create a device's model
 * @device: with its properties set
 * @errp: why it failed
 *
 * Return: whether it succeeded.
 */
bool lab_revere_start(struct lab_revere *device, Error **errp)
{
	struct revere_host *host = &device->host;

	if (!open_output(device->trace_path, &device->trace_file, errp) ||
	    !open_output(device->dma_log_path, &device->dma_log, errp))
		return false;

	/* pasid_width stays 0: QEMU's SMMU has no substreams. */
	host->product = REVERE_PRODUCT_LAB;
	host->dma_read = dma_read;
	host->dma_write = dma_write;
	host->interrupt = interrupt;
	host->now = now;
	host->set_timer = set_timer;
	host->violation = violation;
	host->trace_sink = device->has_trace_sink ? trace_sink : NULL;

	device->model = g_malloc(revere_model_size());
	device->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, run, device->model);
	revere_model_init(device->model, host);
	return true;
}
