/* pmcsim fuzz: the race search. */
#include <signal.h>

#include "harness/cli/cli.h"
#include "harness/search/search.h"
#include "harness/search/sweep.h"
#include "harness/util/file.h"

#define DEFAULT_RUNS 100000
#define DEFAULT_UNICORN_RUNS 10000
#define MAX_RUNS UINT64_C(100000000000)
#define MAX_SHARDS 4096
#define MAX_PREEMPTIONS 8

struct options {
	struct common common;
	char *seed, *runs, *time, *shard, *strategy, *exhaustive;
	char **profiles, **scenarios;
	gboolean sweep;
};

static const char *const strategies[] = { "steered", "pct", "walk" };

/* Runners count from 0 or from 1, so shard 0 is the same as shard N. */
static bool
read_shard(const char *text, struct search *s, GError **err)
{
	g_auto(GStrv) parts = g_strsplit(text, "/", 2);
	uint64_t count, index;

	if (g_strv_length(parts) != 2 ||
	    !parse_integer(parts[1], 1, MAX_SHARDS, &count, nullptr) ||
	    !parse_integer(parts[0], 0, count, &index, nullptr))
		return (bad_input(err,
		    "--shard: '%s' is not I/N, with I up to N and N from 1 to "
		    "%d",
		    text, MAX_SHARDS));
	s->shards = (unsigned)count;
	s->shard = (unsigned)((index + count - 1) % count);
	return (true);
}

/* A bare number is seconds. */
static bool
read_time(const char *text, struct search *s, GError **err)
{
	uint64_t ps;
	g_autofree char *with_unit = g_strconcat(
	    text, parse_decimal(text, 0, &ps) ? "s" : "", nullptr);

	if (!parse_duration(with_unit, &ps, err))
		return (option_failed("--time", err));
	s->max_runs = MAX_RUNS;
	s->max_us = ps / PS_PER_US;
	return (
	    s->max_us > 0 || bad_input(err, "--time: it must be above zero"));
}

static bool
read_extent(const struct options *o, struct search *s, GError **err)
{
	uint64_t preemptions;

	s->max_runs = engine_kind == ENGINE_NATIVE ? DEFAULT_RUNS :
						     DEFAULT_UNICORN_RUNS;
	if ((o->runs != nullptr) + (o->time != nullptr) +
		(o->exhaustive != nullptr) + o->sweep >
	    1)
		return (bad_input(err,
		    "give only one of --runs, --time, --exhaustive and "
		    "--sweep"));
	if ((s->is_sweep = o->sweep)) {
		s->preemptions = 1;
		return (o->common.engine != nullptr ||
		    engine_choose("unicorn", err));
	}
	if (o->runs != nullptr)
		return (
		    parse_integer(o->runs, 1, MAX_RUNS, &s->max_runs, err) ||
		    option_failed("--runs", err));
	if (o->exhaustive == nullptr)
		return (o->time == nullptr || read_time(o->time, s, err));
	if (!parse_integer(
		o->exhaustive, 0, MAX_PREEMPTIONS, &preemptions, err))
		return (option_failed("--exhaustive", err));
	s->preemptions = (int)preemptions;
	return (true);
}

static bool
read_settings(const struct options *o, struct search *s, GError **err)
{
	if (!check_choice("--strategy", o->strategy, "steered|pct|walk", err))
		return (false);
	for (size_t i = 0; i < nitems(strategies); i++)
		if (g_strcmp0(o->strategy, strategies[i]) == 0)
			s->strategy = i;
	s->jobs = o->common.jobs;
	if (o->seed != nullptr &&
	    !parse_integer(o->seed, 0, UINT64_MAX, &s->seed, err))
		return (option_failed("--seed", err));
	return ((o->shard == nullptr || read_shard(o->shard, s, err)) &&
	    read_extent(o, s, err));
}

static GPtrArray *
read_scenarios(char *const *paths, GError **err)
{
	g_autoptr(GPtrArray) scenarios = nullptr;
	struct scenario *s;

	if (paths == nullptr)
		return (scenarios_load(nullptr, err));
	for (scenarios = g_ptr_array_new(); *paths != nullptr; paths++) {
		if ((s = scenario_read(*paths, err)) == nullptr)
			return (nullptr);
		if (!scenario_has_threads(s)) {
			(void)bad_input(
			    err, "%s: it has no 'threads' to race", *paths);
			return (nullptr);
		}
		g_ptr_array_add(scenarios, s);
	}
	return (g_steal_pointer(&scenarios));
}

