/* Events by the names that people use. */
#ifndef SCENARIO_PMU_EVENT_H
#define SCENARIO_PMU_EVENT_H

#include "harness/scenario/profile.h"
#include "sim/sim.h"

/* For `counts': the kernel's software event, which the machine never sees. */
#define SOFT_EVENT SIM_NEVENTS

/* As libpmc would ask for it. */
struct pmu_event {
	uint64_t select; /* with no enable, ring or interrupt bits */
	uint8_t class;	 /* PMC_CLASS_* */
	enum sim_event counts;
};

bool pmu_event_parse(const struct profile *p, const char *name,
    struct pmu_event *event, GError **err);
struct pmu_event pmu_event_generic(enum sim_vendor vendor, const char *name);

/* The binder's context is a plan. */
bind_fn bind_pmu_event; /* struct pmu_event */
bind_fn bind_rates;	/* struct workload */

#endif
