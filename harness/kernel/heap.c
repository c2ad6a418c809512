/*
 * malloc(9).  Memory is never reused, and keeps its contents when freed, so a
 * use after free is reported and the run goes on as a lucky kernel's would.
 */
#include "harness/kernel/heap.h"

#include <stdckdint.h>

#include "harness/kernel/kernel.h"

#define RED_ZONE 64
#define MAX_SIZE ((size_t)1 << 30)
#define JUNK 0xDE
#define MAX_JUNK 16384 /* a log buffer is not worth touching */

#define BLOCKS ((struct allocation *)ZONE_BASE(ZONE_BLOCKS))

static RUN_STATE size_t nblocks, live;

/* Only their addresses matter. */
static const char types[4];
EXPORT(M_DEVBUF, types[0]);
EXPORT(M_TEMP, types[1]);
EXPORT(M_PMC, types[2]);
EXPORT(M_LINKER, types[3]);

static size_t
granules(size_t size)
{
	return ((size + GRANULE - 1) / GRANULE);
}

void *
heap_alloc(size_t size, int flags)
{
	size_t whole = granules(size) + granules(RED_ZONE);
	struct allocation *block;
	uint8_t *shadow;
	void *p;

	if (size > MAX_SIZE)
		kernel_panic("huge-malloc", "malloc() of %zu bytes", size);
	p = zone_alloc(ZONE_HEAP, whole * GRANULE);
	shadow = zone_alloc(ZONE_SHADOW, whole);
	memset(shadow + granules(size), FORBIDDEN, granules(RED_ZONE));
	if (size % GRANULE != 0)
		shadow[size / GRANULE] = size % GRANULE;
	if ((flags & M_ZERO) == 0)
		memset(p, JUNK, MIN(size, MAX_JUNK));
	static_assert(sizeof(*block) % 16 == 0, "blocks must form an array");
	block = zone_alloc(ZONE_BLOCKS, sizeof(*block));
	*block = (struct allocation){ (uintptr_t)p, size,
		.made_in = kern.td->call->op };
	if (!kern.is_quiet)
		engine_trail(&block->trail);
	nblocks++;
	live++;
	return (p);
}

/* The block that holds this address, or whose red zone does; or NULL. */
struct allocation *
heap_find(uintptr_t address)
{
	size_t high = nblocks, low = 0, middle;

	if (address - ZONE_BASE(ZONE_HEAP) >= zone_used(ZONE_HEAP))
		return (nullptr);
	while (high - low > 1) {
		middle = (low + high) / 2;
		*(BLOCKS[middle].start <= address ? &low : &high) = middle;
	}
	return (&BLOCKS[low]);
}

void
heap_free(void *p)
{
	struct allocation *block = heap_find((uintptr_t)p);

	if (p == nullptr)
		return;
	if (block == nullptr || block->is_free ||
	    block->start != (uintptr_t)p) {
		emit(EV_BAD_FREE, (uintptr_t)p, 0, block);
		return;
	}
	if (block->live_locks != 0)
		lock_misuse("freed-live",
		    "frees memory that holds a lock that was never destroyed");
	block->is_free = true;
	live--;
	if (!kern.is_quiet)
		engine_trail(&block->trail);
	memset(shadow_of(block->start), FORBIDDEN, granules(block->size));
}

/* Without a search for its block, which most accesses can be spared. */
static bool
is_plainly_allowed(uintptr_t address, size_t size)
{
	const uint8_t *shadow = shadow_of(address), *last;

	if (size > RED_ZONE)
		return (false);
	for (last = shadow_of(address + size - 1); shadow < last; shadow++)
		if (*shadow != 0)
			return (false);
	return (*last == 0 ||
	    (*last != FORBIDDEN && (address + size - 1) % GRANULE < *last));
}

void
heap_check(const volatile void *p, size_t size, bool write)
{
	uintptr_t address = (uintptr_t)p;
	const struct allocation *block;

	if (size == 0 || !zone_has(ZONE_HEAP, address) ||
	    is_plainly_allowed(address, size) ||
	    (block = heap_find(address)) == nullptr)
		return;
	if (block->is_free || size > block->size ||
	    address - block->start > block->size - size)
		emit(EV_BAD_ACCESS, address, size << 1 | write, block);
}

size_t
heap_live_blocks(void)
{
	return (live);
}

/* With the module gone, whatever it has not freed is leaked. */
void
heap_audit(void)
{
	for (size_t i = 0; i < nblocks && live > 0; i++)
		if (!BLOCKS[i].is_free)
			emit(EV_LEAK, live, 0, &BLOCKS[i]);
}

static void *
kernel_malloc(size_t size, void *type, int flags)
{
	if ((flags & M_NOWAIT) == 0) {
		context_may_wait(WAIT_SLEEPS, "malloc(M_WAITOK)");
	} else {
		context_may_wait(WAIT_BLOCKS, "malloc");
		if (fail_now(FAIL_MALLOC, kern.cpu->id))
			return (nullptr);
	}
	return (heap_alloc(size, flags));
}
EXPORT(malloc, kernel_malloc);

static void *
mallocarray(size_t count, size_t size, void *type, int flags)
{
	if (ckd_mul(&size, count, size))
		size = SIZE_MAX;
	return (kernel_malloc(size, type, flags));
}
EXPORT(mallocarray, mallocarray);

static void *
malloc_domainset(size_t size, void *type, void *domains, int flags)
{
	return (kernel_malloc(size, type, flags));
}
EXPORT(malloc_domainset, malloc_domainset);

static void
kernel_free(void *p)
{
	context_may_wait(WAIT_BLOCKS, "free");
	heap_free(p);
}
EXPORT(free, kernel_free);

/* Tables of empty lists, a power of two long. */
static void *
hashinit(int count, void *type, unsigned long *mask)
{
	*mask = (1UL << (g_bit_storage(MAX(count, 1)) - 1)) - 1;
	return (kernel_malloc(
	    (*mask + 1) * sizeof(void *), type, M_WAITOK | M_ZERO));
}
EXPORT(hashinit, hashinit);
EXPORT(hashdestroy, kernel_free);
