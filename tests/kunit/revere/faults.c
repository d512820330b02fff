// SPDX-License-Identifier: GPL-2.0
/* A device that misbehaves: users get an error, nothing leaks, and it works again. */

#include "revere/command.h"
#include "revere/irq.h"

#include "faults_raw.h"

/**
 * struct fault_case - a fault that costs a function all its sessions
 * @name: for the log
 * @function: whose it is
 * @fault: what to inject
 * @argument: its argument
 * @error: what users are told
 */
struct fault_case {
	const char *name;
	u16 function;
	enum revere_fault fault;
	u32 argument;
	int error;
};

static const struct fault_case command_faults[] = {
	{ "no response", REVERE_PF, REVERE_FAULT_NO_RESPONSE, 0, -ETIMEDOUT },
	{ "late response", REVERE_PF, REVERE_FAULT_LATE_RESPONSE, 60 * USEC_PER_SEC, -ETIMEDOUT },
	{ "wrong response", REVERE_PF, REVERE_FAULT_WRONG_RESPONSE, REVERE_F_PROBE, -EPROTO },
	{ "wrong response in a VF", 1, REVERE_FAULT_WRONG_RESPONSE, REVERE_F_PROBE, -EPROTO },
};

KUNIT_ARRAY_PARAM_DESC(command_faults, command_faults, name);

static const struct fault_case state_faults[] = {
	{ "wild PF response index", REVERE_PF, REVERE_FAULT_WILD_INDEX, REVERE_MGT_RESPONSE,
	  -EPROTO },
	{ "wild response index", 1, REVERE_FAULT_WILD_INDEX, REVERE_MGT_RESPONSE, -EPROTO },
	{ "wild VF exception index", 1, REVERE_FAULT_WILD_INDEX, REVERE_MGT_EXCEPTION, -EPROTO },
	{ "wild exception index", REVERE_PF, REVERE_FAULT_WILD_INDEX, REVERE_MGT_EXCEPTION,
	  -EPROTO },
};

KUNIT_ARRAY_PARAM_DESC(state_faults, state_faults, name);

static void expect_failed(struct kunit *test, struct revere_session *session, int error)
{
	WAIT_UNTIL(test, READ_ONCE(session->error));
	KUNIT_EXPECT_EQ(test, session->error, error);
	KUNIT_EXPECT_EQ(test, revere_irq_poll(session, EPOLLIN), EPOLLERR | EPOLLHUP);
}

static void expect_recovery(struct kunit *test, u16 function)
{
	fixture_expect_nothing_granted(test, function);
	round_trip(test, open_inverter(test, function), 4);
}

static bool is_running(struct revere_function *fn)
{
	guard(mutex)(&fn->lock);
	return !fn->error;
}

static void command_fault_fails_an_open(struct kunit *test)
{
	const struct fault_case *fault = test->param_value;
	struct revere_session *bystander = open_inverter(test, fault->function);
	struct revere_session_args args = inverter_args();

	fixture_inject(test, fault->function, fault->fault, fault->argument);
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_session(test, fault->function, &args)), fault->error);
	expect_failed(test, bystander, fault->error);
	expect_recovery(test, fault->function);
}

static void state_fault_ends_sessions(struct kunit *test)
{
	const struct fault_case *fault = test->param_value;
	struct revere_session *session = open_inverter(test, fault->function);
	struct revere_session_args args = inverter_args();
	struct revere_session *other;

	send_messages(session, FIXTURE_SLOTS);
	fixture_inject(test, fault->function, fault->fault, fault->argument);

	/* This either finds the fault, or comes after the restart. */
	other = try_session(test, fault->function, &args);
	if (!IS_ERR(other))
		close_session(test, other);
	expect_failed(test, session, fault->error);
	expect_recovery(test, fault->function);
}

static void each_error_state_ends_sessions(struct kunit *test)
{
	static const u16 states[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 0xa, 0xb, 0x1000, 0xffff };

	for (u16 function = REVERE_PF; function <= 1; function++) {
		for (int i = 0; i < ARRAY_SIZE(states); i++) {
			struct revere_session *session = open_inverter(test, function);

			round_trip(test, session, 1);
			send_messages(session, 8);
			fixture_inject(test, function, REVERE_FAULT_ERROR_STATE, states[i]);
			expect_failed(test, session, -EIO);
			close_session(test, session);
		}
		expect_recovery(test, function);
	}
}

