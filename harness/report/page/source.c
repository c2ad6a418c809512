/* The subject's lines, with findings under them and coverage in the margin. */
#include "harness/report/page/page.h"

/* The user's diff and files with coverage are shown whole, up to this length.
 */
#define MAX_WHOLE 20000
#define CONTEXT 5

struct remarks {
	bool is_code;
	bool is_near; /* to a finding, or to a step of a race */
	uint64_t count;
	GSList *faults;
};

struct source {
	char *name;
	GArray *listing;
	struct remarks *lines; /* by number, from 1 */
	unsigned found, hit;   /* lines of code */
	bool is_shown;
};

#define SOURCE(sources, i) ((struct source *)(sources)->pdata[i])

static void
free_source(void *arg)
{
	struct source *s = arg;

	for (unsigned n = 1; n <= s->listing->len; n++)
		g_slist_free(s->lines[n].faults);
	g_array_unref(s->listing);
	g_free(s->lines);
	g_free(s->name);
	g_free(s);
}

static gboolean
is_named(const void *s, const void *name)
{
	return (strcmp(((const struct source *)s)->name, name) == 0);
}

static struct source *
open_source(GPtrArray *sources, const struct subject *subject, const char *name)
{
	struct source *s;
	unsigned i;

	if (g_ptr_array_find_with_equal_func(sources, name, is_named, &i))
		return (sources->pdata[i]);
	s = g_new(struct source, 1);
	*s = (struct source){ g_strdup(name), listing_of(subject, name) };
	s->lines = g_new0(struct remarks, s->listing->len + 1);
	g_ptr_array_add(sources, s);
	return (s);
}

/* Returns NULL if we do not have the line. */
static struct remarks *
show_line(GPtrArray *sources, const struct report *r, const char *location)
{
	unsigned line;
	g_autofree char *file = location_file(location, &line);
	struct source *s = open_source(sources, r->subject, file);

	if (line == 0 || line > s->listing->len)
		return (nullptr);
	for (unsigned n = line - MIN(line - 1, CONTEXT);
	    n <= MIN(line + CONTEXT, s->listing->len); n++)
		s->lines[n].is_near = true;
	s->is_shown = true;
	return (&s->lines[line]);
}

/* The fields of an lcov record's "DA:line,count". */
static void
add_count(struct source *s, const char *fields)
{
	char *comma;
	unsigned long line = strtoul(fields, &comma, 10);

	if (line == 0 || line > s->listing->len)
		return;
	s->lines[line].is_code = s->is_shown = true;
	s->lines[line].count = strtoull(comma + 1, nullptr, 10);
	s->hit += s->lines[line].count > 0;
	s->found++;
}

/* The tracefile gives the diff its full path, and our own files theirs. */
static void
add_coverage(GPtrArray *sources, const struct report *r)
{
	g_auto(GStrv) rows = g_strsplit(r->coverage, "\n", -1);
	struct source *s = nullptr;

	for (char **row = rows; *row != nullptr; row++)
		if (g_str_has_prefix(*row, "SF:"))
			s = open_source(sources, r->subject,
			    (*row)[3] == '/' ? r->subject->path : *row + 3);
		else if (s != nullptr && g_str_has_prefix(*row, "DA:"))
			add_count(s, *row + 3);
}

GPtrArray *
page_find_sources(const struct report *r, const GPtrArray *faults)
{
	GPtrArray *sources = g_ptr_array_new_with_free_func(free_source);
	const struct reported *f;
	struct remarks *at;

	/* The user's own file comes first. */
	if (r->subject->kind == SUBJECT_DIFF)
		open_source(sources, r->subject, r->subject->path)->is_shown =
		    true;
	for (unsigned i = 0; i < faults->len; i++) {
		f = FAULT(faults, i)->first;
		if ((at = show_line(sources, r, f->location)) != nullptr)
			at->faults = g_slist_append(
			    at->faults, faults->pdata[i]);
		for (unsigned j = 0; j < result_moments(f->result); j++)
			show_line(sources, r, MOMENT(f->result, j)->location);
	}
	if (r->coverage != nullptr && r->subject->graft != nullptr)
		add_coverage(sources, r);
	return (sources);
}

