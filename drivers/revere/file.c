// SPDX-License-Identifier: GPL-2.0
/* /dev/revereN */

#include <linux/capability.h>
#include <linux/compat.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "buffer.h"
#include "file.h"
#include "irq.h"
#include "pmu.h"
#include "session.h"
#include "trace.h"

/**
 * struct revere_file - an open file
 * @fn: its function
 * @space: its own mappings, so that they can be revoked without those of others
 * @lock: lets only one of @session and @trace be set, once; protects @lists
 * @session: its session, or NULL
 * @trace: its trace, or NULL
 * @lists: it has listed sessions, and so keeps their counters running
 */
struct revere_file {
	struct revere_function *fn;
	struct address_space space;
	struct mutex lock;	/* see above */
	struct revere_session *session;
	struct revere_trace *trace;
	bool lists;
};

static struct revere_session *session_of(struct revere_file *file)
{
	/* Pairs with the release in open_session(). */
	return smp_load_acquire(&file->session);
}

static struct revere_trace *trace_of(struct revere_file *file)
{
	/* Pairs with the release in start_trace(). */
	return smp_load_acquire(&file->trace);
}

static int revere_open(struct inode *inode, struct file *filp)
{
	struct revere_file *file = kzalloc(sizeof(*file), GFP_KERNEL_ACCOUNT);

	if (!file)
		return -ENOMEM;

	file->fn = container_of(inode->i_cdev, struct revere_function, cdev);
	mutex_init(&file->lock);
	address_space_init_once(&file->space);
	file->space.host = inode;
	file->space.a_ops = inode->i_mapping->a_ops;
	filp->f_mapping = &file->space;
	filp->private_data = file;
	return nonseekable_open(inode, filp);
}

static int revere_release(struct inode *inode, struct file *filp)
{
	struct revere_file *file = filp->private_data;

	if (file->session)
		revere_session_close(file->session);
	if (file->trace)
		revere_trace_close(file->trace);
	if (file->lists)
		revere_pmu_keep_counting(file->fn, false);
	filp->f_mapping = inode->i_mapping;
	mutex_destroy(&file->lock);
	kfree(file);
	return 0;
}

static int copy_out(void __user *to, const void *from, size_t size)
{
	return copy_to_user(to, from, size) ? -EFAULT : 0;
}

static int get_accelerator(struct revere_function *fn, struct revere_accelerator __user *user)
{
	const struct revere_accelerator *accelerator;
	u32 index;

	if (get_user(index, &user->index))
		return -EFAULT;
	accelerator = revere_find_accelerator(fn, index);
	return accelerator ? copy_out(user, accelerator, sizeof(*accelerator)) : -ENXIO;
}

static int get_status(struct revere_file *file)
{
	if (session_of(file))
		return READ_ONCE(file->session->error) ?:
		       READ_ONCE(file->session->hung_up) ? -EPIPE : 0;
	if (trace_of(file))
		return revere_trace_status(file->trace);
	return READ_ONCE(file->fn->error) == -ENODEV ? -ENODEV : 0;
}

static int open_session(struct revere_file *file, void __user *user)
{
	struct revere_session_args args;
	struct revere_session *session;

	if (copy_from_user(&args, user, sizeof(args)))
		return -EFAULT;

	guard(mutex)(&file->lock);
	if (file->session || file->trace)
		return -EALREADY;
	session = revere_session_open(file->fn, &args);
	if (IS_ERR(session))
		return PTR_ERR(session);
	/* mmap() and poll() take no lock, and must see a whole session. */
	smp_store_release(&file->session, session);
	return copy_out(user, &session->args, sizeof(args));
}

static int start_trace(struct revere_file *file, void __user *user)
{
	struct revere_trace_args args;
	struct revere_trace *trace;

	if (copy_from_user(&args, user, sizeof(args)))
		return -EFAULT;

	guard(mutex)(&file->lock);
	if (file->session || file->trace)
		return -EALREADY;
	trace = revere_trace_open(file->fn, &args);
	if (IS_ERR(trace))
		return PTR_ERR(trace);
	/* mmap() and poll() take no lock, and must see a whole trace. */
	smp_store_release(&file->trace, trace);
	return copy_out(user, &args, sizeof(args));
}

