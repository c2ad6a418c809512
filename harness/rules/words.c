/* What findings call operations, error numbers and counters. */
#include <stdio.h>

#include "harness/rules/rules.h"

static const struct {
	const char *name;
	const char *phrase;
} ops[] = {
	[OP_NONE] = { "kernel", "the kernel" },
	[OP_LOAD] = { "load", "loading hwpmc" },
	[OP_UNLOAD] = { "unload", "unloading hwpmc" },
	[OP_SHUTDOWN] = { "shutdown", "shutdown" },
	[OP_START] = { "start", "pmc_sample_start()" },
	[OP_STOP] = { "stop", "pmc_sample_stop()" },
	[OP_SYSCALL] = { "syscall", "hwpmc's system call" },
	[OP_EXIT] = { "exit", "a process's exit" },
	[OP_CALLCHAIN] = { "callchain", "the capture of user frames" },
	[OP_HARDCLOCK] = { "hardclock", "hardclock" },
	[OP_NMI] = { "nmi", "the NMI handler" },
	[OP_SWITCH] = { "switch", "a context switch" },
	[OP_FORK] = { "fork", "a fork" },
	[OP_EXEC] = { "exec", "an exec" },
	[OP_MAP] = { "mmap", "a change of mappings" },
	[OP_THREAD] = { "thread", "a thread's creation or exit" },
	[OP_SOFT] = { "soft", "a software event" },
	[OP_LOG] = { "log", "the log's helper" },
};

/* FreeBSD's numbers. */
static const struct {
	const char *name;
	int number;
} errors[] = { { "EPERM", 1 }, { "ENOENT", 2 }, { "ESRCH", 3 }, { "EIO", 5 },
	{ "ENXIO", 6 }, { "E2BIG", 7 }, { "ENOMEM", 12 }, { "EFAULT", 14 },
	{ "EBUSY", 16 }, { "EEXIST", 17 }, { "ENODEV", 19 }, { "EINVAL", 22 },
	{ "ENOSPC", 28 }, { "ERANGE", 34 }, { "EAGAIN", 35 },
	{ "EALREADY", 37 }, { "ENOTSUP", 45 }, { "EOPNOTSUPP", 45 },
	{ "EPROGMISMATCH", 75 }, { "ENOSYS", 78 }, { "EOVERFLOW", 84 },
	{ "EDOOFUS", 88 }, { "success", 0 }, { "error", EXPECT_ERROR },
	{ "anything", EXPECT_ANYTHING } };

const char *
op_name(enum op op)
{
	return (ops[op].name);
}

const char *
op_phrase(enum op op)
{
	return (ops[op].phrase);
}

struct text
errno_name(int error)
{
	struct text t;

	for (size_t i = 0; error >= 0 && i < nitems(errors); i++) {
		if (errors[i].number == error) {
			g_strlcpy(t.s, errors[i].name, sizeof(t.s));
			return (t);
		}
	}
	snprintf(t.s, sizeof(t.s), "%d", error);
	return (t);
}

/* Also "success", "error" and "anything". */
bool
errno_parse(const char *name, int *error)
{
	for (size_t i = 0; i < nitems(errors); i++) {
		if (g_ascii_strcasecmp(errors[i].name, name) == 0) {
			*error = errors[i].number;
			return (true);
		}
	}
	return (false);
}

struct text
counter_name(uint64_t index)
{
	struct text t;

	snprintf(t.s, sizeof(t.s), "%scounter %d",
	    index >= SIM_FIXED0 ? "fixed " : "", (int)(index % SIM_FIXED0));
	return (t);
}
