// SPDX-License-Identifier: GPL-2.0
/* What a perf.data says about the trace units: registers, trace IDs and clock. */
#include <armscope/ete_regs.h>

#include "perf.h"

#define AUXTRACE_TYPE_CS_ETM	3
#define AUXTRACE_TYPE_ARM_SPE	4

/* The words of an AUXTRACE_INFO record. A block for each CPU follows. */
enum { INFO_TYPE, INFO_VERSION, INFO_CPUS, INFO_SNAPSHOT, INFO_WORDS };

#define INFO_NEWEST_VERSION	2

/* A block has a magic number, the CPU and, from version 1, how many of these follow. */
enum {
	UNIT_TRCCONFIGR,
	UNIT_TRCTRACEIDR,
	UNIT_TRCIDR0,
	UNIT_TRCIDR1,
	UNIT_TRCIDR2,
	UNIT_TRCIDR8,
	UNIT_TRCAUTHSTATUS,
	UNIT_COMMON_WORDS,
	UNIT_ETMV4_TS_SOURCE = UNIT_COMMON_WORDS,
	UNIT_ETE_TS_SOURCE,
};

#define MAGIC_ETMV3		0x3030303030303030
#define MAGIC_ETMV4		0x4040404040404040
#define MAGIC_ETE		0x5050505050505050
#define TS_SOURCE_VIRTUAL	1

#define HW_ID_TRACE_ID		GENMASK_ULL(6, 0)
#define HW_ID_SINK		GENMASK_ULL(39, 8)
#define HW_ID_MAJOR_VERSION	GENMASK_ULL(63, 60)

/* The words of a TIME_CONV record; an old one ends after CLOCK_ZERO. */
enum { CLOCK_SHIFT, CLOCK_MULT, CLOCK_ZERO, CLOCK_CYCLES, CLOCK_MASK, CLOCK_CAPS, CLOCK_WORDS };

#define CLOCK_CAP_ZERO		GENMASK(7, 0)
#define CLOCK_CAP_SHORT		GENMASK(15, 8)

static const char damaged[] = "the description of the trace units is damaged";

/* Words past the end of the record read as 0. */
static u64 word(const struct perf_record *record, u64 index)
{
	if (index >= record->size / sizeof(u64))
		return 0;
	return load_le64(record->body + index * sizeof(u64));
}

/* Read the block at word @at, and move past it. */
static const char *read_unit(struct perf_input *perf, const struct perf_record *record, u64 *at)
{
	bool counted = word(record, INFO_VERSION);
	u64 magic = word(record, *at), first = *at + 2 + counted;
	u64 count = counted ? word(record, *at + 2) : UNIT_COMMON_WORDS;
	u64 ts_source = magic == MAGIC_ETE ? UNIT_ETE_TS_SOURCE : UNIT_ETMV4_TS_SOURCE;
	const struct unit_registers registers = {
		.trcconfigr = word(record, first + UNIT_TRCCONFIGR),
		.trcidr0 = word(record, first + UNIT_TRCIDR0),
		.trcidr2 = word(record, first + UNIT_TRCIDR2),
		.trcidr8 = word(record, first + UNIT_TRCIDR8),
		.ete = magic == MAGIC_ETE,
	};
	struct perf_unit *unit;

	if (magic == MAGIC_ETMV3)
		return "ETMv3 and PTM trace is not supported, only ETMv4 and ETE";
	if ((magic != MAGIC_ETMV4 && magic != MAGIC_ETE) || count < UNIT_COMMON_WORDS ||
	    !within(first, count, record->size / sizeof(u64)))
		return damaged;

	unit = array_add(&perf->units, &perf->nr_units);
	unit->perf = perf;
	unit->cpu = (u32)word(record, *at + 1);
	unit->trace_id = word(record, first + UNIT_TRCTRACEIDR) % NR_TRACE_IDS;
	unit->virtual_time = count > ts_source &&
			     word(record, first + ts_source) == TS_SOURCE_VIRTUAL;
	if (registers.trcconfigr & (ETE_TRCCONFIGR_VMID | ETE_TRCCONFIGR_VMIDOPT))
		unit->tid_source = TID_IN_VMID;
	else if (registers.trcconfigr & ETE_TRCCONFIGR_CID)
		unit->tid_source = TID_IN_CONTEXT_ID;
	*at = first + count;
	return unit_configure(&unit->config, &registers);
}

