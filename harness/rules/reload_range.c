#include "harness/rules/ledger.h"

/* H31: on AMD, a counter whose top bit is clear passes for overflowed. */
static uint64_t
capacity(const struct pmi *p)
{
	return (
	    UINT64_C(1) << (p->width - (facts.profile->vendor != SIM_INTEL)));
}

static uint64_t
most_reload(const struct pmi *p)
{
	return (p->session->base > capacity(p) / 4 ? capacity(p) :
						     4 * p->session->base);
}

/* In a steady clock beyond the clamp, the reload belongs at the clamp. */
static void
check_clamp(const struct event *ev, const struct pmi *p)
{
	const struct interval *iv = p->interval;
	uint64_t least = least_reload(p->session), limit, most = most_reload(p);
	double error, ideal;

	if (p->counts != SIM_EV_CYCLES || p->previous == nullptr ||
	    !p->previous->is_steady || !iv->is_steady || iv->was_upset ||
	    !interval_has_ratio(iv))
		return;
	ideal = (double)p->session->base * iv->ratio;
	error = ideal * interval_ratio_error(iv);
	if (ideal - error >= (double)most && p->programmed < most)
		limit = most;
	else if (ideal + error <= (double)least &&
	    p->programmed > MAX(least, (p->session->base + 3) / 4))
		limit = least;
	else
		return;
	finding_at(&rule_reload_range,
	    limit == most ? "short-high" : "short-low", ev, &p->trail,
	    "clamped short: at %.4g times the TSC rate expected the limit of "
	    "%" PRIu64 ", got %" PRIu64 " (B = %" PRIu64 ")",
	    iv->ratio, limit, p->programmed, p->session->base);
}

static void
on_reload(const struct event *ev)
{
	const struct pmi *p = ev->detail;
	uint64_t base = p->session->base, got = p->programmed;

	if (got == 0)
		return;
	if (got > capacity(p) || (base > capacity(p) && got < base / 4))
		finding_at(&rule_reload_range, "width", ev, &p->trail,
		    "expected a reload of at most %" PRIu64
		    " in a %u-bit counter, "
		    "or an error; B = %" PRIu64 " left %" PRIu64
		    " events to the overflow",
		    capacity(p), p->width, base, got);
	else if (got < facts.floor)
		finding_at(&rule_reload_range,
		    ev->kind == EV_ARMED ? "floor-first" : "floor", ev,
		    &p->trail,
		    "expected a reload of at least the floor, %u, got %" PRIu64
		    " (B = %" PRIu64 ")",
		    facts.floor, got, base);
	else if (got < base / 4 || got > most_reload(p))
		finding_at(&rule_reload_range, got < base ? "below" : "above",
		    ev, &p->trail,
		    "expected a reload from %" PRIu64 " to %" PRIu64
		    ", got %" PRIu64 " (B = %" PRIu64 ")",
		    base / 4, most_reload(p), got, base);
	else if (ev->kind == EV_PMI)
		check_clamp(ev, p);
}

const struct rule rule_reload_range = {
	.name = "reload-range",
	.summary =
	    "a programmed reload leaves [B/4, 4B], is clamped short of "
	    "that range, falls below the floor or does not fit the counter",
	.on = { [EV_ARMED] = on_reload, [EV_PMI] = on_reload },
};
