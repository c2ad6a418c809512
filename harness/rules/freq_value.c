#include "harness/kernel/freebsd.h"
#include "harness/rules/ledger.h"

#define LARGEST_MHZ 65535.0
#define ROUND_OFF 1e-9 /* of our own floating point */

/*
 * One unit of rounding.  Truncation can lose a whole MHz and rounding up can
 * never gain one.  A driver may also round the TSC's rate to whole MHz first.
 */
static bool
is_near(unsigned got, double true_mhz, const struct interval *iv)
{
	uint32_t tsc_khz = facts.profile->tsc_khz;
	double slack = true_mhz * interval_ratio_error(iv) + ROUND_OFF;

	if (tsc_khz % 1000 != 0)
		slack += true_mhz * (tsc_khz % 1000) / tsc_khz;
	return (got >= MIN(true_mhz - 1 - slack, LARGEST_MHZ) &&
	    got < true_mhz + 1 + slack - 2 * ROUND_OFF);
}

static bool
is_right(unsigned got, const struct debt *d)
{
	const struct interval *iv = &d->interval;

	/* An upset in mid-handler leaves no telling what the subject read. */
	return (is_near(got, interval_mhz(iv), iv) ||
	    (iv->was_upset &&
		(iv->slack_ps != 0 ||
		    is_near(got, interval_real_mhz(iv), iv))) ||
	    (iv->origin == AFTER_STALL && is_near(got, d->since_pmi_mhz, iv)));
}

static const char *
kind_of(const struct interval *iv)
{
	if (iv->stepped_back)
		return ("stepped-back");
	if (!interval_has_ratio(iv))
		return ("unmeasurable");
	return (iv->origin == AFTER_START ? "wrong-first" : "wrong");
}

static void
wrong(const struct event *ev, const struct trail *trail, unsigned got,
    const struct interval *iv)
{
	if (interval_has_ratio(iv))
		finding_at(&rule_freq_value, kind_of(iv), ev, trail,
		    "expected %.6g MHz, got %u MHz flagged valid (in %s, APERF "
		    "rose by %" PRIu64 " and MPERF by %" PRIu64 "; TSC %g MHz)",
		    interval_mhz(iv), got,
		    format_duration((double)iv->busy_ps).s, iv->aperf,
		    iv->mperf, facts.tsc_mhz);
	else
		finding_at(&rule_freq_value, kind_of(iv), ev, trail,
		    "expected %.6g MHz or no valid flag, got %u MHz flagged "
		    "valid "
		    "(%s)",
		    interval_mhz(iv), got,
		    iv->stepped_back	? "APERF or MPERF stepped back" :
			facts.has_aperf ? "APERF or MPERF stood still" :
					  "there is no APERF and MPERF");
}

static void
on_delivered(const struct event *ev)
{
	const struct delivery *got = ev->detail;
	const struct debt *d = got->debt;
	const struct interval *iv;
	struct trail trail;

	if (d == nullptr || d->is_baseless)
		return;
	iv = &d->interval;
	trail = d->read_at != 0 ? (struct trail){ { d->read_at } } :
				  d->session->armed_at;
	if ((got->sample->flags & PMC_SAMPLE_F_FREQ_VALID) != 0) {
		if (!is_right(got->sample->freq_mhz, d))
			wrong(ev, &trail, got->sample->freq_mhz, iv);
	} else if (interval_has_ratio(iv) && !iv->was_upset &&
	    interval_mhz(iv) <= LARGEST_MHZ && iv->busy_ps > iv->slack_ps) {
		finding_at(&rule_freq_value,
		    iv->origin == AFTER_START ? "unflagged-first" : "unflagged",
		    ev, &trail,
		    "expected %.6g MHz flagged valid, got no valid flag",
		    interval_mhz(iv));
	}
}

const struct rule rule_freq_value = {
	.name = "freq-value",
	.summary = "a sample flagged valid is off the true mean busy frequency "
		   "of its interval, or one that could be valid is not flagged",
	.on[EV_DELIVERED] = on_delivered,
};
