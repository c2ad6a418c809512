#include "harness/kernel/kernel.h"
#include "harness/rules/ledger.h"

#define MAX_CLASS 8

/* The first row of each class, as the driver describes its rows. */
static RUN_STATE uint8_t first_rows[MAX_CLASS];

static void
on_audit(const struct event *ev)
{
	const struct audit *audit = ev->detail;

	for (unsigned ri = audit->nrows; ev->a == AUDIT_LOADED && ri-- > 0;)
		if (audit->rows[ri].class < MAX_CLASS)
			first_rows[audit->rows[ri].class] = (uint8_t)ri;
}

static uint32_t
pmc_id_of(unsigned cpu, unsigned counter)
{
	unsigned class = PMC_CLASS_K8;

	if (facts.profile->vendor == SIM_INTEL)
		class = counter >= SIM_FIXED0 ? PMC_CLASS_IAF : PMC_CLASS_IAP;
	return (PMC_ID(
	    cpu, PMC_MODE_SS, class, first_rows[class] + counter % SIM_FIXED0));
}

static inline void
expect(const struct event *ev, const char *field, uint64_t want, uint64_t got)
{
	if (got != want)
		finding(&rule_sample_field, field, ev,
		    want < 1 << 17 && got < 1 << 17 ?
			"expected %s = %" PRIu64 ", got %" PRIu64 :
			"expected %s = %#" PRIx64 ", got %#" PRIx64,
		    field, want, got);
}

/*
 * A kernel chain may go on into the thread's user frames.  hwpmc keeps the last
 * place free when it adds user frames.
 */
static void
check_frames(
    const struct event *ev, const struct sample *s, const struct interrupted *t)
{
	uint32_t whole = t->in_user_mode ? t->frames : t->kernel_frames;
	uint32_t depth = facts.chain_depth, own = MIN(whole, depth);
	uint32_t with_user = whole + (t->in_user_mode ? 0 : t->frames);
	uint32_t i = 1, known = MIN(s->nframes, MIN(with_user, depth));
	uintptr_t first = frame_pc(t->in_user_mode, t->tid, 0);

	/* A guest's stacks are real, and only their first address is known. */
	if (t->frames == 0)
		expect(
		    ev, "hs_nframes", CLAMP(s->nframes, 1, depth), s->nframes);
	else if (!t->is_user_thread ||
	    (s->nframes != MIN(with_user, depth) &&
		s->nframes != MIN(with_user, MAX(depth - 1, 1))) ||
	    (s->nframes < own && !t->in_user_mode))
		expect(ev, "hs_nframes", own, s->nframes);
	if (s->nframes > 0)
		expect(ev, "hs_pc", t->pc, s->pcs[0]);
	for (; i < MIN(known, own); i++)
		expect(ev, "hs_pc", first + (uintptr_t)i * FRAME_SPACING,
		    s->pcs[i]);
	for (; i < known; i++)
		expect(ev, "hs_pc", frame_pc(true, t->tid, i - own), s->pcs[i]);
}

static void
on_delivered(const struct event *ev)
{
	const struct delivery *got = ev->detail;
	const struct sample *s = got->sample;
	const struct debt *d = got->debt;

	if (d == nullptr || d->is_baseless)
		return;
	expect(ev, "hs_cpu", got->cpu, s->cpu);
	expect(ev, "hs_pid", d->thread.pid, s->pid);
	expect(ev, "hs_tid", d->thread.tid, s->tid);
	expect(ev, "hs_tsc", CLAMP(s->tsc, d->first_tsc, d->last_tsc), s->tsc);
	expect(ev, "hs_pmc_id", pmc_id_of(got->cpu, d->counter), s->pmc_id);
	expect(ev, "hs_reserved", 0, s->reserved);
	expect(ev, "hs_flags",
	    (s->flags & PMC_SAMPLE_F_FREQ_VALID) |
		(d->thread.in_user_mode ? PMC_SAMPLE_F_USERMODE : 0),
	    s->flags);
	check_frames(ev, s, &d->thread);
}

const struct rule rule_sample_field = {
	.name = "sample-field",
	.summary = "a sample's ids, TSC, flags or frames are not those of what "
		   "its interrupt found",
	.on = { [EV_AUDIT] = on_audit, [EV_DELIVERED] = on_delivered },
};
