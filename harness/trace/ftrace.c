/*
 * The cpu_frequency and cpu_idle tracepoints, as ftrace, trace-cmd report and
 * perf script print them:
 *
 *	task-pid (tgid) [cpu] flags seconds: event: state=S cpu_id=C
 *
 * Only changes are logged, so a CPU's first rows wait until both its frequency
 * and its idle state have shown.
 */
#include <inttypes.h>

#include "harness/trace/formats.h"
#include "harness/util/units.h"

#define LEAVES_IDLE UINT32_MAX

/* CPUs' trace clocks differ a little, and one may log another's change. */
#define MAX_SKEW_NS 10000000

struct change {
	uint64_t at_ps;
	uint32_t khz; /* or 0, for a change of idle state */
	bool is_busy;
};

struct cpu {
	GArray *waiting; /* of struct change */
	uint64_t at_ps;
	uint32_t khz;
	bool is_busy;
	bool has_idle;
	bool is_started;
};

struct state {
	struct cpu cpus[SIM_MAX_CPUS];
	uint64_t first_ns;
	uint64_t kept; /* changes that have had to wait */
	uint64_t events, frequency_events, idle_events, losses;
	unsigned late, sleepless, clockless; /* CPUs */
};

struct head {
	uint64_t ns;
	uint64_t cpu; /* that logged it, or 0 */
	bool has_cpu;
	const char *event;
};

static void
find_cpu(const char *line, const char *stamp, struct head *h)
{
	const char *bracket = memrchr(line, '[', (size_t)(stamp - line));

	h->has_cpu = bracket != nullptr &&
	    skip_word(skip_integer(bracket + 1, &h->cpu), "]") != nullptr;
}

/* A task's name can hold anything, so look for the stamp: " 538.064659: ". */
static bool
read_head(const char *line, struct head *h)
{
	const char *stamp, *rest;
	uint64_t period;

	for (const char *colon = line; (colon = strchr(colon, ':')) != nullptr;
	    colon++) {
		for (stamp = colon; stamp > line &&
		    (g_ascii_isdigit(stamp[-1]) || stamp[-1] == '.');)
			stamp--;
		if (colon[1] != ' ' ||
		    (stamp > line && stamp[-1] != ' ' && stamp[-1] != ']') ||
		    memchr(stamp, '.', (size_t)(colon - stamp)) == nullptr ||
		    number_scan(stamp, '.', 9, &h->ns) != colon)
			continue;
		find_cpu(line, stamp, h);
		/* perf script may add a period, and names the subsystem. */
		rest = skip_integer(colon + 1, &period);
		h->event = skip_blanks(rest != nullptr ? rest : colon + 1);
		if ((rest = skip_word(h->event, "power:")) != nullptr)
			h->event = rest;
		return (true);
	}
	return (false);
}

static bool
recognise(struct cells *scratch, const char *line)
{
	struct head h;

	return (read_head(line, &h) &&
	    (skip_word(h.event, "cpu_frequency:") != nullptr ||
		skip_word(h.event, "cpu_idle:") != nullptr ||
		(h.has_cpu && *line != '[' &&
		    strchr(h.event, ':') != nullptr)));
}

static bool
apply(struct reader *r, int id, const struct change *change, GError **err)
{
	struct cpu *cpu = &((struct state *)r->state)->cpus[id];

	if (change->khz != 0)
		cpu->khz = change->khz;
	else
		cpu->is_busy = change->is_busy;
	return (recording_add(
	    r->out, id, change->at_ps, cpu->khz, cpu->is_busy ? PPM : 0, err));
}

static bool
start(struct reader *r, int id, GError **err)
{
	struct cpu *cpu = &((struct state *)r->state)->cpus[id];
	g_autoptr(GArray) waiting = g_steal_pointer(&cpu->waiting);

	cpu->is_started = true;
	if (!apply(r, id, &(struct change){ 0, cpu->khz }, err))
		return (false);
	for (unsigned i = 0; i < waiting->len; i++)
		if (!apply(
			r, id, &g_array_index(waiting, struct change, i), err))
			return (false);
	return (true);
}

/* Keep the change, and learn from it how the CPU began. */
static bool
wait_for_both(
    struct state *s, struct cpu *cpu, const struct change *change, GError **err)
{
	const struct change *last;

	if (cpu->waiting == nullptr)
		cpu->waiting = g_array_new(FALSE, FALSE, sizeof(*change));
	if (change->khz != 0 && cpu->khz == 0) {
		cpu->khz = change->khz;
		s->late += change->at_ps > 0;
	} else if (change->khz == 0 && !cpu->has_idle) {
		cpu->is_busy = !change->is_busy;
		cpu->has_idle = true;
	} else {
		last = &g_array_index(
		    cpu->waiting, struct change, cpu->waiting->len - 1);
		if (last->khz == change->khz &&
		    last->is_busy == change->is_busy)
			return (true);
	}
	g_array_append_val(cpu->waiting, *change);
	return (++s->kept <= TRACE_MAX_POINTS ||
	    bad_input(
		err, "more than the limit of %u changes", TRACE_MAX_POINTS));
}

static bool
add_change(struct reader *r, int id, struct change change, GError **err)
{
	struct state *s = r->state;
	struct cpu *cpu = &s->cpus[id];

	if (change.at_ps + MAX_SKEW_NS * PS_PER_NS < cpu->at_ps)
		return (bad_input(err, "time goes back by %s for CPU %d",
		    format_duration((double)(cpu->at_ps - change.at_ps)).s,
		    id));
	change.at_ps = cpu->at_ps = MAX(cpu->at_ps, change.at_ps);
	if (change.khz != 0)
		extent_add(&r->out->busy_khz, change.khz);
	if (cpu->is_started)
		return (apply(r, id, &change, err));
	return (wait_for_both(s, cpu, &change, err) &&
	    (cpu->khz == 0 || !cpu->has_idle || start(r, id, err)));
}

