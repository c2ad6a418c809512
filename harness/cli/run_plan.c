/* A run's options become a scenario, so that a finding has a case to replay. */
#include "harness/cli/run.h"

#include "harness/scenario/pmu_event.h"
#include "harness/trace/convert.h"

#define DEFAULT_CPUS 2

struct settings {
	const struct profile *profile;
	struct hints given;
	uint32_t cpus;
	uint32_t tsc_khz;
	uint64_t reload;
	uint64_t duration_ps;
};

static const char *const workloads[][2] = {
	{ "kernel", "kind: kernel" },
	{ "user", "kind: user" },
	{ "syscalls", "kind: syscalls, user: 700us, syscall: 200us" },
};

static uint64_t
first_of(uint64_t given, uint64_t recorded, uint64_t otherwise)
{
	return (given != 0 ? given : recorded != 0 ? recorded : otherwise);
}

static bool
read_recording(const struct run_options *o, const struct hints *given,
    struct run *run, GError **err)
{
	const struct recording *r;

	if (o->trace == nullptr)
		return ((given->interval_ps | given->busy_khz |
			    given->busy_ppm) == 0 ||
		    bad_input(err,
			"--interval, --busy and --busy-mhz go with --trace"));
	if ((r = run->recording = recording_load(o->trace, given, err)) ==
	    nullptr)
		return (false);
	if (r->missing != nullptr)
		return (bad_input(err, "%s: %s", r->name, r->missing));
	return (given->cpus == 0 || r->trace->cpus <= given->cpus ||
	    bad_input(err, "%s has rows for CPU %u, and --cpus is %u", r->name,
		r->trace->cpus - 1, given->cpus));
}

static bool
read_reload(const struct run_options *o, struct settings *s, GError **err)
{
	const char *rate = o->rate != nullptr ? o->rate : DEFAULT_RATE;
	uint64_t microhertz, tsc_microhertz = (uint64_t)s->tsc_khz * 1000 * PPM;

	if (o->reload != nullptr && o->rate != nullptr)
		return (bad_input(err, "give --reload or --rate, not both"));
	if (o->reload != nullptr)
		return (
		    parse_integer(o->reload, 1, UINT64_MAX, &s->reload, err) ||
		    option_failed("--reload", err));
	if (!parse_decimal(rate, 6, &microhertz) || microhertz == 0 ||
	    microhertz > tsc_microhertz)
		return (bad_input(err,
		    "--rate: '%s' is not a rate in Hz from 0.000001 to the "
		    "TSC's",
		    rate));
	s->reload = (tsc_microhertz + microhertz / 2) / microhertz;
	return (true);
}

/* Only cycles come at a rate that the TSC's can stand for. */
static bool
check_event(const struct run_options *o, const struct settings *s, GError **err)
{
	struct pmu_event event;

	if (o->event == nullptr)
		return (true);
	if (!pmu_event_parse(s->profile, o->event, &event, err))
		return (option_failed("--event", err));
	return (o->reload != nullptr || event.counts == SIM_EV_CYCLES ||
	    event.counts == SIM_EV_REF_CYCLES ||
	    bad_input(err, "--event %s needs --reload N, in events", o->event));
}

static bool
read_settings(const struct run_options *o, struct settings *s, struct run *run,
    GError **err)
{
	static const struct recording none;
	const struct recording *r;

	s->profile = profile_find(
	    o->profile != nullptr ? o->profile : DEFAULT_PROFILE, err);
	if (s->profile == nullptr)
		return (option_failed("--profile", err));
	if (!hints_parse(&o->hint, &s->given, err) ||
	    !parse_time(
		"--duration", o->duration, &s->given.duration_ps, err) ||
	    !check_choice(
		"--workload", o->workload, "kernel|user|syscalls", err) ||
	    !check_event(o, s, err) || !read_recording(o, &s->given, run, err))
		return (false);
	r = run->recording != nullptr ? run->recording : &none;
	s->cpus = (uint32_t)first_of(s->given.cpus, r->cpus, DEFAULT_CPUS);
	s->tsc_khz = (uint32_t)first_of(
	    s->given.tsc_khz, r->tsc_khz, s->profile->machine.tsc_khz);
	s->duration_ps = first_of(
	    s->given.duration_ps, r->duration_ps, PS_PER_S);
	return (read_reload(o, s, err));
}

