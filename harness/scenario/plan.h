/* A plan: one variant of a scenario on one profile, with every number known. */
#ifndef SCENARIO_PLAN_H
#define SCENARIO_PLAN_H

#include "harness/kernel/kernel.h"
#include "harness/scenario/race.h"
#include "harness/scenario/scenario.h"
#include "harness/scenario/user.h"
#include "harness/trace/trace.h"

enum verb {
	DO_START,
	DO_STOP,
	DO_WAIT,
	DO_MODULE,
	DO_PMCSTAT,
	DO_PMCCONTROL,
	DO_APERF,
	DO_MPERF,
	DO_NMI,
	DO_BIND,
	DO_PROCESS,
	DO_MHZ,
	DO_BUSY,
	DO_ALLOCATE, /* these four are user.h's */
	DO_PMC,
	DO_PROGRAM,
	DO_SOFT,
};

#define NVERBS (DO_SOFT + 1)

enum stop_kind {
	STOP_SETTLED, /* once the rings have had time to empty */
	STOP_NOW,
};

enum module_action {
	MODULE_LOAD,
	MODULE_UNLOAD,
	MODULE_SHUTDOWN,
};

enum pmcstat_action {
	PMCSTAT_SAMPLE,
	PMCSTAT_COUNT,
	PMCSTAT_RESERVE, /* a process-mode PMC */
	PMCSTAT_EXIT,
};

enum pmccontrol_action {
	PMCCONTROL_DISABLE,
	PMCCONTROL_ENABLE,
	PMCCONTROL_LIST,
};

enum user_event {
	USER_CLOCK, /* the event, and so the rows, that a sampler wants */
	USER_CYCLES,
	USER_INSTRUCTIONS,
};

enum msr_action {
	MSR_SET,
	MSR_FREEZE,
	MSR_THAW,
};

struct step {
	enum verb verb;
	int choice;	/* the verb's own enumeration */
	uint64_t value; /* a reload, a time or a register's value */
	int cpu;	/* or ALL_CPUS */
	int expect;
	int event;
	enum fallible fail;
	bool has_no_callback;
	bool all_rows;
	struct user_step user;
	yaml_node_t *node; /* where the scenario has it */
};

struct plan {
	const struct variant *variant;
	const struct profile *profile;
	uint32_t cpus;
	struct sim_profile machine;
	struct kernel_config kernel;
	struct workload *workloads; /* one for each CPU */
	struct trace *clock;
	const struct trace *trace; /* the clock, or a file's */
	GArray *steps;
	struct race *race; /* NULL if it has no threads */
	GArray *palette;   /* of struct step: those that a race's moves name */
	GArray *anchors;   /* of struct anchor: its schedule */
	bool loads_itself; /* a step loads the module */
	bool uses_sampler;
	bool is_module_only;
};

#define PALETTE(plan, i) (&g_array_index((plan)->palette, struct step, i))
#define ANCHOR(plan, i) (&g_array_index((plan)->anchors, struct anchor, i))
#define STEP(plan, i) (&g_array_index((plan)->steps, struct step, i))

struct plan *plan_make(
    const struct variant *v, const struct profile *p, GError **err);
void plan_free(struct plan *plan);

/* Values that depend on the machine.  The binder's context is the plan. */
bind_fn bind_cpu; /* int: a CPU of the plan, or ALL_CPUS */
bool plan_parse_count(
    const struct plan *plan, const char *s, uint64_t *count, GError **err);

/* clock.c */
bind_fn bind_clock;
bind_fn bind_speed; /* uint32_t, in kilohertz */

/* steps.c */
bind_fn bind_count;  /* uint64_t */
bind_fn bind_expect; /* int */
bind_fn bind_steps;
bool step_read(struct binder *b, yaml_node_t *node, struct step *s);
const char *step_objection(const struct step *s);
const char *verb_name(enum verb verb);

/* race.c */
bind_fn bind_threads;
bind_fn bind_schedule;

#endif
