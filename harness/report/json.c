/* The report for programs, and for --baseline; see docs/formats.md. */
#include <jansson.h>

#include "harness/report/report.h"

/* JSON must be UTF-8, and file names need not be. */
static json_t *
text(const char *s)
{
	g_autofree char *valid = s != nullptr ? g_utf8_make_valid(s, -1) :
						nullptr;

	return (valid != nullptr ? json_string(valid) : json_null());
}

static json_t *
moment_of(const struct moment *m)
{
	return (json_pack("{sI si so so so* sb}", "time_ns",
	    (json_int_t)(m->time_ps / PS_PER_NS), "cpu", m->cpu, "what",
	    text(m->what), "location", text(m->location), "source",
	    m->source != nullptr ? text(m->source) : nullptr, "is_failure",
	    m->is_failure));
}

static json_t *
with_race(json_t *finding, const struct reported *f)
{
	const struct result *result = f->result;
	const GArray *moments = result->interleaving;
	json_t *list;

	if (moments != nullptr) {
		json_object_set_new(
		    finding, "interleaving", list = json_array());
		for (unsigned i = 0; i < moments->len; i++)
			json_array_append_new(list,
			    moment_of(
				&g_array_index(moments, struct moment, i)));
	}
	if (f->known == KNOWN_TO_STOCK)
		json_object_set_new(finding, "stock", json_true());
	if (result->vendor != nullptr) {
		json_object_set_new(finding, "vendor", text(result->vendor));
		json_object_set_new(finding, "needs", list = json_array());
		for (char **need = result->needs; *need != nullptr; need++)
			json_array_append_new(list, text(*need));
	}
	return (finding);
}

static json_t *
search_of(const struct report *r)
{
	const struct search_label *s = &r->search;

	return (json_pack("{so so si si sf sb}", "path", text(r->subject->path),
	    "settings", text(s->settings), "shard", s->shard, "shards",
	    s->shards, "seconds", s->seconds, "interrupted",
	    s->was_interrupted));
}

static json_t *
finding_of(const struct report *r, const struct reported *f)
{
	g_autofree char *replay = replay_command(r, f->result);

	return (json_pack("{so so so so so so so sb si sI si so so}", "rule",
	    text(f->rule), "kind", text(f->kind), "scenario",
	    text(f->result->scenario), "profile", text(f->result->profile),
	    "message", text(f->message), "location", text(f->location), "case",
	    text(f->result->case_path), "known", f->known != NOT_KNOWN, "cpu",
	    f->cpu, "time_ns", (json_int_t)(f->time_ps / PS_PER_NS), "repeats",
	    f->repeats, "events", text(f->events), "replay", text(replay)));
}

static json_t *
result_of(const struct result *result)
{
	const char *reason = result->skipped != nullptr ? result->skipped :
							  result->failure;
	const char *state = result_has_new(result) ? "failed" : "passed";

	if (reason != nullptr)
		state = result->skipped != nullptr ? "skipped" : "unfinished";
	return (json_pack("{so so ss so*}", "scenario", text(result->scenario),
	    "profile", text(result->profile), "state", state, "reason",
	    reason != nullptr ? text(reason) : nullptr));
}

void
report_write_json(const struct report *r, FILE *out)
{
	json_t *findings = json_array(), *notes = json_array();
	json_t *results = json_array(), *root;
	g_autofree char *title = subject_title(r->subject);
	struct totals t = report_totals(r);

	for (unsigned i = 0; i < r->results->len; i++) {
		json_array_append_new(results, result_of(RESULT(r, i)));
		for (unsigned j = 0; j < RESULT(r, i)->findings->len; j++)
			json_array_append_new(findings,
			    with_race(finding_of(r, REPORTED(RESULT(r, i), j)),
				REPORTED(RESULT(r, i), j)));
	}
	for (unsigned i = 0; i < r->notes->len; i++)
		json_array_append_new(notes, text(r->notes->pdata[i]));
	root = json_pack("{si ss so sb si si si si sI sI so so so}", "version",
	    REPORT_VERSION, "command", r->command, "subject", text(title),
	    "stand_in", r->subject->graft != nullptr, "passed", t.passed,
	    "failed", t.failed, "skipped", t.skipped, "unfinished",
	    t.unfinished, "runs", (json_int_t)r->runs, "samples",
	    (json_int_t)r->samples, "notes", notes, "findings", findings,
	    "results", results);
	if (r->search.settings != nullptr)
		json_object_set_new(root, "search", search_of(r));
	json_dumpf(root, out, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
	putc('\n', out);
	json_decref(root);
}
