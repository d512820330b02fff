// SPDX-License-Identifier: GPL-2.0
#include "flow.h"

static void forget_returns(struct flow *flow)
{
	flow->return_depth = 0;
	flow->awaited_call.pc = 0;
}

static void push_return(struct flow *flow, struct cursor link)
{
	flow->returns[++flow->return_top % RETURN_STACK_SIZE] = link;
	if (flow->return_depth < RETURN_STACK_SIZE)
		flow->return_depth++;
}

/* An indirect call pushes its link only after its target had the chance to pop one. */
static inline void move_to(struct flow *flow, struct cursor target)
{
	flow->cursor = target;
	if (flow->awaited_call.pc)
		push_return(flow, flow->awaited_call);
	flow->awaited_call.pc = 0;
}

static inline void jump(struct flow *flow, u64 pc)
{
	move_to(flow, (struct cursor){ .pc = pc });
}

/* An indirect branch that gets no address went to the top of the return stack. */
static inline void resolve_return(struct flow *flow)
{
	if (!pc_is_awaited(flow->cursor.pc) || !flow->config->return_stack)
		return;
	if (flow->return_depth) {
		flow->return_depth--;
		move_to(flow, flow->returns[flow->return_top-- % RETURN_STACK_SIZE]);
	} else {
		losses_add(flow->decoder->losses, LOSS_RETURN_STACK, 1);
		flow_break(flow);
	}
}

static inline void track_calls(struct flow *flow, u32 step)
{
	const struct blocks *blocks = &flow->decoder->blocks;
	u32 block = armscope_step_index(step);
	struct cursor link;

	/* Calls and returns may have passed unseen. */
	if (unlikely(flow->cursor.pc == PC_UNKNOWN))
		forget_returns(flow);
	if (!(armscope_step_taken(step) & blocks->ranges[block].call))
		return;

	/* A return goes where the call would, if not taken, so it can use the same link. */
	blocks_leave(blocks, &link, block, false);
	if (pc_is_awaited(flow->cursor.pc))
		flow->awaited_call = link;
	else
		push_return(flow, link);
}

static inline void take_step(struct flow *flow, u32 step)
{
	decoder_step(flow->decoder, step);
	if (flow->config->return_stack)
		track_calls(flow, step);
}

static inline void take_block(struct flow *flow, u32 block, bool taken)
{
	take_step(flow, blocks_leave(&flow->decoder->blocks, &flow->cursor, block, taken));
}

static bool relocate(struct flow *flow)
{
	if (!pc_is_known(flow->cursor.pc))
		return false;
	if (!flow->has_context) {
		losses_add(flow->decoder->losses, LOSS_NO_CONTEXT, 1);
		return false;
	}

	flow->query.pc = flow->cursor.pc;
	flow->query.diverted = flow->resumed && flow->cursor.pc != flow->user_return;
	flow->query.lasting = true;
	flow->view.space = flow->locator.locate(flow->locator.context, &flow->query);
	flow->view.aarch64 = flow->query.context.aarch64;
	flow->view.wait_is_p0 = flow->config->wait_is_p0;
	flow->located = true;
	flow->resumed = false;
	flow_revalidate(flow);
	return true;
}

/* Call before using the view. Returns false if the place of execution is unknown. */
static inline bool locate(struct flow *flow)
{
	return flow->located || relocate(flow);
}

static void lose_place(struct flow *flow)
{
	flow->cursor = (struct cursor){ .pc = PC_UNKNOWN };
	forget_returns(flow);
}

/* Returns the block that the next atom ends, or 0 if there is none. */
static u32 find_next_block(struct flow *flow)
{
	struct blocks *blocks = &flow->decoder->blocks;

	resolve_return(flow);
	if (locate(flow) && pc_is_known(flow->cursor.pc))
		return blocks->next[flow->cursor.from] ?:
		       blocks_link(blocks, &flow->view, flow->cursor.from, flow->cursor.pc);
	if (flow->located && pc_is_awaited(flow->cursor.pc))
		decoder_step(flow->decoder, STEP_ASTRAY);
	else
		lose_place(flow);
	return 0;
}

