/* Lines of text, and the changes that a hunk's lines make. */
#include <string.h>

#include "harness/subject/diff.h"

#define MAX_CONTEXT 400
#define NO_BREAK_SPACE "\xC2\xA0" /* how a web page keeps indentation */

GArray *
lines_new(void)
{
	return (g_array_new(FALSE, FALSE, sizeof(struct line)));
}

/* A CRLF file that was converted once more has two CRs. */
static size_t
line_end_length(const char *text)
{
	if (strncmp(text, "\r\r\n", 3) == 0)
		return (3);
	return (strncmp(text, "\r\n", 2) == 0 ? 2 : *text != '\0');
}

/* Lines lose trailing white space, and last as long as the program runs. */
GArray *
lines_split(const char *text, const char *file)
{
	static GStringChunk *kept;
	GArray *lines = lines_new();
	struct line line = { .file = file };
	g_auto(GStrv) parts = g_strsplit(text, NO_BREAK_SPACE, -1);
	g_autofree char *plain = g_strjoinv(" ", parts);
	size_t length;

	if (kept == nullptr)
		kept = g_string_chunk_new(65536);
	for (text = plain; *text != '\0';) {
		length = strcspn(text, "\r\n");
		line.text = g_strchomp(
		    g_string_chunk_insert_len(kept, text, (gssize)length));
		line.number++;
		g_array_append_val(lines, line);
		text += length + line_end_length(text + length);
	}
	return (lines);
}

int
mark_of(const struct line *line)
{
	return (
	    line->text[0] == '+' || line->text[0] == '-' ? line->text[0] : ' ');
}

/* Lines from..to of the body that bear one of the marks, without it. */
static GArray *
side_of(const struct hunk *h, long from, long to, const char *marks)
{
	GArray *side = lines_new();
	struct line line;

	for (long i = MAX(from, 0); i < MIN(to, h->body->len); i++) {
		line = LINE(h->body, i);
		if (strchr(marks, mark_of(&line)) == nullptr)
			continue;
		line.text += line.text[0] != '\0' &&
		    (!h->is_loose || mark_of(&line) != ' ');
		g_array_append_val(side, line);
	}
	return (side);
}

static bool
is_changed(const struct hunk *h, long i)
{
	return (
	    i >= 0 && i < h->body->len && mark_of(&LINE(h->body, i)) != ' ');
}

unsigned
hunk_count_changes(const struct hunk *h)
{
	unsigned count = 0;

	for (long i = 0; i < h->body->len; i++)
		count += is_changed(h, i) && !is_changed(h, i - 1);
	return (count);
}

GArray *
hunk_changes(const struct hunk *h)
{
	GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct change));
	unsigned old_line = h->old_line;
	struct change c;
	long end;

	for (long i = 0; i < h->body->len; i = end + 1, old_line++) {
		for (end = i; is_changed(h, end);)
			end++;
		if (end == i)
			continue;
		c = (struct change){
			.before = side_of(h, i - MAX_CONTEXT, i, " -"),
			.removed = side_of(h, i, end, "-"),
			.added = side_of(h, i, end, "+"),
			.after = side_of(h, end, end + MAX_CONTEXT, " -"),
			.old_line = old_line,
		};
		old_line += c.removed->len;
		g_array_append_val(changes, c);
	}
	return (changes);
}
