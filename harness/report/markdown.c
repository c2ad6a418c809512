/*
 * A summary to post on a review.  All that comes from the user is set as code,
 * where it can be no link, mention, markup or bot's command.
 */
#include "harness/report/writer.h"

/* GitHub refuses a comment of more than 65,536 characters. */
#define MAX_COMMENT 60000
#define MAX_SPAN 1000
#define MAX_STEPS 6
#define MAX_ASIDES 5

/* The fence must be longer than any run of backticks within it. */
static void
put_code(GString *md, const char *before, const char *text, const char *after)
{
	g_autofree char *clean = printable(text);
	g_autofree char *cut = g_utf8_substring(
	    clean, 0, MIN(g_utf8_strlen(clean, -1), MAX_SPAN));
	g_autoptr(GString) fence = g_string_new("`");
	const char *pad;

	while (strstr(cut, fence->str) != nullptr)
		g_string_append_c(fence, '`');
	pad = fence->len > 1 || *cut == '\0' ? " " : "";
	g_string_append_printf(md, "%s%s%s%s%s%s%s%s", before, fence->str, pad,
	    cut, pad, fence->str, strcmp(cut, clean) != 0 ? "..." : "", after);
}

/* The steps that lead up to a failure tell the most. */
static void
put_interleaving(GString *md, const struct result *result)
{
	unsigned n = result_moments(result);

	if (n > 0)
		g_string_append_printf(md, "  - interleaving%s:\n",
		    n > MAX_STEPS ? ", its end" : "");
	for (unsigned i = n - MIN(n, MAX_STEPS); i < n; i++) {
		g_autofree char *step = moment_describe(MOMENT(result, i));

		put_code(md, "    - ", step, "\n");
	}
}

static void
put_fault(GString *md, const struct report *r, const struct fault *fault)
{
	const struct reported *f = fault->first;
	g_autofree char *replay = replay_command(r, f->result);
	g_autofree char *extent = fault_extent(fault);

	put_code(md, "- **", f->rule, "**");
	if (*f->location != '\0')
		put_code(md, " at ", f->location, "");
	put_code(md, "\n  - ", f->message, "\n");
	put_code(md, "  - in ", extent, "\n");
	put_interleaving(md, f->result);
	if (replay != nullptr)
		put_code(md, "  - replay: ", replay, "\n");
}

static void
put_faults(GString *md, const struct report *r, const GPtrArray *faults)
{
	unsigned count = faults_count_new(faults);
	size_t before;

	for (unsigned i = 0; i < count; i++) {
		before = md->len;
		put_fault(md, r, FAULT(faults, i));
		if (md->len <= MAX_COMMENT)
			continue;
		g_string_truncate(md, before);
		g_string_append_printf(md,
		    "- and %u more, which the other formats list\n", count - i);
		return;
	}
}

/* What the reader must know before trusting the list of findings. */
static void
put_asides(GString *md, const struct report *r)
{
	const struct result *result;
	unsigned shown = 0;

	for (unsigned i = 0; i < r->results->len && shown < MAX_ASIDES; i++) {
		if ((result = RESULT(r, i))->failure == nullptr)
			continue;
		put_code(md, "Could not finish ", result->scenario, "");
		put_code(md, " on ", result->profile, "");
		put_code(md, ": ", result->failure, "\n\n");
		shown++;
	}
	for (unsigned i = 0; i < MIN(r->notes->len, MAX_ASIDES); i++)
		put_code(md, "Note: ", r->notes->pdata[i], "\n\n");
	if (r->notes->len > MAX_ASIDES)
		g_string_append_printf(md, "There are %u more notes.\n\n",
		    r->notes->len - MAX_ASIDES);
}

void
report_write_markdown(const struct report *r, FILE *out)
{
	g_autoptr(GPtrArray) faults = report_faults(r);
	g_autoptr(GString) md = g_string_new(nullptr);
	g_autofree char *title = subject_title(r->subject);
	g_autofree char *verdict = report_verdict(r, faults);
	g_autofree char *tally = report_tally(r);

	g_string_printf(md, "### pmcsim %s: %s\n\n", r->command, verdict);
	put_code(md, "", title, ", on a simulated PMU: ");
	g_string_append_printf(md, "%s.\n\n", tally);
	put_asides(md, r);
	put_faults(md, r, faults);
	fputs(md->str, out);
}
