/* pmcsim mutate: would the gate notice a slip in the subject's own lines? */
#include "harness/cli/mutate.h"

#include <fnmatch.h>
#include <jansson.h>
#include <unistd.h>

#include "harness/engine/worker.h"
#include "harness/subject/lines.h"
#include "harness/util/file.h"

#define DEFAULT_RUNS 50000

struct options {
	struct common common;
	struct selection selection;
	char *lines, *runs;
};

struct campaign {
	struct ordeal ordeal;
	GArray *mutants;
	struct verdict *verdicts;
	unsigned counts[NFATES], done;
	char *cache;
};

static const char *const fates[] = { "killed", "survived", "same code",
	"does not compile", "unfinished" };

static char *
location_of(const struct mutant *m)
{
	return (g_strdup_printf("%s:%u", m->line->file, m->line->number));
}

static void
judge(unsigned index, int fd, void *arg)
{
	struct campaign *c = arg;
	struct verdict v;

	g_setenv("PMCSIM_CACHE", c->cache, TRUE);
	v = ordeal_judge(&c->ordeal, MUTANT(c->mutants, index));
	write_all(fd, &v, sizeof(v));
}

static void
judged(unsigned index, const GString *answer, const char *death, void *arg)
{
	struct campaign *c = arg;
	struct verdict *v = &c->verdicts[index];

	*v = (struct verdict){ FATE_UNKNOWN, "the worker died" };
	if (death == nullptr && answer->len == sizeof(*v))
		memcpy(v, answer->str, sizeof(*v));
	c->counts[v->fate]++;
	c->done++;
	if (isatty(STDERR_FILENO))
		fprintf(stderr, "\r%u of %u mutants, %u survive%s", c->done,
		    c->mutants->len, c->counts[FATE_SURVIVED],
		    c->done == c->mutants->len ? "\r\033[K" : "");
}

static void
write_text(const struct campaign *c)
{
	g_autofree char *title = subject_title(c->ordeal.original);
	unsigned killed = c->counts[FATE_KILLED];
	unsigned judged = killed + c->counts[FATE_SURVIVED];
	const struct mutant *m;

	printf("# mutants of %s\n", title);
	for (unsigned i = 0; i < c->mutants->len; i++) {
		if (c->verdicts[i].fate != FATE_SURVIVED)
			continue;
		g_autofree char *location = location_of(
		    m = MUTANT(c->mutants, i));
		g_autofree char *text = lines_text(
		    c->ordeal.original, location);

		printf("%s:%u: survived: %s\n    %s\n", location, m->column,
		    m->change, text != nullptr ? text : "");
	}
	printf(
	    "%u killed (%.1f%%), %u survived; not counted: %u compile to the "
	    "same code, %u do not compile\n",
	    killed, 100.0 * killed / MAX(judged, 1), c->counts[FATE_SURVIVED],
	    c->counts[FATE_SAME_CODE], c->counts[FATE_NOT_C]);
}

static json_t *
valid_text(const char *s)
{
	g_autofree char *valid = g_utf8_make_valid(s, -1);

	return (json_string(valid));
}

static void
write_json(const struct campaign *c)
{
	json_t *list = json_array();
	json_auto_t *root = json_pack("{si si si si si so}", "version",
	    REPORT_VERSION, "killed", c->counts[FATE_KILLED], "survived",
	    c->counts[FATE_SURVIVED], "same_code", c->counts[FATE_SAME_CODE],
	    "not_compiled", c->counts[FATE_NOT_C], "mutants", list);
	const struct mutant *m;

	for (unsigned i = 0; i < c->mutants->len; i++) {
		g_autofree char *location = location_of(
		    m = MUTANT(c->mutants, i));

		json_array_append_new(list,
		    json_pack("{so si so ss so}", "location",
			valid_text(location), "column", m->column, "change",
			valid_text(m->change), "fate",
			fates[c->verdicts[i].fate], "by",
			valid_text(c->verdicts[i].why)));
	}
	json_dumpf(root, stdout, JSON_INDENT(1));
	putchar('\n');
}

