/*
 * Giving each nudge at its step.  Nudges by number cost nothing in between;
 * anchors and surveys have to look at every step.
 */
#include "harness/search/arena.h"
#include "harness/search/preempt.h"
#include "harness/search/sweep.h"
#include "sim/registers.h"

#define MAX_SURVEY (1U << 22)

static struct {
	struct race *race;
	const struct cue *cue;
	uint64_t first; /* the kernel's count when the threads begin */
	unsigned next;	/* of the race's nudges */
	unsigned given;
	uint32_t visits[MAX_NUDGES]; /* to each anchor's line */
} now;

uint32_t
schedule_step(void)
{
	return ((uint32_t)(kern_steps() - now.first));
}

static enum action
draw(unsigned choices)
{
	static const int weights[NACTIONS] = { [ACT_YIELD] = 16,
		[ACT_LINGER] = 4,
		[ACT_OVERFLOW] = 4,
		[ACT_PMI] = 12,
		[ACT_TICK] = 6,
		[ACT_PREEMPT] = 2,
		[ACT_MIGRATE] = 3,
		[ACT_NMI] = 8 };
	enum action a;
	int sum = 0;

	for (a = 0; a < NACTIONS; a++)
		sum += (choices & BIT(a)) != 0 ? weights[a] : 0;
	sum = g_rand_int_range(now.cue->dice, 0, MAX(sum, 1));
	for (a = 0; a < NACTIONS; a++)
		if ((choices & BIT(a)) != 0 && (sum -= weights[a]) < 0)
			break;
	return (a);
}

static const struct place *
place_now(void)
{
	struct trail trail;

	engine_trail(&trail);
	return (lines_place(kern.subject, trail.pc[0]));
}

static bool
is_at(const struct anchor *a, const struct place *place, int cpu)
{
	return ((a->cpu == ALL_CPUS || a->cpu == cpu) &&
	    (a->line == nullptr || a->line == place->name ||
		a->line == place->location));
}

/* The action that is due, or -1. */
static int
due(uint32_t step)
{
	const struct anchor *anchors = now.cue->anchors;
	const struct place *place;
	int action = -1;

	if (anchors == nullptr)
		return (now.next < now.race->nnudges &&
			    now.race->nudges[now.next].step <= step ?
			(int)now.race->nudges[now.next++].action :
			-1);
	place = place_now();
	for (unsigned i = 0; i < now.cue->nanchors; i++)
		if (is_at(&anchors[i], place, kern.cpu->id) &&
		    ++now.visits[i] == anchors[i].visit)
			action = anchors[i].action;
	return (action);
}

static void on_step(void);

static void
set_alarm(void)
{
	if (now.cue->survey != nullptr ||
	    (now.cue->anchors != nullptr && now.given < now.cue->nanchors))
		step_alarm(0, on_step);
	else if (now.cue->anchors == nullptr && now.next < now.race->nnudges)
		step_alarm(
		    now.first + now.race->nudges[now.next].step, on_step);
}

static void
on_step(void)
{
	GArray *survey = now.cue->survey;
	uint32_t step = schedule_step();
	int action = due(step);
	struct site site = { .cpu = (uint16_t)kern.cpu->id };

	if (action >= 0 || survey != nullptr)
		site.choices = (uint16_t)preempt_choices();
	if (survey != nullptr && survey->len < MAX_SURVEY) {
		site.place = place_now();
		site.is_swept = sweep_covers(kern.td->call);
		g_array_append_val(survey, site);
	}
	if (action == ACT_ANY)
		action = draw(site.choices & ~now.cue->barred);
	if (action >= 0 && (site.choices & BIT(action)) == 0)
		action = -1;
	if (action >= 0)
		now.race->nudges[now.given++] = (struct nudge){ step, action };
	set_alarm();
	if (action >= 0)
		preempt(action, step);
}

void
schedule_begin(struct race *race, const struct cue *cue)
{
	now.race = race;
	now.cue = cue;
	now.first = kern_steps();
	now.next = now.given = 0;
	memset(now.visits, 0, cue->nanchors * sizeof(now.visits[0]));
	if (cue->survey != nullptr)
		g_array_set_size(cue->survey, 0);
	set_alarm();
}

void
schedule_end(void)
{
	now.race->nnudges = (uint8_t)now.given;
}

/* Play a race to learn its nudges' lines.  Returns how many there are. */
unsigned
schedule_anchors(const struct race *race, struct anchor *anchors)
{
	g_autoptr(GArray)
	    survey = g_array_new(FALSE, FALSE, sizeof(struct site));
	const struct site *at, *sites;
	struct race again = *race;

	arena_play(&again, &(struct cue){ .survey = survey });
	sites = (struct site *)(void *)survey->data;
	for (unsigned i = 0; i < again.nnudges; i++) {
		at = &sites[MIN(again.nudges[i].step, survey->len) - 1];
		anchors[i] = (struct anchor){ (int)again.nudges[i].action,
			at->cpu, at->place->name };
		for (const struct site *s = sites; s <= at; s++)
			anchors[i].visit += is_at(
			    &anchors[i], s->place, s->cpu);
	}
	return (again.nnudges);
}
