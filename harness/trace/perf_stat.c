/*
 * perf stat -I -x: a line for each interval, CPU and event.
 *
 *	time, [CPUn,] count, unit, event, run time in ns, per cent running
 *
 * The time is the interval's end.  Without -A there is no CPU field, and counts
 * and run times are sums over the CPUs.
 */
#include <inttypes.h>

#include "harness/trace/formats.h"
#include "harness/util/units.h"

#define FIELDS 7 /* up to the per cent */

enum counter {
	APERF,
	MPERF,
	CYCLES,
	REF_CYCLES,
	TSC,
	NCOUNTERS
};

static const struct {
	const char *name;
	enum counter counter;
} events[] = { { "aperf", APERF }, { "mperf", MPERF }, { "tsc", TSC },
	{ "cycles", CYCLES }, { "cpu-cycles", CYCLES },
	{ "cpu_clk_unhalted.thread", CYCLES },
	{ "cpu_clk_unhalted.core", CYCLES }, { "ref-cycles", REF_CYCLES },
	{ "cpu_clk_unhalted.ref_tsc", REF_CYCLES } };

struct count {
	double events;
	double enabled_ns;
	uint8_t pmus;  /* a mask of those summed; 0 if it was not counted */
	uint8_t rings; /* 0 for all, or the modifier u or k */
};

struct counts {
	struct count of[NCOUNTERS];
	bool is_listed;
};

struct state {
	struct counts cpus[1 + SIM_MAX_CPUS]; /* ALL_CPUS comes first */
	int listed[1 + SIM_MAX_CPUS];
	unsigned nlisted;
	uint64_t start_ns, end_ns;
	uint64_t intervals, lines;
	uint64_t full, averaged, rateless, uncounted; /* CPUs' intervals */
	bool has_reference, has_sums, has_rings;
};

/* The time has nine decimals.  Returns the separator after it, or NUL. */
static char
find_separator(const char *line)
{
	const char *time = line + strspn(line, " \""), *end;
	uint64_t ns;

	end = number_scan(time, '.', 9, &ns);
	if (end == nullptr || end - time < 11 || end[-10] != '.')
		return ('\0');
	end += *end == '"';
	if (!g_ascii_ispunct(*end) && *end != ' ' && *end != '\t')
		return ('\0');
	return (*end);
}

/* Not a comment, nor what the measured command printed. */
static bool
is_count_line(const char *line, char separator)
{
	int fields = 1;

	if (!g_ascii_isdigit(line[strspn(line, " \"")]))
		return (false);
	for (; *line != '\0' && fields < FIELDS - 1; line++)
		fields += *line == separator;
	return (fields == FIELDS - 1);
}

/* Without -x, columns are padded and counts may have commas. */
static bool
recognise(struct cells *c, const char *line)
{
	char separator = find_separator(line);

	if (separator == '\0' || !is_count_line(line, separator) ||
	    (separator == ' ' && strstr(skip_blanks(line), "   ") != nullptr))
		return (false);
	c->separator = separator;
	return (true);
}

/* cycles:D, msr/tsc/, cpu_atom/cpu-cycles/u.  Returns -1 for other events. */
static int
find_counter(const char *event, struct count *c)
{
	const char *slash = strchr(event, '/');
	const char *name = slash != nullptr ? slash + 1 : event;
	size_t size = strcspn(name, "/:");
	bool user, kernel;

	for (size_t i = 0; i < nitems(events); i++) {
		if (strlen(events[i].name) != size ||
		    g_ascii_strncasecmp(name, events[i].name, size) != 0)
			continue;
		/* Uncore units have events named cycles too. */
		if (slash != nullptr && !g_str_has_prefix(event, "cpu") &&
		    !g_str_has_prefix(event, "msr/") &&
		    !g_str_has_prefix(event, "armv"))
			return (-1);
		user = strchr(name + size, 'u') != nullptr;
		kernel = strchr(name + size, 'k') != nullptr;
		c->rings = user == kernel ? 0 : user ? 'u' : 'k';
		c->pmus = g_str_has_prefix(event, "cpu_atom") ? 2 : 1;
		return ((int)events[i].counter);
	}
	return (-1);
}

static uint64_t
whole(double value)
{
	return ((uint64_t)(MIN(value, 1e18) + 0.5));
}

