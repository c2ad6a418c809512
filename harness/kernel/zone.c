#include "harness/kernel/zone.h"

#include <sys/mman.h>

#include <errno.h>

#include "harness/kernel/kernel.h"

#define ALIGNMENT 16

static RUN_STATE size_t used[NZONES];

void
zones_map(void)
{
	if (mmap((void *)ZONE_BASE(0), NZONES * ZONE_STRIDE,
		PROT_READ | PROT_WRITE,
		MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE |
		    MAP_FIXED_NOREPLACE,
		-1, 0) == MAP_FAILED)
		run_cannot(
		    "cannot reserve address space: %s", g_strerror(errno));
}

void *
zone_alloc(enum zone zone, size_t size)
{
	uintptr_t address = ZONE_BASE(zone) + used[zone];

	if (size > ZONE_SIZE - ALIGNMENT - used[zone])
		run_cannot("the run needs more than %zu GiB of memory",
		    ZONE_SIZE >> 30);
	used[zone] += zone == ZONE_SHADOW ?
	    size :
	    (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	return ((void *)address);
}

size_t
zone_used(enum zone zone)
{
	return (used[zone]);
}
