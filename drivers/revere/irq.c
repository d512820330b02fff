// SPDX-License-Identifier: GPL-2.0
/*
 * Interrupts, and waiting for a session's rings.
 *
 * Vector 0 serves the management rings and errors; sessions share the others.
 * A session's digests are unmasked only while somebody waits on it, so busy
 * rings cause no interrupts.
 */

#include <kunit/visibility.h>
#include <linux/slab.h>

#include "irq.h"
#include "service.h"
#include "session.h"

#define MANAGEMENT_VECTOR	0

#define READABLE		(EPOLLIN | EPOLLRDNORM)
#define WRITABLE		(EPOLLOUT | EPOLLWRNORM)

int revere_irq_init(struct revere_function *fn)
{
	fn->vectors = kcalloc(fn->backend->vectors, sizeof(*fn->vectors), GFP_KERNEL);
	if (!fn->vectors)
		return -ENOMEM;

	for (unsigned int i = 0; i < fn->backend->vectors; i++) {
		fn->vectors[i].fn = fn;
		spin_lock_init(&fn->vectors[i].lock);
		INIT_LIST_HEAD(&fn->vectors[i].armed);
	}
	return 0;
}

void revere_irq_start(struct revere_function *fn)
{
	revere_write(fn, REVERE_MGT_RX_VECTOR, MANAGEMENT_VECTOR);
	revere_write(fn, REVERE_MGT_AMI + REVERE_RX_DIGEST_MASK,
		     BIT(REVERE_AMS_EXCEPTION) | BIT(REVERE_AMS_TRACE));
	revere_write(fn, REVERE_MGT_RX_IRQ_CTRL, REVERE_MGT_IRQ_ENABLE);
	revere_write(fn, REVERE_ERR_IRQ_CTRL, REVERE_ERR_IRQ_ENABLE | MANAGEMENT_VECTOR);
}

/* Returns the number of the vector that the session is to use. */
u32 revere_irq_assign(struct revere_session *session)
{
	struct revere_function *fn = session->fn;
	u32 number = 1 + session->ami % (fn->backend->vectors - 1);

	session->vector = &fn->vectors[number];
	return number;
}

static void set_armed(struct revere_session *session, __poll_t events)
{
	u32 page = REVERE_AMI_SW_PAGE(session->ami);
	__poll_t changed = events ^ session->armed;

	if (changed & READABLE)
		revere_write(session->fn, page + REVERE_RX_DIGEST_MASK,
			     events & READABLE ? BIT(REVERE_SESSION_AMS) : 0);
	if (changed & WRITABLE)
		revere_write(session->fn, page + REVERE_TX_DIGEST_MASK,
			     events & WRITABLE ? BIT(REVERE_SESSION_AMS) : 0);

	session->armed = events;
	if (!events)
		list_del_init(&session->armed_entry);
	else if (list_empty(&session->armed_entry))
		list_add(&session->armed_entry, &session->vector->armed);
}

static bool digest_is_set(struct revere_session *session, u32 digest)
{
	return revere_read(session->fn, REVERE_AMI_SW_PAGE(session->ami) + digest) &
	       BIT(REVERE_SESSION_AMS);
}

/**
 * revere_irq_poll() - see which events hold, and ask for a wake-up on each
 * @session: the session, on whose queue the caller already waits
 * @events: those of interest
 *
 * Events that hold are armed too: edge-triggered epoll will not ask again.
 *
 * Return: the events that hold.
 */
__poll_t revere_irq_poll(struct revere_session *session, __poll_t events)
{
	__poll_t wanted = (events & READABLE ? READABLE : 0) | (events & WRITABLE ? WRITABLE : 0);
	__poll_t ready = 0;

	guard(spinlock_irqsave)(&session->vector->lock);
	if (session->error)
		return EPOLLERR | EPOLLHUP;

	set_armed(session, session->armed | wanted);
	if (wanted & READABLE && digest_is_set(session, REVERE_RX_DIGEST))
		ready |= READABLE;
	if (session->hung_up)
		return ready | EPOLLHUP;
	if (wanted & WRITABLE && digest_is_set(session, REVERE_TX_DIGEST))
		ready |= WRITABLE;
	return ready;
}
EXPORT_SYMBOL_IF_KUNIT(revere_irq_poll);

/* Tells the session's waiters that nothing more will arrive or leave. */
void revere_irq_hang_up(struct revere_session *session)
{
	guard(spinlock_irqsave)(&session->vector->lock);
	WRITE_ONCE(session->hung_up, true);
	wake_up_all(&session->wait);
}

/* Fails the session's waiters. On return, nothing here touches its registers. */
void revere_irq_cut_off(struct revere_session *session, int error)
{
	guard(spinlock_irqsave)(&session->vector->lock);
	WRITE_ONCE(session->error, error);
	list_del_init(&session->armed_entry);
	wake_up_all(&session->wait);
}

irqreturn_t revere_irq_handler(int irq, void *data)
{
	struct revere_vector *vector = data;
	struct revere_session *session, *next;

	if (vector == &vector->fn->vectors[MANAGEMENT_VECTOR]) {
		revere_service_kick(vector->fn);
		return IRQ_HANDLED;
	}

	guard(spinlock_irqsave)(&vector->lock);
	list_for_each_entry_safe(session, next, &vector->armed, armed_entry) {
		/* A waiter joins the queue before it takes this lock to arm. */
		if (waitqueue_active(&session->wait))
			wake_up_all(&session->wait);
		else
			set_armed(session, 0);
	}
	return IRQ_HANDLED;
}

/**
 * revere_function_interrupt() - deliver an interrupt, in any context
 * @fn: the function
 * @vector: below &revere_backend.vectors
 */
void revere_function_interrupt(struct revere_function *fn, unsigned int vector)
{
	revere_irq_handler(0, &fn->vectors[vector]);
}
EXPORT_SYMBOL_GPL(revere_function_interrupt);
