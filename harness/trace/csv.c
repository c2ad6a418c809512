/*
 * Our own trace format: the columns time_s, cpu, mhz and perhaps busy, as a
 * person or a spreadsheet saves them.  The header is the first row that names
 * the three; it fixes the separator.
 */
#include "harness/trace/formats.h"
#include "harness/util/units.h"

enum column {
	TIME,
	CPU,
	MHZ,
	BUSY,
};

#define NEEDED (1 << TIME | 1 << CPU | 1 << MHZ)

static const char *const names[] = { "time_s", "cpu", "mhz", "busy", nullptr };

struct state {
	bool in_rows;
	bool has_blank_busy;
	struct header header;
};

static bool
find_header(struct cells *c, const char *line, struct header *h)
{
	return (strcasestr(line, "mhz") != nullptr &&
	    cells_find_header(c, line, names, NEEDED, h));
}

static bool
recognise(struct cells *scratch, const char *line)
{
	struct header h;

	return (find_header(scratch, line, &h));
}

/* A busy share that went unread would be taken for 1. */
static bool
check_header(struct cells *c, const struct header *h, GError **err)
{
	if (h->repeated >= 0)
		return (bad_input(
		    err, "two columns are named %s", names[h->repeated]));
	for (unsigned i = 0; h->position[BUSY] < 0 && i < c->count; i++)
		if (strcasestr(c->at[i], "busy") != nullptr)
			return (bad_input(err,
			    "is column '%s' the busy share? Name that one "
			    "'busy', with values from 0 to 1",
			    c->at[i]));
	return (true);
}

static bool
read_time(const struct cells *c, char *cell, uint64_t *ps, GError **err)
{
	if (cell_is_plain(c, cell, 12, GROUPS_SELDOM, ps) && *ps <= MAX_TIME_PS)
		return (true);
	return (number_make_plain(cell, c->separator, GROUPS_SELDOM, err) &&
	    ((parse_decimal(cell, 12, ps) && *ps <= MAX_TIME_PS) ||
		bad_input(err,
		    "'%s' is not a count of seconds from the start, within 100 "
		    "days",
		    cell)));
}

static bool
read_cpu(const struct cells *c, char *cell, int *cpu, GError **err)
{
	uint64_t v;

	if (strcmp(cell, "*") == 0) {
		*cpu = ALL_CPUS;
		return (true);
	}
	if (!cell_number(c, cell, 3, GROUPS_OFTEN, &v, err))
		return (false);
	*cpu = (int)(v / 1000 % SIM_MAX_CPUS);
	return (v == (uint64_t)*cpu * 1000 ||
	    bad_input(err, "'%s' is neither * nor a whole number from 0 to %d",
		cell, SIM_MAX_CPUS - 1));
}

static bool
read_busy(const struct cells *c, char *cell, uint32_t *ppm, GError **err)
{
	uint64_t v = PPM;

	if (*cell != '\0' &&
	    (!cell_is_plain(c, cell, 6, GROUPS_NEVER, &v) || v > PPM))
		return (
		    number_make_plain(cell, c->separator, GROUPS_NEVER, err) &&
		    parse_share(cell, ppm, err));
	*ppm = (uint32_t)v;
	return (true);
}

static bool
blame(enum column column, GError **err)
{
	g_prefix_error(err, "%s: ", names[column]);
	return (false);
}

static bool
add_row(struct reader *r, const int *position, GError **err)
{
	struct cells *c = r->cells;
	uint64_t at_ps, khz;
	uint32_t busy_ppm;
	int cpu;

	if (!read_time(c, cell_at(c, position[TIME]), &at_ps, err))
		return (blame(TIME, err));
	if (!read_cpu(c, cell_at(c, position[CPU]), &cpu, err))
		return (blame(CPU, err));
	if (!cell_number(
		c, cell_at(c, position[MHZ]), 3, GROUPS_OFTEN, &khz, err))
		return (blame(MHZ, err));
	if (!read_busy(c, cell_at(c, position[BUSY]), &busy_ppm, err))
		return (blame(BUSY, err));
	return (recording_add(r->out, cpu, at_ps, khz, busy_ppm, err));
}

/* A comment or a code fence; but #DIV/0! and #N/A stand where a number was. */
static bool
is_remark(const char *text, char separator)
{
	const char *end;

	if (*text != '#')
		return (*text == '`');
	end = text + 1 + strspn(text + 1, G_CSET_A_2_Z "/0!?");
	return (!g_ascii_isupper(text[1]) || separator == ' ' ||
	    (*end != separator && *end != '\0') ||
	    (end - text > 4 && strchr("!?", end[-1]) == nullptr));
}

/* Long exports repeat their header, and some have a row of units. */
static bool
is_heading(const char *time, const char *mhz)
{
	return (!g_ascii_isdigit(*time) && cell_is_name(mhz, names[MHZ]) &&
	    (cell_is_name(time, names[TIME]) || cell_is_name(time, "s")));
}

static bool
read_row(struct reader *r, struct state *s, GError **err)
{
	const int *position = s->header.position;
	struct cells *c = r->cells;

	while (c->count > 0 && *c->at[c->count - 1] == '\0')
		c->count--;
	if (c->count == 0 || is_remark(c->at[0], c->separator) ||
	    is_heading(cell_at(c, position[TIME]), cell_at(c, position[MHZ])))
		return (true);
	if (c->count > s->header.width)
		return (bad_input(err,
		    "more cells than the header has; is '%c' both the "
		    "separator and part of a number?",
		    c->separator));
	s->has_blank_busy |= position[BUSY] >= 0 &&
	    *cell_at(c, position[BUSY]) == '\0';
	return (add_row(r, position, err));
}

static bool
read_line(struct reader *r, char *line, GError **err)
{
	struct state *s = r->state;

	if (s->in_rows)
		return (is_remark(line, r->cells->separator) ||
		    (cells_split(r->cells, line, MAX_CELLS, r->in, err) &&
			read_row(r, s, err)));
	s->in_rows = find_header(r->cells, line, &s->header);
	return (!s->in_rows ||
	    (cells_split(r->cells, line, MAX_CELLS, nullptr, err) &&
		check_header(r->cells, &s->header, err)));
}

static bool
end(struct reader *r, GError **err)
{
	if (((struct state *)r->state)->has_blank_busy)
		recording_note(r->out, "an empty busy cell counts as 1");
	r->out->duration_ps = r->out->trace->last_ps;
	return (r->out->trace->rows > 0 ||
	    bad_input(err, "there are no rows below the header"));
}

const struct text_format format_csv = { "csv", sizeof(struct state), true,
	recognise, read_line, end };
