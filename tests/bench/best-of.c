// SPDX-License-Identifier: GPL-2.0
/* best-of RUNS COMMAND...: prints its least time in microseconds, and its peak memory in KiB. */

#include <err.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <messages/clock.h>
#include <util/util.h>

int main(int argc, char **argv)
{
	struct rusage usage;
	u64 best = ~0ULL;

	if (argc < 3)
		errx(2, "usage: best-of RUNS COMMAND...");
	for (int run = atoi(argv[1]); run > 0; run--) {
		u64 start = messages_now();
		int status;

		if (!fork()) {
			if (freopen("/dev/null", "w", stdout))
				execvp(argv[2], argv + 2);
			err(1, "%s", argv[2]);
		}
		if (wait(&status) < 0 || status)
			errx(1, "%s failed", argv[2]);
		best = min_u64(best, messages_now() - start);
	}
	getrusage(RUSAGE_CHILDREN, &usage);
	printf("%llu %ld\n", best / 1000, usage.ru_maxrss);
	return 0;
}
