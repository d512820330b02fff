// SPDX-License-Identifier: GPL-2.0
/*
 * Each look-up in the path cache gives the PC for the next, so following a run
 * is mostly waiting for memory. But an address packet starts a run afresh. So
 * this first finds many runs, and then takes a path from each in turn, which
 * lets the CPU overlap the waits. Neither loop branches on the length of a
 * run or the form of an address.
 */
#include "runs.h"

#define RING_SIZE	256
#define MAX_ADDRESSES	(RING_SIZE - 2)

/* A load at any bit of the map gives at least this many. */
#define MAP_REACH	56

/* Atom packets are gathered this many at a time. */
#define GATHER_SIZE	16

/* What is left of a run, in decoder->atoms. */
struct run {
	u64 pc;
	u64 progress;
};

/* One addition moves all of these on by a path. */
#define RUN_OFFSET	GENMASK_ULL(15, 0)
#define RUN_PLACE	GENMASK_ULL(31, 16)	/* of the path, in the order of execution */
#define RUN_LEFT	GENMASK_ULL(63, 32)	/* packets, less one; negative when done */
#define RUN_ADVANCE	(PATH_PACKETS + BIT_ULL(16) - PATH_PACKETS * BIT_ULL(32))

struct runs {
	struct run ring[RING_SIZE];
	u32 count;
	u32 nr_paths;
	bool ends_with_atoms;
	bool full;
};

/* Map the bytes that end a run. So does @limit, since packets after it may not be whole. */
void runs_prepare(struct decoder *decoder, const u8 *slice, size_t limit)
{
	for (size_t i = 0; i <= limit / 8; i++)
		decoder->non_atoms[i] = packet_non_atoms(slice + 8 * i);
	decoder->non_atoms[limit / 8] |= BIT(limit % 8);
}

static inline u64 map_from(const u8 *non_atoms, size_t at)
{
	return load_le64(non_atoms + at / 8) >> at % 8;
}

static size_t end_of_run(const u8 *non_atoms, size_t at)
{
	u64 bits;

	while (!(bits = map_from(non_atoms, at)))
		at += MAP_REACH;
	return at + __builtin_ctzll(bits);
}

static inline void gather(u8 *to, const u8 *from, size_t size)
{
	size_t done = 0;

	do {
		memcpy(to + done, from + done, GATHER_SIZE);
		done += GATHER_SIZE;
	} while (unlikely(done < size));
}

/* Give @run its atoms. Returns the place for the next run, which is the same if it has none. */
static inline struct run *close_run(struct run *run, u64 *nr_paths, size_t start, size_t end)
{
	run->progress = start | *nr_paths << 16 | (end - start - 1) << 32;
	*nr_paths += (u32)(end - start + PATH_PACKETS - 1) / PATH_PACKETS;
	return run + (end != start);
}

/* Gathering the atoms rejoins runs that timestamps and cycle counts have cut. */
static noinline size_t find_runs(struct runs *runs, struct flow *flow, struct packet_parser *parser,
				 const u8 *slice, size_t at, size_t limit)
{
	/* The history grows downwards, so that no entry has to move. */
	u64 addresses[MAX_ADDRESSES + ETE_ADDRESS_HISTORY], *recent = addresses + MAX_ADDRESSES;
	struct decoder *decoder = flow->decoder;
	size_t start = 0, gathered = 0, end = end_of_run(decoder->non_atoms, at);
	struct run *run = runs->ring;
	u64 nr_paths = 0;

	memcpy(recent, &parser->history, sizeof(parser->history));
	run->pc = flow->cursor.pc;
	for (;;) {
		/* Loaded before the size is known, because each turn waits for @end. */
		u64 ahead = map_from(decoder->non_atoms, end);
		size_t size = packet_address_size(slice[end], slice + end + 1);
		u64 pc = packet_address(recent, slice[end], slice + end + 1);

		gather(decoder->atoms + gathered, slice + at, end - at);
		gathered += end - at;
		if (likely(size)) {
			*--recent = pc;
			run = close_run(run, &nr_paths, start, gathered);
			run->pc = pc;
			start = gathered;
		} else if (flow->query.lasting) {
			size = packet_skip_timing(parser, slice + end);
		}
		at = end + size;
		if (unlikely(!size || at >= limit || recent == addresses))
			break;
		ahead >>= size;
		end = likely(ahead) ? at + __builtin_ctzll(ahead) :
				      end_of_run(decoder->non_atoms, at);
	}
	flow->cursor = (struct cursor){ .pc = run->pc };
	runs->count = close_run(run, &nr_paths, start, gathered) - runs->ring;
	runs->nr_paths = nr_paths;
	runs->ends_with_atoms = gathered != start;
	runs->full = recent == addresses;
	memcpy(&parser->history, recent, sizeof(parser->history));
	return at;
}