static int compare_units(const void *a, const void *b)
{
	return compare_u64(((const struct perf_unit *)a)->cpu, ((const struct perf_unit *)b)->cpu);
}

/* Returns NULL, or why the trace cannot be decoded. */
const char *perf_read_units(struct perf_input *perf, const struct perf_record *record)
{
	u32 type = word(record, INFO_TYPE), count = word(record, INFO_CPUS);
	const char *problem = NULL;
	u64 at = INFO_WORDS;

	if (type == AUXTRACE_TYPE_ARM_SPE)
		return "Arm SPE data is not supported, only CoreSight trace (cs_etm)";
	if (type != AUXTRACE_TYPE_CS_ETM)
		return "the AUX data is not CoreSight trace (cs_etm)";
	if (word(record, INFO_VERSION) > INFO_NEWEST_VERSION)
		return "the trace units are described in a newer format than version 2";
	if (!count || perf->nr_units)
		return damaged;

	while (count-- && !problem)
		problem = read_unit(perf, record, &at);
	array_sort(perf->units, perf->nr_units, sizeof(*perf->units), compare_units);
	return problem;
}

struct perf_unit *perf_unit_of_cpu(const struct perf_input *perf, u32 cpu)
{
	size_t rank = array_rank(perf->units, perf->nr_units, sizeof(*perf->units), cpu);

	return rank && perf->units[rank - 1].cpu == cpu ? &perf->units[rank - 1] : NULL;
}

/* The driver announces the trace ID that it chose, in place of the one perf assumed. */
void perf_read_hw_id(struct perf_input *perf, const struct perf_record *record)
{
	struct perf_unit *unit = perf_unit_of_cpu(perf, record->cpu);
	u64 id = word(record, 0);

	if (!perf_record_has(&perf->file, record, sizeof(id)) || !unit)
		return;
	perf->has_announcements = true;
	unit->announced = !(id & HW_ID_MAJOR_VERSION);
	unit->trace_id = FIELD_GET(HW_ID_TRACE_ID, id);
	unit->sink = FIELD_GET(HW_ID_SINK, id);
}

/* An ID is unique only among the units that share a sink, here that of @cpu. */
struct perf_unit *perf_unit_of_trace_id(const struct perf_input *perf, u8 id, u32 cpu)
{
	const struct perf_unit *own = perf_unit_of_cpu(perf, cpu);
	struct perf_unit *found = NULL;

	for (struct perf_unit *unit = perf->units; unit < perf->units + perf->nr_units; unit++) {
		if (unit->trace_id != id || unit->announced != perf->has_announcements)
			continue;
		if (unit == own)
			return unit;
		if (!own || !own->announced || unit->sink == own->sink)
			found = unit;
	}
	return found;
}

void perf_read_clock(struct perf_input *perf, const struct perf_record *record)
{
	u64 caps = record->size < CLOCK_WORDS * sizeof(u64) ? CLOCK_CAP_ZERO :
							       word(record, CLOCK_CAPS);

	if (!(caps & CLOCK_CAP_ZERO) || word(record, CLOCK_SHIFT) >= 64)
		return;
	perf->clock = (struct perf_clock){
		.shift = word(record, CLOCK_SHIFT),
		.multiplier = word(record, CLOCK_MULT),
		.zero = word(record, CLOCK_ZERO),
		.cycles = word(record, CLOCK_CYCLES),
		.mask = caps & CLOCK_CAP_SHORT ? word(record, CLOCK_MASK) : ~0ULL,
	};
}

/* The formula is that of time_zero in <linux/perf_event.h>. */
bool perf_convert_time(const struct perf_unit *unit, u64 timestamp, u64 *time)
{
	const struct perf_clock *clock = &unit->perf->clock;
	u64 cycles = clock->cycles + ((timestamp - clock->cycles) & clock->mask);
	u64 fraction = cycles & (BIT_ULL(clock->shift) - 1);

	*time = clock->zero + (cycles >> clock->shift) * clock->multiplier +
		(fraction * clock->multiplier >> clock->shift);
	return unit->virtual_time && clock->multiplier && unit->perf->file.all_timed;
}
