/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sending and receiving, inline because a call would cost as much as the work.
 * Include librevere.h. The structures and the names with underscores are private.
 */
#ifndef _LIBREVERE_RINGS_H
#define _LIBREVERE_RINGS_H

#include <linux/revere.h>

/*
 * Our end of a ring, in a cache line of its own. Slots from @position up to
 * @limit are ours. The limit is the device's index as last read, plus @lead:
 * the whole ring when sending.
 */
struct __revere_ring {
	void *slots;
	__u64 position;
	__u64 limit;
	__u64 *our_index;
	const __u64 *device_index;
	__u64 lead;
	__u64 mask;
	__u64 message_size;
} __attribute__((aligned(64)));

struct revere_session {
	struct __revere_ring tx;
	struct __revere_ring rx;
	struct revere_session_args args;
	void *doorbell;
	void *shadow;
	int fd;
};

int __revere_failure(struct revere_session *session);

/*
 * On arm64, the device is outside the inner shareable domain that C11's fences
 * cover. These order earlier stores before later ones, and earlier loads before
 * all later accesses.
 */
static inline void __revere_order_stores(void)
{
#ifdef __aarch64__
	__asm__ __volatile__("dmb oshst" ::: "memory");
#else
	__atomic_thread_fence(__ATOMIC_RELEASE);
#endif
}

static inline void __revere_order_loads(void)
{
#ifdef __aarch64__
	__asm__ __volatile__("dmb oshld" ::: "memory");
#else
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
#endif
}

/* Reading the device's index can be slow: do it only if the last reading falls short. */
static inline int __revere_claim(struct revere_session *session, struct __revere_ring *ring,
				 unsigned int wanted)
{
	__u64 available = ring->limit - ring->position;

	if (available < wanted) {
		__u64 index = __atomic_load_n(ring->device_index, __ATOMIC_RELAXED);

		available = index + ring->lead - ring->position;
		if (index == REVERE_INDEX_FAILED || available > ring->mask + 1)
			return __revere_failure(session);
		ring->limit = index + ring->lead;
		/* Touch the slots only after the index that hands them over. */
		__revere_order_loads();
	}
	return available < wanted ? available : wanted;
}

static inline void *__revere_slot(const struct __revere_ring *ring, unsigned int n)
{
	return (char *)ring->slots + ((ring->position + n) & ring->mask) * ring->message_size;
}

static inline void __revere_advance(struct __revere_ring *ring, unsigned int count)
{
	ring->position += count;
	__atomic_store_n(ring->our_index, ring->position, __ATOMIC_RELAXED);
}

/**
 * revere_tx_reserve() - find room to send, without waiting
 * @session: the session
 * @wanted: the most slots that the caller can use
 *
 * Return: how many slots may be filled, from 0 to @wanted, or an error.
 */
static inline int revere_tx_reserve(struct revere_session *session, unsigned int wanted)
{
	return __revere_claim(session, &session->tx, wanted);
}

/**
 * revere_tx_slot() - get a reserved slot
 * @session: the session
 * @n: from 0, below the result of revere_tx_reserve()
 *
 * Return: where to build the message.
 */
static inline void *revere_tx_slot(const struct revere_session *session, unsigned int n)
{
	return __revere_slot(&session->tx, n);
}

/**
 * revere_tx_submit() - send the first reserved slots, with one doorbell write
 * @session: the session
 * @count: at most the result of revere_tx_reserve()
 */
static inline void revere_tx_submit(struct revere_session *session, unsigned int count)
{
	/* The device must see the messages before the index. */
	__revere_order_stores();
	__revere_advance(&session->tx, count);
}

/**
 * revere_rx_peek() - look for replies, without waiting
 * @session: the session
 * @wanted: the most replies that the caller can use
 *
 * Return: how many may be read, from 0 to @wanted, or an error.
 */
static inline int revere_rx_peek(struct revere_session *session, unsigned int wanted)
{
	return __revere_claim(session, &session->rx, wanted);
}

/**
 * revere_rx_slot() - get a reply
 * @session: the session
 * @n: from 0, below the result of revere_rx_peek()
 *
 * Return: the reply, valid until it is released.
 */
static inline const void *revere_rx_slot(const struct revere_session *session, unsigned int n)
{
	return __revere_slot(&session->rx, n);
}

/**
 * revere_rx_release() - give the first replies' slots back to the device
 * @session: the session
 * @count: at most the result of revere_rx_peek()
 */
static inline void revere_rx_release(struct revere_session *session, unsigned int count)
{
	/* Finish reading the slots before the device may overwrite them. */
	__revere_order_loads();
	__revere_advance(&session->rx, count);
}

#endif /* _LIBREVERE_RINGS_H */
