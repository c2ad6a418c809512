/* pmcsim check: every scenario, on every profile that it fits. */
#include <fnmatch.h>

#include "harness/cli/cli.h"
#include "harness/report/coverage.h"
#include "harness/util/file.h"

struct options {
	struct common common;
	char **only;
	char **folders;
	char **profiles;
	char *coverage;
};

static bool
is_wanted(char *const *globs, const struct variant *v, const struct profile *p)
{
	g_autofree char *pair = g_strconcat(v->name, "@", p->name, NULL);

	for (char *const *glob = globs; glob != NULL && *glob != NULL; glob++)
		if (fnmatch(*glob, v->scenario->name, 0) == 0 ||
		    fnmatch(*glob, v->name, 0) == 0 ||
		    strcmp(*glob, v->name) == 0 ||
		    (strchr(*glob, '@') != NULL &&
			fnmatch(*glob, pair, 0) == 0))
			return (true);
	return (globs == NULL);
}

static GPtrArray *
choose_profiles(char *const *names, GError **err)
{
	g_autoptr(GPtrArray) chosen = g_ptr_array_new();
	const struct profile *p;

	if (names == NULL)
		return (g_ptr_array_copy(
		    (GPtrArray *)profile_builtins(), NULL, NULL));
	for (; *names != NULL; names++) {
		if ((p = profile_find(*names, err)) == NULL)
			return (NULL);
		if (!g_ptr_array_find(chosen, p, NULL))
			g_ptr_array_add(chosen, (void *)p);
	}
	return (g_steal_pointer(&chosen));
}

static bool
add_plans(GPtrArray *plans, const struct scenario *s, const GPtrArray *profiles,
    char *const *only, GError **err)
{
	const struct profile *p;
	struct plan *plan;

	for (unsigned i = 0; i < s->variants->len; i++) {
		for (unsigned j = 0; j < profiles->len; j++) {
			if (!scenario_fits(s, p = profiles->pdata[j]) ||
			    !is_wanted(only, s->variants->pdata[i], p))
				continue;
			if ((plan = plan_make(s->variants->pdata[i], p, err)) ==
			    NULL)
				return (false);
			g_ptr_array_add(plans, plan);
		}
	}
	return (true);
}

static GPtrArray *
choose_plans(const struct options *o, GError **err)
{
	g_autoptr(GPtrArray) plans = g_ptr_array_new();
	g_autoptr(GPtrArray) profiles = NULL;
	g_autoptr(GPtrArray) scenarios = NULL;

	if ((profiles = choose_profiles(o->profiles, err)) == NULL ||
	    (scenarios = scenarios_load(o->folders, err)) == NULL)
		return (NULL);
	for (unsigned i = 0; i < scenarios->len; i++)
		if (!add_plans(
			plans, scenarios->pdata[i], profiles, o->only, err))
			return (NULL);
	if (plans->len > 0)
		return (g_steal_pointer(&plans));
	(void)bad_input(err,
	    "nothing to run: no scenario matches%s%s; see `pmcsim list "
	    "scenarios'",
	    o->only != NULL ? " " : " the profiles given",
	    o->only != NULL ? o->only[0] : "");
	return (NULL);
}

static bool
run_with_coverage(struct gate *g, const char *path, GError **err)
{
	const struct subject *s = g->report->subject;
	g_autofree char *lcov = NULL;
	struct output out;
	char *summary;

	if (!coverage_begin(s, err) || !output_open(&out, path, err))
		return (false);
	if (!gate_run(g, err)) {
		output_discard(&out);
		return (false);
	}
	lcov = coverage_lcov(s, &summary);
	g_ptr_array_add(g->report->notes, summary);
	fputs(lcov, out.stream);
	return (output_close(&out, err));
}

static enum status
check(const struct command *self, char ***argv, GError **err)
{
	struct options o = { 0 };
	const GOptionEntry entries[] = {
		OPTIONS("only", &o.only,
		    "Only scenarios whose name, or name@profile, matches",
		    "GLOB"),
		OPTIONS("scenarios", &o.folders, "Add this folder's scenarios",
		    "DIR"),
		OPTIONS("profile", &o.profiles,
		    "Only this profile: a name, or a YAML file", "NAME"),
		OPTION("coverage", 0, &o.coverage,
		    "Write an lcov tracefile of the patch's lines", "FILE"),
		OPTION("format", 0, &o.common.format, "text (default) or json",
		    "NAME"),
		{ 0 },
	};
	struct gate g = { &o.common, .samples_fd = -1 };
	const struct subject *s;

	if (!parse_options(self, entries, &o.common, 0, 1, argv, err) ||
	    !check_choice("--format", o.common.format, report_formats, err) ||
	    (g.plans = choose_plans(&o, err)) == NULL ||
	    (s = gate_open_subject((*argv)[0],
		 o.coverage != NULL ? BUILD_COVERAGE : BUILD_CHECKED, err)) ==
		NULL)
		return (STATUS_INPUT);
	g.report = report_new(self->name, s);
	if (o.coverage != NULL ? !run_with_coverage(&g, o.coverage, err) :
				 !gate_run(&g, err))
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
	"  pmcsim check new.diff --only 'clamp-*' --profile zen4\n",
	check,
};
