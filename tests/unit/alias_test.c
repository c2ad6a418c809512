#include "harness/kernel/kernel.h"
#include "harness/subject/alias.h"
#include "tests/unit/unit.h"

static const char *const aliases[][2] = {
	{ "epoch_exit_preempt", "_epoch_exit_preempt" },
	{ "lapic_reenable_pmc", "lapic_reenable_pcint" },
	{ "__mtx_unlock_sleep", "__mtx_unlock_flags" },
	{ "_sx_xunlock_hard", "_sx_xunlock" },
	{ "_sx_slock_int", "_sx_slock" },
	{ "sx_downgrade_int", "sx_downgrade_" },
	{ "__asan_store16_noabort", "__tsan_write16" },
	{ "__asan_set_shadow_f8", "__tsan_init" },
	{ "kasan_copyin", "copyin" },
	{ "kcsan_atomic_thread_fence_rel", "__tsan_atomic_thread_fence" },
	{ "kcsan_atomic_subtract_rel_int", "__tsan_atomic32_fetch_sub" },
	{ "kasan_atomic_fetchadd_long", "__tsan_atomic64_fetch_add" },
	{ "kcsan_atomic_load_acq_ptr", "__tsan_atomic64_load" },
	{ "kcsan_atomic_store_bool", "__tsan_atomic8_store" },
	{ "kcsan_atomic_fcmpset_acq_short", "atomic_fcmpset_16" },
	{ "kcsan_atomic_readandclear_32", "atomic_readandclear_32" },
};

TABLE_TEST(an_alias_leads_to_a_service, nitems(aliases))
{
	g_autofree char *name = alias_of(aliases[_i][0]);

	ck_assert_str_eq(name, aliases[_i][1]);
	ck_assert_uint_ne(kernel_resolve(name), 0);
}
END_TEST
