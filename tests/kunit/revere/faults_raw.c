// SPDX-License-Identifier: GPL-2.0
/* Drives a VF through its registers, as a guest or a VFIO client would. */

#include <linux/log2.h>
#include <linux/mm.h>

#include "faults_raw.h"

#define RING_BYTES	(RAW_SLOTS * sizeof(union revere_msg))

u64 raw_read(struct raw_vf *vf, u32 offset)
{
	return vf->backend->ops->read(vf->backend, offset);
}

void raw_write(struct raw_vf *vf, u32 offset, u64 value)
{
	vf->backend->ops->write(vf->backend, offset, value);
}

/* Resets the VF, and gives it empty command and response rings. */
void raw_restart(struct raw_vf *vf)
{
	raw_write(vf, REVERE_RESET, REVERE_RESET_FUNCTION);
	for (int ring = REVERE_MGT_COMMAND; ring <= REVERE_MGT_RESPONSE; ring++) {
		raw_write(vf, REVERE_MSK_CTRL(ring), ilog2(RAW_SLOTS));
		raw_write(vf, REVERE_MSK_BASE_PTR(ring), vf->memory.address + ring * RING_BYTES);
	}
	vf->sent = 0;
	vf->received = 0;
}

static void release(void *data)
{
	struct raw_vf *vf = data;

	raw_write(vf, REVERE_RESET, REVERE_RESET_FUNCTION);
	vf->backend->ops->free(vf->backend, &vf->memory);
}

/* Takes RAW_VF from revere.ko. */
struct raw_vf *raw_take_vf(struct kunit *test)
{
	struct raw_vf *vf = kunit_kzalloc(test, sizeof(*vf), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, vf);
	vf->backend = fixture_function(test, RAW_VF)->backend;
	revere_sim_unbind(fixture_sim(test), RAW_VF);

	vf->memory.size = PAGE_ALIGN(2 * RING_BYTES);
	KUNIT_ASSERT_EQ(test, vf->backend->ops->alloc(vf->backend, &vf->memory), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release, vf), 0);
	raw_restart(vf);
	return vf;
}

/* Whatever the tenant did, nothing of it remains, and the next one can work. */
void raw_give_back(struct kunit *test, struct raw_vf *vf)
{
	struct fixture *fixture = test->priv;

	kunit_release_action(test, release, vf);
	fixture_expect_nothing_granted(test, RAW_VF);
	KUNIT_ASSERT_EQ(test, revere_sim_bind(fixture->sim, RAW_VF), 0);
	fixture->functions[RAW_VF] = revere_sim_function(fixture->sim, RAW_VF);
	round_trip(test, open_inverter(test, RAW_VF), 4);
}

void raw_send(struct raw_vf *vf, const union revere_msg *command)
{
	union revere_msg *ring = vf->memory.cpu;

	ring[vf->sent++ % RAW_SLOTS] = *command;
	raw_write(vf, REVERE_MGT_AMI + REVERE_TX_WRITE_INDEX(REVERE_AMS_COMMAND), vf->sent);
}

union revere_msg raw_receive(struct kunit *test, struct raw_vf *vf)
{
	const u32 written = REVERE_MGT_AMI + REVERE_RX_WRITE_INDEX(REVERE_AMS_RESPONSE);
	const union revere_msg *ring = vf->memory.cpu + RING_BYTES;
	union revere_msg response;

	WAIT_UNTIL(test, raw_read(vf, written) != vf->received);
	response = ring[vf->received++ % RAW_SLOTS];
	raw_write(vf, REVERE_MGT_AMI + REVERE_RX_READ_INDEX(REVERE_AMS_RESPONSE), vf->received);
	return response;
}
