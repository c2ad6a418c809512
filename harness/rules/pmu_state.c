#include "harness/rules/rules.h"
#include "sim/registers.h"

/* What outlasts a user of the PMU, and matters to the next. */
struct state {
	uint32_t selected;
	uint32_t lvtpc;
	uint64_t fixed_ctrl;
	uint64_t force_abort;
	uint64_t hwcr;
	uint64_t debugctl;
	bool frozen;
	const struct row *rows;
};

static struct state (*found)[AUDIT_LOADED + 1];

/*
 * The call most likely to have left something: a failed start, or else stop.
 * A sampler that was never started has left nothing.
 */
static RUN_STATE struct trail suspect;
static RUN_STATE bool has_started, has_failed_start;

static void
begin(void)
{
	found = zone_alloc(ZONE_STATE, facts.ncpus * sizeof(*found));
}

static void
compare(const struct event *ev, const char *kind, const char *what,
    uint64_t want, uint64_t got)
{
	if (got != want)
		finding_at(&rule_pmu_state, kind, ev, &suspect,
		    "expected %s to be %#" PRIx64
		    " again once %s, got %#" PRIx64,
		    what, want,
		    ev->a == AUDIT_UNLOADED ? "hwpmc is gone" :
					      "every PMC is released",
		    got);
}

static const char *
describe(const struct row *row)
{
	static const char *const dispositions[] = { "marked standalone", "free",
		"marked for process mode" };

	if (row->is_taken)
		return ("configured with a PMC");
	if (!row->is_enabled)
		return ("disabled");
	return (dispositions[MIN(row->disposition, nitems(dispositions) - 1)]);
}

static void
compare_rows(const struct event *ev, const struct row *want,
    const struct row *got, unsigned count)
{
	for (unsigned ri = 0; ri < count; ri++)
		if (memcmp(&want[ri], &got[ri], sizeof(*got)) != 0)
			finding_at(&rule_pmu_state,
			    got[ri].is_taken ? "row-taken" : "row-marked", ev,
			    &suspect,
			    "expected row %u to be %s again once every PMC is "
			    "released, and it is %s",
			    ri, describe(&want[ri]), describe(&got[ri]));
}

static void
on_audit(const struct event *ev)
{
	const struct audit *audit = ev->detail;
	const struct sim_cpu *cpu = audit->cpu;
	const struct state now = { cpu->selected, cpu->lvtpc, cpu->fixed_ctrl,
		cpu->force_abort, cpu->hwcr, cpu->debugctl, cpu->frozen,
		audit->rows },
			   *want;

	if (ev->a <= AUDIT_LOADED) {
		found[ev->cpu][ev->a] = now;
		return;
	}
	want = &found[ev->cpu]
		     [ev->a == AUDIT_RELEASED ? AUDIT_LOADED : AUDIT_BOOTED];
	compare(ev, "fixed-control", "IA32_FIXED_CTR_CTRL", want->fixed_ctrl,
	    now.fixed_ctrl);
	/* Intel's teardown disables firmware's counters as well as its own. */
	compare(ev, "enabled", "the mask of enabled counters",
	    want->selected & now.selected & (BIT(SIM_FIXED0) - 1),
	    now.selected & (BIT(SIM_FIXED0) - 1));
	compare(ev, "force-abort", "TSX_FORCE_ABORT", want->force_abort,
	    now.force_abort);
	compare(ev, "hwcr", "HWCR", want->hwcr, now.hwcr);
	compare(ev, "ss-count", "pmc_ss_count", 0, audit->ss_count);
	if (ev->a == AUDIT_UNLOADED) {
		compare(ev, "handlers", "the number of registered handlers", 0,
		    audit->handlers);
		return;
	}
	compare(ev, "lvtpc", "LVTPC", want->lvtpc, now.lvtpc);
	compare(ev, "frozen", "the counters' freeze", want->frozen, now.frozen);
	compare(ev, "debugctl", "IA32_DEBUGCTL", want->debugctl, now.debugctl);
	if (want->rows != nullptr)
		compare_rows(ev, want->rows, audit->rows, audit->nrows);
}

static void
on_return(const struct event *ev)
{
	has_started |= ev->call->op == OP_START;
	if (!has_started || has_failed_start ||
	    (ev->call->op != OP_START && ev->call->op != OP_STOP))
		return;
	has_failed_start = ev->call->op == OP_START && ev->a != 0;
	suspect.pc[0] = (uint32_t)ev->call->function + 1;
}

/* Every other reader of the pair depends on its never being written. */
static void
on_wrmsr(const struct event *ev)
{
	if (ev->a == IA32_APERF || ev->a == IA32_MPERF)
		finding(&rule_pmu_state, "aperf-written", ev,
		    "expected %s only to be read, and %s writes it",
		    ev->a == IA32_APERF ? "APERF" : "MPERF",
		    op_phrase(ev->call->op));
}

const struct rule rule_pmu_state = {
	.name = "pmu-state",
	.summary =
	    "the PMU, hwpmc's rows or the kernel's hooks are not left as "
	    "they were found",
	.begin = begin,
	.on = { [EV_AUDIT] = on_audit,
	    [EV_RETURN] = on_return,
	    [EV_WRMSR] = on_wrmsr },
};