/*
 * A pipe is gone by the time of a replay, and so are the options.  In a
 * scenario, a name must be UTF-8, and $ begins a variable.
 */
static bool
can_read_again(const char *path, const struct recording *r)
{
	g_autofree char *name = g_path_get_basename(path);
	const struct hints *h = &r->hints;

	if (strcmp(path, "-") == 0 || g_str_has_prefix(path, "/dev/") ||
	    !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
	    !g_utf8_validate(name, -1, nullptr) || strchr(name, '$') != nullptr)
		return (false);
	return (strcmp(r->format, "csv") == 0 ||
	    (h->interval_ps | h->tsc_khz | h->busy_khz | h->busy_ppm | h->cpus |
		h->duration_ps) == 0);
}

/* Returns the trace's folder.  JSON's strings are YAML's too. */
static char *
append_trace(GString *text, const struct run_options *o, struct run *run)
{
	const struct recording *r = run->recording;
	g_autofree char *path = nullptr, *name = nullptr, *quoted = nullptr;

	if (!can_read_again(o->trace, r))
		run->copy_path = g_strdup_printf("%s/trace-%016" PRIx64 ".csv",
		    o->common.out, trace_hash(r->trace));
	path = g_canonicalize_filename(
	    run->copy_path != nullptr ? run->copy_path : o->trace, nullptr);
	trace_remember(path, r->trace);
	name = g_path_get_basename(path);
	quoted = json_quote(name, strlen(name));
	g_string_append_printf(text, "trace: %s\n", quoted);
	return (g_path_get_dirname(path));
}

static void
append_start(GString *text, const struct settings *s)
{
	bool may_refuse = !g_strv_contains(
			      (const char *const *)s->profile->tags,
			      "sampling") ||
	    s->reload >> (profile_counter_width(&s->profile->machine) - 4) != 0;

	g_string_append_printf(text, "  - {start: %" PRIu64 "%s}\n", s->reload,
	    may_refuse ? ", expect: anything" : "");
}

static void
append_steps(GString *text, const char *event, const struct settings *s)
{
	g_autofree char *name = event != nullptr ?
	    json_quote(event, strlen(event)) :
	    nullptr;

	g_string_append(text, "steps:\n");
	if (event == nullptr)
		append_start(text, s);
	else
		g_string_append_printf(text,
		    "  - {allocate: %s, every: %" PRIu64 "}\n  - pmc: start\n",
		    name, s->reload);
	g_string_append_printf(text, "  - wait: %" PRIu64 ".%03uns\n",
	    s->duration_ps / PS_PER_NS, (unsigned)(s->duration_ps % PS_PER_NS));
}

bool
run_plan(const struct run_options *o, struct run *run, GError **err)
{
	g_autoptr(GString) text = g_string_new(nullptr);
	struct settings s = {};
	struct scenario *scenario;
	char *folder = nullptr;

	if (!read_settings(o, &s, run, err))
		return (false);
	g_string_printf(text,
	    "version: %d\ncpus: %u\nmachine: {tsc_mhz: %u.%03u}\n",
	    SCENARIO_VERSION, s.cpus, s.tsc_khz / 1000, s.tsc_khz % 1000);
	for (size_t i = 0; i < nitems(workloads); i++)
		if (g_strcmp0(o->workload, workloads[i][0]) == 0)
			g_string_append_printf(
			    text, "workload: [{%s}]\n", workloads[i][1]);
	if (o->trace != nullptr)
		folder = append_trace(text, o, run);
	append_steps(text, o->event, &s);
	if ((scenario = scenario_parse("run", "the options", text->str, err)) ==
	    nullptr)
		return (false);
	if (folder != nullptr)
		scenario->folder = folder;
	run->plan = plan_make(scenario->variants->pdata[0], s.profile, err);
	return (run->plan != nullptr);
}
