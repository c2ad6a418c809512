#include "harness/rules/ledger.h"

/* CPUs that a start was told are inactive, and need not sample. */
static RUN_STATE int excused_cpu = -1;

static void
on_inject(const struct event *ev)
{
	if (ev->b)
		excused_cpu = ev->cpu;
}

static void
on_return(const struct event *ev)
{
	struct event there = *ev;

	if (ev->call->op != OP_START || ev->a != 0)
		return;
	for (int cpu = 0; cpu < facts.ncpus; cpu++) {
		if (ledger_is_armed(cpu, session_of(ev->call)) ||
		    session_of(ev->call)->may_have_ended ||
		    (cpu == excused_cpu && ev->call->was_sabotaged))
			continue;
		there.cpu = (uint16_t)cpu;
		finding(&rule_sample_lost, "unarmed", &there,
		    "the start succeeded, so expected a running counter on CPU "
		    "%d, and there is none",
		    cpu);
	}
}

static void
on_waiting(const struct event *ev)
{
	const struct pmi *p = ev->detail;
	const struct interval *iv = p->interval;
	uint64_t cycles = MIN(iv->core_cycles, iv->ref_cycles);
	double delay = (double)(iv->delay_ps + facts.profile->skid_ps) *
	    MAX(iv->khz, facts.profile->tsc_khz) / PS_PER_MS;

	if (p->stalled_ps > STALL_TICKS * facts.tick_ps)
		finding_at(&rule_sample_lost, "stalled", ev, &p->trail,
		    "expected a counter that was left off to run again within "
		    "%d "
		    "ticks, and it has not after %s",
		    STALL_TICKS, format_duration((double)p->stalled_ps).s);
	else if (p->stalled_ps == 0 &&
	    (double)cycles > 4 * (double)p->session->base + delay + 2)
		finding_at(&rule_sample_lost, "silent", ev, &p->trail,
		    "expected a sample within 4B = %" PRIu64
		    " cycles, got none "
		    "in %" PRIu64 " (%s of busy time)",
		    4 * p->session->base, cycles,
		    format_duration((double)iv->busy_ps).s);
}

static void
on_ended(const struct event *ev)
{
	static const char *const places[NPLACES][2] = {
		{ "kernel-thread", "in kernel threads" },
		{ "user-mode", "in user mode" },
		{ "kernel-mode", "in kernel mode in user threads" },
	};
	const struct session *s = ev->detail;
	struct event there = *ev;
	uint64_t owed = 0;

	there.cpu = s->last_lost_cpu;
	there.time_ps = s->last_lost_ps;
	for (int i = 0; i < NPLACES; i++) {
		owed += s->owed[i];
		if (s->lost[i] != 0)
			finding_at(&rule_sample_lost, places[i][0], &there,
			    &s->armed_at,
			    "expected %" PRIu64
			    " samples taken %s, got %" PRIu64
			    " (%.3g%%), though the ring had room",
			    s->owed[i], places[i][1], s->owed[i] - s->lost[i],
			    100 -
				100 * (double)s->lost[i] / (double)s->owed[i]);
	}
	if (s->lost_at_stop != 0)
		finding(&rule_sample_lost, "stop", &there,
		    "expected stop to deliver what was queued, and it "
		    "discarded "
		    "%" PRIu64 " of the session's %" PRIu64 " samples",
		    s->lost_at_stop, owed);
}

const struct rule rule_sample_lost = {
	.name = "sample-lost",
	.summary = "an overflow of a running sampler gives no sample although "
		   "the ring had room, a busy CPU stops overflowing, or stop "
		   "discards a queued sample",
	.on = {
		[EV_INJECT] = on_inject,
		[EV_RETURN] = on_return,
		[EV_WAITING] = on_waiting,
		[EV_ENDED] = on_ended,
	},
};
