/*
 * PCT (Burckhardt and others, ASPLOS 2010) puts a few nudges at steps drawn
 * evenly; a yield is its change of priority.  A random walk may nudge at any
 * step.  The steered search mixes both with changes to races that took a new
 * course.
 */
#include "harness/search/strategy.h"

#include <math.h>

#include "harness/search/course.h"
#include "harness/search/program.h"
#include "sim/registers.h"

#define MAX_DEPTH 4
#define CORPUS_SIZE 128
#define FOLLOW_UPS 8
#define USUAL_LENGTH 1500
#define SHORT_LENGTH 400

struct entry {
	struct race race;
	struct course course;
	unsigned barred;
	unsigned tried; /* follow-ups */
};

static struct entry last, corpus[CORPUS_SIZE], telling[MAX_DEPTH];
static unsigned nentries, ntelling, schedules_left;
static const struct tactics *tactics;
static bool is_fresh;	 /* its program has not been changed */
static bool is_dead_end; /* the last race panicked or hung */

static unsigned
below(unsigned n)
{
	return (g_rand_int(tactics->dice) % n);
}

/* A foreign NMI is a kind of disturbance like the others; see program.c. */
static void
draw_program(void)
{
	if (tactics->has_program)
		last.race = *arena_plan()->race;
	else
		program_draw(&last.race);
	last.barred = below(4) == 0 ? 0 : BIT(ACT_NMI);
}

static void
add(struct nudge n)
{
	if (n.step != 0 && last.race.nnudges < MAX_NUDGES)
		last.race.nudges[last.race.nnudges++] = n;
}

static void
add_nudge(uint32_t step)
{
	add((struct nudge){ step, ACT_ANY });
}

/* Draws the least of those that are left, so that they come in order. */
static void
schedule_pct(uint32_t length)
{
	double at = 0;

	last.race.nnudges = 0;
	for (unsigned left = 1 + below(MAX_DEPTH - 1); left > 0; left--) {
		at += 1 +
		    MAX(length - at, 0) *
			(1 - pow(g_rand_double(tactics->dice), 1.0 / left));
		add_nudge((uint32_t)at);
	}
}

static void
schedule_walk(uint32_t length)
{
	unsigned mean_gap = 2 + (length >> (1 + below(5)));
	uint32_t at = 0;

	for (last.race.nnudges = 0; last.race.nnudges < MAX_NUDGES;)
		add_nudge(at += 1 + below(2 * mean_gap));
}

/* The window that a nudge opens is most often near it, at any scale. */
static uint32_t
near(void)
{
	return (1 + below(2U << below(8)));
}

static void
extend(void)
{
	struct race *r = &last.race;
	uint32_t after = r->nnudges > 0 ? r->nudges[r->nnudges - 1].step : 0;

	if (r->nnudges == 0 || below(2) == 0)
		add(course_pick(&last.course, after, tactics->dice));
	else if (r->nudges[r->nnudges - 1].action != ACT_YIELD || below(4) == 0)
		add_nudge(after + near());
	else if (below(2) == 0)
		add((struct nudge){ after + near(), ACT_YIELD });
	else /* The other may run the same code, to just past the same place. */
		add((struct nudge){
		    after + course_depth(&last.course, after) + below(8),
		    ACT_YIELD });
}

static void
vary(void)
{
	struct race *r = &last.race;
	unsigned how = below(16);

	if (how < 3 && !tactics->has_program) {
		program_change(r);
		r->nnudges = (uint8_t)below(r->nnudges + 1);
	} else if (r->nnudges >= MAX_DEPTH || how < 8) {
		r->nnudges = (uint8_t)below(CLAMP(r->nnudges, 1, MAX_DEPTH));
	}
	extend();
}

/* A program is good for a few schedules, whose length the last run tells. */
static void
choose_plainly(enum strategy strategy)
{
	uint32_t length = course_length(&last.course);

	if (schedules_left-- == 0) {
		draw_program();
		schedules_left = 3;
	}
	if (strategy == STRATEGY_PCT)
		schedule_pct(length != 0 ? length : USUAL_LENGTH);
	else
		schedule_walk(length != 0 ? length : USUAL_LENGTH);
}

/*
 * Where a yield has changed what some code did, the two threads share something
 * just there.  Try yielding back at each of the other's next steps.
 */
static bool
follow_up(void)
{
	struct race *r = &last.race;

	if (ntelling == 0)
		return (false);
	last = telling[ntelling - 1];
	r->nudges[r->nnudges] = (struct nudge){ r->nudges[r->nnudges - 1].step +
		    ++telling[ntelling - 1].tried,
		ACT_YIELD };
	r->nnudges++;
	ntelling -= telling[ntelling - 1].tried == FOLLOW_UPS;
	return (true);
}

static void
remember(void)
{
	const struct race *r = &last.race;

	corpus[nentries++ % CORPUS_SIZE] = last;
	if (course.is_telling && r->nnudges > 0 && r->nnudges < MAX_DEPTH &&
	    ntelling < MAX_DEPTH &&
	    r->nudges[r->nnudges - 1].action == ACT_YIELD) {
		telling[ntelling] = last;
		telling[ntelling++].tried = 0;
	}
}

/* A short program costs little, and has few enough steps to try many. */
static bool
try_again(void)
{
	if (!is_fresh || course_length(&last.course) >= SHORT_LENGTH ||
	    below(8) == 0)
		return (is_fresh = false);
	last.race.nnudges = 0;
	extend();
	return (true);
}

/* The newer an entry, the less has been made of it. */
static void
choose_steered(void)
{
	unsigned how = below(16), kept = MIN(nentries, CORPUS_SIZE);

	if (follow_up() || try_again())
		return;
	if (how < 3 || kept == 0) {
		schedules_left = 0;
		is_fresh = true;
		choose_plainly(
		    how == 0 && below(4) == 0 ? STRATEGY_WALK : STRATEGY_PCT);
		return;
	}
	if (how < 10 || is_dead_end)
		last = corpus[(nentries - 1 - below(1 + below(kept))) %
		    CORPUS_SIZE];
	vary();
}

const struct race *
strategy_play(const struct tactics *t, bool *is_brief)
{
	tactics = t;
	if (t->strategy == STRATEGY_STEERED)
		choose_steered();
	else
		choose_plainly(t->strategy);
	*is_brief = below(16) != 0;
	arena_play(&last.race,
	    &(struct cue){ .dice = t->dice,
		.barred = last.barred,
		.is_brief = *is_brief });
	last.course = course;
	is_dead_end = outcome.nfindings > 0 && !course.has_joined;
	if (course.is_new && !is_dead_end)
		remember();
	return (&last.race);
}
