/* A scenario's `clock': steps, ramps and oscillations, written out as a trace.
 */
#include "harness/scenario/plan.h"
#include "harness/util/units.h"

#define MAX_POINTS 1000000
#define KEEP UINT32_MAX

struct entry {
	uint64_t at_ps;
	int cpu;
	uint32_t khz; /* these three may be KEEP */
	uint32_t busy_ppm;
	uint32_t duty_ppm;
	uint32_t ramp_khz;
	uint32_t other_khz;
	uint64_t every_ps;
	uint64_t over_ps;
};

/* 1500, 0.5x (of the TSC's rate), min or max. */
bool
bind_speed(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	const struct sim_profile *m = &((struct plan *)b->context)->machine;
	g_autofree char *s = bind_text(b, node);
	const char *unit;
	uint64_t khz, ppm;

	if (s == nullptr)
		return (false);
	unit = scan_decimal(s, 6, &ppm);
	if (strcmp(s, "min") == 0 || strcmp(s, "max") == 0)
		khz = s[1] == 'i' ? m->min_khz : m->max_khz;
	else if (unit != nullptr && strcmp(unit, "x") == 0)
		khz = MIN(ppm, UINT32_MAX) * m->tsc_khz / PPM;
	else
		return (bind_mhz(b, f, node, to));
	*(uint32_t *)to = (uint32_t)khz;
	return ((khz > 0 && khz <= MAX_KHZ) ||
	    bind_fail(
		b, node, "%s: '%s' gives no usable frequency", f->key, s));
}

static uint32_t
khz_after(const struct entry *e, uint32_t first_khz, uint64_t n, uint64_t last)
{
	if (e->other_khz != 0)
		return (n % 2 != 0 && n < last ? e->other_khz : first_khz);
	if (e->ramp_khz == 0)
		return (first_khz);
	return ((uint32_t)(first_khz +
	    ((int64_t)e->ramp_khz - first_khz) * (int64_t)n / (int64_t)last));
}

/* What an entry leaves out stays as this CPU has it. */
static bool
write_out(struct plan *plan, const struct entry *e, int cpu, GError **err)
{
	struct sim_point p = { 0, plan->machine.tsc_khz, PPM, PPM };
	uint64_t last = e->every_ps != 0 ? e->over_ps / e->every_ps : 0;
	uint32_t first_khz;

	if (trace_latest(plan->clock, cpu) != nullptr)
		p = *trace_latest(plan->clock, cpu);
	if (p.at_ps > e->at_ps)
		return (bad_input(err,
		    "this entry starts before an earlier one for its CPU "
		    "ends"));
	if (plan->clock->rows + last > MAX_POINTS)
		return (bad_input(
		    err, "more than the limit of %d changes", MAX_POINTS));
	first_khz = e->khz != KEEP ? e->khz : p.khz;
	p.busy_ppm = e->busy_ppm != KEEP ? e->busy_ppm : p.busy_ppm;
	p.duty_ppm = e->duty_ppm != KEEP ? e->duty_ppm : p.duty_ppm;
	for (uint64_t n = 0; n <= last; n++) {
		p.at_ps = e->at_ps + n * e->every_ps;
		p.khz = khz_after(e, first_khz, n, last);
		if (!trace_add(plan->clock, cpu, p, err))
			return (false);
	}
	return (true);
}

static bool
add_entry(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
#define ENTRY(member, key, bind) FIELD(struct entry, member, key, bind)
	static const struct field fields[] = {
		{ ENTRY(at_ps, "at", bind_duration) },
		{ ENTRY(cpu, "cpu", bind_cpu) },
		{ ENTRY(khz, "mhz", bind_speed) },
		{ ENTRY(busy_ppm, "busy", bind_share) },
		{ ENTRY(duty_ppm, "throttle", bind_share) },
		{ ENTRY(ramp_khz, "ramp_to", bind_speed) },
		{ ENTRY(other_khz, "alternate_with", bind_speed) },
		{ ENTRY(every_ps, "every", bind_duration) },
		{ ENTRY(over_ps, "over", bind_duration) },
		{},
	};
	struct entry e = { .cpu = ALL_CPUS, KEEP, KEEP, KEEP };
	struct plan *plan = b->context;
	int changes;

	if (!bind_mapping(b, node, fields, &e))
		return (false);
	changes = (e.ramp_khz != 0) + (e.other_khz != 0);
	if (changes != (e.every_ps != 0) || changes != (e.over_ps != 0) ||
	    e.over_ps < e.every_ps)
		return (bind_fail(b, node,
		    "one of 'ramp_to' and 'alternate_with' goes with 'every' "
		    "and "
		    "a longer 'over'"));
	if (e.cpu != ALL_CPUS || plan->clock->cpus == 0)
		return (write_out(plan, &e, e.cpu, b->err) ||
		    bind_blame(b, f, node));
	for (int cpu = 0; cpu < (int)plan->cpus; cpu++)
		if (!write_out(plan, &e, cpu, b->err))
			return (bind_blame(b, f, node));
	return (true);
}

bool
bind_clock(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	return (bind_each(b, f, node, add_entry, nullptr));
}
