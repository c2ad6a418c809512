/*
 * CPUID, as far as it describes the PMU and the clocks.  Other leaves, and
 * leaves past the highest, read as zero; Intel's repeating of the highest
 * basic leaf is left out.
 */
#include "sim/internal.h"

enum {
	EAX,
	EBX,
	ECX,
	EDX
};

#define EXTENDED 0x80000000U
#define CORE_TYPE_P 0x40000000U
#define CORE_TYPE_E 0x20000000U

static void
vendor_string(enum sim_vendor vendor, uint32_t regs[4])
{
	static const union {
		char text[13];
		uint32_t words[3];
	} names[] = {
		[SIM_INTEL] = { "GenuineIntel" },
		[SIM_AMD] = { "AuthenticAMD" },
		[SIM_HYGON] = { "HygonGenuine" },
		[SIM_OTHER] = { "CentaurHauls" },
	};

	regs[EBX] = names[vendor].words[0];
	regs[EDX] = names[vendor].words[1];
	regs[ECX] = names[vendor].words[2];
}

static void
basic_leaf(const struct sim_cpu *cpu, uint32_t leaf, uint32_t regs[4])
{
	const struct sim_cpuid *id = &cpu->profile->cpuid;

	switch (leaf) {
	case 0:
		regs[EAX] = id->max_leaf;
		vendor_string(cpu->profile->vendor, regs);
		break;
	case 1:
		regs[EAX] = id->signature;
		regs[ECX] = id->leaf_1_ecx;
		break;
	case 6:
		regs[ECX] = id->leaf_6_ecx;
		break;
	case 7:
		regs[EDX] = id->leaf_7_edx;
		break;
	case 0xA:
		regs[EAX] = id->leaf_a_eax;
		regs[EBX] = id->leaf_a_ebx;
		regs[ECX] = id->leaf_a_ecx;
		regs[EDX] = id->leaf_a_edx;
		break;
	case 0x1A: /* H6 */
		if (cpu->profile->p_core_counters != 0)
			regs[EAX] = cpu->id % 2 == 0 ? CORE_TYPE_P :
						       CORE_TYPE_E;
		break;
	default:
		break;
	}
}

static void
extended_leaf(const struct sim_cpuid *id, uint32_t leaf, uint32_t regs[4])
{
	switch (leaf - EXTENDED) {
	case 0:
		regs[EAX] = id->max_extended_leaf;
		break;
	case 1:
		regs[ECX] = id->leaf_80000001_ecx;
		regs[EDX] = id->leaf_80000001_edx;
		break;
	case 7:
		regs[EDX] = id->leaf_80000007_edx;
		break;
	case 0x22:
		regs[EAX] = id->leaf_80000022_eax;
		regs[EBX] = id->leaf_80000022_ebx;
		break;
	default:
		break;
	}
}

void
sim_cpuid(const struct sim_cpu *cpu, uint32_t leaf, uint32_t regs[4])
{
	const struct sim_cpuid *id = &cpu->profile->cpuid;

	regs[EAX] = regs[EBX] = regs[ECX] = regs[EDX] = 0;
	if (leaf <= id->max_leaf)
		basic_leaf(cpu, leaf, regs);
	else if (leaf >= EXTENDED && leaf <= id->max_extended_leaf)
		extended_leaf(id, leaf, regs);
}
