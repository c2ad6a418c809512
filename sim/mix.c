/*
 * The mix of events that the running code causes, and the model's own count of
 * each, against which a driver's counts can be judged.
 */
#include "sim/internal.h"

/* No event but cycles comes once a cycle, so none can pass for them. */
const uint32_t sim_usual_mix[SIM_NEVENTS] = {
	[SIM_EV_CYCLES] = 1000,
	[SIM_EV_SLOTS] = 5000,
	[SIM_EV_INSTRUCTIONS] = 1250,
	[SIM_EV_BRANCHES] = 200,
	[SIM_EV_BRANCH_MISSES] = 4,
	[SIM_EV_LLC_REFERENCES] = 20,
	[SIM_EV_LLC_MISSES] = 2,
	[SIM_EV_OTHER] = 10,
};

/* H19 */
const enum sim_event sim_fixed_events[SIM_MAX_FIXED] = { SIM_EV_INSTRUCTIONS,
	SIM_EV_CYCLES, SIM_EV_REF_CYCLES, SIM_EV_SLOTS };

/* What a programmable counter with this select register would count. */
enum sim_event
sim_event_of(enum sim_vendor vendor, uint64_t evsel)
{
	return (vendor == SIM_INTEL ? intel_event(evsel) : amd_event(evsel));
}

/* Since reset, in every ring.  Each change of mix may drop a fraction. */
uint64_t
sim_events(const struct sim_cpu *cpu, enum sim_event event)
{
	const struct sim_profile *p = cpu->profile;
	uint32_t rest = 0;

	if (event == SIM_EV_BUS_CYCLES && p->bus_khz != 0)
		return (
		    sim_scale(cpu->ref.ticks, p->bus_khz, p->tsc_khz, &rest));
	if (event == SIM_EV_BUS_CYCLES || event == SIM_EV_REF_CYCLES)
		return (cpu->ref.ticks);
	return (cpu->mixed[event] +
	    sim_scale(cpu->core.ticks - cpu->mix_ticks, cpu->per_mille[event],
		PER_MILLE, &rest));
}

/* The table is not copied. */
void
sim_set_mix(struct sim_cpu *cpu, const uint32_t per_mille[SIM_NEVENTS])
{
	if (per_mille == cpu->per_mille)
		return;
	for (int event = 0; event < SIM_NEVENTS; event++)
		cpu->mixed[event] = sim_events(cpu, event);
	cpu->mix_ticks = cpu->core.ticks;
	cpu->per_mille = per_mille;
	counters_rerate(cpu);
}
