// SPDX-License-Identifier: GPL-2.0

#include "histogram.h"
#include "util/util.h"

static u64 bucket_start(unsigned int bucket)
{
	unsigned int shift = ((bucket >> HISTOGRAM_STEP_BITS) ?: 1) - 1;

	return (u64)(bucket - (shift << HISTOGRAM_STEP_BITS)) << shift;
}

/**
 * histogram_percentile() - find the least value that a share of all do not exceed
 * @histogram: not empty
 * @permille: that share, from 1 to 1000
 *
 * Return: the value, rounded up by less than 1%.
 */
u32 histogram_percentile(const struct histogram *histogram, unsigned int permille)
{
	u64 rank = (histogram->count * permille + 999) / 1000, seen = 0;
	unsigned int bucket = histogram_bucket(histogram_least(histogram));

	while (seen < rank)
		seen += histogram->buckets[bucket++];
	return min_u64(bucket_start(bucket) - 1, histogram->most);
}

/**
 * histogram_octave() - count the values that have a number of binary digits
 * @histogram: the histogram
 * @bits: from 0, for the value 0, to 32
 *
 * Return: the exact count.
 */
u64 histogram_octave(const struct histogram *histogram, unsigned int bits)
{
	unsigned int last = histogram_bucket(BIT_ULL(bits) - 1);
	u64 count = 0;

	for (unsigned int bucket = histogram_bucket(BIT_ULL(bits) / 2); bucket <= last; bucket++)
		count += histogram->buckets[bucket];
	return count;
}
