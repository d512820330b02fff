// SPDX-License-Identifier: GPL-2.0
/*
 * Relates the clock of trace records to the one that perf uses by default. No
 * system call reads that one, so this has the kernel stamp a perf record.
 */

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "clock.h"

#define ATTEMPTS	8

/**
 * messages_now() - read the clock of trace records
 *
 * Return: nanoseconds of CLOCK_MONOTONIC_RAW.
 */
u64 messages_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* Setting our own name again makes a record that ends with its time. The quickest is the best. */
static int take_readings(const struct perf_event_mmap_page *page, struct messages_clock *clock)
{
	u64 quickest = ~0ULL, seen = 0;
	char name[16];

	if (prctl(PR_GET_NAME, name))
		return -errno;
	for (int i = 0; i < ATTEMPTS; i++) {
		u64 start = messages_now(), took, head;

		prctl(PR_SET_NAME, name);
		took = messages_now() - start;
		head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
		if (head == seen || head > page->data_size)
			return -ENODATA;
		seen = head;
		if (took < quickest) {
			quickest = took;
			clock->raw = start + took / 2;
			clock->perf = ((const u64 *)((void *)page + page->data_offset + head))[-1];
		}
	}
	return 0;
}

/**
 * messages_compare_clocks() - read both clocks at one moment
 * @clock: the result
 *
 * Return: 0 or a negative errno value.
 */
int messages_compare_clocks(struct messages_clock *clock)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.exclude_kernel = 1,
		.comm = 1,
		.sample_id_all = 1,
	};
	int ret, fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	size_t size = 2 * getpagesize();
	void *page;

	if (fd < 0)
		return -errno;
	page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED) {
		ret = -errno;
	} else {
		ret = take_readings(page, clock);
		munmap(page, size);
	}
	close(fd);
	return ret;
}
