/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_SYSFS_H
#define _REVERE_SYSFS_H

#include "function.h"

int revere_sysfs_prepare(struct revere_function *fn);

#endif /* _REVERE_SYSFS_H */
