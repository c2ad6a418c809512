/*
 * The heap's shadow has a byte for each granule of 16: 0 if all of it may be
 * touched, 1 to 15 if only so many bytes may, and FORBIDDEN otherwise.
 */
#ifndef KERNEL_HEAP_H
#define KERNEL_HEAP_H

#include "harness/kernel/zone.h"

#define GRANULE 16
#define FORBIDDEN 0xFF

static inline uint8_t *
shadow_of(uintptr_t address)
{
	return ((uint8_t *)ZONE_BASE(ZONE_SHADOW) +
	    (address - ZONE_BASE(ZONE_HEAP)) / GRANULE);
}

/* False only if an aligned access here is surely allowed. */
static inline bool
heap_is_suspect(uintptr_t address)
{
	return (zone_has(ZONE_HEAP, address) && *shadow_of(address) != 0);
}

#endif
