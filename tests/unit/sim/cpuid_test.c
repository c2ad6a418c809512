/* What CPUID announces, and that the registers agree with it. */
#include "tests/unit/sim/rig.h"

/* How many registers in a row can be read. */
static unsigned
readable(struct sim_cpu *cpu, uint32_t first, uint32_t stride)
{
	unsigned n = 0;

	while (rig_try_read(cpu, first + n * stride) == SIM_OK)
		n++;
	return (n);
}

static const struct {
	const char *profile, *vendor;
	uint32_t signature;
	bool aperf;
} parts[] = {
	{ "k8", "AuthenticAMD", 0x00000F5A, false },
	{ "zen2", "AuthenticAMD", 0x00830F10, true },
	{ "zen4", "AuthenticAMD", 0x00A10F11, true },
	{ "hygon", "HygonGenuine", 0x00900F02, true },
	{ "core2", "GenuineIntel", 0x000006FB, true },
	{ "skylake", "GenuineIntel", 0x00050654, true },
	{ "icelake", "GenuineIntel", 0x000606A6, true },
	{ "alderlake", "GenuineIntel", 0x00090672, true },
	{ "guest-kvm", "GenuineIntel", 0x00050654, false },
};

TABLE_TEST(leaves_0_and_1_name_the_part, nitems(parts))
{
	struct sim_cpu *cpu = rig_boot(parts[_i].profile, nullptr);
	uint32_t name[] = { rig_cpuid(cpu, 0, EBX), rig_cpuid(cpu, 0, EDX),
		rig_cpuid(cpu, 0, ECX) };

	ck_assert_mem_eq(name, parts[_i].vendor, sizeof(name));
	ck_assert_uint_eq(rig_cpuid(cpu, 1, EAX), parts[_i].signature);
}
END_TEST

TABLE_TEST(h1_leaf_6_announces_aperf_and_mperf, nitems(parts))
{
	struct sim_cpu *cpu = rig_boot(parts[_i].profile, nullptr);

	ck_assert_uint_eq(rig_cpuid(cpu, 6, ECX) & 1, parts[_i].aperf);
	ck_assert_uint_eq(
	    rig_try_read(cpu, APERF), parts[_i].aperf ? SIM_OK : SIM_GP);
	ck_assert_uint_eq(
	    rig_try_read(cpu, MPERF), parts[_i].aperf ? SIM_OK : SIM_GP);
}
END_TEST

static const struct {
	const char *profile;
	uint32_t eax, ecx, edx;
	unsigned gp, fixed, width;
} intel[] = {
	{ "core2", 0x07280202, 0, 0x0503, 2, 3, 40 },
	{ "skylake", 0x07300404, 0, 0x0603, 4, 3, 48 },
	{ "icelake", 0x08300805, 0xF, 0x8604, 8, 4, 48 },
	{ "guest-kvm", 0x07300402, 0, 0x0603, 4, 3, 48 },
};

TABLE_TEST(h2_leaf_a_describes_the_programmable_counters, nitems(intel))
{
	struct sim_cpu *cpu = rig_boot(intel[_i].profile, nullptr);

	ck_assert_uint_eq(rig_cpuid(cpu, 0xA, EAX), intel[_i].eax);
	ck_assert_uint_eq(rig_cpuid(cpu, 0xA, EBX), 0);
	ck_assert_uint_eq(readable(cpu, PMC(0), 1), intel[_i].gp);
	ck_assert_uint_eq(readable(cpu, EVTSEL(0), 1), intel[_i].gp);
	rig_write(cpu, PMC(0), UINT64_MAX);
	ck_assert_uint_eq(rig_read(cpu, PMC(0)), BIT(intel[_i].width) - 1);
}
END_TEST

