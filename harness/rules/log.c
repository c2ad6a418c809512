/* pmcstat(8) cannot read a damaged log, nor name addresses without forks. */
#include "harness/rules/usage.h"

static const struct {
	uint32_t type;
	const char *name;
} kinds[] = {
	[PROCESS_FORKS] = { PMCLOG_TYPE_PROCFORK, "PROCFORK" },
	[PROCESS_EXECS] = { PMCLOG_TYPE_PROCEXEC, "PROCEXEC" },
	[PROCESS_GAINED_PRIVILEGE] = {},
	[PROCESS_EXITS] = { PMCLOG_TYPE_SYSEXIT, "SYSEXIT" },
};

static RUN_STATE uint32_t owed[nitems(kinds)], written[nitems(kinds)];

static bool
is_told(const struct usage *a, enum process_change change, uint64_t program)
{
	const struct pmc_request *r = &a->pmc->request;

	if (r->reload == 0 || !a->must_count)
		return (false);
	return (r->cpu >= 0 ||
	    ((a->targets & program) != 0 &&
		(change == PROCESS_EXECS ||
		    (change == PROCESS_FORKS && r->descendants))));
}

static void
on_process(const struct event *ev)
{
	const struct process *p = ev->detail;
	const struct usage *a = usage_accounts();

	while (a != nullptr && !is_told(a, ev->a, p->bit))
		a = a->next;
	owed[ev->a] += a != nullptr && kinds[ev->a].type != 0;
}

static void
check_sample(const struct event *ev, const struct record *r)
{
	struct usage *a = usage_sampler(r->pmc_id);
	const struct tally *t = a != nullptr ? usage_tally(a, r->tid) : nullptr;

	if (a == nullptr)
		return;
	if (t == nullptr || (t->tid != 0 && t->pid != r->pid))
		finding(&rule_log, "stranger", ev,
		    "expected samples of the PMC's targets, got one of thread "
		    "%u in process %u",
		    r->tid, r->pid);
	else if (t->tid == 0 && r->cpu != (uint32_t)a->pmc->request.cpu)
		finding(&rule_log, "cpu", ev,
		    "expected a sample of CPU %d, got one of CPU %u",
		    a->pmc->request.cpu, r->cpu);
	else if (!frame_is_leaf(r->pc))
		finding(&rule_log, "address", ev,
		    "expected a call chain to begin where its interrupt came, "
		    "got %#" PRIxPTR,
		    r->pc);
}

static void
on_record(const struct event *ev)
{
	const struct record *r = ev->detail;

	if (r->type == 0)
		finding(&rule_log, "damaged", ev,
		    "expected whole records in the log, got %" PRIu64
		    " bytes that begin none",
		    ev->b);
	else if (r->type == PMCLOG_TYPE_CALLCHAIN)
		check_sample(ev, r);
	for (size_t i = 0; i < nitems(kinds); i++)
		written[i] += r->type == kinds[i].type;
}

static void
on_pmc(const struct event *ev)
{
	if (ev->a == NEWS_ABANDONED)
		memset(owed, 0, sizeof(owed));
	for (size_t i = 0; ev->a == NEWS_LOG_CLOSED && i < nitems(kinds); i++)
		if (written[i] < owed[i])
			finding(&rule_log, kinds[i].name, ev,
			    "expected %u %s records in the log, got %u",
			    owed[i], kinds[i].name, written[i]);
}

const struct rule rule_log = {
	.name = "log",
	.summary =
	    "the log is damaged, has a sample of what was not sampled, or "
	    "lacks a fork, exec or exit",
	.on = { [EV_PMC] = on_pmc,
	    [EV_PROCESS] = on_process,
	    [EV_RECORD] = on_record },
};
