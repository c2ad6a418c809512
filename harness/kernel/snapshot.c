/*
 * Going back to an earlier moment of a run, by copying back all that a run can
 * change.  Both functions are called on the worker's own stack.
 */
#include "harness/kernel/kernel.h"

/* Where an overrun of the last allocation lands. */
#define SLACK 256

extern char __start_run_state[], __stop_run_state[];

struct piece {
	void *home;
	void *copy;
	size_t size;
};

static GArray *pieces;
static size_t used[NZONES];

static void
keep(uintptr_t start, size_t size)
{
	struct piece p = { (void *)start, g_memdup2((void *)start, size),
		size };

	g_array_append_val(pieces, p);
}

static void
keep_stack(const struct fiber *f)
{
	uintptr_t in_use = (uintptr_t)f->context;

	keep(in_use, f->stack.start + f->stack.size - in_use);
}

void
snapshot_take(void)
{
	struct range data = kern.subject->module->data;

	pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));
	keep(
	    (uintptr_t)__start_run_state, __stop_run_state - __start_run_state);
	keep(data.start, data.size);
	/* Nothing in the later zones changes, but to be written afresh. */
	for (enum zone zone = 0; zone < NZONES; zone++) {
		used[zone] = zone_used(zone);
		if (zone < ZONE_KERNEL)
			keep(ZONE_BASE(zone), used[zone]);
	}
	for (struct kthread *td = kern.actors; td != nullptr; td = td->next)
		keep_stack(&td->fiber);
	for (struct kcpu *c = kern.cpus; c < kern.cpus + kern.ncpus; c++)
		keep_stack(&c->workload->fiber);
}

void
snapshot_restore(void)
{
	const struct piece *p = (struct piece *)(void *)pieces->data;

	for (enum zone zone = 0; zone < ZONE_SCRATCH; zone++)
		memset((void *)(ZONE_BASE(zone) + used[zone]), 0,
		    zone_used(zone) - used[zone] + SLACK);
	for (const struct piece *end = p + pieces->len; p < end; p++)
		memcpy(p->home, p->copy, p->size);
}
