/*
 * Intel's counters and their select registers, in versions 1 to 5 of its
 * architectural performance monitoring (SDM volume 3; H11 to H20).  PEBS, LBR,
 * the uncore and the TSX select bits are left out, and AnyThread is accepted
 * but changes nothing.
 */
#include "sim/internal.h"

/* In each run of per-counter registers.  0xC1 + 12 is another register. */
#define ADDRESSES 12
#define EVENT_CYCLES 0x3C

/* H2, H20 */
enum sim_event
intel_event(uint64_t evsel)
{
	switch (evsel & 0xFFFF) {
	case EVENT_CYCLES:
		return (SIM_EV_CYCLES);
	case 0x013C:
		return (SIM_EV_BUS_CYCLES);
	case 0x00C0:
		return (SIM_EV_INSTRUCTIONS);
	case 0x4F2E:
		return (SIM_EV_LLC_REFERENCES);
	case 0x412E:
		return (SIM_EV_LLC_MISSES);
	case 0x00C4:
		return (SIM_EV_BRANCHES);
	case 0x00C5:
		return (SIM_EV_BRANCH_MISSES);
	case 0x01A4:
		return (SIM_EV_SLOTS);
	default:
		return (SIM_EV_OTHER);
	}
}

/* H12 */
static enum sim_result
write_select(struct sim_cpu *cpu, int index, uint64_t value)
{
	if (value > UINT32_MAX ||
	    (cpu->version < 3 && (value & EVSEL_ANY) != 0))
		return (SIM_GP);
	cpu->counters[index].evsel = value;
	counter_select(cpu, index, counter_decode(value, intel_event(value)));
	return (SIM_OK);
}

/* H2 to H6, H22 */
void
intel_reset(struct sim_cpu *cpu)
{
	const struct sim_profile *p = cpu->profile;
	uint32_t fixed, fixed_width, gp, width;

	cpu->version = (int)(p->cpuid.leaf_a_eax & 0xFF);
	if (cpu->version == 0)
		return;
	gp = p->cpuid.leaf_a_eax >> 8 & 0xFF;
	width = p->cpuid.leaf_a_eax >> 16 & 0xFF;
	fixed = p->cpuid.leaf_a_edx & 0x1F;
	fixed_width = p->cpuid.leaf_a_edx >> 5 & 0xFF;
	if (p->unlisted_fixed != 0) {
		fixed = p->unlisted_fixed;
		fixed_width = width;
	}
	if (p->p_core_counters != 0 && cpu->id % 2 == 0) {
		gp = p->p_core_counters;
		fixed = p->p_core_fixed;
	}
	counter_add(cpu, 0, sim_min(gp, SIM_MAX_GP), width);
	cpu->global = cpu->present;
	FOREACH_COUNTER(i, p->firmware_counters & cpu->present)
		write_select(cpu, (int)i,
		    EVSEL_EN | EVSEL_OS | EVSEL_USR | EVENT_CYCLES);
	if (cpu->version < 2)
		return;
	cpu->has_status = true;
	counter_add(
	    cpu, SIM_FIXED0, sim_min(fixed, SIM_MAX_FIXED), fixed_width);
	if (cpu->version >= 5)
		FOREACH_COUNTER(
		    n, p->cpuid.leaf_a_ecx & (BIT(SIM_MAX_FIXED) - 1))
			counter_add(cpu, SIM_FIXED0 + (int)n, 1, fixed_width);
}

#define NO_RUN (-1)
#define ABSENT (-2)

/* The counter that a per-counter address names, NO_RUN or ABSENT. */
static int
find_counter(const struct sim_cpu *cpu, uint32_t msr, uint32_t *run)
{
	static const uint32_t runs[] = { IA32_FIXED_CTR0, IA32_PERFEVTSEL0,
		IA32_PMC0, IA32_A_PMC0 };
	uint32_t index;

	for (unsigned i = 0; i < sizeof(runs) / sizeof(runs[0]); i++) {
		if (!in_range(msr, runs[i], ADDRESSES))
			continue;
		*run = runs[i];
		index = msr - *run;
		if (*run == IA32_FIXED_CTR0)
			index += SIM_FIXED0;
		else if (index >= SIM_MAX_GP)
			return (ABSENT);
		if (cpu->version == 0 || !has_counter(cpu, index) ||
		    (*run == IA32_A_PMC0 && !cpu->profile->full_width_writes))
			return (ABSENT);
		return ((int)index);
	}
	return (NO_RUN);
}

enum sim_result
intel_rdmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t *value)
{
	enum sim_result result;
	uint32_t run;
	int index;

	result = intel_control_rdmsr(cpu, msr, value);
	if (result != SIM_UNMODELLED)
		return (result);
	index = find_counter(cpu, msr, &run);
	if (index < 0)
		return (index == ABSENT ? SIM_GP : SIM_UNMODELLED);
	*value = run == IA32_PERFEVTSEL0 ? cpu->counters[index].evsel :
					   sim_counter_read(cpu, index);
	return (SIM_OK);
}

enum sim_result
intel_wrmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t value)
{
	enum sim_result result;
	uint32_t run;
	int index;

	result = intel_control_wrmsr(cpu, msr, value);
	if (result != SIM_UNMODELLED)
		return (result);
	index = find_counter(cpu, msr, &run);
	if (index < 0)
		return (index == ABSENT ? SIM_GP : SIM_UNMODELLED);
	if (run == IA32_PERFEVTSEL0)
		return (write_select(cpu, index, value));
	if (run == IA32_PMC0) /* H14 */
		value = (uint64_t)(int64_t)(int32_t)value;
	else if (value >= BIT(cpu->counters[index].width) && /* H15, H16 */
	    (run == IA32_A_PMC0 || cpu->profile->fixed_high_bits_fault))
		return (SIM_GP);
	counter_write(cpu, index, value);
	counters_echo(cpu);
	return (SIM_OK);
}

/* H35 */
enum sim_result
intel_rdpmc(struct sim_cpu *cpu, uint32_t index, uint64_t *value)
{
	if (in_range(index, RDPMC_FIXED, SIM_MAX_FIXED))
		index = index - RDPMC_FIXED + SIM_FIXED0;
	else if (index >= SIM_MAX_GP)
		return (SIM_GP);
	if (!has_counter(cpu, index))
		return (SIM_GP);
	*value = sim_counter_read(cpu, (int)index);
	return (SIM_OK);
}
