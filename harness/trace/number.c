/* Numbers with a decimal comma, or with their digits in groups. */
#include <string.h>

#include "harness/trace/cells.h"
#include "harness/util/units.h"

#define MAX_NUMBER 63

static bool
is_group(const char *s)
{
	return (strspn(s, G_CSET_DIGITS) == 3);
}

/* Take out each `mark' that stands before three digits. */
static void
ungroup(char *cell, const char *mark)
{
	size_t size = strlen(mark);

	for (char *p = cell; (p = strstr(p, mark)) != nullptr;)
		if (p > cell && is_group(p + size))
			memmove(p, p + size, strlen(p + size) + 1);
		else
			p += size;
}

/* Spaces of three widths group digits, or stand before a per cent sign. */
static void
drop_spaces(char *cell)
{
	static const char *const wide[] = { "\xC2\xA0", "\xE2\x80\xAF" };
	char *p, *rest;

	for (size_t i = 0; i < nitems(wide); i++) {
		while ((p = strstr(cell, wide[i])) != nullptr) {
			rest = p + strlen(wide[i]);
			*p = ' ';
			memmove(p + 1, rest, strlen(rest) + 1);
		}
	}
	ungroup(g_strstrip(cell), " ");
	ungroup(cell, "'");
}

/* Whether the mark could as well separate thousands, as in 3,000. */
static bool
could_group(const char *cell, const char *mark)
{
	return (mark > cell && mark - cell <= 3 && cell[0] != '0' &&
	    is_group(mark + 1) && mark[4] == '\0');
}

/* A semicolon goes with decimal commas, and other separators with points. */
static bool
is_ambiguous(char mark, char separator, enum grouping grouping)
{
	if (grouping == GROUPS_OFTEN)
		return (mark == ',' || separator == ';');
	return (grouping == GROUPS_SELDOM && mark == ',' && separator == ',');
}

/* Rewrite a number with a decimal point and no grouping. */
bool
number_make_plain(
    char *cell, char separator, enum grouping grouping, GError **err)
{
	char *mark, *comma, *point;

	if (*cell == '\0' || strlen(cell) > MAX_NUMBER)
		return (bad_input(err, "the cell is %s",
		    *cell == '\0' ? "empty" : "too long"));
	drop_spaces(cell);
	comma = strrchr(cell, ',');
	point = strrchr(cell, '.');
	if (comma != nullptr && point != nullptr) {
		/* Of two kinds of mark, the last is the decimal one. */
		ungroup(cell, comma > point ? "." : ",");
	} else if ((mark = strpbrk(cell, ",.")) != nullptr &&
	    could_group(cell, mark) &&
	    is_ambiguous(*mark, separator, grouping)) {
		return (bad_input(err,
		    "'%s' is ambiguous: '%c' may mark thousands or decimals; "
		    "save it with no thousands separator, or with other than "
		    "three decimals",
		    cell, *mark));
	} else if (mark != nullptr &&
	    (strchr(mark + 1, *mark) != nullptr ||
		(grouping == GROUPS_ALWAYS && could_group(cell, mark)))) {
		ungroup(cell, comma != nullptr ? "," : ".");
	}
	g_strdelimit(cell, ",", '.');
	return (true);
}

/* In units of 10^-places. */
bool
cell_number(const struct cells *c, char *cell, int places,
    enum grouping grouping, uint64_t *value, GError **err)
{
	if (cell_is_plain(c, cell, places, grouping, value))
		return (true);
	return (number_make_plain(cell, c->separator, grouping, err) &&
	    (parse_decimal(cell, places, value) ||
		bad_input(err, "'%s' is not a number in range", cell)));
}
