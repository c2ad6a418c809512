/*
 * Two checks, since each is blind to some faults.  Each overflow of a running
 * PMC owes a sample; and the samples match the events, divided by the reload.
 * Once a ring may have been full, only too many samples are a finding.
 */
#include "harness/rules/usage.h"
#include "sim/registers.h"

/* A program's thread, or the system PMCs of a CPU. */
struct debtor {
	struct debtor *next;
	uint32_t tid;
	uint64_t overflows;
	uint64_t samples;
};

struct cpu {
	struct debtor own;
	uint32_t system;  /* counters that a system call enabled */
	uint32_t process; /* and that a switch did */
	uint64_t queued;  /* since the last sweep */
};

static RUN_STATE struct cpu *cpus; /* NULL until a PMC samples */
static RUN_STATE struct debtor *threads;
static RUN_STATE bool are_owed, is_excused, has_lost;

static struct debtor *
debtor_of(int cpu, uint32_t tid)
{
	struct debtor *d = threads;

	if (tid == 0)
		return (&cpus[cpu].own);
	while (d != nullptr && d->tid != tid)
		d = d->next;
	if (d != nullptr)
		return (d);
	d = zone_alloc(ZONE_STATE, sizeof(*d));
	*d = (struct debtor){ threads, tid };
	return (threads = d);
}

static void
on_enable(const struct event *ev)
{
	const struct call *call = ev->call;
	uint32_t bit = BIT(ev->a);
	struct cpu *c;

	if (cpus == nullptr || call->op == OP_HARDCLOCK)
		return;
	c = &cpus[ev->cpu];
	c->system &= ~bit;
	c->process &= ~bit;
	if (call->op == OP_SWITCH)
		c->process |= bit;
	else if (call->op == OP_SYSCALL && !call->starts_pmc)
		c->system |= bit;
}

static void
on_overflow(const struct event *ev)
{
	uint32_t tid;
	struct cpu *c;

	if (cpus == nullptr ||
	    !kern.cpus[ev->cpu].sim.counters[ev->a].select.interrupt)
		return;
	c = &cpus[ev->cpu];
	tid = usage_thread(ev->cpu);
	is_excused |= ++c->queued > facts.ring_size;
	if (are_owed && (c->system & BIT(ev->a)) != 0)
		c->own.overflows++;
	else if (are_owed && (c->process & BIT(ev->a)) != 0 && tid != 0)
		debtor_of(ev->cpu, tid)->overflows++;
}

static void
on_hardclock(const struct event *ev)
{
	if (cpus != nullptr)
		cpus[ev->cpu].queued = 0;
}

static void
on_record(const struct event *ev)
{
	const struct record *r = ev->detail;
	struct usage *a;
	struct tally *t;

	if (r->type != PMCLOG_TYPE_CALLCHAIN ||
	    (a = usage_sampler(r->pmc_id)) == nullptr ||
	    (t = usage_tally(a, r->tid)) == nullptr)
		return;
	outcome.samples++;
	t->samples++;
	if (a->pmc->request.event.counts != SOFT_EVENT)
		debtor_of(a->pmc->request.cpu, t->tid)->samples++;
}

static struct text
name_of(uint32_t tid, int cpu)
{
	struct text t;

	g_snprintf(t.s, sizeof(t.s), tid != 0 ? "thread %u" : "CPU %u",
	    tid != 0 ? tid : (uint32_t)cpu);
	return (t);
}

static void
check_debtor(
    const struct event *ev, const struct usage *a, const struct debtor *d)
{
	if (d->samples >= d->overflows || is_excused)
		return;
	has_lost = true;
	finding_at(&rule_sample_count, "overflow-lost", ev, usage_trail(a),
	    "expected a sample in the log for each of the %" PRIu64
	    " overflows of %s, got %" PRIu64,
	    d->overflows, name_of(d->tid, ev->cpu).s, d->samples);
}

/* Each start may begin a new period, and a software PMC fires one event late.
 */
static void
check_tally(
    const struct event *ev, const struct usage *a, const struct tally *t)
{
	uint64_t reload = MAX(a->pmc->request.reload, facts.floor);
	uint64_t most = (t->most + t->rounding) / reload;
	uint64_t least = (t->least - MIN(t->least, t->rounding + 1)) / reload;

	least -= MIN(least, a->starts - 1);
	if (t->samples <= most &&
	    (t->samples >= least || has_lost || is_excused))
		return;
	finding_at(&rule_sample_count, t->samples > most ? "many" : "few", ev,
	    usage_trail(a),
	    "expected %" PRIu64 " to %" PRIu64 " samples of %s, for %" PRIu64
	    " events at one in %" PRIu64 ", got %" PRIu64,
	    least, most, name_of(t->tid, ev->cpu).s, t->most, reload,
	    t->samples);
}

static void
on_pmc(const struct event *ev)
{
	const struct user_pmc *pmc = ev->detail;
	const struct debtor *d;

	if (pmc->request.reload == 0)
		return;
	if (cpus == nullptr)
		cpus = zone_alloc(ZONE_STATE, facts.ncpus * sizeof(*cpus));
	if (ev->a == NEWS_STARTED || ev->a == NEWS_STOPPING ||
	    ev->a == NEWS_DETACHING)
		are_owed = ev->a == NEWS_STARTED;
	is_excused |= ev->a == NEWS_ABANDONED;
	if (ev->a != NEWS_LOG_CLOSED)
		return;
	d = pmc->request.cpu >= 0 ? &cpus[ev->cpu].own : threads;
	for (; d != nullptr; d = d->next)
		check_debtor(ev, pmc->account, d);
	for (const struct tally *t = pmc->account->tallies; t != nullptr;
	    t = t->next)
		check_tally(ev, pmc->account, t);
}

const struct rule rule_sample_count = {
	.name = "sample-count",
	.summary = "the log's samples of a thread or CPU are not its own events "
		   "divided by the reload, or an overflow gives none",
	.on = {
		[EV_PMC] = on_pmc,
		[EV_ENABLE] = on_enable,
		[EV_OVERFLOW] = on_overflow,
		[EV_HARDCLOCK] = on_hardclock,
		[EV_RECORD] = on_record,
	},
};