/* Count the paths of all the runs, and list them in decoder->order. */
static noinline void find_paths(struct decoder *decoder, const struct view *view,
				struct runs *runs)
{
	static const u64 masks[] = { 0xff, 0xffff, 0xffffff, 0xffffffff, PATH_KEY_PACKETS };
	u32 tail = runs->count, total = runs->nr_paths;
	struct paths paths = decoder->paths;
	u64 tag = FIELD_PREP(PATH_KEY_TAG, view->tag);

	_Static_assert(ARRAY_SIZE(masks) == PATH_PACKETS, "one mask for each length");
	for (u32 head = 0; head < total; head++) {
		struct run run = runs->ring[head % RING_SIZE];
		u64 packets = load_le64(decoder->atoms + FIELD_GET(RUN_OFFSET, run.progress));
		u64 left = min_u64(FIELD_GET(RUN_LEFT, run.progress), PATH_PACKETS - 1);
		u64 key = (packets & masks[left]) | tag;
		struct path *path = paths_guess(&paths, run.pc, key);

		if (unlikely(path->pc != run.pc || path->key != key)) {
			path = paths_find(&decoder->paths, &decoder->blocks, view, run.pc, key);
			paths.index = decoder->paths.index;
		}
		decoder->order[FIELD_GET(RUN_PLACE, run.progress)] = path;

		/* The rest goes to the back of the queue, and stays there unless it is empty. */
		run.progress += RUN_ADVANCE;
		runs->ring[tail % RING_SIZE] = (struct run){ path->next_pc, run.progress };
		tail += (s64)run.progress >= 0;
	}

	/* In the loop above, loads could have to wait for the addresses of these stores. */
	for (u32 i = 0; i < total; i++)
		decoder->order[i]->hits++;
}

static void copy_steps(struct decoder *decoder, u32 nr_paths)
{
	const u32 *steps = decoder->paths.steps;
	size_t used = decoder->nr_steps;

	for (u32 i = 0; i < nr_paths; i++) {
		const struct path *path = decoder->order[i];
		const u32 *from = steps + path->first_step;
		size_t count = path->nr_steps, done = 0;

		/* A fixed size needs no branch that depends on the length. */
		do {
			memcpy(decoder->steps + used + done, from + done,
			       PATH_COPY_STEPS * sizeof(*from));
			done += PATH_COPY_STEPS;
		} while (unlikely(done < count));

		used += count;
		if (unlikely(used >= BATCH_STEPS)) {
			decoder->nr_steps = used;
			decoder_deliver(decoder);
			used = 0;
		}
	}
	decoder->nr_steps = used;
}

/*
 * Decode from offset @at of the prepared @slice, up to a packet of another kind
 * or one at or past @limit. Returns that packet's offset.
 */
size_t runs_follow(struct flow *flow, struct packet_parser *parser, const u8 *slice, size_t at,
		   size_t limit)
{
	struct decoder *decoder = flow->decoder;
	struct runs runs;

	do {
		at = find_runs(&runs, flow, parser, slice, at, limit);
		find_paths(decoder, &flow->view, &runs);
		if (decoder->sink.ordered)
			copy_steps(decoder, runs.nr_paths);
		if (runs.ends_with_atoms)
			flow->cursor.pc = decoder->order[runs.nr_paths - 1]->next_pc;
	} while (runs.full && at < limit);
	return at;
}
