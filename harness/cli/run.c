/* pmcsim run: one sampling session, and where its samples and its report go. */
#include "harness/cli/run.h"

#include "harness/report/samples.h"
#include "harness/util/file.h"

/* A run that never sampled has shown nothing, and must not pass for a success.
 */
static bool
check_started(const struct gate *g, GError **err)
{
	const struct result *result = RESULT(g->report, 0);

	if (g->report->samples > 0 || result_has_new(result) ||
	    result->failure != nullptr)
		return (true);
	if (g->report->refusal != 0)
		return (bad_input(err,
		    "nothing was sampled: pmc_sample_start() refused this "
		    "reload "
		    "on %s with %s",
		    result->profile, errno_name(g->report->refusal).s));
	if (result->findings->len > 0)
		return (bad_input(err, "nothing was sampled on %s: %s",
		    result->profile, REPORTED(result, 0)->message));
	g_ptr_array_add(g->report->notes,
	    g_strdup(
		"no CPU was busy for a whole period, so there is no sample"));
	return (true);
}

/* Like a case that cannot be saved, a failure here costs only a note. */
static void
save_trace(const struct run *run, GPtrArray *notes)
{
	g_autoptr(GError) error = nullptr;
	struct output out;

	if (output_open(&out, run->copy_path, &error)) {
		trace_write_csv(run->recording->trace,
		    run->recording->duration_ps, out.stream);
		output_close(&out, &error);
	}
	if (error != nullptr)
		g_ptr_array_add(notes,
		    g_strconcat(
			"the case lacks its trace: ", error->message, nullptr));
}

static enum status
play(struct gate *g, const struct run *run, FILE *report, GError **err)
{
	const struct recording *r = run->recording;

	for (unsigned i = 0; r != nullptr && i < r->notes->len; i++)
		g_ptr_array_add(g->report->notes,
		    g_strconcat("trace: ", r->notes->pdata[i], nullptr));
	if (!gate_run(g, err) || !check_started(g, err))
		return (STATUS_INPUT);
	if (r != nullptr && run->copy_path != nullptr &&
	    RESULT(g->report, 0)->case_path != nullptr)
		save_trace(run, g->report->notes);
	return (gate_report(g, report, err));
}

/* The samples' format, or NULL if the output is for the report. */
static const struct sample_format *
choose_output(struct run_options *o)
{
	const struct sample_format *f = samples_named(o->common.format);

	if (f != nullptr) {
		o->common.format = nullptr;
		return (f);
	}
	if (o->output == nullptr)
		return (nullptr);
	if ((f = samples_for_path(o->output)) != nullptr)
		return (f);
	if (!g_str_has_suffix(o->output, ".json"))
		return (&samples_csv);
	if (o->common.format == nullptr)
		o->common.format = "json";
	return (nullptr);
}

/* Samples on standard output send the report to standard error. */
static enum status
play_to_output(
    struct gate *g, struct run_options *o, const struct run *run, GError **err)
{
	const struct sample_format *format = choose_output(o);
	enum status status = STATUS_INPUT;
	struct output out;
	FILE *report;

	if (format != nullptr && o->event != nullptr &&
	    format->on_logged == nullptr)
		return (bad_input(err,
		    "--event: its samples cannot be written as %s",
		    format->name));
	if (!output_open(&out, o->output, err))
		return (status);
	report = out.stream;
	if (format != nullptr) {
		samples_choose(format, o->event != nullptr);
		g->samples_fd = fileno(out.stream);
		report = output_is_standard(o->output) ? stderr : stdout;
	}
	if (format != &samples_pmclog || output_takes_binary(&out, err))
		status = play(g, run, report, err);
	if (*err != nullptr)
		output_discard(&out);
	else
		output_close(&out, err);
	return (status);
}

/* Samples must not go where a report was meant to; .txt may well be CSV. */
static bool
check_suffix(const struct run_options *o, GError **err)
{
	g_auto(GStrv) suffixes = g_strsplit(REPORT_EXTENSIONS, " ", -1);
	const char *suffix = o->output != nullptr ? strrchr(o->output, '.') :
						    nullptr;

	if (suffix == nullptr || samples_named(o->common.format) != nullptr ||
	    strcmp(suffix, ".json") == 0 || strcmp(suffix, ".txt") == 0)
		return (true);
	return (!g_strv_contains((const char *const *)suffixes, suffix) ||
	    bad_input(err,
		"-o is for the samples; for a report, give --report %s",
		o->output));
}

