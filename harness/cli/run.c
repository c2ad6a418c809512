/* pmcsim run: one sampling session, as a scenario written from the options. */
#include <jansson.h>
#include <unistd.h>

#include "harness/cli/cli.h"
#include "harness/util/file.h"

#define DEFAULT_PROFILE "zen2"
#define DEFAULT_CPUS 2
#define DEFAULT_RATE "1000"

struct options {
	struct common common;
	char *profile, *cpus, *tsc_mhz, *trace, *reload, *rate, *duration,
	    *output;
};

struct settings {
	const struct profile *profile;
	const struct trace *trace;
	uint64_t cpus;
	uint32_t tsc_khz;
	uint64_t reload;
	uint64_t duration_ps;
};

static bool
read_machine(const struct options *o, struct settings *s, GError **err)
{
	s->profile = profile_find(
	    o->profile != NULL ? o->profile : DEFAULT_PROFILE, err);
	if (s->profile == NULL)
		return (option_failed("--profile", err));
	s->tsc_khz = s->profile->machine.tsc_khz;
	if (o->tsc_mhz != NULL && !parse_mhz(o->tsc_mhz, &s->tsc_khz, err))
		return (option_failed("--tsc-mhz", err));
	if (o->trace != NULL && (s->trace = trace_load(o->trace, err)) == NULL)
		return (false);
	s->cpus = s->trace != NULL && s->trace->cpus > 0 ? s->trace->cpus :
							   DEFAULT_CPUS;
	if (o->cpus != NULL &&
	    !parse_integer(o->cpus, 1, SIM_MAX_CPUS, &s->cpus, err))
		return (option_failed("--cpus", err));
	return (s->trace == NULL || s->trace->cpus <= s->cpus ||
	    bad_input(err, "%s has rows for CPU %u, and --cpus is %" PRIu64,
		o->trace, s->trace->cpus - 1, s->cpus));
}

static bool
read_reload(const struct options *o, struct settings *s, GError **err)
{
	const char *rate = o->rate != NULL ? o->rate : DEFAULT_RATE;
	uint64_t microhertz, tsc_microhertz = (uint64_t)s->tsc_khz * 1000 * PPM;

	if (o->reload != NULL && o->rate != NULL)
		return (bad_input(err, "give --reload or --rate, not both"));
	if (o->reload != NULL)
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

/* A bare number is seconds.  The default is the trace's length, or else 1 s. */
static bool
read_duration(const struct options *o, struct settings *s, GError **err)
{
	g_autofree char *text = NULL;
	uint64_t unused;

	s->duration_ps = s->trace != NULL && s->trace->last_ps > 0 ?
	    s->trace->last_ps :
	    PS_PER_S;
	if (o->duration == NULL)
		return (true);
	text = g_strconcat(o->duration,
	    parse_decimal(o->duration, 0, &unused) ? "s" : "", NULL);
	return ((parse_duration(text, &s->duration_ps, err) &&
		    (s->duration_ps > 0 ||
			bad_input(err, "it must be above zero"))) ||
	    option_failed("--duration", err));
}

/* JSON's strings are YAML's too. */
static bool
append_trace(GString *text, const char *path, GError **err)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	json_auto_t *name = json_string(absolute);
	g_autofree char *quoted = NULL;

	if (name == NULL)
		return (
		    bad_input(err, "%s: the file's path is not UTF-8", path));
	quoted = json_dumps(name, JSON_ENCODE_ANY);
	g_string_append_printf(text, "trace: %s\n", quoted);
	return (true);
}

static struct plan *
make_plan(const struct options *o, GError **err)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct settings s = { 0 };
	const struct scenario *scenario;
	bool may_refuse;

	if (!read_machine(o, &s, err) || !read_reload(o, &s, err) ||
	    !read_duration(o, &s, err))
		return (NULL);
	g_string_printf(text,
	    "version: %d\ncpus: %" PRIu64 "\nmachine: {tsc_mhz: %u.%03u}\n",
	    SCENARIO_VERSION, s.cpus, s.tsc_khz / 1000, s.tsc_khz % 1000);
	if (o->trace != NULL && !append_trace(text, o->trace, err))
		return (NULL);
	may_refuse = !g_strv_contains(
			 (const char *const *)s.profile->tags, "sampling") ||
	    s.reload >> (profile_counter_width(&s.profile->machine) - 4) != 0;
	g_string_append_printf(text,
	    "steps:\n  - {start: %" PRIu64 "%s}\n  - wait: %" PRIu64
	    ".%03uns\n",
	    s.reload, may_refuse ? ", expect: anything" : "",
	    s.duration_ps / PS_PER_NS, (unsigned)(s.duration_ps % PS_PER_NS));
	scenario = scenario_parse("run", "the options", text->str, err);
	return (scenario != NULL ?
		plan_make(scenario->variants->pdata[0], s.profile, err) :
		NULL);
}

