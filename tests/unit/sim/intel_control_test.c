/* Intel's global registers.  Skylake and its guest start at 2500 MHz. */
#include "tests/unit/sim/rig.h"

static const struct {
	uint64_t field, count;
} fields[] = { { 0x0, 0 }, { 0x1, 2500 }, { 0x2, 5000 }, { 0x3, 7500 },
	{ 0xC, 0 } };

TABLE_TEST(h21_fixed_control_chooses_the_rings, nitems(fields))
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	rig_write(cpu, GLOBAL_CTRL, 0x700000000);
	rig_write(cpu, FIXED_CTRL, fields[_i].field << 4);
	rig_run_ns(cpu, 1000);
	sim_set_ring(cpu, 3);
	rig_run_ns(cpu, 2000);
	sim_set_ring(cpu, 0);
	ck_assert_uint_eq(rig_read(cpu, FIXED(1)), fields[_i].count);
	ck_assert_uint_eq(rig_read(cpu, FIXED(0)), 0);
	ck_assert_uint_eq(rig_read(cpu, FIXED_CTRL), fields[_i].field << 4);
}
END_TEST

TABLE_TEST(h21_fixed_control_asks_for_the_interrupt, 2)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	sim_lvtpc_write(cpu, LVT_NMI);
	rig_write(cpu, FIXED(1), BIT(48) - 2500);
	rig_write(cpu, GLOBAL_CTRL, BIT(33));
	rig_write(cpu, FIXED_CTRL, _i ? 0xB0 : 0x30);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, STATUS), BIT(33));
	ck_assert_uint_eq(rig_nmi(cpu), _i ? SIM_NMI_PMI : 0);
}
END_TEST

TEST(h21_field_of_an_absent_counter_faults)
{
	ck_assert_uint_eq(
	    sim_wrmsr(rig_boot("skylake", nullptr), FIXED_CTRL, 0x1000),
	    SIM_GP);
	ck_assert_uint_eq(
	    sim_wrmsr(rig_boot("icelake", nullptr), FIXED_CTRL, 0x1000),
	    SIM_OK);
}
END_TEST

TEST(h22_counter_needs_both_enables)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	ck_assert_uint_eq(rig_read(cpu, GLOBAL_CTRL), 0xF);
	rig_write(cpu, EVTSEL(0), COUNT | INTEL_CYCLES);
	rig_write(cpu, FIXED_CTRL, 0x30);
	rig_run_ns(cpu, 1000);
	rig_write(cpu, GLOBAL_CTRL, BIT(33));
	rig_run_ns(cpu, 2000);
	ck_assert_uint_eq(rig_read(cpu, PMC(0)), 2500);
	ck_assert_uint_eq(rig_read(cpu, FIXED(1)), 5000);
	ck_assert_uint_eq(sim_wrmsr(cpu, GLOBAL_CTRL, BIT(4)), SIM_GP);
	ck_assert_uint_eq(sim_wrmsr(cpu, GLOBAL_CTRL, BIT(35)), SIM_GP);
}
END_TEST

TEST(h22_version_1_needs_only_its_own_enable)
{
	struct sim_cpu *cpu = rig_boot("core2", "leaf_a_eax: 0x07280201");

	rig_write(cpu, EVTSEL(1), COUNT | INTEL_CYCLES);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, PMC(1)), 2667);
	ck_assert_uint_eq(sim_wrmsr(cpu, DEBUGCTL, FREEZE_ON_PMI), SIM_GP);
}
END_TEST

TEST(h23_status_stays_until_it_is_cleared)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	rig_write(cpu, PMC(1), UINT64_MAX);
	rig_write(cpu, EVTSEL(1), COUNT | INTEL_CYCLES);
	rig_run_ns(cpu, 1);
	rig_write(cpu, EVTSEL(1), 0);
	rig_write(cpu, PMC(1), 5);
	rig_write(cpu, STATUS_CLEAR, BIT(0));
	ck_assert_uint_eq(sim_wrmsr(cpu, STATUS, 0), SIM_GP);
	ck_assert_uint_eq(
	    sim_wrmsr(cpu, STATUS_CLEAR, BIT(4) | BIT(1)), SIM_GP);
	ck_assert_uint_eq(rig_read(cpu, STATUS), BIT(1));
	rig_write(cpu, STATUS_CLEAR, BIT(1));
	ck_assert_uint_eq(rig_read(cpu, STATUS), 0);
}
END_TEST

