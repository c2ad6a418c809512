/*
 * powerd -v: a line for each poll, with no time.
 *
 *	load  43%, current freq 1200 MHz ( 5), wanted freq 1376 MHz
 *
 * The load is a sum over the CPUs, whose number is not logged either.  The
 * wanted frequency is only a wish.
 */
#include "harness/trace/formats.h"

struct state {
	uint64_t polls;
	uint64_t most_load;
	bool has_omissions;
};

/* A logger may have put something before it. */
static const char *
read_load(const char *line, uint64_t *load)
{
	const char *rest = skip_word(strstr(line, "load "), "load");

	return (skip_word(
	    skip_word(skip_integer(rest, load), "%,"), "current freq"));
}

static bool
recognise(struct cells *scratch, const char *line)
{
	uint64_t load;

	return (read_load(line, &load) != nullptr);
}

static bool
read_line(struct reader *r, char *line, GError **err)
{
	const struct hints *h = &r->out->hints;
	struct state *s = r->state;
	uint64_t load = 0, mhz = 0, at_ps = r->out->duration_ps;
	const char *rest;

	s->has_omissions |= skip_word(line, "...") != nullptr;
	rest = read_load(line, &load);
	if (rest == nullptr && strstr(line, "wanted") == nullptr)
		return (true);
	rest = skip_integer(rest, &mhz);
	if (skip_word(rest, "MHz") == nullptr || mhz == 0 || mhz > PPM ||
	    load > PPM)
		return (
		    bad_input(err, "expected 'load N%%, current freq N MHz'"));
	s->polls++;
	s->most_load = MAX(s->most_load, load);
	extent_add(&r->out->busy_khz, (uint32_t)mhz * 1000);
	if (h->interval_ps == 0 || h->cpus == 0)
		return (true);
	return (recording_reach(r->out,
		    at_ps / PS_PER_NS + h->interval_ps / PS_PER_NS, err) &&
	    recording_add(r->out, ALL_CPUS, at_ps, mhz * 1000,
		load * (PPM / 100) / h->cpus, err));
}

static bool
end(struct reader *r, GError **err)
{
	const struct hints *h = &r->out->hints;
	const struct state *s = r->state;

	recording_count(r->out, "intervals", s->polls);
	r->out->cpus = h->cpus;
	r->out->took_interval = true;
	if (h->interval_ps == 0 || h->cpus == 0)
		recording_lacks(r->out,
		    "powerd logs neither its interval (-p, 250 ms by default) "
		    "nor "
		    "how many CPUs its load is summed over; give%s%s",
		    h->interval_ps == 0 ? " --interval TIME" : "",
		    h->cpus == 0 ? " --cpus N" : "");
	else if (s->most_load > (uint64_t)h->cpus * 100)
		recording_note(r->out,
		    "the load reaches %u%%, more than --cpus allows; it is "
		    "capped",
		    (unsigned)s->most_load);
	if (s->has_omissions)
		recording_note(r->out, "lines left out at '...' take no time");
	return (
	    s->polls > 0 || bad_input(err, "there is no whole line of load"));
}

const struct text_format format_powerd = { "powerd", sizeof(struct state),
	false, recognise, read_line, end };
