/* The 64-bit clock arithmetic, against the same sums done in 128 bits. */
#include "tests/unit/sim/rig.h"

#define SEEDS 4
#define ROUNDS 100000

/* Numbers of every length, and often those next to a power of two. */
static uint64_t
any_bits(GRand *r, int width)
{
	uint64_t ones = UINT64_MAX >> g_rand_int_range(r, 64 - width, 64);
	uint64_t high = g_rand_int(r);

	switch (g_rand_int_range(r, 0, 8)) {
	case 0:
		return (ones);
	case 1:
		return (ones / 2 + 1);
	default:
		return ((high << 32 | g_rand_int(r)) & ones);
	}
}

struct operands {
	uint64_t x;
	uint32_t num, den, rest;
};

static struct operands
any_operands(GRand *r)
{
	struct operands o;

	o.x = any_bits(r, 64);
	o.num = (uint32_t)any_bits(r, 32);
	o.den = (uint32_t)any_bits(r, 32);
	o.den += o.den == 0;
	o.rest = g_rand_boolean(r) ? o.den - 1 : g_rand_int(r) % o.den;
	return (o);
}

static void
expect(const struct operands *o, uint64_t got, uint64_t expected)
{
	if (got != expected)
		ck_abort_msg(
		    "x %ju, num %u, den %u, rest %u: expected %ju, got %ju",
		    (uintmax_t)o->x, o->num, o->den, o->rest,
		    (uintmax_t)expected, (uintmax_t)got);
}

TABLE_TEST(scale_agrees_with_128_bits, SEEDS)
{
	g_autoptr(GRand) r = g_rand_new_with_seed(_i);

	for (int i = 0; i < ROUNDS; i++) {
		struct operands o = any_operands(r);
		unsigned __int128 sum = (unsigned __int128)o.x * o.num + o.rest;
		uint32_t rest = o.rest;

		expect(&o, sim_scale(o.x, o.num, o.den, &rest),
		    (uint64_t)(sum / o.den));
		expect(&o, rest, (uint64_t)(sum % o.den));
	}
}
END_TEST

/* Bisect for the least input that scales to o->x or more. */
static uint64_t
least_input(const struct operands *o)
{
	uint64_t low = 0, high = SIM_NEVER, middle;

	while (low < high) {
		middle = low + (high - low) / 2;
		if ((unsigned __int128)middle * o->num + o->rest >=
		    (unsigned __int128)o->x * o->den)
			high = middle;
		else
			low = middle + 1;
	}
	return (low);
}

TABLE_TEST(unscale_finds_the_least_input, SEEDS)
{
	g_autoptr(GRand) r = g_rand_new_with_seed(_i);

	for (int i = 0; i < ROUNDS; i++) {
		struct operands o = any_operands(r);

		expect(&o, sim_unscale(o.x, o.num, o.den, o.rest),
		    least_input(&o));
	}
}
END_TEST

TEST(clock_does_not_drift_in_100_days)
{
	struct sim_clock clock = { .khz = 3187201 };

	for (int hour = 0; hour < 2400; hour++) {
		sim_clock_run(&clock, 3600 * PS_PER_S - 7);
		sim_clock_run(&clock, 7);
	}
	ck_assert_uint_eq(clock.ticks, UINT64_C(3187201000) * 8640000);
	ck_assert_uint_eq(clock.rest, 0);
}
END_TEST