static uint64_t
khz_of(const struct count *c)
{
	return (whole(c->events * 1e6 / c->enabled_ns));
}

static bool
add_pair(struct reader *r, int cpu, const struct count *core,
    const struct count *ref, GError **err)
{
	struct state *s = r->state;
	const struct count *tsc = &s->cpus[1 + cpu].of[TSC];
	double tsc_khz = r->out->hints.tsc_khz;
	double ticks = tsc_khz * ref->enabled_ns / 1e6;

	if (core->rings != ref->rings)
		return (bad_input(err,
		    "cycles and ref-cycles differ in the modifiers u and k"));
	if (tsc->pmus != 0 && tsc->events > 0) {
		ticks = tsc->events;
		tsc_khz = ticks * 1e6 / tsc->enabled_ns;
	} else if (tsc_khz == 0) {
		s->rateless++;
		return (true);
	}
	s->full++;
	if (core->events == 0 || ref->events == 0)
		return (recording_add(
		    r->out, cpu, s->start_ns * PS_PER_NS, 0, 0, err));
	return (recording_add(r->out, cpu, s->start_ns * PS_PER_NS,
	    whole(tsc_khz * core->events / ref->events),
	    whole(ref->events / ticks * PPM), err));
}

static bool
add_cpu(struct reader *r, struct state *s, int cpu, GError **err)
{
	const struct count *of = s->cpus[1 + cpu].of;
	const struct count *core = &of[of[CYCLES].pmus != 0 ? CYCLES : APERF];

	if (of[TSC].pmus != 0 && of[TSC].events > 0 &&
	    !recording_saw_tsc(r->out, khz_of(&of[TSC]), err))
		return (false);
	if (of[APERF].pmus != 0 && of[MPERF].pmus != 0)
		return (add_pair(r, cpu, &of[APERF], &of[MPERF], err));
	if (of[CYCLES].pmus != 0 && of[REF_CYCLES].pmus != 0)
		return (add_pair(r, cpu, &of[CYCLES], &of[REF_CYCLES], err));
	if (core->pmus == 0 || s->has_reference) {
		s->uncounted++;
		return (true);
	}
	s->averaged++;
	return (recording_add_average(
	    r->out, cpu, s->start_ns * PS_PER_NS, khz_of(core), err));
}

static bool
end_interval(struct reader *r, struct state *s, GError **err)
{
	int cpu;

	while (s->nlisted > 0) {
		cpu = s->listed[--s->nlisted];
		if (!add_cpu(r, s, cpu, err)) {
			g_prefix_error(err, "the interval that ends at %s: ",
			    format_duration((double)s->end_ns * PS_PER_NS).s);
			return (false);
		}
		s->cpus[1 + cpu] = (struct counts){};
	}
	s->start_ns = s->end_ns;
	return (true);
}

static bool
follow_time(struct reader *r, struct state *s, GError **err)
{
	uint64_t ns;

	if (!cell_number(r->cells, r->cells->at[0], 9, GROUPS_NEVER, &ns, err))
		return (false);
	if (ns < s->end_ns)
		return (bad_input(
		    err, "time goes back; are two runs in one file?"));
	if (ns == s->end_ns)
		return (true);
	if (!end_interval(r, s, err) || !recording_reach(r->out, ns, err))
		return (false);
	s->end_ns = ns;
	s->intervals++;
	return (true);
}

/* Under -x, a locale's decimal comma makes two cells of 49,90. */
static bool
read_percent(struct cells *c, int at, uint64_t *hundredths, GError **err)
{
	const char *next = cell_at(c, at + 1);
	bool is_split = c->separator == ',' && strlen(cell_at(c, at)) <= 2 &&
	    strlen(next) == 2;
	uint64_t decimals;

	if (!cell_number(c, cell_at(c, at), 2, GROUPS_NEVER, hundredths, err))
		return (false);
	if (is_split && skip_integer(next, &decimals) == next + 2)
		*hundredths += decimals;
	return (true);
}

/* A multiplexed count has been scaled up to the time that it was enabled. */
static bool
read_count(
    struct cells *c, int at, int event, struct count *count, GError **err)
{
	uint64_t value, run_ns, percent;

