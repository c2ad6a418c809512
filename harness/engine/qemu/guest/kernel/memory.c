/* Page tables.  The zones lie where they do natively, and fill as they are
 * used. */
#include "harness/engine/qemu/guest/kernel/standin.h"

#define ENTRIES 512
#define LARGE_PAGE (ENTRIES * PAGE)
#define PRESENT_WRITABLE 0x3
#define USER 0x4
#define LARGE 0x80

#define FIRST_DEVICE 0xFEC00000
#define FIRMWARE_ROOM LARGE_PAGE /* at the top of memory */

static uint64_t next_free;
static uint64_t root;

/* QEMU's memory begins as zeros. */
static uint64_t
page_alloc(void)
{
	if ((next_free += PAGE) > handover->memory_size - FIRMWARE_ROOM)
		run_cannot("the stand-in guest is out of memory");
	return (next_free - PAGE);
}

/* Level 0 maps pages, and level 1 large ones. */
static uint64_t *
entry_for(uintptr_t address, int level)
{
	uint64_t *entry = &root;

	for (int at = 3; at >= level; at--) {
		if (*entry == 0)
			*entry = page_alloc() | PRESENT_WRITABLE | USER;
		entry = (uint64_t *)(KERNBASE + *entry / PAGE * PAGE) +
		    (address >> (12 + 9 * at)) % ENTRIES;
	}
	return (entry);
}

void
memory_init(uint64_t first_free)
{
	uint64_t at;

	next_free = first_free;
	for (at = 0; at < handover->memory_size; at += LARGE_PAGE)
		*entry_for(KERNBASE + at, 1) = at | PRESENT_WRITABLE | LARGE;
	for (at = FIRST_DEVICE; at <= UINT32_MAX; at += LARGE_PAGE)
		*entry_for((uintptr_t)DEVICE(at), 1) = at | PRESENT_WRITABLE |
		    LARGE;
}

void
memory_use(void)
{
	__asm__ volatile("mov %0, %%cr3"
	    :
	    : "r"(root / PAGE * PAGE)
	    : "memory");
}

/* Returns whether the fault is dealt with. */
bool
memory_fault(uintptr_t address)
{
	if (address - ZONE_BASE(0) >= NZONES * ZONE_STRIDE)
		return (false);
	*entry_for(address, 0) = page_alloc() | PRESENT_WRITABLE |
	    (zone_has(ZONE_USER, address) ? USER : 0);
	return (true);
}
