/* SPDX-License-Identifier: GPL-2.0 */
#ifndef REVERE_BENCH_H
#define REVERE_BENCH_H

#include <err.h>

#include <armscope/base.h>
#include <librevere.h>

#define DEVICE		"revere0"
#define MAX_SESSIONS	256

static inline int check(int ret)
{
	if (ret < 0)
		errx(1, "%s", revere_strerror(ret));
	return ret;
}

u64 read_register(unsigned int offset);
void open_sessions(struct revere_session **sessions, unsigned int count, unsigned int size,
		   unsigned int slots);
void close_sessions(struct revere_session **sessions, unsigned int count);

void measure_costs(void);
void measure_qos(void);

#endif /* REVERE_BENCH_H */
