/* TAP version 13: a test for each result, with its findings in YAML. */
#include "harness/report/writer.h"

/*
 * A "#" in a name could begin a directive that passes a failed test, and Kyua
 * takes either word for one wherever it stands, whatever escape precedes it.
 */
static bool
looks_like_directive(const char *p)
{
	return (*p == '#' || g_ascii_strncasecmp(p, "todo", 4) == 0 ||
	    g_ascii_strncasecmp(p, "skip", 4) == 0);
}

static void
put_name(FILE *out, const char *name)
{
	g_autofree char *clean = printable(name);

	for (const char *p = clean; *p != '\0'; p++)
		if (looks_like_directive(p))
			fprintf(out, "%%%02X", *p);
		else
			putc(*p, out);
}

static void
put_comment(FILE *out, const char *label, const char *text)
{
	g_autofree char *clean = printable(text);

	fprintf(out, "%s%s\n", label, clean);
}

/* Hexadecimal escapes are the ones that every reader of TAP knows. */
static void
put_quoted(FILE *out, const char *text)
{
	g_autofree char *clean = printable(text);

	putc('"', out);
	for (const char *p = clean; *p != '\0'; p++)
		if (strchr("\"\\", *p) != nullptr)
			fprintf(out, "\\x%02X", *p);
		else
			putc(*p, out);
	fputs("\"\n", out);
}

static void
put_field(FILE *out, const char *indent, const char *key, const char *text)
{
	fprintf(out, "%s%s: ", indent, key);
	put_quoted(out, text);
}

static void
write_finding(const struct report *r, const struct reported *f, FILE *out)
{
	g_autoptr(GArray) details = finding_details(r, f);
	const char *indent = "      ";

	put_field(out, "    - ", "rule", f->rule);
	put_field(out, indent, "kind", f->kind);
	put_field(out, indent, "message", f->message);
	if (*f->location != '\0')
		put_field(out, indent, "at", f->location);
	for (unsigned i = 0; i < details->len; i++)
		put_field(out, indent, DETAIL(details, i)->label,
		    DETAIL(details, i)->text);
}

static void
write_yaml(const struct report *r, const struct result *result, FILE *out)
{
	fputs("  ---\n", out);
	if (result->failure != nullptr)
		put_field(out, "  ", "unfinished", result->failure);
	if (result->findings->len > 0)
		fputs("  findings:\n", out);
	for (unsigned i = 0; i < result->findings->len; i++)
		write_finding(r, REPORTED(result, i), out);
	if (result_moments(result) > 0)
		fputs("  interleaving:\n", out);
	for (unsigned i = 0; i < result_moments(result); i++) {
		g_autofree char *step = moment_describe(MOMENT(result, i));

		put_field(out, "    - ", "step", step);
	}
	fputs("  ...\n", out);
}

static void
write_test(const struct report *r, unsigned index, FILE *out)
{
	const struct result *result = RESULT(r, index);
	g_autofree char *name = result_name(result);
	bool failed = result_has_new(result) || result->failure != nullptr;

	fprintf(out, "%sok %u - ", failed ? "not " : "", index + 1);
	put_name(out, name);
	if (result->skipped != nullptr)
		put_comment(out, " # SKIP ", result->skipped);
	else
		putc('\n', out);
	if (failed || result->findings->len > 0)
		write_yaml(r, result, out);
}

void
report_write_tap(const struct report *r, FILE *out)
{
	g_autofree char *title = subject_title(r->subject);
	g_autofree char *tally = report_tally(r);

	fprintf(out, "TAP version 13\n1..%u\n", r->results->len);
	put_comment(out, "# on a simulated PMU: ", title);
	for (unsigned i = 0; i < r->results->len; i++)
		write_test(r, i, out);
	for (unsigned i = 0; i < r->notes->len; i++)
		put_comment(out, "# note: ", r->notes->pdata[i]);
	put_comment(out, "# ", tally);
	if (report_status(r) == STATUS_INPUT)
		fputs("Bail out! There is no result.\n", out);
}
