/* Random rows, against a list of all of them that is searched for each answer.
 */
#include "tests/unit/trace/text.h"

#define CPUS 3
#define ROWS 60
#define TIMES 30

struct row {
	int cpu;
	struct sim_point point;
};

/* Few values, so that instants and rows repeat. */
static void
make_rows(struct row *rows, GRand *rand)
{
	uint64_t at_ps = 0;

	for (int i = 0; i < ROWS; i++) {
		at_ps += g_rand_int_range(rand, 0, 3) == 0 ? PS_PER_MS + 1 : 0;
		rows[i].cpu = g_rand_int_range(rand, ALL_CPUS, CPUS);
		rows[i].point = (struct sim_point){ at_ps, 0, PPM / 3, PPM };
		rows[i].point.khz = g_rand_int_range(rand, 2000001, 2000003);
	}
}

/* The last row for the CPU that has begun; the machine starts at 1 kHz. */
static uint32_t
khz_by_search(const struct row *rows, int cpu, uint64_t at_ps)
{
	uint32_t khz = 1;

	for (int i = 0; i < ROWS && rows[i].point.at_ps <= at_ps; i++)
		if (rows[i].cpu == cpu || rows[i].cpu == ALL_CPUS)
			khz = rows[i].point.khz;
	return (khz);
}

static void
expect_machine_follows(const struct trace *t, const struct row *rows)
{
	struct sim_profile profile = { SIM_OTHER, .tsc_khz = 1 };
	struct sim_machine machine;
	struct sim_cpu cpu;

	sim_machine_init(&machine, &profile);
	for (int id = 0; id < CPUS; id++) {
		sim_cpu_init(&cpu, &machine, id);
		sim_follow(
		    &cpu, trace_script(t, ALL_CPUS), trace_script(t, id));
		for (uint64_t n = 0; n < TIMES; n++) {
			sim_advance(&cpu, n * (PS_PER_MS + 1));
			if (cpu.point.khz !=
			    khz_by_search(rows, id, cpu.now_ps))
				ck_abort_msg("CPU %d at step %d", id, (int)n);
		}
	}
}

/* The second time, as a trace that is large and so drops what it can. */
TABLE_TEST(the_machine_follows_the_rows_and_their_csv, 2)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(7);
	struct row rows[ROWS];

	for (int round = 0; round < 300; round++) {
		struct trace *t = trace_new();
		g_autoptr(recording) copy = nullptr;
		g_autofree char *text = nullptr;

		t->points = _i * TRACE_SMALL;
		make_rows(rows, rand);
		for (int i = 0; i < ROWS; i++)
			g_assert(
			    trace_add(t, rows[i].cpu, rows[i].point, nullptr));
		expect_machine_follows(t, rows);
		text = csv_of(t, t->last_ps);
		copy = read_text(
		    text, strlen(text), &(struct hints){}, nullptr);
		expect_machine_follows(copy->trace, rows);
		ck_assert_uint_eq(
		    copy->duration_ps, rows[ROWS - 1].point.at_ps);
		trace_free(t);
	}
}
END_TEST

static bool
add(struct trace *t, int cpu, uint64_t at_ps, uint32_t khz)
{
	return (trace_add(
	    t, cpu, (struct sim_point){ at_ps, khz, PPM, PPM }, nullptr));
}

TEST(rows_that_change_nothing_take_no_memory)
{
	struct trace *t = trace_new();

	for (uint64_t i = 0; i < (uint64_t)3 * TRACE_SMALL; i++)
		g_assert(add(t, (int)(i % 2), i, 1000));
	ck_assert_uint_eq(t->points, TRACE_SMALL);
	ck_assert(!add(t, 0, (uint64_t)2 * TRACE_SMALL, 1000));

	/* The rows that would have ended this one's effect are gone. */
	ck_assert(!add(t, ALL_CPUS, (uint64_t)2 * TRACE_SMALL, 2000));
}
END_TEST

TEST(changes_past_the_limit_are_refused)
{
	struct trace *t = trace_new();

	t->points = TRACE_MAX_POINTS - 1;
	ck_assert(add(t, 0, 0, 1000));
	ck_assert(!add(t, 0, 1, 2000));
}
END_TEST
