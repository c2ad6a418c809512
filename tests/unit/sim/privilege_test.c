/* RDPMC, the ring filter and halting. */
#include "tests/unit/sim/rig.h"

TEST(h34_user_rdpmc_needs_cr4_pce)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	rig_write(cpu, PMC(0), 77);
	sim_set_ring(cpu, 3);
	ck_assert_uint_eq(rig_try_rdpmc(cpu, 0), SIM_GP);
	cpu->user_rdpmc = true;
	ck_assert_uint_eq(rig_rdpmc(cpu, 0), 77);
}
END_TEST

TEST(h35_intel_rdpmc_indices)
{
	static const uint32_t bad[] = { 4, 8, 64, 0x40000003, 0x40000004,
		0x80000000 };
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	rig_write(cpu, PMC(3), 11);
	rig_write(cpu, FIXED(2), 22);
	ck_assert_uint_eq(rig_rdpmc(cpu, 3), 11);
	ck_assert_uint_eq(rig_rdpmc(cpu, 0x40000002), 22);
	for (size_t i = 0; i < nitems(bad); i++)
		ck_assert_uint_eq(rig_try_rdpmc(cpu, bad[i]), SIM_GP);
}
END_TEST

static const struct {
	uint32_t index, msr;
} amd[] = {
	{ 0, CORE_CTR(0) },
	{ 5, CORE_CTR(5) },
	{ 6, FABRIC_CTR(0) },
	{ 9, FABRIC_CTR(3) },
	{ 10, L3_CTR(0) },
	{ 15, L3_CTR(5) },
	{ 16, FABRIC_CTR(4) },
	{ 27, FABRIC_CTR(15) },
};

TABLE_TEST(h36_amd_rdpmc_indices, nitems(amd))
{
	struct sim_cpu *cpu = rig_boot("zen4", nullptr);

	rig_write(cpu, amd[_i].msr, 33);
	ck_assert_uint_eq(rig_rdpmc(cpu, amd[_i].index), 33);
}
END_TEST

TEST(h36_absent_amd_counter_faults)
{
	ck_assert_uint_eq(rig_try_rdpmc(rig_boot("k8", nullptr), 4), SIM_GP);
	ck_assert_uint_eq(rig_try_rdpmc(rig_boot("k8", nullptr), 6), SIM_GP);
	ck_assert_uint_eq(rig_try_rdpmc(rig_boot("zen2", nullptr), 16), SIM_GP);
	ck_assert_uint_eq(rig_try_rdpmc(rig_boot("zen4", nullptr), 28), SIM_GP);
}
END_TEST

static const struct {
	uint64_t rings, count;
} filters[] = { { 0, 0 }, { OS, 3000 }, { USR, 9000 }, { OS | USR, 12000 } };

TABLE_TEST(h37_os_is_ring_0_and_usr_is_the_rest, nitems(filters))
{
	struct sim_cpu *cpu = rig_boot("zen4", nullptr);

	rig_write(cpu, CORE_CTL(0), EN | filters[_i].rings | AMD_CYCLES);
	for (int ring = 3; ring >= 0; ring--) {
		sim_set_ring(cpu, ring);
		rig_run_ns(cpu, 1000);
	}
	ck_assert_uint_eq(rig_read(cpu, CORE_CTR(0)), filters[_i].count);
}
END_TEST

TEST(h37_skid_puts_a_user_sample_in_the_kernel)
{
	struct sim_cpu *cpu = rig_boot("zen4", "skid: 100ns");

	rig_sample(cpu, 3000);
	rig_write(cpu, CORE_CTL(0), EN | USR | INT | AMD_CYCLES);
	sim_set_ring(cpu, 3);
	rig_run_ns(cpu, 1010);
	sim_set_ring(cpu, 0);
	ck_assert_uint_eq(rig_nmi(cpu), 0);
	rig_run_ns(cpu, 90);
	ck_assert_uint_eq(rig_nmi(cpu), SIM_NMI_PMI);
	ck_assert_uint_eq(rig_read(cpu, CORE_CTR(0)), 30);
}
END_TEST

static struct sim_cpu *
count_cycles(const char *profile)
{
	struct sim_cpu *cpu = rig_boot(profile, nullptr);

	rig_write(cpu, EVTSEL(0), COUNT | INTEL_CYCLES);
	rig_write(cpu, FIXED_CTRL, 0x330);
	rig_write(cpu, GLOBAL_CTRL, 0x600000001);
	return (cpu);
}

TABLE_TEST(h38_cycles_stop_while_halted, 2)
{
	struct sim_cpu *cpu = count_cycles("skylake");

	rig_set_clock(cpu, 1000, 100, 100);
	rig_run_ns(cpu, 1000);
	sim_set_activity(cpu, _i ? SIM_MWAIT : SIM_HALTED);
	ck_assert_uint_eq(sim_next_event_ps(cpu), SIM_NEVER);
	rig_run_ns(cpu, 5000);
	ck_assert_uint_eq(rig_read(cpu, PMC(0)), 1000);
	ck_assert_uint_eq(rig_read(cpu, FIXED(1)), 1000);
	ck_assert_uint_eq(rig_read(cpu, FIXED(2)), 2500);
}
END_TEST

TEST(h38_period_is_a_span_of_busy_time)
{
	struct sim_cpu *cpu = rig_boot("zen4", nullptr);

	rig_set_clock(cpu, 3000, 25, 100);
	rig_sample(cpu, 3000);
	ck_assert_uint_eq(sim_next_event_ps(cpu), 4 * PS_PER_US);
	sim_set_activity(cpu, SIM_RUNNING);
	ck_assert_uint_eq(sim_next_event_ps(cpu), PS_PER_US);
}
END_TEST

TABLE_TEST(h38_throttling_stops_fixed_2_on_skylake_only, 2)
{
	struct sim_cpu *cpu = count_cycles(_i ? "skylake" : "icelake");

	rig_set_clock(cpu, 2000, 100, 50);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, FIXED(1)), 1000);
	ck_assert_uint_eq(rig_read(cpu, FIXED(2)), _i ? 1250 : 2400);
}
END_TEST
