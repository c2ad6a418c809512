/* What the readers of all formats do with the values that they find. */
#include "harness/trace/recording.h"

#include <inttypes.h>

#include "harness/util/units.h"

/* The clock of a CPU that is halted from the start, and has none given. */
#define HALTED_KHZ 1000000

struct recording *
recording_new(const char *format, const struct hints *hints)
{
	struct recording *r = g_new(struct recording, 1);

	*r = (struct recording){ format, *hints, trace_new(),
		.details = json_object(),
		.notes = g_ptr_array_new_with_free_func(g_free) };
	return (r);
}

void
recording_free(struct recording *r)
{
	trace_free(r->trace);
	json_decref(r->details);
	g_ptr_array_unref(r->notes);
	g_free(r->missing);
	g_free(r);
}

static bool
check_khz(uint64_t khz, GError **err)
{
	return ((khz > 0 && khz <= MAX_KHZ) ||
	    bad_input(err, "%g MHz is not a frequency from 0.001 to %u MHz",
		(double)khz / 1000, MAX_KHZ / 1000));
}

/* A halted CPU's khz may be 0, for "as before".  A share past 1 counts as 1. */
bool
recording_add(struct recording *r, int cpu, uint64_t at_ps, uint64_t khz,
    uint64_t busy_ppm, GError **err)
{
	const struct sim_point *before;

	busy_ppm = MIN(busy_ppm, PPM);
	if (khz == 0 && busy_ppm == 0) {
		before = trace_latest(r->trace, cpu);
		khz = before != nullptr ? before->khz : HALTED_KHZ;
	}
	if (!check_khz(khz, err))
		return (false);
	if (busy_ppm != 0)
		extent_add(&r->busy_khz, (uint32_t)khz);
	extent_add(&r->busy_ppm, (uint32_t)busy_ppm);
	extent_add(
	    &r->average_khz, (uint32_t)((khz * busy_ppm + PPM / 2) / PPM));
	return (trace_add(r->trace, cpu,
	    (struct sim_point){ at_ps, (uint32_t)khz, (uint32_t)busy_ppm, PPM },
	    err));
}

/* An average becomes a row only if the user gives one of its two factors. */
bool
recording_add_average(
    struct recording *r, int cpu, uint64_t at_ps, uint64_t khz, GError **err)
{
	const struct hints *h = &r->hints;
	uint64_t busy_khz = MAX(h->busy_khz, khz);

	r->took_busy_khz = r->took_busy = true;
	if (khz != 0 && !check_khz(khz, err))
		return (false);
	if (h->busy_khz != 0)
		return (recording_add(r, cpu, at_ps, busy_khz,
		    (khz * PPM + busy_khz / 2) / busy_khz, err));
	if (h->busy_ppm != 0)
		return (recording_add(r, cpu, at_ps,
		    (khz * PPM + h->busy_ppm / 2) / h->busy_ppm,
		    khz == 0 ? 0 : h->busy_ppm, err));
	extent_add(&r->average_khz, (uint32_t)khz);
	return (true);
}

void
recording_lacks_reference(struct recording *r, const char *why)
{
	if (r->hints.busy_khz == 0 && r->hints.busy_ppm == 0)
		recording_lacks(r,
		    "%s, so it gives only the average frequency, idle time "
		    "included, and busy MHz cannot be known; give --busy-mhz N "
		    "(a fixed clock) or --busy 1 (never halted)",
		    why);
}

/* The recording lasts at least this long. */
bool
recording_reach(struct recording *r, uint64_t ns, GError **err)
{
	if (ns > MAX_TIME_PS / PS_PER_NS)
		return (
		    bad_input(err, "the time is past the limit of 100 days"));
	r->duration_ps = MAX(r->duration_ps, ns * PS_PER_NS);
	return (true);
}

bool
recording_has_cpu(struct recording *r, uint64_t cpu, GError **err)
{
	if (cpu >= SIM_MAX_CPUS)
		return (bad_input(err,
		    "CPU %" PRIu64 " is past the limit of %d CPUs", cpu,
		    SIM_MAX_CPUS));
	r->cpus = MAX(r->cpus, (uint32_t)cpu + 1);
	return (true);
}

/* The recording's TSC rate is the mean of these. */
bool
recording_saw_tsc(struct recording *r, uint64_t khz, GError **err)
{
	r->tsc_sum_khz += (double)khz;
	r->tsc_readings++;
	return (check_khz(khz, err));
}

void
recording_count(struct recording *r, const char *what, uint64_t count)
{
	json_object_set_new(r->details, what, json_integer((json_int_t)count));
}

void
recording_note(struct recording *r, const char *format, ...)
{
	va_list ap;

	va_start(ap, format);
	g_ptr_array_add(r->notes, g_strdup_vprintf(format, ap));
	va_end(ap);
}

/* The first lack is the one that is told. */
void
recording_lacks(struct recording *r, const char *format, ...)
{
	va_list ap;

	va_start(ap, format);
	if (r->missing == nullptr)
		r->missing = g_strdup_vprintf(format, ap);
	va_end(ap);
}

static bool
is_silent(const struct recording *r, uint32_t cpu)
{
	return (cpu < r->cpus && trace_latest(r->trace, (int)cpu) == nullptr);
}

static void
note_silent_cpus(struct recording *r)
{
	g_autoptr(GString) list = g_string_new(nullptr);

	for (uint32_t cpu = 0; cpu < r->cpus; cpu++) {
		if (!is_silent(r, cpu))
			continue;
		if (!is_silent(r, cpu - 1))
			g_string_append_printf(list, ",%u", cpu);
		else if (!is_silent(r, cpu + 1))
			g_string_append_printf(list, "-%u", cpu);
	}
	if (list->len > 0)
		recording_note(r,
		    "nothing is known of CPU %s; a run keeps it busy at the "
		    "TSC's rate",
		    list->str + 1);
}

static uint64_t
first_ps(const struct trace *t, int cpu)
{
	struct sim_script s = trace_script(t, cpu);

	return (s.next != s.end ? s.next->at_ps : SIM_NEVER);
}

static void
note_late_cpu(struct recording *r)
{
	uint64_t ps;

	for (int cpu = 0; cpu < (int)MAX(r->cpus, 1); cpu++) {
		ps = MIN(first_ps(r->trace, ALL_CPUS), first_ps(r->trace, cpu));
		if (ps == 0 || ps == SIM_NEVER)
			continue;
		recording_note(r,
		    "CPU %d's first row is at %s; until its first, a CPU is "
		    "busy at the TSC's rate",
		    cpu, format_duration((double)ps).s);
		return;
	}
}

/* An option must not seem to have overridden what the file says. */
static void
note_unused(
    struct recording *r, const char *option, bool is_given, bool was_taken)
{
	if (is_given && !was_taken)
		recording_note(
		    r, "%s is ignored: this file has no use for it", option);
}

void
recording_finish(struct recording *r)
{
	r->cpus = MAX(r->cpus, r->trace->cpus);
	if (r->tsc_readings > 0)
		r->tsc_khz =
		    (uint32_t)(r->tsc_sum_khz / (double)r->tsc_readings + 0.5);
	if (r->trace->rows == 0)
		recording_lacks(r, "none of its intervals can be used");
	if (r->missing != nullptr)
		return;
	note_silent_cpus(r);
	note_late_cpu(r);
	note_unused(
	    r, "--interval", r->hints.interval_ps != 0, r->took_interval);
	note_unused(r, "--busy-mhz", r->hints.busy_khz != 0, r->took_busy_khz);
	note_unused(r, "--busy", r->hints.busy_ppm != 0, r->took_busy);
}