/* A run that never sampled has shown nothing, and must not pass for a success.
 */
static bool
check_started(const struct gate *g, GError **err)
{
	const struct result *result = RESULT(g->report, 0);

	return (g->report->refusal == 0 || result->findings->len > 0 ||
	    bad_input(err,
		"nothing was sampled: pmc_sample_start() refused this reload "
		"on %s "
		"with %s",
		result->profile, errno_name(g->report->refusal).s));
}

static enum status
run_to(struct gate *g, const struct options *o, GError **err)
{
	bool to_stdout = o->output == NULL || strcmp(o->output, "-") == 0;
	bool is_csv = g_strcmp0(o->common.format, "csv") == 0;
	bool is_report = g_strcmp0(o->common.format, "json") == 0 &&
	    !to_stdout && g_str_has_suffix(o->output, ".json");
	enum status status = STATUS_INPUT;
	struct output out;

	if (o->output == NULL && !is_csv)
		return (gate_run(g, err) && check_started(g, err) ?
			gate_report(g, stdout, err) :
			status);
	if (!output_open(&out, o->output, err))
		return (status);
	g->samples_fd = is_report ? -1 : fileno(out.stream);
	if (gate_run(g, err) && check_started(g, err))
		status = gate_report(g,
		    is_report	  ? out.stream :
			to_stdout ? stderr :
				    stdout,
		    err);
	if (*err != NULL)
		output_discard(&out);
	else
		output_close(&out, err);
	return (status);
}

static enum status
run(const struct command *self, char ***argv, GError **err)
{
	struct options o = { 0 };
	const GOptionEntry entries[] = {
		OPTION("profile", 0, &o.profile,
		    "The CPU: a name, or a YAML file (default: " DEFAULT_PROFILE
		    ")",
		    "NAME"),
		OPTION("cpus", 0, &o.cpus,
		    "How many (default: the trace's, or 2)", "N"),
		OPTION("tsc-mhz", 0, &o.tsc_mhz,
		    "The TSC's rate (default: the profile's)", "N"),
		OPTION("trace", 0, &o.trace,
		    "Frequencies to follow (default: steady at the TSC's rate)",
		    "FILE"),
		OPTION(
		    "reload", 0, &o.reload, "The period, in TSC cycles", "N"),
		OPTION("rate", 0, &o.rate,
		    "Or samples in a busy second (default: " DEFAULT_RATE ")",
		    "HZ"),
		OPTION("duration", 0, &o.duration,
		    "Simulated time (default: the trace's, or 1s)", "TIME"),
		OPTION("output", 'o', &o.output,
		    "Write the samples here, as CSV", "FILE"),
		OPTION("format", 0, &o.common.format,
		    "The report as text (default) or json; or csv, for the "
		    "samples",
		    "NAME"),
		{ 0 },
	};
	g_autoptr(GPtrArray) plans = g_ptr_array_new();
	struct gate g = { &o.common, NULL, plans, -1, .is_patient = true };
	const struct subject *s;
	struct plan *plan;

	if (!parse_options(self, entries, &o.common, 0, 1, argv, err) ||
	    !check_choice("--format", o.common.format, "text|json|csv", err) ||
	    (plan = make_plan(&o, err)) == NULL ||
	    (s = gate_open_subject((*argv)[0], BUILD_CHECKED, err)) == NULL)
		return (STATUS_INPUT);
	g_ptr_array_add(plans, plan);
	g.report = report_new(self->name, s);
	return (run_to(&g, &o, err));
}

const struct command command_run = {
	"run",
	"[SUBJECT]",
	"Sample once, along a frequency trace",
	"Examples:\n"
	"  pmcsim run --profile zen4 --trace steps.csv -o samples.csv\n"
	"  pmcsim run D59230.diff --tsc-mhz 3000 --reload 9e9 --duration 10s "
	"--format csv\n",
	run,
};
