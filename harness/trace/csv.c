/*
 * Our own trace format: the columns time_s, cpu, mhz and perhaps busy, as a
 * person or a spreadsheet saves them.  The header is the first row that names
 * the three; it fixes the separator.
 */
#include <csv.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "harness/trace/trace.h"
#include "harness/util/units.h"

#define MAX_LINE 65536
#define MAX_TITLE_LINES 1000
#define MAX_CELL 64

enum column {
	TIME,
	CPU,
	MHZ,
	BUSY,
	NCOLUMNS
};

static const char *const column_names[] = { "time_s", "cpu", "mhz", "busy" };

struct reader {
	struct trace *trace;
	struct csv_parser csv;
	char separator;
	int position[NCOLUMNS]; /* or -1 */
	int width;		/* of the header */
	int next;		/* the position of the next cell */
	bool has_text;
	bool is_comment;
	char cells[NCOLUMNS][MAX_CELL];
	GError *error;
};

/* "Time (s)" and "time_s" are one name. */
static bool
is_name(const char *cell, const char *name)
{
	for (;; cell++, name++) {
		while (*cell != '\0' && *cell != '%' && !g_ascii_isalnum(*cell))
			cell++;
		name += *name == '_';
		if (g_ascii_tolower(*cell) != *name || *name == '\0')
			return (*cell == '\0' && *name == '\0');
	}
}

static void
on_header_cell(void *data, size_t length, void *context)
{
	struct reader *r = context;
	const char *cell = data;

	if (length == 0 && r->separator == ' ')
		return;
	r->width++;
	for (int c = 0; c < NCOLUMNS && r->error == NULL; c++) {
		if (is_name(cell, column_names[c]) && r->position[c] < 0)
			r->position[c] = r->width - 1;
		else if (is_name(cell, column_names[c]))
			(void)bad_input(&r->error, "two columns are named %s",
			    column_names[c]);
		else if (c == BUSY && g_ascii_strncasecmp(cell, "busy", 4) == 0)
			(void)bad_input(&r->error,
			    "is column '%s' the busy share? Name that one "
			    "'busy', with values from 0 to 1",
			    cell);
	}
}

static bool
try_header(struct reader *r, const char *line, size_t length)
{
	for (const char *s = ",;\t| "; *s != '\0'; s++) {
		g_clear_error(&r->error);
		r->separator = *s;
		r->width = 0;
		memset(r->position, -1, sizeof(r->position));
		csv_set_delim(&r->csv, (unsigned char)*s);
		csv_parse(&r->csv, line, length, on_header_cell, NULL, r);
		csv_fini(&r->csv, on_header_cell, NULL, r);
		if (r->position[TIME] >= 0 && r->position[CPU] >= 0 &&
		    r->position[MHZ] >= 0)
			return (true);
	}
	g_clear_error(&r->error);
	return (false);
}

/* Drop spaces of any kind, which group digits or pad the cell. */
static void
drop_spaces(char *cell)
{
	static const char *const spaces[] = { "\xC2\xA0", "\xE2\x80\xAF" };
	char *p;

	for (size_t i = 0; i < nitems(spaces); i++)
		while ((p = strstr(cell, spaces[i])) != NULL)
			memmove(p, p + strlen(spaces[i]),
			    strlen(p + strlen(spaces[i])) + 1);
	while (
	    (p = strchr(cell, ' ')) != NULL && strspn(p + 1, "0123456789") == 3)
		memmove(p, p + 1, strlen(p));
}

/* Whether the mark could as well separate thousands, as in 3,000. */
static bool
could_group(const char *cell, const char *mark)
{
	return (mark > cell && mark - cell <= 3 && cell[0] != '0' &&
	    strlen(mark + 1) == 3 && strspn(mark + 1, "0123456789") == 3);
}

/* Rewrite a number with a decimal point and no grouping. */
static bool
plain_number(struct reader *r, enum column c)
{
	char *cell = r->cells[c], *comma, *mark, *point, *p;
	bool foreign;

	if (cell[strspn(cell, "0123456789")] == '\0')
		return (true);
	drop_spaces(cell);
	comma = strrchr(cell, ',');
	point = strrchr(cell, '.');
	mark = comma != NULL && (point == NULL || comma > point) ? comma :
								   point;
	if (mark == NULL)
		return (true);
	if (comma != NULL && point != NULL) {
		/* Of two kinds of mark, the last is the decimal one. */
		for (p = cell; p < mark; p++) {
			if (*p == (*mark == ',' ? '.' : ',') &&
			    strspn(p + 1, "0123456789") == 3) {
				memmove(p, p + 1, strlen(p));
				mark--;
			}
		}
	} else if (c != BUSY && could_group(cell, mark)) {
		/* A semicolon goes with decimal commas; a comma with points. */
		foreign = mark == comma ? r->separator != ';' :
					  r->separator == ';';
		if (c == MHZ ? mark == comma || foreign :
			       mark == comma && r->separator == ',')
			return (bad_input(&r->error,
			    "'%s' is ambiguous: '%c' may mark thousands or "
			    "decimals; save it with no thousands separator, "
			    "or with other than three decimals",
			    cell, *mark));
	}
	*mark = '.';
	return (true);
}

