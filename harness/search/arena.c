#include "harness/search/arena.h"

#include "harness/engine/run.h"
#include "harness/search/course.h"

/* A run that has gone wrong may go on for long, and show no more. */
#define ENOUGH_STEPS 20000

static struct play play;
static struct outcome *before; /* at the snapshot */
static struct rule observer;

/* What a kernel would not survive has consequences that are no other fault. */
static bool
is_over(const struct event *ev)
{
	return (ev->kind == EV_PANIC || schedule_step() > ENOUGH_STEPS ||
	    (ev->kind == EV_IRET &&
		strcmp(outcome.findings[outcome.nfindings - 1].rule,
		    rule_nmi_unclaimed.name) == 0));
}

static void
observe(const struct event *ev)
{
	course_observe(ev);
	if (!facts.is_quiet)
		story_observe(ev);
	else if (outcome.nfindings > 0 && is_over(ev))
		run_end();
}

/* False if the run has ended before its threads; `outcome' says why. */
bool
arena_open(const struct subject *s, const struct plan *plan)
{
	for (int kind = 0; kind < EV_ARMED; kind++)
		observer.on[kind] = observe;
	play = (struct play){ s, plan, &observer };
	if (!play_run(&play))
		return (false);
	before = g_memdup2(&outcome, sizeof(outcome));
	snapshot_take();
	facts.is_quiet = true;
	return (true);
}

const struct plan *
arena_plan(void)
{
	return (play.plan);
}

void
arena_play(struct race *race, const struct cue *cue)
{
	snapshot_restore();
	memcpy(&outcome, before,
	    offsetof(struct outcome, findings[before->nfindings]));
	play.race = race;
	play.is_brief = cue->is_brief;
	schedule_begin(race, cue);
	course_begin();
	run_resume();
	schedule_end();
}

/* Play the last race again.  Whatever differs has escaped the snapshot. */
void
arena_verify(const struct race *race, bool is_brief)
{
	uint32_t findings = outcome.nfindings;
	uint64_t hash = course.hash;
	struct race again = *race;

	arena_play(&again, &(struct cue){ .is_brief = is_brief });
	if (course.hash != hash || outcome.nfindings != findings)
		run_cannot("a race took another course when it was played "
			   "again; pmcsim is at fault, or the subject writes "
			   "to memory that is not its own");
}

bool
arena_shows(const struct fault *f)
{
	for (uint32_t i = 0; i < outcome.nfindings; i++)
		if (strcmp(outcome.findings[i].kind, f->kind) == 0 &&
		    strcmp(outcome.findings[i].rule, f->rule) == 0)
			return (true);
	return (false);
}
