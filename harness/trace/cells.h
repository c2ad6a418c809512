/* Rows of cells and their numbers, as tools print and spreadsheets save them.
 */
#ifndef TRACE_CELLS_H
#define TRACE_CELLS_H

#include "harness/trace/source.h"

#define MAX_CELLS 16384
#define MAX_NAMES 8

struct cells {
	char separator; /* a space stands for any run of blanks */
	unsigned count;
	char *at[MAX_CELLS]; /* unquoted and trimmed */

	/* For a row with quotation marks. */
	char unquoted[SOURCE_WINDOW];
	size_t used;
	bool is_whole;
};

/* Where a header has the columns that a reader knows. */
struct header {
	int position[MAX_NAMES]; /* or -1 */
	int repeated;		 /* a name that it has twice, or -1 */
	unsigned width;
};

/* cells.c */
bool cells_split(struct cells *c, char *line, unsigned wanted,
    struct source *more, GError **err);
bool cells_find_header(struct cells *c, const char *line,
    const char *const *names, unsigned needed, struct header *h);
bool cell_is_name(const char *cell, const char *name);

/* number.c; what a mark before exactly three digits can be in a column. */
enum grouping {
	GROUPS_NEVER,  /* its values are below 1000 */
	GROUPS_SELDOM, /* they often have three decimals */
	GROUPS_OFTEN,
	GROUPS_ALWAYS, /* they are whole */
};

bool number_make_plain(
    char *cell, char separator, enum grouping grouping, GError **err);

static inline char *
cell_at(struct cells *c, int position)
{
	static char none[1];

	return ((unsigned)position < c->count ? c->at[position] : none);
}

/*
 * The usual number, quickly: digits with at most `places' decimals, in units of
 * the last.  Returns what follows, or NULL if it needs scan_decimal().
 */
static inline const char *
number_scan(const char *s, char mark, int places, uint64_t *value)
{
	const char *start = s;
	uint64_t v = 0;

	for (; (unsigned char)(*s - '0') < 10; s++)
		v = v * 10 + (uint64_t)(*s - '0');
	if (s == start || s - start + places > 19)
		return (nullptr);
	if (*s == mark)
		for (s++; (unsigned char)(*s - '0') < 10; s++, places--)
			v = v * 10 + (uint64_t)(*s - '0');
	if (places < 0)
		return (nullptr);
	for (; places > 0; places--)
		v *= 10;
	*value = v;
	return (s);
}

/* Whether the cell is such a number, and can mean nothing else. */
static inline bool
cell_is_plain(const struct cells *c, const char *cell, int places,
    enum grouping grouping, uint64_t *value)
{
	char mark = c->separator == ';' ? ',' : '.';
	const char *end = number_scan(cell, mark, places, value);

	if (end == nullptr || *end != '\0')
		return (false);
	return (end - cell < 4 || end[-4] != mark || grouping < GROUPS_OFTEN ||
	    (grouping == GROUPS_OFTEN && mark == '.'));
}

bool cell_number(const struct cells *c, char *cell, int places,
    enum grouping grouping, uint64_t *value, GError **err);

#endif
