/* SPDX-License-Identifier: GPL-2.0 */
/* Durations in a fixed space: each power of two is cut into equal buckets. */
#ifndef _MESSAGES_HISTOGRAM_H
#define _MESSAGES_HISTOGRAM_H

#include <armscope/base.h>

#define HISTOGRAM_STEP_BITS	7
#define HISTOGRAM_BUCKETS	((32 - HISTOGRAM_STEP_BITS + 1) << HISTOGRAM_STEP_BITS)

/* Starts as all zero. */
struct histogram {
	u64 count;
	u64 sum;
	u32 least_inverted;
	u32 most;
	u64 buckets[HISTOGRAM_BUCKETS];
};

static inline unsigned int histogram_bucket(u32 value)
{
	unsigned int shift = 31 - HISTOGRAM_STEP_BITS -
			     __builtin_clz(value | 1U << HISTOGRAM_STEP_BITS);

	return (shift << HISTOGRAM_STEP_BITS) + (value >> shift);
}

static inline void histogram_add(struct histogram *histogram, u32 value)
{
	histogram->count++;
	histogram->sum += value;
	histogram->buckets[histogram_bucket(value)]++;
	if (value > histogram->most)
		histogram->most = value;
	if (~value > histogram->least_inverted)
		histogram->least_inverted = ~value;
}

static inline u32 histogram_least(const struct histogram *histogram)
{
	return ~histogram->least_inverted;
}

u32 histogram_percentile(const struct histogram *histogram, unsigned int permille);
u64 histogram_octave(const struct histogram *histogram, unsigned int bits);

#endif /* _MESSAGES_HISTOGRAM_H */
