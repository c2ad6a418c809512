#include <glib/gstdio.h>

#include "harness/scenario/profile.h"
#include "tests/unit/unit.h"

TEST(like_inherits_what_it_does_not_set)
{
	const struct profile *p = profile_find("zen4", nullptr);

	ck_assert_uint_eq(p->machine.tsc_khz, 3000000);
	ck_assert_uint_eq(p->machine.min_khz, 1500000);
	ck_assert_int_eq(p->machine.vendor, SIM_AMD);
}
END_TEST

TEST(like_inherits_tags_unless_they_are_given)
{
	ck_assert(g_strv_contains(
	    (const char **)profile_find("zen4", nullptr)->tags, "aperf"));
	ck_assert(!g_strv_contains(
	    (const char **)profile_find("guest-zeros", nullptr)->tags,
	    "aperf"));
}
END_TEST

TEST(built_in_profiles_have_a_sane_range)
{
	const GPtrArray *all = profile_builtins();
	const struct profile *p;

	ck_assert_uint_gt(all->len, 0);
	for (unsigned i = 0; i < all->len; i++) {
		p = all->pdata[i];
		ck_assert_ptr_nonnull(p->about);
		ck_assert_uint_gt(p->machine.min_khz, 0);
		ck_assert_uint_le(p->machine.min_khz, p->machine.tsc_khz);
		ck_assert_uint_le(p->machine.tsc_khz, p->machine.max_khz);
	}
}
END_TEST

TEST(counter_width_comes_from_cpuid_on_intel)
{
	ck_assert_uint_eq(
	    profile_counter_width(&profile_find("core2", nullptr)->machine),
	    40);
	ck_assert_uint_eq(
	    profile_counter_width(&profile_find("k8", nullptr)->machine), 48);
}
END_TEST

static const struct profile *
from_text(const char *text, GError **err)
{
	g_autofree char *path = nullptr;
	const struct profile *p;

	ck_assert(g_close(
	    g_file_open_tmp("profile-XXXXXX.yaml", &path, nullptr), nullptr));
	ck_assert(g_file_set_contents(path, text, -1, nullptr));
	p = profile_find(path, err);
	g_unlink(path);
	return (p);
}

TEST(file_can_adjust_a_built_in_profile)
{
	const struct profile *p = from_text(
	    "like: Skylake\nmachine: { skid: 1.5us }\n", nullptr);

	ck_assert_ptr_nonnull(p);
	ck_assert_uint_eq(p->machine.skid_ps, 1500000);
	ck_assert_uint_eq(p->machine.tsc_khz, 2500000);
	ck_assert_uint_eq(profile_find("skylake", nullptr)->machine.skid_ps, 0);
}
END_TEST

static const struct {
	const char *text, *message;
} bad[] = {
	{ "about: x\ntags: [y]\n", "*: tsc_mhz is missing" },
	{ "like: zen9\n", "*:1: like: no profile is named 'zen9'* zen4*" },
	{ "like: ./zen4.yaml\n", "*:1: like: name a built-in profile" },
	{ "like: zen4\nmachine: { skew: 1 }\n", "*:2: unknown key 'skew'*" },
	{ "machine: { vendor: arm }\n", "*:1: vendor: 'arm' is not one of*" },
	{ "machine: { p_core_counters: 9 }\n", "*from 0 to 8" },
	{ "version: 2\n", "*needs a newer pmcsim*" },
};

TABLE_TEST(bad_profile_is_refused_with_the_reason, nitems(bad))
{
	g_autoptr(GError) error = nullptr;

	ck_assert_ptr_null(from_text(bad[_i].text, &error));
	ck_assert_int_eq(error->code, STATUS_INPUT);
	ck_assert_msg(g_pattern_match_simple(bad[_i].message, error->message),
	    "%s", error->message);
}
END_TEST
