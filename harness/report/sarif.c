/* SARIF 2.1.0, for code-scanning services and editors: a result a fault. */
#include <jansson.h>

#include "harness/report/writer.h"

#define SCHEMA                                                        \
	"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/" \
	"schemas/sarif-schema-2.1.0.json"

static json_t *
string_of(const char *text)
{
	g_autofree char *clean = printable(text);

	return (json_string(clean));
}

/* Braces would be placeholders (section 3.11.5), and "[a](b)" a link. */
[[gnu::format(printf, 1, 2)]]
static json_t *
message_of(const char *format, ...)
{
	g_autoptr(GString) text = g_string_new(nullptr);
	va_list ap;

	va_start(ap, format);
	g_string_vprintf(text, format, ap);
	va_end(ap);
	g_string_replace(text, "{", "{{", 0);
	g_string_replace(text, "}", "}}", 0);
	g_string_replace(text, "](", "] (", 0);
	return (json_pack("{so}", "text", string_of(text->str)));
}

static json_t *
place_of_line(const char *file, unsigned line)
{
	g_autofree char *path = g_uri_escape_string(file, "/", FALSE);

	return (
	    json_pack("{s{s{ss+} so*}}", "physicalLocation", "artifactLocation",
		"uri", *file == '/' ? "file://" : "", path, "region",
		line > 0 ? json_pack("{si}", "startLine", line) : nullptr));
}

static json_t *
place_of_location(const char *location)
{
	unsigned line;
	g_autofree char *file = location_file(location, &line);

	return (*file != '\0' ? place_of_line(file, line) : json_object());
}

static json_t *
labelled(json_t *place, const char *label)
{
	json_object_set_new(place, "message", message_of("%s", label));
	return (place);
}

/*
 * A diff's findings are all put in the diff, which is the one file that its
 * author has.  The related location is then the same line in the patched tree,
 * or else the line of ours at which the fault showed.
 */
static void
locate(json_t *result, const struct subject *s, const GArray *diff,
    const char *location)
{
	unsigned line;
	g_autofree char *file = location_file(location, &line);
	json_t *place, *related = nullptr;
	const struct listed *l;

	if (*file == '\0') {
		place = place_of_line(
		    s->path != nullptr ? s->path : SAMPLER_FOLDER, 0);
	} else if (diff != nullptr && strcmp(file, s->path) != 0) {
		place = place_of_line(s->path, 0);
		related = labelled(
		    place_of_line(file, line), "where it showed");
	} else {
		place = place_of_line(file, line);
		if (diff != nullptr && line > 0 && line <= diff->len &&
		    (l = LISTED(diff, line))->patched_file != nullptr)
			related = labelled(
			    place_of_line(l->patched_file, l->patched_line),
			    "once patched");
	}
	json_object_set_new(result, "locations", json_pack("[o]", place));
	if (related != nullptr)
		json_object_set_new(
		    result, "relatedLocations", json_pack("[o]", related));
}

static json_t *
flow_of_cpu(const struct result *result, unsigned cpu)
{
	json_t *steps = json_array();
	const struct moment *m;

	for (unsigned i = 0; i < result_moments(result); i++)
		if ((m = MOMENT(result, i))->cpu == cpu)
			json_array_append_new(steps,
			    json_pack("{si ss so}", "executionOrder", i + 1,
				"importance",
				m->is_failure ? "essential" : "important",
				"location",
				labelled(
				    place_of_location(m->location), m->what)));
	return (json_pack(
	    "{so so}", "id", json_sprintf("cpu %u", cpu), "locations", steps));
}

/* A race is one code flow, with a thread flow for each CPU. */
static json_t *
flows_of(const struct result *result)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(nullptr, nullptr);
	json_t *flows;
	unsigned cpu;

	if (result_moments(result) == 0)
		return (nullptr);
	flows = json_array();
	for (unsigned i = 0; i < result_moments(result); i++) {
		cpu = MOMENT(result, i)->cpu;
		if (g_hash_table_add(seen, GUINT_TO_POINTER(cpu)))
			json_array_append_new(flows, flow_of_cpu(result, cpu));
	}
	return (json_pack("[{so}]", "threadFlows", flows));
}

