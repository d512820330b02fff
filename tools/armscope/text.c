// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "text.h"
#include "util/util.h"

/* Returns the size of the UTF-8 character at @text, or 0 if it is malformed. */
static size_t decode_utf8(const u8 *text, u32 *character)
{
	static const u32 smallest[] = { [2] = 0x80, 0x800, 0x10000 };
	size_t size = __builtin_clz(~((u32)*text << 24));

	*character = *text & 0xff >> size;
	if (!size)
		return 1;
	if (size == 1 || size > 4)
		return 0;
	for (size_t i = 1; i < size; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*character = *character << 6 | (text[i] & 0x3f);
	}
	if (*character < smallest[size] || *character > 0x10ffff ||
	    (*character >= 0xd800 && *character <= 0xdfff))
		return 0;
	return size;
}

/* Controls, line separators and the marks that reverse the direction of text. */
static bool steers_terminal(u32 character)
{
	return character < 0x20 || (character >= 0x7f && character < 0xa0) ||
	       (character >= 0x2028 && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

static void escape(FILE *out, const char *text, bool for_terminal)
{
	while (*text) {
		u32 character;
		size_t size = decode_utf8((const u8 *)text, &character);

		if (!size || (for_terminal && steers_terminal(character))) {
			fprintf(out, "\\x%02x", (u8)*text++);
		} else {
			while (size--)
				putc_unlocked(*text++, out);
		}
	}
}

/* Print @text with \xNN for each byte that a terminal would not just show. */
void print_text(FILE *out, const char *text)
{
	escape(out, text, true);
}

/* Returns a copy to free(), with \xNN for each byte that is not UTF-8. */
char *valid_utf8(const char *text)
{
	char *copy;
	size_t size;
	FILE *out = open_memstream(&copy, &size);

	if (!out)
		xmalloc_failed(strlen(text));
	escape(out, text, false);
	fclose(out);
	return copy;
}

struct grouped group_digits(u64 number)
{
	struct grouped grouped = {};
	char digits[24], *out = grouped.text;
	int length = sprintf(digits, "%llu", number);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return grouped;
}

/*
 * Returns false if standard output has failed. Call it right after writing: the
 * first such call reports the cause, which later work would take out of errno.
 */
bool flush_output(void)
{
	static bool failed;

	if (!failed && (fflush(stdout) || ferror(stdout))) {
		fprintf(stderr, "armscope: cannot write the output: %s\n", strerror(errno));
		failed = true;
	}
	return !failed;
}
