/* Following the sampler's counter on each CPU; see ledger.h. */
#include "harness/rules/ledger.h"

#include "harness/engine/engine.h"
#include "sim/registers.h"

#define CYCLE_PS (4 * PS_PER_NS) /* at the slowest usual clock */

struct account {
	struct session *session; /* NULL until a start arms a counter here */
	int counter;
	enum sim_event counts;
	unsigned width;

	struct sim_truth opened;   /* the start of the present interval */
	struct sim_truth last_pmi; /* before a stall */
	struct interval open; /* its reload, origin, slack and delay so far */
	struct interval previous;
	bool has_previous;

	bool has_overflowed;
	uint64_t overflow_tsc;
	uint64_t overflow_ps;
	uint64_t neighbour_ps; /* another's overflow, which may freeze ours */
	bool is_stalled;
	uint64_t
	    stalled_awake_ps; /* wall time less halted time, at the stall */
	uint64_t foreign;     /* others' samples that may be in the rings */
	uint64_t enabled_ps;
	uint64_t read_ps; /* the first reading of the pair by `reader' */
	const struct call *reader;
	uint64_t read[2]; /* its last MPERF and APERF */
	bool began_upset; /* they went back before the counter was enabled */
	const struct call *loader; /* the last start to load a counter */
	uint64_t loaded;	   /* and which */
	uint32_t userlands;	   /* counters that a system call loaded last */

	/* The NMI in progress. */
	struct interrupted thread;
	struct sim_truth entry;
	uint64_t nmi_ps;
	bool is_ours;
	bool may_be_sweeping; /* with an entry delivered and not yet free */
	uint64_t programmed;
	uint32_t read_at;
};

static struct account *accounts;

static void
begin(void)
{
	accounts = zone_alloc(ZONE_STATE, facts.ncpus * sizeof(*accounts));
	debts_begin();
}

bool
ledger_is_armed(int cpu, const struct session *s)
{
	return (accounts[cpu].session == s);
}

static bool
is_samplers(const struct account *a, uint64_t counter)
{
	return (a->session != nullptr && a->session->state != SESSION_ENDED &&
	    a->counter == (int)counter);
}

static struct pmi
pmi_of(const struct account *a, const struct interval *iv)
{
	return ((struct pmi){
	    .session = a->session,
	    .interval = iv,
	    .previous = a->has_previous ? &a->previous : nullptr,
	    .counts = a->counts,
	    .width = a->width,
	    .trail = a->session->armed_at,
	});
}

/* A start or a restart takes its baseline a little before or after enabling. */
static void
on_rdmsr(const struct event *ev)
{
	struct account *a = &accounts[ev->cpu];

	if ((ev->a & 0xFF) != IA32_APERF && (ev->a & 0xFF) != IA32_MPERF)
		return;
	if (ev->call->op == OP_NMI) {
		a->read_at = a->read_at != 0 ? a->read_at : ev->pc;
	} else if (a->reader != ev->call) {
		a->reader = ev->call;
		a->read_ps = ev->time_ps;
	}
	a->read[(ev->a & 0xFF) == IA32_APERF] = ev->b;
	if (ev->call->op != OP_NMI && a->open.origin != AFTER_PMI)
		a->open.slack_ps = MAX(
		    a->open.slack_ps, ev->time_ps - a->enabled_ps);
}

static void
on_hardclock(const struct event *ev)
{
	struct account *a = &accounts[ev->cpu];

	/* Each hardclock is the same call. */
	if (a->reader != nullptr && a->reader->op == OP_HARDCLOCK)
		a->reader = nullptr;
}

/*
 * The session that this counter is enabled for, if any.  Intel has one control
 * register, so a start can enable others' counters, and others a start's.
 */
static struct session *
starter_of(const struct account *a, const struct event *ev)
{
	struct session *s;

	if (a->loader != nullptr && a->loaded == ev->a &&
	    (s = session_of(a->loader))->state == SESSION_STARTING)
		return (s);
	if (ev->call->op != OP_START || (a->userlands & BIT(ev->a)) != 0 ||
	    is_samplers(a, ev->a))
		return (nullptr);
	return (session_of(ev->call));
}

/* A baseline that was read a while before the counter began to count. */
static void
note_lead_in(struct account *a)
{
	uint64_t aperf = a->opened.aperf - a->read[1];
	uint64_t mperf = a->opened.mperf - a->read[0];

	a->began_upset = (int64_t)aperf < 0 || (int64_t)mperf < 0;
	if (!a->began_upset)
		a->open.peak_khz = (uint32_t)MIN(
		    (double)aperf * PS_PER_MS / (double)a->open.slack_ps,
		    MAX_KHZ);
}

