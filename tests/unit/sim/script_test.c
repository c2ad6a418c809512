/* Frequency scripts, and the model's own account of what they did. */
#include "tests/unit/sim/rig.h"

#define SCRIPT(rows) ((struct sim_script){ (rows), (rows) + nitems(rows) })
#define NO_SCRIPT ((struct sim_script){})

static const struct sim_point common[] = {
	{ 0, 1000000, PPM, PPM },
	{ 1 * PS_PER_US, 2000000, PPM / 2, PPM },
	{ 2 * PS_PER_US, 2000000, 0, PPM },
	{ 3 * PS_PER_US, 3000000, PPM, PPM },
};

TEST(truth_adds_up_the_rows)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);
	struct sim_truth truth;

	sim_follow(cpu, SCRIPT(common), NO_SCRIPT);
	rig_run_ns(cpu, 5000);
	sim_get_truth(cpu, &truth);
	ck_assert_uint_eq(truth.tsc, 12500);
	ck_assert_uint_eq(truth.busy_ps, 3500 * PS_PER_NS);
	ck_assert_uint_eq(truth.halted_ps, 1000 * PS_PER_NS);
	ck_assert_uint_eq(truth.core_cycles, 1000 + 1000 + 0 + 6000);
	ck_assert_uint_eq(truth.ref_cycles, 8750);
	ck_assert_uint_eq(truth.aperf, 8000);
	ck_assert_uint_eq(truth.mperf, 8750);
	ck_assert_uint_eq(truth.khz, 3000000);
	ck_assert_uint_eq(truth.khz_changes, 3);
	ck_assert_uint_eq(truth.perf_upsets, 0);
}
END_TEST

TEST(own_row_wins_a_tie_and_holds_until_the_next_row)
{
	static const struct sim_point own[] = {
		{ 1 * PS_PER_US, 500000, PPM, PPM },
	};
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	sim_follow(cpu, SCRIPT(common), SCRIPT(own));
	rig_run_ns(cpu, 4000);
	ck_assert_uint_eq(rig_read(cpu, APERF), 1000 + 500 + 0 + 3000);
}
END_TEST

/* 2000 cycles pass before the idle row; the other 300 take 100 ns. */
TEST(period_spans_changes_of_frequency)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	sim_follow(cpu, SCRIPT(common), NO_SCRIPT);
	rig_sample(cpu, 2300);
	for (int i = 0; i < 10 && rig_nmi(cpu) == 0; i++)
		sim_advance(cpu, sim_next_event_ps(cpu));
	ck_assert_uint_eq(cpu->now_ps, 3100 * PS_PER_NS);
}
END_TEST

TEST(time_never_runs_backwards)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	sim_advance(cpu, 4000);
	sim_advance(cpu, 2000);
	ck_assert_uint_eq(cpu->now_ps, 4000);
	ck_assert_uint_eq(sim_rdtsc(cpu), 10);
}
END_TEST
