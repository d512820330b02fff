/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_IRQ_H
#define _REVERE_IRQ_H

#include <linux/interrupt.h>
#include <linux/poll.h>

#include "function.h"

struct revere_session;

/**
 * struct revere_vector - an interrupt vector
 * @fn: its function
 * @lock: protects @armed, and the sessions' use of their digest registers
 * @armed: the sessions that share the vector and have a digest unmasked
 */
struct revere_vector {
	struct revere_function *fn;
	spinlock_t lock;	/* see above */
	struct list_head armed;
};

int revere_irq_init(struct revere_function *fn);
void revere_irq_start(struct revere_function *fn);
irqreturn_t revere_irq_handler(int irq, void *data);
u32 revere_irq_assign(struct revere_session *session);
__poll_t revere_irq_poll(struct revere_session *session, __poll_t events);
void revere_irq_hang_up(struct revere_session *session);
void revere_irq_cut_off(struct revere_session *session, int error);

#endif /* _REVERE_IRQ_H */