static void
on_enable(const struct event *ev)
{
	struct account *a = &accounts[ev->cpu];
	struct session *s = starter_of(a, ev);
	const struct sim_cpu *cpu = ev->detail;
	const struct sim_counter *c = &cpu->counters[ev->a];
	bool is_first = s != nullptr && a->session != s;
	struct pmi armed;

	if (!is_first && !(is_samplers(a, ev->a) && a->is_stalled))
		return;
	a->open = (struct interval){
		.reload = ev->b,
		.slack_ps = a->reader == (is_first ? s->start : ev->call) ?
		    ev->time_ps - a->read_ps :
		    0,
		.origin = is_first ? AFTER_START : AFTER_STALL,
	};
	a->enabled_ps = ev->time_ps;
	a->last_pmi = a->opened;
	a->has_previous = a->is_stalled = a->has_overflowed = false;
	sim_get_truth(cpu, &a->opened);
	a->began_upset = false;
	if (a->open.slack_ps != 0)
		note_lead_in(a);
	a->reader = nullptr;
	if (!is_first)
		return;
	a->session = s;
	a->counter = (int)ev->a;
	a->counts = c->select.event;
	a->width = c->width;
	engine_trail(&s->armed_at);
	armed = pmi_of(a, nullptr);
	armed.programmed = ev->b;
	rules_derive(ev, EV_ARMED, &armed);
}

static void
on_overflow(const struct event *ev)
{
	struct account *a = &accounts[ev->cpu];

	if (is_samplers(a, ev->a) && !a->has_overflowed) {
		a->has_overflowed = true;
		a->overflow_tsc = ev->b;
		a->overflow_ps = ev->time_ps;
	} else if (a->neighbour_ps == 0) {
		a->neighbour_ps = ev->time_ps;
	}
}

static void
on_logged(const struct event *ev)
{
	accounts[ev->cpu].foreign -= accounts[ev->cpu].foreign > 0;
}

static void
on_nmi(const struct event *ev)
{
	const struct nmi *nmi = ev->detail;
	struct account *a = &accounts[ev->cpu];

	sim_get_truth(nmi->cpu, &a->entry);
	a->nmi_ps = ev->time_ps;
	a->may_be_sweeping = ev->call->op != OP_NONE;
	a->is_ours = a->has_overflowed;
	a->programmed = 0;
	a->read_at = 0;
	a->thread = nmi->thread;
}

/* A handler also serves an overflow that came after its NMI did. */
static void
on_load(const struct event *ev)
{
	struct account *a = &accounts[ev->cpu];

	if (ev->call->op == OP_NMI && is_samplers(a, ev->a)) {
		a->programmed = ev->b;
		a->is_ours = a->has_overflowed;
		a->has_overflowed = false;
	} else if (ev->call->op == OP_NMI) {
		a->foreign++;
	} else if (ev->call->op == OP_START) {
		a->loader = ev->call;
		a->loaded = ev->a;
		a->userlands &= ~BIT(ev->a);
	} else if (ev->call->starts_pmc) {
		a->userlands |= BIT(ev->a);
		a->loader = a->loaded != ev->a ? a->loader : nullptr;
		/* A stop that has let go of the counter may not have returned
		 * yet. */
		if (is_samplers(a, ev->a) && a->session->may_have_ended)
			a->session = nullptr;
	}
}

static void
owe(const struct event *ev, const struct account *a, bool is_optional)
{
	struct debt *d = debt_add(ev);
	struct interval whole = {};

	d->session = a->session;
	d->interval = a->open;
	d->thread = a->thread;
	d->time_ps = a->nmi_ps;
	d->halted_ps = a->entry.halted_ps;
	d->first_tsc = MIN(
	    a->is_ours ? a->overflow_tsc : UINT64_MAX, a->entry.tsc);
	d->last_tsc = sim_rdtsc(ev->detail);
	d->programmed = a->programmed;
	d->read_at = a->read_at;
	d->counter = (uint8_t)a->counter;
	d->is_optional = is_optional || !a->is_ours;
	d->is_baseless = !a->is_ours;
	d->is_paid = false;
	if (a->open.origin == AFTER_STALL) {
		interval_measure(&whole, &a->last_pmi, &a->entry);
		d->since_pmi_mhz = interval_mhz(&whole);
	}
	a->session->owed[place_of(&a->thread)] += !d->is_optional;
}

