// SPDX-License-Identifier: GPL-2.0
/* revere-bench [costs|qos]: for a guest with one CPU, --icount and iomem=relaxed. */

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "revere-bench/bench.h"

static const void *registers;

u64 read_register(unsigned int offset)
{
	return __atomic_load_n((const u64 *)(registers + offset), __ATOMIC_RELAXED);
}

void open_sessions(struct revere_session **sessions, unsigned int count, unsigned int size,
		   unsigned int slots)
{
	struct revere_session_config config = {
		.device = DEVICE,
		.accelerators = "inverter",
		.message_size = size,
		.slots = slots,
	};

	for (unsigned int i = 0; i < count; i++)
		check(revere_session_open(&config, &sessions[i]));
}

void close_sessions(struct revere_session **sessions, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		revere_session_close(sessions[i]);
}

int main(int argc, char **argv)
{
	int fd = open("/sys/class/revere/" DEVICE "/device/resource0", O_RDONLY);

	registers = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	if (registers == MAP_FAILED)
		err(1, "BAR0");
	setlinebuf(stdout);
	if (argc < 2 || strcmp(argv[1], "qos"))
		measure_costs();
	if (argc < 2 || strcmp(argv[1], "costs"))
		measure_qos();
	return 0;
}