	if (!cell_number(c, cell_at(c, at), 0, GROUPS_ALWAYS, &value, err) ||
	    !cell_number(
		c, cell_at(c, event + 1), 0, GROUPS_ALWAYS, &run_ns, err) ||
	    !read_percent(c, event + 2, &percent, err))
		return (false);
	count->events = (double)value;
	count->enabled_ns = (double)run_ns * 10000 / (double)MAX(percent, 1);
	if (run_ns == 0 || percent == 0)
		count->pmus = 0;
	return (true);
}

/* Of an event that is listed twice the first counts; a hybrid's two add up. */
static bool
add_count(struct state *s, struct cells *c, int cpu, int at, GError **err)
{
	int event = at + 1 + (*cell_at(c, at + 1) == '\0'), counter;
	struct counts *counts = &s->cpus[1 + cpu];
	struct count count = {}, *sum;

	if ((counter = find_counter(cell_at(c, event), &count)) < 0)
		return (true);
	if (!counts->is_listed)
		s->listed[s->nlisted++] = cpu;
	counts->is_listed = true;
	sum = &counts->of[counter];
	if (*cell_at(c, at) == '<' || (sum->pmus & count.pmus) != 0)
		return (true);
	if (!read_count(c, at, event, &count, err))
		return (false);
	if (count.pmus != 0)
		*sum = (struct count){ sum->events + count.events,
			sum->enabled_ns + count.enabled_ns,
			sum->pmus | count.pmus, count.rings };
	s->has_reference |= counter == MPERF || counter == REF_CYCLES;
	s->has_rings |= count.rings != 0;
	s->has_sums |= cpu == ALL_CPUS;
	return (true);
}

static bool
read_line(struct reader *r, char *line, GError **err)
{
	struct state *s = r->state;
	struct cells *c = r->cells;
	uint64_t cpu;

	if (!is_count_line(line, c->separator))
		return (true);
	s->lines++;
	if (!cells_split(c, line, FIELDS + 1, nullptr, err) ||
	    !follow_time(r, s, err))
		return (false);
	if (skip_integer(skip_word(cell_at(c, 1), "CPU"), &cpu) != nullptr)
		return (recording_has_cpu(r->out, cpu, err) &&
		    add_count(s, c, (int)cpu, 2, err));
	if (g_ascii_isalpha(*cell_at(c, 1)))
		return (bad_input(err,
		    "counts for '%s' cannot be given to CPUs; record with perf "
		    "stat -a -A",
		    cell_at(c, 1)));
	return (add_count(s, c, ALL_CPUS, 1, err));
}

static void
note_assumptions(struct recording *out, const struct state *s)
{
	if (s->has_sums)
		recording_note(out,
		    "without -A the counts are sums, so every CPU follows "
		    "their mean");
	if (s->has_rings)
		recording_note(out,
		    "the events count one of user and kernel mode; the other "
		    "is "
		    "taken as idle");
	if (s->uncounted > 0)
		recording_note(out,
		    "a count is missing in %" PRIu64
		    " of the CPUs' intervals; the interval before is taken to "
		    "hold",
		    s->uncounted);
}

static bool
end(struct reader *r, GError **err)
{
	struct state *s = r->state;

	if (!end_interval(r, s, err))
		return (false);
	recording_count(r->out, "intervals", s->intervals);
	recording_count(r->out, "count_lines", s->lines);
	if (s->rateless > 0 && s->full == 0)
		recording_lacks(r->out,
		    "the file has no msr/tsc/ count, so the rate of its "
		    "reference "
		    "counter is not known; give --tsc-mhz N");
	else
		s->uncounted += s->rateless;
	if (s->averaged > 0)
		recording_lacks_reference(r->out,
		    "the file has no reference counter (ref-cycles, or "
		    "msr/aperf/ "
		    "with msr/mperf/)");
	note_assumptions(r->out, s);
	return (s->full + s->averaged + s->rateless > 0 ||
	    bad_input(err,
		"no cycles were counted; record with perf stat -a -A -I 100 "
		"-x, "
		"-e msr/aperf/,msr/mperf/,msr/tsc/"));
}

const struct text_format format_perf_stat = { "perf-stat", sizeof(struct state),
	false, recognise, read_line, end };
