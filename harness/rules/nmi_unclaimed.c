#include "harness/rules/rules.h"

static void
on_iret(const struct event *ev)
{
	if (!ev->a && ev->b == SIM_NMI_PMI)
		finding(&rule_nmi_unclaimed, "pmi", ev,
		    "expected a handler to claim a counter's NMI, and none "
		    "did; "
		    "FreeBSD panics on that by default");
}

const struct rule rule_nmi_unclaimed = {
	.name = "nmi-unclaimed",
	.summary = "no handler claims an NMI that a counter raised",
	.on[EV_IRET] = on_iret,
};