static int next_session(struct revere_file *file, struct revere_session_info __user *user)
{
	struct revere_session_info info;

	if (!perfmon_capable())
		return -EPERM;
	if (get_user(info.session, &user->session))
		return -EFAULT;

	scoped_guard(mutex, &file->lock) {
		if (!file->lists)
			revere_pmu_keep_counting(file->fn, true);
		file->lists = true;
	}
	return revere_session_next(file->fn, &info) ?: copy_out(user, &info, sizeof(info));
}

static int set_qos(struct revere_session *session, void __user *user)
{
	struct revere_qos qos;

	if (copy_from_user(&qos, user, sizeof(qos)))
		return -EFAULT;
	return revere_session_set_qos(session, qos);
}

static int register_buffer(struct revere_session *session, void __user *user)
{
	struct revere_buffer_args args;

	if (copy_from_user(&args, user, sizeof(args)))
		return -EFAULT;
	return revere_buffer_register(session, &args) ?: copy_out(user, &args, sizeof(args));
}

static int unregister_buffer(struct revere_session *session, u64 __user *user)
{
	u64 address;

	return get_user(address, user) ?: revere_buffer_unregister(session, address);
}

static int set_mode(struct revere_trace *trace, void __user *user)
{
	struct revere_mode_args args;

	if (copy_from_user(&args, user, sizeof(args)))
		return -EFAULT;
	return revere_trace_set_mode(trace, &args) ?: copy_out(user, &args, sizeof(args));
}

static long revere_ioctl(struct file *filp, unsigned int command, unsigned long argument)
{
	struct revere_file *file = filp->private_data;
	void __user *user = (void __user *)argument;

	switch (command) {
	case REVERE_IOC_INFO:
		return copy_out(user, &file->fn->info, sizeof(file->fn->info));
	case REVERE_IOC_ACCELERATOR:
		return get_accelerator(file->fn, user);
	case REVERE_IOC_STATUS:
		return get_status(file);
	case REVERE_IOC_SESSION_OPEN:
		return filp->f_mode & FMODE_WRITE ? open_session(file, user) : -EBADF;
	case REVERE_IOC_TRACE_START:
		return filp->f_mode & FMODE_WRITE ? start_trace(file, user) : -EBADF;
	case REVERE_IOC_TRACE_STOP:
		return trace_of(file) ? revere_trace_stop(file->trace) : -EINVAL;
	case REVERE_IOC_TRACE_MODE:
		return trace_of(file) ? set_mode(file->trace, user) : -EINVAL;
	case REVERE_IOC_TRACE_SNAPSHOT:
		return trace_of(file) ? revere_trace_snapshot(file->trace) : -EINVAL;
	case REVERE_IOC_SESSION_NEXT:
		return next_session(file, user);
	case REVERE_IOC_SESSION_QOS:
		return session_of(file) ? set_qos(file->session, user) : -EINVAL;
	case REVERE_IOC_BUFFER_REGISTER:
		return session_of(file) ? register_buffer(file->session, user) : -EINVAL;
	case REVERE_IOC_BUFFER_UNREGISTER:
		return session_of(file) ? unregister_buffer(file->session, user) : -EINVAL;
	default:
		return -ENOTTY;
	}
}

static int revere_mmap(struct file *filp, struct vm_area_struct *vma)
{
	struct revere_file *file = filp->private_data;

	if (!(vma->vm_flags & VM_SHARED) || vma->vm_flags & VM_EXEC)
		return -EINVAL;
	vm_flags_clear(vma, VM_MAYEXEC);

	if (session_of(file))
		return revere_mapping_mmap(file->session, vma);
	if (trace_of(file))
		return revere_trace_mmap(file->trace, vma);
	return -EINVAL;
}

static __poll_t revere_poll(struct file *filp, poll_table *table)
{
	struct revere_file *file = filp->private_data;

	if (session_of(file)) {
		poll_wait(filp, &file->session->wait, table);
		return revere_irq_poll(file->session, poll_requested_events(table));
	}
	if (trace_of(file))
		return revere_trace_poll(file->trace, filp, table);
	return EPOLLERR;
}

const struct file_operations revere_file_operations = {
	.owner = THIS_MODULE,
	.open = revere_open,
	.release = revere_release,
	.unlocked_ioctl = revere_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = revere_mmap,
	.poll = revere_poll,
};
