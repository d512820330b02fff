// SPDX-License-Identifier: GPL-2.0
/* revere-check SCENARIO DEVICE: what the system tests need a process for. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <armscope/base.h>
#include <librevere.h>

#define PATIENCE_MS	30000
#define NOBODY		65534
#define SIZE		64
#define SLOTS		8

#define expect(condition)							\
	do {									\
		if (!(condition))						\
			errx(1, "line %d: expected %s", __LINE__, #condition);	\
	} while (0)

static const char *device;

static int try_open(const char *accelerators, struct revere_session **session)
{
	struct revere_session_config config = {
		.device = device,
		.accelerators = accelerators,
		.message_size = SIZE,
		.slots = SLOTS,
	};

	return revere_session_open(&config, session);
}

static struct revere_session *open_session(const char *accelerators)
{
	struct revere_session *session;
	int ret = try_open(accelerators, &session);

	if (ret)
		errx(1, "%s", revere_strerror(ret));
	return session;
}

static int send_one(struct revere_session *session, u8 fill)
{
	int ret = revere_tx_reserve(session, 1);

	if (ret == 1) {
		memset(revere_tx_slot(session, 0), fill, SIZE);
		revere_tx_submit(session, 1);
	}
	return ret;
}

static bool filled_with(const u8 *message, u8 fill)
{
	return message[0] == fill && !memcmp(message, message + 1, SIZE - 1);
}

static void await_reply(struct revere_session *session)
{
	expect(revere_session_wait(session, POLLIN, PATIENCE_MS) == POLLIN);
	expect(revere_rx_peek(session, 1) == 1);
}

static void receive_one(struct revere_session *session, u8 fill)
{
	await_reply(session);
	expect(filled_with(revere_rx_slot(session, 0), fill));
	revere_rx_release(session, 1);
}

static void chains(void)
{
	struct revere_session *loopback = open_session(NULL);
	struct revere_session *twice = open_session("inverter,echo,inverter");
	struct revere_session *once = open_session("delay,inverter");
	struct revere_session *refused;

	for (u8 n = 0; n < 3 * SLOTS; n++) {
		expect(send_one(loopback, n) == 1 && send_one(twice, n + 1) == 1);
		expect(send_one(once, n) == 1);
		receive_one(loopback, n);
		receive_one(twice, n + 1);
		receive_one(once, ~n);
	}
	expect(try_open("invert", &refused) == -ENXIO);
	expect(try_open("echo,", &refused) == -ENXIO);
	expect(try_open("echo,echo,echo,echo,echo", &refused) == -E2BIG);
}

/* A loopback holds exactly two rings' worth. */
static void fill_loopback(struct revere_session *session)
{
	for (u8 n = 0; n < 2 * SLOTS; n++) {
		expect(revere_session_wait(session, POLLOUT, PATIENCE_MS) == POLLOUT);
		expect(send_one(session, n) == 1);
	}
}

static void back_pressure(void)
{
	struct revere_session *session = open_session(NULL);

	expect(revere_session_wait(session, POLLIN, 0) == 0);
	fill_loopback(session);
	expect(revere_session_wait(session, POLLOUT, 200) == 0);
	expect(send_one(session, 0) == 0);
	for (u8 n = 0; n < 2 * SLOTS; n++)
		receive_one(session, n);
	expect(revere_session_wait(session, POLLIN | POLLOUT, 0) == POLLOUT);
}

static void edge_triggered(void)
{
	struct revere_session *session = open_session("delay");
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	int epoll = epoll_create1(0);

	expect(!epoll_ctl(epoll, EPOLL_CTL_ADD, revere_session_fd(session), &event));
	for (u8 n = 0; n < 3 * SLOTS; n++) {
		expect(send_one(session, n) == 1);
		expect(epoll_wait(epoll, &event, 1, PATIENCE_MS) == 1);
		expect(revere_rx_peek(session, SLOTS) == 1);
		revere_rx_release(session, 1);
	}
	expect(epoll_wait(epoll, &event, 1, 20) == 0);
}

static bool can_map(int fd, __u64 offset, size_t size, int flags)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, offset) != MAP_FAILED;
}

