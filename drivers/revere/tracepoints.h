/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_TRACEPOINTS_H
#define _REVERE_TRACEPOINTS_H

#include "function.h"

int revere_tracepoints_enable(void);
void revere_tracepoints_disable(void);
void revere_tracepoints_add(struct revere_function *fn);
void revere_tracepoints_remove(struct revere_function *fn);
void revere_tracepoints_emit(struct revere_function *fn, u64 index, u64 end);

#endif /* _REVERE_TRACEPOINTS_H */
