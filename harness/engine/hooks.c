/*
 * Our own run-time for clang's ThreadSanitizer calls.  Each comes just before a
 * memory access: it is a step, and the access is checked against the heap.
 */
#include "harness/kernel/heap.h"
#include "harness/kernel/kernel.h"

[[gnu::noinline]] static void
access_slowly(const volatile void *p, size_t size, bool write)
{
	if (kern.countdown < 0) {
		kern.writes_back = write && kern.touched == p;
		step_expired();
	}
	heap_check(p, size, write);
}

static inline void
on_access(const volatile void *p, size_t size, bool write)
{
	if (__builtin_expect(
		--kern.countdown < 0 || heap_is_suspect((uintptr_t)p), 0))
		access_slowly(p, size, write);
	kern.touched = p;
}

#define PLAIN(size)                                       \
	static void read_##size(const void *p)            \
	{                                                 \
		on_access(p, size, false);                \
	}                                                 \
	static void write_##size(const void *p)           \
	{                                                 \
		on_access(p, size, true);                 \
	}                                                 \
	EXPORT(__tsan_read##size, read_##size);           \
	EXPORT(__tsan_unaligned_read##size, read_##size); \
	EXPORT(__tsan_write##size, write_##size);         \
	EXPORT(__tsan_unaligned_write##size, write_##size)

PLAIN(1);
PLAIN(2);
PLAIN(4);
PLAIN(8);
PLAIN(16);

/* Nothing else runs between a step and the next, so plain C is atomic. */
#define CHANGE(bits, name, result)               \
	static uint##bits##_t name##_##bits(     \
	    uint##bits##_t *p, uint##bits##_t v) \
	{                                        \
		uint##bits##_t old;              \
                                                 \
		on_access(p, sizeof(*p), true);  \
		old = *p;                        \
		*p = (result);                   \
		return (old);                    \
	}                                        \
	EXPORT(__tsan_atomic##bits##_##name, name##_##bits)

#define ATOMIC(bits)                                                        \
	static uint##bits##_t load_##bits(const uint##bits##_t *p)          \
	{                                                                   \
		on_access(p, sizeof(*p), false);                            \
		return (*p);                                                \
	}                                                                   \
	EXPORT(__tsan_atomic##bits##_load, load_##bits);                    \
	static uint##bits##_t compare_##bits(                               \
	    uint##bits##_t *p, uint##bits##_t expected, uint##bits##_t v)   \
	{                                                                   \
		uint##bits##_t old = load_##bits(p);                        \
                                                                            \
		if (old == expected)                                        \
			*p = v;                                             \
		return (old);                                               \
	}                                                                   \
	EXPORT(__tsan_atomic##bits##_compare_exchange_val, compare_##bits); \
	CHANGE(bits, store, v);                                             \
	CHANGE(bits, exchange, v);                                          \
	CHANGE(bits, fetch_add, old + v);                                   \
	CHANGE(bits, fetch_sub, old - v);                                   \
	CHANGE(bits, fetch_and, (old & v));                                 \
	CHANGE(bits, fetch_or, old | v);                                    \
	CHANGE(bits, fetch_xor, old ^ v)

ATOMIC(8);
ATOMIC(16);
ATOMIC(32);
ATOMIC(64);

EXPORT(__tsan_atomic_thread_fence, step);
EXPORT(__tsan_atomic_signal_fence, step);
