// SPDX-License-Identifier: GPL-2.0
/* messages-file RECORDS PATHS: writes a made-up recording to standard output. */

#include <err.h>
#include <stdlib.h>

#include <messages/writer.h>

#define CHUNK_RECORDS	(MESSAGES_MAX_PAYLOAD / sizeof(struct revere_message_record))

static void put(enum messages_chunk_type type, const void *payload, size_t size)
{
	if (messages_write_chunk(stdout, type, 0, payload, size))
		err(1, "write");
}

int main(int argc, char **argv)
{
	static struct revere_message_record chunk[CHUNK_RECORDS];
	struct messages_device device = { .name = "revere0" };
	u64 records, paths;

	if (argc != 3)
		errx(2, "usage: messages-file RECORDS PATHS");
	records = strtoull(argv[1], NULL, 10);
	paths = strtoull(argv[2], NULL, 10) ?: 1;

	if (messages_write_header(stdout))
		err(1, "write");
	put(MESSAGES_CHUNK_DEVICE, &device, sizeof(device));
	for (u64 n = 0; n < records; n++) {
		size_t filled = n % CHUNK_RECORDS + 1;
		u32 asn = 1 + random() % paths;

		chunk[filled - 1] = (struct revere_message_record){
			.header = { REVERE_RECORD_MESSAGE, sizeof(*chunk), asn, n },
			.length = 64,
		};
		if (filled == CHUNK_RECORDS || n == records - 1)
			put(MESSAGES_CHUNK_RECORDS, chunk, filled * sizeof(*chunk));
	}
	put(MESSAGES_CHUNK_END, NULL, 0);
	return 0;
}