static void
close_interval(const struct event *ev, struct account *a, uint64_t handler_ps)
{
	const struct sim_cpu *cpu = ev->detail;
	struct pmi pmi = pmi_of(a, &a->open);

	interval_measure(&a->open, &a->opened, &a->entry);
	a->open.slack_ps += handler_ps;
	a->open.peak_khz = MAX(a->open.peak_khz, cpu->core.khz);
	a->open.delay_ps += MAX(
	    a->nmi_ps - MIN(a->overflow_ps, a->nmi_ps), facts.profile->skid_ps);
	/* An overflow within a handler leaves the interval's end unknown. */
	a->open.is_steady &= a->overflow_ps <= a->nmi_ps;
	a->open.was_upset |= a->began_upset || a->overflow_ps > a->nmi_ps ||
	    cpu->perf_upsets != a->entry.perf_upsets;
	a->began_upset = false;
	pmi.programmed = a->programmed;
	if (a->read_at != 0)
		pmi.trail = (struct trail){ { a->read_at } };
	if (a->is_ours)
		rules_derive(ev, EV_PMI, &pmi);

	/* Only a full ring excuses the sample of a counter that is left off. */
	a->is_stalled = (sim_counters_enabled(cpu) & BIT(a->counter)) == 0;
	a->stalled_awake_ps = cpu->now_ps - cpu->halted_ps;
	if (!a->is_stalled ||
	    debts_open(ev->cpu) + a->foreign + a->may_be_sweeping <
		facts.ring_size)
		owe(ev, a, a->session->may_have_ended);
	else if (a->session->may_have_ended ||
	    debts_open(ev->cpu) < facts.ring_size)
		owe(ev, a, true);
}

static void
on_iret(const struct event *ev)
{
	struct account *a = &accounts[ev->cpu];
	uint64_t handler_ps = ev->time_ps - a->nmi_ps;
	uint64_t frozen_ps = a->neighbour_ps != 0 ?
	    ev->time_ps - a->neighbour_ps :
	    0;

	a->neighbour_ps = 0;
	if (!is_samplers(a, a->counter))
		return;
	if (!a->is_ours && a->programmed == 0) {
		/* A freeze can cost a part of a cycle as well. */
		frozen_ps = MAX(frozen_ps, handler_ps + facts.profile->skid_ps);
		a->open.delay_ps += frozen_ps != 0 ? frozen_ps + CYCLE_PS : 0;
		return;
	}
	close_interval(ev, a, handler_ps);
	a->has_overflowed &= a->programmed != 0;
	a->has_previous = a->is_ours;
	a->previous = a->open;
	a->opened = a->entry;
	a->open.reload = a->programmed;
	a->open.slack_ps = a->open.delay_ps = handler_ps;
	a->open.origin = AFTER_PMI;
	a->open.peak_khz = ((const struct sim_cpu *)ev->detail)->core.khz;
}

static void
on_checkpoint(const struct event *ev)
{
	const struct account *a = &accounts[ev->cpu];
	const struct sim_cpu *cpu = ev->detail;
	struct interval iv = a->open;
	struct sim_truth now;
	struct pmi waiting;

	debts_on_checkpoint(ev);
	if (a->session == nullptr || a->session->may_have_ended ||
	    a->session->state != SESSION_RUNNING || cpu->nmi_blocked ||
	    cpu->nmi_pending != 0)
		return;
	sim_get_truth(cpu, &now);
	interval_measure(&iv, &a->opened, &now);
	waiting = pmi_of(a, &iv);
	if (a->is_stalled)
		waiting.stalled_ps = MAX(
		    1, cpu->now_ps - cpu->halted_ps - a->stalled_awake_ps);
	rules_derive(ev, EV_WAITING, &waiting);
}

const struct rule ledger = {
	.begin = begin,
	.on = {
		[EV_CALL] = session_on_call,
		[EV_RETURN] = session_on_return,
		[EV_RDMSR] = on_rdmsr,
		[EV_HARDCLOCK] = on_hardclock,
		[EV_ENABLE] = on_enable,
		[EV_OVERFLOW] = on_overflow,
		[EV_LOGGED] = on_logged,
		[EV_NMI] = on_nmi,
		[EV_LOAD] = on_load,
		[EV_IRET] = on_iret,
		[EV_SAMPLE] = debts_on_sample,
		[EV_SETTLED] = debts_on_settled,
		[EV_CHECKPOINT] = on_checkpoint,
	},
};