/* As a link, if the page shows that line. */
void
page_location(const struct page *p, const char *location)
{
	unsigned i, line;
	g_autofree char *file = location_file(location, &line);
	g_autofree char *name = g_path_get_basename(location);

	if (line > 0 &&
	    g_ptr_array_find_with_equal_func(p->sources, file, is_named, &i) &&
	    line <= SOURCE(p->sources, i)->listing->len)
		markup(p->out, "<a class=\"at\" href=\"#s%u-%u\">%s</a>", i,
		    line, name);
	else if (*location != '\0')
		markup(p->out, "<code class=\"at\">%s</code>", location);
}

static void
write_line(const struct page *p, unsigned index, unsigned n)
{
	static const char *const classes[] = { [LISTED_CODE] = "code",
		[LISTED_ADDED] = "added",
		[LISTED_REMOVED] = "removed",
		[LISTED_FILE] = "file",
		[LISTED_HUNK] = "hunk",
		[LISTED_PROSE] = "prose" };
	const struct source *s = SOURCE(p->sources, index);
	const struct remarks *at = &s->lines[n];
	const struct fault *f;

	fprintf(p->out, "<tr class=\"%s%s\" id=\"s%u-%u\"><th>%u</th>",
	    classes[LISTED(s->listing, n)->kind],
	    at->is_code && at->count == 0 ? " missed" : "", index, n, n);
	if (at->is_code)
		fprintf(
		    p->out, "<th class=\"count\">%" PRIu64 "</th>", at->count);
	else
		fputs("<th></th>", p->out);
	markup(p->out, "<td>%s</td></tr>\n", LISTED(s->listing, n)->text);
	for (const GSList *l = at->faults; l != nullptr; l = l->next) {
		f = l->data;
		markup(p->out,
		    "<tr class=\"remark %s\"><th></th><th></th><td><div>",
		    page_tone(f->first));
		page_badge(p, f);
		markup(p->out, "%s</div></td></tr>\n", f->first->message);
	}
}

static void
write_source(const struct page *p, unsigned index)
{
	const struct source *s = SOURCE(p->sources, index);
	bool is_subject = g_strcmp0(s->name, p->report->subject->path) == 0;
	bool is_whole = (is_subject || s->found > 0) &&
	    s->listing->len <= MAX_WHOLE;

	markup(p->out, "<details class=\"source\"%s>\n<summary><b>%s</b>",
	    is_subject || !is_whole || p->report->subject->path == nullptr ?
		" open" :
		"",
	    s->name);
	if (s->found > 0)
		fprintf(p->out,
		    "<span>%u of %u lines of code ran "
		    "<meter value=\"%u\" max=\"%u\"></meter></span>",
		    s->hit, s->found, s->hit, s->found);
	fputs("</summary>\n<table>\n", p->out);
	for (unsigned n = 1; n <= s->listing->len; n++)
		if (is_whole || s->lines[n].is_near)
			write_line(p, index, n);
		else if (s->lines[n - 1].is_near)
			fputs("<tr class=\"hunk\"><th>&vellip;</th><th></th>"
			      "<td></td></tr>\n",
			    p->out);
	fputs("</table>\n</details>\n", p->out);
}

void
page_sources(const struct page *p)
{
	bool has_heading = false;

	for (unsigned i = 0; i < p->sources->len; i++) {
		if (!SOURCE(p->sources, i)->is_shown)
			continue;
		if (!has_heading)
			fprintf(p->out, "<h2>Source <small>%s</small></h2>\n",
			    p->report->coverage != nullptr ?
				"with the number of times that each line ran" :
				"");
		has_heading = true;
		write_source(p, i);
	}
}