static bool
choose_mutants(struct campaign *c, const char *glob, GError **err)
{
	const struct subject *s = c->ordeal.original;

	if (s->graft == nullptr)
		return (bad_input(
		    err, "mutate needs a diff; %s is a built module", s->path));
	c->mutants = mutants_find(s);
	for (unsigned i = c->mutants->len; glob != nullptr && i-- > 0;) {
		g_autofree char *location = location_of(MUTANT(c->mutants, i));

		if (fnmatch(glob, location, 0) != 0)
			g_array_remove_index(c->mutants, i);
	}
	return (c->mutants->len > 0 ||
	    bad_input(err, "nothing to run: no slip can be made in %s",
		glob != nullptr ? glob : s->path));
}

/* Shuffled, so that the first few plans are of many kinds. */
static bool
choose_gate(struct ordeal *o, const struct options *options, GError **err)
{
	g_autoptr(GRand) dice = g_rand_new_with_seed(1);
	GPtrArray *all = plans_choose(&options->selection, err);
	const struct plan *plan;

	if (all == nullptr)
		return (false);
	for (o->plans = g_ptr_array_new(); all->len > 0;) {
		plan = g_ptr_array_steal_index_fast(
		    all, g_rand_int_range(dice, 0, (int)all->len));
		if (plan_lacks(plan, o->original) == nullptr)
			g_ptr_array_add(o->plans, (void *)plan);
	}
	o->search = (struct search){ .seed = 1,
		.preemptions = -1,
		.jobs = 1,
		.shards = 1,
		.max_runs = DEFAULT_RUNS };
	return ((options->runs == nullptr ||
		    parse_integer(options->runs, 0, UINT32_MAX,
			&o->search.max_runs, err) ||
		    option_failed("--runs", err)) &&
	    (o->search.profiles = profiles_for_search(
		 options->selection.profiles, err)) != nullptr);
}

/* The mutants are compiled into a cache of their own, which then goes. */
static bool
run_campaign(struct campaign *c, unsigned jobs, GError **err)
{
	bool ok;

	if ((c->cache = g_dir_make_tmp("pmcsim-XXXXXX", err)) == nullptr)
		return (false);
	c->verdicts = g_new(struct verdict, c->mutants->len);
	ok = work_run(
	    &(struct work){ c->mutants->len, jobs, c, judge, judged }, err);
	file_remove_tree(c->cache);
	for (unsigned i = 0; ok && i < c->mutants->len; i++)
		if (c->verdicts[i].fate == FATE_UNKNOWN)
			return (our_failure(err, "%s:%u, %s: %s",
			    MUTANT(c->mutants, i)->line->file,
			    MUTANT(c->mutants, i)->line->number,
			    MUTANT(c->mutants, i)->change, c->verdicts[i].why));
	return (ok);
}

static enum status
mutate(const struct command *self, char ***argv, GError **err)
{
	struct options o = {};
	const GOptionEntry entries[] = {
		OPTION("lines", 0, &o.lines,
		    "Only slips whose file:line matches", "GLOB"),
		OPTION("runs", 0, &o.runs,
		    "Races for a mutant that passes the scenarios "
		    "(default: " G_STRINGIFY(DEFAULT_RUNS) ")",
		    "N"),
		SELECTION_OPTIONS(&o.selection),
		OPTION("format", 0, &o.common.format, "text (default) or json",
		    "NAME"),
		{},
	};
	struct campaign c = {};

	if (!parse_options(self, entries, &o.common, 0, 1, argv, err) ||
	    !check_choice("--format", o.common.format, "text|json", err) ||
	    (o.common.reports != nullptr &&
		!bad_input(err, "mutate writes no --report; use --format")) ||
	    (c.ordeal.original = gate_open_subject(
		 (*argv)[0], BUILD_CHECKED, err)) == nullptr ||
	    !choose_mutants(&c, o.lines, err) ||
	    !choose_gate(&c.ordeal, &o, err) ||
	    !run_campaign(&c, o.common.jobs, err))
		return (STATUS_INPUT);
	if (g_strcmp0(o.common.format, "json") == 0)
		write_json(&c);
	else
		write_text(&c);
	return (STATUS_PASS);
}

const struct command command_mutate = {
	"mutate",
	"[SUBJECT]",
	"List the slips that the gate would not notice",
	"Example:\n"
	"  pmcsim mutate my.diff --lines '*:12?'\n",
	mutate,
};
