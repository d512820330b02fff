// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util.h"

#define HUGE_PAGE_SIZE	(2U << 20)
#define MAX_LINKS	40	/* as in the kernel */

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size)		((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size)	((void)(start), (void)(size))
#endif

void *array_add_bytes(void *array, size_t *count, size_t size)
{
	size_t used = (*count)++;
	char *items;

	/* The capacity need not be stored: it is the next power of two. */
	memcpy(&items, array, sizeof(items));
	if (!(used & (used - 1))) {
		items = xrealloc(items, (used ? 2 * used : 1) * size);
		memcpy(array, &items, sizeof(items));
	}
	return memset(items + used * size, 0, size);
}

/* Like qsort(), but an empty array may be NULL. */
void array_sort(void *array, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count)
		qsort(array, count, size, compare);
}

/* In an array sorted by its elements' leading u64, count those up to and including @key. */
size_t array_rank(const void *array, size_t count, size_t size, u64 key)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (*(const u64 *)((const char *)array + middle * size) <= key)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/*
 * Reserve zeroed memory for a table at its greatest @size, and as much as
 * @below under it for one that grows downwards; only what is touched costs
 * anything. Ask for @huge pages if it is likely to reach some 100 KiB: one of
 * those is quicker to get than so many small ones.
 */
void *table_map(struct tables *tables, size_t below, size_t size, bool huge)
{
	size_t total = below + size + 3 * HUGE_PAGE_SIZE;
	u8 *area = mmap(NULL, total, PROT_READ | PROT_WRITE,
			MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (area == MAP_FAILED)
		xmalloc_failed(total);
	*array_add(&tables->areas, &tables->count) = (struct iovec){ area, total };
	madvise(area, total, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
	area += below;
	return area + -(uintptr_t)area % HUGE_PAGE_SIZE + (below ? HUGE_PAGE_SIZE / 4 : 0);
}

void tables_unmap(struct tables *tables)
{
	for (size_t i = 0; i < tables->count; i++)
		munmap(tables->areas[i].iov_base, tables->areas[i].iov_len);
	free(tables->areas);
}

/* Take over @item, which came from malloc(). */
void *pool_adopt(struct pool *pool, void *item)
{
	*array_add(&pool->items, &pool->count) = item;
	return item;
}

void *pool_alloc(struct pool *pool, size_t size)
{
	return pool_adopt(pool, xcalloc(1, size));
}

char *pool_printf(struct pool *pool, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return pool_adopt(pool, text);
}

void pool_free(struct pool *pool)
{
	for (size_t i = 0; i < pool->count; i++)
		free(pool->items[i]);
	free(pool->items);
	*pool = (struct pool){};
}

static const char *map_descriptor(struct file *file, int fd)
{
	struct stat status;
	void *data;

	if (fstat(fd, &status))
		return strerror(errno);
	if (!S_ISREG(status.st_mode))
		return "not a regular file";
	if (!status.st_size)
		return NULL;
	data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED)
		return strerror(errno);
	*file = (struct file){ data, status.st_size };
	/* Let tests see a read past the end, although the rest of the page is mapped. */
	ASAN_POISON_MEMORY_REGION(file->data + file->size, -file->size % getpagesize());
	return NULL;
}

/* Returns NULL, or why the file cannot be read. */
const char *file_map(struct file *file, const char *path)
{
	const char *problem;
	struct stat status;
	int fd;

	*file = (struct file){};
	/* Recordings name devices too, and merely opening one can have effects. */
	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return "not a regular file";
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return strerror(errno);
	problem = map_descriptor(file, fd);
	close(fd);
	return problem;
}

void file_unmap(struct file *file)
{
	if (file->data) {
		ASAN_UNPOISON_MEMORY_REGION(file->data + file->size, -file->size % getpagesize());
		munmap((void *)file->data, file->size);
	}
	*file = (struct file){};
}

/*
 * Follow the links in @name as if @root were "/". Returns a path to free(), or
 * NULL for a loop. openat2() does the same, but only since Linux 5.6.
 */
char *resolve_in_root(const char *root, const char *name)
{
	char *path = xstrdup(root), *names = xstrdup(name), *rest = names, *part;
	size_t root_length = strlen(root);
	int links = 0;

	while (links <= MAX_LINKS && (part = strtok_r(rest, "/", &rest))) {
		char target[PATH_MAX];
		ssize_t length;

		if (!strcmp(part, "..") && path[root_length])
			*strrchr(path, '/') = '\0';
		if (!strcmp(part, "..") || !strcmp(part, "."))
			continue;
		path = reconcat(path, path, "/", part, NULL);
		length = readlink(path, target, sizeof(target) - 1);
		if (length < 0)
			continue;
		target[length] = '\0';
		*(target[0] == '/' ? path + root_length : strrchr(path, '/')) = '\0';
		names = reconcat(names, target, "/", rest, NULL);
		rest = names;
		links++;
	}
	free(names);
	if (links <= MAX_LINKS)
		return path;
	free(path);
	return NULL;
}

/* Returns false, for the caller to pass on. */
bool set_error(struct armscope_error *error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(error->message, sizeof(error->message), format, args);
	va_end(args);
	return false;
}
