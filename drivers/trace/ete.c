// SPDX-License-Identifier: GPL-2.0
/* The trace unit (ETE) and the trace filter. All of this runs on the unit's own CPU. */

#include <linux/delay.h>
#include <linux/iopoll.h>
#include <linux/minmax.h>

#include "access.h"
#include "ete.h"

#define ETE_TIMEOUT_US		100
#define ETE_SYNC_PERIOD		12	/* a decoder can start every 4 KiB */
#define ETE_TIMESTAMP_CYCLES	1024
#define ETE_TIMESTAMP_COUNTER	0
#define ETE_TIMESTAMP_SELECTOR	2

static __always_inline u64 ete_read_status(void)
{
	/* Each read of TRCSTATR must be synchronized to show anything new. */
	unit_isb();
	return unit_read(ETE_TRCSTATR);
}

static noinline bool ete_poll_status(u64 idle)
{
	u64 status;

	return !read_poll_timeout_atomic(ete_read_status, status,
					 (status & ETE_TRCSTATR_IDLE) == idle,
					 1, ETE_TIMEOUT_US, false);
}

/* Returns false if the unit does not follow. */
static __always_inline bool ete_switch(bool on)
{
	u64 idle = on ? 0 : ETE_TRCSTATR_IDLE;

	unit_write(ETE_TRCPRGCTLR, on ? ETE_TRCPRGCTLR_EN : 0);
	return (ete_read_status() & ETE_TRCSTATR_IDLE) == idle || ete_poll_status(idle);
}

static void ete_read_ids(struct ete_ids *ids)
{
	ids->trcidr0 = unit_read(ETE_TRCIDR0);
	ids->trcidr1 = unit_read(ETE_TRCIDR1);
	ids->trcidr2 = unit_read(ETE_TRCIDR2);
	ids->trcidr3 = unit_read(ETE_TRCIDR3);
	ids->trcidr4 = unit_read(ETE_TRCIDR4);
	ids->trcidr5 = unit_read(ETE_TRCIDR5);
	ids->trcidr8 = unit_read(ETE_TRCIDR8);
	ids->trcauthstatus = unit_read(ETE_TRCAUTHSTATUS);
	ids->trcdevarch = unit_read(ETE_TRCDEVARCH);
}

static u32 ete_find_features(const struct ete_unit *ete)
{
	const struct ete_ids *ids = &ete->ids;
	u32 features = 0;

	if (ids->trcidr0 & ETE_TRCIDR0_TRCBB)
		features |= ETE_TRCCONFIGR_BB;
	if (ids->trcidr0 & ETE_TRCIDR0_TRCCCI)
		features |= ETE_TRCCONFIGR_CCI;
	if (ids->trcidr0 & ETE_TRCIDR0_RETSTACK)
		features |= ETE_TRCCONFIGR_RS;
	if (ids->trcidr0 & ETE_TRCIDR0_TSSIZE)
		features |= ETE_TRCCONFIGR_TS;
	if (FIELD_GET(ETE_TRCIDR2_CIDSIZE, ids->trcidr2) == sizeof(u32))
		features |= ETE_TRCCONFIGR_CID;
	if (ete->at_el2 && ids->trcidr2 & ETE_TRCIDR2_VMIDOPT &&
	    FIELD_GET(ETE_TRCIDR2_VMIDSIZE, ids->trcidr2) >= sizeof(u32))
		features |= ETE_TRCCONFIGR_VMID | ETE_TRCCONFIGR_VMIDOPT;
	return features;
}

/**
 * ete_probe() - identify the trace unit, claim it and stop it
 * @ete: filled in
 *
 * Return: NULL, or why the unit cannot be used.
 */
const char *ete_probe(struct ete_unit *ete)
{
	ete_read_ids(&ete->ids);
	if (FIELD_GET(ETE_TRCDEVARCH_ARCHID, ete->ids.trcdevarch) != ETE_ARCHID)
		return "its trace unit is not an ETE";
	if (unit_read(ETE_TRCCLAIMCLR) & ETE_CLAIM_EXTERNAL)
		return "an external debugger has claimed its trace unit";

	ete->at_el2 = unit_kernel_at_el2();
	ete->features = ete_find_features(ete);
	ete_forget_programming(ete);

	/* The kernel before a kexec may have left it running. */
	if (!ete_disable(ete))
		return "its trace unit does not stop";

	unit_write(ETE_TRCCLAIMSET, ETE_CLAIM_SELF_HOSTED);
	return NULL;
}

/**
 * ete_release() - give up the claim that ete_probe() made
 * @ete: a disabled unit
 */
void ete_release(struct ete_unit *ete)
{
	unit_write(ETE_TRCCLAIMCLR, ETE_CLAIM_SELF_HOSTED);
}

/* Nothing resets these registers, and some exist only if the ID registers say so. */
static void ete_program_defaults(const struct ete_ids *ids)
{
	unit_write(ETE_TRCTRACEIDR, ETE_TRACE_ID);
	unit_write(ETE_TRCEVENTCTL1R, 0);
	if (ids->trcidr4 & ETE_TRCIDR4_NUMRSPAIR)
		unit_write(ETE_TRCEVENTCTL0R, 0);
	if (!(ids->trcidr3 & ETE_TRCIDR3_SYNCPR))
		unit_write(ETE_TRCSYNCPR, ETE_SYNC_PERIOD);
	if (ids->trcidr3 & ETE_TRCIDR3_STALLCTL)
		unit_write(ETE_TRCSTALLCTLR, 0);
	if (ids->trcidr4 & ETE_TRCIDR4_NUMPC)
		unit_write(ETE_TRCVIPCSSCTLR, 0);
	if (ids->trcidr4 & ETE_TRCIDR4_NUMACPAIRS) {
		unit_write(ETE_TRCVIIECTLR, 0);
		unit_write(ETE_TRCVISSCTLR, 0);
		if (ids->trcidr0 & ETE_TRCIDR0_TRCBB)
			unit_write(ETE_TRCBBCTLR, 0);
	}
}

