// SPDX-License-Identifier: GPL-2.0
/* Rings in memory and the page of registers that drives them: indices, digests, interrupts. */

#include "revere_state.h"

#define WILD_JUMP		BIT_ULL(40)
#define MGT_RX_RINGS		(REVERE_AMS_TRACE + 1)

enum page_register {
	NO_REGISTER,
	DIGEST,
	MASK,
	DEVICE_INDEX,
	SOFTWARE_INDEX,
};

static struct rvm_sw *sw_of(const struct rvm_ring *ring)
{
	return rvm_to_sw(ring->socket.ami);
}

static bool is_mgt(const struct rvm_sw *sw)
{
	return sw->ami.owner && sw == &sw->ami.owner->mgt;
}

static bool is_tx(const struct rvm_ring *ring)
{
	return ring->socket.direction == REVERE_TX;
}

static u32 digest_offset(enum revere_direction direction)
{
	return direction == REVERE_TX ? REVERE_TX_DIGEST : REVERE_RX_DIGEST;
}

static u32 mask_offset(enum revere_direction direction)
{
	return direction == REVERE_TX ? REVERE_TX_DIGEST_MASK : REVERE_RX_DIGEST_MASK;
}

static u32 device_offset(const struct rvm_ring *ring)
{
	u32 ams = ring->socket.ams;

	return is_tx(ring) ? REVERE_TX_READ_INDEX(ams) : REVERE_RX_WRITE_INDEX(ams);
}

static u32 software_offset(const struct rvm_ring *ring)
{
	u32 ams = ring->socket.ams;

	return is_tx(ring) ? REVERE_TX_WRITE_INDEX(ams) : REVERE_RX_READ_INDEX(ams);
}

static u64 *device_index(struct rvm_ring *ring)
{
	return is_tx(ring) ? &ring->read : &ring->write;
}

static u64 *software_index(struct rvm_ring *ring)
{
	return is_tx(ring) ? &ring->write : &ring->read;
}

static u64 shown_device_index(struct rvm_ring *ring)
{
	return *device_index(ring) + (ring->wild ? WILD_JUMP : 0);
}

/* The memory that stands in for the registers, on a host that polls. */
static u64 *page_of(struct revere_model *model, const struct rvm_sw *sw)
{
	if (!model->host->ami_page || !sw->ami.owner || is_mgt(sw))
		return NULL;
	return model->host->ami_page(model->host, sw->ami.owner->number, sw->ami.id);
}

static void publish(struct revere_model *model, const struct rvm_sw *sw, u32 offset, u64 value)
{
	u64 *page = page_of(model, sw);

	/* Whoever sees an index must see the slots that it covers. */
	if (page)
		__atomic_store_n(&page[offset / 8], value, __ATOMIC_RELEASE);
}

static void publish_indices(struct revere_model *model, struct rvm_ring *ring)
{
	publish(model, sw_of(ring), device_offset(ring), shown_device_index(ring));
	publish(model, sw_of(ring), software_offset(ring), *software_index(ring));
}

void rvm_sw_publish(struct revere_model *model, struct rvm_sw *sw)
{
	for (u32 direction = REVERE_RX; direction <= REVERE_TX; direction++) {
		publish(model, sw, digest_offset(direction), sw->digest[direction]);
		publish(model, sw, mask_offset(direction), sw->mask[direction]);
		for (u32 ams = 0; ams < REVERE_MODEL_AMS; ams++)
			publish_indices(model, &sw->rings[direction][ams]);
	}
}

static void signal_bits(struct revere_model *model, struct rvm_sw *sw,
			enum revere_direction direction, u64 bits)
{
	u32 vector = sw->irq[direction] & ~REVERE_IRQ_ENABLE;

	if (!(bits & sw->digest[direction] & sw->mask[direction]) ||
	    !(sw->irq[direction] & REVERE_IRQ_ENABLE) || !sw->ami.owner || !sw->ami.enabled)
		return;
	/* An AMI-SW's bad vector was reported when it was enabled. */
	if (is_mgt(sw) || vector < rvm_vectors(sw->ami.owner))
		rvm_interrupt(model, sw->ami.owner, vector);
}

