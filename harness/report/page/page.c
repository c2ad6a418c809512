/* The page's frame: its verdict, its totals and the order of its parts. */
#include "harness/report/page/page.h"

#include "harness/util/file.h"

static void
write_head(const struct page *p, const char *title, const char *verdict)
{
	markup(p->out,
	    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n"
	    "<meta charset=\"utf-8\">\n"
	    "<meta http-equiv=\"Content-Security-Policy\" "
	    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	    "<meta name=\"viewport\" content=\"width=device-width\">\n"
	    "<title>pmcsim %s: %s: %s</title>\n",
	    p->report->command, verdict, title);
	fprintf(p->out, "<style>\n%s</style>\n</head>\n",
	    builtin_text("harness/report/page/page.css"));
}

static void
write_total(FILE *out, const char *tone, uint64_t count, const char *what)
{
	if (count > 0)
		markup(out, "<li class=\"%s\"><b>%" PRIu64 "</b> %s</li>\n",
		    tone, count, what);
}

static void
write_banner(const struct page *p, const char *title, const char *verdict)
{
	const struct report *r = p->report;
	struct totals t = report_totals(r);

	markup(p->out,
	    "<header class=\"%s\">\n<h1><span>pmcsim %s</span> %s</h1>\n"
	    "<p>%s, on a simulated PMU</p>\n<ul>\n",
	    report_status(r) == STATUS_PASS ? "pass" : "fail", r->command,
	    verdict, title);
	write_total(p->out, "pass", t.passed, "passed");
	write_total(p->out, "fail", t.failed, "failed");
	write_total(p->out, "fail", t.unfinished, "unfinished");
	write_total(p->out, "known",
	    p->faults->len - faults_count_new(p->faults), "known");
	write_total(p->out, "skip", t.skipped, "skipped");
	write_total(p->out, "skip", r->runs > 1 ? r->runs : 0, "runs");
	write_total(p->out, "skip", r->samples, "samples");
	fputs("</ul>\n</header>\n", p->out);
}

static void
write_notes(const struct page *p)
{
	const struct report *r = p->report;
	const struct result *result;

	for (unsigned i = 0; i < r->results->len; i++)
		if ((result = RESULT(r, i))->failure != nullptr)
			markup(p->out,
			    "<p class=\"note fail\">Could not finish %s on %s: "
			    "%s</p>\n",
			    result->scenario, result->profile, result->failure);
	for (unsigned i = 0; i < r->notes->len; i++)
		markup(p->out, "<p class=\"note\">Note: %s</p>\n",
		    (char *)r->notes->pdata[i]);
}

void
report_write_html(const struct report *r, FILE *out)
{
	g_autoptr(GPtrArray) faults = report_faults(r);
	g_autoptr(GPtrArray) sources = page_find_sources(r, faults);
	g_autofree char *title = subject_title(r->subject);
	g_autofree char *verdict = report_verdict(r, faults);
	struct page p = { r, faults, sources, out };

	write_head(&p, title, verdict);
	fputs("<body>\n", out);
	write_banner(&p, title, verdict);
	write_notes(&p);
	page_findings(&p);
	if (r->timeline != nullptr)
		page_run(&p);
	page_sources(&p);
	if (r->results->len > 1 && r->search.settings == nullptr)
		page_matrix(&p);
	fputs("<footer>pmcsim " PMCSIM_VERSION ". Nothing here was measured on "
	      "hardware.</footer>\n</body>\n</html>\n",
	    out);
}
