/*
 * What KCSAN and KASAN builds call beyond engine/hooks.c, to which
 * subject/alias.c leads most of their imports.  Their checks become our steps
 * and heap checks; neither sanitizer's own run-time is here.
 */
#include "harness/kernel/kernel.h"

static void
touch(const void *p, size_t size, bool write)
{
	step();
	heap_check(p, size, write);
}

static void
read_range(const void *p, size_t size)
{
	touch(p, size, false);
}
EXPORT(__tsan_read_range, read_range);
EXPORT(__asan_loadN_noabort, read_range);

static void
write_range(const void *p, size_t size)
{
	touch(p, size, true);
}
EXPORT(__tsan_write_range, write_range);
EXPORT(__asan_storeN_noabort, write_range);

/* The operations of atomic(9) that ThreadSanitizer has no name for. */
#define ATOMICS(bits)                                                      \
	static int fcmpset_##bits(                                         \
	    uint##bits##_t *p, uint##bits##_t *expected, uint##bits##_t v) \
	{                                                                  \
		touch(p, sizeof(*p), true);                                \
		if (*p != *expected) {                                     \
			*expected = *p;                                    \
			return (0);                                        \
		}                                                          \
		*p = v;                                                    \
		return (1);                                                \
	}                                                                  \
	static int cmpset_##bits(                                          \
	    uint##bits##_t *p, uint##bits##_t expected, uint##bits##_t v)  \
	{                                                                  \
		return (fcmpset_##bits(p, &expected, v));                  \
	}                                                                  \
	static uint##bits##_t clear_##bits(                                \
	    uint##bits##_t *p, uint##bits##_t mask)                        \
	{                                                                  \
		uint##bits##_t old;                                        \
                                                                           \
		touch(p, sizeof(*p), true);                                \
		old = *p;                                                  \
		*p = old & ~mask;                                          \
		return (old);                                              \
	}                                                                  \
	static uint##bits##_t readandclear_##bits(uint##bits##_t *p)       \
	{                                                                  \
		return (clear_##bits(p, UINT##bits##_MAX));                \
	}                                                                  \
	EXPORT(atomic_fcmpset_##bits, fcmpset_##bits);                     \
	EXPORT(atomic_cmpset_##bits, cmpset_##bits);                       \
	EXPORT(atomic_clear_##bits, clear_##bits);                         \
	EXPORT(atomic_readandclear_##bits, readandclear_##bits)

ATOMICS(8);
ATOMICS(16);
ATOMICS(32);
ATOMICS(64);
