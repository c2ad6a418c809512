/* pmcsim check: every scenario, on every profile that it fits. */
#include "harness/cli/cli.h"
#include "harness/engine/engine.h"
#include "harness/report/coverage.h"
#include "harness/util/file.h"

struct options {
	struct common common;
	struct selection selection;
	char *coverage;
};

/*
 * A diff's lines are counted in a build without optimisation, which may behave
 * otherwise.  That gets a pass of its own, so that it cannot sway the verdict.
 */
static const struct subject *
count_rebuilt(const struct gate *g, GError **err)
{
	const struct subject *s = g->report->subject;
	struct common quiet = { .jobs = g->options->jobs };
	struct gate again = { &quiet, nullptr, g->plans, -1, .case_path = "" };
	struct subject *counted = subject_from_graft(s->kind, s->path, s->graft,
	    engine_build(BUILD_COVERAGE), kernel_resolve, err);

	if (counted == nullptr)
		return (nullptr);
	engine_prepare(counted);
	again.report = report_new(g->report->command, counted);
	return (coverage_begin(counted, err) && gate_run(&again, err) ?
		counted :
		nullptr);
}

static bool
run_counting(struct gate *g, GError **err)
{
	const struct subject *s = g->report->subject;
	char *summary;

	if ((s->graft == nullptr && !coverage_begin(s, err)) ||
	    !gate_run(g, err) ||
	    (s->graft != nullptr && (s = count_rebuilt(g, err)) == nullptr))
		return (false);
	g->report->coverage = coverage_lcov(s, &summary);
	g_ptr_array_add(g->report->notes, summary);
	return (true);
}

static bool
run_with_tracefile(struct gate *g, const char *path, GError **err)
{
	struct output out;

	if (!output_open(&out, path, err))
		return (false);
	if (!run_counting(g, err)) {
		output_discard(&out);
		return (false);
	}
	fputs(g->report->coverage, out.stream);
	return (output_close(&out, err));
}

/* A page shows coverage wherever it has the source to show it on. */
static bool
run_plans(struct gate *g, const struct options *o, GError **err)
{
	if (o->coverage != nullptr)
		return (run_with_tracefile(g, o->coverage, err));
	if (report_wants_page(o->common.reports) &&
	    g->report->subject->graft != nullptr)
		return (run_counting(g, err));
	return (gate_run(g, err));
}

static enum status
check(const struct command *self, char ***argv, GError **err)
{
	struct options o = {};
	const GOptionEntry entries[] = {
		SELECTION_OPTIONS(&o.selection),
		OPTION("coverage", 0, &o.coverage,
		    "Write an lcov tracefile of the patch's lines", "FILE"),
		OPTION(
		    "format", 0, &o.common.format, REPORT_FORMATS_HELP, "NAME"),
		{},
	};
	struct gate g = { &o.common, .samples_fd = -1 };
	const struct subject *s;

	if (!parse_options(self, entries, &o.common, 0, 1, argv, err) ||
	    !check_choice("--format", o.common.format, report_formats, err) ||
	    (g.plans = plans_choose(&o.selection, err)) == nullptr ||
	    (s = gate_open_subject((*argv)[0], BUILD_CHECKED, err)) == nullptr)
		return (STATUS_INPUT);
	g.report = report_new(self->name, s);
	if (!run_plans(&g, &o, err))
		return (STATUS_INPUT);
	return (gate_report(&g, stdout, err));
}

const struct command command_check = {
	"check",
	"[SUBJECT]",
	"Run every scenario on every profile that it fits",
	"Examples:\n"
	"  pmcsim check D59230.diff\n"
	"  pmcsim check old.diff --format json > known.json\n"
	"  pmcsim check new.diff --baseline known.json\n"
	"  pmcsim check new.diff --report new.html --report new.sarif\n"
	"  pmcsim check new.diff --only 'clamp-*' --profile zen4\n",
	check,
};
