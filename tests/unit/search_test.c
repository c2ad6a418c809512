/* Properties of the race search's parts that need no subject. */
#include "harness/search/course.h"
#include "harness/search/leads.h"
#include "tests/unit/unit.h"

#define SEEDS 200
#define LEADS 40

static GArray *
kept_of(const struct lead *leads, const int *order)
{
	GArray *kept = g_array_new(FALSE, FALSE, sizeof(struct lead));

	for (int i = 0; i < LEADS; i++)
		leads_add(kept, &leads[order[i]]);
	g_array_sort(kept, lead_compare);
	return (kept);
}

static void
draw_leads(struct lead *leads, int *forwards, int *shuffled, GRand *dice)
{
	int j;

	for (int i = 0; i < LEADS; i++) {
		leads[i] = (struct lead){ { "panic", "a" }, "amd",
			g_rand_int_range(dice, 1, 64), i % 5, i };
		leads[i].fault.kind[0] = g_rand_boolean(dice) ? 'a' : 'b';
		leads[i].race.nmoves = (uint8_t)g_rand_int_range(dice, 1, 4);
		j = g_rand_int_range(dice, 0, i + 1);
		forwards[i] = shuffled[i] = i;
		shuffled[i] = shuffled[j];
		shuffled[j] = i;
	}
}

/* Lanes end in any order, and the findings must not depend on it. */
TEST(the_same_leads_are_kept_in_any_order_and_cover_the_rest)
{
	g_autoptr(GRand) dice = g_rand_new_with_seed(1);
	int forwards[LEADS], shuffled[LEADS], covers;
	struct lead leads[LEADS];

	for (int seed = 0; seed < SEEDS; seed++) {
		draw_leads(leads, forwards, shuffled, dice);
		g_autoptr(GArray) a = kept_of(leads, forwards);
		g_autoptr(GArray) b = kept_of(leads, shuffled);

		ck_assert_uint_eq(a->len, b->len);
		for (unsigned i = 0; i < a->len; i++)
			ck_assert_uint_eq(LEAD(a, i)->run, LEAD(b, i)->run);
		for (int i = 0; i < LEADS; i++) {
			covers = 0;
			for (unsigned j = 0; j < a->len; j++)
				covers += lead_covers(LEAD(a, j), &leads[i]);
			ck_assert_int_ge(covers, 1);
		}
	}
}

/* A step that could never be picked would hide the races that need it. */
TEST(every_later_step_of_a_course_is_picked_and_no_earlier)
{
	g_autoptr(GRand) dice = g_rand_new_with_seed(1);
	const struct course c = { .nlegs = 5,
		.legs = { { 20, LEG_RIVAL }, { 30, LEG_NMI }, { 33, LEG_RIVAL },
		    { 40, LEG_TICK }, { 60, LEG_CALL } } };

	for (uint32_t after = 0; after <= course_length(&c); after++) {
		uint64_t picked = 0;

		for (int i = 0; i < 4000; i++)
			picked |= UINT64_C(1)
			    << course_pick(&c, after, dice).step;
		ck_assert_uint_eq(picked & ~UINT64_C(1),
		    (UINT64_C(2) << 60) - (UINT64_C(2) << after));
	}
}