TEST(h24_status_can_be_set_with_no_overflow)
{
	struct sim_cpu *cpu = rig_boot("skylake", "stray_status: 2^63");

	ck_assert_uint_eq(rig_read(cpu, STATUS), BIT(63));
	rig_write(cpu, STATUS_CLEAR, BIT(63));
	rig_write(cpu, STATUS_SET, BIT(62) | BIT(59) | BIT(34) | BIT(2));
	ck_assert_uint_eq(
	    rig_read(cpu, STATUS), BIT(62) | BIT(59) | BIT(34) | BIT(2));
	ck_assert_uint_eq(sim_wrmsr(cpu, STATUS_CLEAR, BIT(48)), SIM_GP);
	ck_assert_uint_eq(
	    sim_wrmsr(rig_boot("icelake", nullptr), STATUS_CLEAR, BIT(48)),
	    SIM_OK);
	ck_assert_uint_eq(
	    sim_wrmsr(rig_boot("core2", nullptr), STATUS_CLEAR, BIT(59)),
	    SIM_GP);
}
END_TEST

/* Counter 0 overflows after 1000 cycles of 2500; counter 1 looks on. */
static struct sim_cpu *
overflow_with_freeze(const char *profile)
{
	struct sim_cpu *cpu = rig_boot(profile, "skid: 100ns");

	rig_write(cpu, DEBUGCTL, FREEZE_ON_PMI);
	ck_assert_uint_eq(rig_read(cpu, DEBUGCTL), FREEZE_ON_PMI);
	rig_write(cpu, EVTSEL(1), COUNT | INTEL_CYCLES);
	rig_sample(cpu, 1000);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_nmi(cpu), SIM_NMI_PMI);
	ck_assert_uint_eq(rig_read(cpu, PMC(0)), 0);
	ck_assert_uint_eq(rig_read(cpu, PMC(1)), 1000);
	return (cpu);
}

TEST(h25_old_freeze_zeroes_the_global_control)
{
	struct sim_cpu *cpu = overflow_with_freeze("guest-kvm");

	ck_assert_uint_eq(rig_read(cpu, GLOBAL_CTRL), 0);
	ck_assert_uint_eq(rig_read(cpu, STATUS), BIT(0));
	rig_write(cpu, GLOBAL_CTRL, 0x3);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, PMC(1)), 3500);
}
END_TEST

TEST(h25_overflow_with_no_interrupt_freezes_nothing)
{
	struct sim_cpu *cpu = rig_boot("guest-kvm", nullptr);

	rig_write(cpu, DEBUGCTL, FREEZE_ON_PMI);
	rig_write(cpu, PMC(0), -UINT64_C(1000));
	rig_write(cpu, EVTSEL(0), COUNT | INTEL_CYCLES);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, PMC(0)), 1500);
}
END_TEST

TEST(h26_new_freeze_holds_until_bit_59_is_cleared)
{
	struct sim_cpu *cpu = overflow_with_freeze("skylake");

	ck_assert_uint_eq(rig_read(cpu, GLOBAL_CTRL), 0xF);
	ck_assert_uint_eq(rig_read(cpu, STATUS), BIT(59) | BIT(0));
	rig_write(cpu, STATUS_CLEAR, BIT(0));
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, PMC(1)), 1000);
	rig_write(cpu, STATUS_CLEAR, BIT(59));
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, PMC(1)), 3500);
}
END_TEST

TEST(h26_counters_that_wrap_together_both_show)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	rig_write(cpu, DEBUGCTL, FREEZE_ON_PMI);
	rig_sample(cpu, 1000);
	rig_write(cpu, PMC(1), -UINT64_C(1000));
	rig_write(cpu, EVTSEL(1), COUNT | INTEL_CYCLES);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, STATUS), BIT(59) | BIT(1) | BIT(0));
}
END_TEST