static void bad_calls(void)
{
	struct revere_session_args args = { .message_size = SIZE, .slots = SLOTS };
	struct revere_trace_args trace = {};
	size_t page = getpagesize();
	int fd;

	expect(!chdir("/dev"));
	fd = open(device, O_RDWR);
	expect(!can_map(fd, 0, page, MAP_SHARED));
	expect(ioctl(fd, REVERE_IOC_SESSION_OPEN, NULL) && errno == EFAULT);
	expect(ioctl(fd, REVERE_IOC_TRACE_STOP) && errno == EINVAL);
	expect(ioctl(fd, _IO(REVERE_IOC_MAGIC, 0)) && errno == ENOTTY);

	expect(!ioctl(fd, REVERE_IOC_SESSION_OPEN, &args));
	expect(ioctl(fd, REVERE_IOC_SESSION_OPEN, &args) && errno == EALREADY);
	expect(ioctl(fd, REVERE_IOC_TRACE_START, &trace) && errno == EALREADY);
	expect(can_map(fd, args.doorbell_offset, page, MAP_SHARED));
	expect(!can_map(fd, args.doorbell_offset, page, MAP_PRIVATE));
	expect(!can_map(fd, args.doorbell_offset, 2 * page, MAP_SHARED));
	expect(!can_map(fd, args.doorbell_offset + 0x10000, page, MAP_SHARED));
	expect(!can_map(fd, args.rx.slots_offset + page, page, MAP_SHARED));
	expect(!can_map(fd, 1ULL << 60, page, MAP_SHARED));

	fd = open(device, O_RDONLY);
	expect(ioctl(fd, REVERE_IOC_SESSION_OPEN, &args) && errno == EBADF);
}

/* The node must be open to all. */
static void unprivileged(void)
{
	struct revere_session *session = open_session("dma");
	struct revere_trace *trace;

	expect(!setuid(NOBODY));
	expect(try_open("dma", &session) == -EPERM);
	expect(try_open("echo,dma", &session) == -EPERM);
	expect(revere_trace_open(device, 0, &trace) == -EPERM);

	session = open_session("inverter");
	expect(send_one(session, 1) == 1);
	receive_one(session, ~1);
}

/* Prints how many sessions it could open and why not more, and leaves them to the kernel. */
static void exhaust(void)
{
	struct revere_session *session;
	unsigned int count = 0;
	int ret;

	while (!(ret = try_open("inverter", &session)))
		count++;
	printf("%u: %s\n", count, revere_strerror(ret));
}

static void say_ready(void)
{
	puts("ready");
	fflush(stdout);
}

static void stall(void)
{
	fill_loopback(open_session(NULL));
	say_ready();
	pause();
}

/* Keeps one session busy and one idle until they fail, and prints why. */
static void hold(void)
{
	struct revere_session *idle = open_session("inverter"), *busy = open_session("inverter");
	const void *reply;
	int ret;

	expect(send_one(idle, 7) == 1);
	await_reply(idle);
	reply = revere_rx_slot(idle, 0);
	say_ready();

	do {
		ret = send_one(busy, 9);
		if (ret >= 0)
			ret = revere_rx_peek(busy, 1);
		if (ret == 1) {
			expect(filled_with(revere_rx_slot(busy, 0), ~9));
			revere_rx_release(busy, 1);
		}
		usleep(20000);
	} while (ret >= 0);

	expect(revere_session_wait(idle, 0, PATIENCE_MS) == ret);
	expect(filled_with(reply, ~7));
	puts(revere_strerror(ret));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = {
		{ "chains", chains },
		{ "back-pressure", back_pressure },
		{ "edge-triggered", edge_triggered },
		{ "bad-calls", bad_calls },
		{ "unprivileged", unprivileged },
		{ "exhaust", exhaust },
		{ "stall", stall },
		{ "hold", hold },
	};

	for (size_t i = 0; argc == 3 && i < ARRAY_SIZE(scenarios); i++) {
		if (!strcmp(argv[1], scenarios[i].name)) {
			device = argv[2];
			scenarios[i].run();
			return 0;
		}
	}
	errx(2, "usage: revere-check SCENARIO DEVICE");
}
