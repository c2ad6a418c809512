/* APERF and MPERF.  The TSC: Skylake 2500 MHz, Zen 2 2250, Zen 4 3000. */
#include "tests/unit/sim/rig.h"

static const struct {
	uint32_t mhz, busy_percent;
	uint64_t aperf, mperf;
} loads[] = {
	{ 2500, 100, 2500, 2500 },
	{ 1000, 100, 1000, 2500 },
	{ 3800, 100, 3800, 2500 },
	{ 1000, 20, 200, 500 },
	{ 3800, 0, 0, 0 },
};

TABLE_TEST(h49_ratio_is_the_busy_frequency, nitems(loads))
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	rig_set_clock(cpu, loads[_i].mhz, loads[_i].busy_percent, 100);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, APERF), loads[_i].aperf);
	ck_assert_uint_eq(rig_read(cpu, MPERF), loads[_i].mperf);
	ck_assert_uint_eq(rig_read(cpu + 1, APERF), 0);
}
END_TEST

TEST(h50_mperf_can_differ_from_the_tsc)
{
	struct sim_cpu *cpu = rig_boot("skylake", "mperf_mhz: 2494");

	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, MPERF), 2494);
	ck_assert_uint_eq(sim_rdtsc(cpu), 2500);
}
END_TEST

TEST(h50_pair_can_count_once_in_1024_clocks)
{
	struct sim_cpu *cpu = rig_boot("skylake", "aperf_granule: 1024");

	rig_set_clock(cpu, 1000, 100, 100);
	rig_run_ns(cpu, 10239);
	ck_assert_uint_eq(rig_read(cpu, APERF), 9);
	ck_assert_uint_eq(rig_read(cpu, MPERF), 24);
	rig_run_ns(cpu, 1);
	ck_assert_uint_eq(rig_read(cpu, APERF), 10);
	ck_assert_uint_eq(rig_read(cpu, MPERF), 25);
}
END_TEST

/* A write used to lose its top ten bits. */
TEST(h50_coarse_pair_is_still_64_bits_wide)
{
	struct sim_cpu *cpu = rig_boot("skylake", "aperf_granule: 1024");

	rig_set_clock(cpu, 1000, 100, 100);
	rig_run_ns(cpu, 48);
	rig_write(cpu, APERF, UINT64_MAX - 1);
	ck_assert_uint_eq(rig_read(cpu, APERF), UINT64_MAX - 1);
	ck_assert_uint_eq(sim_next_event_ps(cpu), 2048 * PS_PER_NS);
}
END_TEST

TABLE_TEST(h51_hwcr_makes_the_pair_count_in_mwait, 2)
{
	struct sim_cpu *cpu = rig_boot("zen4", nullptr);

	ck_assert_uint_eq(rig_read(cpu, HWCR), BIT(24));
	rig_write(cpu, HWCR, _i ? BIT(24) | BIT(26) : BIT(24));
	rig_set_clock(cpu, 1500, 100, 100);
	sim_set_activity(cpu, SIM_MWAIT);
	rig_run_ns(cpu, 1000);
	sim_set_activity(cpu, SIM_HALTED);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, APERF), _i ? 1500 : 0);
	ck_assert_uint_eq(rig_read(cpu, MPERF), _i ? 3000 : 0);
}
END_TEST

TEST(h52_duty_cycling_stops_aperf_only)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	rig_set_clock(cpu, 1000, 100, 25);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, APERF), 250);
	ck_assert_uint_eq(rig_read(cpu, MPERF), 2500);
}
END_TEST

TABLE_TEST(h53_intel_restarts_both_when_either_wraps, 2)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	rig_write(cpu, _i ? APERF : MPERF, -UINT64_C(1000));
	rig_write(cpu, _i ? MPERF : APERF, 123456);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, APERF), 1500);
	ck_assert_uint_eq(rig_read(cpu, MPERF), 1500);
}
END_TEST

TEST(h53_amd_wraps_each_alone)
{
	struct sim_cpu *cpu = rig_boot("zen4", nullptr);

	rig_write(cpu, APERF, -UINT64_C(1000));
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, APERF), 2000);
	ck_assert_uint_eq(rig_read(cpu, MPERF), 3000);
	ck_assert_uint_eq(cpu->perf_upsets, 2); /* the write and the wrap */
}
END_TEST

TEST(h53_hosts_pair_wraps_while_the_guest_is_halted)
{
	struct sim_cpu *cpu = rig_boot("skylake", "aperf: host");

	sim_set_activity(cpu, SIM_HALTED);
	rig_write(cpu, APERF, -UINT64_C(1000));
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, MPERF), 1500);
}
END_TEST

TEST(h54_each_register_is_written_alone)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	rig_run_ns(cpu, 1000);
	rig_write(cpu, MPERF, 7);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, APERF), 5000);
	ck_assert_uint_eq(rig_read(cpu, MPERF), 2507);
}
END_TEST

TEST(frozen_register_resumes_where_it_stopped)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	sim_perf_freeze(cpu, &cpu->aperf, true);
	rig_run_ns(cpu, 1000);
	sim_perf_freeze(cpu, &cpu->aperf, false);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, APERF), 2500);
	ck_assert_uint_eq(rig_read(cpu, MPERF), 5000);
}
END_TEST

