// SPDX-License-Identifier: GPL-2.0
/* A simulated Revere device, and a session's user, for the driver's tests. */

#include <linux/module.h>

#include "revere/broker.h"

#include "fixture.h"

KUNIT_DEFINE_ACTION_WRAPPER(put_device_action, put_device, struct device *);
KUNIT_DEFINE_ACTION_WRAPPER(close_action, revere_session_close, struct revere_session *);

static void audit(void *data)
{
	struct kunit *test = data;
	struct fixture *fixture = test->priv;
	struct revere_sim_audit found = revere_sim_destroy(fixture->sim);

	KUNIT_EXPECT_EQ(test, found.violations, 0);
	KUNIT_EXPECT_EQ(test, found.dma_faults, 0);
	KUNIT_EXPECT_EQ(test, found.leaked_pages, 0);
}

int fixture_init(struct kunit *test)
{
	struct revere_sim_config config = { .vfs = FIXTURE_VFS };
	struct fixture *fixture = kunit_kzalloc(test, sizeof(*fixture), GFP_KERNEL);
	int ret;

	if (!fixture)
		return -ENOMEM;
	test->priv = fixture;
	fixture->sim = revere_sim_create(&config);
	if (IS_ERR(fixture->sim))
		return PTR_ERR(fixture->sim);
	ret = kunit_add_action_or_reset(test, audit, test);

	/* As an open file would, keep each function past the device's removal. */
	for (unsigned int i = 0; !ret && i <= FIXTURE_VFS; i++) {
		fixture->functions[i] = revere_sim_function(fixture->sim, i);
		ret = kunit_add_action_or_reset(test, put_device_action,
						get_device(&fixture->functions[i]->dev));
	}
	return ret;
}

void fixture_unplug(struct kunit *test)
{
	kunit_release_action(test, audit, test);
}

void fixture_inject(struct kunit *test, u16 function, enum revere_fault fault, u32 argument)
{
	revere_write(fixture_function(test, REVERE_PF), REVERE_INJECT,
		     FIELD_PREP(REVERE_INJECT_FUNCTION, function) |
		     FIELD_PREP(REVERE_INJECT_FAULT, fault) |
		     FIELD_PREP(REVERE_INJECT_ARGUMENT, argument));
}

static bool holds_nothing(struct revere_function *pf, u16 function)
{
	struct revere_tenant *tenant = &pf->broker->tenants[function];

	guard(mutex)(&pf->lock);
	return list_empty(&tenant->amis) && list_empty(&tenant->asns);
}

void fixture_expect_nothing_granted(struct kunit *test, u16 function)
{
	WAIT_UNTIL(test, holds_nothing(fixture_function(test, REVERE_PF), function));
}

struct revere_session_args inverter_args(void)
{
	return (struct revere_session_args){
		.message_size = FIXTURE_MESSAGE_SIZE,
		.slots = FIXTURE_SLOTS,
		.chain_length = 1,
		.chain = { REVERE_AHA_INVERTER },
	};
}

/* Returns an error pointer, or a session that is closed at the end of the test. */
struct revere_session *try_session(struct kunit *test, u16 function,
				   const struct revere_session_args *args)
{
	struct revere_session *session = revere_session_open(fixture_function(test, function),
							     args);

	if (!IS_ERR(session))
		KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, close_action, session), 0);
	return session;
}

struct revere_session *open_inverter(struct kunit *test, u16 function)
{
	struct revere_session_args args = inverter_args();
	struct revere_session *session = try_session(test, function, &args);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, session);
	return session;
}

void close_session(struct kunit *test, struct revere_session *session)
{
	kunit_release_action(test, close_action, session);
}

/* A word of the page that a process would map. */
u64 *doorbell(struct revere_session *session, u32 offset)
{
	struct revere_backend *backend = session->fn->backend;

	return backend->ops->ami_page(backend, session->ami) + offset;
}

static u64 *slot(struct revere_session *session, enum revere_region region, u64 index)
{
	return session->mapping.dma[region].cpu +
	       index % session->args.slots * session->args.message_size;
}

static u64 pattern(const struct revere_session *session, u64 index, unsigned int word)
{
	return (u64)session->args.asn[0] << 48 | index << 16 | word;
}

/* The ring must have room. */
void send_messages(struct revere_session *session, unsigned int count)
{
	u64 *write_index = doorbell(session, session->args.tx.write_index);
	u64 index = *write_index;

	for (; count; count--, index++) {
		u64 *message = slot(session, REVERE_REGION_TX, index);

		for (unsigned int word = 0; word < session->args.message_size / 8; word++)
			message[word] = pattern(session, index, word);
	}
	/* The device reads the slots once it sees the index. */
	smp_store_release(write_index, index);
}

void receive_replies(struct kunit *test, struct revere_session *session, unsigned int count)
{
	u64 *written = session->mapping.dma[REVERE_REGION_SHADOW].cpu +
		       session->args.rx.write_index;
	u64 *read_index = doorbell(session, session->args.rx.read_index);
	u64 index = *read_index, flip = 0;

	for (u32 i = 0; i < session->args.chain_length; i++) {
		if (session->args.chain[i] == REVERE_AHA_INVERTER)
			flip = ~flip;
	}

	/* The slots are read after the index that covers them. */
	WAIT_UNTIL(test, smp_load_acquire(written) - index >= count);
	for (; count; count--, index++) {
		const u64 *reply = slot(session, REVERE_REGION_RX, index);
		u64 wrong_bits = 0;

		for (unsigned int word = 0; word < session->args.message_size / 8; word++)
			wrong_bits |= reply[word] ^ pattern(session, index, word) ^ flip;
		KUNIT_ASSERT_EQ(test, wrong_bits, 0);
	}
	/* And before the device may refill them. */
	smp_store_release(read_index, index);
}

void round_trip(struct kunit *test, struct revere_session *session, unsigned int count)
{
	while (count) {
		unsigned int batch = min(count, session->args.slots);

		send_messages(session, batch);
		receive_replies(test, session, batch);
		count -= batch;
	}
}

MODULE_IMPORT_NS(EXPORTED_FOR_KUNIT_TESTING);
MODULE_DESCRIPTION("KUnit tests of the Revere driver");
MODULE_LICENSE("GPL");
