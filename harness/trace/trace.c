/* Rows for all CPUs are kept once, however many CPUs follow them. */
#include "harness/trace/trace.h"

#include "harness/util/units.h"

#define POINT(track, i) (&g_array_index((track)->points, struct sim_point, i))

struct trace *
trace_new(void)
{
	return (g_new0(struct trace, 1));
}

void
trace_free(struct trace *t)
{
	if (t == nullptr)
		return;
	g_clear_pointer(&t->common.points, g_array_unref);
	for (uint32_t cpu = 0; cpu < t->cpus; cpu++)
		g_clear_pointer(&t->own[cpu].points, g_array_unref);
	g_free(t->own);
	g_free(t);
}

static const struct track *
track_of(const struct trace *t, int cpu)
{
	static const struct track empty;

	if (cpu == ALL_CPUS)
		return (&t->common);
	return ((uint32_t)cpu < t->cpus ? &t->own[cpu] : &empty);
}

static struct track *
make_track(struct trace *t, int cpu)
{
	struct track *track;

	while ((int)t->cpus <= cpu) {
		t->own = g_renew(struct track, t->own, t->cpus + 1);
		t->own[t->cpus++] = (struct track){};
	}
	track = cpu == ALL_CPUS ? &t->common : &t->own[cpu];
	if (track->points == nullptr)
		track->points = g_array_new(
		    FALSE, FALSE, sizeof(struct sim_point));
	return (track);
}

static struct sim_point *
last_of(const struct track *track)
{
	if (track->points == nullptr || track->points->len == 0)
		return (nullptr);
	return (POINT(track, track->points->len - 1));
}

/* The row that holds for ever on this CPU, if no more are added; or NULL. */
const struct sim_point *
trace_latest(const struct trace *t, int cpu)
{
	const struct sim_point *common, *own;

	common = last_of(&t->common);
	own = last_of(track_of(t, cpu));
	if (own == nullptr || (common != nullptr && common->at_ps > own->at_ps))
		return (common);
	return (own);
}

/* A row for all CPUs replaces earlier rows of the same instant. */
static void
overrule_own_rows(struct trace *t, uint64_t at_ps)
{
	const struct sim_point *last;

	for (uint32_t cpu = 0; at_ps <= t->own_last_ps && cpu < t->cpus; cpu++)
		if ((last = last_of(&t->own[cpu])) != nullptr &&
		    last->at_ps == at_ps)
			t->own[cpu].points->len--;
}

/* Whether the row repeats its track's last, and the other kind has none since.
 */
static bool
changes_nothing(const struct trace *t, int cpu, const struct sim_point *last,
    const struct sim_point *p)
{
	if (last == nullptr || last->khz != p->khz ||
	    last->busy_ppm != p->busy_ppm || last->duty_ppm != p->duty_ppm)
		return (false);
	if (cpu == ALL_CPUS)
		return (t->cpus == 0 || t->own_last_ps < last->at_ps);
	return (t->common.last_ps <= last->at_ps);
}

static bool
check_order(const struct trace *t, int cpu, uint64_t at_ps, GError **err)
{
	uint64_t last_ps = track_of(t, cpu)->last_ps;

	if (at_ps < last_ps)
		return (
		    bad_input(err, "time goes back from %s to %s for this CPU",
			format_duration((double)last_ps).s,
			format_duration((double)at_ps).s));
	/* This row would make a change of one that is gone. */
	if (at_ps <
	    (cpu == ALL_CPUS ? t->own_dropped_ps : t->common_dropped_ps))
		return (bad_input(err,
		    "sort the rows by time: a trace of over %u rows must be, "
		    "if it has rows both for * and for single CPUs",
		    TRACE_SMALL));
	return (true);
}

bool
trace_add(struct trace *t, int cpu, struct sim_point point, GError **err)
{
	struct sim_point *last;
	struct track *track;
	uint64_t *dropped_ps;

	if (!check_order(t, cpu, point.at_ps, err))
		return (false);
	if (cpu == ALL_CPUS)
		overrule_own_rows(t, point.at_ps);
	else
		t->own_last_ps = MAX(t->own_last_ps, point.at_ps);
	track = make_track(t, cpu);
	track->last_ps = point.at_ps;
	t->last_ps = MAX(t->last_ps, point.at_ps);
	t->rows++;
	last = last_of(track);
	if (last != nullptr && last->at_ps == point.at_ps) {
		*last = point;
	} else if (t->points >= TRACE_SMALL &&
	    changes_nothing(t, cpu, last, &point)) {
		dropped_ps = cpu == ALL_CPUS ? &t->common_dropped_ps :
					       &t->own_dropped_ps;
		*dropped_ps = MAX(*dropped_ps, point.at_ps);
	} else {
		g_array_append_val(track->points, point);
		t->points++;
	}
	return (t->points <= TRACE_MAX_POINTS ||
	    bad_input(
		err, "more than the limit of %u changes", TRACE_MAX_POINTS));
}

/* Make start_ps time zero, in a finished trace. */
void
trace_start_at(struct trace *t, uint64_t start_ps)
{
	const struct track *track;

	for (int cpu = ALL_CPUS; cpu < (int)t->cpus; cpu++) {
		track = track_of(t, cpu);
		for (unsigned i = 0;
		    track->points != nullptr && i < track->points->len; i++)
			POINT(track, i)->at_ps -= MIN(
			    POINT(track, i)->at_ps, start_ps);
	}
	t->last_ps -= MIN(t->last_ps, start_ps);
}

struct sim_script
trace_script(const struct trace *t, int cpu)
{
	const struct track *track = track_of(t, cpu);

	if (last_of(track) == nullptr)
		return ((struct sim_script){});
	return ((struct sim_script){ POINT(track, 0), last_of(track) + 1 });
}
