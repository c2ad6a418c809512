/*
 * AMD's and Hygon's counter registers: the four legacy pairs, the core
 * extension and PerfMonV2 (H27 to H33).  The L3 and data-fabric registers
 * hold what is written to them, and count nothing.
 */
#include "sim/internal.h"

#define WIDTH 48
#define LEGACY_COUNTERS 4
#define CORE_COUNTERS 6
#define OLD_FABRIC_COUNTERS 4
#define EVENT_CYCLES 0x76
#define FAMILY_ZEN 0x17

/* H29: bits 35:32 extend the event; 40 and 41 filter guest and host. */
#define SELECT_BITS (UINT64_C(0x30FFFFFFFFF) & ~EVSEL_ANY)

/* Where an address leads. */
struct place {
	enum sim_result result;
	int index; /* a core counter, unless `shared' is set */
	uint64_t *shared;
	bool is_counter; /* the count rather than the select */
};

static bool
has_feature(const struct sim_cpu *cpu, uint64_t bit)
{
	return (
	    is_amd(cpu) && (cpu->profile->cpuid.leaf_80000001_ecx & bit) != 0);
}

static bool
has_perfmon_v2(const struct sim_cpu *cpu)
{
	return (is_amd(cpu) &&
	    (cpu->profile->cpuid.leaf_80000022_eax &
		CPUID_80000022_EAX_PERFMON_V2) != 0);
}

static uint32_t
family(const struct sim_cpu *cpu)
{
	uint32_t signature = cpu->profile->cpuid.signature;

	return ((signature >> 8 & 0xF) + (signature >> 20 & 0xFF));
}

static uint32_t
fabric_counters(const struct sim_cpu *cpu)
{
	if (!has_feature(cpu, CPUID_80000001_ECX_FABRIC))
		return (0);
	if (!has_perfmon_v2(cpu))
		return (OLD_FABRIC_COUNTERS);
	return (cpu->profile->cpuid.leaf_80000022_ebx >> 10 & 0x3F);
}

enum sim_event
amd_event(uint64_t evsel)
{
	switch ((evsel & 0xFF) | (evsel >> 24 & 0xF00)) {
	case EVENT_CYCLES:
		return (SIM_EV_CYCLES);
	case 0xC0:
		return (SIM_EV_INSTRUCTIONS);
	case 0xC2:
		return (SIM_EV_BRANCHES);
	case 0xC3:
		return (SIM_EV_BRANCH_MISSES);
	default:
		return (SIM_EV_OTHER);
	}
}

static enum sim_result
write_select(struct sim_cpu *cpu, int index, uint64_t value)
{
	uint64_t allowed = SELECT_BITS;

	if ((value & EVSEL_PIN) != 0 && family(cpu) >= FAMILY_ZEN) /* H29 */
		allowed &= ~EVSEL_PIN;
	if ((value & ~allowed) != 0 && cpu->profile->select_reserved_fault)
		return (SIM_GP); /* H30 */
	value &= allowed;
	cpu->counters[index].evsel = value;
	/* H29: this CPU never runs a guest. */
	if ((value & (EVSEL_GUEST_ONLY | EVSEL_HOST_ONLY)) == EVSEL_GUEST_ONLY)
		value &= ~(EVSEL_OS | EVSEL_USR);
	counter_select(cpu, index, counter_decode(value, amd_event(value)));
	return (SIM_OK);
}

void
amd_reset(struct sim_cpu *cpu)
{
	bool extended = has_feature(cpu, CPUID_80000001_ECX_CORE_EXT);

	counter_add(cpu, 0, extended ? CORE_COUNTERS : LEGACY_COUNTERS, WIDTH);
	cpu->global = cpu->present; /* H32 */
	cpu->has_status = has_perfmon_v2(cpu);
	cpu->hwcr = cpu->profile->tsc_follows_core ? 0 : HWCR_TSC_FREQ_SEL;
	FOREACH_COUNTER(i, cpu->profile->firmware_counters & cpu->present)
		write_select(cpu, (int)i,
		    EVSEL_EN | EVSEL_OS | EVSEL_USR | EVENT_CYCLES);
}

