/* The mix of events.  Zen 2 starts at 2250 MHz, Skylake at 2500. */
#include "tests/unit/sim/rig.h"

TEST(a_running_counter_follows_a_change_of_mix)
{
	static const uint32_t dense[SIM_NEVENTS] = {
		[SIM_EV_CYCLES] = 1000,
		[SIM_EV_INSTRUCTIONS] = 3000,
	};
	struct sim_cpu *cpu = rig_boot("zen2", nullptr);

	rig_write(cpu, CORE_CTL(0), COUNT | INSTRUCTIONS);
	rig_run_ns(cpu, 4000); /* 9000 cycles at 1.25 */
	sim_set_mix(cpu, dense);
	rig_run_ns(cpu, 2000); /* 4500 at 3 */
	ck_assert_uint_eq(rig_read(cpu, CORE_CTR(0)), 11250 + 13500);
	ck_assert_uint_eq(sim_events(cpu, SIM_EV_INSTRUCTIONS), 11250 + 13500);
	ck_assert_uint_eq(sim_events(cpu, SIM_EV_CYCLES), 13500);
	ck_assert_uint_eq(sim_events(cpu, SIM_EV_BRANCHES), 1800);
}
END_TEST

TEST(a_change_of_mix_moves_the_next_overflow)
{
	static const uint32_t sparse[SIM_NEVENTS] = {
		[SIM_EV_INSTRUCTIONS] = 100
	};
	struct sim_cpu *cpu = rig_boot("zen2", nullptr);

	rig_write(cpu, CORE_CTR(0), -UINT64_C(225));
	rig_write(cpu, CORE_CTL(0), COUNT | INSTRUCTIONS);
	ck_assert_uint_eq(sim_next_event_ps(cpu), 80 * PS_PER_NS);
	sim_set_mix(cpu, sparse);
	ck_assert_uint_eq(sim_next_event_ps(cpu), 1000 * PS_PER_NS);
}
END_TEST

TEST(reference_and_bus_cycles_ignore_the_clock)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	rig_set_clock(cpu, 1000, 100, 100);
	rig_run_ns(cpu, 4000);
	ck_assert_uint_eq(sim_events(cpu, SIM_EV_CYCLES), 4000);
	ck_assert_uint_eq(sim_events(cpu, SIM_EV_REF_CYCLES), 10000);
	ck_assert_uint_eq(sim_events(cpu, SIM_EV_BUS_CYCLES), 100);
}
END_TEST
