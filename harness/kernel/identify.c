/* What FreeBSD learns of the processor at boot. */
#include "harness/kernel/kernel.h"
#include "sim/registers.h"

#define PROBE_PS (10 * PS_PER_US)

enum {
	EAX,
	EBX,
	ECX,
	EDX
};

EXPORT_DATA(uint32_t, amd_feature);
EXPORT_DATA(uint32_t, amd_feature2);
EXPORT_DATA(uint32_t, cpu_exthigh);
EXPORT_DATA(uint32_t, cpu_feature2);
EXPORT_DATA(uint32_t, cpu_high);
EXPORT_DATA(uint32_t, cpu_id);
EXPORT_DATA(uint32_t, cpu_power_ecx);
EXPORT_DATA(uint32_t, cpu_stdext_feature3);
EXPORT_DATA(uint32_t, cpu_vendor_id);
EXPORT_DATA(uint64_t, tsc_freq);
EXPORT_DATA(int, tsc_is_invariant);
EXPORT_DATA(int, tsc_perf_stat);
EXPORT_DATA(int, vm_guest);

static uint32_t
cpuid(uint32_t leaf, int reg)
{
	uint32_t regs[4];

	sim_cpuid(&kern.cpus->sim, leaf, regs);
	return (regs[reg]);
}

/* H60.  Where FreeBSD's unguarded probe would trap, ours just fails. */
static bool
probe_aperf(void)
{
	uint64_t aperf = 0, mperf = 0;
	struct sim_cpu cpu;

	if ((cpu_power_ecx & CPUID_6_ECX_APERF) == 0)
		return (false);
	sim_cpu_init(&cpu, &kern.machine, 0);
	sim_advance(&cpu, PROBE_PS);
	sim_rdmsr(&cpu, IA32_APERF, &aperf);
	sim_rdmsr(&cpu, IA32_MPERF, &mperf);
	return (aperf > 0 && mperf > 0);
}

void
cpu_identify(void)
{
	static const uint32_t vendor_ids[] = { [SIM_INTEL] = 0x8086,
		[SIM_AMD] = 0x1022,
		[SIM_HYGON] = 0x1D94,
		[SIM_OTHER] = 0x111D };

	cpu_vendor_id = vendor_ids[kern.machine.profile->vendor];
	cpu_high = cpuid(0, EAX);
	cpu_id = cpuid(1, EAX);
	cpu_feature2 = cpuid(1, ECX);
	cpu_power_ecx = cpuid(6, ECX);
	cpu_stdext_feature3 = cpuid(7, EDX);
	cpu_exthigh = cpuid(0x80000000, EAX);
	amd_feature = cpuid(0x80000001, EDX);
	amd_feature2 = cpuid(0x80000001, ECX);
	vm_guest = (cpu_feature2 & CPUID_1_ECX_HYPERVISOR) != 0;
	tsc_freq = (uint64_t)kern.machine.profile->tsc_khz * 1000;
	tsc_is_invariant = (cpuid(0x80000007, EDX) &
			       CPUID_80000007_EDX_INVARIANT_TSC) != 0;
	tsc_perf_stat = probe_aperf();
}

bool
cpu_has_aperf(void)
{
	return (tsc_perf_stat != 0);
}