TEST(h55_copies_survive_writes_to_the_pair)
{
	struct sim_cpu *cpu = rig_boot("zen4", nullptr);

	rig_set_clock(cpu, 1500, 100, 100);
	rig_run_ns(cpu, 1000);
	rig_write(cpu, APERF, 0);
	rig_write(cpu, MPERF, 9);
	ck_assert_uint_eq(rig_read(cpu, APERF_COPY), 1500);
	ck_assert_uint_eq(rig_read(cpu, MPERF_COPY), 3000);
	rig_write(cpu, MPERF_COPY, 5);
	rig_write(cpu, HWCR, BIT(27));
	ck_assert_uint_eq(sim_wrmsr(cpu, MPERF_COPY, 6), SIM_GP);
	ck_assert_uint_eq(rig_read(cpu, MPERF_COPY), 5);
	ck_assert_uint_eq(rig_read(cpu, MPERF), 9);
}
END_TEST

TEST(h55_rdpru_reads_the_pair_in_user_mode)
{
	struct sim_cpu *cpu = rig_boot("zen4", nullptr);
	uint64_t value;

	rig_set_clock(cpu, 1500, 100, 100);
	rig_run_ns(cpu, 1000);
	sim_set_ring(cpu, 3);
	ck_assert_uint_eq(sim_rdpru(cpu, 0, &value), SIM_OK);
	ck_assert_uint_eq(value, 3000);
	ck_assert_uint_eq(sim_rdpru(cpu, 1, &value), SIM_OK);
	ck_assert_uint_eq(value, 1500);
	ck_assert_uint_eq(sim_rdpru(cpu, 2, &value), SIM_UNMODELLED);
	ck_assert_uint_eq(
	    sim_rdpru(rig_boot("k8", nullptr), 0, &value), SIM_UNMODELLED);
}
END_TEST

static uint64_t
timed_read(struct sim_cpu *cpu, uint32_t msr)
{
	rig_run_ps(cpu, sim_msr_cost_ps(cpu, msr));
	return (rig_read(cpu, msr));
}

TABLE_TEST(h56_pair_runs_on_between_the_reads, 2)
{
	struct sim_cpu *cpu = rig_boot(
	    "zen4", "msr_cost: 40ns, mperf_stall: 1us");

	ck_assert_uint_eq(timed_read(cpu, _i ? APERF_COPY : APERF), 120);
	ck_assert_uint_eq(timed_read(cpu, _i ? MPERF_COPY : MPERF), 3240);
}
END_TEST

static const struct {
	const char *settings;
	uint64_t cycles;
} costs[] = { { nullptr, 0 }, { "msr_cost: 80ns", 200 },
	{ "msr_cost: 2us", 5000 } };

TABLE_TEST(h58_read_costs_what_the_profile_says, nitems(costs))
{
	ck_assert_uint_eq(
	    timed_read(rig_boot("skylake", costs[_i].settings), MPERF),
	    costs[_i].cycles);
}
END_TEST

TEST(h59_guest_without_the_flag_faults)
{
	struct sim_cpu *cpu = rig_boot("guest-kvm", nullptr);

	ck_assert_uint_eq(rig_cpuid(cpu, 6, ECX), 0);
	ck_assert_uint_eq(rig_try_read(cpu, APERF), SIM_GP);
	ck_assert_uint_eq(sim_wrmsr(cpu, MPERF, 0), SIM_GP);
}
END_TEST

static const struct {
	const char *profile, *settings;
	uint64_t aperf, mperf, after_write;
} guests[] = {
	{ "guest-zeros", nullptr, 0, 0, 0 },
	{ "guest-tsc", nullptr, 2250, 2250, 2250 },
	{ "guest-host", nullptr, 2700, 2250, 7 },
	{ "zen2", "aperf: host", 2250, 2250, 7 },
};

/* The read-only copies used to show the truth that the pair was hiding. */
TABLE_TEST(h59_guest_sees_nothing_of_its_own_clock, nitems(guests))
{
	struct sim_cpu *cpu = rig_boot(guests[_i].profile, guests[_i].settings);

	rig_set_clock(cpu, 1500, 50, 100);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_cpuid(cpu, 6, ECX), 1);
	ck_assert_uint_eq(rig_read(cpu, APERF), guests[_i].aperf);
	ck_assert_uint_eq(rig_read(cpu, MPERF), guests[_i].mperf);
	ck_assert_uint_eq(rig_read(cpu, APERF_COPY), guests[_i].aperf);
	rig_write(cpu, APERF, 7);
	ck_assert_uint_eq(rig_read(cpu, APERF), guests[_i].after_write);
}
END_TEST

static const struct {
	const char *profile;
	bool accepted;
} probes[] = {
	{ "zen2", true },
	{ "guest-kvm", false },
	{ "guest-zeros", false },
	{ "guest-tsc", true },
	{ "guest-host", true },
};

TABLE_TEST(h60_boot_probe_is_fooled_by_the_tsc, nitems(probes))
{
	struct sim_cpu *cpu = rig_boot(probes[_i].profile, nullptr);
	bool accepted = false;

	if ((rig_cpuid(cpu, 6, ECX) & 1) != 0) {
		rig_write(cpu, MPERF, 0);
		rig_write(cpu, APERF, 0);
		rig_run_ns(cpu, 10000);
		accepted = rig_read(cpu, MPERF) > 0 && rig_read(cpu, APERF) > 0;
	}
	ck_assert_uint_eq(accepted, probes[_i].accepted);
}
END_TEST

TEST(h60_flag_can_promise_registers_that_fault)
{
	struct sim_cpu *cpu = rig_boot("zen2", "aperf: fault");

	ck_assert_uint_eq(rig_cpuid(cpu, 6, ECX), 1);
	ck_assert_uint_eq(sim_wrmsr(cpu, MPERF, 0), SIM_GP);
}
END_TEST
