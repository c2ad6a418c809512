/*
 * counter(9).  A counter is an offset into each CPU's block, which a module
 * adds to inline.  A token on the heap stands for it, so that leaks and uses
 * after free are found as any others are.
 */
#include "harness/kernel/heap.h"
#include "harness/kernel/kernel.h"

#define SPARE_SLOTS 48
#define SLOTS_PER_CPU 16

struct slot {
	void *token;
	bool is_live;
};

static RUN_STATE struct slot *slots;
static RUN_STATE size_t first_offset, next;

static size_t
slot_count(int ncpus)
{
	return (SPARE_SLOTS + SLOTS_PER_CPU * (size_t)ncpus);
}

size_t
counters_size(int ncpus)
{
	return (slot_count(ncpus) * sizeof(uint64_t));
}

void
counters_init(size_t offset)
{
	first_offset = offset;
	if (slots == nullptr)
		slots = zone_alloc(
		    ZONE_STATE, slot_count(kern.ncpus) * sizeof(*slots));
}

static struct slot *
slot_of(uintptr_t counter)
{
	size_t i = (counter - first_offset) / sizeof(uint64_t);

	if (i >= slot_count(kern.ncpus) || slots[i].token == nullptr)
		kernel_panic("bad-counter",
		    "%#lx is no counter from counter_u64_alloc()", counter);
	return (&slots[i]);
}

static void
check_live(uintptr_t counter, bool write)
{
	const struct slot *slot = slot_of(counter);

	if (!slot->is_live)
		heap_check(slot->token, 1, write);
}

static uint64_t *
share_of(int cpu, uintptr_t counter)
{
	return ((uint64_t *)(void *)(kern.cpus[cpu].pcpu + counter));
}

static uint64_t
counter_fetch(uintptr_t counter)
{
	uint64_t sum = 0;

	step();
	check_live(counter, false);
	for (int cpu = 0; cpu < kern.ncpus; cpu++)
		sum += *share_of(cpu, counter);
	return (sum);
}
EXPORT(counter_u64_fetch, counter_fetch);

static void
counter_zero(uintptr_t counter)
{
	check_live(counter, true);
	for (int cpu = 0; cpu < kern.ncpus; cpu++)
		if (*share_of(cpu, counter) != 0) /* Spare untouched pages. */
			*share_of(cpu, counter) = 0;
}
EXPORT(counter_u64_zero, counter_zero);

/* Slots are taken in turn, so that a freed one stays free for long. */
static uintptr_t
counter_alloc(int flags)
{
	size_t count = slot_count(kern.ncpus), i = next;
	uintptr_t counter;

	context_may_wait((flags & M_NOWAIT) != 0 ? WAIT_BLOCKS : WAIT_SLEEPS,
	    "counter_u64_alloc");
	while (slots[i % count].is_live)
		if (++i == next + count)
			run_cannot("more than %zu counter(9) counters", count);
	next = i + 1;
	slots[i % count] = (struct slot){ heap_alloc(GRANULE, M_ZERO), true };
	counter = first_offset + i % count * sizeof(uint64_t);
	if (i >= count)
		counter_zero(counter);
	return (counter);
}
EXPORT(counter_u64_alloc, counter_alloc);

static void
counter_free(uintptr_t counter)
{
	context_may_wait(WAIT_BLOCKS, "counter_u64_free");
	if (counter == 0)
		return;
	slot_of(counter)->is_live = false;
	heap_free(slot_of(counter)->token);
}
EXPORT(counter_u64_free, counter_free);
