/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LAB_REVERE_HOST_H
#define _LAB_REVERE_HOST_H

#include "model/revere.h"

/* One device. The big QEMU lock serialises the calls into its model. */
struct lab_revere {
	struct revere_host host;
	struct revere_model *model;
	struct PCIDevice *functions[REVERE_MODEL_FUNCTIONS];
	struct QEMUTimer *timer;
	FILE *trace_file;
	FILE *dma_log;

	/* Properties */
	bool has_trace_sink;
	char *trace_path;
	char *dma_log_path;
};

bool lab_revere_start(struct lab_revere *device, Error **errp);

#endif /* _LAB_REVERE_HOST_H */
