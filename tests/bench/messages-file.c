// SPDX-License-Identifier: GPL-2.0
/*
 * messages-file RECORDS SESSIONS: writes a made-up recording to standard output.
 * Its messages go in and out of an accelerator, with sessions and times at random.
 */

#include <err.h>
#include <stdlib.h>

#include <messages/writer.h>

#define CHUNK_RECORDS	(MESSAGES_MAX_PAYLOAD / sizeof(struct revere_message_detail))

static void put(enum messages_chunk_type type, const void *payload, size_t size)
{
	if (messages_write_chunk(stdout, type, 0, payload, size))
		err(1, "write");
}

static void put_path(u32 session, u32 hop)
{
	struct revere_path_record path = {
		.header = { REVERE_RECORD_PATH, sizeof(path), 1 + 2 * session + hop, 0 },
		.pid = 1,
		.flags = hop ? REVERE_PATH_FROM_ACCELERATOR : REVERE_PATH_TO_ACCELERATOR,
		.session = 1 + session,
		.hop = hop,
	};

	stpcpy(path.source, hop ? "inverter" : "app");
	stpcpy(path.destination, hop ? "app" : "inverter");
	put(MESSAGES_CHUNK_RECORDS, &path, sizeof(path));
}

int main(int argc, char **argv)
{
	static struct revere_message_detail chunk[CHUNK_RECORDS];
	struct messages_device device = { .name = "revere0" };
	u64 records, paths;

	if (argc != 3)
		errx(2, "usage: messages-file RECORDS SESSIONS");
	records = strtoull(argv[1], NULL, 10);
	paths = 2 * (strtoull(argv[2], NULL, 10) ?: 1);

	if (messages_write_header(stdout))
		err(1, "write");
	put(MESSAGES_CHUNK_DEVICE, &device, sizeof(device));
	for (u32 path = 0; path < paths; path++)
		put_path(path / 2, path % 2);

	for (u64 n = 0; n < records; n++) {
		size_t filled = n % CHUNK_RECORDS + 1;
		u32 path = random() % paths;

		chunk[filled - 1] = (struct revere_message_detail){
			.message.header = { REVERE_RECORD_MESSAGE, sizeof(*chunk), 1 + path, n },
			.message.length = 64,
			.agent_ns = path % 2 ? 16 + random() % 10000 : 0,
			.stall_ns = random() % 16,
		};
		if (filled == CHUNK_RECORDS || n == records - 1)
			put(MESSAGES_CHUNK_RECORDS, chunk, filled * sizeof(*chunk));
	}
	put(MESSAGES_CHUNK_END, NULL, 0);
	return 0;
}