/* Of the built-in scenarios, those that the subject can play. */
static bool
choose_plans(const struct options *o, struct search *s, GError **err)
{
	g_autoptr(GPtrArray) scenarios = read_scenarios(o->scenarios, err);
	GPtrArray *plans = g_ptr_array_new();
	char *sweeps[] = { SWEEP_SCENARIOS, nullptr };
	char **only = s->is_sweep && o->scenarios == nullptr ? sweeps : nullptr;

	for (unsigned i = 0; scenarios != nullptr && i < scenarios->len; i++)
		if (scenario_has_threads(scenarios->pdata[i]) &&
		    !plans_add(
			plans, scenarios->pdata[i], s->profiles, only, err))
			return (false);
	for (unsigned i = plans->len; i-- > 0;)
		if (plan_lacks(plans->pdata[i], s->subject) != nullptr)
			g_ptr_array_remove_index(plans, i);
	s->plans = plans;
	return (scenarios != nullptr &&
	    (plans->len > 0 ||
		bad_input(err,
		    "nothing to run: no scenario with threads fits the subject "
		    "and the profiles")));
}

static bool
choose_races(const struct options *o, struct search *s, GError **err)
{
	return (
	    (s->profiles = profiles_for_search(o->profiles, err)) != nullptr &&
	    ((o->scenarios == nullptr && s->preemptions < 0) ||
		choose_plans(o, s, err)));
}

/* All that decides which races a lane plays. */
static char *
settings_of(const struct search *s)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
	g_autoptr(GString)
	    image = file_read(s->subject->module_path, SIZE_MAX / 2, nullptr);
	const char *text = s->subject->graft != nullptr ?
	    s->subject->graft->diff :
	    nullptr;
	g_autofree char *how = s->is_sweep ?
	    g_strdup("an NMI at each step") :
	    s->preemptions >= 0 ?
	    g_strdup_printf(
		"every schedule with up to %d nudges", s->preemptions) :
	    g_strdup_printf(
		"seed %" PRIu64 ", %s", s->seed, strategies[s->strategy]);

	if (text != nullptr)
		g_checksum_update(sum, (const guchar *)text, -1);
	else if (s->subject->graft == nullptr && image != nullptr)
		g_checksum_update(
		    sum, (guchar *)image->str, (gssize)image->len);
	return (g_strdup_printf("%s, %s engine, subject %.8s", how,
	    engine_names[engine_kind], g_checksum_get_string(sum)));
}

static bool
report_search(struct gate *g, const struct search *s, GError **err)
{
	if ((g->plans = triage(s, err)) == nullptr ||
	    (g->plans->len > 0 && !gate_run(g, err)))
		return (false);
	g->report->runs = s->runs;
	g->report->samples = s->samples;
	g->report->search = (struct search_label){ settings_of(s), s->shard + 1,
		s->shards, (double)s->elapsed_us / G_USEC_PER_SEC,
		s->was_interrupted };
	search_conclude(g->report);
	return (true);
}

static enum status
fuzz(const struct command *self, char ***argv, GError **err)
{
	struct options o = {};
	const GOptionEntry entries[] = {
		OPTION("seed", 0, &o.seed, "Which races to play (default: 1)",
		    "N"),
		OPTION("runs", 0, &o.runs,
		    "How many, over all shards (default: " G_STRINGIFY(
			DEFAULT_RUNS) ")",
		    "N"),
		OPTION("time", 0, &o.time, "Or search for so long", "TIME"),
		OPTION("exhaustive", 0, &o.exhaustive,
		    "Or play every schedule with up to N preemptions", "N"),
		{ "sweep", 0, 0, G_OPTION_ARG_NONE, &o.sweep,
		    "Or send an NMI at each instruction of start and stop" },
		OPTION("shard", 0, &o.shard,
		    "Play only this part of the search", "I/N"),
		OPTION("strategy", 0, &o.strategy,
		    "steered (default), pct or walk", "NAME"),
		OPTIONS("scenario", &o.scenarios,
		    "Race this scenario's threads, not generated ones", "FILE"),
		OPTIONS("profile", &o.profiles,
		    "Only this profile: a name, or a YAML file", "NAME"),
		OPTION(
		    "format", 0, &o.common.format, REPORT_FORMATS_HELP, "NAME"),
		{},
	};
	struct search s = { .seed = 1, .preemptions = -1, .shards = 1 };
	struct gate g = { &o.common, .samples_fd = -1, .is_search = true };
	enum status status;

	if (!parse_options(self, entries, &o.common, 0, 1, argv, err) ||
	    !check_choice("--format", o.common.format, report_formats, err) ||
	    !read_settings(&o, &s, err) ||
	    (s.subject = gate_open_subject((*argv)[0], BUILD_CHECKED, err)) ==
		nullptr ||
	    !choose_races(&o, &s, err) || !search_run(&s, err))
		return (STATUS_INPUT);
	g.report = report_new(self->name, s.subject);
	if (!report_search(&g, &s, err))
		return (STATUS_INPUT);
	status = gate_report(&g, stdout, err);
	/* A search that was cut short has not passed. */
	if (s.was_interrupted && status == STATUS_PASS)
		raise(SIGINT);
	return (status);
}

const struct command command_fuzz = {
	"fuzz",
	"[SUBJECT]",
	"Search for races",
	"Examples:\n"
	"  pmcsim fuzz D59230.diff\n"
	"  pmcsim fuzz new.diff --time 10min --baseline known.json\n"
	"  pmcsim fuzz new.diff --scenario two-stops.yaml --exhaustive 2\n",
	fuzz,
};