void rvm_sw_signal(struct revere_model *model, struct rvm_sw *sw, enum revere_direction direction)
{
	signal_bits(model, sw, direction, ~0ULL);
}

static bool is_past_threshold(const struct rvm_ring *ring)
{
	u64 threshold = revere_threshold(ring->threshold, ring->log2_size);

	if (!ring->base || ring->faulted)
		return false;
	if (is_tx(ring))
		return rvm_ring_used(ring) <= rvm_ring_slots(ring) - threshold;
	return ring->wild || rvm_ring_used(ring) >= threshold;
}

/* Returns whether the ring's digest bit changed. */
static bool refresh_digest(struct revere_model *model, struct rvm_ring *ring)
{
	enum revere_direction direction = ring->socket.direction;
	struct rvm_sw *sw = sw_of(ring);
	u64 bit = BIT_ULL(ring->socket.ams);

	if (is_past_threshold(ring) == !!(sw->digest[direction] & bit))
		return false;

	sw->digest[direction] ^= bit;
	publish(model, sw, digest_offset(direction), sw->digest[direction]);
	if (ring->socket.asn && sw->ami.enabled)
		rvm_profile_count(model, ring->socket.asn,
				  is_tx(ring) ? REVERE_PROF_TX_DIGEST_CHANGES :
						REVERE_PROF_RX_DIGEST_CHANGES, 1);
	return true;
}

static void signal_ring(struct revere_model *model, struct rvm_ring *ring)
{
	signal_bits(model, sw_of(ring), ring->socket.direction, BIT_ULL(ring->socket.ams));
}

void rvm_ring_update_digest(struct revere_model *model, struct rvm_ring *ring)
{
	if (refresh_digest(model, ring))
		signal_ring(model, ring);
}

/* Copies the device's index to the type B table. */
void rvm_ring_write_back(struct revere_model *model, struct rvm_ring *ring)
{
	struct rvm_sw *sw = sw_of(ring);
	u64 index = shown_device_index(ring);

	if (!sw->table || !ring->base ||
	    rvm_dma_write(model, &sw->ami, sw->table + device_offset(ring), &index, sizeof(index)))
		return;
	rvm_set_error(model, sw->ami.owner,
		      is_mgt(sw) ? REVERE_ERROR_MGT_TYPEB_FAULT : REVERE_ERROR_AMI_TYPEB_FAULT);
}

/* Empties a ring whose settings have been written. */
void rvm_ring_restart(struct revere_model *model, struct rvm_ring *ring)
{
	ring->read = 0;
	ring->write = 0;
	ring->faulted = false;
	ring->wild = false;
	publish_indices(model, ring);
	rvm_ring_update_digest(model, ring);
}

static u64 device_slot(struct rvm_ring *ring, u32 slot_bytes)
{
	return ring->base + (*device_index(ring) & (rvm_ring_slots(ring) - 1)) * slot_bytes;
}

/* These two access the slot at the device's index, and return false on a fault. */
bool rvm_ring_fetch(struct revere_model *model, struct rvm_ring *ring, void *data, u32 bytes)
{
	return rvm_dma_read(model, ring->socket.ami, device_slot(ring, bytes), data, bytes);
}

bool rvm_ring_fill(struct revere_model *model, struct rvm_ring *ring, u32 slot_bytes,
		   const void *data, u32 bytes)
{
	return rvm_dma_write(model, ring->socket.ami, device_slot(ring, slot_bytes), data, bytes);
}

/* Hands that slot over to software. */
void rvm_ring_advance(struct revere_model *model, struct rvm_ring *ring)
{
	++*device_index(ring);
	publish(model, sw_of(ring), device_offset(ring), shown_device_index(ring));
	rvm_ring_write_back(model, ring);
	rvm_ring_update_digest(model, ring);
}

