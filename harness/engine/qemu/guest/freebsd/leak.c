/*
 * M_PMC belongs to the kernel, so no unloading makes malloc(9) warn of its
 * leaks.  The probe gives that warning itself, for the host to find.
 */
#include "harness/engine/qemu/guest/freebsd/bsd.h"

/* A struct malloc_type_stats begins so; libmemstat(3) depends on it. */
struct statistics {
	uint64_t bytes_allocated, bytes_freed, allocations, frees;
};

extern char bsd_M_PMC[];
char *bsd_pcpu_find(unsigned cpu);

static size_t blocks_before;

size_t
heap_live_blocks(void)
{
	size_t live = 0,
	       offset = abi_get(bsd_M_PMC, handover->malloc_statistics);
	const struct statistics *s;

	for (int cpu = 0; offset != 0 && cpu < kern.ncpus; cpu++) {
		s = (const void *)(bsd_pcpu_find(cpu) + offset);
		live += s->allocations - s->frees;
	}
	return (live);
}

void
leaks_begin(void)
{
	blocks_before = heap_live_blocks();
}

void
heap_audit(void)
{
	size_t live = heap_live_blocks();

	if (live <= blocks_before)
		return;
	probe_release();
	bsd_printf(
	    "Warning: memory type pmc leaked memory (%zu allocations).\n",
	    live - blocks_before);
	director_return();
}
