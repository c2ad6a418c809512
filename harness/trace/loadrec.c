/*
 * loadrec(1) of powerd++: sysctls as name=value, and then rows of integers.  A
 * row has the milliseconds since the last, each CPU's MHz (if the feature is
 * announced), and each CPU's five tick counts of kern.cp_times.
 */
#include <inttypes.h>

#include "harness/trace/formats.h"

#define FEATURE_FREQUENCY 1
#define STATES 5 /* the last is idle */
#define MAX_FIELDS (1 + (1 + STATES) * SIM_MAX_CPUS)

struct state {
	bool has_header;
	uint64_t features;
	uint64_t ncpu;
	unsigned width;
	uint64_t fields[MAX_FIELDS];
	uint32_t busy_ppm[SIM_MAX_CPUS];
	uint64_t now_ns;
	uint64_t intervals, tickless;
	double busy_ticks, ticks;
};

static bool
recognise(struct cells *scratch, const char *line)
{
	return (
	    skip_word(line, "usr.app.powerdxx.loadrec.features=") != nullptr ||
	    skip_word(line, "hw.ncpu=") != nullptr);
}

static bool
read_fields(struct state *s, const char *line, GError **err)
{
	unsigned n, each = STATES + (s->features & FEATURE_FREQUENCY);

	for (n = 0; *(line = skip_blanks(line)) != '\0'; n++) {
		if (n == MAX_FIELDS || n > each * SIM_MAX_CPUS)
			return (bad_input(err, "more than the limit of %d CPUs",
			    SIM_MAX_CPUS));
		line = skip_integer(line, &s->fields[n]);
		if (line == nullptr || s->fields[n] >> 48 != 0)
			return (bad_input(err,
			    "field %u is not a whole number in range", n + 1));
	}
	if (s->width == 0 && n > 1 && (n - 1) % each == 0)
		s->width = n;
	return (n == s->width ||
	    bad_input(err,
		"the row has %u fields; expected the time and then %u for each "
		"CPU, alike in all rows",
		n, each));
}

/* With about three ticks to an interval, some have none: the last share holds.
 */
static void
read_share(struct state *s, const uint64_t *ticks, unsigned cpu)
{
	uint64_t busy = ticks[0] + ticks[1] + ticks[2] + ticks[3];
	uint64_t all = busy + ticks[STATES - 1];

	if (all != 0)
		s->busy_ppm[cpu] = (uint32_t)((double)busy * PPM / (double)all +
		    0.5);
	if (s->fields[0] == 0)
		return;
	s->tickless += all == 0;
	s->busy_ticks += (double)busy;
	s->ticks += (double)all;
}

/* A row of 0 ms, the first, has the totals since boot and is no interval. */
static bool
add_row(struct reader *r, struct state *s, GError **err)
{
	bool has_mhz = (s->features & FEATURE_FREQUENCY) != 0;
	unsigned columns = (s->width - 1) / (STATES + has_mhz);
	const uint64_t *ticks = &s->fields[has_mhz ? 1 + columns : 1];
	uint64_t khz, at_ps = s->now_ns * PS_PER_NS;

	r->out->cpus = s->ncpu != 0 ? (uint32_t)MIN(s->ncpu, columns) : columns;
	for (unsigned cpu = 0; cpu < r->out->cpus; cpu++, ticks += STATES) {
		read_share(s, ticks, cpu);
		khz = has_mhz ? s->fields[1 + cpu] * 1000 :
				r->out->hints.busy_khz;
		if (s->fields[0] == 0 || (khz == 0 && !has_mhz))
			continue;
		if (!recording_add(
			r->out, (int)cpu, at_ps, khz, s->busy_ppm[cpu], err))
			return (false);
		if (khz != 0)
			extent_add(&r->out->busy_khz, (uint32_t)khz);
	}
	s->intervals += s->fields[0] != 0;
	s->now_ns += MIN(s->fields[0], UINT64_C(1) << 40) * 1000000;
	return (recording_reach(r->out, s->now_ns, err));
}

static bool
read_line(struct reader *r, char *line, GError **err)
{
	struct state *s = r->state;

	if (g_ascii_isdigit(*skip_blanks(line)) && s->has_header)
		return (read_fields(s, line, err) && add_row(r, s, err));
	if (!recognise(nullptr, line))
		return (true);
	if (s->width != 0)
		return (bad_input(err, "a second recording begins"));
	s->has_header = true;
	return (skip_integer(strchr(line, '=') + 1,
		    *skip_blanks(line) == 'h' ? &s->ncpu : &s->features) !=
		nullptr ||
	    bad_input(err, "expected a whole number after '='"));
}

static bool
end(struct reader *r, GError **err)
{
	const struct state *s = r->state;

	r->out->took_busy_khz = (s->features & FEATURE_FREQUENCY) == 0;
	recording_count(r->out, "intervals", s->intervals);
	recording_count(r->out, "tickless_intervals", s->tickless);
	if (s->ticks > 0)
		json_object_set_new(r->out->details, "mean_busy",
		    json_real(s->busy_ticks / s->ticks));
	if (s->tickless > 0)
		recording_note(r->out,
		    "no tick fell in %" PRIu64
		    " of the CPUs' intervals; the busy share before is taken "
		    "to hold",
		    s->tickless);
	if (r->out->trace->rows == 0)
		recording_lacks(r->out,
		    "this loadrec did not record frequencies; give --busy-mhz "
		    "N");
	return (s->intervals > 0 ||
	    bad_input(err, "there are no intervals below the sysctls"));
}

const struct text_format format_loadrec = { "loadrec", sizeof(struct state),
	false, recognise, read_line, end };
