/*
 * Exact clock arithmetic.  Time is in picoseconds and rates are in kilohertz,
 * so a clock gains khz / 10^9 ticks a picosecond and keeps the remainder.
 * Splitting each product keeps it within 64 bits for any operands.
 */
#ifndef SIM_CLOCK_H
#define SIM_CLOCK_H

#include <stdckdint.h>
#include <stdint.h>

#define SIM_NEVER UINT64_MAX
#define PS_PER_NS UINT64_C(1000)
#define PS_PER_US UINT64_C(1000000)
#define PS_PER_MS UINT64_C(1000000000)
#define PS_PER_S UINT64_C(1000000000000)
#define PPM 1000000U

struct sim_clock {
	uint64_t ticks;
	uint32_t rest; /* in 10^-9 of a tick */
	uint32_t khz;
};

static inline uint64_t
sim_min(uint64_t a, uint64_t b)
{
	return (a < b ? a : b);
}

static inline uint64_t
sim_add_saturating(uint64_t a, uint64_t b)
{
	return (a + b < a ? SIM_NEVER : a + b);
}

/* (x * num + *rest) / den, modulo 2^64.  The remainder replaces *rest. */
static inline uint64_t
sim_scale(uint64_t x, uint32_t num, uint32_t den, uint32_t *rest)
{
	uint64_t low, whole;

	whole = 0;
	if (x > UINT32_MAX) {
		whole = x / den * num;
		x %= den;
	}
	low = x * num + *rest;
	*rest = (uint32_t)(low % den);
	return (whole + low / den);
}

/* The least x that sim_scale() takes to y or more, or SIM_NEVER. */
static inline uint64_t
sim_unscale(uint64_t y, uint32_t num, uint32_t den, uint32_t rest)
{
	uint64_t whole;

	if (y == 0)
		return (0);
	if (num == 0)
		return (SIM_NEVER);
	whole = 0;
	if (y > UINT32_MAX) {
		if (ckd_mul(&whole, (y - 1) / num, den))
			return (SIM_NEVER);
		y = (y - 1) % num + 1;
	}
	return (sim_add_saturating(whole, (y * den - rest - 1) / num + 1));
}

static inline void
sim_clock_run(struct sim_clock *c, uint64_t ps)
{
	c->ticks += sim_scale(ps, c->khz, PS_PER_MS, &c->rest);
}

/* How long the clock must run to gain this many ticks. */
static inline uint64_t
sim_clock_span_ps(const struct sim_clock *c, uint64_t ticks)
{
	return (sim_unscale(ticks, c->khz, PS_PER_MS, c->rest));
}

#endif