TABLE_TEST(h3_leaf_a_describes_the_fixed_counters, nitems(intel))
{
	struct sim_cpu *cpu = rig_boot(
	    intel[_i].profile, "fixed_high_bits_fault: no");

	ck_assert_uint_eq(rig_cpuid(cpu, 0xA, ECX), intel[_i].ecx);
	ck_assert_uint_eq(rig_cpuid(cpu, 0xA, EDX), intel[_i].edx);
	ck_assert_uint_eq(readable(cpu, FIXED(0), 1), intel[_i].fixed);
	rig_write(cpu, FIXED(0), UINT64_MAX);
	ck_assert_uint_eq(rig_read(cpu, FIXED(0)), BIT(intel[_i].width) - 1);
}
END_TEST

/* A counter that only the bitmap listed used to fault. */
TEST(h3_version_5_lists_fixed_counters_in_a_bitmap)
{
	struct sim_cpu *cpu = rig_boot(
	    "icelake", "leaf_a_edx: 0x8602, leaf_a_ecx: 0xB");

	ck_assert_uint_eq(rig_try_read(cpu, FIXED(1)), SIM_OK);
	ck_assert_uint_eq(rig_try_read(cpu, FIXED(2)), SIM_GP);
	ck_assert_uint_eq(rig_try_read(cpu, FIXED(3)), SIM_OK);
}
END_TEST

TEST(h3_leaf_a_is_empty_on_amd)
{
	struct sim_cpu *cpu = rig_boot("zen4", nullptr);

	for (enum cpuid_register reg = EAX; reg <= EDX; reg++)
		ck_assert_uint_eq(rig_cpuid(cpu, 0xA, reg), 0);
}
END_TEST

TEST(h4_early_core2_has_fixed_counters_that_it_does_not_list)
{
	struct sim_cpu *cpu = rig_boot("core2-early", nullptr);

	ck_assert_uint_eq(rig_cpuid(cpu, 0xA, EDX), 0);
	ck_assert_uint_eq(readable(cpu, FIXED(0), 1), 3);
	rig_write(cpu, FIXED(2), BIT(40) - 1);
	ck_assert_uint_eq(sim_wrmsr(cpu, FIXED(2), BIT(40)), SIM_GP);
}
END_TEST

TEST(h5_skylake_has_eight_counters_without_hyper_threading)
{
	ck_assert_uint_eq(readable(rig_boot("skylake", nullptr), PMC(0), 1), 4);
	ck_assert_uint_eq(
	    readable(rig_boot("skylake", "leaf_a_eax: 0x07300804"), PMC(0), 1),
	    8);
}
END_TEST

TEST(h6_p_cores_have_more_counters_than_they_list)
{
	struct sim_cpu *p = rig_boot("alderlake", nullptr), *e = p + 1;

	ck_assert_uint_eq(rig_cpuid(p, 0xA, EAX), 0x07300605);
	ck_assert_uint_eq(rig_cpuid(e, 0xA, EAX), 0x07300605);
	ck_assert_uint_eq(rig_cpuid(p, 0x1A, EAX) >> 24, 0x40);
	ck_assert_uint_eq(rig_cpuid(e, 0x1A, EAX) >> 24, 0x20);
	ck_assert_uint_eq(readable(p, PMC(0), 1), 8);
	ck_assert_uint_eq(readable(p, FIXED(0), 1), 4);
	ck_assert_uint_eq(readable(e, PMC(0), 1), 6);
	ck_assert_uint_eq(readable(e, FIXED(0), 1), 3);
}
END_TEST

TEST(h7_capabilities_announce_full_width_writes)
{
	struct sim_cpu *old = rig_boot("core2", nullptr);
	struct sim_cpu *new = rig_boot("skylake", nullptr);

	ck_assert_uint_eq(rig_cpuid(new, 1, ECX) & BIT(15), BIT(15));
	ck_assert_uint_eq(rig_read(new, CAPABILITIES), BIT(13));
	ck_assert_uint_eq(readable(new, A_PMC(0), 1), 4);
	ck_assert_uint_eq(sim_wrmsr(new, CAPABILITIES, 0), SIM_GP);
	ck_assert_uint_eq(rig_read(old, CAPABILITIES), 0);
	ck_assert_uint_eq(rig_try_read(old, A_PMC(0)), SIM_GP);
	ck_assert_uint_eq(
	    rig_try_read(rig_boot("core2", "leaf_1_ecx: 0"), CAPABILITIES),
	    SIM_GP);
}
END_TEST