/* The driver learns from the response that a command is done. */
static void wild_command_index_is_never_used(struct kunit *test)
{
	fixture_inject(test, REVERE_PF, REVERE_FAULT_WILD_INDEX, REVERE_MGT_COMMAND);
	round_trip(test, open_inverter(test, REVERE_PF), 4);
}

static void slow_response_is_awaited(struct kunit *test)
{
	fixture_inject(test, REVERE_PF, REVERE_FAULT_LATE_RESPONSE, 20 * USEC_PER_MSEC);
	round_trip(test, open_inverter(test, REVERE_PF), 4);
}

static void refused_open_spares_others(struct kunit *test)
{
	struct revere_session *bystander = open_inverter(test, REVERE_PF);
	struct revere_session_args args = inverter_args();

	fixture_inject(test, REVERE_PF, REVERE_FAULT_STATUS, REVERE_BAD_FUNCTION);
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_session(test, REVERE_PF, &args)), -EIO);
	round_trip(test, bystander, 4);
	close_session(test, bystander);
	expect_recovery(test, REVERE_PF);
}

/* The audit would find the device writing to the freed rings. */
static void refused_close_resets_first(struct kunit *test)
{
	struct revere_session *session = open_inverter(test, 1);

	send_messages(session, FIXTURE_SLOTS);
	fixture_inject(test, 1, REVERE_FAULT_STATUS, REVERE_BAD_AMI);
	close_session(test, session);
	expect_recovery(test, 1);
}

static void ring_fault_ends_one_session(struct kunit *test)
{
	struct revere_session *bystander = open_inverter(test, REVERE_PF);

	for (int fault = REVERE_FAULT_TX_RING; fault <= REVERE_FAULT_INVALID_VECTOR; fault++) {
		struct revere_session *session = open_inverter(test, REVERE_PF);

		fixture_inject(test, REVERE_PF, fault,
			       session->ami << (fault == REVERE_FAULT_INVALID_VECTOR ? 0 : 16));
		expect_failed(test, session, -EIO);
		round_trip(test, bystander, 4);
	}
}

static void wild_doorbell_ends_one_session(struct kunit *test)
{
	struct revere_session *bystander = open_inverter(test, REVERE_PF);
	struct revere_session *session = open_inverter(test, REVERE_PF);

	WRITE_ONCE(*doorbell(session, session->args.tx.write_index), FIXTURE_SLOTS + 1);
	expect_failed(test, session, -EIO);
	round_trip(test, bystander, 4);
}

static void vf_fault_spares_other_functions(struct kunit *test)
{
	struct revere_session *on_pf = open_inverter(test, REVERE_PF);
	struct revere_session *on_other_vf = open_inverter(test, 2);
	struct revere_session *session = open_inverter(test, 1);

	fixture_inject(test, 1, REVERE_FAULT_ERROR_STATE, REVERE_ERROR_BAD_COMMAND);
	expect_failed(test, session, -EIO);
	expect_recovery(test, 1);
	round_trip(test, on_pf, 4);
	round_trip(test, on_other_vf, 4);
}

static void vfs_survive_a_pf_reset(struct kunit *test)
{
	struct revere_session *session = open_inverter(test, 1);

	fixture_inject(test, REVERE_PF, REVERE_FAULT_ERROR_STATE, REVERE_ERROR_BAD_COMMAND);
	expect_failed(test, session, -EIO);
	expect_recovery(test, 1);
	expect_recovery(test, 2);
}

