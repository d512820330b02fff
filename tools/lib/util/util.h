/* SPDX-License-Identifier: GPL-2.0 */
/* Memory, files and errors, for the library's own use. */
#ifndef ARMSCOPE_UTIL_H
#define ARMSCOPE_UTIL_H

#include <endian.h>
#include <stdlib.h>
#include <sys/uio.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/libiberty.h>

#include <libarmscope.h>

#define likely(condition)	__builtin_expect(!!(condition), 1)
#define unlikely(condition)	__builtin_expect(!!(condition), 0)
#define noinline		__attribute__((__noinline__))

static inline u64 min_u64(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline u64 max_u64(u64 a, u64 b)
{
	return a > b ? a : b;
}

static inline int compare_u64(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static inline u16 load_le16(const u8 *bytes)
{
	return bytes[0] | bytes[1] << 8;
}

static inline u32 load_le32(const u8 *bytes)
{
	u32 value;

	memcpy(&value, bytes, sizeof(value));
	return le32toh(value);
}

static inline u64 load_le64(const u8 *bytes)
{
	u64 value;

	memcpy(&value, bytes, sizeof(value));
	return le64toh(value);
}

/*
 * A growing array is a pointer and a count, both zero at first. This adds a
 * zeroed element and returns it; the others may move.
 */
#define array_add(array, count) ({						\
	__auto_type array_ = (array);					\
	(typeof(*array_))array_add_bytes(array_, count, sizeof(**array_));	\
})
void *array_add_bytes(void *array, size_t *count, size_t size);

void array_sort(void *array, size_t count, size_t size, int (*compare)(const void *, const void *));
size_t array_rank(const void *array, size_t count, size_t size, u64 key);

/* Large tables that are all unmapped together. */
struct tables {
	struct iovec *areas;
	size_t count;
};

void *table_map(struct tables *tables, size_t below, size_t size, bool huge);
void tables_unmap(struct tables *tables);

/* Zeroed allocations that are all freed together. */
struct pool {
	void **items;
	size_t count;
};

void *pool_adopt(struct pool *pool, void *item);
void *pool_alloc(struct pool *pool, size_t size);
char *pool_printf(struct pool *pool, const char *format, ...) __printf(2, 3);
void pool_free(struct pool *pool);

struct file {
	const u8 *data;
	size_t size;
};

const char *file_map(struct file *file, const char *path);
void file_unmap(struct file *file);
char *resolve_in_root(const char *root, const char *name);

/* Do @size bytes at @offset lie within @total? */
static inline bool within(u64 offset, u64 size, u64 total)
{
	return offset <= total && size <= total - offset;
}

bool set_error(struct armscope_error *error, const char *format, ...) __printf(2, 3);

#endif /* ARMSCOPE_UTIL_H */
