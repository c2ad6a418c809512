/* A counter that a system call enables is userland's, until it lets go. */
#include "harness/rules/rules.h"
#include "sim/registers.h"

struct tenancy {
	uint32_t loaded; /* by the system call that is starting one */
	uint32_t counters;
	uint32_t stalled;
	uint64_t reloads[SIM_MAX_COUNTERS]; /* 0 for one that only counts */
	uint64_t stalled_awake_ps;
};

static struct tenancy *tenancies;
static RUN_STATE int enders_running;

static void
begin(void)
{
	tenancies = zone_alloc(ZONE_STATE, facts.ncpus * sizeof(*tenancies));
}

static void
on_enable(const struct event *ev)
{
	struct tenancy *t = &tenancies[ev->cpu];

	t->stalled &= ~BIT(ev->a);
	if (ev->call->starts_pmc && (t->loaded & BIT(ev->a)) != 0 &&
	    enders_running == 0) {
		t->loaded = 0;
		t->counters |= BIT(ev->a);
	}
}

static void
on_call(const struct event *ev)
{
	if (!ev->call->ends_pmcs)
		return;
	enders_running += ev->kind == EV_CALL ? 1 : -1;
	memset(tenancies, 0, facts.ncpus * sizeof(*tenancies));
}

static void
on_load(const struct event *ev)
{
	struct tenancy *t = &tenancies[ev->cpu];

	if (ev->call->starts_pmc) {
		t->loaded |= BIT(ev->a);
		t->reloads[ev->a] = ev->call->reload == 0 ? 0 : ev->b;
	}
	if ((t->counters & BIT(ev->a)) == 0)
		return;
	if (ev->call->op != OP_NMI || t->reloads[ev->a] == 0)
		finding(&rule_bystander, kind_in("overwritten", ev->call->op).s,
		    ev, "expected %s to be left to its user, and %s writes it",
		    counter_name(ev->a).s, op_phrase(ev->call->op));
	else if (ev->b != t->reloads[ev->a])
		finding(&rule_bystander, "reload", ev,
		    "expected userland's %s to be reloaded with %" PRIu64
		    ", got %" PRIu64,
		    counter_name(ev->a).s, t->reloads[ev->a], ev->b);
}

static void
on_iret(const struct event *ev)
{
	struct tenancy *t = &tenancies[ev->cpu];
	const struct sim_cpu *cpu = ev->detail;
	uint32_t off = t->counters & ~sim_counters_enabled(cpu);

	if ((off & ~t->stalled) != 0)
		t->stalled_awake_ps = cpu->now_ps - cpu->halted_ps;
	t->stalled = off;
}

static void
on_checkpoint(const struct event *ev)
{
	const struct tenancy *t = &tenancies[ev->cpu];
	const struct sim_cpu *cpu = ev->detail;
	uint32_t off = t->counters & ~sim_counters_enabled(cpu);

	/* A freeze on PMI, or its handler, has every counter off for a while.
	 */
	if (cpu->nmi_blocked || cpu->nmi_pending != 0 || cpu->in_flight != 0)
		return;
	if (cpu->now_ps - cpu->halted_ps - t->stalled_awake_ps <=
	    STALL_TICKS * facts.tick_ps)
		off &= ~t->stalled;
	if (off != 0)
		finding(&rule_bystander, "stopped", ev,
		    "expected userland's %s to be running, and it is off",
		    counter_name(__builtin_ctz(off)).s);
}

const struct rule rule_bystander = {
	.name = "bystander",
	.summary = "a userland PMC that shares the PMU is overwritten, rescaled "
		   "or stopped",
	.begin = begin,
	.on = {
		[EV_CALL] = on_call,
		[EV_RETURN] = on_call,
		[EV_ENABLE] = on_enable,
		[EV_LOAD] = on_load,
		[EV_IRET] = on_iret,
		[EV_CHECKPOINT] = on_checkpoint,
	},
};
