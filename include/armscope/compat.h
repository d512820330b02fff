/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the kernels that the modules build on. Kbuild detects which is which. */
#ifndef _ARMSCOPE_COMPAT_H
#define _ARMSCOPE_COMPAT_H

#include <linux/perf_event.h>

static inline int compat_perf_allow_kernel(struct perf_event_attr *attr)
{
#ifdef PERF_ALLOW_KERNEL_TAKES_ATTR
	return perf_allow_kernel(attr);
#else
	return perf_allow_kernel();
#endif
}

#endif /* _ARMSCOPE_COMPAT_H */
