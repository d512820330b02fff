/* SPDX-License-Identifier: GPL-2.0 */
/* Drives OpenCSD, the peer that the decoder is compared with in tests and benchmarks. */
#ifndef ARMSCOPE_TESTS_OPENCSD_H
#define ARMSCOPE_TESTS_OPENCSD_H

#include <err.h>
#include <opencsd/c_api/opencsd_c_api.h>

#include "decode/blocks.h"

static inline void opencsd_check(ocsd_err_t status, const char *what)
{
	if (status != OCSD_OK)
		errx(1, "OpenCSD cannot %s: error %d", what, status);
}

static inline dcd_tree_handle_t opencsd_new(bool framed)
{
	return ocsd_create_dcd_tree(framed ? OCSD_TRC_SRC_FRAME_FORMATTED : OCSD_TRC_SRC_SINGLE,
				    OCSD_DFRMTR_FRAME_MEM_ALIGN);
}

static inline void opencsd_add_unit(dcd_tree_handle_t tree, const struct unit_registers *registers,
				    u8 id)
{
	const ocsd_ete_cfg ete = {
		.reg_idr0 = registers->trcidr0, .reg_idr1 = 0x4100fff0,
		.reg_idr2 = registers->trcidr2, .reg_idr8 = registers->trcidr8,
		.reg_devarch = 0x47705a13, .reg_configr = registers->trcconfigr, .reg_traceidr = id,
		.arch_ver = ARCH_AA64, .core_prof = profile_CortexA,
	};
	const ocsd_etmv4_cfg etmv4 = {
		.reg_idr0 = registers->trcidr0, .reg_idr1 = 0x4100f400,
		.reg_idr2 = registers->trcidr2, .reg_idr8 = registers->trcidr8,
		.reg_configr = registers->trcconfigr, .reg_traceidr = id,
		.arch_ver = ARCH_V8, .core_prof = profile_CortexA,
	};

	opencsd_check(ocsd_dt_create_decoder(tree, registers->ete ? OCSD_BUILTIN_DCD_ETE :
								    OCSD_BUILTIN_DCD_ETMV4I,
					     OCSD_CREATE_FLG_FULL_DECODER,
					     registers->ete ? (const void *)&ete : &etmv4, &id),
		      "make a decoder");
}

/* Call after adding the units. Code in memory is the kind that OpenCSD reads fastest. */
static inline void opencsd_connect(dcd_tree_handle_t tree, const struct armscope_space *space,
				   FnTraceElemIn sink, void *context)
{
	struct code_window window = {};
	u64 size;

	opencsd_check(ocsd_dt_set_gen_elem_outfn(tree, sink, context), "take the sink");
	for (const struct mapping *mapping = space_find_from(space, 0); mapping;
	     mapping = space_find_from(space, mapping->end)) {
		const u8 *code = space_code(space, mapping->start, &window, &size);

		if (size >= 4)
			opencsd_check(ocsd_dt_add_buffer_mem_acc(tree, mapping->start,
								 OCSD_MEM_SPACE_ANY, code,
								 size & ~3),
				      "take the code");
	}
}

/* Decode one whole buffer. */
static inline void opencsd_decode(dcd_tree_handle_t tree, const u8 *data, size_t size)
{
	u32 used;

	for (size_t done = 0; done < size; done += used)
		if (!OCSD_DATA_RESP_IS_CONT(ocsd_dt_process_data(tree, OCSD_OP_DATA, done,
								 size - done, data + done, &used)))
			errx(1, "OpenCSD gave up at offset %zu", done + used);
	ocsd_dt_process_data(tree, OCSD_OP_EOT, 0, 0, NULL, NULL);
	ocsd_dt_process_data(tree, OCSD_OP_RESET, 0, 0, NULL, NULL);
}

#endif /* ARMSCOPE_TESTS_OPENCSD_H */