/*
 * Syncs and exceptions bring timestamps by themselves. A counter adds one at a
 * steady rate, which orders the CPUs finely for a few bytes.
 */
static void ete_program_timestamps(const struct ete_ids *ids)
{
	if (!(ids->trcidr5 & ETE_TRCIDR5_NUMCNTR) || !(ids->trcidr4 & ETE_TRCIDR4_NUMRSPAIR)) {
		unit_write(ETE_TRCTSCTLR, ETE_EVENT_NEVER);
		return;
	}

	unit_write(ETE_TRCCNTRLDVR(ETE_TIMESTAMP_COUNTER), ETE_TIMESTAMP_CYCLES - 1);
	unit_write(ETE_TRCCNTVR(ETE_TIMESTAMP_COUNTER), 0);
	unit_write(ETE_TRCCNTCTLR(ETE_TIMESTAMP_COUNTER), ETE_TRCCNTCTLR_RLDSELF |
		   FIELD_PREP(ETE_TRCCNTCTLR_CNTEVENT, ETE_EVENT_ALWAYS));
	unit_write(ETE_TRCRSCTLR(ETE_TIMESTAMP_SELECTOR),
		   FIELD_PREP(ETE_TRCRSCTLR_GROUP, ETE_GROUP_COUNTER) | BIT(ETE_TIMESTAMP_COUNTER));
	unit_write(ETE_TRCTSCTLR, ETE_TIMESTAMP_SELECTOR);
}

static void ete_program_levels(struct ete_unit *ete, const struct ete_config *config)
{
	u32 excluded = FIELD_GET(ETE_TRCIDR3_EXLEVEL_NS, ete->ids.trcidr3);

	if (config->levels & ETE_TRFCR_E0TRE)
		excluded &= ~BIT(0);
	if (config->levels & ETE_TRFCR_EXTRE)
		excluded &= ~BIT(ete->at_el2 ? 2 : 1);
	unit_write(ETE_TRCVICTLR, FIELD_PREP(ETE_TRCVICTLR_EVENT, ETE_EVENT_ALWAYS) |
		   ETE_TRCVICTLR_SSSTATUS | FIELD_PREP(ETE_TRCVICTLR_EXLEVEL_NS, excluded));

	/* Only TRFCR keeps the addresses of an excluded level out of every packet. */
	ete->trfcr = config->levels | FIELD_PREP(ETE_TRFCR_TS, ETE_TS_VIRTUAL);
	if (config->features & ETE_TRCCONFIGR_VMID)
		ete->trfcr |= ETE_TRFCR_CX;

	/* Guests have a filter of their own, which KVM does not set. */
	if (ete->at_el2)
		unit_write(ETE_TRFCR_EL12, 0);
}

static noinline void ete_program(struct ete_unit *ete, const struct ete_config *config)
{
	u32 least_cycles = FIELD_GET(ETE_TRCIDR3_CCITMIN, ete->ids.trcidr3);

	/* A power-down takes the claim with it. */
	unit_write(ETE_TRCCLAIMSET, ETE_CLAIM_SELF_HOSTED);

	ete_program_defaults(&ete->ids);
	ete_program_levels(ete, config);
	unit_write(ETE_TRCCONFIGR, ETE_TRCCONFIGR_RES1 | config->features);
	if (config->features & ETE_TRCCONFIGR_TS)
		ete_program_timestamps(&ete->ids);
	if (config->features & ETE_TRCCONFIGR_CCI)
		unit_write(ETE_TRCCCCTLR, max_t(u32, config->cycle_threshold, least_cycles));

	ete->programmed = *config;
}

/**
 * ete_enable() - start a stream of trace, which begins with a sync
 * @ete: a disabled unit, whose buffer is enabled
 * @config: one that ete_supports()
 *
 * The registers outlive a context switch, so they are written only on a change.
 *
 * Return: false if the unit does not start; it needs ete_disable() all the same.
 */
bool ete_enable(struct ete_unit *ete, const struct ete_config *config)
{
	if (unlikely(memcmp(&ete->programmed, config, sizeof(*config))))
		ete_program(ete, config);

	unit_write(ETE_TRCRSR, ETE_TRCRSR_TA);
	unit_write(ETE_TRFCR_EL1, ete->trfcr);
	unit_isb();
	return ete_switch(true);
}

/**
 * ete_disable() - end the stream, and hand all of it to the buffer unit
 * @ete: the unit
 *
 * Return: false if the unit does not stop, so that trace may be missing.
 */
bool ete_disable(struct ete_unit *ete)
{
	/* The time source stays, for the timestamp that a flush brings. */
	unit_write(ETE_TRFCR_EL1, FIELD_PREP(ETE_TRFCR_TS, ETE_TS_VIRTUAL));
	unit_isb();
	unit_tsb();
	if (likely(ete_switch(false)))
		return true;

	ete_forget_programming(ete);
	return false;
}
