/* SPDX-License-Identifier: GPL-2.0 */
/* An .ini file of a snapshot, as a list of its settings. */
#ifndef ARMSCOPE_INI_FILE_H
#define ARMSCOPE_INI_FILE_H

#include "util/util.h"

struct setting {
	const char *section;
	const char *name;	/* a register's is without its "(id:...)" */
	const char *value;
	int line;
};

struct ini_file {
	const char *path;
	struct setting *settings;
	size_t count;
};

bool ini_file_read(struct ini_file *ini, struct pool *pool, const char *path,
		   struct armscope_error *error);
const struct setting *ini_file_find(const struct ini_file *ini, const char *section,
				    const char *name);
const struct setting *ini_file_need(const struct ini_file *ini, const char *section,
				    const char *name, struct armscope_error *error);
bool ini_file_number(const struct ini_file *ini, const struct setting *setting, u64 *number,
		     struct armscope_error *error);

#endif /* ARMSCOPE_INI_FILE_H */
