#include <sched.h>

#include "harness/cli/cli.h"
#include "harness/util/file.h"

#define MAX_JOBS 256
#define DEFAULT_OUT "pmcsim-out"

/* `choices' are joined by "|". */
bool
check_choice(
    const char *option, const char *value, const char *choices, GError **err)
{
	g_auto(GStrv) each = g_strsplit(choices, "|", -1);

	return (value == nullptr ||
	    g_strv_contains((const char *const *)each, value) ||
	    bad_input(
		err, "%s: '%s' is not one of %s", option, value, choices));
}

/* Say which option the error that a parser has just set is about. */
bool
option_failed(const char *option, GError **err)
{
	g_prefix_error(err, "%s: ", option);
	return (false);
}

static uint64_t
usable_cores(void)
{
	cpu_set_t set;

	return (
	    sched_getaffinity(0, sizeof(set), &set) == 0 ? CPU_COUNT(&set) : 1);
}

static bool
check_common(struct common *c, GError **err)
{
	uint64_t jobs = MIN(usable_cores(), MAX_JOBS);

	if (c->out == nullptr)
		c->out = DEFAULT_OUT;
	if (c->jobs_text != nullptr &&
	    !parse_integer(c->jobs_text, 1, MAX_JOBS, &jobs, err))
		return (option_failed("--jobs", err));
	c->jobs = (unsigned)jobs;
	return (engine_choose(c->engine, err) &&
	    report_check_files(c->reports, err) &&
	    (c->baseline = baseline_read(c->baselines, err)) != nullptr);
}

static void
add_common(GOptionContext *context, struct common *c)
{
	const GOptionEntry entries[] = {
		OPTIONS("report", &c->reports,
		    "Also write the report here: " REPORT_EXTENSIONS, "FILE"),
		OPTIONS("baseline", &c->baselines,
		    "Findings of this JSON report do not fail the gate",
		    "FILE"),
		OPTION("out", 0, &c->out,
		    "Where to save cases (default: " DEFAULT_OUT ")", "DIR"),
		OPTION("jobs", 0, &c->jobs_text,
		    "Workers to run at once (default: one for each core)", "N"),
		OPTION("engine", 0, &c->engine,
		    "How to run the subject: native (default) or unicorn",
		    "NAME"),
		{},
	};

	g_option_context_add_main_entries(context, entries, nullptr);
}

/* From `least' to `most' operands are allowed; those not given are NULL. */
bool
parse_options(const struct command *c, const GOptionEntry *entries,
    struct common *common, unsigned least, unsigned most, char ***argv,
    GError **err)
{
	g_autofree char *synopsis = g_strconcat(
	    c->name, " ", c->operands, nullptr);
	g_autoptr(GOptionContext) context = g_option_context_new(synopsis);
	int argc = (int)g_strv_length(*argv);
	char **given = nullptr;
	const GOptionEntry rest[] = {
		OPTIONS(G_OPTION_REMAINING, &given, nullptr, nullptr), {}
	};
	unsigned count;

	g_option_context_set_summary(context, c->summary);
	g_option_context_set_description(context, c->examples);
	g_option_context_add_main_entries(context, entries, nullptr);
	g_option_context_add_main_entries(context, rest, nullptr);
	if (common != nullptr)
		add_common(context, common);
	if (!g_option_context_parse(context, &argc, argv, err))
		return (option_failed(c->name, err));
	count = given != nullptr ? g_strv_length(given) : 0;
	if (count < least || count > most)
		return (
		    bad_input(err, "usage: pmcsim %s [OPTION...]", synopsis));
	*argv = g_renew(char *, given, most + 1);
	for (unsigned i = 0; common != nullptr && i < count; i++)
		if (!outputs_spare(common->reports, (*argv)[i], err))
			return (false);
	while (count <= most)
		(*argv)[count++] = nullptr;
	return (common == nullptr || check_common(common, err));
}
