/* What one thread leaves on the PMU, the next would count into or read. */
#include "harness/rules/usage.h"
#include "sim/registers.h"

static RUN_STATE struct trail enabled_at;
static RUN_STATE uint32_t *loaded; /* by CPU: counters that a switch enabled */

static void
on_enable(const struct event *ev)
{
	if (loaded == nullptr || ev->call->op != OP_SWITCH)
		return;
	loaded[ev->cpu] |= BIT(ev->a);
	engine_trail(&enabled_at);
}

static void
on_switch(const struct event *ev)
{
	const struct sim_cpu *cpu = &kern.cpus[ev->cpu].sim;
	uint32_t left;

	if (loaded == nullptr)
		loaded = zone_alloc(ZONE_STATE, facts.ncpus * sizeof(*loaded));
	if (ev->a != SWITCH_OUT_ENDS)
		return;
	left = loaded[ev->cpu] & sim_counters_enabled(cpu);
	loaded[ev->cpu] = 0;
	if (left != 0)
		finding_at(&rule_switch, "left-running", ev, &enabled_at,
		    "expected %s to be off once its thread is switched out, "
		    "and "
		    "it is running",
		    counter_name(__builtin_ctz(left)).s);
	if (cpu->user_rdpmc)
		finding_at(&rule_switch, "rdpmc-allowed", ev, &enabled_at,
		    "expected CR4.PCE to be clear once its thread is switched "
		    "out, and it is set");
}

const struct rule rule_switch = {
	.name = "switch",
	.summary = "a thread leaves its counter running, or RDPMC allowed, for "
		   "the next",
	.on = { [EV_ENABLE] = on_enable, [EV_SWITCH] = on_switch },
};
