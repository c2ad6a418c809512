/* pmcsim replay: play a saved case again, on the same subject or a changed one.
 */
#include "harness/cli/cli.h"
#include "harness/scenario/case.h"

static bool
has_finding(const struct result *result, const char *name)
{
	for (unsigned i = 0; i < result->findings->len; i++) {
		g_autofree char *found = g_strdup_printf("%s (%s)",
		    REPORTED(result, i)->rule, REPORTED(result, i)->kind);

		if (strcmp(found, name) == 0)
			return (true);
	}
	return (false);
}

static enum status
replay(const struct command *self, char ***argv, GError **err)
{
	struct common o = { 0 };
	const GOptionEntry entries[] = {
		OPTION("format", 0, &o.format, REPORT_FORMATS_HELP, "NAME"),
		{ 0 },
	};
	g_autoptr(GPtrArray) plans = g_ptr_array_new();
	struct gate g = { &o, NULL, plans, -1 };
	const struct subject *s;
	struct plan *plan;
	char **saved;

	if (!parse_options(self, entries, &o, 1, 2, argv, err) ||
	    !check_choice("--format", o.format, report_formats, err) ||
	    (plan = case_read((*argv)[0], &saved, err)) == NULL ||
	    (s = gate_open_subject((*argv)[1], BUILD_CHECKED, err)) == NULL)
		return (STATUS_INPUT);
	g_ptr_array_add(plans, plan);
	g.case_path = (*argv)[0];
	g.is_patient = strcmp(plan->variant->name, command_run.name) == 0;
	g.report = report_new(self->name, s);
	if (!gate_run(&g, err))
		return (STATUS_INPUT);
	for (; saved != NULL && *saved != NULL; saved++)
		if (!has_finding(RESULT(g.report, 0), *saved))
			g_ptr_array_add(g.report->notes,
			    g_strconcat("the case's ", *saved,
				" does not show on this subject", NULL));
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
