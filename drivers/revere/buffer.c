// SPDX-License-Identifier: GPL-2.0
/* A process's own memory, pinned and mapped for the DMA agent. */

#include <linux/capability.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "buffer.h"

/**
 * struct revere_buffer - registered memory
 * @entry: in &revere_session.buffers
 * @dma: where the function has its pages
 * @device_address: where the function has its first byte
 * @pinned: how many of its pages are pinned so far
 * @pages: those
 */
struct revere_buffer {
	struct list_head entry;
	struct revere_dma dma;
	u64 device_address;
	unsigned int pinned;
	struct page *pages[];
};

static void free_buffer(struct revere_session *session, struct revere_buffer *buffer)
{
	unpin_user_pages_dirty_lock(buffer->pages, buffer->pinned, true);
	atomic_long_sub(PFN_DOWN(buffer->dma.size), &session->pinned_pages);
	kvfree(buffer);
}

static struct revere_buffer *pin(struct revere_session *session, unsigned long start,
				 unsigned int count)
{
	struct revere_buffer *buffer;
	u64 total;

	buffer = kvzalloc(struct_size(buffer, pages, count), GFP_KERNEL_ACCOUNT);
	if (!buffer)
		return ERR_PTR(-ENOMEM);
	buffer->dma.size = PFN_PHYS(count);

	/*
	 * The session is charged, as its file can outlive any process. Without
	 * CAP_SYS_RAWIO, a user has at most one such session in each VF.
	 */
	total = atomic_long_add_return(count, &session->pinned_pages);
	if (total > PFN_DOWN(rlimit(RLIMIT_MEMLOCK)) && !capable(CAP_IPC_LOCK)) {
		free_buffer(session, buffer);
		return ERR_PTR(-EMLINK);
	}

	while (buffer->pinned < count) {
		int ret = pin_user_pages_fast(start + PFN_PHYS(buffer->pinned),
					      count - buffer->pinned, FOLL_WRITE | FOLL_LONGTERM,
					      buffer->pages + buffer->pinned);

		if (ret <= 0) {
			free_buffer(session, buffer);
			return ERR_PTR(ret ?: -EFAULT);
		}
		buffer->pinned += ret;
	}
	return buffer;
}

static int map(struct revere_session *session, struct revere_buffer *buffer,
	       struct revere_buffer_args *args)
{
	struct revere_backend *backend = session->fn->backend;
	int ret;

	guard(mutex)(&session->fn->lock);
	if (session->error)
		return session->error;
	ret = backend->ops->map ? backend->ops->map(backend, &buffer->dma, buffer->pages) :
				  -EOPNOTSUPP;
	if (ret)
		return ret;

	buffer->device_address = buffer->dma.address + offset_in_page(args->address);
	args->device_address = buffer->device_address;
	list_add(&buffer->entry, &session->buffers);
	return 0;
}

/**
 * revere_buffer_register() - let the function reach memory of the current process
 * @session: a session that has passed the checks for a DMA agent
 * @args: what the process asks for, not yet checked; completed on success
 *
 * Return: 0 or a negative errno value.
 */
int revere_buffer_register(struct revere_session *session, struct revere_buffer_args *args)
{
	unsigned long start = untagged_addr(args->address);
	struct revere_buffer *buffer;
	int ret;

	if (!args->size || args->size > REVERE_MAX_BUFFER_SIZE ||
	    memchr_inv(args->reserved, 0, sizeof(args->reserved)))
		return -EINVAL;
	if (!revere_reaches_memory(session->fn, &session->args))
		return -ENXIO;

	/* Unlocked: faulting pages in can take for ever. */
	buffer = pin(session, start & PAGE_MASK, PFN_UP(offset_in_page(start) + args->size));
	if (IS_ERR(buffer))
		return PTR_ERR(buffer);
	ret = map(session, buffer, args);
	if (ret)
		free_buffer(session, buffer);
	return ret;
}

static void release(struct revere_session *session, struct revere_buffer *buffer)
{
	session->fn->backend->ops->unmap(session->fn->backend, &buffer->dma);
	list_del(&buffer->entry);
	free_buffer(session, buffer);
}

int revere_buffer_unregister(struct revere_session *session, u64 device_address)
{
	struct revere_buffer *buffer;

	guard(mutex)(&session->fn->lock);
	list_for_each_entry(buffer, &session->buffers, entry) {
		if (buffer->device_address == device_address) {
			release(session, buffer);
			return 0;
		}
	}
	return session->error ?: -EINVAL;
}

void revere_buffers_release(struct revere_session *session)
{
	struct revere_buffer *buffer, *next;

	list_for_each_entry_safe(buffer, next, &session->buffers, entry)
		release(session, buffer);
}
