/* H66.  An in-kernel sampler's start is left to the rule `pmu-state'. */
#include "harness/rules/rules.h"
#include "sim/registers.h"

static void
on_load(const struct event *ev)
{
	if ((facts.profile->firmware_counters & BIT(ev->a)) != 0 &&
	    (ev->call->op == OP_SYSCALL || ev->call->op == OP_SWITCH))
		finding(&rule_firmware, "overwritten", ev,
		    "expected %s, which was running at boot, to be left to "
		    "firmware, and %s writes it",
		    counter_name(ev->a).s, op_phrase(ev->call->op));
}

const struct rule rule_firmware = {
	.name = "firmware",
	.summary = "userland is given a counter that firmware is using",
	.on[EV_LOAD] = on_load,
};
