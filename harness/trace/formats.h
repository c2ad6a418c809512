/* The readers of recordings, one file each. */
#ifndef TRACE_FORMATS_H
#define TRACE_FORMATS_H

#include "harness/trace/cells.h"
#include "harness/trace/recording.h"

/* One pass over a text recording. */
struct reader {
	struct recording *out;
	struct source *in;
	struct cells *cells;
	void *state; /* the format's own; it starts as zeros */
};

struct text_format {
	const char *name;
	size_t state_size;
	bool is_typed; /* by people, who may leave the last line without an end
			*/

	/* Whether only this format has such a line; it may set the separator.
	 */
	bool (*recognise)(struct cells *scratch, const char *line);

	/* Each line from the first, and then the end of the file. */
	bool (*line)(struct reader *r, char *line, GError **err);
	bool (*end)(struct reader *r, GError **err);
	void (*release)(void *state); /* or NULL */
};

extern const struct text_format format_csv, format_ftrace, format_loadrec,
    format_perf_stat, format_powerd, format_turbostat;

/* gaps.c: a pmclog as a recording. */
bool gaps_read(struct recording *r, struct source *in, GError **err);

static inline const char *
skip_blanks(const char *s)
{
	while (*s == ' ' || *s == '\t')
		s++;
	return (s);
}

/* What follows `word' and any blanks before it; NULL stays NULL. */
static inline const char *
skip_word(const char *s, const char *word)
{
	if (s == nullptr ||
	    strncmp(s = skip_blanks(s), word, strlen(word)) != 0)
		return (nullptr);
	return (s + strlen(word));
}

/* Likewise for a whole number: a digit as the mark allows no fraction. */
static inline const char *
skip_integer(const char *s, uint64_t *value)
{
	return (s == nullptr ? nullptr :
			       number_scan(skip_blanks(s), '0', 0, value));
}

#endif
