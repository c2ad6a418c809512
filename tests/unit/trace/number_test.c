/* The quick ways with numbers, against the slow ones. */
#include <inttypes.h>

#include "harness/trace/cells.h"
#include "harness/util/put.h"
#include "harness/util/units.h"
#include "tests/unit/unit.h"

static uint64_t
any_number(GRand *rand)
{
	uint64_t high = g_rand_int(rand), bits = high << 32 | g_rand_int(rand);

	return (bits >> g_rand_int_range(rand, 0, 64));
}

TEST(numbers_are_written_as_printf_would)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);
	char got[2 * PUT_MAX], want[2 * PUT_MAX];
	uint64_t n;

	for (int i = 0; i < 5000; i++) {
		n = i == 0 ? UINT64_MAX : any_number(rand);
		put_hex(put_number(got, n, ' '), n, '\0');
		snprintf(want, sizeof(want), "%" PRIu64 " 0x%" PRIx64, n, n);
		ck_assert_str_eq(got, want);
	}
}
END_TEST

TEST(decimals_read_back_by_either_way)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(2);
	uint64_t n, quick, slow;
	char text[PUT_MAX];
	int places, quick_ones = 0;

	for (int i = 0; i < 5000; i++) {
		n = any_number(rand);
		places = g_rand_int_range(rand, 0, 13);
		put_decimal(text, n, places, '\0');
		ck_assert(parse_decimal(text, places, &slow) && slow == n);
		if (number_scan(text, '.', places, &quick) == nullptr)
			continue;
		ck_assert_uint_eq(quick, n);
		quick_ones++;
	}
	ck_assert_int_gt(quick_ones, 4500);
}
END_TEST
