/* Colour for the text report, by how a line begins, and only on a terminal. */
#include <unistd.h>

#include "harness/report/writer.h"

/* The first that matches; the numbers are ECMA-48's. */
static const struct {
	const char *start;
	const char *rendition;
} colours[] = {
	{ "ok ", "32" },
	{ "not ok ", "1;31" },
	{ "# known ", "33" },
	{ "# pmcsim could not ", "1;31" },
	{ "New findings", "1" },
};

static bool
wants_colour(FILE *out)
{
	const char *never = g_getenv("NO_COLOR");

	return ((never == nullptr || *never == '\0') &&
	    g_strcmp0(g_getenv("TERM"), "dumb") != 0 && isatty(fileno(out)));
}

void
put_coloured_line(FILE *out, const char *line)
{
	for (size_t i = 0; i < nitems(colours); i++) {
		if (g_str_has_prefix(line, colours[i].start) &&
		    wants_colour(out)) {
			fprintf(out, "\033[%sm%s\033[m\n", colours[i].rendition,
			    line);
			return;
		}
	}
	fprintf(out, "%s\n", line);
}
