/* Steps that use hwpmc as a program written with pmc(3) does. */
#ifndef SCENARIO_USER_H
#define SCENARIO_USER_H

#include "harness/scenario/pmu_event.h"

#define MAX_PROGRAM_THREADS 64

enum pmc_scope {
	SCOPE_SYSTEM,
	SCOPE_PROCESS,
	SCOPE_SELF, /* the first program owns it, and is its target */
};

enum pmc_action {
	PMC_ATTACH,
	PMC_DETACH,
	PMC_START,
	PMC_STOP,
	PMC_READ,
	PMC_RDPMC,
	PMC_RELEASE,
	PMC_ABANDON, /* the owner exits */
};

enum program_action {
	PROGRAM_LAUNCH,
	PROGRAM_THREAD,
	PROGRAM_THREAD_EXIT,
	PROGRAM_FORK,
	PROGRAM_MMAP,
	PROGRAM_EXEC, /* from here on, the other threads end first */
	PROGRAM_EXEC_SETUID,
	PROGRAM_EXIT,
};

/* What these steps have beyond the others. */
struct user_step {
	struct pmu_event event;
	enum pmc_scope scope;
	bool descendants;
	uint32_t program; /* from 0, in the order of launches and forks */
	uint32_t threads;
	struct workload work;
};

struct plan;
struct step;

/* user_steps.c */
extern const struct field allocate_fields[], pmc_fields[], program_fields[],
    soft_fields[];
bool user_check(struct binder *b, const struct plan *plan);
const char *plan_lacks(const struct plan *plan, const struct subject *s);

/* user.c */
void user_init(const struct plan *plan);
void user_step(const struct step *s);
void user_finish(void);

/* programs.c */
void program_step(const struct step *s);
struct process *program_numbered(uint32_t number);
void programs_yield(void);
void programs_finish(void);

#endif
