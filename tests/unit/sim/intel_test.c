/* Intel's counters and select registers.  Skylake starts at 2500 MHz. */
#include "tests/unit/sim/rig.h"

TEST(h11_msrs_fault_outside_ring_0)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	sim_set_ring(cpu, 3);
	ck_assert_uint_eq(rig_try_read(cpu, PMC(0)), SIM_GP);
	ck_assert_uint_eq(sim_wrmsr(cpu, PMC(0), 1), SIM_GP);
	sim_set_ring(cpu, 0);
	ck_assert_uint_eq(rig_read(cpu, PMC(0)), 0);
}
END_TEST

static const struct {
	const char *profile, *settings;
	uint32_t msr;
	enum sim_result result;
} absent[] = {
	{ "skylake", nullptr, PMC(4), SIM_GP },
	{ "skylake", nullptr, EVTSEL(4), SIM_GP },
	{ "skylake", nullptr, A_PMC(4), SIM_GP },
	{ "skylake", nullptr, FIXED(3), SIM_GP },
	{ "skylake", nullptr, LEGACY_CTL(0), SIM_GP },
	{ "skylake", nullptr, HWCR, SIM_GP },
	{ "skylake", nullptr, MPERF_COPY, SIM_GP },
	{ "icelake", nullptr, PMC(8), SIM_GP },
	{ "icelake", nullptr, FIXED(4), SIM_GP },
	{ "core2", nullptr, STATUS_SET, SIM_GP },
	{ "core2", "leaf_a_eax: 0x07280201", GLOBAL_CTRL, SIM_GP },
	{ "core2", "leaf_a_eax: 0x07280201", FIXED(0), SIM_GP },
	{ "core2", "vendor: other", PMC(0), SIM_GP },
	{ "guest-nopmu", nullptr, PMC(0), SIM_GP },
	{ "zen2", nullptr, EVTSEL(0), SIM_GP },
	{ "zen2", nullptr, CORE_CTL(6), SIM_GP },
	/* 0xCE is a real register, and used to fault as counter 13. */
	{ "skylake", nullptr, 0xCE, SIM_UNMODELLED },
	{ "zen2", nullptr, 0xC0010064, SIM_UNMODELLED },
};

TABLE_TEST(h11_absent_registers_never_read_as_zero, nitems(absent))
{
	struct sim_cpu *cpu = rig_boot(absent[_i].profile, absent[_i].settings);

	ck_assert_uint_eq(rig_try_read(cpu, absent[_i].msr), absent[_i].result);
	ck_assert_uint_eq(sim_wrmsr(cpu, absent[_i].msr, 0), absent[_i].result);
}
END_TEST

TEST(h12_select_keeps_32_bits_and_faults_on_more)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	rig_write(cpu, EVTSEL(1), 0xFFFFFFFF);
	for (int bit = 32; bit < 64; bit++)
		ck_assert_uint_eq(sim_wrmsr(cpu, EVTSEL(1), BIT(bit)), SIM_GP);
	ck_assert_uint_eq(rig_read(cpu, EVTSEL(1)), 0xFFFFFFFF);
}
END_TEST

TEST(h12_any_thread_needs_version_3)
{
	struct sim_cpu *v2 = rig_boot("core2", nullptr);
	struct sim_cpu *v3 = rig_boot("core2", "leaf_a_eax: 0x07280203");

	ck_assert_uint_eq(sim_wrmsr(v2, EVTSEL(0), BIT(21)), SIM_GP);
	ck_assert_uint_eq(sim_wrmsr(v3, EVTSEL(0), BIT(21)), SIM_OK);
	ck_assert_uint_eq(sim_wrmsr(v2, FIXED_CTRL, 0x4), SIM_GP);
	ck_assert_uint_eq(sim_wrmsr(v3, FIXED_CTRL, 0x4), SIM_OK);
}
END_TEST

struct count {
	uint64_t select, in_10000_cycles;
};

static uint64_t
count_10000_cycles(uint64_t select)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	rig_write(cpu, EVTSEL(0), select);
	rig_run_ns(cpu, 4000);
	return (rig_read(cpu, PMC(0)));
}

static const struct count events[] = {
	{ COUNT | 0x003C, 10000 },
	{ COUNT | 0x00C0, 12500 },
	{ COUNT | 0x00C4, 2000 },
	{ COUNT | 0x00C5, 40 },
	{ COUNT | 0x4F2E, 200 },
	{ COUNT | 0x412E, 20 },
	{ COUNT | 0x01A4, 50000 },
	{ COUNT | 0x01D1, 100 },
	{ OS | USR | 0x003C, 0 },
};

TABLE_TEST(h12_select_chooses_the_event, nitems(events))
{
	ck_assert_uint_eq(
	    count_10000_cycles(events[_i].select), events[_i].in_10000_cycles);
}
END_TEST

/* Instructions retire 1, 1, 1, 2 to the cycle; a branch, every fifth cycle. */
static const struct count masks[] = {
	{ INSTRUCTIONS | INV, 12500 },
	{ INSTRUCTIONS | CMASK(1), 10000 },
	{ INSTRUCTIONS | CMASK(2), 2500 },
	{ INSTRUCTIONS | CMASK(3), 0 },
	{ INSTRUCTIONS | CMASK(1) | INV, 0 },
	{ INSTRUCTIONS | CMASK(2) | INV, 7500 },
	{ INSTRUCTIONS | CMASK(3) | INV, 10000 },
	{ INSTRUCTIONS | CMASK(1) | EDGE, 0 },
	{ INSTRUCTIONS | CMASK(2) | EDGE, 2500 },
	{ 0xC4 | CMASK(1) | INV, 8000 },
	{ 0xC4 | CMASK(1) | INV | EDGE, 2000 },
	/* A mask used to turn the 25 MHz crystal into the TSC. */
	{ 0x013C | CMASK(1), 100 },
};

