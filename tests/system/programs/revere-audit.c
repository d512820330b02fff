// SPDX-License-Identifier: GPL-2.0
/*
 * revere-audit <FILE: checks a recording of revere-invert, with bodies. Each path
 * must have every message once, in order, with the payload that was sent or its
 * inverse. Prints "DEVICE MESSAGES BYTES" for each device.
 */

#include <err.h>

#include <messages/paths.h>

static u64 messages[MESSAGES_MAX_DEVICES], bytes[MESSAGES_MAX_DEVICES];

static void audit(struct messages_path *path, const struct revere_message_detail *detail)
{
	u64 inversion = path->description.hop ? ~0ULL : 0;
	size_t size;
	const u64 *body = messages_body(&detail->message.header, &size);

	if (!path->described || size != detail->message.length)
		errx(1, "a message lacks its path or its body");
	if (detail->sequence != path->messages)
		errx(1, "message %llu is where %llu should be", detail->sequence, path->messages);
	for (size_t word = 0; word < size / sizeof(*body); word++) {
		if ((body[word] ^ inversion) != (path->messages << 32 | word) * 0x9e3779b97f4a7c15)
			errx(1, "message %llu is wrong in word %zu", path->messages, word);
	}
	path->messages++;
	messages[path->device]++;
	bytes[path->device] += size;
}

int main(void)
{
	struct messages_reader *reader = messages_reader_new(stdin);
	struct messages_paths paths = { .reader = reader, .forgetful = true };
	struct messages_block block;

	while (messages_read(reader, &block) > 0) {
		const struct revere_record *record;

		for (record = block.start; record != block.end; record = messages_next(record)) {
			struct messages_path *path;

			if (messages_paths_select(&paths, block.device, record, &path) > 0 &&
			    record->type == REVERE_RECORD_MESSAGE)
				audit(path, (const void *)record);
		}
	}
	if (reader->error[0])
		errx(1, "%s", reader->error);
	if (paths.lost)
		errx(1, "%llu records were lost", paths.lost);
	for (unsigned int i = 0; i < reader->device_count; i++)
		printf("%s %llu %llu\n", reader->devices[i].name, messages[i], bytes[i]);
	return 0;
}
