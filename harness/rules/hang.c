#include "harness/rules/rules.h"

/* A call may wait for each CPU's sweep, which takes three ticks at most. */
#define TICKS_PER_CPU 4
#define SPARE_TICKS 20

static void
on_hang(const struct event *ev)
{
	finding(&rule_hang, kind_in((const char *)ev->a, ev->call->op).s, ev,
	    "%s %s", op_phrase(ev->call->op), (const char *)ev->detail);
}

static void
on_return(const struct event *ev)
{
	/* Each CPU's MSR accesses have their price as well. */
	uint64_t per_cpu_ps = TICKS_PER_CPU * facts.tick_ps +
	    100 * (facts.profile->msr_cost_ps + facts.profile->mperf_stall_ps);
	uint64_t limit_ps = SPARE_TICKS * facts.tick_ps +
	    facts.ncpus * per_cpu_ps;
	uint64_t took_ps = ev->time_ps - ev->call->began_ps;

	if (took_ps > limit_ps)
		finding(&rule_hang, kind_in("slow", ev->call->op).s, ev,
		    "expected %s to return within %s, and it took %s",
		    op_phrase(ev->call->op),
		    format_duration((double)limit_ps).s,
		    format_duration((double)took_ps).s);
}

const struct rule rule_hang = {
	.name = "hang",
	.summary =
	    "a call loops, never returns, or takes more than 20 ticks and "
	    "4 for each CPU",
	.on = { [EV_HANG] = on_hang, [EV_RETURN] = on_return },
};
