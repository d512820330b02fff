// SPDX-License-Identifier: GPL-2.0
/* An example of librevere: send messages through the inverter and check each reply. */

#include <err.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <librevere.h>

#define TIMEOUT_MS	10000

static const char usage[] =
	"usage: revere-invert [-d DEVICE] [-n MESSAGES] [-s BYTES] [-b BATCH]\n"
	"Sends MESSAGES (1000) of BYTES (64) through the inverter of DEVICE (the first),\n"
	"BATCH (64) at a time, and checks the replies.\n";

static struct revere_session_config config = { .accelerators = "inverter", .message_size = 64 };
static unsigned int total = 1000, batch = 64;
static unsigned int sent, received;

static int check(int ret)
{
	if (ret < 0)
		errx(1, "%s", revere_strerror(ret));
	return ret;
}

static uint64_t pattern(uint64_t message, unsigned int word)
{
	return (message << 32 | word) * 0x9e3779b97f4a7c15;
}

static int send_batch(struct revere_session *session)
{
	int count = check(revere_tx_reserve(session, total - sent < batch ? total - sent : batch));

	for (int i = 0; i < count; i++, sent++) {
		uint64_t *message = revere_tx_slot(session, i);

		for (unsigned int word = 0; word < config.message_size / 8; word++)
			message[word] = pattern(sent, word);
	}
	if (count)
		revere_tx_submit(session, count);
	return count;
}

static int receive_batch(struct revere_session *session)
{
	int count = check(revere_rx_peek(session, batch));

	for (int i = 0; i < count; i++, received++) {
		const uint64_t *reply = revere_rx_slot(session, i);

		for (unsigned int word = 0; word < config.message_size / 8; word++) {
			if (reply[word] != ~pattern(received, word))
				errx(1, "reply %u is wrong at byte %u", received, word * 8);
		}
	}
	if (count)
		revere_rx_release(session, count);
	return count;
}

static unsigned int parse_count(int option)
{
	char *end;
	long long value = strtoll(optarg, &end, 10);

	if (*end || value < 1 || value > UINT_MAX)
		errx(2, "-%c takes a number from 1 to %u", option, UINT_MAX);
	return value;
}

static void parse_options(int argc, char **argv)
{
	int option;

	while ((option = getopt(argc, argv, "d:n:s:b:h")) != -1) {
		if (option == 'd')
			config.device = optarg;
		else if (option == 'n')
			total = parse_count(option);
		else if (option == 's')
			config.message_size = parse_count(option);
		else if (option == 'b')
			batch = parse_count(option);
		else
			break;
	}
	if (option != -1 || optind != argc) {
		fputs(usage, option == 'h' ? stdout : stderr);
		exit(option == 'h' ? 0 : 2);
	}
}

int main(int argc, char **argv)
{
	struct revere_session *session;

	parse_options(argc, argv);
	check(revere_session_open(&config, &session));

	while (received < total) {
		int moved = send_batch(session);

		moved += receive_batch(session);
		/* With nothing to send or no room for it, a reply must be on its way. */
		if (!moved && !check(revere_session_wait(session, POLLIN, TIMEOUT_MS)))
			check(-ETIMEDOUT);
	}

	printf("%u messages of %u bytes came back inverted (out on ASN %u, back on ASN %u)\n",
	       total, config.message_size, revere_session_asn(session, 0),
	       revere_session_asn(session, 1));
	revere_session_close(session);
	return 0;
}
