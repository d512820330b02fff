// SPDX-License-Identifier: GPL-2.0
/* Sessions: two mapped rings and the doorbell page that holds their indices. */

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <armscope/revere_impl.h>
#include <librevere.h>

#include "device.h"

#define DEFAULT_MESSAGE_SIZE	64
#define DEFAULT_SLOTS		256

static int find_accelerator(int fd, const char *name, size_t length)
{
	for (u32 index = 0;; index++) {
		struct revere_accelerator accelerator = { .index = index };
		int ret = revere_device_ioctl(fd, REVERE_IOC_ACCELERATOR, &accelerator);

		if (ret)
			return ret;
		if (strlen(accelerator.name) == length && !memcmp(accelerator.name, name, length))
			return index;
	}
}

static int parse_chain(int fd, const char *names, struct revere_session_args *args)
{
	while (names) {
		const char *end = strchrnul(names, ',');
		int index = find_accelerator(fd, names, end - names);

		if (index < 0)
			return index;
		if (args->chain_length == REVERE_MAX_CHAIN)
			return -E2BIG;
		args->chain[args->chain_length++] = index;
		names = *end ? end + 1 : NULL;
	}
	return 0;
}

static int choose_sizes(int fd, const struct revere_session_config *config,
			struct revere_session_args *args)
{
	struct revere_info info;
	int ret;

	ret = revere_device_ioctl(fd, REVERE_IOC_INFO, &info);
	if (ret)
		return ret;
	args->message_size = config->message_size ?: DEFAULT_MESSAGE_SIZE;
	args->slots = config->slots ?: DEFAULT_SLOTS;
	while (!config->slots && args->slots > 1 &&
	       (args->slots > info.max_slots ||
		args->slots > info.max_ring_size / args->message_size))
		args->slots /= 2;
	return 0;
}

static size_t ring_size(const struct revere_session *session)
{
	return (size_t)session->args.slots * session->args.message_size;
}

static int map_ring(struct revere_session *session, struct __revere_ring *ring, bool sending)
{
	const struct revere_ring_layout *layout = sending ? &session->args.tx : &session->args.rx;

	ring->our_index = session->doorbell + (sending ? layout->write_index : layout->read_index);
	ring->device_index = session->shadow + (sending ? layout->read_index : layout->write_index);
	ring->lead = sending ? session->args.slots : 0;
	ring->mask = session->args.slots - 1;
	ring->message_size = session->args.message_size;
	ring->position = __atomic_load_n(ring->our_index, __ATOMIC_RELAXED);
	ring->limit = ring->position;
	return revere_device_map(session->fd, layout->slots_offset, ring_size(session),
				 &ring->slots);
}

static int start(struct revere_session *session, const struct revere_session_config *config)
{
	struct revere_session_args *args = &session->args;
	int fd = revere_device_open(config->device);

	args->flags = config->flags;
	args->qos = config->qos;
	args->tx_threshold = config->tx_threshold;
	args->rx_threshold = config->rx_threshold;
	args->key = config->key;
	session->fd = fd;
	if (fd < 0)
		return fd;
	return choose_sizes(fd, config, args) ?:
	       parse_chain(fd, config->accelerators, args) ?:
	       revere_device_ioctl(fd, REVERE_IOC_SESSION_OPEN, args) ?:
	       revere_device_map(fd, args->doorbell_offset, args->doorbell_size,
				 &session->doorbell) ?:
	       revere_device_map(fd, args->shadow_offset, args->doorbell_size, &session->shadow) ?:
	       map_ring(session, &session->tx, true) ?:
	       map_ring(session, &session->rx, false);
}

/**
 * revere_session_open() - open a path through accelerators and back
 * @config: what to open
 * @session: the result, for revere_session_close()
 *
 * A child of fork() does not inherit the rings.
 *
 * Return: 0 or an error.
 */
int revere_session_open(const struct revere_session_config *config,
			struct revere_session **session)
{
	struct revere_session *new = aligned_alloc(_Alignof(struct revere_session), sizeof(*new));
	int ret;

	if (!new)
		return -ENOMEM;
	memset(new, 0, sizeof(*new));
	ret = start(new, config);
	if (ret) {
		revere_session_close(new);
		return ret;
	}
	*session = new;
	return 0;
}

/**
 * revere_session_close() - end a session, dropping the messages on their way
 * @session: the session, or NULL
 */
