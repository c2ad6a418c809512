/*
 * Copyright (c) 2027 The pmcsim authors
 *
 * SPDX-License-Identifier: BSD-2-Clause
 */

/*
 * The in-kernel sampler's view of each CPU's clock.
 *
 * While a CPU is not halted, APERF advances at its real frequency and MPERF at
 * that of the TSC.  Their ratio between two interrupts gives the sample's
 * frequency.  AMD has no counter that runs at the TSC rate, so there the ratio
 * also converts the next period into core cycles.
 */

#include <sys/param.h>
#include <sys/systm.h>
#include <sys/limits.h>
#include <sys/pcpu.h>
#include <sys/pmc.h>

#include <machine/clock.h>
#include <machine/cpufunc.h>
#include <machine/specialreg.h>

#include "hwpmc_sampler.h"

#define HZ_PER_MHZ 1000000
#define MOST_HZ ((uint64_t)UINT16_MAX * HZ_PER_MHZ)

struct sampler_clock {
	uint64_t aperf; /* at the start of the present interval */
	uint64_t mperf;
	uint64_t period; /* requested, in TSC cycles */
	uint64_t least;	 /* the lowest reload allowed */
	uint64_t reload; /* the last one chosen */
};

/* The busy time between two interrupts. */
struct interval {
	uint64_t actual;  /* in core cycles */
	uint64_t nominal; /* in TSC cycles */
};

DPCPU_DEFINE_STATIC(struct sampler_clock, sampler_clock);

/*
 * x * num / den by long multiplication, for products that pass 64 bits: the
 * kernel links no 128-bit division.  Saturates.
 */
static __noinline uint64_t
scale_wide(uint64_t x, uint64_t num, uint64_t den)
{
	uint64_t part, quotient, rest, whole;

	part = num % den;
	quotient = rest = 0;
	for (uint64_t bit = (uint64_t)1 << 63; bit != 0; bit >>= 1) {
		quotient *= 2;
		if (rest >= den - rest) {
			rest -= den - rest;
			quotient++;
		} else
			rest *= 2;
		if ((x & bit) == 0)
			continue;
		if (rest >= den - part) {
			rest -= den - part;
			quotient++;
		} else
			rest += part;
	}
	if (__builtin_mul_overflow(x, num / den, &whole) ||
	    __builtin_add_overflow(whole, quotient, &whole))
		return (UINT64_MAX);
	return (whole);
}

/* Convert TSC cycles to core cycles at the interval's clock. */
static __always_inline uint64_t
to_core_cycles(struct interval iv, uint64_t cycles)
{
	uint64_t product;

	if (__predict_false(
		__builtin_mul_overflow(cycles, iv.actual, &product)))
		return (scale_wide(cycles, iv.actual, iv.nominal));
	return (product / iv.nominal);
}

static __always_inline void
begin_interval(struct sampler_clock *sc)
{
	sc->aperf = rdmsr(MSR_APERF);
	sc->mperf = rdmsr(MSR_MPERF);
}

/*
 * End an interval, begin the next, and leave the frequency in the PMC; false if
 * it is unknown.  Other code zeroes the two registers, and Intel does when one
 * wraps, so a step back says nothing of the clock.
 */
static __always_inline bool
end_interval(struct sampler_clock *sc, struct pmc *pm, struct interval *iv)
{
	uint64_t aperf, mperf, rate;

	if (!tsc_perf_stat)
		return (false);
	aperf = sc->aperf;
	mperf = sc->mperf;
	begin_interval(sc);
	if (sc->aperf <= aperf || sc->mperf <= mperf) {
		pm->pm_freq_mhz = 0;
		return (false);
	}
	iv->actual = sc->aperf - aperf;
	iv->nominal = sc->mperf - mperf;
	rate = to_core_cycles(*iv, tsc_freq);
	rate = MAX(MIN(rate, MOST_HZ), HZ_PER_MHZ);
	pm->pm_freq_mhz = (uint16_t)((rate + HZ_PER_MHZ / 2) / HZ_PER_MHZ);
	return (true);
}

void
pmc_sampler_clock_init(uint64_t reload, uint64_t floor)
{
	*DPCPU_PTR(sampler_clock) = (struct sampler_clock){
		.period = reload,
		.least = MAX(reload / PMC_SAMPLER_RANGE, floor),
		.reload = reload,
	};
	pmc_sampler_clock_restart();
}

/* Leave the time since the last interrupt out of the next sample. */
void
pmc_sampler_clock_restart(void)
{
	if (tsc_perf_stat)
		begin_interval(DPCPU_PTR(sampler_clock));
}

void
pmc_sampler_clock_measure(struct pmc *pm)
{
	struct interval iv;

	(void)end_interval(DPCPU_PTR(sampler_clock), pm, &iv);
}

/*
 * Measure, and return the next period in core cycles.  An unknown clock is
 * taken as unchanged.
 */
uint64_t
pmc_sampler_clock_rescale(struct pmc *pm)
{
	struct sampler_clock *sc;
	struct interval iv;
	uint64_t cycles;

	sc = DPCPU_PTR(sampler_clock);
	if (end_interval(sc, pm, &iv)) {
		cycles = to_core_cycles(iv, sc->period);
		cycles = MIN(cycles, sc->period * PMC_SAMPLER_RANGE);
		sc->reload = MAX(cycles, sc->least);
	}
	return (sc->reload);
}
