/*
 * Coverage comes from events alone, so that it costs nothing for each step and
 * works on any module.  The number of steps between two events stands for the
 * path that was taken between them.
 */
#include "harness/search/course.h"

#include "harness/search/arena.h"
#include "harness/search/preempt.h"

#define SEEN_BITS 18
#define EDGE 6
#define LONG_LEG 64 /* longer ones differ by whatever else ran meanwhile */
#define GOLDEN UINT64_C(0x9E3779B97F4A7C15)

struct course course = { .has_joined = true };

static uint8_t seen[1 << (SEEN_BITS - 3)];

static struct mark {
	uint64_t sign; /* of the last event */
	uint32_t step;
	uint32_t began; /* as if the leg had never been held */
	enum leg_kind kind;
	bool was_held;
} last;

static struct hold {
	uint64_t sign;
	uint32_t length;
	uint32_t nudged_at;
	bool is_over;
} held[MAX_NUDGES];
static unsigned nheld;

void
course_begin(void)
{
	course.hash = 0;
	course.is_new = course.has_joined = false;
	course.is_telling = false;
	course.nlegs = nheld = 0;
	memset(&last, 0, sizeof(last));
}

static inline uint64_t
mix(uint64_t hash, uint64_t value)
{
	return (((hash >> 29 | hash << 35) ^ value) * GOLDEN);
}

/* Returns whether it is new. */
static bool
note(uint64_t feature)
{
	uint32_t bit = (uint32_t)(feature >> (64 - SEEN_BITS));

	if ((seen[bit / 8] >> bit % 8 & 1) != 0)
		return (false);
	seen[bit / 8] |= 1 << bit % 8;
	return (course.is_new = true);
}

static void
end_leg(uint32_t step)
{
	struct leg *leg = &course.legs[course.nlegs];

	if (course.nlegs == MAX_LEGS ||
	    (course.nlegs > 0 && leg[-1].kind == last.kind &&
		last.kind >= LEG_NMI))
		leg[-1].last = step;
	else
		course.legs[course.nlegs++] = (struct leg){ step, last.kind };
}

static enum leg_kind
kind_after(const struct event *ev)
{
	if (ev->kind == EV_NMI || ev->call->op == OP_NMI)
		return (LEG_NMI);
	if (ev->kind == EV_HARDCLOCK || ev->call->op == OP_HARDCLOCK ||
	    ev->call->op == OP_NONE)
		return (LEG_TICK);
	return (preempt_has_rival() ? LEG_RIVAL : LEG_CALL);
}

/* Take a held leg up again, so that it counts as new only on another path. */
static void
resume(const struct event *ev, uint32_t step)
{
	for (unsigned i = 0; i < nheld; i++) {
		if (held[i].nudged_at != ev->b)
			continue;
		last.sign = held[i].sign;
		last.began = step - held[i].length;
		last.was_held = held[i].is_over = true;
	}
}

/* Whether this leg began a call while another was held. */
static bool
is_intruding(void)
{
	return ((uint8_t)last.sign == EV_CALL && !last.was_held && nheld > 0 &&
	    !held[nheld - 1].is_over);
}

static void
mark(const struct event *ev)
{
	uint32_t step = schedule_step(), length = step - last.began;
	uint64_t sign = ev->kind | ev->call->op << 8 |
	    ev->call->was_sabotaged << 16 |
	    (ev->kind == EV_RETURN || ev->kind == EV_IRET ? ev->a << 24 : 0);

	if (ev->kind == EV_NUDGE && nheld < MAX_NUDGES)
		held[nheld++] = (struct hold){ last.sign, length, step };
	else if (is_intruding())
		course.is_telling |=
		    note(mix(mix(mix(0, last.sign), held[nheld - 1].sign),
			MIN(length, LONG_LEG))) &&
		    length < LONG_LEG;
	else if (ev->kind != EV_RESUME &&
	    note(mix(mix(mix(0, last.sign), sign), MIN(length, LONG_LEG))))
		course.is_telling |= last.was_held && length < LONG_LEG;
	if (step > last.step)
		end_leg(step);
	last = (struct mark){ sign, step, step, kind_after(ev) };
	if (ev->kind == EV_RESUME)
		resume(ev, step);
	course.has_joined = ev->kind == EV_JOIN;
}

void
course_observe(const struct event *ev)
{
	static const uint64_t marks = 1UL << EV_CALL | 1UL << EV_RETURN |
	    1UL << EV_NMI | 1UL << EV_IRET | 1UL << EV_HARDCLOCK |
	    1UL << EV_NUDGE | 1UL << EV_RESUME | 1UL << EV_JOIN |
	    1UL << EV_INJECT;

	course.hash = mix(course.hash,
	    ev->time_ps + (ev->a << 7) + ev->b * 3 + ev->kind + (ev->cpu << 6));
	if ((marks >> ev->kind & 1) != 0 && !course.has_joined)
		mark(ev);
}

uint32_t
course_length(const struct course *c)
{
	return (c->nlegs > 0 ? c->legs[c->nlegs - 1].last : 0);
}

/* How far into its leg a step is. */
uint32_t
course_depth(const struct course *c, uint32_t step)
{
	uint32_t began = 0;

	for (unsigned i = 0; i < c->nlegs && c->legs[i].last < step; i++)
		began = c->legs[i].last;
	return (step - began);
}

/* How many of leg i's steps come after this one. */
static uint32_t
steps_after(const struct course *c, unsigned i, uint32_t after)
{
	uint32_t before = MAX(i > 0 ? (uint32_t)c->legs[i - 1].last : 0, after);

	return (c->legs[i].last > before ? c->legs[i].last - before : 0);
}

/*
 * A nudge at a later step, or at step 0.  Handlers take most steps of a long
 * run, but the same ones again and again, so the kind of leg is drawn first.
 * What a call does outside its lock, it does in its first and last steps.
 */
struct nudge
course_pick(const struct course *c, uint32_t after, GRand *dice)
{
	static const enum leg_kind kinds[] = { LEG_CALL, LEG_CALL, LEG_CALL,
		LEG_CALL, LEG_RIVAL, LEG_RIVAL, LEG_RIVAL, LEG_RIVAL, LEG_NMI,
		LEG_TICK, LEG_TICK };
	enum leg_kind kind = kinds[g_rand_int(dice) % nitems(kinds)];
	uint32_t count[NLEG_KINDS] = {}, how = g_rand_int(dice), n, size;
	unsigned i;

	for (i = 0; i < c->nlegs; i++)
		count[c->legs[i].kind] += steps_after(c, i, after);
	if (count[kind] == 0 && count[kind = LEG_CALL] == 0)
		return ((struct nudge){});
	n = g_rand_int(dice) % count[kind];
	for (i = 0; c->legs[i].kind != kind || n >= steps_after(c, i, after);
	    i++)
		n -= c->legs[i].kind == kind ? steps_after(c, i, after) : 0;
	if (kind == LEG_CALL || how % 4 == 0)
		return ((struct nudge){ c->legs[i].last - n, ACT_ANY });
	/* Every CPU ticks at the same instant, and often overflows at one. */
	if (kind != LEG_RIVAL)
		return ((struct nudge){
		    c->legs[i].last - n, how % 4 == 1 ? ACT_ANY : ACT_YIELD });
	size = steps_after(c, i, after);
	if (how % 4 != 1)
		n = how % 4 == 2 ? n % EDGE : size - 1 - n % EDGE;
	return ((struct nudge){ c->legs[i].last - n, ACT_YIELD });
}
