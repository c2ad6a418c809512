/*
 * A race: threads that take their steps at the same time, and a schedule.  Left
 * alone, a thread runs until it waits, and interrupts come between calls.  The
 * schedule is a list of nudges, each of which holds up whatever is running.
 */
#ifndef SCENARIO_RACE_H
#define SCENARIO_RACE_H

#include <stdint.h>

#define MAX_THREADS 4
#define MAX_MOVES 128
#define MAX_NUDGES 32

enum action {
	ACT_YIELD,    /* until the others have had their turn */
	ACT_LINGER,   /* until a sleeping thread has woken and had its turn */
	ACT_OVERFLOW, /* until a counter overflows, its NMI still on the way */
	ACT_PMI,      /* until a counter's NMI has been handled */
	ACT_TICK,     /* until the next hardclock */
	ACT_PREEMPT,  /* off the CPU for two ticks */
	ACT_MIGRATE,  /* to the next CPU */
	ACT_NMI,      /* for an NMI that no counter raised */
	NACTIONS,
};

extern const char *const action_names[];

/* A thread's next step, from the plan's palette. */
struct move {
	uint8_t thread;
	uint8_t step;
};

struct nudge {
	uint32_t step; /* the module's, from 1 when the threads begin */
	uint32_t action;
};

/* It holds no pointer, so that it can pass between workers. */
struct race {
	uint8_t nthreads;
	uint8_t nmoves;
	uint8_t nnudges;
	uint16_t cpus[MAX_THREADS]; /* where each thread begins */
	struct move moves[MAX_MOVES];
	struct nudge nudges[MAX_NUDGES]; /* in order of step */
};

/* A nudge as a file has it: by source line, so that it outlives an edit. */
struct anchor {
	int action;
	int cpu;
	const char *line; /* interned text or "file:number"; NULL for any */
	uint32_t visit;	  /* which of that CPU's steps on the line */
};

struct plan;

const char *race_objection(const struct plan *plan, const struct race *race);

#endif
