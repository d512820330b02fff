// SPDX-License-Identifier: GPL-2.0
/* armscope messages dump */
#include <messages/clock.h>

#include "messages.h"
#include "text.h"

#define BYTES_PER_LINE	32

static void print_socket(const struct revere_socket *socket)
{
	printf("f%u.%s%u.%u", socket->function,
	       socket->flags & REVERE_SOCKET_HARDWARE ? "hw" : "sw", socket->ami, socket->ams);
}

static void print_body(const u8 *body, size_t size)
{
	static const char digits[] = "0123456789abcdef";

	for (size_t i = 0; i < size; i++) {
		if (i % BYTES_PER_LINE == 0)
			printf("\n\t%04zx:", i);
		if (i % 4 == 0)
			putchar_unlocked(' ');
		putchar_unlocked(digits[body[i] >> 4]);
		putchar_unlocked(digits[body[i] & 15]);
	}
}

static void print_message(const struct revere_record *record)
{
	const struct revere_message_record *message = (const void *)record;
	struct messages_timing timing = messages_timing(record);
	size_t size;
	const u8 *body = messages_body(record, &size);

	printf(" message asn %u ", record->asn);
	print_socket(&message->source);
	fputs(" -> ", stdout);
	print_socket(&message->destination);
	printf(" %u bytes", message->length);
	if (timing.latency)
		printf(" latency %u ns", timing.latency);
	if (timing.stall)
		printf(" stalled %u ns", timing.stall);
	print_body(body, size);
}

static void dump_record(const struct recording *recording, unsigned int device,
			const struct revere_record *record, const struct messages_path *path)
{
	printf("%llu.%09llu ", record->time / NSEC_PER_SEC, record->time % NSEC_PER_SEC);
	print_text(stdout, recording->reader->devices[device].name);
	switch (record->type) {
	case REVERE_RECORD_MESSAGE:
		print_message(record);
		break;
	case REVERE_RECORD_PATH:
		printf(" path asn %u ", record->asn);
		print_text(stdout, name_path(path).text);
		break;
	case REVERE_RECORD_LOST:
		printf(" lost %llu messages", ((const struct revere_lost_record *)record)->count);
		break;
	default:
		printf(" unknown type %u", record->type);
	}
	putchar('\n');
}

int messages_dump(int argc, char **argv)
{
	struct recording recording = {};
	int status = open_recording(argc, argv, &recording);

	if (status >= 0)
		return status;
	visit_records(&recording, dump_record);
	return close_recording(&recording);
}
