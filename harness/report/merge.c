/* The JSON reports of a search's shards, read back as one report. */
#include "harness/report/load.h"

struct merger {
	struct report *report;
	GHashTable *shards; /* the path of each, by its number */
	json_error_t error;
};

static GArray *
moments_of(json_t *list)
{
	GArray *moments = g_array_new(FALSE, FALSE, sizeof(struct moment));
	const char *location, *source, *what;
	json_int_t time_ns;
	int cpu, is_failure;
	struct moment m;

	for (size_t i = 0; i < json_array_size(list); i++) {
		source = nullptr;
		if (json_unpack(json_array_get(list, i), "{sI si ss ss s?s sb}",
			"time_ns", &time_ns, "cpu", &cpu, "what", &what,
			"location", &location, "source", &source, "is_failure",
			&is_failure) != 0)
			continue;
		m = (struct moment){ time_ns * PS_PER_NS,
			(unsigned)cpu % SIM_MAX_CPUS, g_strdup(what),
			g_strdup(location), is_failure, g_strdup(source) };
		g_array_append_val(moments, m);
	}
	return (moments);
}

static bool
covers(const struct result *a, const struct result *b)
{
	return (a->findings->len == 1 && b->findings->len == 1 &&
	    strcmp(REPORTED(a, 0)->rule, REPORTED(b, 0)->rule) == 0 &&
	    strcmp(REPORTED(a, 0)->kind, REPORTED(b, 0)->kind) == 0 &&
	    strcmp(a->vendor, b->vendor) == 0 &&
	    needs_include(b->needs, a->needs));
}

/* The report's last result stays only if no other covers it, as in a search. */
static void
keep_distinct(struct report *r)
{
	const struct result *last = RESULT(r, r->results->len - 1);

	for (unsigned i = 0; i + 1 < r->results->len; i++) {
		if (covers(RESULT(r, i), last)) {
			g_ptr_array_set_size(
			    r->results, (int)r->results->len - 1);
			return;
		}
	}
	for (unsigned i = r->results->len - 1; i-- > 0;)
		if (covers(last, RESULT(r, i)))
			g_ptr_array_remove_index(r->results, i);
}

/* The strings stay the document's, which is never freed. */
static bool
add_finding(struct merger *m, json_t *json)
{
	struct reported *f = g_new0(struct reported, 1);
	json_t *interleaving, *needs, *path;
	const char *profile, *scenario, *vendor;
	struct result *result;
	json_int_t time_ns;
	int known;

	if (json_unpack_ex(json, &m->error, 0,
		"{ss ss ss ss ss ss ss so sb si sI si ss so so}", "rule",
		&f->rule, "kind", &f->kind, "scenario", &scenario, "profile",
		&profile, "message", &f->message, "events", &f->events,
		"location", &f->location, "case", &path, "known", &known, "cpu",
		&f->cpu, "time_ns", &time_ns, "repeats", &f->repeats, "vendor",
		&vendor, "needs", &needs, "interleaving", &interleaving) != 0)
		return (false);
	f->result = result = report_add(
	    m->report, g_intern_string(scenario), profile);
	f->time_ps = time_ns * PS_PER_NS;
	f->known = !known				 ? NOT_KNOWN :
	    json_is_true(json_object_get(json, "stock")) ? KNOWN_TO_STOCK :
							   KNOWN_TO_BASELINE;
	g_ptr_array_add(result->findings, f);
	result->case_path = g_strdup(json_string_value(path));
	result->vendor = vendor;
	result->needs = needs_from_json(needs);
	result->interleaving = moments_of(interleaving);
	keep_distinct(m->report);
	return (true);
}

static void
begin(struct merger *m, bool is_stand_in, const char *path,
    const struct search_label *label)
{
	struct subject *s = g_new0(struct subject, 1);

	s->kind = !is_stand_in ? SUBJECT_MODULE :
	    path != nullptr    ? SUBJECT_DIFF :
				 SUBJECT_BUILTIN;
	s->path = path != nullptr || is_stand_in ? path : "?";
	s->graft = is_stand_in ? graft_new() : nullptr;
	m->report = report_new("fuzz", s);
	m->report->search = (struct search_label){ label->settings, 1,
		label->shards };
}

static bool
add_label(struct merger *m, const struct search_label *label, const char *path,
    GError **err)
{
	struct search_label *all = &m->report->search;
	const char *twin = g_hash_table_lookup(
	    m->shards, GUINT_TO_POINTER(label->shard));

	if (strcmp(label->settings, all->settings) != 0 ||
	    label->shards != all->shards)
		return (bad_input(err,
		    "it is a shard of another search: one of %u with %s, not "
		    "one "
		    "of %u with %s",
		    label->shards, label->settings, all->shards,
		    all->settings));
	if (twin != nullptr)
		return (bad_input(
		    err, "it is shard %u, and so is %s", label->shard, twin));
	g_hash_table_insert(
	    m->shards, GUINT_TO_POINTER(label->shard), (void *)path);
	all->seconds = MAX(all->seconds, label->seconds);
	return (true);
}

static bool
add_report(struct merger *m, json_t *root, const char *path, GError **err)
{
	int interrupted, is_stand_in, unfinished, version;
	struct search_label label = {};
	json_t *findings, *subject;
	json_int_t runs, samples;

	if (json_unpack(root, "{si sb si sI sI so s{so ss si si sF sb}}",
		"version", &version, "stand_in", &is_stand_in, "unfinished",
		&unfinished, "runs", &runs, "samples", &samples, "findings",
		&findings, "search", "path", &subject, "settings",
		&label.settings, "shard", &label.shard, "shards", &label.shards,
		"seconds", &label.seconds, "interrupted", &interrupted) != 0 ||
	    !json_is_array(findings) || version > REPORT_VERSION ||
	    label.shard - 1 >= label.shards)
		return (bad_input(err,
		    "not a report from this version's `pmcsim fuzz --format "
		    "json'"));
	if (unfinished != 0 || interrupted)
		return (bad_input(err, "this shard's search did not finish"));
	if (m->report == nullptr)
		begin(m, is_stand_in, json_string_value(subject), &label);
	if (!add_label(m, &label, path, err))
		return (false);
	m->report->runs += runs;
	m->report->samples += samples;
	for (size_t i = 0; i < json_array_size(findings); i++)
		if (!add_finding(m, json_array_get(findings, i)))
			return (bad_input(
			    err, "finding %zu: %s", i + 1, m->error.text));
	return (true);
}

/* A missing shard might have been the one with the finding. */
struct report *
reports_merge(char *const *paths, GError **err)
{
	g_autoptr(GHashTable) shards = g_hash_table_new(nullptr, nullptr);
	struct merger m = { .shards = shards };
	unsigned missing = 1;
	json_t *root;

	do {
		if ((root = report_load(*paths, err)) == nullptr)
			return (nullptr);
		if (!add_report(&m, root, *paths, err)) {
			g_prefix_error(err, "%s: ", *paths);
			return (nullptr);
		}
	} while (*++paths != nullptr);
	while (g_hash_table_contains(shards, GUINT_TO_POINTER(missing)))
		missing++;
	if (missing <= m.report->search.shards) {
		(void)bad_input(err, "the report of shard %u/%u is missing",
		    missing, m.report->search.shards);
		return (nullptr);
	}
	m.report->search.shards = 1;
	return (m.report);
}
