/* pmcsim trace: say what is in a recording, or write it in another form. */
#include "harness/cli/hints.h"
#include "harness/report/samples.h"
#include "harness/trace/convert.h"
#include "harness/util/file.h"

struct options {
	struct hint_options hint;
	char *output, *format;
	char **processes, **threads;
};

static void
tell_all(const struct source *in, const GPtrArray *notes)
{
	for (unsigned i = 0; i < notes->len; i++)
		fprintf(stderr, "pmcsim: %s: note: %s\n", in->name,
		    (char *)notes->pdata[i]);
}

static bool
has_filter(const struct options *o)
{
	return (o->processes != nullptr || o->threads != nullptr);
}

/* Failing --format and the output's name, a filter makes what -o can hold. */
static const char *
choose_format(const struct options *o)
{
	bool to_file = !output_is_standard(o->output);

	if (o->format != nullptr)
		return (o->format);
	if (to_file && samples_for_path(o->output) != nullptr)
		return (samples_for_path(o->output)->name);
	if (has_filter(o))
		return (to_file && !g_str_has_suffix(o->output, ".json") ?
			"pmclog" :
			"jsonl");
	return (
	    to_file && g_str_has_suffix(o->output, ".json") ? "json" : "text");
}

static bool
convert(const struct options *o, const char *format, struct source *in,
    struct output *out, GError **err)
{
	g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);

	if (!pmclog_recognise(in))
		return (bad_input(err,
		    "%s: not a pmclog, so it has no samples to filter or to "
		    "write as "
		    "%s; --format csv writes its frequencies",
		    in->name, format));
	if ((strcmp(format, "pmclog") == 0 && !output_takes_binary(out, err)) ||
	    !convert_log(
		&(struct conversion){ format, o->processes, o->threads, notes },
		in, out->stream, err))
		return (false);
	tell_all(in, notes);
	return (true);
}

/* Standard output gets what is known even of a recording that lacks something.
 */
static bool
describe(const struct hints *hints, const char *format, struct source *in,
    FILE *out, GError **err)
{
	g_autoptr(recording) r = recording_read(in, hints, err);
	bool is_csv = strcmp(format, "csv") == 0;

	if (r == nullptr)
		return (false);
	if (strcmp(format, "json") == 0)
		recording_write_json(r, out);
	else if (!is_csv)
		recording_write_text(r, out);
	if (r->missing != nullptr && (is_csv || !r->is_log))
		return (bad_input(err, "%s: %s", in->name, r->missing));
	if (r->missing != nullptr)
		fprintf(stderr, "pmcsim: %s: not enough for a replay: %s\n",
		    in->name, r->missing);
	if (is_csv) {
		trace_write_csv(r->trace, r->duration_ps, out);
		tell_all(in, r->notes);
	}
	return (true);
}

static bool
read_and_write(const struct options *o, const struct hints *hints,
    struct source *in, GError **err)
{
	const char *format = choose_format(o);
	bool of_samples = check_choice("", format, CONVERT_FORMATS, nullptr);
	struct output out;

	if (has_filter(o) && !of_samples)
		return (bad_input(err,
		    "--process and --thread go with "
		    "--format " CONVERT_FORMATS));
	if (!output_open(&out, o->output, err))
		return (false);
	if (of_samples ? convert(o, format, in, &out, err) :
			 describe(hints, format, in, out.stream, err))
		return (output_close(&out, err));
	output_discard(&out);
	return (false);
}

static enum status
trace(const struct command *self, char ***argv, GError **err)
{
	struct options o = {};
	const GOptionEntry entries[] = {
		OPTION("format", 0, &o.format,
		    "A summary as text (default) or json; the frequencies as "
		    "csv; a "
		    "pmclog's records as jsonl, folded or pmclog",
		    "NAME"),
		OPTION("output", 'o', &o.output,
		    "Write here; the suffix can stand for --format", "FILE"),
		OPTIONS("process", &o.processes,
		    "Keep a pmclog's samples of these processes", "GLOB"),
		OPTIONS("thread", &o.threads, "Keep those of these threads",
		    "GLOB"),
		HINT_OPTIONS(o.hint),
		OPTION("cpus", 0, &o.hint.cpus,
		    "Its number of CPUs, if it does not say", "N"),
		OPTION("tsc-mhz", 0, &o.hint.tsc_mhz,
		    "Its TSC's rate, if it does not say", "N"),
		{},
	};
	struct hints hints = {};
	struct source in = {};
	bool ok;

	ok = parse_options(self, entries, nullptr, 1, 1, argv, err) &&
	    check_choice(
		"--format", o.format, "text|json|csv|" CONVERT_FORMATS, err) &&
	    hints_parse(&o.hint, &hints, err) &&
	    output_spares(o.output, (*argv)[0], err) &&
	    source_open(&in, (*argv)[0], err) &&
	    read_and_write(&o, &hints, &in, err);
	source_close(&in);
	return (ok ? STATUS_PASS : STATUS_INPUT);
}

const struct command command_trace = {
	"trace",
	"FILE",
	"Summarise or convert a recording",
	"FILE, or - for standard input, is CSV (time_s,cpu,mhz[,busy]), a "
	"pmclog, or\n"
	"the output of turbostat, ftrace, trace-cmd report, perf script, perf "
	"stat -I -x,\n"
	"loadrec or powerd -v.\n\n"
	"Examples:\n"
	"  pmcsim trace turbostat.txt\n"
	"  trace-cmd report | pmcsim trace - -o clock.csv\n"
	"  pmcsim trace samples.pmclog --process 'nginx*' --format jsonl\n",
	trace,
};
