/*
 * turbostat(8): a table for each interval, which describes the time that has
 * just ended.  Its first row is a summary, with "-" for a CPU.
 */
#include "harness/trace/formats.h"
#include "harness/util/units.h"

enum column {
	BUSY,
	BZY_MHZ,
	TSC_MHZ,
	STAMP,
	CPU,
	CORE,
};

#define NEEDED (1 << BUSY | 1 << BZY_MHZ)

static const char *const names[] = { "busy%", "bzy_mhz", "tsc_mhz",
	"time_of_day_seconds", "cpu", "core", nullptr };

struct state {
	struct header header;
	unsigned wanted;  /* how many cells hold those columns */
	bool wants_table; /* the next row begins one */
	uint64_t tables;
	uint64_t tables_above;		/* the last header */
	unsigned rows;			/* in this table, summary aside */
	uint64_t seen_in[SIM_MAX_CPUS]; /* the last table with each CPU */

	uint64_t stated_ns; /* an interval that the text gives */
	uint64_t start_ns;  /* of this table's interval */
	uint64_t length_ns; /* likewise; 0 while it is not known */
	uint64_t stamp_ns;
	uint64_t first_tsc_khz;
	bool is_untimed;
};

#define HAS(s, column) ((s)->header.position[column] >= 0)
#define CELL(r, s, column) cell_at((r)->cells, (s)->header.position[column])

static bool
find_header(struct cells *c, const char *line, struct header *h)
{
	return (strcasestr(line, "bzy") != nullptr &&
	    cells_find_header(c, line, names, NEEDED, h));
}

static bool
recognise(struct cells *scratch, const char *line)
{
	struct header h;

	return (find_header(scratch, line, &h));
}

static bool
read_number(struct reader *r, enum column column, int places, uint64_t *value,
    GError **err)
{
	struct state *s = r->state;

	if (cell_number(r->cells, CELL(r, s, column), places,
		column == BUSY || column == STAMP ? GROUPS_NEVER :
						    GROUPS_ALWAYS,
		value, err))
		return (true);
	g_prefix_error(err, "%s: ", names[column]);
	return (false);
}

/* The first interval has no stamp before it, and is taken to be as the second.
 */
static bool
follow_stamp(struct reader *r, struct state *s, GError **err)
{
	uint64_t before_ns = s->stamp_ns;

	if (!read_number(r, STAMP, 9, &s->stamp_ns, err))
		return (false);
	if (s->tables == 0)
		return (true);
	if (s->stamp_ns <= before_ns)
		return (bad_input(err, "Time_Of_Day_Seconds does not advance"));
	s->length_ns = MIN(s->stamp_ns - before_ns, MAX_TIME_PS);
	if (s->tables == 1 && r->out->hints.interval_ps == 0)
		s->start_ns = s->length_ns;
	return (true);
}

static bool
begin_table(struct reader *r, struct state *s, GError **err)
{
	uint64_t given_ns = r->out->hints.interval_ps / PS_PER_NS;

	s->start_ns += s->length_ns;
	s->length_ns = given_ns != 0 ? given_ns : s->stated_ns;
	if (HAS(s, STAMP) && !follow_stamp(r, s, err))
		return (false);
	s->is_untimed |= s->length_ns == 0 && !HAS(s, STAMP);
	s->tables++;
	s->rows = 0;
	s->wants_table = false;
	r->out->duration_ps = 0;
	return (recording_reach(r->out, s->start_ns + s->length_ns, err));
}

/* A rate far from the first is the rest of a line that a mailer wrapped. */
static bool
read_tsc(struct reader *r, struct state *s, GError **err)
{
	uint64_t khz;

	if (!read_number(r, TSC_MHZ, 3, &khz, err))
		return (false);
	if (s->first_tsc_khz == 0)
		s->first_tsc_khz = khz;
	if (khz < s->first_tsc_khz / 2 || khz / 2 > s->first_tsc_khz)
		return (bad_input(err,
		    "TSC_MHz is %s, unlike the rows above; is the line "
		    "wrapped?",
		    CELL(r, s, TSC_MHZ)));
	return (recording_saw_tsc(r->out, khz, err));
}

static bool
add_row(struct reader *r, struct state *s, int cpu, GError **err)
{
	uint64_t busy_ppm, khz;

	s->rows++;
	if (!read_number(r, BUSY, 4, &busy_ppm, err) ||
	    !read_number(r, BZY_MHZ, 3, &khz, err) ||
	    (HAS(s, TSC_MHZ) && !read_tsc(r, s, err)))
		return (false);
	/* The counters are read one by one, so 100% can be passed a little. */
	if (busy_ppm > PPM + PPM / 10)
		return (bad_input(
		    err, "Busy%%: '%s' is past 100", CELL(r, s, BUSY)));
	if (!recording_add(
		r->out, cpu, s->start_ns * PS_PER_NS, khz, busy_ppm, err))
		return (false);
	/* A Busy% of 0.00 is rounded, and its clock was measured all the same.
	 */
	if (khz != 0)
		extent_add(&r->out->busy_khz, (uint32_t)khz);
	return (true);
}

