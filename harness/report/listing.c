/* The lines of the user's diff, or of a source file built into the program. */
#include "harness/report/writer.h"
#include "harness/subject/graft.h"
#include "harness/util/file.h"

/* A location's file, and its line or else 0. */
char *
location_file(const char *location, unsigned *line)
{
	const char *colon = strrchr(location, ':');
	guint64 number = 0;

	if (colon == nullptr ||
	    !g_ascii_string_to_unsigned(
		colon + 1, 10, 1, INT_MAX, &number, nullptr))
		colon = strchr(location, '\0');
	*line = (unsigned)number;
	return (g_strndup(location, colon - location));
}

/*
 * A web page drops a diff's blank lines, after which nobody can tell which line
 * of the file an added one becomes.  Returns 0 then.
 */
static unsigned
first_new_line(const struct hunk *h)
{
	const char *plus = strchr(h->header.text, '+');
	unsigned long count = 1, start;
	char *end;

	if (plus == nullptr)
		return (0);
	start = strtoul(plus, &end, 10);
	if (*end == ',')
		count = strtoul(end + 1, nullptr, 10);
	for (unsigned i = 0; i < h->body->len; i++)
		count -= mark_of(&LINE(h->body, i)) != '-';
	return (count == 0 ? (unsigned)start : 0);
}

static void
mark_hunk(GArray *listing, const struct hunk *h, const char *path)
{
	unsigned first = first_new_line(h), passed = 0;
	struct listed *l;
	int mark;

	LISTED(listing, h->header.number)->kind = LISTED_HUNK;
	for (unsigned i = 0; i < h->body->len; i++) {
		l = LISTED(listing, LINE(h->body, i).number);
		mark = mark_of(&LINE(h->body, i));
		if (mark == '-') {
			l->kind = LISTED_REMOVED;
			continue;
		}
		l->kind = mark == '+' ? LISTED_ADDED : LISTED_CODE;
		l->patched_file = first > 0 ? path : nullptr;
		l->patched_line = first + passed++;
	}
}

static void
mark_files(GArray *listing, const GArray *files)
{
	const struct file_diff *file;

	for (unsigned i = 0; files != nullptr && i < files->len; i++) {
		file = FILE_DIFF(files, i);
		LISTED(listing, file->header.number)->kind = LISTED_FILE;
		for (unsigned j = 0; j < file->hunks->len; j++)
			mark_hunk(listing, HUNK(file, j), file->path);
	}
}

/* A report that was merged from others knows only the diff's name. */
static char *
diff_text(const struct subject *s)
{
	if (s->graft != nullptr && s->graft->diff != nullptr)
		return (g_strdup(s->graft->diff));
	return (g_file_test(s->path, G_FILE_TEST_IS_REGULAR) ?
		file_read_text(s->path, MAX_DIFF_SIZE, nullptr) :
		nullptr);
}

/* Of struct listed; empty where we lack the text, as for a built module. */
GArray *
listing_of(const struct subject *s, const char *file)
{
	bool is_diff = s->kind == SUBJECT_DIFF && strcmp(file, s->path) == 0;
	GArray *listing = g_array_new(FALSE, FALSE, sizeof(struct listed));
	g_autofree char *text = is_diff ? diff_text(s) :
					  g_strdup(builtin_text(file));
	g_autoptr(GArray)
	    lines = lines_split(text != nullptr ? text : "", file);

	is_diff |= g_str_has_suffix(file, ".diff");
	for (unsigned i = 0; i < lines->len; i++)
		g_array_append_val(listing,
		    ((struct listed){ LINE(lines, i).text,
			is_diff ? LISTED_PROSE : LISTED_CODE }));
	if (is_diff)
		mark_files(listing, diff_parse(lines, nullptr));
	return (listing);
}