void revere_session_close(struct revere_session *session)
{
	if (!session)
		return;
	if (session->tx.slots)
		munmap(session->tx.slots, ring_size(session));
	if (session->rx.slots)
		munmap(session->rx.slots, ring_size(session));
	if (session->doorbell)
		munmap(session->doorbell, session->args.doorbell_size);
	if (session->shadow)
		munmap(session->shadow, session->args.doorbell_size);
	if (session->fd >= 0)
		close(session->fd);
	free(session);
}

/**
 * revere_session_fd() - get the descriptor, for poll() or epoll
 * @session: the session
 *
 * Return: a descriptor that stays the session's.
 */
int revere_session_fd(const struct revere_session *session)
{
	return session->fd;
}

/**
 * revere_session_asn() - get the number by which perf and traces know a hop
 * @session: the session
 * @hop: 0 leaves the process, 1 leaves the first accelerator, and so on
 *
 * Return: the ASN, or 0 past the last hop and for a listener.
 */
unsigned int revere_session_asn(const struct revere_session *session, unsigned int hop)
{
	return hop <= session->args.chain_length ? session->args.asn[hop] : 0;
}

int __revere_failure(struct revere_session *session)
{
	return revere_device_ioctl(session->fd, REVERE_IOC_STATUS, NULL) ?: -EIO;
}

/**
 * revere_session_wait() - sleep until there is a reply, or room to send
 * @session: the session
 * @events: POLLIN, POLLOUT or both
 * @timeout_ms: the longest wait, or -1 for no limit
 *
 * Return: those of @events that hold, 0 after the timeout, or an error: -EPIPE
 * once the peer has gone, after which what it sent can still be received.
 */
int revere_session_wait(struct revere_session *session, int events, int timeout_ms)
{
	struct pollfd pollfd = { .fd = session->fd, .events = events };

	if (poll(&pollfd, 1, timeout_ms) < 0)
		return -errno;
	if (pollfd.revents & events || !pollfd.revents)
		return pollfd.revents & events;
	return __revere_failure(session);
}

/**
 * revere_session_key() - get what a peer needs to connect to a listener
 * @session: a session opened with REVERE_SESSION_LISTEN
 *
 * Return: a secret that lets one process connect, and gives it nothing else.
 */
__u64 revere_session_key(const struct revere_session *session)
{
	return session->args.key;
}

/**
 * revere_session_set_qos() - change a session's priority and credits, while traffic flows
 * @session: the session
 * @qos: the new values
 *
 * Return: 0 or an error.
 */
int revere_session_set_qos(struct revere_session *session, struct revere_qos qos)
{
	return revere_device_ioctl(session->fd, REVERE_IOC_SESSION_QOS, &qos);
}

/**
 * revere_rx_copy() - receive on a session with REVERE_SESSION_OVERWRITE, without waiting
 * @session: the session
 * @messages: room for @wanted messages
 * @wanted: the most to copy
 * @lost: increased by the number that were overwritten before the first one copied
 *
 * Such a ring cannot be read in place: the device may be rewriting any slot.
 *
 * Return: how many whole messages were copied, or an error.
 */
int revere_rx_copy(struct revere_session *session, void *messages, unsigned int wanted,
		   __u64 *lost)
{
	struct __revere_ring *ring = &session->rx;
	u64 written = __atomic_load_n(ring->device_index, __ATOMIC_RELAXED);
	u64 first = revere_oldest_intact(ring->position, written, ring->mask + 1);
	u64 count = written - first < wanted ? written - first : wanted, torn;

	if (written == REVERE_INDEX_FAILED)
		return __revere_failure(session);
	if (!count)
		return 0;

	__revere_order_loads();
	for (u64 n = 0; n < count; n++)
		memcpy(messages + n * ring->message_size,
		       __revere_slot(ring, (first + n - ring->position) & ring->mask),
		       ring->message_size);
	__revere_order_loads();

	written = __atomic_load_n(ring->device_index, __ATOMIC_RELAXED);
	if (written == REVERE_INDEX_FAILED)
		return __revere_failure(session);
	torn = revere_oldest_intact(first, written, ring->mask + 1) - first;
	if (torn > count)
		torn = count;
	if (torn)
		memmove(messages, messages + torn * ring->message_size,
			(count - torn) * ring->message_size);

	*lost += first + torn - ring->position;
	ring->position = first;
	__revere_advance(ring, count);
	return count - torn;
}
