/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's integer types and bit-field helpers, for code that is also
 * built outside the kernel: the layouts in this folder, the device models and
 * the tools.
 */
#ifndef _ARMSCOPE_BASE_H
#define _ARMSCOPE_BASE_H

#ifdef __KERNEL__

#include <linux/array_size.h>
#include <linux/bitfield.h>
#include <linux/bits.h>
#include <linux/container_of.h>
#include <linux/string.h>
#include <linux/types.h>

#else

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef unsigned long long u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef long long s64;

/* QEMU brings its own copies of these four. */
#ifndef BIT
#define BIT(nr)			(1UL << (nr))
#endif
#ifndef BIT_ULL
#define BIT_ULL(nr)		(1ULL << (nr))
#endif
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#endif
#ifndef container_of
#define container_of(ptr, type, member) \
	((type *)((char *)(ptr) - offsetof(type, member)))
#endif

#define GENMASK_ULL(high, low)	((~0ULL >> (63 - (high))) & (~0ULL << (low)))
#define GENMASK(high, low)	((unsigned long)GENMASK_ULL(high, low))

#define FIELD_GET(mask, word)	(((word) & (mask)) >> __builtin_ctzll(mask))
#define FIELD_PREP(mask, value)	(((u64)(value) << __builtin_ctzll(mask)) & (mask))
#define FIELD_MAX(mask)		((mask) >> __builtin_ctzll(mask))

#ifndef __packed
#define __packed		__attribute__((__packed__))
#endif
#define __printf(format_arg, first_arg) \
	__attribute__((__format__(__printf__, format_arg, first_arg)))

#endif /* __KERNEL__ */

#endif /* _ARMSCOPE_BASE_H */
