/* hwpmc's system call, as pmc(3) makes it. */
#ifndef SCENARIO_LIBPMC_H
#define SCENARIO_LIBPMC_H

#include "harness/kernel/process.h"
#include "harness/scenario/pmu_event.h"

/* No processor has this many rows. */
#define MAX_ROWS 128

struct pmc_request {
	struct pmu_event event;
	int cpu;	 /* or ALL_CPUS, for process mode */
	uint64_t reload; /* or 0, to count */
	bool descendants;
};

/* The current thread makes each call on behalf of `p', and gets its errno. */
struct process *libpmc_process(void);
int libpmc_call(struct process *p, int op, void *argument, struct call call);
int libpmc_allocate(
    struct process *p, const struct pmc_request *r, int expect, uint32_t *id);
int libpmc_simple(struct process *p, int op, uint32_t id, struct call call);
int libpmc_target(
    struct process *p, int op, uint32_t id, uint32_t pid, int expect);
int libpmc_read(struct process *p, uint32_t id, int expect, uint64_t *value);
int libpmc_get_msr(struct process *p, uint32_t id, int expect, uint32_t *index);
int libpmc_open_log(struct process *p, int expect);

/* Zeroed user memory, enough for any call but PMC_OP_GETPMCINFO. */
void *libpmc_argument(void);

#endif
