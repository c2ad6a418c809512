/* The truth about the time between two of a sampler's interrupts. */
#include "harness/rules/ledger.h"

void
interval_measure(struct interval *iv, const struct sim_truth *from,
    const struct sim_truth *to)
{
	iv->busy_ps = to->busy_ps - from->busy_ps;
	iv->core_cycles = to->core_cycles - from->core_cycles;
	iv->ref_cycles = to->ref_cycles - from->ref_cycles;
	iv->aperf = to->aperf - from->aperf;
	iv->mperf = to->mperf - from->mperf;
	iv->khz = to->khz;
	iv->peak_khz = MAX(iv->peak_khz, MAX(from->khz, to->khz));
	iv->is_steady = to->khz_changes == from->khz_changes;
	iv->was_upset = to->perf_upsets != from->perf_upsets;
	iv->stepped_back = to->aperf < from->aperf || to->mperf < from->mperf;
	iv->ratio = 0;
	if (facts.has_aperf && !iv->stepped_back && iv->mperf != 0)
		iv->ratio = (double)iv->aperf / (double)iv->mperf;
}

/* Whether APERF and MPERF give a driver something to go by. */
bool
interval_has_ratio(const struct interval *iv)
{
	return (iv->ratio > 0);
}

/*
 * H56: either register may have been read anywhere within the slack, and a
 * register that moves in granules may then be a whole one out at each end.
 */
double
interval_ratio_error(const struct interval *iv)
{
	double at_end, error;

	if (iv->slack_ps == 0)
		return (0);
	if (iv->busy_ps <= iv->slack_ps)
		return (G_MAXFLOAT);
	at_end = MAX(iv->peak_khz / 1000.0 / interval_real_mhz(iv), 1);
	error = 2 * at_end * (double)iv->slack_ps /
	    (double)(iv->busy_ps - iv->slack_ps);
	return (error + 2.0 / (double)MAX(iv->aperf, 1) +
	    2.0 / (double)MAX(iv->mperf, 1));
}

double
interval_real_mhz(const struct interval *iv)
{
	if (iv->busy_ps == 0)
		return (iv->khz / 1000.0);
	return ((double)iv->core_cycles * PS_PER_US / (double)iv->busy_ps);
}

/* The mean busy frequency; where the registers lie, the one that they show. */
double
interval_mhz(const struct interval *iv)
{
	if (!interval_has_ratio(iv))
		return (interval_real_mhz(iv));
	return (facts.tsc_mhz * iv->ratio);
}

uint64_t
least_reload(const struct session *s)
{
	return (MAX(s->base / 4, facts.floor));
}
