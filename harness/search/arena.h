/*
 * A worker's arena: a plan's machine, booted and loaded once, in which race
 * after race is played from the same moment.
 */
#ifndef SEARCH_ARENA_H
#define SEARCH_ARENA_H

#include "harness/scenario/play.h"
#include "harness/subject/lines.h"

/* For a nudge whose action is drawn when its step comes. */
#define ACT_ANY NACTIONS

/* One step of a surveyed run. */
struct site {
	const struct place *place;
	uint16_t cpu;
	uint16_t choices; /* a mask of actions */
	bool is_swept;
};

/* How to play a race; all of it is optional. */
struct cue {
	const struct anchor *anchors; /* in place of the race's nudges */
	unsigned nanchors;
	GArray *survey;	 /* of struct site, to be filled */
	GRand *dice;	 /* for ACT_ANY */
	unsigned barred; /* actions that it does not draw */
	bool is_brief;	 /* see struct play */
};

/* A rule and its kind. */
struct fault {
	char rule[sizeof(((struct finding *)0)->rule)];
	char kind[MAX_KIND];
};

/* arena.c.  A race's nudges come back as they happened: some may be gone. */
bool arena_open(const struct subject *s, const struct plan *plan);
const struct plan *arena_plan(void);
void arena_play(struct race *race, const struct cue *cue);
void arena_verify(const struct race *race, bool is_brief);
bool arena_shows(const struct fault *f);

/* schedule.c */
void schedule_begin(struct race *race, const struct cue *cue);
void schedule_end(void);
uint32_t schedule_step(void);
unsigned schedule_anchors(const struct race *race, struct anchor *anchors);

/* story.c */
void story_observe(const struct event *ev);
void story_answer(void);
GArray *story_read(const struct subject *s, const char *bytes, size_t size);

#endif
