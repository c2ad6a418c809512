/* The course that a race took: where its steps went, and whether it was new. */
#ifndef SEARCH_COURSE_H
#define SEARCH_COURSE_H

#include "harness/kernel/event.h"
#include "harness/scenario/race.h"

#define MAX_LEGS 96

enum leg_kind {
	LEG_CALL,
	LEG_RIVAL, /* a call, while another thread is ready too */
	LEG_NMI,
	LEG_TICK,
	NLEG_KINDS,
};

/* Steps of one kind.  A leg begins where the one before ends. */
struct leg {
	uint32_t last : 30;
	uint32_t kind : 2;
};

struct course {
	uint64_t hash;	 /* of every event */
	bool is_new;	 /* in part, to this worker */
	bool is_telling; /* a hold has sent some code down a new path */
	bool has_joined;
	unsigned nlegs;
	struct leg legs[MAX_LEGS]; /* until the threads have finished */
};

extern struct course course;

void course_begin(void);
void course_observe(const struct event *ev);
uint32_t course_length(const struct course *c);
uint32_t course_depth(const struct course *c, uint32_t step);
struct nudge course_pick(const struct course *c, uint32_t after, GRand *dice);

#endif
