/* What a race's result says about the fault that its case was saved for. */
#include "harness/cli/cli.h"
#include "harness/search/needs.h"

static bool
is_named(const struct reported *f, const char *fault)
{
	g_autofree char *name = g_strdup_printf("%s (%s)", f->rule, f->kind);

	return (strcmp(name, fault) == 0);
}

bool
result_shows(const struct result *result, const char *fault)
{
	for (unsigned i = 0; i < result->findings->len; i++)
		if (is_named(REPORTED(result, i), fault))
			return (true);
	return (false);
}

/* The race's other findings have smaller races of their own. */
static void
keep_only(struct result *result, const char *fault)
{
	for (unsigned i = result->findings->len; i-- > 0;)
		if (!is_named(REPORTED(result, i), fault))
			g_ptr_array_remove_index(result->findings, i);
}

static void
end_at_failure(GArray *moments, const char *fault)
{
	const struct moment *m;

	for (unsigned i = 0; i < moments->len; i++) {
		m = &g_array_index(moments, struct moment, i);
		if (m->is_failure && strcmp(m->what, fault) == 0)
			g_array_set_size(moments, i + 1);
	}
}

static const char *
verdict(const struct result *result, bool shows)
{
	if (result->fit == FIT_MOVED)
		return (
		    "the fault is still there, with another schedule of the "
		    "same threads");
	if (result->fit == FIT_LOST && !shows)
		return ("the case no longer fits: its schedule names a step "
			"that does not come, and no other schedule that was "
			"tried shows its fault");
	return (shows ? nullptr : "the fault is gone");
}

void
race_conclude(
    const struct gate *g, const struct plan *plan, struct result *result)
{
	char *const *saved = plan->variant->scenario->findings;
	bool shows;

	if (saved == nullptr || saved[0] == nullptr) {
		if (result->fit == FIT_LOST && result->findings->len == 0)
			result->skipped = "its schedule names a step that does "
					  "not come on this subject";
		return;
	}
	result->vendor = vendor_of(&plan->machine);
	result->needs = needs_of_plan(plan);
	shows = result_shows(result, saved[0]);
	if (g->is_search)
		keep_only(result, saved[0]);
	if (result->findings->len == 1)
		end_at_failure(result->interleaving, saved[0]);
	if (result->failure != nullptr)
		return;
	if (g->is_search && !shows)
		result->failure = g_strconcat("the search saw ", saved[0],
		    ", and its case does not", nullptr);
	else if (verdict(result, shows) != nullptr &&
	    (g->case_path != nullptr || result->fit == FIT_LOST))
		g_ptr_array_add(g->report->notes,
		    g_strdup_printf("%s, %s: %s", result->scenario, saved[0],
			verdict(result, shows)));
}

static int
compare_results(const void *a, const void *b)
{
	const struct result *x = *(struct result *const *)a;
	const struct result *y = *(struct result *const *)b;
	int order = result_has_new(x) - result_has_new(y);

	return (order != 0 ? order : strcmp(x->scenario, y->scenario));
}

/* A search that finds nothing new has passed, with or without known faults. */
void
search_conclude(struct report *r)
{
	const struct search_label *s = &r->search;
	struct totals t = report_totals(r);
	g_autofree char *part = g_strdup_printf(
	    ", shard %u/%u", s->shard, s->shards);

	g_ptr_array_sort(r->results, compare_results);
	if (t.failed == 0 && t.unfinished == 0 && !s->was_interrupted)
		report_add(r, "search", "no new finding");
	g_ptr_array_add(r->notes,
	    g_strdup_printf("%s%" PRIu64 " runs in %.2f s: %s%s",
		s->was_interrupted ? "interrupted after " : "", r->runs,
		s->seconds, s->settings, s->shards > 1 ? part : ""));
}
