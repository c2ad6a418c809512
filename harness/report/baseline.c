/* An earlier JSON report, whose findings no longer fail the gate. */
#include "harness/report/load.h"

/* No line number and no name from the subject, so that edits keep it. */
static char *
identity(const char *rule, const char *kind, const char *scenario,
    const char *profile)
{
	return (g_strjoin("\n", rule, kind, scenario, profile, nullptr));
}

/* A race's identity is its vendor's, and leads to lists of needs. */
static void
add_race(GHashTable *known, const char *rule, const char *kind, json_t *f)
{
	const char *vendor = json_string_value(json_object_get(f, "vendor"));
	json_t *needs = json_object_get(f, "needs");
	char *key;

	if (vendor == nullptr || !json_is_array(needs))
		return;
	key = identity(rule, kind, vendor, nullptr);
	g_hash_table_insert(known, key,
	    g_slist_prepend(
		g_hash_table_lookup(known, key), needs_from_json(needs)));
}

/* A shrunk case may keep more than it needs, and is no new fault for that. */
static bool
has_race(GHashTable *known, const struct reported *f)
{
	g_autofree char *key = identity(
	    f->rule, f->kind, f->result->vendor, nullptr);

	for (GSList *l = g_hash_table_lookup(known, key); l != nullptr;
	    l = l->next)
		if (needs_include(f->result->needs, l->data))
			return (true);
	return (false);
}

static bool
read_findings(GHashTable *known, json_t *root, GError **err)
{
	const char *kind, *profile, *rule, *scenario;
	json_t *f, *findings;
	json_error_t error;
	json_int_t version;
	size_t i;

	if (json_unpack(root, "{sI so}", "version", &version, "findings",
		&findings) != 0 ||
	    !json_is_array(findings))
		return (
		    bad_input(err, "not a report that `--format json' wrote"));
	if (version > REPORT_VERSION)
		return (bad_input(err,
		    "report version %lld needs a newer pmcsim; this one reads "
		    "up "
		    "to version %d",
		    version, REPORT_VERSION));
	json_array_foreach(findings, i, f) {
		if (json_unpack_ex(f, &error, 0, "{ss ss ss ss}", "rule", &rule,
			"kind", &kind, "scenario", &scenario, "profile",
			&profile) != 0)
			return (bad_input(
			    err, "finding %zu: %s", i + 1, error.text));
		g_hash_table_add(
		    known, identity(rule, kind, scenario, profile));
		add_race(known, rule, kind, f);
	}
	return (true);
}

/* The identities in all of the reports, of which there may be none. */
GHashTable *
baseline_read(char *const *paths, GError **err)
{
	g_autoptr(GHashTable) known = g_hash_table_new_full(
	    g_str_hash, g_str_equal, g_free, nullptr);

	for (; paths != nullptr && *paths != nullptr; paths++) {
		json_auto_t *root = report_load(*paths, err);

		if (root == nullptr)
			return (nullptr);
		if (!read_findings(known, root, err)) {
			g_prefix_error(err, "%s: ", *paths);
			return (nullptr);
		}
	}
	return (g_steal_pointer(&known));
}

void
baseline_apply(GHashTable *baseline, struct report *r)
{
	const struct result *result;
	struct reported *f;

	for (unsigned i = 0; baseline != nullptr && i < r->results->len; i++) {
		result = RESULT(r, i);
		for (unsigned j = 0; j < result->findings->len; j++) {
			f = REPORTED(result, j);
			g_autofree char *key = identity(f->rule, f->kind,
			    result->scenario, result->profile);

			if (g_hash_table_contains(baseline, key) ||
			    (result->vendor != nullptr &&
				has_race(baseline, f)))
				f->known = KNOWN_TO_BASELINE;
		}
	}
}
