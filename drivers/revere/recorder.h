/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_RECORDER_H
#define _REVERE_RECORDER_H

#include "trace.h"

void revere_recorder_make_room(struct revere_trace *trace, u32 size);
void revere_recorder_unload(struct revere_trace *trace);
void revere_recorder_free(struct revere_trace *trace);

#endif /* _REVERE_RECORDER_H */