/* With Core alone, the rows of a table are numbered as they come. */
static bool
read_row(struct reader *r, struct state *s, GError **err)
{
	enum column id = HAS(s, CPU) ? CPU : CORE;
	uint64_t cpu = s->wants_table ? 0 : s->rows;

	if (!HAS(s, id))
		return (begin_table(r, s, err) && add_row(r, s, ALL_CPUS, err));
	if (strcmp(CELL(r, s, id), "-") == 0)
		return (begin_table(r, s, err));
	if ((id == CPU && !read_number(r, CPU, 0, &cpu, err)) ||
	    !recording_has_cpu(r->out, cpu, err))
		return (false);
	if ((s->wants_table || s->seen_in[cpu] == s->tables) &&
	    !begin_table(r, s, err))
		return (false);
	s->seen_in[cpu] = s->tables;
	return (add_row(r, s, (int)cpu, err));
}

/* With no column for a CPU, several tables of several rows are not --Summary.
 */
static bool
begin_header(struct state *s, GError **err)
{
	if (!HAS(s, CPU) && !HAS(s, CORE) && s->tables > s->tables_above + 1)
		return (bad_input(err,
		    "no column says which CPU a row is for; add CPU to "
		    "turbostat's --show, or use --Summary"));
	s->tables_above = s->tables;
	s->wanted = 0;
	for (int c = 0; names[c] != nullptr; c++)
		s->wanted = MAX(
		    s->wanted, (unsigned)(s->header.position[c] + 1));
	s->wants_table = true;
	return (true);
}

/* "1.003369 sec" after a command, or "Measurement interval: 5.000 seconds". */
static bool
read_stated(struct state *s, const char *line)
{
	const char *rest = skip_word(line, "Measurement interval:");
	uint64_t ns;

	rest = number_scan(
	    skip_blanks(rest != nullptr ? rest : line), '.', 9, &ns);
	if (skip_word(rest, "sec") == nullptr)
		return (false);
	s->stated_ns = MIN(ns, MAX_TIME_PS);
	return (true);
}

static bool
begins_as_row(const char *line)
{
	line += strspn(line, " \t\"");
	return (g_ascii_isdigit(*line) ||
	    (line[0] == '-' && line[1] != '-' && !g_ascii_isalpha(line[1])));
}

/* A line with too few cells is the banner, a warning or a command's output. */
static bool
read_line(struct reader *r, char *line, GError **err)
{
	struct state *s = r->state;
	struct cells *c = r->cells;
	bool is_row;

	/* Mail quotes a line so. */
	while (*line == '>' || *line == ' ')
		line++;
	if (read_stated(s, line))
		return (true);
	is_row = s->wanted > 0 && begins_as_row(line);
	if (!is_row && find_header(c, line, &s->header))
		return (begin_header(s, err));
	if (is_row)
		return (cells_split(c, line, s->wanted, nullptr, err) &&
		    read_row(r, s, err));
	return (s->wanted == 0 || c->separator == ' ' ||
	    !cells_split(c, line, s->wanted, nullptr, nullptr) ||
	    c->count < s->wanted || *CELL(r, s, BZY_MHZ) == '\0' ||
	    read_row(r, s, err));
}

static bool
end(struct reader *r, GError **err)
{
	struct state *s = r->state;
	struct recording *out = r->out;

	out->took_interval = true;
	recording_count(out, "intervals", s->tables);
	if (s->tables == 1 && s->length_ns == 0 && out->hints.duration_ps != 0)
		out->duration_ps = out->hints.duration_ps;
	else if (s->is_untimed || s->length_ns == 0)
		recording_lacks(out,
		    "the file does not say how long its interval is "
		    "(turbostat's -i, 5 s by default; --enable "
		    "Time_Of_Day_Seconds records it); give --interval TIME");
	if (!HAS(s, CPU))
		recording_note(out, "there is no CPU column, so %s",
		    HAS(s, CORE) ?
			"CPUs are numbered in the order of the rows" :
			"each row is taken as an interval of --Summary");
	return (out->trace->rows > 0 ||
	    bad_input(err, "there are no rows for CPUs below the header"));
}

const struct text_format format_turbostat = { "turbostat", sizeof(struct state),
	false, recognise, read_line, end };
