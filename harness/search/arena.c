#include "harness/search/arena.h"

#include "harness/engine/run.h"
#include "harness/search/course.h"

/* A run that has gone wrong may go on for long, and show no more. */
#define ENOUGH_STEPS 20000
#define ENOUGH_TICKS 100

static struct play play;
static struct outcome *before; /* at the snapshot */
static struct rule observer;
static uint64_t last_tick;

static void
observe(const struct event *ev)
{
	course_observe(ev);
	if (!facts.is_quiet)
		story_observe(ev);
	else if (outcome.nfindings > 0 &&
	    (schedule_step() > ENOUGH_STEPS || kern.tick > last_tick))
		run_end();
}

static bool
is_of(const struct finding *f, const struct rule *rule)
{
	return (strcmp(f->rule, rule->name) == 0);
}

/*
 * What follows a panic is most often its consequence.  A bad access is kept, as
 * what a kernel without the assertion would do.
 */
static void
drop_consequences(void)
{
	struct finding *f, *end = outcome.findings + outcome.nfindings;

	for (f = outcome.findings; f + 1 < end; f++)
		if (is_of(f, &rule_panic) || is_of(f, &rule_nmi_unclaimed))
			break;
	for (struct finding *later = ++f; later < end; later++)
		if (is_of(later, &rule_memory))
			*f++ = *later;
	outcome.nfindings = (uint32_t)(f - outcome.findings);
}

/* False if the run has ended before its threads; `outcome' says why. */
bool
arena_open(const struct subject *s, const struct plan *plan)
{
	for (int kind = 0; kind < EV_ARMED; kind++)
		observer.on[kind] = observe;
	/* The most frequent events add nothing to what the others tell. */
	observer.on[EV_RDMSR] = observer.on[EV_LOAD] = nullptr;
	observer.on[EV_OVERFLOW] = observer.on[EV_ENABLE] = nullptr;
	play = (struct play){ s, plan, &observer };
	if (!play_run(&play))
		return (false);
	before = g_memdup2(&outcome, sizeof(outcome));
	last_tick = kern.tick + ENOUGH_TICKS;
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
	kern.is_quiet = facts.is_quiet;
	play.race = race;
	play.is_brief = cue->is_brief;
	schedule_begin(race, cue);
	course_begin();
	run_resume();
	schedule_end();
	if (facts.is_quiet && outcome.nfindings > 1)
		drop_consequences();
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
