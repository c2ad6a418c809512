/* How a span of time is cut into steps must make no difference. */
#include "tests/unit/sim/rig.h"

#define SEEDS 8
#define ROWS 50
#define ROW_PS (2 * PS_PER_S)
#define RUN_PS (ROWS * ROW_PS)

/* 32-bit counters wrap by themselves, every second or so. */
#define SETTINGS "leaf_a_eax: 0x08200805, leaf_a_edx: 0x8404, skid: 3us"

static const uint64_t selects[] = { 0x003C, 0x013C, 0x00C0, 0x00C4,
	0x00C0 | CMASK(2) | INV };
static const uint32_t compared[] = { TSC, APERF, MPERF, STATUS, PMC(0), PMC(1),
	PMC(2), PMC(3), PMC(4), FIXED(0), FIXED(1), FIXED(2), FIXED(3) };

static uint64_t overflow_times[2];

static void
note_overflow(const struct sim_cpu *cpu, int counter)
{
	overflow_times[cpu->id] += cpu->now_ps * (counter + 1);
}

static void
start(struct sim_cpu *cpu, const struct sim_point *rows)
{
	overflow_times[cpu->id] = 0;
	cpu->machine->on_overflow = note_overflow;
	sim_follow(cpu, (struct sim_script){ rows, rows + ROWS },
	    (struct sim_script){});
	for (uint32_t i = 0; i < nitems(selects); i++)
		rig_write(cpu, EVTSEL(i), COUNT | INT | selects[i]);
	rig_write(cpu, FIXED_CTRL, 0xBBBB);
	rig_write(cpu, GLOBAL_CTRL, 0xF000000FF);
	rig_write(cpu, APERF, -UINT64_C(10000000000));
}

TABLE_TEST(many_small_steps_equal_one_large_step, SEEDS)
{
	g_autoptr(GRand) r = g_rand_new_with_seed(_i);
	struct sim_cpu *large = rig_boot("icelake", SETTINGS),
		       *small = large + 1;
	struct sim_point rows[ROWS];
	uint64_t step_ps;

	for (int i = 0; i < ROWS; i++) {
		rows[i].at_ps = i * ROW_PS + g_rand_int(r);
		rows[i].khz = g_rand_int_range(r, 800000, 3500000);
		rows[i].busy_ppm = g_rand_int_range(r, 0, PPM);
		rows[i].duty_ppm = g_rand_int_range(r, PPM / 2, PPM);
	}
	start(large, rows);
	start(small, rows);
	sim_advance(large, RUN_PS);
	while (small->now_ps < RUN_PS) {
		step_ps = (uint64_t)g_rand_int(r) << 4;
		step_ps >>= g_rand_int_range(r, 0, 36);
		sim_advance(small, sim_min(small->now_ps + step_ps, RUN_PS));
	}
	for (size_t i = 0; i < nitems(compared); i++)
		ck_assert_uint_eq(
		    rig_read(small, compared[i]), rig_read(large, compared[i]));
	ck_assert_uint_eq(small->busy_ps, large->busy_ps);
	ck_assert_uint_eq(overflow_times[1], overflow_times[0]);
	ck_assert_uint_ne(overflow_times[0], 0);
}
END_TEST
