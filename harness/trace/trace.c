/* Rows for all CPUs are kept once, however many CPUs follow them. */
#include "harness/trace/trace.h"

#include "harness/util/units.h"

struct trace *
trace_new(void)
{
	return (g_new0(struct trace, 1));
}

void
trace_free(struct trace *t)
{
	if (t == NULL)
		return;
	g_clear_pointer(&t->common, g_array_unref);
	for (uint32_t cpu = 0; cpu < t->cpus; cpu++)
		g_clear_pointer(&t->own[cpu], g_array_unref);
	g_free(t->own);
	g_free(t);
}

static struct sim_point *
last_of(GArray *points)
{
	if (points == NULL || points->len == 0)
		return (NULL);
	return (&g_array_index(points, struct sim_point, points->len - 1));
}

static GArray *
rows_of(const struct trace *t, int cpu)
{
	if (cpu == ALL_CPUS)
		return (t->common);
	return ((uint32_t)cpu < t->cpus ? t->own[cpu] : NULL);
}

/* The row that holds for ever on this CPU, if no more are added; or NULL. */
const struct sim_point *
trace_latest(const struct trace *t, int cpu)
{
	const struct sim_point *common, *own;

	common = last_of(t->common);
	own = last_of(rows_of(t, cpu));
	if (own == NULL || (common != NULL && common->at_ps > own->at_ps))
		return (common);
	return (own);
}

/* A row for all CPUs replaces earlier rows of the same instant. */
static void
overrule_own_rows(struct trace *t, uint64_t at_ps)
{
	const struct sim_point *last;

	for (uint32_t cpu = 0; at_ps <= t->last_ps && cpu < t->cpus; cpu++)
		if ((last = last_of(t->own[cpu])) != NULL &&
		    last->at_ps == at_ps)
			g_array_set_size(t->own[cpu], t->own[cpu]->len - 1);
}

bool
trace_add(struct trace *t, int cpu, struct sim_point point, GError **err)
{
	struct sim_point *last = last_of(rows_of(t, cpu));
	GArray **points;

	if (++t->rows > TRACE_MAX_ROWS)
		return (bad_input(
		    err, "more than the limit of %u rows", TRACE_MAX_ROWS));
	if (last != NULL && point.at_ps < last->at_ps)
		return (
		    bad_input(err, "time goes back from %s to %s for this CPU",
			format_duration((double)last->at_ps).s,
			format_duration((double)point.at_ps).s));
	if (cpu == ALL_CPUS)
		overrule_own_rows(t, point.at_ps);
	while ((int)t->cpus <= cpu) {
		t->own = g_renew(GArray *, t->own, t->cpus + 1);
		t->own[t->cpus++] = NULL;
	}
	points = cpu == ALL_CPUS ? &t->common : &t->own[cpu];
	if (*points == NULL)
		*points = g_array_new(FALSE, FALSE, sizeof(point));
	if (last != NULL && last->at_ps == point.at_ps)
		*last = point;
	else
		g_array_append_val(*points, point);
	t->last_ps = MAX(t->last_ps, point.at_ps);
	if (point.busy_ppm != 0) {
		if (t->min_khz == 0 || point.khz < t->min_khz)
			t->min_khz = point.khz;
		t->max_khz = MAX(t->max_khz, point.khz);
	}
	return (true);
}

struct sim_script
trace_script(const struct trace *t, int cpu)
{
	const GArray *points = rows_of(t, cpu);
	const struct sim_point *first;

	if (points == NULL)
		return ((struct sim_script){ 0 });
	first = (const struct sim_point *)(const void *)points->data;
	return ((struct sim_script){ first, first + points->len });
}
