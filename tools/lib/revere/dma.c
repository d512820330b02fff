// SPDX-License-Identifier: GPL-2.0
/* Buffers for the DMA agent, and its requests. */

#include <errno.h>
#include <stdint.h>

#include <armscope/revere_impl.h>
#include <librevere.h>

#include "device.h"

/**
 * revere_buffer_register() - let the DMA agent read and write some memory
 * @session: a session through the DMA agent
 * @buffer: writable memory, whose pages count against RLIMIT_MEMLOCK
 * @size: in bytes
 * @device_address: set to the agent's address of @buffer
 *
 * Return: 0 or an error.
 */
int revere_buffer_register(struct revere_session *session, void *buffer, size_t size,
			   __u64 *device_address)
{
	struct revere_buffer_args args = { .address = (uintptr_t)buffer, .size = size };
	int ret = revere_device_ioctl(session->fd, REVERE_IOC_BUFFER_REGISTER, &args);

	if (!ret)
		*device_address = args.device_address;
	return ret;
}

/**
 * revere_buffer_unregister() - take memory back from the DMA agent
 * @session: the session
 * @device_address: from revere_buffer_register(); no request may still name it
 *
 * Return: 0 or an error.
 */
int revere_buffer_unregister(struct revere_session *session, __u64 device_address)
{
	return revere_device_ioctl(session->fd, REVERE_IOC_BUFFER_UNREGISTER, &device_address);
}

/**
 * revere_dma_prepare() - build a request to copy
 * @slot: from revere_tx_slot()
 * @destination: a device address
 * @source: a device address
 * @length: in bytes, at most 4 MiB
 */
void revere_dma_prepare(void *slot, __u64 destination, __u64 source, __u32 length)
{
	*(struct revere_dma_request *)slot = (struct revere_dma_request){
		.source = source,
		.destination = destination,
		.length = length,
	};
}

/**
 * revere_dma_result() - see how a copy went
 * @reply: from revere_rx_slot()
 *
 * Return: 0, -EFAULT for an address that is not registered, or -EOVERFLOW for the length.
 */
int revere_dma_result(const void *reply)
{
	u32 status = ((const struct revere_dma_request *)reply)->status;

	if (status == REVERE_DMA_DONE)
		return 0;
	return status == REVERE_DMA_TOO_LONG ? -EOVERFLOW : -EFAULT;
}