TABLE_TEST(h13_counter_mask_counts_cycles, nitems(masks))
{
	ck_assert_uint_eq(count_10000_cycles(COUNT | masks[_i].select),
	    masks[_i].in_10000_cycles);
}
END_TEST

static const struct {
	const char *profile;
	uint64_t written, read;
} narrow[] = {
	{ "skylake", 0x7FFFFFFF, 0x7FFFFFFF },
	{ "skylake", 0x80000000, 0xFFFF80000000 },
	{ "skylake", BIT(48) - 3000000000, 0x4D2FA200 },
	{ "skylake", 0xABCDEF0100000005, 5 },
	{ "core2", 0x80000000, 0xFF80000000 },
};

TABLE_TEST(h14_legacy_write_extends_bit_31, nitems(narrow))
{
	struct sim_cpu *cpu = rig_boot(narrow[_i].profile, nullptr);

	rig_write(cpu, PMC(1), narrow[_i].written);
	ck_assert_uint_eq(rig_read(cpu, PMC(1)), narrow[_i].read);
}
END_TEST

TEST(h15_alias_takes_the_full_width_and_no_more)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	rig_write(cpu, A_PMC(1), 0x923480000000);
	ck_assert_uint_eq(sim_wrmsr(cpu, A_PMC(1), BIT(48)), SIM_GP);
	ck_assert_uint_eq(sim_wrmsr(cpu, A_PMC(1), -UINT64_C(1000)), SIM_GP);
	ck_assert_uint_eq(rig_read(cpu, A_PMC(1)), 0x923480000000);
	ck_assert_uint_eq(rig_read(cpu, PMC(1)), 0x923480000000);
}
END_TEST

TABLE_TEST(h16_high_bits_of_a_fixed_counter_fault_or_vanish, 2)
{
	struct sim_cpu *cpu = rig_boot("skylake",
	    _i ? "fixed_high_bits_fault: yes" : "fixed_high_bits_fault: no");

	rig_write(cpu, FIXED(1), 0x80000000);
	ck_assert_uint_eq(
	    sim_wrmsr(cpu, FIXED(1), BIT(48) + 7), _i ? SIM_GP : SIM_OK);
	ck_assert_uint_eq(rig_read(cpu, FIXED(1)), _i ? 0x80000000 : 7);
}
END_TEST

TEST(h17_counter_wraps_and_keeps_counting)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	rig_sample(cpu, 1000);
	rig_run_ps(cpu, 399999);
	ck_assert_uint_eq(rig_read(cpu, PMC(0)), BIT(48) - 1);
	rig_run_ps(cpu, 1);
	ck_assert_uint_eq(rig_read(cpu, PMC(0)), 0);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, PMC(0)), 2500);
}
END_TEST

/* An hour at 2667 MHz is eight times round a 40-bit counter. */
TEST(h17_counter_wraps_many_times_in_one_step)
{
	struct sim_cpu *cpu = rig_boot("core2", nullptr);

	rig_write(cpu, EVTSEL(0), COUNT | INTEL_CYCLES);
	rig_run_ps(cpu, 3600 * PS_PER_S);
	ck_assert_uint_eq(rig_read(cpu, PMC(0)), 9601200000000 - 8 * BIT(40));
}
END_TEST

static unsigned loads_while_running;

static void
note_load(const struct sim_cpu *cpu, int counter)
{
	loads_while_running += (sim_counters_enabled(cpu) >> counter) & 1;
}

TEST(h18_write_to_a_running_counter_takes_effect)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	cpu->machine->on_load = note_load;
	rig_write(cpu, PMC(0), 1);
	rig_write(cpu, EVTSEL(0), COUNT | INTEL_CYCLES);
	rig_run_ns(cpu, 1000);
	rig_write(cpu, PMC(0), 7);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, PMC(0)), 2507);
	ck_assert_uint_eq(loads_while_running, 1);
}
END_TEST

TEST(h19_only_fixed_2_ignores_the_frequency)
{
	struct sim_cpu *cpu = rig_boot("icelake", nullptr);

	rig_write(cpu, FIXED_CTRL, 0x3333);
	rig_write(cpu, GLOBAL_CTRL, 0xF00000000);
	rig_set_clock(cpu, 800, 100, 100);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, FIXED(0)), 1000);
	ck_assert_uint_eq(rig_read(cpu, FIXED(1)), 800);
	ck_assert_uint_eq(rig_read(cpu, FIXED(2)), 2400);
	ck_assert_uint_eq(rig_read(cpu, FIXED(3)), 4000);
}
END_TEST

static const struct {
	const char *profile;
	uint64_t per_ms;
} buses[] = {
	{ "core2", 333375 },
	{ "skylake", 25000 },
	{ "icelake", 25000 },
	{ "alderlake", 3187200 },
};

TABLE_TEST(h20_programmable_reference_cycles_differ_by_part, nitems(buses))
{
	struct sim_cpu *cpu = rig_boot(buses[_i].profile, nullptr);

	rig_write(cpu, EVTSEL(0), COUNT | 0x013C);
	rig_set_clock(cpu, 2000, 100, 100);
	rig_run_ps(cpu, PS_PER_MS);
	ck_assert_uint_eq(rig_read(cpu, PMC(0)), buses[_i].per_ms);
}
END_TEST
