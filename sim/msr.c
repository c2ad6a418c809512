/* RDMSR, WRMSR, RDPMC and RDTSC: privilege (H11, H34), cost and dispatch. */
#include "sim/internal.h"

#define AMD_RANGE 0xC0000000U

static bool
is_aperf_or_mperf(uint32_t msr)
{
	return (in_range(msr, IA32_MPERF, 2) ||
	    in_range(msr, AMD_MPERF_READ_ONLY, 2));
}

/* H56, H58 */
uint64_t
sim_msr_cost_ps(const struct sim_cpu *cpu, uint32_t msr)
{
	bool stalls = msr == IA32_MPERF || msr == AMD_MPERF_READ_ONLY;

	return (cpu->profile->msr_cost_ps +
	    (stalls ? cpu->profile->mperf_stall_ps : 0));
}

enum sim_result
sim_rdmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t *value)
{
	if (cpu->ring != 0)
		return (SIM_GP);
	if (msr == IA32_TIME_STAMP_COUNTER) {
		*value = sim_rdtsc(cpu);
		return (SIM_OK);
	}
	if (is_aperf_or_mperf(msr))
		return (aperf_rdmsr(cpu, msr, value));
	if (msr >= AMD_RANGE)
		return (amd_rdmsr(cpu, msr, value));
	return (intel_rdmsr(cpu, msr, value));
}

enum sim_result
sim_wrmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t value)
{
	if (cpu->ring != 0)
		return (SIM_GP);
	if (is_aperf_or_mperf(msr))
		return (aperf_wrmsr(cpu, msr, value));
	if (msr >= AMD_RANGE)
		return (amd_wrmsr(cpu, msr, value));
	return (intel_wrmsr(cpu, msr, value));
}

enum sim_result
sim_rdpmc(struct sim_cpu *cpu, uint32_t index, uint64_t *value)
{
	if (cpu->ring != 0 && !cpu->user_rdpmc)
		return (SIM_GP);
	if (is_amd(cpu))
		return (amd_rdpmc(cpu, index, value));
	return (intel_rdpmc(cpu, index, value));
}

uint64_t
sim_rdtsc(const struct sim_cpu *cpu)
{
	return (cpu->tsc.ticks);
}