static struct place
locate(struct sim_cpu *cpu, uint32_t msr)
{
	struct place p = { .is_counter = (msr & 1) != 0 };
	uint32_t n;
	bool exists;

	if (in_range(msr, AMD_LEGACY_CTL0, 2 * LEGACY_COUNTERS)) { /* H27 */
		p.index = (int)(msr % LEGACY_COUNTERS);
		p.is_counter = msr >= AMD_LEGACY_CTR0;
		exists = is_amd(cpu);
	} else if (in_range(msr, AMD_PERF_CTL0, 2 * SIM_MAX_GP)) {
		p.index = (int)(msr - AMD_PERF_CTL0) / 2;
		exists = has_feature(cpu, CPUID_80000001_ECX_CORE_EXT) &&
		    has_counter(cpu, p.index);
	} else if (in_range(msr, AMD_L3_CTL0, 2 * SIM_MAX_L3)) {
		p.shared = &cpu->machine->l3[(msr - AMD_L3_CTL0) / 2][msr & 1];
		exists = has_feature(cpu, CPUID_80000001_ECX_L3);
	} else if (in_range(msr, AMD_DF_CTL0, 2 * SIM_MAX_FABRIC)) { /* H33 */
		n = (msr - AMD_DF_CTL0) / 2;
		p.shared = &cpu->machine->fabric[n][msr & 1];
		exists = n < fabric_counters(cpu);
	} else {
		return ((struct place){ .result = SIM_UNMODELLED });
	}
	p.result = exists ? SIM_OK : SIM_GP;
	return (p);
}

static enum sim_result
read_global(const struct sim_cpu *cpu, uint32_t msr, uint64_t *value)
{
	if (!has_perfmon_v2(cpu))
		return (SIM_GP);
	if (msr == AMD_GLOBAL_STATUS)
		*value = cpu->overflowed | cpu->other_status; /* H64 */
	else
		*value = msr == AMD_GLOBAL_CTL ? cpu->global : 0;
	return (SIM_OK);
}

/* H32: reserved bits, and the status register itself, ignore writes. */
static enum sim_result
write_global(struct sim_cpu *cpu, uint32_t msr, uint64_t value)
{
	uint32_t counters = (uint32_t)value & cpu->present;

	if (!has_perfmon_v2(cpu))
		return (SIM_GP);
	if (msr == AMD_GLOBAL_CTL) {
		cpu->global = counters;
		counters_regate(cpu);
	} else if (msr == AMD_GLOBAL_STATUS_CLR) {
		cpu->overflowed &= ~counters;
	} else if (msr == AMD_GLOBAL_STATUS_SET) {
		cpu->overflowed |= counters;
	}
	return (SIM_OK);
}

enum sim_result
amd_rdmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t *value)
{
	struct place p;

	if (in_range(msr, AMD_GLOBAL_STATUS, 4))
		return (read_global(cpu, msr, value));
	if (msr == AMD_HWCR) {
		*value = cpu->hwcr;
		return (is_amd(cpu) ? SIM_OK : SIM_GP);
	}
	p = locate(cpu, msr);
	if (p.result != SIM_OK)
		return (p.result);
	if (p.shared != 0)
		*value = *p.shared;
	else if (p.is_counter)
		*value = sim_counter_read(cpu, p.index);
	else
		*value = cpu->counters[p.index].evsel;
	return (SIM_OK);
}

enum sim_result
amd_wrmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t value)
{
	struct place p;

	if (in_range(msr, AMD_GLOBAL_STATUS, 4))
		return (write_global(cpu, msr, value));
	if (msr == AMD_HWCR) {
		if (!is_amd(cpu))
			return (SIM_GP);
		cpu->hwcr = value | (cpu->hwcr & HWCR_READ_ONLY_LOCK);
		cpu->stale = true;
		return (SIM_OK);
	}
	p = locate(cpu, msr);
	if (p.result != SIM_OK || cpu->profile->dead_counters) /* H67 */
		return (p.result);
	if (p.shared != 0)
		*p.shared = p.is_counter ? value & (BIT(WIDTH) - 1) : value;
	else if (p.is_counter)
		counter_write(cpu, p.index, value); /* H28 */
	else
		return (write_select(cpu, p.index, value));
	return (SIM_OK);
}

/* H36 */
enum sim_result
amd_rdpmc(struct sim_cpu *cpu, uint32_t index, uint64_t *value)
{
	uint32_t select;

	if (index < CORE_COUNTERS && has_counter(cpu, index)) {
		*value = sim_counter_read(cpu, (int)index);
		return (SIM_OK);
	}
	if (in_range(index, 6, OLD_FABRIC_COUNTERS))
		select = AMD_DF_CTL0 + 2 * (index - 6);
	else if (in_range(index, 10, SIM_MAX_L3))
		select = AMD_L3_CTL0 + 2 * (index - 10);
	else if (in_range(index, 16, SIM_MAX_FABRIC - OLD_FABRIC_COUNTERS))
		select = AMD_DF_CTL0 + 2 * (index - 16 + OLD_FABRIC_COUNTERS);
	else
		return (SIM_GP);
	return (amd_rdmsr(cpu, select + 1, value));
}
