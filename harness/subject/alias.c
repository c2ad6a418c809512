#include "harness/subject/alias.h"

#include <string.h>

#include "harness/kernel/zone.h"

#define KASAN_OFFSET UINT64_C(0xDFFFF7C000000000)
#define KASAN_SHIFT 3

/* Applied in order, each to the result of those before it. */
static const struct {
	const char *pattern;
	const char *replacement;
} aliases[] = {
	/* FreeBSD 12 and 14. */
	{ "^(epoch_(enter|exit)_preempt)$", "_\\1" },
	{ "^(lapic_[a-z]+)_pmc$", "\\1_pcint" },
	{ "^free_domain$", "free" },

	/* The slow halves of inline locks; see kernel/inline_lock.c. */
	{ "^(__mtx_(un)?lock)_sleep$", "\\1_flags" },
	{ "^(_sx_[sx](un)?lock)_(hard|int)$", "\\1" },
	{ "^(sx_downgrade_|sx_try_xlock_)int$", "\\1" },

	/* KASAN's checks and both sanitizers' interceptors. */
	{ "^__asan_load(\\d+)_noabort$", "__tsan_read\\1" },
	{ "^__asan_store(\\d+)_noabort$", "__tsan_write\\1" },
	{ "^__asan_(set_shadow_..|handle_no_return|alloca.*poison)$",
	    "__tsan_init" },
	{ "^k[ac]san_", "" },

	/* atomic(9), in terms of ThreadSanitizer's atomics. */
	{ "^atomic_.*_fence.*", "__tsan_atomic_thread_fence" },
	{ "^(atomic_[a-z]+)_(acq|rel)_", "\\1_" },
	{ "^(atomic_[a-z]+)_(bool|char)$", "\\1_8" },
	{ "^(atomic_[a-z]+)_short$", "\\1_16" },
	{ "^(atomic_[a-z]+)_int$", "\\1_32" },
	{ "^(atomic_[a-z]+)_(long|ptr)$", "\\1_64" },
	{ "^atomic_(load|store)_(\\d+)$", "__tsan_atomic\\2_\\1" },
	{ "^atomic_(fetch)?add_(\\d+)$", "__tsan_atomic\\2_fetch_add" },
	{ "^atomic_subtract_(\\d+)$", "__tsan_atomic\\1_fetch_sub" },
	{ "^atomic_set_(\\d+)$", "__tsan_atomic\\1_fetch_or" },
	{ "^atomic_swap_(\\d+)$", "__tsan_atomic\\1_exchange" },
};

/* The name of our service for this import: its own, if it has no other. */
char *
alias_of(const char *import)
{
	static GRegex *compiled[nitems(aliases)];
	char *name = g_strdup(import);

	for (size_t i = 0; i < nitems(aliases); i++) {
		g_autofree char *before = name;

		if (compiled[i] == nullptr)
			compiled[i] = g_regex_new(
			    aliases[i].pattern, G_REGEX_RAW, 0, nullptr);
		name = g_regex_replace(compiled[i], before, -1, 0,
		    aliases[i].replacement, 0, nullptr);
	}
	return (name);
}

/*
 * KASAN marks a function's stack frame by inline stores to shadow memory, at an
 * address that only a kernel can map.  Send them where nothing reads them.
 */
void
alias_move_shadow(const struct module *m)
{
	const uint64_t theirs = KASAN_OFFSET, stacks = ZONE_BASE(ZONE_SCRATCH);
	const uint64_t ours = stacks + ZONE_SIZE / 2 - (stacks >> KASAN_SHIFT);
	char *at = (char *)m->code.start, *end = (char *)m->spare_code.start;

	if (!module_imports(m, "__asan_load8_noabort"))
		return;
	while ((at = memmem(at, end - at, &theirs, sizeof(theirs))) != nullptr)
		memcpy(at, &ours, sizeof(ours));
}
