/* What the simulated kernel has to do, and FreeBSD does for itself. */
#include "harness/engine/qemu/guest/freebsd/bsd.h"

void
frames_init(void)
{
}

void
hwpmc_init(void)
{
}

size_t
counters_size(int ncpus)
{
	return (0);
}

void
counters_init(size_t offset)
{
}

void
sched_poke(struct kcpu *c)
{
}

void
locks_notice_release(void)
{
}

void
heap_check(const volatile void *p, size_t size, bool write)
{
}

int
event_handler_count(void)
{
	return (0);
}
