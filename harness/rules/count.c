#include "harness/rules/usage.h"

static void
check_value(const struct event *ev, const struct usage *a)
{
	struct tally total = usage_total(a);
	uint64_t got = ev->b;

	if (got + total.rounding >= a->least_at_read &&
	    got <= total.most + total.rounding)
		return;
	finding_at(&rule_count, got > total.most ? "high" : "low", ev,
	    usage_trail(a),
	    "expected the %s PMC in row %u to read from %" PRIu64 " to %" PRIu64
	    ", the events of its %s while it ran, got %" PRIu64,
	    a->pmc->request.cpu >= 0 ? "system" : "process", a->pmc->id & 0xFF,
	    a->least_at_read, total.most,
	    a->pmc->request.cpu >= 0 ? "CPU" : "targets", got);
}

static void
on_pmc(const struct event *ev)
{
	const struct user_pmc *pmc = ev->detail;

	if (ev->a == NEWS_READING)
		pmc->account->least_at_read = usage_total(pmc->account).least;
	else if (ev->a == NEWS_READ)
		check_value(ev, pmc->account);
	else if (ev->a == NEWS_BAD_INDEX)
		finding_at(&rule_count, "rdpmc-faults", ev,
		    usage_trail(pmc->account),
		    "expected RDPMC to read the PMC in row %u with the index "
		    "that PMC_OP_PMCGETMSR gave, %#" PRIx64
		    ", and it raises #GP",
		    pmc->id & 0xFF, ev->b);
}

const struct rule rule_count = {
	.name = "count",
	.summary =
	    "a counting PMC does not read as the number of events of its "
	    "CPU or its target processes",
	.on[EV_PMC] = on_pmc,
};