static bool
read_event(struct reader *r, const char *event, uint64_t at_ps, GError **err)
{
	const char *frequency = skip_word(event, "cpu_frequency:");
	const char *rest = frequency != nullptr ? frequency :
						  skip_word(event, "cpu_idle:");
	struct state *s = r->state;
	uint64_t value = 0, cpu = 0;

	if (rest == nullptr)
		return (true);
	rest = skip_integer(skip_word(rest, "state="), &value);
	if (skip_integer(skip_word(rest, "cpu_id="), &cpu) == nullptr)
		return (bad_input(err, "expected state=N cpu_id=N"));
	if (frequency != nullptr && (value == 0 || value > MAX_KHZ))
		return (bad_input(
		    err, "state=%" PRIu64 " is not a frequency in kHz", value));
	*(frequency != nullptr ? &s->frequency_events : &s->idle_events) += 1;
	return (recording_has_cpu(r->out, cpu, err) &&
	    add_change(r, (int)cpu,
		frequency != nullptr ?
		    (struct change){ at_ps, (uint32_t)value } :
		    (struct change){ at_ps, 0, value == LEAVES_IDLE },
		err));
}

/* ftrace's header has "#P:8", and trace-cmd's "cpus=8". */
static bool
read_remark(struct reader *r, const char *line, GError **err)
{
	const char *count = *line == '#' ?
	    skip_word(strstr(line, "#P:"), "#P:") :
	    skip_word(line, "cpus=");
	uint64_t cpus = 0;

	if (strstr(line, "[LOST ") != nullptr ||
	    strstr(line, "EVENTS DROPPED]") != nullptr)
		((struct state *)r->state)->losses++;
	if (*line != '#' && strstr(line, "cpu_id=") != nullptr)
		return (bad_input(err,
		    "the event has no time in seconds; record with the "
		    "trace clock local or mono"));
	return (skip_integer(count, &cpus) == nullptr || cpus == 0 ||
	    recording_has_cpu(r->out, cpus - 1, err));
}

static bool
read_line(struct reader *r, char *line, GError **err)
{
	struct state *s = r->state;
	struct head h;
	uint64_t ns;

	if (*line == '#' || !read_head(line, &h))
		return (read_remark(r, line, err));
	if (s->events++ == 0)
		s->first_ns = h.ns;
	if (h.ns + MAX_SKEW_NS < s->first_ns)
		return (bad_input(err, "the event is older than the first"));
	ns = h.ns - MIN(h.ns, s->first_ns);
	return (recording_reach(r->out, ns, err) &&
	    (!h.has_cpu || recording_has_cpu(r->out, h.cpu, err)) &&
	    read_event(r, h.event, ns * PS_PER_NS, err));
}

/* Start the CPUs that logged only one of the two events. */
static bool
start_the_rest(struct reader *r, struct state *s, uint32_t khz, GError **err)
{
	for (struct cpu *cpu = s->cpus; cpu < s->cpus + r->out->cpus; cpu++) {
		if (cpu->waiting == nullptr)
			continue;
		s->sleepless += !cpu->has_idle;
		s->clockless += cpu->khz == 0;
		cpu->is_busy |= !cpu->has_idle;
		if (cpu->khz == 0)
			cpu->khz = khz;
		if (!start(r, (int)(cpu - s->cpus), err))
			return (false);
	}
	return (true);
}

static void
note_assumptions(struct recording *out, const struct state *s, uint32_t khz)
{
	if (s->late > 0)
		recording_note(out,
		    "until its first cpu_frequency event, a CPU is taken to "
		    "run "
		    "at that event's frequency");
	if (s->sleepless > 0)
		recording_note(out,
		    "no cpu_idle event for %u of the CPUs: taken as always "
		    "busy",
		    s->sleepless);
	if (s->clockless > 0 && out->hints.busy_khz == 0)
		recording_note(out,
		    "no cpu_frequency event for %u of the CPUs: taken to run "
		    "at "
		    "%g MHz, the others' highest; --busy-mhz sets another",
		    s->clockless, khz / 1000.0);
	if (s->losses > 0)
		recording_note(out,
		    "the kernel lost events in %" PRIu64
		    " places; the state before each is taken to hold",
		    s->losses);
}

static bool
end(struct reader *r, GError **err)
{
	struct state *s = r->state;
	struct recording *out = r->out;
	uint32_t khz = out->hints.busy_khz != 0 ? out->hints.busy_khz :
						  out->busy_khz.max;

	recording_count(out, "events", s->events);
	recording_count(out, "cpu_frequency_events", s->frequency_events);
	recording_count(out, "cpu_idle_events", s->idle_events);
	if (s->frequency_events + s->idle_events == 0)
		return (bad_input(err,
		    "the trace has no cpu_frequency or cpu_idle event; record "
		    "power:cpu_frequency and power:cpu_idle"));
	if (khz == 0)
		recording_lacks(out,
		    "the trace has no cpu_frequency event (CPUs that manage "
		    "their own clock log none); give --busy-mhz N");
	else if (!start_the_rest(r, s, khz, err))
		return (false);
	out->took_busy_khz = s->clockless > 0;
	note_assumptions(out, s, khz);
	return (true);
}

static void
release(void *state)
{
	struct state *s = state;

	for (size_t i = 0; i < nitems(s->cpus); i++)
		g_clear_pointer(&s->cpus[i].waiting, g_array_unref);
}

const struct text_format format_ftrace = { "ftrace", sizeof(struct state),
	false, recognise, read_line, end, release };
