#include "harness/scenario/profile.h"
#include "tests/unit/unit.h"

TEST(like_inherits_what_it_does_not_set)
{
	const struct profile *p = profile_find("zen4", NULL);

	ck_assert_uint_eq(p->machine.tsc_khz, 3000000);
	ck_assert_uint_eq(p->machine.min_khz, 1500000);
	ck_assert_int_eq(p->machine.vendor, SIM_AMD);
}
END_TEST
