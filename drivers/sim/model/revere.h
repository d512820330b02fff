/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A model of a Revere v3 device: one PF and REVERE_MAX_VFS VFs.
 *
 * The host serialises all calls for one model. Callbacks run inside those
 * calls, and must not call back into the model.
 */
#ifndef _MODEL_REVERE_H
#define _MODEL_REVERE_H

#include <armscope/revere_impl.h>

/* The size of this device. Drivers learn it from AMU_IDR and the probes. */
#define REVERE_MODEL_FUNCTIONS		(1 + REVERE_MAX_VFS)
#define REVERE_MODEL_SW_AMIS		512
#define REVERE_MODEL_PF_AMIS		(REVERE_PF_BAR_SIZE / REVERE_AMI_SW_STRIDE - 1)
#define REVERE_MODEL_VF_AMIS		(REVERE_VF_BAR_SIZE / REVERE_AMI_SW_STRIDE - 1)
#define REVERE_MODEL_AMS		16	/* of an AMI-SW, in each direction */
#define REVERE_MODEL_ASNS		1024
#define REVERE_MODEL_AHAS		4
#define REVERE_MODEL_MIN_LOG2_LENGTH	3
#define REVERE_MODEL_MAX_LOG2_LENGTH	9
#define REVERE_MODEL_MAX_LOG2_SIZE	20

#define REVERE_MODEL_LINK_MBPS		16000
#define REVERE_NEVER			(~0ULL)

struct revere_model;

/**
 * struct revere_requester - on whose behalf a DMA is made
 * @function: whose address space it is in
 * @partid: MPAM partition
 * @pmg: MPAM monitoring group
 * @pasid: REVERE_PASID and REVERE_PASID_ENABLED
 */
struct revere_requester {
	u16 function;
	u16 partid;
	u8 pmg;
	u32 pasid;
};

/**
 * struct revere_host - what a model runs on; embed it in the host's own state
 * @product: REVERE_PRODUCT_LAB or REVERE_PRODUCT_SIM, for AMU_IIDR
 * @pasid_width: 0 if DMA cannot carry a PASID
 * @link_mbps: the link's speed in 10^6 bytes/s; 0 for REVERE_MODEL_LINK_MBPS
 * @dma_read: returns false on a fault. An access may cross pages.
 * @dma_write: likewise. Writes must become visible in order and after earlier
 *	reads, and an aligned one of 8 bytes all at once.
 * @interrupt: send a vector that is within the function's count
 * @now: a monotonic clock, in nanoseconds
 * @set_timer: call revere_model_run() at or after this time, which may have
 *	passed, or is REVERE_NEVER. Replaces the previous request.
 * @violation: software did something that the device does not allow
 * @trace_sink: optional; the external sink. Takes a record and then its body.
 * @ami_page: optional; the REVERE_AMI_REGS_SIZE bytes of plain memory that
 *	stand in for this AMI-SW's registers, or NULL. The model keeps them
 *	up to date from the time the AMI is mapped, and revere_model_poll()
 *	picks up software's stores. It does not keep the pointer.
 */
struct revere_host {
	u8 product;
	u8 pasid_width;
	u32 link_mbps;

	bool (*dma_read)(struct revere_host *host, const struct revere_requester *requester,
			 u64 address, void *data, u32 bytes);
	bool (*dma_write)(struct revere_host *host, const struct revere_requester *requester,
			  u64 address, const void *data, u32 bytes);
	void (*interrupt)(struct revere_host *host, u16 function, u32 vector);
	u64 (*now)(struct revere_host *host);
	void (*set_timer)(struct revere_host *host, u64 when);
	void (*violation)(struct revere_host *host, const char *message);
	void (*trace_sink)(struct revere_host *host, const struct revere_trace_record *record,
			   const void *body);
	u64 *(*ami_page)(struct revere_host *host, u16 function, u16 ami);
};

size_t revere_model_size(void);		/* a few MiB, which need no clearing */
void revere_model_init(struct revere_model *model, struct revere_host *host);

/* An FLR. The PF's resets the whole device. */
void revere_model_reset(struct revere_model *model, u16 function);

/* An access to a function's BAR0. Commands normally finish within the write. */
u64 revere_model_read(struct revere_model *model, u16 function, u64 offset, u32 bytes);
void revere_model_write(struct revere_model *model, u16 function, u64 offset, u64 value,
			u32 bytes);

/* Does a bounded amount of the work that is due, and sets the timer. */
void revere_model_run(struct revere_model *model);

/* The same, after reading the AMI pages. Returns whether any had changed. */
bool revere_model_poll(struct revere_model *model);

#endif /* _MODEL_REVERE_H */
