/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _MESSAGES_WRITER_H
#define _MESSAGES_WRITER_H

#include <stdio.h>

#include "format.h"

int messages_write_header(FILE *file);
int messages_write_chunk(FILE *file, enum messages_chunk_type type, unsigned int device,
			 const void *payload, size_t size);

#endif /* _MESSAGES_WRITER_H */
