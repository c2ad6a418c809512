/* Taking turns inside the probe; see probe.h. */
#include "harness/engine/qemu/guest/probe/probe.h"

#define NOBODY (-1)

/* Not in .bss, which the host could not write to. */
const struct handover *handover __attribute__((section(".data")));

static int inside = NOBODY;
static uint64_t outside_flags;

bool
probe_is_inside(void)
{
	return (__atomic_load_n(&inside, __ATOMIC_RELAXED) == this_cpu());
}

void
probe_acquire(void)
{
	uint64_t flags = interrupts_disable();
	int cpu = this_cpu();

	while (!__sync_bool_compare_and_swap(&inside, NOBODY, cpu))
		give_way();
	outside_flags = flags;
	kern.cpu = &kern.cpus[cpu];
	kern.td = guest_thread(kern.cpu);
	clock_update();
}

void
probe_release(void)
{
	uint64_t flags = outside_flags;

	alarms_set();
	__atomic_store_n(&inside, NOBODY, __ATOMIC_RELEASE);
	interrupts_restore(flags);
}

bool
probe_enter(void)
{
	bool was_inside = probe_is_inside();

	if (was_inside)
		clock_update();
	else
		probe_acquire();
	return (was_inside);
}

void
probe_leave(bool was_inside)
{
	if (was_inside) {
		clock_update();
		alarms_set();
	} else {
		probe_release();
	}
}
