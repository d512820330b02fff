// SPDX-License-Identifier: GPL-2.0
/*
 * The tracing and profiling of single ASNs, by their monitoring owner.
 *
 * Both are set up in every ASN, and switched on for the whole function. That
 * takes the owner's own commands, not the ASN's creation: a trapped command can
 * outlive its sender's reset, and must not name memory that the reset has freed.
 */

#include <kunit/visibility.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "command.h"
#include "hop.h"
#include "pmu.h"
#include "records.h"

static const u16 trace_controls[] = {
	[REVERE_MODE_METADATA] = REVERE_TRACE_CTL_EN,
	[REVERE_MODE_BODY] = REVERE_TRACE_CTL_EN | REVERE_TRACE_CTL_INC_MSG,
	[REVERE_MODE_EXTERNAL] = REVERE_TRACE_CTL_EN | REVERE_TRACE_CTL_EXT,
	[REVERE_MODE_OFF] = 0,
};

static struct revere_monitored target_of(const struct revere_hop *hop)
{
	return (struct revere_monitored){ hop->path.header.asn, REVERE_MONITORED_BY_ASN };
}

/* Returns -EREMOTE if the PF has made itself the monitoring owner. */
static int configure(struct revere_function *fn, union revere_msg *msg)
{
	int ret = revere_execute(fn, msg);

	if (!ret && msg->header.status == REVERE_NOT_MONITOR && !revere_is_pf(fn))
		return -EREMOTE;
	return ret ?: revere_status_to_errno(fn, msg);
}

static int configure_counters(struct revere_function *fn, struct revere_hop *hop)
{
	union revere_msg msg = revere_command(REVERE_F_AMS_PROF_CONFIGURE);

	if (!(fn->info.flags & REVERE_INFO_PROFILING))
		return 0;

	msg.prof_configure.target = target_of(hop);
	msg.prof_configure.prof_mask = fn->prof_events;
	msg.prof_configure.prof_table = hop->table.address;
	/* perf reads counters where it cannot wait for a flush. */
	msg.prof_configure.prof_ctl = REVERE_PROF_CTL_EN | REVERE_PROF_CTL_WRITE_THROUGH |
				      (fn->report_overflow ? REVERE_PROF_CTL_REPORT_OVERFLOW : 0);
	return configure(fn, &msg);
}

static int set_mode(struct revere_function *fn, struct revere_hop *hop, enum revere_trace_mode mode)
{
	union revere_msg msg = revere_command(REVERE_F_AMS_TRACE_CONFIGURE);
	int ret;

	if (mode == hop->mode || !(fn->info.flags & REVERE_INFO_TRACING))
		return 0;

	msg.trace_configure.target = target_of(hop);
	msg.trace_configure.trace_ctl = trace_controls[mode];
	ret = configure(fn, &msg);
	if (!ret)
		hop->mode = mode;
	return ret;
}

/**
 * revere_hop_add() - trace and count a new ASN, unless another function does
 * @fn: the function, locked
 * @path: the ASN's id, session and ends
 * @pid: the process that it belongs to, or NULL
 *
 * Whatever the result, call revere_hop_remove() once the ASN is gone.
 *
 * Return: 0 or a negative errno value.
 */
int revere_hop_add(struct revere_function *fn, const struct revere_path_record *path,
		   struct pid *pid)
{
	struct revere_hop *hop = kzalloc(sizeof(*hop), GFP_KERNEL_ACCOUNT);
	int ret;

	if (!hop)
		return -ENOMEM;
	ret = revere_dma_alloc(fn, &hop->table, REVERE_PROF_COUNTERS * sizeof(u64)) ?:
	      xa_insert(&fn->hops, path->header.asn, hop, GFP_KERNEL);
	if (ret) {
		revere_dma_free(fn, &hop->table);
		kfree(hop);
		return ret == -EBUSY ? revere_fail(fn, -EPROTO, "an ASN was granted twice") : ret;
	}

	hop->path = *path;
	hop->path.header.type = REVERE_RECORD_PATH;
	hop->path.header.size = sizeof(hop->path);
	hop->path.header.time = ktime_get_raw_ns();
	hop->pid = get_pid(pid);
	hop->mode = REVERE_MODE_OFF;
	revere_pmu_add_hop(fn, hop);
	revere_records_announce(fn, hop);

	ret = configure_counters(fn, hop) ?:
	      set_mode(fn, hop, fn->trace ? fn->trace->mode : REVERE_MODE_METADATA);
	if (ret != -EREMOTE)
		return ret;
	revere_hop_remove(fn, path->header.asn);
	return 0;
}

/* The ASN has been destroyed or the function reset, so its table is final. */
void revere_hop_remove(struct revere_function *fn, u32 asn)
{
	struct revere_hop *hop = xa_erase(&fn->hops, asn);

	if (!hop)
		return;
	revere_pmu_remove_hop(fn, hop);
	revere_dma_free(fn, &hop->table);
	put_pid(hop->pid);
	kfree(hop);
}

/* For the hops of one session, or with 0, of all. */
int revere_hops_set_mode(struct revere_function *fn, u32 session, enum revere_trace_mode mode)
{
	int ret = session ? -ESRCH : 0;
	struct revere_hop *hop;
	unsigned long asn;

	xa_for_each(&fn->hops, asn, hop) {
		if (session && hop->path.session != session)
			continue;
		ret = set_mode(fn, hop, mode);
		if (ret)
			break;
	}
	return ret;
}

/* No count is lost: the device writes each table back, and starts again from it. */
int revere_hops_report_overflow(struct revere_function *fn, bool report)
{
	struct revere_hop *hop;
	unsigned long asn;

	guard(mutex)(&fn->lock);
	fn->report_overflow = report;
	xa_for_each(&fn->hops, asn, hop) {
		if (configure_counters(fn, hop))
			return revere_fail(fn, -EIO, "ASN %lu could not be profiled", asn);
	}
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(revere_hops_report_overflow);

/* Brings waits that are still going on into the tables. */
int revere_hops_flush(struct revere_function *fn)
{
	if (xa_empty(&fn->hops) || !(fn->info.flags & REVERE_INFO_PROFILING))
		return 0;
	if (revere_call_id(fn, REVERE_F_PROF_TABLE_FLUSH, 0))
		return revere_fail(fn, -EIO, "the counters could not be written back");
	return 0;
}
