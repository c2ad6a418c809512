/*
 * JUnit XML, in the part of the format that Ant's schema and Jenkins's share:
 * one suite, a class for each scenario and a case for each profile.  Simulated
 * runs take no time worth reporting, and the host is of no account.
 */
#include "harness/report/writer.h"

static void
write_finding(const struct report *r, const struct reported *f, FILE *out)
{
	g_autoptr(GArray) details = finding_details(r, f);

	markup(out, "%s (%s): %s\n", f->rule, f->kind, f->message);
	if (*f->location != '\0')
		markup(out, "  at: %s\n", f->location);
	for (unsigned i = 0; i < details->len; i++)
		markup(out, "  %s: %s\n", DETAIL(details, i)->label,
		    DETAIL(details, i)->text);
}

static void
write_story(const struct report *r, const struct result *result, FILE *out)
{
	for (unsigned i = 0; i < result->findings->len; i++)
		write_finding(r, REPORTED(result, i), out);
	for (unsigned i = 0; i < result_moments(result); i++) {
		g_autofree char *step = moment_describe(MOMENT(result, i));

		markup(out, "%s\n", step);
	}
}

static const struct reported *
first_new(const struct result *result)
{
	for (unsigned i = 0; i < result->findings->len; i++)
		if (REPORTED(result, i)->known == NOT_KNOWN)
			return (REPORTED(result, i));
	return (nullptr);
}

/* A case holds one element at most, and an unfinished run is the graver. */
static void
write_case(const struct report *r, const struct result *result, FILE *out)
{
	const struct reported *f = first_new(result);

	markup(out, " <testcase classname=\"%s.%s\" name=\"%s\" time=\"0\">",
	    r->command, result->scenario, result->profile);
	if (result->skipped != nullptr) {
		markup(out, "<skipped message=\"%s\"/>", result->skipped);
	} else if (result->failure != nullptr) {
		markup(out, "<error type=\"unfinished\" message=\"%s\">",
		    result->failure);
		write_story(r, result, out);
		fputs("</error>", out);
	} else if (f != nullptr) {
		markup(out, "<failure type=\"%s\" message=\"%s\">", f->rule,
		    f->message);
		write_story(r, result, out);
		fputs("</failure>", out);
	}
	fputs("</testcase>\n", out);
}

/* Known findings belong to cases that pass, which have no place for them. */
static void
write_output(const struct report *r, FILE *out)
{
	const struct result *result;

	fputs(" <system-out>", out);
	for (unsigned i = 0; i < r->notes->len; i++)
		markup(out, "note: %s\n", (char *)r->notes->pdata[i]);
	for (unsigned i = 0; i < r->results->len; i++) {
		result = RESULT(r, i);
		for (unsigned j = 0; j < result->findings->len; j++)
			if (REPORTED(result, j)->known != NOT_KNOWN)
				markup(out, "known: %s (%s) in %s on %s\n",
				    REPORTED(result, j)->rule,
				    REPORTED(result, j)->kind, result->scenario,
				    result->profile);
	}
	fputs("</system-out>\n <system-err/>\n", out);
}

void
report_write_junit(const struct report *r, FILE *out)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *stamp = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S");
	g_autofree char *title = subject_title(r->subject);
	struct totals t = report_totals(r);

	markup(out,
	    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
	    "<testsuite name=\"pmcsim %s\" tests=\"%u\" failures=\"%u\" "
	    "errors=\"%u\" skipped=\"%u\" time=\"0\" timestamp=\"%s\" "
	    "hostname=\"localhost\">\n"
	    " <properties>\n"
	    "  <property name=\"subject\" value=\"%s, on a simulated PMU\"/>\n"
	    " </properties>\n",
	    r->command, r->results->len,
	    r->results->len - t.passed - t.skipped - t.unfinished, t.unfinished,
	    t.skipped, stamp, title);
	for (unsigned i = 0; i < r->results->len; i++)
		write_case(r, RESULT(r, i), out);
	write_output(r, out);
	fputs("</testsuite>\n", out);
}
