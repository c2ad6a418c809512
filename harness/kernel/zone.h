/*
 * All the memory of a run, at fixed addresses.  A zone hands out zeroed memory
 * and never takes it back, so a stale pointer never names a newer object.
 */
#ifndef KERNEL_ZONE_H
#define KERNEL_ZONE_H

#include <stddef.h>
#include <stdint.h>

/* For a variable that belongs to one run, and is restored with the zones. */
#define RUN_STATE __attribute__((section("run_state")))

enum zone {
	ZONE_STATE,   /* the simulated kernel's and the rules' objects */
	ZONE_HEAP,    /* what the subject allocates */
	ZONE_SHADOW,  /* which of that it may touch */
	ZONE_BLOCKS,  /* the record of each allocation */
	ZONE_KERNEL,  /* the workloads' kernel text and stacks */
	ZONE_USER,    /* all that copyin() and copyout() can reach */
	ZONE_SCRATCH, /* always written before it is read */
	NZONES,
};

#define ZONE_SIZE ((size_t)1 << 35)

/* An odd gap keeps the zones' first pages out of the same TLB sets. */
#define ZONE_STRIDE (ZONE_SIZE + (size_t)37 * 4096)
#define ZONE_BASE(zone) (((uintptr_t)1 << 45) + (zone) * ZONE_STRIDE)

static inline bool
zone_has(enum zone zone, uintptr_t address)
{
	return (address - ZONE_BASE(zone) < ZONE_SIZE);
}

void zones_map(void);
void *zone_alloc(enum zone zone, size_t size);
size_t zone_used(enum zone zone);

#endif
