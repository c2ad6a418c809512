/*
 * Linked into the coverage build.  A worker cannot write its gcov counters: it
 * is sandboxed, and may be killed.  So all processes share one set, which
 * counters.ld has gathered on pages of their own, and the parent writes it.
 */
#include <sys/mman.h>

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

extern char counters_start[], counters_end[];

static void
leave(int status, void *unused)
{
	fflush(nullptr);
	_exit(status);
}

/* Writing the counters also adds the file's to them, so it must happen once. */
static void
forbid_writing(void)
{
	on_exit(leave, nullptr);
}

static __attribute__((constructor(101))) void
share_counters(void)
{
	if (mmap(counters_start, counters_end - counters_start,
		PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED,
		-1, 0) == MAP_FAILED)
		err(3, "cannot share the coverage counters");
	pthread_atfork(nullptr, nullptr, forbid_writing);
}
