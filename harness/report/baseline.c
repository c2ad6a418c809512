/* An earlier JSON report, whose findings no longer fail the gate. */
#include <jansson.h>

#include "harness/report/report.h"
#include "harness/util/file.h"

#define MAX_BASELINE (256 * MIB)

/* No line number and no name from the subject, so that edits keep it. */
static char *
identity(const char *rule, const char *kind, const char *scenario,
    const char *profile)
{
	return (g_strjoin("\n", rule, kind, scenario, profile, NULL));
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
		return (bad_input(
		    err, "not a report from `pmcsim check --format json'"));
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
	}
	return (true);
}

/* A set of identities. */
GHashTable *
baseline_read(const char *path, GError **err)
{
	g_autoptr(GHashTable) known = g_hash_table_new_full(
	    g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *text = file_read_text(path, MAX_BASELINE, err);
	json_auto_t *root = NULL;
	json_error_t error;

	if (text == NULL)
		return (NULL);
	if ((root = json_loads(text, 0, &error)) == NULL) {
		(void)bad_input(err,
		    "%s:%d: not a JSON report (%s); make one with --format "
		    "json",
		    path, error.line, error.text);
		return (NULL);
	}
	if (read_findings(known, root, err))
		return (g_steal_pointer(&known));
	g_prefix_error(err, "%s: ", path);
	return (NULL);
}

void
baseline_apply(GHashTable *baseline, struct report *r)
{
	const struct result *result;
	struct reported *f;

	for (unsigned i = 0; baseline != NULL && i < r->results->len; i++) {
		result = RESULT(r, i);
		for (unsigned j = 0; j < result->findings->len; j++) {
			f = REPORTED(result, j);
			g_autofree char *key = identity(f->rule, f->kind,
			    result->scenario, result->profile);

			if (g_hash_table_contains(baseline, key))
				f->known = KNOWN_TO_BASELINE;
		}
	}
}
