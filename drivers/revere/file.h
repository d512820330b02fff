/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_FILE_H
#define _REVERE_FILE_H

#include <linux/fs.h>

extern const struct file_operations revere_file_operations;

#endif /* _REVERE_FILE_H */
