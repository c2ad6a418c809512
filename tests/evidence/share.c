/*
 * Linked into the coverage build.  A worker cannot write its gcov counters: it
 * is sandboxed, and may be killed.  So all processes share one set, which
 * counters.ld has gathered on pages of their own, and the parent writes it.
 */
#include <sys/mman.h>

#include <err.h>

extern char counters_start[], counters_end[];

static __attribute__((constructor(101))) void
share_counters(void)
{
	if (mmap(counters_start, counters_end - counters_start,
		PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED,
		-1, 0) == MAP_FAILED)
		err(3, "cannot share the coverage counters");
}