static const struct {
	const char *settings;
	unsigned core, fabric, l3;
} extensions[] = {
	{ "leaf_80000001_ecx: 0", 0, 0, 0 },
	{ "leaf_80000001_ecx: 2^23", 6, 0, 0 },
	{ "leaf_80000001_ecx: 2^24", 0, 4, 0 },
	{ "leaf_80000001_ecx: 2^28", 0, 0, 6 },
	{ nullptr, 6, 4, 6 },
};

TABLE_TEST(
    h8_amd_flags_announce_all_but_the_legacy_counters, nitems(extensions))
{
	struct sim_cpu *cpu = rig_boot("zen2", extensions[_i].settings);
	uint32_t ecx = rig_cpuid(cpu, 0x80000001, ECX);

	ck_assert_uint_eq((ecx & BIT(23)) != 0, extensions[_i].core != 0);
	ck_assert_uint_eq((ecx & BIT(24)) != 0, extensions[_i].fabric != 0);
	ck_assert_uint_eq((ecx & BIT(28)) != 0, extensions[_i].l3 != 0);
	ck_assert_uint_eq(readable(cpu, LEGACY_CTR(0), 1), 4);
	ck_assert_uint_eq(readable(cpu, CORE_CTR(0), 2), extensions[_i].core);
	ck_assert_uint_eq(
	    readable(cpu, FABRIC_CTR(0), 2), extensions[_i].fabric);
	ck_assert_uint_eq(readable(cpu, L3_CTR(0), 2), extensions[_i].l3);
}
END_TEST

TEST(h9_invariant_tsc_ignores_frequency_halt_and_throttling)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	ck_assert_uint_eq(rig_cpuid(cpu, 0x80000007, EDX), BIT(8));
	rig_set_clock(cpu, 1000, 30, 50);
	rig_run_ns(cpu, 1000);
	sim_set_activity(cpu, SIM_HALTED);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(sim_rdtsc(cpu), 5000);
	ck_assert_uint_eq(rig_read(cpu, TSC), 5000);
}
END_TEST

TEST(h9_k8_tsc_follows_the_core)
{
	struct sim_cpu *cpu = rig_boot("k8", nullptr);

	ck_assert_uint_eq(rig_cpuid(cpu, 0x80000007, EDX) & BIT(8), 0);
	rig_run_ns(cpu, 1000);
	rig_set_clock(cpu, 1000, 100, 100);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(sim_rdtsc(cpu), 2200 + 1000);
}
END_TEST

TEST(h10_leaf_80000022_announces_perfmon_v2)
{
	struct sim_cpu *zen2 = rig_boot("zen2", nullptr);
	struct sim_cpu *zen4 = rig_boot("zen4", nullptr);

	ck_assert_uint_eq(rig_cpuid(zen4, 0x80000022, EAX), 7);
	ck_assert_uint_eq(rig_cpuid(zen4, 0x80000022, EBX), 0x44106);
	ck_assert_uint_eq(readable(zen4, V2_STATUS, 1), 4);
	ck_assert_uint_eq(readable(zen4, FABRIC_CTR(0), 2), 16);
	ck_assert_uint_eq(rig_cpuid(zen2, 0x80000000, EAX), 0x80000020);
	ck_assert_uint_eq(rig_try_read(zen2, V2_STATUS), SIM_GP);
	ck_assert_uint_eq(sim_wrmsr(zen2, V2_CTRL, 0), SIM_GP);
}
END_TEST

TEST(leaves_past_the_highest_are_zero)
{
	struct sim_cpu *cpu = rig_boot(
	    "zen4", "max_leaf: 5, max_extended_leaf: 0x80000021");

	ck_assert_uint_eq(rig_cpuid(cpu, 6, ECX), 0);
	ck_assert_uint_eq(rig_cpuid(cpu, 0x80000022, EAX), 0);
}
END_TEST
