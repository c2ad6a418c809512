#include "harness/rules/ledger.h"

/* Arithmetic that drops low bits to stay within 64 is good to this much. */
#define PRECISION 1e-7

/* A span in cycles that is right from `low' to just short of `high'. */
struct want {
	double low, high;
	double khz; /* of the clock that it is counted on */
	uint64_t got;
};

/* Whether the period must follow APERF/MPERF to be constant in busy time. */
static bool
needs_rescaling(const struct pmi *p)
{
	return (p->counts != SIM_EV_REF_CYCLES &&
	    (facts.has_aperf || facts.profile->vendor != SIM_INTEL));
}

/* Cycles pass uncounted, or are counted twice, during skid and in handlers. */
static bool
fits(const struct want *w, const struct interval *iv)
{
	double slack = (double)iv->delay_ps * w->khz * (1.0 / PS_PER_MS) +
	    (double)(uint64_t)(w->high * PRECISION) + (iv->delay_ps != 0) +
	    facts.profile->pmi_one_event_late + facts.profile->disable_events;

	return ((double)w->got >= w->low - 1 - slack &&
	    (double)w->got < w->high + 1 + slack);
}

static struct want
unscaled(const struct pmi *p, bool on_core_clock)
{
	const struct interval *iv = p->interval;
	double base = (double)p->session->base;

	if (on_core_clock)
		return ((struct want){
		    base, base, MAX(iv->khz, 1), iv->core_cycles });
	return ((struct want){
	    base, base, facts.profile->tsc_khz, iv->ref_cycles });
}

/* Whole cycles make the two intervals' ratios differ a little; either will do.
 */
static struct want
rescaled(const struct pmi *p)
{
	double before = p->previous->ratio, now = p->interval->ratio;
	double error = interval_ratio_error(p->previous);
	struct want w = unscaled(p, true);

	w.low *= MIN(before, now) * (1 - error);
	w.high *= MAX(before, now) * (1 + error);
	return (w);
}

static void
report(const struct event *ev, const struct pmi *p, const char *kind,
    const struct want *w)
{
	const struct interval *iv = p->interval;
	double cycles = (w->low + w->high) / 2;

	finding_at(&rule_period, kind, ev, &p->trail,
	    "expected %s of busy time %s, got %s (B = %" PRIu64 "; at %g MHz "
	    "the reload was %" PRIu64 ", and %.0f %s cycles were due)",
	    format_duration(cycles / w->khz * PS_PER_MS).s,
	    iv->origin == AFTER_START ? "before the first sample" :
					"between samples",
	    format_duration((double)w->got / w->khz * PS_PER_MS).s,
	    p->session->base, iv->khz / 1000.0, iv->reload, cycles,
	    needs_rescaling(p) ? "core" : "reference");
}

/* No clock has been measured yet, so B cycles of either kind will do. */
static void
check_first(const struct event *ev, const struct pmi *p)
{
	struct want core = unscaled(p, true), ref = unscaled(p, false);

	if (p->interval->is_steady && !fits(&core, p->interval) &&
	    !fits(&ref, p->interval))
		report(ev, p, "first", needs_rescaling(p) ? &core : &ref);
}

static void
check_steady(const struct event *ev, const struct pmi *p)
{
	const struct interval *before = p->previous, *iv = p->interval;
	struct want w = unscaled(p, needs_rescaling(p));

	if (!iv->is_steady || !before->is_steady)
		return;
	if (needs_rescaling(p) && facts.has_aperf) {
		if (iv->was_upset || before->was_upset ||
		    !interval_has_ratio(iv) || !interval_has_ratio(before))
			return;
		w = rescaled(p);
		if (w.low < (double)least_reload(p->session) ||
		    w.high > 4 * (double)p->session->base)
			return;
	}
	if (!fits(&w, iv))
		report(ev, p, "steady", &w);
}

/* With nothing to go by, keep the reload or go back to B. */
static void
check_fallback(const struct event *ev, const struct pmi *p)
{
	const struct interval *iv = p->interval;
	uint64_t base = p->session->base;
	double ideal;

	if (!needs_rescaling(p) || !facts.has_aperf || interval_has_ratio(iv) ||
	    iv->slack_ps != 0 || p->programmed == 0 || p->programmed == base ||
	    p->programmed == iv->reload)
		return;
	ideal = (double)base * interval_real_mhz(iv) * 1000 /
	    facts.profile->tsc_khz;
	if (ABS((double)p->programmed - ideal) > 2 + 2 * ideal / (double)base)
		finding_at(&rule_period, "unmeasurable", ev, &p->trail,
		    "APERF or MPERF %s, so expected the reload to stay %" PRIu64
		    " or be B = %" PRIu64 ", got %" PRIu64,
		    iv->stepped_back ? "stepped back" : "stood still",
		    iv->reload, base, p->programmed);
}

static void
on_pmi(const struct event *ev)
{
	const struct pmi *p = ev->detail;

	/* A reload that does not fit is reload-range's to report. */
	if (p->session->base >> (p->width - 1) != 0)
		return;
	if (p->interval->origin == AFTER_START)
		check_first(ev, p);
	else if (p->previous != nullptr)
		check_steady(ev, p);
	check_fallback(ev, p);
}

static void
on_armed(const struct event *ev)
{
	const struct pmi *p = ev->detail;

	if (p->counts != SIM_EV_CYCLES && p->counts != SIM_EV_REF_CYCLES)
		finding_at(&rule_period, "event", ev, &p->trail,
		    "expected %s to count core or reference cycles, got "
		    "another "
		    "event",
		    counter_name(ev->a).s);
}

const struct rule rule_period = {
	.name = "period",
	.summary = "in steady state and within the clamp, busy time between "
		   "samples is not B / TSC rate (B core cycles on AMD with no "
		   "APERF/MPERF)",
	.on = { [EV_ARMED] = on_armed, [EV_PMI] = on_pmi },
};