/* Stops an AMI-SW's ring. @cause is REVERE_RING_FAULT_BAD_INDEX or 0. */
void rvm_ring_fault(struct revere_model *model, struct rvm_ring *ring, u32 cause)
{
	union revere_msg exception = {};

	exception.ami_exception = (struct revere_ami_exception){
		.header.opcode = REVERE_E_F_AMI_RING_FAULT,
		.ami = ring->socket.ami->id,
		.detail = FIELD_PREP(REVERE_RING_FAULT_AMS, ring->socket.ams),
		.reserved = cause | (is_tx(ring) ? REVERE_RING_FAULT_TX : 0),
	};
	ring->faulted = true;
	model->reconfigured = true;
	refresh_digest(model, ring);
	rvm_raise(model, ring->socket.ami->owner, &exception);
}

void rvm_sw_init(struct rvm_sw *sw)
{
	sw->ami.type = REVERE_AMI_SW;
	for (u32 direction = REVERE_RX; direction <= REVERE_TX; direction++)
		for (u32 ams = 0; ams < REVERE_MODEL_AMS; ams++)
			sw->rings[direction][ams].socket = (struct rvm_socket){
				.ami = &sw->ami,
				.ams = ams,
				.direction = direction,
			};
}

void rvm_sw_reset(struct revere_model *model, struct rvm_sw *sw)
{
	sw->table = 0;
	for (u32 direction = REVERE_RX; direction <= REVERE_TX; direction++) {
		sw->irq[direction] = 0;
		sw->digest[direction] = 0;
		sw->mask[direction] = 0;
		for (u32 ams = 0; ams < REVERE_MODEL_AMS; ams++) {
			struct rvm_ring *ring = &sw->rings[direction][ams];

			*ring = (struct rvm_ring){ .socket = ring->socket };
		}
	}
	rvm_sw_publish(model, sw);
}

/* Brings the type B table up to date, and sends the interrupts that were held back. */
void rvm_sw_start(struct revere_model *model, struct rvm_sw *sw)
{
	for (u32 direction = REVERE_RX; direction <= REVERE_TX; direction++) {
		for (u32 ams = 0; ams < REVERE_MODEL_AMS; ams++)
			rvm_ring_write_back(model, &sw->rings[direction][ams]);
		rvm_sw_signal(model, sw, direction);
	}
}

/* A stopped AMI takes any indices, which is how they are restored. */
static bool is_stopped(const struct revere_model *model, const struct rvm_sw *sw)
{
	return !is_mgt(sw) && !(sw->ami.enabled && rvm_is_enabled(model, sw->ami.owner));
}

static bool is_an_advance(const struct rvm_ring *ring, u64 index)
{
	u64 distance = index - ring->read;

	if (!is_tx(ring))
		return distance <= rvm_ring_used(ring);
	return distance >= rvm_ring_used(ring) &&
	       distance <= (ring->base ? rvm_ring_slots(ring) : 0);
}

static void write_software_index(struct revere_model *model, struct rvm_ring *ring, u64 index)
{
	struct rvm_sw *sw = sw_of(ring);

	/* A process may ring a doorbell before it learns that its ring is gone. */
	if (!is_mgt(sw) && (!ring->base || ring->faulted))
		return;

	if (!is_stopped(model, sw) && !is_an_advance(ring, index)) {
		if (is_mgt(sw)) {
			rvm_violation(model, sw->ami.owner, "wild index in register",
				      REVERE_MGT_AMI + software_offset(ring));
			rvm_set_error(model, sw->ami.owner, REVERE_ERROR_BAD_INDEX);
		} else {
			rvm_ring_fault(model, ring, REVERE_RING_FAULT_BAD_INDEX);
		}
		return;
	}

	*software_index(ring) = index;
	refresh_digest(model, ring);
	signal_ring(model, ring);
	if (ring->socket.asn)
		rvm_link_update(model, ring->socket.asn);
	else if (ring == rvm_mgt_ring(sw->ami.owner, REVERE_MGT_TRACE))
		rvm_link_wake_trace_waiters(model, sw->ami.owner);
}

