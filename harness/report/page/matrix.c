/* Every result at a glance: a row for each scenario, a column for each profile.
 */
#include "harness/report/page/page.h"

static int
compare_names(const void *a, const void *b)
{
	return (strcmp(*(char *const *)a, *(char *const *)b));
}

static GPtrArray *
find_profiles(const struct report *r)
{
	GPtrArray *names = g_ptr_array_new();

	for (unsigned i = 0; i < r->results->len; i++)
		if (!g_ptr_array_find_with_equal_func(
			names, RESULT(r, i)->profile, g_str_equal, nullptr))
			g_ptr_array_add(names, (char *)RESULT(r, i)->profile);
	g_ptr_array_sort(names, compare_names);
	return (names);
}

/* By result, the first of its faults; a new one, if it has any. */
static GHashTable *
find_first_faults(const GPtrArray *faults)
{
	GHashTable *first = g_hash_table_new(nullptr, nullptr);
	const struct reported *f;

	for (unsigned i = faults->len; i-- > 0;) {
		for (unsigned j = 0; j < FAULT(faults, i)->all->len; j++) {
			f = FAULT(faults, i)->all->pdata[j];
			g_hash_table_insert(
			    first, (void *)f->result, faults->pdata[i]);
		}
	}
	return (first);
}

static void
write_result(FILE *out, const struct result *result, const struct fault *f)
{
	if (result->skipped != nullptr)
		markup(out, "<a class=\"skip\" title=\"%s\">&ndash;</a>",
		    result->skipped);
	else if (result->failure != nullptr)
		markup(out, "<a class=\"fail\" title=\"%s\">!</a>",
		    result->failure);
	else if (f != nullptr)
		markup(out, "<a class=\"%s\" href=\"#f%u\" title=\"%s\">%u</a>",
		    page_tone(f->first), f->number, f->first->rule, f->number);
	else
		fputs("<a class=\"pass\">&check;</a>", out);
}

/* Returns the index of the next scenario's first result. */
static unsigned
write_row(const struct page *p, unsigned first, const GPtrArray *profiles,
    GHashTable *faults)
{
	const struct report *r = p->report;
	const char *scenario = RESULT(r, first)->scenario;
	unsigned end = first;

	while (end < r->results->len &&
	    strcmp(RESULT(r, end)->scenario, scenario) == 0)
		end++;
	markup(p->out, "<tr><th>%s</th>", scenario);
	for (unsigned c = 0; c < profiles->len; c++) {
		fputs("<td>", p->out);
		for (unsigned i = first; i < end; i++)
			if (strcmp(RESULT(r, i)->profile, profiles->pdata[c]) ==
			    0)
				write_result(p->out, RESULT(r, i),
				    g_hash_table_lookup(faults, RESULT(r, i)));
		fputs("</td>", p->out);
	}
	fputs("</tr>\n", p->out);
	return (end);
}

void
page_matrix(const struct page *p)
{
	g_autoptr(GPtrArray) profiles = find_profiles(p->report);
	g_autoptr(GHashTable) faults = find_first_faults(p->faults);

	fputs("<h2>Scenarios <small>a number is the run's first finding"
	      "</small></h2>\n<table class=\"matrix\">\n<thead><tr><td></td>",
	    p->out);
	for (unsigned i = 0; i < profiles->len; i++)
		markup(p->out, "<th>%s</th>", (char *)profiles->pdata[i]);
	fputs("</tr></thead>\n", p->out);
	for (unsigned i = 0; i < p->report->results->len;)
		i = write_row(p, i, profiles, faults);
	fputs("</table>\n", p->out);
}
