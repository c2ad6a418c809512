#include "harness/rules/usage.h"

/* An account's view of one CPU, since its marks were taken. */
struct meter {
	struct tally *tally;
	uint64_t events;
	uint64_t live_events;
	uint64_t disturbances;
	uint64_t unsaved; /* must be counted once the thread is switched out */
	bool may_count;
	bool is_due; /* it was running when this switch began */
	bool must_count;
};

/*
 * From an overflow to the end of its NMI, counters may be frozen, and a reload
 * discards what its counter has gained.  The events outside that are `live'.
 */
struct place {
	const struct sim_cpu *sim;
	struct usage *accounts; /* of its system PMCs */
	const struct process *process;
	uint32_t tid;
	uint64_t soft_events;
	uint64_t disturbances; /* each may round a count by one */
	bool is_dead;
	uint64_t dead_since[SIM_NEVENTS];
	uint64_t dead[SIM_NEVENTS];
};

static RUN_STATE struct usage *accounts, *process_accounts;
static RUN_STATE struct place *places;
static RUN_STATE struct trail enabled_at[2]; /* in system and process mode */

/* Scenarios that have no such PMC or program pay for nothing. */
static struct place *
place_of(int cpu)
{
	if (places == nullptr) {
		places = zone_alloc(ZONE_STATE, facts.ncpus * sizeof(*places));
		for (int i = 0; i < facts.ncpus; i++)
			places[i].sim = &kern.cpus[i].sim;
	}
	return (&places[cpu]);
}

struct usage *
usage_accounts(void)
{
	return (accounts);
}

/* The sampling PMC with this id, or NULL. */
struct usage *
usage_sampler(uint32_t id)
{
	uint32_t cpu = PMC_ID_TO_CPU(id);
	struct usage *a = process_accounts;

	if (accounts != nullptr && cpu < (uint32_t)facts.ncpus)
		a = place_of((int)cpu)->accounts;
	while (a != nullptr && a->pmc->id != id)
		a = a->peer;
	return (a != nullptr && a->pmc->request.reload != 0 ? a : nullptr);
}

uint32_t
usage_thread(int cpu)
{
	return (place_of(cpu)->tid);
}

static bool
is_system(const struct usage *a)
{
	return (a->pmc->request.cpu >= 0);
}

/* The place to give for a wrong count: where such a counter was last enabled.
 */
const struct trail *
usage_trail(const struct usage *a)
{
	return (&enabled_at[!is_system(a)]);
}

static struct meter *
meter_of(const struct usage *a, int cpu)
{
	return (&a->meters[is_system(a) ? 0 : cpu]);
}

struct tally *
usage_tally(struct usage *a, uint32_t tid)
{
	struct tally *t = a->tallies;

	while (t != nullptr && t->tid != tid && !is_system(a))
		t = t->next;
	return (t);
}

struct tally
usage_total(const struct usage *a)
{
	struct tally total = {};

	for (const struct tally *t = a->tallies; t != nullptr; t = t->next) {
		total.least += t->least;
		total.most += t->most;
		total.rounding += t->rounding;
	}
	return (total);
}

static struct tally *
open_tally(struct usage *a, uint32_t tid, uint32_t pid)
{
	struct tally *t = usage_tally(a, tid);

	if (t != nullptr)
		return (t);
	t = zone_alloc(ZONE_STATE, sizeof(*t));
	*t = (struct tally){ a->tallies, tid, pid };
	return (a->tallies = t);
}

/* Bring the meter up to date, before any of its flags changes. */
static struct meter *
accrue(const struct usage *a, int cpu)
{
	enum sim_event counts = a->pmc->request.event.counts;
	const struct place *p = place_of(cpu);
	struct meter *m = meter_of(a, cpu);
	uint64_t events = p->soft_events, live = events;

	if (counts != SOFT_EVENT) {
		events = sim_events(p->sim, counts);
		live = (p->is_dead ? p->dead_since[counts] : events) -
		    p->dead[counts];
	}
	if (m->may_count) {
		m->tally->most += events - m->events;
		m->tally->rounding += counts == SOFT_EVENT ?
		    0 :
		    (1 + p->disturbances - m->disturbances) *
			(1 + facts.profile->disable_events);
	}
	if (m->must_count)
		*(is_system(a) ? &m->tally->least : &m->unsaved) += live -
		    m->live_events;
	m->events = events;
	m->live_events = live;
	m->disturbances = p->disturbances;
	return (m);
}

static void
save(struct meter *m)
{
	if (m->may_count)
		m->tally->least += m->unsaved;
	m->unsaved = 0;
}

/* A process's PMC is loaded and unloaded only by switches, and may linger. */
static void
review(struct usage *a, int cpu)
{
	const struct place *p = place_of(cpu);
	struct meter *m = accrue(a, cpu);
	bool is_target = p->process != nullptr &&
	    (a->targets & p->process->bit);

	if (is_system(a)) {
		m->may_count = a->may_count;
		m->must_count = a->must_count;
		return;
	}
	if (is_target && a->may_count && !m->may_count) {
		m->tally = open_tally(a, p->tid, p->process->proc->pid);
		m->may_count = true;
	}
	m->is_due &= is_target && a->must_count;
	m->must_count &= m->is_due;
	m->unsaved = is_target ? m->unsaved : 0;
}