static inline void follow_atoms(struct flow *flow, struct atoms atoms)
{
	const u32 *next = flow->decoder->blocks.next;

	for (; atoms.count; atoms.count--, atoms.bits >>= 1) {
		u32 block = flow->located ? next[flow->cursor.from] : 0;

		if (!block)
			block = find_next_block(flow);
		if (likely(block))
			take_block(flow, block, atoms.bits & 1);
	}
}

/* How far @address lies ahead of the PC. One that lies behind is very far. */
static u64 distance_to(const struct flow *flow, u64 address)
{
	u64 distance = (address & ~ADDRESS_T32) - (flow->cursor.pc & ~ADDRESS_T32);

	return flow->view.aarch64 ? distance : (u32)distance;
}

static u32 block_at_pc(struct flow *flow, u32 length)
{
	return blocks_find(&flow->decoder->blocks, &flow->view, flow->cursor.pc, length);
}

static bool branch_comes_within(struct flow *flow, u64 distance)
{
	const struct armscope_range *range = &flow->decoder->blocks.ranges[block_at_pc(flow, 0)];

	return range->ending != ARMSCOPE_END_NO_CODE && range->end - range->start <= distance;
}

/* No atom stands for the instructions between the last branch and an exception. */
static void run_up_to(struct flow *flow, u64 address)
{
	const struct blocks *blocks = &flow->decoder->blocks;
	u64 distance = distance_to(flow, address);
	u32 block;

	if (!distance)
		return;
	if (distance > BLOCK_MAX_BYTES ||
	    (distance > BLOCK_LONG && branch_comes_within(flow, distance))) {
		decoder_step(flow->decoder, STEP_ASTRAY);
		return;
	}
	block = block_at_pc(flow, distance);
	if (blocks->links[block].spans_branch || blocks->ranges[block].conditional)
		losses_add(flow->decoder->losses, LOSS_MISMATCH, 1);
	take_block(flow, block, false);
}

static void set_context(struct flow *flow, const struct packet *packet)
{
	if (packet->has_context) {
		flow->query.context = packet->context;
		flow->has_context = true;
		flow->located = false;
		flow->resumed = true;
	}
	if (packet->has_timestamp) {
		flow->query.timestamp = packet->timestamp;
		flow->query.has_timestamp = true;
		flow->located &= flow->query.lasting;
	}
	if (packet->has_context || packet->has_timestamp)
		flow->query.timestamp_is_now = packet->has_timestamp;
}

static void take_exception(struct flow *flow, const struct packet *packet)
{
	if (!packet->has_address) {
		flow_break(flow);
		return;
	}
	if (packet->at_target) {
		set_context(flow, packet);
		jump(flow, packet->address);
	}
	resolve_return(flow);
	/*
	 * With no target, what the code has as an indirect branch was none. Like
	 * OpenCSD, go on behind it; the step counts the contradiction.
	 */
	if (pc_is_awaited(flow->cursor.pc)) {
		decoder_step(flow->decoder, STEP_ASTRAY);
		jump(flow, (packet->address & ADDRESS_T32) ? PC_UNKNOWN : flow->cursor.pc & ~3ULL);
	}
	if (pc_is_known(flow->cursor.pc) && locate(flow))
		run_up_to(flow, packet->address);

	if (!flow->query.context.el)
		flow->user_return = packet->address;
	if (!packet->at_target)
		set_context(flow, packet);
	jump(flow, packet->address);
}

/* Every branch before the one at @address was not taken. */
static void take_source(struct flow *flow, u64 address)
{
	resolve_return(flow);
	if (!pc_is_known(flow->cursor.pc))
		jump(flow, address);
	if (!locate(flow)) {
		lose_place(flow);
		return;
	}
	if (distance_to(flow, address) >= BLOCK_MAX_BYTES) {
		decoder_step(flow->decoder, STEP_ASTRAY);
		jump(flow, address);
	}
	take_block(flow, block_at_pc(flow, distance_to(flow, address) + 1), true);
}

/*
 * A Q element gives only the number of instructions before @address. That fixes
 * their path if no branch comes before the last. Returns its block, or 0.
 */
