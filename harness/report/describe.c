/* The words that every format uses, before any of them escapes them. */
#include "harness/report/writer.h"

static void
clear_detail(void *d)
{
	g_free(((struct detail *)d)->text);
}

/* Takes the text, and leaves out what is empty. */
static void
add(GArray *details, const char *label, char *text)
{
	if (text != nullptr && *text != '\0')
		g_array_append_val(details, ((struct detail){ label, text }));
	else
		g_free(text);
}

/* Of struct detail: all but the rule, kind, message and location. */
GArray *
finding_details(const struct report *r, const struct reported *f)
{
	static const char *const excuses[] = {
		[KNOWN_TO_BASELINE] = "from the baseline",
		[KNOWN_TO_STOCK] = "without the patch",
	};
	GArray *details = g_array_new(FALSE, FALSE, sizeof(struct detail));
	char **needs = f->result->needs;

	g_array_set_clear_func(details, clear_detail);
	add(details, "known", g_strdup(excuses[f->known]));
	add(details, "when",
	    g_strdup_printf("cpu %u, at %s", f->cpu,
		format_duration((double)f->time_ps).s));
	if (f->repeats > 1)
		add(details, "repeats", g_strdup_printf("%u", f->repeats));
	if (needs != nullptr)
		add(details, "needs", g_strjoinv(", ", needs));
	add(details, "events", g_strdup(f->events));
	add(details, "replay", replay_command(r, f->result));
	return (details);
}

char *
moment_describe(const struct moment *m)
{
	return (g_strdup_printf("[%s] cpu %u: %s%s%s",
	    format_duration((double)m->time_ps).s, m->cpu, m->what,
	    *m->location != '\0' ? ", at " : "", m->location));
}

unsigned
result_moments(const struct result *result)
{
	return (
	    result->interleaving != nullptr ? result->interleaving->len : 0);
}

char *
result_name(const struct result *result)
{
	return (g_strdup_printf("%s (%s)", result->scenario, result->profile));
}

/* A headline that agrees with the exit status. */
char *
report_verdict(const struct report *r, const GPtrArray *faults)
{
	unsigned n = faults_count_new(faults);

	switch (report_status(r)) {
	case STATUS_PASS:
		return (g_strdup("no new finding"));
	case STATUS_FINDING:
		return (
		    g_strdup_printf("%u new finding%s", n, n > 1 ? "s" : ""));
	case STATUS_INPUT:
		return (g_strdup("no result"));
	default:
		return (g_strdup("could not finish"));
	}
}

char *
report_tally(const struct report *r)
{
	struct totals t = report_totals(r);
	GString *line = g_string_new(nullptr);

	g_string_printf(line, "%u passed, %u failed, %u skipped", t.passed,
	    t.failed, t.skipped);
	if (t.unfinished > 0)
		g_string_append_printf(line, ", %u unfinished", t.unfinished);
	if (t.known > 0)
		g_string_append_printf(line, "; %u known findings", t.known);
	g_string_append_printf(line, "; %" PRIu64 " samples", r->samples);
	return (g_string_free(line, FALSE));
}
