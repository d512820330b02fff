/* SPDX-License-Identifier: GPL-2.0 */
/*
 * librevere: sessions with Revere accelerators, and traces of them.
 *
 * Calls that can fail return a negative errno value; revere_strerror() says
 * what it means here. A device is named "revere0" or by its path; NULL is the
 * first one. One thread may send on a session while another receives.
 */
#ifndef _LIBREVERE_H
#define _LIBREVERE_H

#include <stddef.h>
#include <linux/revere.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "librevere_rings.h"

struct revere_trace;

/**
 * struct revere_session_config - what to open; zero gives each default
 * @device: the function to use
 * @accelerators: the names of those that a message passes, with commas between
 *	them, such as "inverter"; NULL is a loopback
 * @message_size: bytes, a power of two; 64 by default
 * @slots: messages in each ring, a power of two; 256 by default, or as many as fit
 * @flags: REVERE_SESSION_*
 * @qos: its priority and reserved credits
 * @tx_threshold: waiting for POLLOUT ends at room for this many; a power of two
 * @rx_threshold: waiting for POLLIN ends at this many messages; a power of two
 * @key: with REVERE_SESSION_CONNECT, the listener's revere_session_key()
 */
struct revere_session_config {
	const char *device;
	const char *accelerators;
	unsigned int message_size;
	unsigned int slots;
	unsigned int flags;
	struct revere_qos qos;
	unsigned int tx_threshold;
	unsigned int rx_threshold;
	__u64 key;
};

/**
 * struct revere_trace_config - what to trace; zero gives each default
 * @device: the function to trace
 * @ring_size: bytes, a power of two
 * @flags: REVERE_TRACE_OVERWRITE for a flight recorder
 * @mode: for all sessions
 * @body_size: see &struct revere_trace_args
 */
struct revere_trace_config {
	const char *device;
	unsigned int ring_size;
	unsigned int flags;
	enum revere_trace_mode mode;
	unsigned int body_size;
};

const char *revere_strerror(int error);

int revere_next_device(int previous, char name[REVERE_NAME_SIZE]);
int revere_get_info(const char *device, struct revere_info *info);
int revere_get_accelerator(const char *device, unsigned int index,
			   struct revere_accelerator *accelerator);

int revere_session_open(const struct revere_session_config *config,
			struct revere_session **session);
void revere_session_close(struct revere_session *session);
int revere_session_fd(const struct revere_session *session);
unsigned int revere_session_asn(const struct revere_session *session, unsigned int hop);
int revere_session_wait(struct revere_session *session, int events, int timeout_ms);
__u64 revere_session_key(const struct revere_session *session);
int revere_session_set_qos(struct revere_session *session, struct revere_qos qos);
int revere_rx_copy(struct revere_session *session, void *messages, unsigned int wanted,
		   __u64 *lost);

int revere_buffer_register(struct revere_session *session, void *buffer, size_t size,
			   __u64 *device_address);
int revere_buffer_unregister(struct revere_session *session, __u64 device_address);
void revere_dma_prepare(void *slot, __u64 destination, __u64 source, __u32 length);
int revere_dma_result(const void *reply);

int revere_list_open(const char *device);
int revere_list_next(int list, struct revere_session_info *info);

int revere_trace_start(const struct revere_trace_config *config, struct revere_trace **trace);
int revere_trace_set_mode(struct revere_trace *trace, unsigned int session,
			  enum revere_trace_mode mode);
int revere_trace_snapshot(struct revere_trace *trace);
int revere_trace_open(const char *device, unsigned int ring_size, struct revere_trace **trace);
void revere_trace_close(struct revere_trace *trace);
int revere_trace_fd(const struct revere_trace *trace);
size_t revere_trace_peek(struct revere_trace *trace, size_t limit, const void **records);
void revere_trace_release(struct revere_trace *trace, size_t size);
int revere_trace_stop(struct revere_trace *trace);
int revere_trace_status(struct revere_trace *trace);

#ifdef __cplusplus
}
#endif

#endif /* _LIBREVERE_H */
