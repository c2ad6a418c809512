/* Errata and quirks.  Skylake starts at 2500 MHz. */
#include "tests/unit/sim/rig.h"

/* Handle NMIs, up to ten, for as long as they come with no time between. */
static unsigned
handle_nmis(struct sim_cpu *cpu, uint32_t counter, uint64_t period)
{
	unsigned n;

	for (n = 0; n < 10 && rig_nmi(cpu) != 0; n++) {
		rig_write(cpu, counter, BIT(48) - period);
		rig_write(cpu, STATUS_CLEAR, rig_read(cpu, STATUS));
		sim_lvtpc_write(cpu, LVT_NMI);
		rig_run_ps(cpu, 0);
	}
	return (n);
}

static const struct {
	const char *settings;
	uint32_t period, nmis;
} periods[] = {
	{ nullptr, 1, 1 },
	{ "min_period: 32", 32, 1 },
	{ "min_period: 32", 31, 10 },
};

TABLE_TEST(h61_short_period_traps_the_handler, nitems(periods))
{
	struct sim_cpu *cpu = rig_boot("skylake", periods[_i].settings);

	rig_sample(cpu, periods[_i].period);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(
	    handle_nmis(cpu, PMC(0), periods[_i].period), periods[_i].nmis);
}
END_TEST

/* A short period that never ran out used to cost a spurious NMI later. */
TEST(h61_replaced_short_period_does_no_harm)
{
	struct sim_cpu *cpu = rig_boot("skylake", "min_period: 32");

	rig_sample(cpu, 1);
	rig_sample(cpu, 1000);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(handle_nmis(cpu, PMC(0), 1000), 1);
}
END_TEST

static struct sim_cpu *
overflow_fixed_2(const char *settings, uint64_t debugctl)
{
	struct sim_cpu *cpu = rig_boot("skylake", settings);

	sim_lvtpc_write(cpu, LVT_NMI);
	rig_write(cpu, DEBUGCTL, debugctl);
	rig_write(cpu, FIXED(2), BIT(48) - 2500);
	rig_write(cpu, FIXED_CTRL, 0xB00);
	rig_write(cpu, GLOBAL_CTRL, BIT(34));
	rig_run_ns(cpu, 1000);
	return (cpu);
}

TABLE_TEST(h62_fixed_2_can_interrupt_twice, 2)
{
	struct sim_cpu *cpu = overflow_fixed_2(
	    _i ? "ref_pmi_repeats: yes" : "ref_pmi_repeats: no", 0);

	ck_assert_uint_eq(handle_nmis(cpu, FIXED(2), 2500), _i ? 2 : 1);
}
END_TEST

/* It used to come back before the reload, and to freeze the counters. */
TEST(h62_status_comes_back_after_the_reload)
{
	struct sim_cpu *cpu = overflow_fixed_2(
	    "ref_pmi_repeats: yes", FREEZE_ON_PMI);

	rig_write(cpu, STATUS_CLEAR, BIT(59) | BIT(34));
	ck_assert_uint_eq(rig_read(cpu, STATUS), 0);
	rig_write(cpu, FIXED(2), BIT(48) - 2500);
	ck_assert_uint_eq(rig_read(cpu, STATUS), BIT(34));
	ck_assert_uint_eq(rig_read(cpu, FIXED(2)), BIT(48) - 2500);
}
END_TEST

static const struct {
	const char *settings;
	bool reload_first;
	unsigned nmi;
} orders[] = {
	{ "early_unmask_nmi: no", false, 0 },
	{ "early_unmask_nmi: yes", false, SIM_NMI_PMI },
	{ "early_unmask_nmi: yes", true, 0 },
};

TABLE_TEST(h63_unmasking_before_the_reload_gives_an_nmi, nitems(orders))
{
	struct sim_cpu *cpu = rig_boot("skylake", orders[_i].settings);

	rig_sample(cpu, 1000);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_nmi(cpu), SIM_NMI_PMI);
	if (orders[_i].reload_first)
		rig_write(cpu, PMC(0), -UINT64_C(1000));
	sim_lvtpc_write(cpu, LVT_NMI);
	ck_assert_uint_eq(rig_nmi(cpu), orders[_i].nmi);
}
END_TEST

TEST(h64_zen4_status_can_hold_reserved_bits)
{
	struct sim_cpu *cpu = rig_boot("zen4", "stray_status: 2^60");

	rig_sample(cpu, 1000);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, V2_STATUS), BIT(60) | 1);
	rig_write(cpu, V2_CLEAR, UINT64_MAX);
	ck_assert_uint_eq(rig_read(cpu, V2_STATUS), BIT(60));
}
END_TEST

TEST(h65_counter_3_needs_forced_aborts)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	ck_assert_uint_eq(rig_cpuid(cpu, 7, EDX), BIT(13));
	rig_write(cpu, EVTSEL(3), COUNT | INTEL_CYCLES);
	rig_run_ns(cpu, 2000);
	rig_write(cpu, FORCE_ABORT, 1);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, PMC(3)), 2500);
	ck_assert_uint_eq(rig_read(cpu, FORCE_ABORT), 1);
	ck_assert_uint_eq(sim_wrmsr(cpu, FORCE_ABORT, 2), SIM_GP);
}
END_TEST

TEST(h65_counter_3_is_free_without_that_microcode)
{
	struct sim_cpu *cpu = rig_boot("icelake", nullptr);

	rig_write(cpu, EVTSEL(3), COUNT | INTEL_CYCLES);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, PMC(3)), 2400);
	ck_assert_uint_eq(rig_try_read(cpu, FORCE_ABORT), SIM_GP);
}
END_TEST

TABLE_TEST(h66_firmware_can_leave_a_counter_running, 2)
{
	struct sim_cpu *cpu = rig_boot(
	    _i ? "zen4" : "skylake", "firmware_counters: 0x2");

	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, _i ? CORE_CTL(1) : EVTSEL(1)) & EN, EN);
	ck_assert_uint_eq(rig_rdpmc(cpu, 1), _i ? 3000 : 2500);
	ck_assert_uint_eq(rig_rdpmc(cpu, 0), 0);
}
END_TEST

TEST(h67_dead_counters_accept_writes_and_read_zero)
{
	struct sim_cpu *cpu = rig_boot("guest-bhyve", nullptr);

	rig_sample(cpu, 1000);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, LEGACY_CTL(0)), 0);
	ck_assert_uint_eq(rig_read(cpu, LEGACY_CTR(0)), 0);
	ck_assert_uint_eq(rig_nmi(cpu), 0);
}
END_TEST
