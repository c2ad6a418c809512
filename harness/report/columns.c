/* A race's interleaving as text, one column a CPU. */
#include "harness/report/report.h"

#define WIDTH 108
#define TIME_WIDTH 12
#define LEAST_COLUMN 24
#define MAX_COLUMN 48

#define MOMENT(moments, i) (&g_array_index(moments, struct moment, i))

struct table {
	GArray *cpus; /* of unsigned: those that have a column, in order */
	int column;
	FILE *out;
};

static int
compare_cpus(const void *a, const void *b)
{
	return ((int)*(const unsigned *)a - (int)*(const unsigned *)b);
}

/* Wrapped at blanks where there are any; later lines are indented. */
static void
write_cell(const struct table *p, const char *time, unsigned cpu, int indent,
    const char *text)
{
	unsigned index = 0;
	int n, room;

	g_array_binary_search(p->cpus, &cpu, compare_cpus, &index);
	for (; *text != '\0';
	    text += n + (text[n] == ' '), indent = 4, time = "") {
		room = p->column - indent - 2;
		n = (int)strnlen(text, room + 1);
		while (n > room || (n > 0 && text[n] != '\0' && text[n] != ' '))
			n--;
		n = n > 0 ? n : room;
		fprintf(p->out, "# %-*s%*s", TIME_WIDTH, time,
		    (int)index * p->column + indent, "");
		for (int i = 0; i < n; i++)
			putc(g_ascii_iscntrl(text[i]) ? '?' : text[i], p->out);
		putc('\n', p->out);
	}
}

static void
write_moment(const struct table *p, const struct moment *m, bool is_later)
{
	g_autofree char *what = g_strconcat(
	    m->is_failure ? "FAILS: " : "", m->what, nullptr);
	const char *file = strrchr(m->location, '/');

	write_cell(p, is_later ? format_duration((double)m->time_ps).s : "",
	    m->cpu, 0, what);
	write_cell(p, "", m->cpu, 2, file != nullptr ? file + 1 : m->location);
	if (m->source != nullptr)
		write_cell(p, "", m->cpu, 2, m->source);
}

void
interleaving_write(const GArray *moments, FILE *out)
{
	g_autoptr(GArray) cpus = g_array_new(FALSE, FALSE, sizeof(unsigned));
	struct table p = { cpus, .out = out };
	const struct moment *m;

	for (unsigned i = 0; i < moments->len; i++) {
		m = MOMENT(moments, i);
		if (g_array_binary_search(cpus, &m->cpu, compare_cpus, nullptr))
			continue;
		g_array_append_val(cpus, m->cpu);
		g_array_sort(cpus, compare_cpus);
	}
	p.column = CLAMP((WIDTH - TIME_WIDTH) / (int)MAX(cpus->len, 1),
	    LEAST_COLUMN, MAX_COLUMN);
	fprintf(out, "#\n# %-*s", TIME_WIDTH, "time");
	for (unsigned i = 0; i < cpus->len; i++)
		fprintf(out, "cpu %-*u", i + 1 < cpus->len ? p.column - 4 : 0,
		    g_array_index(cpus, unsigned, i));
	putc('\n', out);
	for (unsigned i = 0; i < moments->len; i++) {
		m = MOMENT(moments, i);
		write_moment(&p, m,
		    i == 0 ||
			m->time_ps / PS_PER_NS > m[-1].time_ps / PS_PER_NS);
	}
	fputs("#\n", out);
}
