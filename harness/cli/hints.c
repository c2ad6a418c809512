#include "harness/cli/hints.h"

/* A bare number is seconds.  An option that is not given leaves *ps alone. */
bool
parse_time(const char *option, const char *text, uint64_t *ps, GError **err)
{
	g_autofree char *with_unit = nullptr;
	uint64_t unused;

	if (text == nullptr)
		return (true);
	with_unit = g_strconcat(
	    text, parse_decimal(text, 0, &unused) ? "s" : "", nullptr);
	return ((parse_duration(with_unit, ps, err) &&
		    (*ps >= PS_PER_NS ||
			bad_input(err, "it must be 1ns or more"))) ||
	    option_failed(option, err));
}

bool
hints_parse(const struct hint_options *o, struct hints *h, GError **err)
{
	uint64_t cpus = 0;

	if (o->cpus != nullptr &&
	    !parse_integer(o->cpus, 1, SIM_MAX_CPUS, &cpus, err))
		return (option_failed("--cpus", err));
	h->cpus = (uint32_t)cpus;
	if (o->tsc_mhz != nullptr && !parse_mhz(o->tsc_mhz, &h->tsc_khz, err))
		return (option_failed("--tsc-mhz", err));
	if (o->busy != nullptr && o->busy_mhz != nullptr)
		return (bad_input(err, "give --busy or --busy-mhz, not both"));
	if (o->busy_mhz != nullptr &&
	    !parse_mhz(o->busy_mhz, &h->busy_khz, err))
		return (option_failed("--busy-mhz", err));
	if (o->busy != nullptr &&
	    !(parse_share(o->busy, &h->busy_ppm, err) &&
		(h->busy_ppm > 0 || bad_input(err, "it must be above zero"))))
		return (option_failed("--busy", err));
	return (parse_time("--interval", o->interval, &h->interval_ps, err));
}
