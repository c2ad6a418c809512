/* pmcsim replay: play a saved case again, on the same subject or a changed one.
 */
#include "harness/cli/cli.h"
#include "harness/scenario/case.h"

/* A race has been told of already, in more words. */
static void
note_missing(const struct gate *g, const struct plan *plan)
{
	char *const *saved = plan->variant->scenario->findings;

	for (; plan->race == nullptr && saved != nullptr && *saved != nullptr;
	    saved++)
		if (!result_shows(RESULT(g->report, 0), *saved))
			g_ptr_array_add(g->report->notes,
			    g_strconcat("the fault is gone: the case's ",
				*saved, " does not show on this subject",
				nullptr));
}

static enum status
replay(const struct command *self, char ***argv, GError **err)
{
	struct common o = {};
	gboolean in_gdb = FALSE;
	const GOptionEntry entries[] = {
		{ "gdb", 0, 0, G_OPTION_ARG_NONE, &in_gdb,
		    "Stop in gdb at the failing step" },
		OPTION("format", 0, &o.format, REPORT_FORMATS_HELP, "NAME"),
		{},
	};
	g_autoptr(GPtrArray) plans = g_ptr_array_new();
	struct gate g = { &o, nullptr, plans, -1 };
	const struct subject *s;
	struct plan *plan;

	if (!parse_options(self, entries, &o, 1, 2, argv, err) ||
	    !check_choice("--format", o.format, report_formats, err) ||
	    (plan = case_read((*argv)[0], err)) == nullptr ||
	    (o.engine == nullptr &&
		!engine_choose(plan->variant->scenario->engine, err)) ||
	    (s = gate_open_subject((*argv)[1], BUILD_CHECKED, err)) ==
		nullptr ||
	    (in_gdb && !gdb_replay(s, plan, err)))
		return (STATUS_INPUT);
	g_ptr_array_add(plans, plan);
	g.case_path = (*argv)[0];
	g.is_patient = strcmp(plan->variant->name, command_run.name) == 0;
	g.report = report_new(self->name, s);
	if (!gate_run(&g, err))
		return (STATUS_INPUT);
	note_missing(&g, plan);
	return (gate_report(&g, stdout, err));
}

const struct command command_replay = {
	"replay",
	"CASE [SUBJECT]",
	"Play one saved finding again",
	"Example:\n"
	"  pmcsim replay pmcsim-out/long-period_9e9@zen2-*.case D59230.diff\n",
	replay,
};