static bool
read_cell(struct reader *r, enum column c, int *cpu, struct sim_point *point)
{
	const char *cell = r->cells[c];
	uint64_t v;

	if (*cell == '\0')
		return (c == BUSY || bad_input(&r->error, "the cell is empty"));
	if (!plain_number(r, c))
		return (false);
	switch (c) {
	case TIME:
		return ((parse_decimal(cell, 12, &point->at_ps) &&
			    point->at_ps <= MAX_TIME_PS) ||
		    bad_input(&r->error,
			"'%s' is not a count of seconds from the start, "
			"within 100 days",
			cell));
	case CPU:
		if (strcmp(cell, "*") == 0)
			return (true);
		if (!parse_integer(cell, 0, SIM_MAX_CPUS - 1, &v, &r->error))
			return (false);
		*cpu = (int)v;
		return (true);
	case MHZ:
		/* A halted CPU's clock is of no account, and may be given as 0.
		 */
		return ((point->busy_ppm == 0 && parse_decimal(cell, 3, &v) &&
			    v == 0) ||
		    parse_mhz(cell, &point->khz, &r->error));
	default:
		return (parse_share(cell, &point->busy_ppm, &r->error));
	}
}

static void
add_row(struct reader *r)
{
	static const enum column order[] = { TIME, CPU, BUSY, MHZ };
	struct sim_point point = { .busy_ppm = PPM, .duty_ppm = PPM };
	int cpu = ALL_CPUS;

	for (size_t i = 0; i < nitems(order); i++) {
		if (!read_cell(r, order[i], &cpu, &point)) {
			g_prefix_error(
			    &r->error, "%s: ", column_names[order[i]]);
			return;
		}
	}
	trace_add(r->trace, cpu, point, &r->error);
}

static void
on_cell(void *data, size_t length, void *context)
{
	struct reader *r = context;
	const char *cell = data;
	int position;

	if (length == 0 && r->separator == ' ')
		return;
	position = r->next++;
	r->is_comment |= position == 0 && *cell == '#';
	if (length == 0 || r->is_comment || r->error != NULL)
		return;
	r->has_text = true;
	if (position >= r->width)
		(void)bad_input(&r->error,
		    "more cells than the header has; is '%c' both the "
		    "separator and part of a number?",
		    r->separator);
	for (int c = 0; c < NCOLUMNS; c++)
		if (position == r->position[c] &&
		    g_strlcpy(r->cells[c], cell, MAX_CELL) >= MAX_CELL)
			(void)bad_input(&r->error, "%s: the cell is too long",
			    column_names[c]);
}

static void
on_row(int terminator, void *context)
{
	struct reader *r = context;

	/* Long exports repeat their header. */
	if (r->has_text && r->error == NULL &&
	    !is_name(r->cells[TIME], column_names[TIME]))
		add_row(r);
	for (int c = 0; c < NCOLUMNS; c++)
		r->cells[c][0] = '\0';
	r->next = 0;
	r->has_text = r->is_comment = false;
}

/* One line, ended in any of the three ways; 0 at the end of the file. */
static size_t
read_line(FILE *f, char *line, GError **err)
{
	size_t n = 0;
	int c;

	while ((c = getc_unlocked(f)) != EOF && c != '\n' && c != '\r') {
		if (c == '\0' || n == MAX_LINE - 1)
			return (bad_input(err, "%s",
			    c == '\0' ? "not UTF-8 text (is it UTF-16, or a "
					"spreadsheet's own format?)" :
					"the line is longer than 64 KiB"));
		line[n++] = (char)c;
	}
	if (ferror_unlocked(f))
		return (bad_input(err, "%s", g_strerror(errno)));
	if (c == '\r' && (c = getc_unlocked(f)) != '\n')
		ungetc(c, f);
	if (n > 0 || c != EOF)
		line[n++] = '\n';
	return (n);
}

static bool
read_rows(struct reader *r, FILE *f, const char *path, GError **err)
{
	g_autofree char *line = g_malloc(MAX_LINE);
	unsigned number = 0;
	bool in_rows = false;
	size_t n;

	while (r->error == NULL && (in_rows || number < MAX_TITLE_LINES)) {
		number++;
		if ((n = read_line(f, line, &r->error)) == 0)
			break;
		if (!in_rows)
			in_rows = try_header(r, line, n);
		else if (line[0] != '#')
			csv_parse(&r->csv, line, n, on_cell, on_row, r);
	}
	if (r->error == NULL && csv_fini(&r->csv, on_cell, NULL, r) == 0 &&
	    r->next != 0 && r->error == NULL)
		(void)bad_input(&r->error, "a quotation mark is never closed");
	if (r->error != NULL) {
		g_propagate_prefixed_error(
		    err, r->error, "%s:%u: ", path, number);
		return (false);
	}
	if (!in_rows)
		return (bad_input(err,
		    "%s: no header row names the columns time_s, cpu and mhz",
		    path));
	return (r->trace->rows > 0 ||
	    bad_input(err, "%s: there are no rows below the header", path));
}

struct trace *
trace_read_csv(const char *path, GError **err)
{
	struct reader r = { 0 };
	FILE *f;

	f = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
	if (f == NULL) {
		(void)bad_input(err, "%s: %s", path, g_strerror(errno));
		return (NULL);
	}
	r.trace = trace_new();
	csv_init(&r.csv, CSV_APPEND_NULL);
	if (!read_rows(&r, f, path, err))
		trace_free(g_steal_pointer(&r.trace));
	csv_free(&r.csv);
	if (f != stdin)
		fclose(f);
	return (r.trace);
}