static void write_mask(struct revere_model *model, struct rvm_sw *sw,
		       enum revere_direction direction, u64 mask)
{
	sw->mask[direction] = mask;
	rvm_sw_signal(model, sw, direction);
}

/* Sets @ring to the register's ring; for a digest or mask, to one of that direction. */
static enum page_register decode(struct rvm_sw *sw, u32 offset, struct rvm_ring **ring)
{
	enum revere_direction direction = offset < REVERE_RX_DIGEST ? REVERE_TX : REVERE_RX;
	u32 ams = offset / 8 % REVERE_MAX_AMS, rings = REVERE_MODEL_AMS;

	*ring = sw->rings[direction];
	if (offset == digest_offset(direction))
		return DIGEST;
	if (offset == mask_offset(direction))
		return MASK;

	if (is_mgt(sw))
		rings = direction == REVERE_TX ? 1 : MGT_RX_RINGS;
	if (ams >= rings)
		return NO_REGISTER;
	*ring += ams;
	if (offset == device_offset(*ring))
		return DEVICE_INDEX;
	return offset == software_offset(*ring) ? SOFTWARE_INDEX : NO_REGISTER;
}

static void complain(struct revere_model *model, const struct rvm_sw *sw, const char *what,
		     u32 offset)
{
	rvm_violation(model, sw->ami.owner, what,
		      offset + (is_mgt(sw) ? REVERE_MGT_AMI : REVERE_AMI_SW_PAGE(sw->ami.id)));
}

u64 rvm_sw_read(struct revere_model *model, struct rvm_sw *sw, u32 offset)
{
	struct rvm_ring *ring;

	switch (decode(sw, offset, &ring)) {
	case DIGEST:
		return sw->digest[ring->socket.direction];
	case MASK:
		return sw->mask[ring->socket.direction];
	case DEVICE_INDEX:
		return shown_device_index(ring);
	case SOFTWARE_INDEX:
		return *software_index(ring);
	default:
		complain(model, sw, "no register to read at", offset);
		return 0;
	}
}

void rvm_sw_write(struct revere_model *model, struct rvm_sw *sw, u32 offset, u64 value)
{
	struct rvm_ring *ring;
	enum page_register what = decode(sw, offset, &ring);

	if (what == MASK) {
		publish(model, sw, offset, value);
		write_mask(model, sw, ring->socket.direction, value);
	} else if (what == SOFTWARE_INDEX) {
		publish(model, sw, offset, value);
		write_software_index(model, ring, value);
	} else if (what == DEVICE_INDEX && is_stopped(model, sw)) {
		*device_index(ring) = value;
		publish(model, sw, offset, value);
		rvm_ring_update_digest(model, ring);
	} else {
		complain(model, sw, "no register to write at", offset);
	}
}

/* Pairs with the barrier that software needs before a doorbell. */
static u64 peek(const u64 *page, u32 offset)
{
	return __atomic_load_n(&page[offset / 8], __ATOMIC_ACQUIRE);
}

static bool poll_direction(struct revere_model *model, struct rvm_sw *sw, const u64 *page,
			   enum revere_direction direction)
{
	u64 mask = peek(page, mask_offset(direction));
	bool changed = false;

	for (u32 ams = 0; ams < REVERE_MODEL_AMS; ams++) {
		struct rvm_ring *ring = &sw->rings[direction][ams];
		u64 index;

		if (!ring->base || ring->faulted)
			continue;
		index = peek(page, software_offset(ring));
		if (index != *software_index(ring)) {
			write_software_index(model, ring, index);
			changed = true;
		}
	}
	if (mask == sw->mask[direction])
		return changed;
	write_mask(model, sw, direction, mask);
	return true;
}

bool rvm_sw_poll(struct revere_model *model, struct rvm_sw *sw)
{
	const u64 *page = page_of(model, sw);
	bool changed;

	if (!page)
		return false;
	changed = poll_direction(model, sw, page, REVERE_RX);
	return poll_direction(model, sw, page, REVERE_TX) || changed;
}
