/* A card for each fault, with a race's interleaving in a lane for each CPU. */
#include "harness/report/page/page.h"

/* The style sheet's class. */
const char *
page_tone(const struct reported *f)
{
	return (f->known == NOT_KNOWN ? "fail" : "known");
}

void
page_badge(const struct page *p, const struct fault *f)
{
	markup(p->out, "<a class=\"badge\" href=\"#f%u\">%u</a> <b>%s</b> ",
	    f->number, f->number, f->first->rule);
}

/* The CPUs that take part, in order. */
static GArray *
find_lanes(const struct result *result)
{
	GArray *lanes = g_array_new(FALSE, FALSE, sizeof(unsigned));
	unsigned at, cpu;

	for (unsigned i = 0; i < result_moments(result); i++) {
		cpu = MOMENT(result, i)->cpu;
		for (at = 0; at < lanes->len &&
		    g_array_index(lanes, unsigned, at) < cpu;)
			at++;
		if (at == lanes->len ||
		    g_array_index(lanes, unsigned, at) != cpu)
			g_array_insert_val(lanes, at, cpu);
	}
	return (lanes);
}

static void
write_moment(const struct page *p, const struct moment *m)
{
	markup(p->out, "<div class=\"step%s\">%s ",
	    m->is_failure ? " fail" : "", m->what);
	page_location(p, m->location);
	if (m->source != nullptr)
		markup(p->out, "<code class=\"quoted\">%s</code>", m->source);
	fputs("</div>", p->out);
}

static void
write_interleaving(const struct page *p, const struct result *result)
{
	g_autoptr(GArray) lanes = find_lanes(result);
	const struct moment *m;

	fputs("<table class=\"lanes\">\n<tr><th>time</th>", p->out);
	for (unsigned i = 0; i < lanes->len; i++)
		fprintf(p->out, "<th>CPU %u</th>",
		    g_array_index(lanes, unsigned, i));
	for (unsigned i = 0; i < result_moments(result); i++) {
		m = MOMENT(result, i);
		markup(p->out, "</tr>\n<tr><th>%s</th>",
		    i > 0 && m[-1].time_ps == m->time_ps ?
			"" :
			format_duration((double)m->time_ps).s);
		for (unsigned j = 0; j < lanes->len; j++) {
			fputs("<td>", p->out);
			if (g_array_index(lanes, unsigned, j) == m->cpu)
				write_moment(p, m);
			fputs("</td>", p->out);
		}
	}
	fputs("</tr>\n</table>\n", p->out);
}

static void
write_details(const struct page *p, const struct fault *fault)
{
	const struct reported *f = fault->first;
	const struct rule *rule = all_rules[rule_index(f->rule)];
	g_autoptr(GArray) details = finding_details(p->report, f);
	g_autofree char *extent = fault_extent(fault);

	markup(p->out, "<dl>\n<dt>in</dt><dd>%s</dd>\n", extent);
	for (unsigned i = 0; i < details->len; i++)
		markup(p->out, "<dt>%s</dt><dd class=\"%s\">%s</dd>\n",
		    DETAIL(details, i)->label, DETAIL(details, i)->label,
		    DETAIL(details, i)->text);
	if (rule != nullptr)
		markup(p->out, "<dt>rule</dt><dd>broken when %s</dd>\n",
		    rule->summary);
	fputs("</dl>\n", p->out);
}

static void
write_card(const struct page *p, const struct fault *fault)
{
	const struct reported *f = fault->first;
	bool is_race = result_moments(f->result) > 0;

	markup(p->out, "<details class=\"card %s\" id=\"f%u\"%s>\n<summary>",
	    page_tone(f), fault->number,
	    is_race && fault->number == 1 ? " open" : "");
	page_badge(p, fault);
	markup(p->out, "<i>%s</i> ", f->kind);
	page_location(p, f->location);
	markup(p->out, "<span>%s</span></summary>\n", f->message);
	if (is_race)
		write_interleaving(p, f->result);
	write_details(p, fault);
	fputs("</details>\n", p->out);
}

void
page_findings(const struct page *p)
{
	unsigned new = faults_count_new(p->faults);

	for (unsigned i = 0; i < p->faults->len; i++) {
		if (i == new)
			fputs("<h2>Known findings</h2>\n", p->out);
		else if (i == 0)
			fputs("<h2>New findings</h2>\n", p->out);
		write_card(p, FAULT(p->faults, i));
	}
}
