/* Playing a plan: the users of hwpmc, as actors in the simulated kernel. */
#ifndef SCENARIO_PLAY_H
#define SCENARIO_PLAY_H

#include "harness/rules/rules.h"
#include "harness/scenario/plan.h"

struct play {
	const struct subject *subject;
	const struct plan *plan;
	const struct rule *observer; /* or NULL */
	bool is_patient;	     /* see struct facts */

	/* A plan with threads pauses before them; these may then be set. */
	const struct race *race;
	bool is_brief; /* unload only if there may be a leak to show */
};

/*
 * play.c, in a worker; leaves the result in `outcome'.  With a subject that has
 * no sampler, the steps that would use one are left out.  Returns true if the
 * run has only paused, for run_resume().
 */
bool play_run(const struct play *p);
void play_step(const struct step *s);
void play_end_module(enum op op);
void play_settle(void);
void play_checkpoint(void);

/* threads.c */
void threads_play(const struct plan *plan, const struct race *race);

/* consumer.c */
void consumer_start(const struct step *s);
void consumer_stop(void);

/* pmcstat.c */
void pmcstat_init(void);
void pmcstat_step(const struct step *s);
void pmcstat_exit(void);
void pmccontrol(int cpu, enum pmccontrol_action action);
void pmccontrol_restore(void);
const struct row *pmccontrol_rows(int cpu, unsigned *count);

/* The CPUs that a step names. */
#define FOREACH_CPU(cpu, named)                                   \
	for (int cpu = MAX(named, 0); /* NOLINT: a declaration */ \
	    (cpu) < ((named) == ALL_CPUS ? kern.ncpus : (named) + 1); (cpu)++)

#endif
