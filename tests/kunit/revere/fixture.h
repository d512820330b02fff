/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_KUNIT_FIXTURE_H
#define _REVERE_KUNIT_FIXTURE_H

#include <kunit/test.h>
#include <linux/iopoll.h>

#include "revere/session.h"
#include "revere/trace.h"
#include "revere_sim.h"

#define FIXTURE_VFS		2
#define FIXTURE_SLOTS		256
#define FIXTURE_MESSAGE_SIZE	64
/* Far more than anything takes, even emulated on a busy machine. */
#define FIXTURE_PATIENCE_US	(30 * USEC_PER_SEC)

#define WAIT_UNTIL(test, condition)							\
	do {										\
		int __now;								\
											\
		KUNIT_ASSERT_EQ_MSG(test, 0,						\
				    read_poll_timeout((int), __now, __now, 2000,	\
						      FIXTURE_PATIENCE_US, false,	\
						      !!(condition)),			\
				    "timed out waiting for %s", #condition);		\
	} while (0)

/**
 * struct fixture - a simulated device, audited at the end of the test
 * @sim: the device, until fixture_unplug()
 * @functions: the PF, then the VFs, valid to the end of the test
 */
struct fixture {
	struct revere_sim *sim;
	struct revere_function *functions[1 + FIXTURE_VFS];
};

static inline struct revere_function *fixture_function(struct kunit *test, unsigned int number)
{
	return ((struct fixture *)test->priv)->functions[number];
}

int fixture_init(struct kunit *test);
void fixture_unplug(struct kunit *test);
void fixture_inject(struct kunit *test, u16 function, enum revere_fault fault, u32 argument);
void fixture_expect_nothing_granted(struct kunit *test, u16 function);

struct revere_session_args inverter_args(void);
struct revere_session *try_session(struct kunit *test, u16 function,
				   const struct revere_session_args *args);
struct revere_session *open_inverter(struct kunit *test, u16 function);
void close_session(struct kunit *test, struct revere_session *session);
u64 *doorbell(struct revere_session *session, u32 offset);
void send_messages(struct revere_session *session, unsigned int count);
void receive_replies(struct kunit *test, struct revere_session *session, unsigned int count);
void round_trip(struct kunit *test, struct revere_session *session, unsigned int count);

#endif /* _REVERE_KUNIT_FIXTURE_H */
