#include "harness/report/timeline.h"

#include "tests/unit/unit.h"

#define VALUES 5000

/* However late the run grows, each bin sums up just the values of its span. */
TABLE_TEST(bins_keep_the_extremes_of_their_spans, 8)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(_i);
	struct timeline *t = timeline_new(1 + _i * _i * 20, nullptr);
	g_autofree struct bin *want = g_new0(struct bin, t->nbins);
	const struct bin *got = BINS(t, t->ncpus - 1);
	uint64_t now_ps = 0, time_ps[VALUES];
	double value[VALUES];
	struct bin *b;

	for (int i = 0; i < VALUES; i++) {
		now_ps += UINT64_C(1) << g_rand_int_range(rand, 0, 6 * _i + 1);
		b = timeline_bin(t, t->ncpus - 1, time_ps[i] = now_ps);
		bin_add(b, SERIES_RELOAD, value[i] = g_rand_int(rand));
		b->seen[SEEN_SAMPLE]++;
	}
	ck_assert_uint_ge(now_ps >> t->shared->shift, t->nbins / 2);
	for (int i = 0; i < VALUES; i++) {
		b = &want[time_ps[i] >> t->shared->shift];
		if (b->seen[SEEN_SAMPLE]++ == 0 ||
		    value[i] < b->series[SERIES_RELOAD].low)
			b->series[SERIES_RELOAD].low = value[i];
		if (value[i] > b->series[SERIES_RELOAD].high)
			b->series[SERIES_RELOAD].high = value[i];
		b->last_ps = time_ps[i];
	}
	for (unsigned i = 0; i < t->nbins; i++) {
		want[i].has = (want[i].last_ps > 0) << SERIES_RELOAD;
		ck_assert_mem_eq(&got[i], &want[i], offsetof(struct bin, has));
		ck_assert_uint_eq(got[i].has, want[i].has);
	}
}
END_TEST