static void
switch_meter(struct usage *a, int cpu, enum switch_phase phase)
{
	struct meter *m = accrue(a, cpu);

	if (phase == SWITCH_IN_BEGINS) {
		m->is_due = true;
		review(a, cpu);
	}
	m->must_count = phase == SWITCH_IN_ENDS && m->is_due;
	if (phase == SWITCH_OUT_ENDS) {
		save(m);
		m->may_count = m->is_due = false;
	}
}

static void
on_switch(const struct event *ev)
{
	struct place *p = place_of(ev->cpu);
	bool is_over = ev->a == SWITCH_OUT_ENDS;

	p->process = is_over ? nullptr : ev->detail;
	p->tid = p->process != nullptr ? (uint32_t)ev->b : 0;
	p->disturbances += ev->a == SWITCH_IN_BEGINS ? 2 : 0;
	for (struct usage *a = process_accounts; a != nullptr; a = a->peer)
		switch_meter(a, ev->cpu, ev->a);
}

static void
on_process(const struct event *ev)
{
	const struct process *p = ev->detail;

	for (struct usage *a = process_accounts; a != nullptr; a = a->peer) {
		if ((a->targets & p->bit) == 0)
			continue;
		if (ev->a == PROCESS_FORKS && a->pmc->request.descendants)
			a->targets |= ev->b;
		if (ev->a == PROCESS_EXITS)
			save(accrue(a, ev->cpu));
		/* Its owner could not have attached to it now. */
		if (ev->a == PROCESS_EXITS || ev->a == PROCESS_GAINED_PRIVILEGE)
			a->targets &= ~p->bit;
		review(a, ev->cpu);
	}
}

static struct usage *
open_account(struct user_pmc *pmc)
{
	struct usage *a = zone_alloc(ZONE_STATE, sizeof(*a)), **peers;

	*a = (struct usage){ pmc, accounts };
	a->meters = zone_alloc(
	    ZONE_STATE, (is_system(a) ? 1 : facts.ncpus) * sizeof(*a->meters));
	peers = is_system(a) ? &place_of(pmc->request.cpu)->accounts :
			       &process_accounts;
	a->peer = *peers;
	*peers = a;
	if (is_system(a))
		a->meters->tally = open_tally(a, 0, 0);
	return (accounts = a);
}

static void
on_pmc(const struct event *ev)
{
	struct user_pmc *pmc = (struct user_pmc *)ev->detail;
	struct usage *a = pmc->account;

	if (ev->a == NEWS_ALLOCATED)
		a = pmc->account = open_account(pmc);
	else if (ev->a == NEWS_ATTACHED)
		a->targets |= ev->b;
	else if (ev->a == NEWS_DETACHING)
		a->targets &= ~ev->b;
	else if (ev->a <= NEWS_ABANDONED) {
		a->starts += ev->a == NEWS_STARTING;
		a->may_count = ev->a == NEWS_STOPPING ? a->may_count :
							ev->a < NEWS_STOPPED;
		a->must_count = ev->a == NEWS_STARTED;
	}
	if (is_system(a))
		review(a, pmc->request.cpu);
	for (int cpu = 0; !is_system(a) && cpu < facts.ncpus; cpu++)
		review(a, cpu);
}

static void
set_dead(int cpu, bool is_dead)
{
	struct place *p;
	uint64_t events;

	if (accounts == nullptr || (p = place_of(cpu))->is_dead == is_dead)
		return;
	for (int e = 0; e < SIM_NEVENTS; e++) {
		events = sim_events(p->sim, e);
		p->dead[e] += is_dead ? 0 : events - p->dead_since[e];
		p->dead_since[e] = events;
	}
	p->is_dead = is_dead;
	p->disturbances++;
}

static void
on_overflow(const struct event *ev)
{
	if (accounts != nullptr &&
	    place_of(ev->cpu)->sim->counters[ev->a].select.interrupt)
		set_dead(ev->cpu, true);
}

static void
on_interrupt(const struct event *ev)
{
	set_dead(ev->cpu, ev->kind == EV_NMI);
}

static void
on_enable(const struct event *ev)
{
	if (accounts != nullptr && !ev->call->starts_pmc &&
	    (ev->call->op == OP_SYSCALL || ev->call->op == OP_SWITCH))
		engine_trail(&enabled_at[ev->call->op == OP_SWITCH]);
}

static void
on_soft(const struct event *ev)
{
	place_of(ev->cpu)->soft_events++;
}

const struct rule usage_ledger = {
	.on = {
		[EV_PMC] = on_pmc,
		[EV_SWITCH] = on_switch,
		[EV_PROCESS] = on_process,
		[EV_OVERFLOW] = on_overflow,
		[EV_NMI] = on_interrupt,
		[EV_IRET] = on_interrupt,
		[EV_ENABLE] = on_enable,
		[EV_SOFT] = on_soft,
	},
};