static json_t *
properties_of(const struct report *r, const struct reported *f)
{
	g_autoptr(GArray) details = finding_details(r, f);
	json_t *properties = json_pack("{so so so}", "kind", string_of(f->kind),
	    "scenario", string_of(f->result->scenario), "profile",
	    string_of(f->result->profile));

	for (unsigned i = 0; i < details->len; i++)
		json_object_set_new(properties, DETAIL(details, i)->label,
		    string_of(DETAIL(details, i)->text));
	return (properties);
}

static json_t *
result_of(const struct report *r, const GArray *diff, const struct fault *fault)
{
	const struct reported *f = fault->first;
	g_autofree char *extent = fault_extent(fault);
	bool is_new = f->known == NOT_KNOWN;
	json_t *result = json_pack("{so ss ss so si so* so}", "ruleId",
	    string_of(f->rule), "level", is_new ? "error" : "note",
	    "baselineState", is_new ? "new" : "unchanged", "message",
	    message_of("%s (in %s)", f->message, extent), "occurrenceCount",
	    fault->all->len, "codeFlows", flows_of(f->result), "properties",
	    properties_of(r, f));

	locate(result, r->subject, diff, f->location);
	return (result);
}

static json_t *
tool(void)
{
	json_t *rules = json_array();

	for (const struct rule *const *rule = all_rules; *rule != nullptr;
	    rule++)
		json_array_append_new(rules,
		    json_pack("{ss so}", "id", (*rule)->name,
			"shortDescription",
			message_of("Broken when %s.", (*rule)->summary)));
	return (json_pack("{s{ss ss so}}", "driver", "name", "pmcsim",
	    "version", PMCSIM_VERSION, "rules", rules));
}

static json_t *
invocation_of(const struct report *r)
{
	enum status status = report_status(r);
	json_t *notices = json_array();
	const struct result *result;

	for (unsigned i = 0; i < r->results->len; i++)
		if ((result = RESULT(r, i))->failure != nullptr)
			json_array_append_new(notices,
			    json_pack("{ss so}", "level", "error", "message",
				message_of("could not finish %s on %s: %s",
				    result->scenario, result->profile,
				    result->failure)));
	for (unsigned i = 0; i < r->notes->len; i++)
		json_array_append_new(notices,
		    json_pack("{ss so}", "level", "note", "message",
			message_of("%s", (char *)r->notes->pdata[i])));
	return (json_pack("{sb si so}", "executionSuccessful",
	    status == STATUS_PASS || status == STATUS_FINDING, "exitCode",
	    status, "toolExecutionNotifications", notices));
}

void
report_write_sarif(const struct report *r, FILE *out)
{
	const struct subject *s = r->subject;
	g_autoptr(GArray)
	    diff = s->kind == SUBJECT_DIFF ? listing_of(s, s->path) : nullptr;
	g_autoptr(GPtrArray) faults = report_faults(r);
	g_autofree char *title = subject_title(s);
	json_t *results = json_array();
	json_auto_t *root = nullptr;

	for (unsigned i = 0; i < faults->len; i++)
		json_array_append_new(
		    results, result_of(r, diff, FAULT(faults, i)));
	root = json_pack("{ss ss s[{so s{so so} s[o] so}]}", "$schema", SCHEMA,
	    "version", "2.1.0", "runs", "tool", tool(), "automationDetails",
	    "id", json_sprintf("pmcsim/%s/", r->command), "description",
	    message_of("%s, on a simulated PMU", title), "invocations",
	    invocation_of(r), "results", results);
	json_dumpf(root, out, JSON_INDENT(1));
	putc('\n', out);
}
