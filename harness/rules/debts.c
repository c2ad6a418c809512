/*
 * Each CPU's queue of samples owed.  They may be paid out of order, since there
 * are several rings, so a sample is matched by its TSC.
 */
#include "harness/rules/ledger.h"

/* No sample waits while this many later ones are taken on its CPU. */
#define CAPACITY(ring_size) (4 * (size_t)(ring_size) + 64)

/* An entry waits two ticks for user frames, and is swept at the third. */
#define GRACE_TICKS 3

struct queue {
	struct debt *debts;
	size_t first; /* counted without wrapping */
	size_t end;
	uint32_t open;
	uint64_t checkpoint_ps; /* the last one, and the time halted by then */
	uint64_t halted_ps;
};

static struct queue *queues;
static size_t mask;

void
debts_begin(void)
{
	mask = ((size_t)1 << g_bit_storage(CAPACITY(facts.ring_size) - 1)) - 1;
	queues = zone_alloc(ZONE_STATE, facts.ncpus * sizeof(*queues));
	/* The odd one keeps the CPUs' first entries out of one cache set. */
	for (int cpu = 0; cpu < facts.ncpus; cpu++)
		queues[cpu].debts = zone_alloc(
		    ZONE_SCRATCH, (mask + 2) * sizeof(struct debt));
}

static struct debt *
debt_at(const struct queue *q, size_t index)
{
	return (&q->debts[index & mask]);
}

uint32_t
debts_open(int cpu)
{
	return (queues[cpu].open);
}

/* An empty queue starts again, so that a long run keeps to a few lines. */
static void
drop_paid(struct queue *q)
{
	while (q->first < q->end && debt_at(q, q->first)->is_paid)
		q->first++;
	if (q->first == q->end)
		q->first = q->end = 0;
}

static void
write_off(int cpu, struct debt *d, bool at_stop)
{
	struct session *s = d->session;

	d->is_paid = true;
	queues[cpu].open--;
	if (d->is_optional)
		return;
	if (at_stop)
		s->lost_at_stop++;
	else
		s->lost[place_of(&d->thread)]++;
	s->last_lost_ps = d->time_ps;
	s->last_lost_cpu = (uint16_t)cpu;
}

struct debt *
debt_add(const struct event *ev)
{
	struct queue *q = &queues[ev->cpu];

	if (q->end - q->first > mask) {
		write_off(ev->cpu, debt_at(q, q->first), false);
		drop_paid(q);
	}
	q->open++;
	return (debt_at(q, q->end++));
}

static struct debt *
find_by_tsc(const struct queue *q, uint64_t tsc)
{
	size_t high = q->end, low = q->first, middle;
	struct debt *d;

	while (low < high && debt_at(q, low)->last_tsc < tsc) {
		middle = low + (high - low) / 2;
		if (debt_at(q, middle)->last_tsc < tsc)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < q->end && (d = debt_at(q, low))->first_tsc <= tsc; low++)
		if (!d->is_paid)
			return (d);
	return (nullptr);
}

void
debts_on_sample(const struct event *ev)
{
	const struct sample *sample = ev->detail;
	struct delivery delivery = { sample, session_by_cookie(sample->arg),
		.cpu = ev->cpu };
	struct queue *q = &queues[ev->cpu];
	struct debt *d = find_by_tsc(q, sample->tsc);

	if (d == nullptr && sample->cpu < (unsigned)facts.ncpus &&
	    (d = find_by_tsc(&queues[sample->cpu], sample->tsc)) != nullptr)
		q = &queues[delivery.cpu = sample->cpu];
	/* With its TSC wrong, its other fields can still be judged. */
	if (d == nullptr && q->first < q->end)
		d = debt_at(q, q->first);
	outcome.samples++;
	delivery.debt = d;
	rules_derive(ev, EV_DELIVERED, &delivery);
	if (d != nullptr) {
		d->is_paid = true;
		q->open--;
		drop_paid(q);
	}
}

void
debts_on_checkpoint(const struct event *ev)
{
	queues[ev->cpu].checkpoint_ps = ev->time_ps;
	queues[ev->cpu].halted_ps =
	    ((const struct sim_cpu *)ev->detail)->halted_ps;
}

/* That time counts as ticking, although the CPUs were halted. */
void
debts_on_settled(const struct event *ev)
{
	for (int cpu = 0; cpu < facts.ncpus; cpu++)
		queues[cpu].checkpoint_ps = ev->time_ps;
}

/* Whether the CPU had ticked long enough, by the last checkpoint, to pay it. */
static bool
was_overdue(const struct queue *q, const struct debt *d)
{
	uint64_t halted_ps = q->halted_ps - MIN(d->halted_ps, q->halted_ps);

	return (MIN(q->checkpoint_ps, d->session->doubted_ps) >
	    d->time_ps + halted_ps + GRACE_TICKS * facts.tick_ps);
}

/* Only stop must deliver what is queued; a failed start or unload need not. */
void
debts_close(const struct event *ev, struct session *s)
{
	struct queue *q;
	struct debt *d;

	for (int cpu = 0; cpu < facts.ncpus; cpu++) {
		q = &queues[cpu];
		for (size_t i = q->first; i < q->end; i++) {
			if ((d = debt_at(q, i))->session != s || d->is_paid)
				continue;
			d->is_optional |= (ev->call->op != OP_STOP ||
					      s->may_be_torn) &&
			    !was_overdue(q, d);
			write_off(cpu, d, !was_overdue(q, d));
		}
		drop_paid(q);
	}
}
