/* A row with no quotation mark is cut up where it lies; libcsv has the rest. */
#include "harness/trace/cells.h"

#include <csv.h>
#include <string.h>

static inline bool
is_blank(char c)
{
	return (c == ' ' || c == '\t');
}

static inline void
add_cell(struct cells *c, char *start, char *end)
{
	while (start < end && is_blank(*start))
		start++;
	while (end > start && is_blank(end[-1]))
		end--;
	*end = '\0';
	if ((start < end || c->separator != ' ') && c->count < MAX_CELLS)
		c->at[c->count++] = start;
}

static void
split_plain(struct cells *c, char *line, unsigned wanted)
{
	int one = (unsigned char)c->separator, other = one == ' ' ? '\t' : one;
	bool is_last = false;

	for (char *end = line; !is_last && c->count < wanted; line = ++end) {
		while (*end != one && *end != other && *end != '\0')
			end++;
		is_last = *end == '\0';
		add_cell(c, line, end);
	}
}

/* A cell is never longer than its text in the file, which the caller limits. */
static void
on_cell(void *data, size_t length, void *context)
{
	struct cells *c = context;
	char *start = c->unquoted + c->used;

	memcpy(start, data, length);
	c->used += length + 1;
	add_cell(c, start, start + length);
}

static void
on_row(int terminator, void *context)
{
	((struct cells *)context)->is_whole = true;
}

static bool
split_quoted(struct cells *c, char *line, struct source *more, GError **err)
{
	g_autoptr(GError) error = nullptr;
	struct csv_parser csv;
	size_t size = 0;

	csv_init(&csv, CSV_APPEND_NULL);
	csv_set_delim(&csv, (unsigned char)c->separator);
	c->used = 0;
	c->is_whole = false;
	while (line != nullptr && (size += strlen(line) + 1) < SOURCE_WINDOW) {
		csv_parse(&csv, line, strlen(line), on_cell, on_row, c);
		csv_parse(&csv, "\n", 1, on_cell, on_row, c);
		line = c->is_whole || more == nullptr ?
		    nullptr :
		    source_line(more, &error);
	}
	csv_free(&csv);
	return (c->is_whole ||
	    bad_input(err, "%s",
		error != nullptr ? error->message :
				   "a quotation mark is never closed"));
}

/*
 * Find at least the first `wanted' cells.  A quoted one may go on in the lines
 * of `more', unless that is NULL.
 */
bool
cells_split(struct cells *c, char *line, unsigned wanted, struct source *more,
    GError **err)
{
	c->count = 0;
	if (strchr(line, '"') != nullptr)
		return (split_quoted(c, line, more, err));
	split_plain(c, line, wanted);
	return (true);
}

/* "Time (s)" and "time_s" are one name, as are "%Busy" and "busy%". */
bool
cell_is_name(const char *cell, const char *name)
{
	bool percent = strchr(cell, '%') != nullptr;

	for (;; cell++, name++) {
		while (*cell != '\0' && !g_ascii_isalnum(*cell))
			cell++;
		name += *name == '_';
		if (*cell == '\0')
			return (strcmp(name, percent ? "%" : "") == 0);
		if (g_ascii_tolower(*cell) != *name)
			return (false);
	}
}

static unsigned
match_names(const struct cells *c, const char *const *names, struct header *h)
{
	unsigned found = 0;

	memset(h, -1, sizeof(*h));
	h->width = c->count;
	for (unsigned i = 0; i < c->count; i++) {
		for (int n = 0; names[n] != nullptr; n++) {
			if (!cell_is_name(c->at[i], names[n]))
				continue;
			if (h->position[n] >= 0)
				h->repeated = n;
			h->position[n] = (int)i;
			found |= 1U << n;
		}
	}
	return (found);
}

/*
 * Whether some separator gives the line all the names in the mask `needed'.  If
 * so, it becomes the rows' separator.  The cells are not kept.
 */
bool
cells_find_header(struct cells *c, const char *line, const char *const *names,
    unsigned needed, struct header *h)
{
	char before = c->separator;
	struct header found;
	char *copy;
	bool ok = false;

	for (const char *s = ",;\t| "; *s != '\0' && !ok; s++) {
		c->separator = *s;
		copy = g_strdup(line);
		ok = cells_split(c, copy, MAX_CELLS, nullptr, nullptr) &&
		    (match_names(c, names, &found) & needed) == needed;
		g_free(copy);
	}
	if (ok)
		*h = found;
	else
		c->separator = before;
	return (ok);
}
