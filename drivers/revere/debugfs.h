/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_DEBUGFS_H
#define _REVERE_DEBUGFS_H

#include "function.h"

void revere_debugfs_init(void);
void revere_debugfs_exit(void);
void revere_debugfs_add(struct revere_function *fn);
void revere_debugfs_remove(struct revere_function *fn);

#endif /* _REVERE_DEBUGFS_H */
