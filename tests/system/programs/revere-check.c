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
#include <sys/resource.h>
#include <sys/wait.h>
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

static int try_config(struct revere_session_config config, struct revere_session **session)
{
	config.device = device;
	config.message_size = SIZE;
	config.slots = SLOTS;
	return revere_session_open(&config, session);
}

#define TRY(session, ...) try_config((struct revere_session_config){ __VA_ARGS__ }, session)

static int try_open(const char *accelerators, struct revere_session **session)
{
	return TRY(session, .accelerators = accelerators);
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

static void peers(void)
{
	struct revere_session *session, *refused;
	__u64 key;
	int status;

	expect(!TRY(&session, .flags = REVERE_SESSION_LISTEN));
	key = revere_session_key(session);
	expect(TRY(&refused, .flags = REVERE_SESSION_CONNECT, .key = key + 1) == -ECONNREFUSED);
	expect(send_one(session, 1) == 1);

	if (!fork()) {
		expect(!TRY(&session, .accelerators = "inverter", .flags = REVERE_SESSION_CONNECT,
			    .key = key));
		expect(send_one(session, 2) == 1 && send_one(session, 3) == 1);
		receive_one(session, 1);
		receive_one(session, 4);
		exit(0);
	}

	receive_one(session, ~2);
	await_reply(session);
	expect(send_one(session, 4) == 1);
	expect(wait(&status) > 0 && !status);
	receive_one(session, ~3);
	expect(revere_session_wait(session, POLLIN | POLLOUT, PATIENCE_MS) == -EPIPE);
}

static void thresholds(void)
{
	struct revere_session *session;

	expect(!TRY(&session, .rx_threshold = 4, .tx_threshold = SLOTS));
	for (u8 n = 0; n < 3; n++)
		expect(send_one(session, n) == 1);
	expect(revere_session_wait(session, POLLOUT, PATIENCE_MS) == POLLOUT);
	expect(revere_session_wait(session, POLLIN, 0) == 0);
	expect(send_one(session, 3) == 1);
	expect(revere_session_wait(session, POLLIN, PATIENCE_MS) == POLLIN);

	/* One stays behind in the TX ring. */
	for (u8 n = 4; n <= SLOTS; n++)
		expect(send_one(session, n) == 1);
	expect(revere_session_wait(session, POLLOUT, 10) == 0);
}

static void overwriting(void)
{
	struct revere_session *session;
	u8 copies[SLOTS][SIZE];
	__u64 lost = 0;

	expect(!TRY(&session, .flags = REVERE_SESSION_OVERWRITE, .tx_threshold = SLOTS));
	for (u8 n = 0; n < 3 * SLOTS; n++) {
		expect(send_one(session, n) == 1);
		expect(revere_session_wait(session, POLLOUT, PATIENCE_MS) == POLLOUT);
	}
	expect(revere_rx_copy(session, copies, 2, &lost) == 2);
	expect(revere_rx_copy(session, copies[2], SLOTS - 2, &lost) == SLOTS - 3);
	expect(lost == 2 * SLOTS + 1);
	for (u8 n = 0; n < SLOTS - 1; n++)
		expect(filled_with(copies[n], lost + n));
	expect(revere_session_wait(session, POLLIN, 0) == 0);
}

static int copy(struct revere_session *session, __u64 destination, __u64 source, __u32 length)
{
	int ret;

	expect(revere_tx_reserve(session, 1) == 1);
	revere_dma_prepare(revere_tx_slot(session, 0), destination, source, length);
	revere_tx_submit(session, 1);
	await_reply(session);
	ret = revere_dma_result(revere_rx_slot(session, 0));
	revere_rx_release(session, 1);
	return ret;
}

/* Returns the device's address of a buffer that is no longer registered. */
static __u64 copy_between_buffers(struct revere_session *session)
{
	static u8 source[20000], destination[sizeof(source)];
	const size_t size = sizeof(source) - 3;
	__u64 from, to;

	for (size_t i = 0; i < sizeof(source); i++)
		source[i] = i % 251;
	expect(!revere_buffer_register(session, source + 3, size, &from));
	expect(!revere_buffer_register(session, destination, size, &to));
	expect(!copy(session, to, from, size));
	expect(!memcmp(destination, source + 3, size) && !destination[size]);

	expect(!revere_buffer_unregister(session, to));
	expect(revere_buffer_unregister(session, to) == -EINVAL);
	return to;
}

static void buffers(void)
{
	struct revere_session *session = open_session("dma");
	__u64 address = copy_between_buffers(session);

	expect(copy(session, address, address, 8) == -EFAULT);
	expect(revere_buffer_register(session, NULL, 1, &address) == -EFAULT);
	expect(revere_buffer_register(session, (void *)"read-only", 1, &address) == -EFAULT);
	expect(revere_buffer_register(session, &address, 0, &address) == -EINVAL);
	expect(revere_buffer_register(session, &address, -1, &address) == -EINVAL);
	expect(revere_buffer_register(open_session("echo"), &address, 8, &address) == -ENXIO);
}

/* The node must be an idle VF's, and open to all. */
static void exclusive(void)
{
	static u8 large[2 << 20];
	struct rlimit limit = { sizeof(large) / 3, sizeof(large) / 3 };
	struct revere_session *session, *refused;
	__u64 address;
	int status;

	expect(!setrlimit(RLIMIT_MEMLOCK, &limit) && !setuid(NOBODY));
	expect(!TRY(&session, .accelerators = "dma", .flags = REVERE_SESSION_EXCLUSIVE));
	expect(try_open("echo", &refused) == -EUSERS);
	expect(revere_buffer_register(session, large, sizeof(large), &address) == -EMLINK);

	/* What a process leaves pinned still counts against the session. */
	if (!fork())
		_exit(!!revere_buffer_register(session, large, sizeof(large) / 4, &address));
	expect(wait(&status) > 0 && !status);
	expect(revere_buffer_register(session, large, sizeof(large) / 4, &address) == -EMLINK);
	copy_between_buffers(session);
	revere_session_close(session);
	open_session("echo");
}

/* A priority, and then the external sink, are seen to apply to a live session. */
static void live_changes(void)
{
	struct revere_session_info info = {};
	const struct revere_message_detail *detail;
	struct revere_session *session;
	struct revere_trace *trace;
	int list = revere_list_open(device);
	const void *records;
	size_t size;

	expect(!TRY(&session, .qos.priority = 2));
	expect(!revere_list_next(list, &info) && info.pid == (__u32)getpid());
	expect(!revere_trace_open(device, 0, &trace));
	for (u8 n = 0; n < 3; n++) {
		expect(send_one(session, n) == 1);
		receive_one(session, n);
		expect(!revere_session_set_qos(session, (struct revere_qos){ 9, 1 }));
		if (n)
			expect(revere_trace_set_mode(trace, info.session, REVERE_MODE_EXTERNAL) ==
			       REVERE_MODE_EXTERNAL);
	}

	expect(!revere_trace_stop(trace));
	size = revere_trace_peek(trace, 1 << 16, &records);
	expect(size == sizeof(struct revere_path_record) + 2 * sizeof(*detail));
	detail = records + sizeof(struct revere_path_record);
	expect(detail[0].priority == 2 && detail[1].priority == 9);

	info.session = 0;
	expect(!revere_list_next(list, &info) && info.hops[0].messages == 3);
	expect(revere_list_next(list, &info) == -ESRCH);
}

/* Of three messages, the second is not traced. */
static void gap(void)
{
	struct revere_session *session = open_session(NULL);
	struct revere_trace *trace;

	expect(!revere_trace_open(device, 0, &trace));
	for (u8 n = 0; n < 3; n++) {
		expect(revere_trace_set_mode(trace, 0, n % 2 ? REVERE_MODE_OFF :
							       REVERE_MODE_METADATA) >= 0);
		expect(send_one(session, n) == 1);
		receive_one(session, n);
	}
	revere_trace_close(trace);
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
	struct revere_session_info info = {};
	struct revere_trace *trace;

	expect(!setuid(NOBODY));
	expect(try_open("dma", &session) == -EPERM);
	expect(try_open("echo,dma", &session) == -EPERM);
	expect(revere_trace_open(device, 0, &trace) == -EPERM);
	expect(revere_list_next(revere_list_open(device), &info) == -EPERM);
	expect(TRY(&session, .qos.priority = 1) == -EPERM);
	expect(revere_session_set_qos(session, (struct revere_qos){ .credits = 1 }) == -EPERM);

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
		{ "peers", peers },
		{ "thresholds", thresholds },
		{ "overwriting", overwriting },
		{ "buffers", buffers },
		{ "exclusive", exclusive },
		{ "live-changes", live_changes },
		{ "gap", gap },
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