static void reset_ends_the_sessions_below_it(struct kunit *test)
{
	struct revere_session *on_pf = open_inverter(test, REVERE_PF);
	struct revere_session *on_other_vf = open_inverter(test, 2);
	struct revere_session *session = open_inverter(test, 1);

	send_messages(session, FIXTURE_SLOTS);
	KUNIT_ASSERT_EQ(test, revere_sim_reset(fixture_sim(test), 1), 0);
	expect_failed(test, session, -EIO);
	expect_recovery(test, 1);
	round_trip(test, on_pf, 4);
	round_trip(test, on_other_vf, 4);

	send_messages(on_pf, FIXTURE_SLOTS);
	KUNIT_ASSERT_EQ(test, revere_sim_reset(fixture_sim(test), REVERE_PF), 0);
	expect_failed(test, on_pf, -EIO);
	expect_recovery(test, REVERE_PF);
	expect_recovery(test, 2);
	expect_failed(test, on_other_vf, -EIO);
}

static void suspended_device_refuses_until_it_resumes(struct kunit *test)
{
	struct revere_session_args args = inverter_args();
	struct revere_session *sessions[2];

	for (u16 function = 0; function < ARRAY_SIZE(sessions); function++) {
		sessions[function] = open_inverter(test, function);
		send_messages(sessions[function], FIXTURE_SLOTS);
	}
	revere_sim_suspend(fixture_sim(test), true);
	for (u16 function = 0; function < ARRAY_SIZE(sessions); function++) {
		expect_failed(test, sessions[function], -EIO);
		KUNIT_EXPECT_EQ(test, PTR_ERR(try_session(test, function, &args)), -EIO);
	}
	close_session(test, sessions[1]);

	revere_sim_suspend(fixture_sim(test), false);
	expect_recovery(test, 1);
	expect_recovery(test, REVERE_PF);
}

/* The users of a VF have no way to restart the PF. */
static void failed_pf_restart_is_retried(struct kunit *test)
{
	static const enum revere_fault faults[] = {
		REVERE_FAULT_WRONG_RESPONSE, REVERE_FAULT_STATUS,
	};
	struct revere_function *pf = fixture_function(test, REVERE_PF);

	for (int i = 0; i < ARRAY_SIZE(faults); i++) {
		union revere_msg msg = revere_command(REVERE_F_PROBE);

		scoped_guard(mutex, &pf->lock) {
			fixture_inject(test, REVERE_PF, REVERE_FAULT_ERROR_STATE, 1);
			KUNIT_EXPECT_EQ(test, revere_execute(pf, &msg), -EIO);
			fixture_inject(test, REVERE_PF, faults[i], 1);
		}
		WAIT_UNTIL(test, is_running(pf));
		expect_recovery(test, 1 + i);
	}
}

static void removal_does_not_wait_for_users(struct kunit *test)
{
	struct revere_session_args args = inverter_args();
	struct revere_session *sessions[2];

	for (u16 function = 0; function < ARRAY_SIZE(sessions); function++) {
		sessions[function] = open_inverter(test, function);
		send_messages(sessions[function], FIXTURE_SLOTS);
	}
	fixture_unplug(test);

	for (u16 function = 0; function < ARRAY_SIZE(sessions); function++) {
		expect_failed(test, sessions[function], -ENODEV);
		KUNIT_EXPECT_EQ(test, PTR_ERR(try_session(test, function, &args)), -ENODEV);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(command_fault_fails_an_open, command_faults_gen_params),
	KUNIT_CASE_PARAM(state_fault_ends_sessions, state_faults_gen_params),
	KUNIT_CASE_SLOW(each_error_state_ends_sessions),
	KUNIT_CASE(wild_command_index_is_never_used),
	KUNIT_CASE(slow_response_is_awaited),
	KUNIT_CASE(refused_open_spares_others),
	KUNIT_CASE(refused_close_resets_first),
	KUNIT_CASE(ring_fault_ends_one_session),
	KUNIT_CASE(wild_doorbell_ends_one_session),
	KUNIT_CASE(vf_fault_spares_other_functions),
	KUNIT_CASE(vfs_survive_a_pf_reset),
	KUNIT_CASE(reset_ends_the_sessions_below_it),
	KUNIT_CASE(suspended_device_refuses_until_it_resumes),
	KUNIT_CASE_SLOW(failed_pf_restart_is_retried),
	KUNIT_CASE(removal_does_not_wait_for_users),
	{}
};

static struct kunit_suite faults_suite = {
	.name = "revere_faults",
	.init = fixture_init,
	.test_cases = cases,
};

kunit_test_suite(faults_suite);
