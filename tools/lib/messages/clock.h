/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _MESSAGES_CLOCK_H
#define _MESSAGES_CLOCK_H

#include "format.h"

#define NSEC_PER_SEC	1000000000ULL

u64 messages_now(void);
int messages_compare_clocks(struct messages_clock *clock);

#endif /* _MESSAGES_CLOCK_H */
