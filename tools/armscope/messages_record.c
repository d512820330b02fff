// SPDX-License-Identifier: GPL-2.0
/* armscope messages record */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <librevere.h>
#include <messages/recorder.h>

#include "commands.h"
#include "messages.h"

/* As in a shell. */
#define STATUS_CANNOT_RUN	126
#define STATUS_NOT_FOUND	127
#define STATUS_SIGNAL		128

struct options {
	const char *output;
	const char *devices[MESSAGES_MAX_DEVICES];
	unsigned int device_count;
	struct revere_trace_config trace;
	char **command;
};

/* The command, if there is one, and the signals that end the recording. */
struct workload {
	pid_t pid;
	int signals;
	int status;
	bool snapshot_wanted;
};

static bool parse_ring_size(const char *text, unsigned int *size)
{
	unsigned int least = REVERE_TRACE_MIN_RING_SIZE / 1024;
	unsigned int most = REVERE_TRACE_MAX_RING_SIZE / 1024;
	u64 kib;

	if (!parse_number(text, most, &kib) || kib < least || kib & (kib - 1)) {
		warnx("--ring-size takes a power of two from %u to %u", least, most);
		return false;
	}
	*size = kib * 1024;
	return true;
}

static bool choose_mode(struct revere_trace_config *trace, enum revere_trace_mode mode)
{
	if (trace->mode != REVERE_MODE_METADATA && trace->mode != mode) {
		warnx("--body and --external exclude each other");
		return false;
	}
	trace->mode = mode;
	return true;
}

static bool parse_trace_option(int option, struct revere_trace_config *trace)
{
	u64 size;

	switch (option) {
	case 'r':
		return parse_ring_size(optarg, &trace->ring_size);
	case 's':
		if (!parse_number(optarg, UINT16_MAX, &size) || !size) {
			warnx("--body-size takes a number of bytes from 1 to %u", UINT16_MAX);
			return false;
		}
		trace->body_size = size;
		return choose_mode(trace, REVERE_MODE_BODY);
	case 'b':
		return choose_mode(trace, REVERE_MODE_BODY);
	case 'e':
		return choose_mode(trace, REVERE_MODE_EXTERNAL);
	default:
		trace->flags |= REVERE_TRACE_OVERWRITE;
		return true;
	}
}

