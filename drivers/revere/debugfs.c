// SPDX-License-Identifier: GPL-2.0
/* /sys/kernel/debug/revere/revereN: see Documentation/ABI/testing/debugfs-revere. */

#include <linux/debugfs.h>
#include <linux/seq_file.h>
#include <linux/string_helpers.h>

#include "debugfs.h"
#include "session.h"

static struct dentry *root;

static const struct {
	const char *name;
	u32 offset;
	bool pf_only;
} registers[] = {
	{ "IDR", REVERE_IDR },
	{ "AIDR", REVERE_AIDR },
	{ "IIDR", REVERE_IIDR },
	{ "CR", REVERE_CR },
	{ "SR", REVERE_SR },
	{ "MGT_TRACE_RX_CTRL", REVERE_MGT_TRACE_RX_CTRL },
	{ "ERR_IRQ_CTRL", REVERE_ERR_IRQ_CTRL },
	{ "FEATURES", REVERE_FEATURES },
	{ "CLOCK", REVERE_CLOCK },
	{ "PROF_EVENTS", REVERE_PROF_EVENTS },
	{ "OWN_POLICY", REVERE_OWN_POLICY },
	{ "OWN_RATE_LIMIT", REVERE_OWN_RATE_LIMIT },
	{ "TRACE_SLOT", REVERE_TRACE_SLOT },
	{ "TRACE_DROPPED", REVERE_TRACE_DROPPED },
	{ "TRACE_EXTERNAL", REVERE_TRACE_EXTERNAL },
	{ "MMIO_COUNT", REVERE_MMIO_COUNT },
	{ "LINK_BUSY", REVERE_LINK_BUSY, true },
};

static const char *const statistics[REVERE_STATS] = {
	[REVERE_STAT_TIMEOUTS] = "timeouts",
	[REVERE_STAT_PROTOCOL_ERRORS] = "protocol_errors",
	[REVERE_STAT_DEVICE_ERRORS] = "device_errors",
	[REVERE_STAT_RING_FAULTS] = "ring_faults",
	[REVERE_STAT_INVALID_VECTORS] = "invalid_vectors",
	[REVERE_STAT_COUNTER_OVERFLOWS] = "counter_overflows",
	[REVERE_STAT_UNEXPECTED_EXCEPTIONS] = "unexpected_exceptions",
	[REVERE_STAT_RESTARTS] = "restarts",
	[REVERE_STAT_VF_RESETS] = "vf_resets",
	[REVERE_STAT_REFUSED_REQUESTS] = "refused_requests",
	[REVERE_STAT_LOST_RECORDS] = "lost_records",
};

static int registers_show(struct seq_file *file, void *unused)
{
	struct revere_function *fn = file->private;

	guard(mutex)(&fn->lock);
	if (fn->held)
		return fn->error;

	for (int i = 0; i < ARRAY_SIZE(registers); i++) {
		if (!registers[i].pf_only || revere_is_pf(fn))
			seq_printf(file, "%-17s 0x%016llx\n", registers[i].name,
				   revere_read(fn, registers[i].offset));
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(registers);

/* Continues a line that has the ring's name. */
static void show_ring(struct seq_file *file, u32 page, bool sending, u32 ams, u32 slots)
{
	u32 read = sending ? REVERE_TX_READ_INDEX(ams) : REVERE_RX_READ_INDEX(ams);
	u32 write = sending ? REVERE_TX_WRITE_INDEX(ams) : REVERE_RX_WRITE_INDEX(ams);

	seq_printf(file, " slots=%u read=%llu", slots, revere_read(file->private, page + read));
	seq_printf(file, " write=%llu\n", revere_read(file->private, page + write));
}

static int rings_show(struct seq_file *file, void *unused)
{
	static const struct {
		const char *name;
		u32 ams;
	} rings[REVERE_MGT_RINGS] = {
		[REVERE_MGT_COMMAND] = { "command", REVERE_AMS_COMMAND },
		[REVERE_MGT_RESPONSE] = { "response", REVERE_AMS_RESPONSE },
		[REVERE_MGT_EXCEPTION] = { "exception", REVERE_AMS_EXCEPTION },
		[REVERE_MGT_TRACE] = { "trace", REVERE_AMS_TRACE },
	};
	struct revere_function *fn = file->private;
	struct revere_session *session;
	unsigned long ami;

	guard(mutex)(&fn->lock);
	if (fn->error)
		return fn->error;

	for (int i = 0; i < REVERE_MGT_RINGS; i++) {
		if (!fn->rings[i].dma.cpu)
			continue;
		seq_puts(file, rings[i].name);
		show_ring(file, REVERE_MGT_AMI, i == REVERE_MGT_COMMAND, rings[i].ams,
			  fn->rings[i].slots);
	}
	xa_for_each(&fn->sessions, ami, session) {
		for (int sending = 1; sending >= 0; sending--) {
			seq_printf(file, "session%u.%s", session->serial, sending ? "tx" : "rx");
			show_ring(file, REVERE_AMI_SW_PAGE(ami), sending, REVERE_SESSION_AMS,
				  session->args.slots);
		}
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(rings);

static void show_session(struct seq_file *file, struct revere_session *session)
{
	const struct revere_session_args *args = &session->args;

	seq_printf(file, "%u ami=%u pid=%d flags=%#x size=%u priority=%u credits=%u peer=%u",
		   session->serial, session->ami, pid_vnr(session->pid), args->flags,
		   args->message_size, args->qos.priority, args->qos.credits,
		   session->peer ? session->peer->serial : 0);
	seq_printf(file, " buffers=%zu chain=", list_count_nodes(&session->buffers));
	for (u32 i = 0; i < args->chain_length; i++)
		seq_printf(file, "%s%s", i ? "," : "",
			   session->fn->accelerators[args->chain[i]].name);
	seq_puts(file, " asns=");
	for (u32 i = 0; i < session->hops; i++)
		seq_printf(file, "%s%u", i ? "," : "", args->asn[i]);
	seq_puts(file, " comm=");
	seq_escape_str(file, session->comm, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, "\\");
	seq_putc(file, '\n');
}

static int sessions_show(struct seq_file *file, void *unused)
{
	struct revere_function *fn = file->private;
	struct revere_session *session;
	unsigned long ami;

	guard(mutex)(&fn->lock);
	xa_for_each(&fn->sessions, ami, session)
		show_session(file, session);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(sessions);

static int errors_show(struct seq_file *file, void *unused)
{
	struct revere_function *fn = file->private;

	guard(mutex)(&fn->lock);
	for (int i = 0; i < REVERE_STATS; i++)
		seq_printf(file, "%s %llu\n", statistics[i], fn->stats[i]);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(errors);

void revere_debugfs_add(struct revere_function *fn)
{
	fn->debugfs = debugfs_create_dir(dev_name(&fn->dev), root);
	debugfs_create_file("registers", 0400, fn->debugfs, fn, &registers_fops);
	debugfs_create_file("rings", 0400, fn->debugfs, fn, &rings_fops);
	debugfs_create_file("sessions", 0400, fn->debugfs, fn, &sessions_fops);
	debugfs_create_file("errors", 0400, fn->debugfs, fn, &errors_fops);
}

void revere_debugfs_remove(struct revere_function *fn)
{
	debugfs_remove(fn->debugfs);
}

void revere_debugfs_init(void)
{
	root = debugfs_create_dir(KBUILD_MODNAME, NULL);
}

void revere_debugfs_exit(void)
{
	debugfs_remove(root);
}
