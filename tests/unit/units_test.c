#include <inttypes.h>

#include "harness/util/units.h"
#include "tests/unit/unit.h"

#define REFUSED UINT64_C(0xBAD)

struct row {
	const char *text;
	uint64_t value;
};

static const struct row integers[] = {
	{ "0", 0 },
	{ "9e9", 9000000000 },
	{ "1.5E3", 1500 },
	{ "0x30B", 779 },
	{ "2^48+1000", 281474976711656 },
	{ "2^64-1", UINT64_MAX },
	{ "18446744073709551615", UINT64_MAX },
	{ "18446744073709551616", REFUSED },
	{ "2^64", REFUSED },
	{ "2^99-2^98", REFUSED },
	{ "1e400", REFUSED },
	{ "1-2", REFUSED },
	{ "-1", REFUSED },
	{ "1.5", REFUSED },
	{ "1.0001", REFUSED },
	{ "1e-9", REFUSED },
	{ "1,000", REFUSED },
	{ "1+", REFUSED },
	{ "", REFUSED },
};

TABLE_TEST(integers_are_exact_or_refused, nitems(integers))
{
	uint64_t value = REFUSED;

	parse_integer(integers[_i].text, 0, UINT64_MAX, &value, nullptr);
	ck_assert_uint_eq(value, integers[_i].value);
}
END_TEST

static const struct row durations[] = {
	{ "0", 0 },
	{ "0.5ns", 500 },
	{ "250us", 250000000 },
	{ "1.5 S", 1500000000000 },
	{ "1e-3s", 1000000000 },
	{ "2min", 120 * PS_PER_S },
	{ "2400h", MAX_TIME_PS },
	{ "2401h", REFUSED },
	{ "10", REFUSED },
	{ "1,5s", REFUSED },
	{ "ms", REFUSED },
	{ "-1s", REFUSED },
};

TABLE_TEST(a_duration_needs_its_unit, nitems(durations))
{
	uint64_t ps;

	ck_assert_uint_eq(
	    parse_duration(durations[_i].text, &ps, nullptr) ? ps : REFUSED,
	    durations[_i].value);
}
END_TEST

static const struct row shares[] = {
	{ "0.25", 250000 },
	{ "25%", 250000 },
	{ "12.5 %", 125000 },
	{ "1", 1000000 },
	{ "25", REFUSED },
	{ "101%", REFUSED },
};

TABLE_TEST(a_share_is_a_fraction_or_a_percentage, nitems(shares))
{
	uint32_t ppm = REFUSED;

	parse_share(shares[_i].text, &ppm, nullptr);
	ck_assert_uint_eq(ppm, shares[_i].value);
}
END_TEST

TEST(a_frequency_is_read_to_the_kilohertz)
{
	uint32_t khz;

	ck_assert(parse_mhz("1234.5675", &khz, nullptr));
	ck_assert_uint_eq(khz, 1234568);
	ck_assert(!parse_mhz("0.0004", &khz, nullptr));
	ck_assert(!parse_mhz("3GHz", &khz, nullptr));
}
END_TEST

/* Wherever the point stands, an exponent that undoes it gives the number. */
TEST(a_decimal_reads_back_in_any_notation)
{
	g_autoptr(GRand) r = g_rand_new_with_seed(1);
	g_autoptr(GString) text = g_string_new(nullptr);
	uint64_t got, value;
	int places, shift;

	for (int i = 0; i < 5000; i++) {
		value = (uint64_t)g_rand_int(r) << 32 | g_rand_int(r);
		value >>= g_rand_int_range(r, 0, 64);
		places = g_rand_int_range(r, 0, 13);
		g_string_printf(text, "%" PRIu64, value);
		shift = g_rand_int_range(r, 0, (int)text->len + 1);
		g_string_insert_c(text, (gssize)text->len - shift, '.');
		g_string_append_printf(text, "e%d", shift - places);
		if (!parse_decimal(text->str, places, &got) || got != value)
			ck_abort_msg("%s in %d places", text->str, places);
	}
}
END_TEST

TEST(a_printed_duration_reads_back_to_seven_digits)
{
	g_autoptr(GRand) r = g_rand_new_with_seed(2);
	uint64_t got, ps;

	for (int i = 0; i < 1000; i++) {
		ps = (uint64_t)g_rand_int(r) << g_rand_int_range(r, 0, 30);
		ck_assert(parse_duration(format_duration(ps).s, &got, nullptr));
		ck_assert_uint_le(
		    MAX(got, ps) - MIN(got, ps), ps / 2000000 + 1);
	}
}
END_TEST