/* Whichever was finished last would replace the other. */
static bool
check_apart(const char *output, char *const *reports, GError **err)
{
	for (; output != nullptr && reports != nullptr && *reports != nullptr;
	    reports++) {
		g_autofree char *ours = g_canonicalize_filename(
		    output, nullptr);
		g_autofree char *theirs = g_canonicalize_filename(
		    *reports, nullptr);

		if (strcmp(ours, theirs) == 0)
			return (bad_input(
			    err, "-o and --report both name %s", output));
	}
	return (true);
}

static bool
check_options(const struct run_options *o, const char *subject, GError **err)
{
	g_autofree char *formats = g_strconcat(
	    report_formats, "|" SAMPLE_FORMATS, nullptr);

	if (g_strcmp0(o->trace, "-") == 0 && g_strcmp0(subject, "-") == 0)
		return (bad_input(err,
		    "standard input cannot be both the subject and the trace"));
	return (check_choice("--format", o->common.format, formats, err) &&
	    check_suffix(o, err) && output_spares(o->output, o->trace, err) &&
	    output_spares(o->output, subject, err) &&
	    outputs_spare(o->common.reports, o->trace, err) &&
	    check_apart(o->output, o->common.reports, err));
}

static enum status
run(const struct command *self, char ***argv, GError **err)
{
	struct run_options o = {};
	const GOptionEntry entries[] = {
		OPTION("profile", 0, &o.profile,
		    "The CPU: a name, or a YAML file (default: " DEFAULT_PROFILE
		    ")",
		    "NAME"),
		OPTION("cpus", 0, &o.hint.cpus,
		    "How many (default: the recording's, or 2)", "N"),
		OPTION("tsc-mhz", 0, &o.hint.tsc_mhz,
		    "The TSC's rate (default: the recording's, or the "
		    "profile's)",
		    "N"),
		OPTION("trace", 0, &o.trace,
		    "A recording to follow (default: steady at the TSC's rate)",
		    "FILE"),
		HINT_OPTIONS(o.hint),
		OPTION("reload", 0, &o.reload,
		    "The period, in TSC cycles or events", "N"),
		OPTION("rate", 0, &o.rate,
		    "Or samples in a busy second (default: " DEFAULT_RATE ")",
		    "HZ"),
		OPTION("duration", 0, &o.duration,
		    "Simulated time (default: the recording's, or 1s)", "TIME"),
		OPTION("event", 0, &o.event,
		    "Sample this as pmcstat -S would, not through the sampler",
		    "NAME"),
		OPTION("workload", 0, &o.workload,
		    "What the CPUs run: kernel (default), user or syscalls",
		    "KIND"),
		OPTION("output", 'o', &o.output,
		    "Write the samples here, as CSV or as the suffix says",
		    "FILE"),
		OPTION("format", 0, &o.common.format,
		    "The samples as csv, jsonl, folded or pmclog; or the "
		    "report as "
		    "for `check' (default: text)",
		    "NAME"),
		{},
	};
	g_autoptr(GPtrArray) plans = g_ptr_array_new();
	struct gate g = { &o.common, nullptr, plans, -1, .is_patient = true };
	const struct subject *s;
	struct run r = {};

	if (!parse_options(self, entries, &o.common, 0, 1, argv, err) ||
	    !check_options(&o, (*argv)[0], err) || !run_plan(&o, &r, err) ||
	    (s = gate_open_subject((*argv)[0], BUILD_CHECKED, err)) == nullptr)
		return (STATUS_INPUT);
	if (s->sample_start == 0 && o.event == nullptr)
		return (bad_input(err,
		    "%s has no in-kernel sampler; --event cycles samples as "
		    "pmcstat would",
		    s->path));
	g_ptr_array_add(plans, r.plan);
	g.report = report_new(self->name, s);
	return (play_to_output(&g, &o, &r, err));
}

const struct command command_run = {
	"run",
	"[SUBJECT]",
	"Sample once, along a recording",
	"Examples:\n"
	"  pmcsim run --profile zen4 --trace turbostat.txt -o samples.csv\n"
	"  pmcsim run --workload syscalls -o samples.pmclog\n"
	"  pmcsim run D59230.diff --tsc-mhz 3000 --reload 9e9 --duration 10s "
	"--format csv\n",
	run,
};
