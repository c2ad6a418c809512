#include "harness/rules/rules.h"

static bool *took_foreign; /* by CPU, within one unbroken row of NMIs */

static void
begin(void)
{
	took_foreign = zone_alloc(ZONE_STATE, facts.ncpus * sizeof(bool));
}

/*
 * A foreign NMI's handler may serve an overflow whose own NMI is still to come.
 * Leaving that one unclaimed gives the kernel back the NMI that it is owed.
 */
static void
on_iret(const struct event *ev)
{
	const struct sim_cpu *cpu = ev->detail;
	bool is_owed = took_foreign[ev->cpu];

	took_foreign[ev->cpu] = ev->a &&
	    (is_owed || (ev->b & SIM_NMI_FOREIGN) != 0) &&
	    (cpu->nmi_pending != 0 || cpu->in_flight != 0);
	if (!ev->a && ev->b == SIM_NMI_PMI && !is_owed)
		finding(&rule_nmi_unclaimed, "pmi", ev,
		    "expected a handler to claim a counter's NMI, and none "
		    "did; "
		    "FreeBSD panics on that by default");
}

const struct rule rule_nmi_unclaimed = {
	.name = "nmi-unclaimed",
	.summary = "no handler claims an NMI that a counter raised",
	.begin = begin,
	.on[EV_IRET] = on_iret,
};
