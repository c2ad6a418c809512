/*
 * SPDX-License-Identifier: BSD-2-Clause
 *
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

struct sampler_clock {
	uint64_t aperf; /* at the start of the present interval */
	uint64_t mperf;
	uint64_t actual;  /* cycles in the last interval; 0 if unknown */
	uint64_t nominal; /* the same at the TSC rate */
	uint64_t period;  /* requested, in TSC cycles */
	uint64_t least;	  /* the lowest reload allowed */
	uint64_t reload;  /* the last one chosen */
};

DPCPU_DEFINE_STATIC(struct sampler_clock, sampler_clock);

/*
 * x * num / den by long multiplication, for products that pass 64 bits: the
 * kernel links no 128-bit division.  Saturates.
 */
static uint64_t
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

/* Convert TSC cycles to core cycles at the last interval's clock. */
static uint64_t
to_core_cycles(const struct sampler_clock *sc, uint64_t cycles)
{
	uint64_t product;

	if (__builtin_mul_overflow(cycles, sc->actual, &product))
		return (scale_wide(cycles, sc->actual, sc->nominal));
	return (product / sc->nominal);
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

/* Begin an interval now. */
void
pmc_sampler_clock_restart(void)
{
	struct sampler_clock *sc;

	if (!tsc_perf_stat)
		return;
	sc = DPCPU_PTR(sampler_clock);
	sc->aperf = rdmsr(MSR_APERF);
	sc->mperf = rdmsr(MSR_MPERF);
}

/*
 * End an interval and begin the next.  Other code zeroes the two registers,
 * and Intel does when one wraps, so a step back says nothing of the clock.
 */
void
pmc_sampler_clock_measure(void)
{
	struct sampler_clock *sc;
	uint64_t aperf, mperf;

	sc = DPCPU_PTR(sampler_clock);
	aperf = sc->aperf;
	mperf = sc->mperf;
	pmc_sampler_clock_restart();
	if (sc->aperf > aperf && sc->mperf > mperf) {
		sc->actual = sc->aperf - aperf;
		sc->nominal = sc->mperf - mperf;
	} else
		sc->actual = 0;
}

/* The last interval's frequency, or 0 if it is unknown. */
uint16_t
pmc_sampler_clock_mhz(void)
{
	const struct sampler_clock *sc;
	uint64_t rate;

	sc = DPCPU_PTR(sampler_clock);
	if (sc->actual == 0)
		return (0);
	rate = MIN(
	    to_core_cycles(sc, tsc_freq), (uint64_t)UINT16_MAX * HZ_PER_MHZ);
	return ((uint16_t)MAX((rate + HZ_PER_MHZ / 2) / HZ_PER_MHZ, 1));
}

/* The next period in core cycles.  An unknown clock is taken as unchanged. */
uint64_t
pmc_sampler_clock_reload(void)
{
	struct sampler_clock *sc;
	uint64_t cycles;

	sc = DPCPU_PTR(sampler_clock);
	if (sc->actual != 0) {
		cycles = MAX(to_core_cycles(sc, sc->period), sc->least);
		sc->reload = MIN(cycles, sc->period * PMC_SAMPLER_RANGE);
	}
	return (sc->reload);
}
