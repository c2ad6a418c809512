/* A faster way through the instructions at which nothing happens. */
#ifndef UNICORN_SPRINT_H
#define UNICORN_SPRINT_H

#include "harness/engine/unicorn/core.h"
#include "harness/kernel/heap.h"

/* While the code can be written: let a sprint come right up to each site. */
void sprint_fence_sites(const struct subject *s);

struct core *sprint_open(const struct subject *s);

/*
 * Run some instructions, or none, exactly as emulator_run() would, and none at
 * which it would stop.  Returns an address within the last, or else the pc.
 */
uintptr_t sprint(struct registers *regs);

/* For a signal handler.  If a sprint is under way, it does not return. */
void sprint_abandon(void);

static inline bool
is_forbidden(uintptr_t byte)
{
	return (heap_is_suspect(byte) &&
	    (*shadow_of(byte) == FORBIDDEN ||
		byte % GRANULE >= *shadow_of(byte)));
}

static inline bool
misuses_heap(uintptr_t address, size_t size)
{
	return (is_forbidden(address) || is_forbidden(address + size - 1));
}

#endif
