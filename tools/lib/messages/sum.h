/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _MESSAGES_SUM_H
#define _MESSAGES_SUM_H

#include "paths.h"

void messages_sum(struct messages_paths *paths);

#endif /* _MESSAGES_SUM_H */