/* Returns an exit status, or -1 to go on. */
static int parse_options(int argc, char **argv, struct options *options)
{
	static const struct option known[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "device", required_argument, NULL, 'd' },
		{ "ring-size", required_argument, NULL, 'r' },
		{ "body", no_argument, NULL, 'b' },
		{ "body-size", required_argument, NULL, 's' },
		{ "external", no_argument, NULL, 'e' },
		{ "overwrite", no_argument, NULL, 'w' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option;

	while ((option = getopt_long(argc, argv, "+o:d:h", known, NULL)) != -1) {
		switch (option) {
		case 'o':
			options->output = optarg;
			break;
		case 'd':
			if (options->device_count == MESSAGES_MAX_DEVICES) {
				warnx("more than %u devices", MESSAGES_MAX_DEVICES);
				return STATUS_USAGE;
			}
			options->devices[options->device_count++] = optarg;
			break;
		case 'h':
		case '?':
			return messages_usage(option == 'h' ? STATUS_OK : STATUS_USAGE);
		default:
			if (!parse_trace_option(option, &options->trace))
				return STATUS_USAGE;
		}
	}
	if (!strcmp(options->output, "-")) {
		warnx("cannot record to standard output, which the command uses");
		return STATUS_USAGE;
	}
	options->command = optind < argc ? argv + optind : NULL;
	return -1;
}

static int add_device(struct messages_recorder *recorder, const struct options *options,
		      const char *name)
{
	struct revere_trace_config config = options->trace;
	int ret;

	config.device = name;
	ret = messages_recorder_add(recorder, &config);
	if (ret < 0) {
		warnx("cannot trace %s: %s", name, revere_strerror(ret));
		return ret;
	}
	if (config.mode == REVERE_MODE_EXTERNAL && ret != REVERE_MODE_EXTERNAL)
		warnx("%s has no external sink, so its records go to %s", name, options->output);
	return 0;
}

static bool add_named_devices(struct messages_recorder *recorder, const struct options *options)
{
	for (unsigned int i = 0; i < options->device_count; i++) {
		if (add_device(recorder, options, options->devices[i]))
			return false;
	}
	return true;
}

static bool add_all_devices(struct messages_recorder *recorder, const struct options *options)
{
	char name[REVERE_NAME_SIZE];
	int number = revere_next_device(-1, name);

	if (number < 0)
		warnx("%s", revere_strerror(number));

	for (; number >= 0; number = revere_next_device(number, name)) {
		int ret = add_device(recorder, options, name);

		/* VFs start out without permission, and should not keep the PF from it. */
		if (ret && ret != -ENOKEY)
			return false;
	}
	return recorder->count;
}

static int spawn(struct workload *workload, char **command, const sigset_t *mask)
{
	posix_spawnattr_t attributes;
	int error;

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, mask);
	error = posix_spawnp(&workload->pid, command[0], NULL, &attributes, command, environ);
	posix_spawnattr_destroy(&attributes);
	if (!error)
		return STATUS_OK;

	warnx("cannot run %s: %s", command[0], strerror(error));
	return error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

static int start_workload(struct workload *workload, const struct options *options)
{
	struct sigaction hangup;
	sigset_t watched, original;

	/* If our parent ignored it, the command's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&watched);
	sigaddset(&watched, SIGCHLD);
	/* A blocked signal arrives even if it is ignored, which would defeat nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&watched, SIGHUP);
	if (options->trace.flags & REVERE_TRACE_OVERWRITE)
		sigaddset(&watched, SIGUSR2);
	sigaddset(&watched, SIGINT);
	sigaddset(&watched, SIGTERM);
	workload->signals = signalfd(-1, &watched, SFD_CLOEXEC);
	if (workload->signals < 0) {
		warn("signalfd");
		return STATUS_FAILED;
	}
	/* These two become errors of write(). */
	sigaddset(&watched, SIGPIPE);
	sigaddset(&watched, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &watched, &original);
	return options->command ? spawn(workload, options->command, &original) : STATUS_OK;
}

/* Waits for a signal, and returns whether the workload goes on. */
static bool handle_signal(struct workload *workload)
{
	struct signalfd_siginfo info;
	int status;

	if (TEMP_FAILURE_RETRY(read(workload->signals, &info, sizeof(info))) < 0)
		return false;
	workload->snapshot_wanted = info.ssi_signo == SIGUSR2;
	if (workload->snapshot_wanted)
		return true;
	if (!workload->pid)
		return info.ssi_signo == SIGCHLD;

	/* What comes from the terminal has reached the command already. */
	if (info.ssi_signo != SIGCHLD && info.ssi_code != SI_KERNEL)
		kill(workload->pid, info.ssi_signo);
	if (waitpid(workload->pid, &status, WNOHANG) != workload->pid)
		return true;

	workload->status = WIFEXITED(status) ? WEXITSTATUS(status) :
					       STATUS_SIGNAL + WTERMSIG(status);
	workload->pid = 0;
	return false;
}

/* An earlier file may be readable by all, but the trace takes privilege to see. */
static int reset_output(int fd)
{
	struct stat stat;

	if (fstat(fd, &stat))
		return -errno;
	if (!S_ISREG(stat.st_mode))
		return 0;
	if (stat.st_mode & 0077 && fchmod(fd, stat.st_mode & 0700))
		warn("cannot keep others from reading the recording");
	return ftruncate(fd, 0) ? -errno : 0;
}

static int write_recording(struct messages_recorder *recorder, FILE *file,
			   struct workload *workload)
{
	int ret = reset_output(fileno(file)) ?: messages_recorder_begin(recorder, file);

	while (!ret) {
		ret = messages_recorder_run(recorder, workload->signals);
		if (!ret && !handle_signal(workload))
			return messages_recorder_finish(recorder);
		if (!ret && workload->snapshot_wanted)
			ret = messages_recorder_snapshot(recorder);
	}
	return ret;
}

static int summarise(const struct messages_recorder *recorder, const struct options *options)
{
	int status = STATUS_OK;

	warnx("%llu messages written to %s", recorder->messages, options->output);
	if (recorder->lost && options->trace.flags & REVERE_TRACE_OVERWRITE)
		warnx("%llu older ones were overwritten", recorder->lost);
	else if (recorder->lost)
		warnx("%llu more were lost, as this process did not keep up", recorder->lost);

	for (unsigned int i = 0; i < recorder->count; i++) {
		const struct messages_source *source = &recorder->sources[i];

		if (source->device.mode == REVERE_MODE_EXTERNAL)
			warnx("the records of %s went to its external sink", source->device.name);
		if (source->error) {
			warnx("the trace of %s ended early: %s", source->device.name,
			      revere_strerror(source->error));
			status = STATUS_DAMAGED;
		}
	}
	return status;
}

/* An earlier recording is overwritten only once the command has started. */
static FILE *open_output(const char *path, bool *created)
{
	int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY;
	int fd = open(path, flags | O_EXCL, 0600);

	*created = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		fd = open(path, flags, 0600);
	return fd < 0 ? NULL : fdopen(fd, "w");
}

static int record(struct messages_recorder *recorder, const struct options *options)
{
	struct workload workload = {};
	bool created;
	FILE *file = open_output(options->output, &created);
	int ret;

	if (!file) {
		warn("%s", options->output);
		return STATUS_FAILED;
	}
	ret = start_workload(&workload, options);
	if (ret) {
		if (created)
			unlink(options->output);
		fclose(file);
		return ret;
	}

	ret = write_recording(recorder, file, &workload);
	if (fclose(file) && !ret)
		ret = -errno;
	if (!ret) {
		ret = summarise(recorder, options);
		return workload.status ?: ret;
	}

	warnx("%s: %s", options->output, strerror(-ret));
	messages_recorder_close(recorder);
	while (workload.pid && handle_signal(&workload))
		;
	return STATUS_FAILED;
}

int messages_record(int argc, char **argv)
{
	static struct messages_recorder recorder;
	struct options options = { .output = MESSAGES_DEFAULT_FILE };
	int status = parse_options(argc, argv, &options);

	if (status >= 0)
		return status;
	if (options.device_count ? add_named_devices(&recorder, &options) :
				   add_all_devices(&recorder, &options))
		status = record(&recorder, &options);
	else
		status = STATUS_FAILED;
	messages_recorder_close(&recorder);
	return status;
}