static u32 find_q_block(struct flow *flow, u64 address)
{
	const struct blocks *blocks = &flow->decoder->blocks;
	u32 block, instructions;
	u64 distance;

	if (!flow->q_count || !pc_is_known(flow->cursor.pc) || !locate(flow))
		return 0;
	block = block_at_pc(flow, 0);
	instructions = blocks->ranges[block].instructions;
	distance = distance_to(flow, address);
	if (instructions > flow->q_count && distance <= BLOCK_MAX_BYTES)
		block = block_at_pc(flow, distance);
	return blocks->ranges[block].instructions == flow->q_count ? block : 0;
}

static void finish_q(struct flow *flow, u64 address)
{
	const struct blocks *blocks = &flow->decoder->blocks;
	u32 block = find_q_block(flow, address);

	if (!block) {
		flow_break(flow);
		return;
	}
	flow->q_pending = false;
	take_block(flow, block,
		   blocks->links[block].exit[0] != address || !blocks->ranges[block].conditional);
}

static void take_target(struct flow *flow, const struct packet *packet)
{
	if (packet->has_address && flow->q_pending)
		finish_q(flow, packet->address);
	set_context(flow, packet);
	if (packet->has_address)
		jump(flow, packet->address);
}

/* Start again, knowing nothing. */
void flow_reset(struct flow *flow)
{
	*flow = (struct flow){
		.decoder = flow->decoder,
		.config = flow->config,
		.locator = flow->locator,
		.cursor.pc = PC_UNKNOWN,
		.user_return = PC_UNKNOWN,
	};
}

/* Drop all that refers to the caches, which may have been cleared. */
void flow_revalidate(struct flow *flow)
{
	flow->cursor.from = 0;
	flow->awaited_call.from = 0;
	for (size_t i = 0; i < RETURN_STACK_SIZE; i++)
		flow->returns[i].from = 0;
	if (flow->located)
		blocks_tag(&flow->decoder->blocks, &flow->view);
}

/* Instructions may have run that the trace does not show. */
void flow_break(struct flow *flow)
{
	losses_add(flow->decoder->losses, LOSS_Q, flow->q_pending);
	flow->q_pending = false;
	if (flow->cursor.pc != PC_UNKNOWN)
		decoder_step(flow->decoder, STEP_GAP);
	lose_place(flow);
}

void flow_execute(struct flow *flow, const struct packet *packet)
{
	/* Only an address can end a Q element. */
	if (flow->q_pending && (packet->atoms.count || packet->type >= PACKET_EXCEPTION))
		flow_break(flow);

	switch (packet->type) {
	case PACKET_ATOMS:
		follow_atoms(flow, packet->atoms);
		break;
	case PACKET_Q:
		resolve_return(flow);
		flow->q_pending = true;
		flow->q_count = packet->count;
		take_target(flow, packet);
		break;
	case PACKET_TARGET:
	case PACKET_TIMESTAMP:
		take_target(flow, packet);
		break;
	case PACKET_TRANSACTION_FAIL:
		losses_add(flow->decoder->losses, LOSS_TRANSACTION, 1);
		take_exception(flow, packet);
		break;
	case PACKET_EXCEPTION:
		take_exception(flow, packet);
		break;
	case PACKET_SOURCE:
		take_source(flow, packet->address);
		break;
	case PACKET_TRACE_ON:
		flow_break(flow);
		flow->located = false;
		flow->resumed = true;
		flow->query.timestamp_is_now = false;
		break;
	case PACKET_TRACE_INFO:
		forget_returns(flow);
		break;
	default:
		break;
	}
}

/*
 * Execute the atoms and addresses from @at straight from their bytes, up to a
 * packet of another kind or one at or past @limit. Returns that packet.
 */
const u8 *flow_follow(struct flow *flow, struct packet_parser *parser, const u8 *at,
		      const u8 *limit)
{
	for (size_t size = 1; size && at < limit; at += size) {
		if (packet_is_atoms(*at)) {
			follow_atoms(flow, packet_atoms(*at));
			size = 1;
			continue;
		}
		size = packet_address_size(*at, at + 1);
		if (size)
			jump(flow, packet_take_address(&parser->history, *at, at + 1));
		else
			size = flow->query.lasting ? packet_skip_timing(parser, at) : 0;
	}
	return at;
}
