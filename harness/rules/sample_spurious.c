#include "harness/rules/ledger.h"

static void
on_delivered(const struct event *ev)
{
	const struct delivery *got = ev->detail;

	/* A sample that is too early or too late is the callback rule's. */
	if (ev->call->op == OP_NMI ||
	    (got->session != nullptr && got->session->state == SESSION_ENDED))
		return;
	if (got->debt == nullptr)
		finding(&rule_sample_spurious, "extra", ev,
		    "expected one sample for each overflow of the sampler's "
		    "counter, got another (hs_pmc_id %#x)",
		    got->sample->pmc_id);
	else if (got->debt->is_baseless)
		finding(&rule_sample_spurious, "no-overflow", ev,
		    "expected no sample from the NMI at %s, when %s had not "
		    "overflowed, and got one",
		    format_duration((double)got->debt->time_ps).s,
		    counter_name(got->debt->counter).s);
}

const struct rule rule_sample_spurious = {
	.name = "sample-spurious",
	.summary = "the callback gets a sample that no overflow of the "
		   "sampler's counter accounts for",
	.on[EV_DELIVERED] = on_delivered,
};
