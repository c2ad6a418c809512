/*
 * Text outside the hunks, such as a mail's or a page's, is passed over, unless
 * it looks like the rest of a hunk.
 *
 * A copy from a web page is "loose": its context lines have lost their leading
 * space, and blank ones are gone.  A hunk's length is then unknown, but its
 * added lines less its removed ones must still match the header.
 */
#include "harness/subject/diff.h"

#include <stdlib.h>
#include <string.h>

#define MAX_CONTEXT 400
#define USUAL_CONTEXT 3
#define PAGE_FOOTER "File Metadata"

struct parser {
	const GArray *lines;
	unsigned next;
	bool loose;
	GArray *files;
	GError **err;
};

struct counts {
	long old, new;
};

GArray *
lines_new(void)
{
	return (g_array_new(FALSE, FALSE, sizeof(struct line)));
}

/* The text is copied, and kept for as long as the program runs. */
GArray *
lines_split(const char *text, const char *file)
{
	static GStringChunk *kept;
	GArray *lines = lines_new();
	struct line line = { .file = file };
	size_t length;

	if (kept == NULL)
		kept = g_string_chunk_new(65536);
	while (*text != '\0') {
		length = strcspn(text, "\r\n");
		line.text = g_string_chunk_insert_len(
		    kept, text, (gssize)length);
		line.number++;
		g_array_append_val(lines, line);
		text += length;
		/* A CRLF file that was converted once more has two CRs. */
		length = strspn(text, "\r");
		text += length < 3 && text[length] == '\n' ? length + 1 :
							     *text != '\0';
	}
	return (lines);
}

static const char *
peek(const struct parser *p, unsigned ahead)
{
	if (p->next + ahead >= p->lines->len)
		return (NULL);
	return (LINE(p->lines, p->next + ahead).text);
}

static bool
starts(const char *text, const char *prefix)
{
	return (text != NULL && strncmp(text, prefix, strlen(prefix)) == 0);
}

static bool
at_file_names(const struct parser *p)
{
	return (starts(peek(p, 0), "--- ") && starts(peek(p, 1), "+++ "));
}

static bool
at_header(const struct parser *p)
{
	const char *text = peek(p, 0);

	return (text == NULL || starts(text, "@@ ") ||
	    starts(text, "diff --git ") || starts(text, "Index: ") ||
	    (at_file_names(p) && starts(peek(p, 2), "@@ ")));
}

static bool
is_blank(const char *text)
{
	return (text[strspn(text, " \t")] == '\0');
}

static const char *
scan_range(const char *s, char sign, long *start, long *count)
{
	char *end;

	if (s == NULL || s[0] != ' ' || s[1] != sign || !g_ascii_isdigit(s[2]))
		return (NULL);
	*start = strtol(s + 2, &end, 10);
	*count = 1;
	if (*end == ',' && g_ascii_isdigit(end[1]))
		*count = strtol(end + 1, &end, 10);
	return (*start > G_MAXINT || *count > G_MAXINT ? NULL : end);
}

/* Returns the heading, or NULL if this is no hunk header. */
static const char *
scan_header(const char *text, long *old_start, struct counts *want)
{
	long new_start;

	if (!starts(text, "@@ "))
		return (NULL);
	text = scan_range(text + 2, '-', old_start, &want->old);
	text = scan_range(text, '+', &new_start, &want->new);
	return (starts(text, " @@") ? text + 3 + strspn(text + 3, " ") : NULL);
}

/* By majority of the lines that open the hunks. */
static bool
looks_loose(const GArray *lines)
{
	struct counts want;
	const char *text;
	long start, votes = 0;

	for (unsigned i = 0; i + 1 < lines->len; i++) {
		if (scan_header(LINE(lines, i).text, &start, &want) == NULL)
			continue;
		for (unsigned j = i + 1; j < lines->len && want.old > 0 &&
		     j <= i + 2 * USUAL_CONTEXT;
		     j++) {
			text = LINE(lines, j).text;
			if (starts(text, "@@ ") || starts(text, "diff "))
				break;
			want.old -= *text != '+';
			if (strchr("+-\\", *text) == NULL)
				votes += *text == ' ' ? -1 : 1;
		}
	}
	return (votes > 0);
}

static char
mark_of(const struct line *line)
{
	return (
	    line->text[0] == '+' || line->text[0] == '-' ? line->text[0] : ' ');
}

/* Lines from..to of a hunk's body that bear one of the marks, without it. */
static GArray *
side_of(const GArray *body, long from, long to, const char *marks, bool loose)
{
	GArray *side = lines_new();
	struct line line;

	for (long i = MAX(from, 0); i < MIN(to, body->len); i++) {
		line = LINE(body, i);
		if (strchr(marks, mark_of(&line)) == NULL)
			continue;
		line.text += line.text[0] != '\0' &&
		    (!loose || mark_of(&line) != ' ');
		g_array_append_val(side, line);
	}
	return (side);
}

static GArray *
changes_of(const GArray *body, long old_line, bool loose)
{
	GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct change));
	struct change c;
	long end;

	for (long i = 0; i < body->len; i = end) {
		for (end = i;
		     end < body->len && mark_of(&LINE(body, end)) != ' ';)
			end++;
		if (end == i) {
			end++;
			old_line++;
			continue;
		}
		c = (struct change){
			.before = side_of(
			    body, i - MAX_CONTEXT, i, " -", loose),
			.removed = side_of(body, i, end, "-", loose),
			.added = side_of(body, i, end, "+", loose),
			.after = side_of(
			    body, end, end + MAX_CONTEXT, " -", loose),
			.old_line = (unsigned)old_line,
		};
		old_line += c.removed->len;
		g_array_append_val(changes, c);
	}
	return (changes);
}

/* Whether the next line belongs to a hunk that still lacks these many. */
static bool
in_hunk(const struct parser *p, struct counts left)
{
	const char *text = peek(p, 0);

	if (at_header(p))
		return (false);
	if (*text == '+')
		return (left.new > 0);
	if (*text == '-')
		return (left.old > 0);
	if (p->loose)
		return (strcmp(text, PAGE_FOOTER) != 0 &&
		    (is_blank(text) || (left.old > 0 && left.new > 0)));
	return (
	    (*text == ' ' || *text == '\0') && left.old > 0 && left.new > 0);
}

static void
read_body(struct parser *p, GArray *body, struct counts *left)
{
	const struct line *line;

	for (; starts(peek(p, 0), "\\ ") || in_hunk(p, *left); p->next++) {
		line = &LINE(p->lines, p->next);
		if (line->text[0] == '\\' || (p->loose && is_blank(line->text)))
			continue;
		left->old -= mark_of(line) != '+';
		left->new -= mark_of(line) != '-';
		g_array_append_vals(body, line, 1);
	}
}

static bool
is_whole(const struct parser *p, const GArray *body, struct counts left)
{
	unsigned trailing = 0;

	if (left.old == 0 && left.new == 0)
		return (true);
	if (!p->loose || left.old != left.new)
		return (false);
	while (trailing < body->len &&
	    mark_of(&LINE(body, body->len - 1 - trailing)) == ' ')
		trailing++;
	/* Missing context is blank lines, unless the file just stops there. */
	return (trailing < body->len &&
	    (peek(p, 0) != NULL || trailing >= USUAL_CONTEXT));
}

/* Whether a line follows that a longer hunk would have taken. */
static bool
runs_on(const struct parser *p)
{
	const char *text = peek(p, 0);

	return (!at_header(p) &&
	    (*text == '+' ||
		(*text == '-' && strspn(text, "- ") < strlen(text))));
}

static bool
read_hunk(struct parser *p, struct file_diff *file)
{
	struct hunk h = { .header = LINE(p->lines, p->next++) };
	g_autoptr(GArray) body = lines_new();
	struct counts left, want = { 0 };
	long old_start = 0;

	h.heading = scan_header(h.header.text, &old_start, &want);
	if (h.heading == NULL || file == NULL)
		return (bad_input(p->err, "%s:%u: hunk '%.60s' has %s",
		    h.header.file, h.header.number, h.header.text,
		    file == NULL ? "no '+++ file' line above it" :
				   "a header that cannot be read"));
	left = want;
	read_body(p, body, &left);
	if (!is_whole(p, body, left))
		return (bad_input(p->err,
		    "%s:%u: hunk '%.60s' of %s is cut short or was edited: its "
		    "header promises %ld old and %ld new lines, and it has %ld "
		    "and %ld",
		    h.header.file, h.header.number, h.header.text, file->path,
		    want.old, want.new, want.old - left.old,
		    want.new - left.new));
	if (runs_on(p))
		return (bad_input(p->err,
		    "%s:%u: hunk '%.60s' of %s has more lines than its header "
		    "promises, from line %u on",
		    h.header.file, h.header.number, h.header.text, file->path,
		    LINE(p->lines, p->next).number));
	h.changes = changes_of(body, old_start, p->loose);
	g_array_append_val(file->hunks, h);
	return (true);
}

/* The path within the tree: no quotes, date, a/ prefix or checkout folder. */
static char *
path_of(const char *text)
{
	static const char *const roots[] = { "kernel-patches/", "sys/" };
	g_autofree char *name = g_strndup(text, strcspn(text, "\t"));
	const char *path, *root;

	path = g_strstrip(g_strdelimit(name, "\"", ' '));
	for (size_t i = 0; i < nitems(roots); i++)
		for (root = path; (root = strstr(root, roots[i])) != NULL;
		     root++)
			if (root == path || root[-1] == '/')
				return (g_strdup(root));
	if (starts(path, "a/") || starts(path, "b/"))
		path += 2;
	return (g_strdup(path));
}

static struct file_diff *
open_file(struct parser *p, const char *name)
{
	struct file_diff file = {
		.header = LINE(p->lines, p->next),
		.path = path_of(name),
		.hunks = g_array_new(FALSE, FALSE, sizeof(struct hunk)),
	};

	g_array_append_val(p->files, file);
	return (&g_array_index(p->files, struct file_diff, p->files->len - 1));
}

/* One of git's extended header lines, or anything else. */
static void
read_attribute(const char *text, struct file_diff *file)
{
	if (starts(text, "new file mode "))
		file->is_new = true;
	else if (starts(text, "deleted file mode "))
		file->unusable = "deleted";
	else if (starts(text, "rename from ") || starts(text, "copy from "))
		file->unusable = "renamed or copied";
	else if (starts(text, "GIT binary patch") ||
	    starts(text, "Binary files "))
		file->unusable = "binary";
}

static struct file_diff *
read_names(struct parser *p, struct file_diff *file)
{
	const char *from = peek(p, 0) + 4, *to = peek(p, 1) + 4;
	bool deleted = starts(to, "/dev/null");

	if (file == NULL || file->hunks->len > 0 ||
	    !starts(file->header.text, "diff --git "))
		file = open_file(p, deleted ? from : to);
	file->is_new |= starts(from, "/dev/null") ||
	    strstr(from, "(nonexistent)") != NULL ||
	    strstr(from, "\t1970-01-01 ") != NULL;
	if (deleted)
		file->unusable = "deleted";
	p->next += 2;
	return (file);
}

/* In a loose diff, hunk text that has come adrift cannot be told from prose. */
static bool
is_adrift(const struct parser *p, const struct file_diff *file, bool in_prose)
{
	const char *text = peek(p, 0);

	return (file != NULL && file->unusable == NULL && !in_prose &&
	    text[0] == '+');
}

static bool
read_files(struct parser *p)
{
	struct file_diff *file = NULL;
	bool in_prose = true;
	const char *text;

	while ((text = peek(p, 0)) != NULL) {
		if (starts(text, "@@")) {
			if (!read_hunk(p, file))
				return (false);
			in_prose = false;
			continue;
		}
		if (at_file_names(p)) {
			file = read_names(p, file);
			continue;
		}
		if (is_adrift(p, file, in_prose))
			return (bad_input(p->err,
			    "%s:%u: an added line that is in no hunk; does "
			    "the hunk above it have the right header?",
			    file->header.file, LINE(p->lines, p->next).number));
		in_prose |= starts(text, "From ") || starts(text, "commit ") ||
		    starts(text, "-- ") || strcmp(text, PAGE_FOOTER) == 0;
		if (starts(text, "diff --git "))
			file = open_file(p, strrchr(text, ' ') + 1);
		else if (file != NULL && file->hunks->len == 0)
			read_attribute(text, file);
		p->next++;
	}
	return (true);
}

/* A last file with a header and nothing else is where the text was cut. */
static bool
ends_well(const struct parser *p)
{
	const struct file_diff *last;
	const char *text;

	if (p->files->len == 0)
		return (true);
	last = &g_array_index(p->files, struct file_diff, p->files->len - 1);
	text = LINE(p->lines, p->lines->len - 1).text;
	return (last->hunks->len > 0 || last->unusable != NULL ||
	    starts(text, "new mode ") || !starts(last->path, "sys/") ||
	    bad_input(p->err, "%s:%u: the diff of %s has no hunk; is it cut?",
		last->header.file, last->header.number, last->path));
}

GArray *
diff_parse(const GArray *lines, GError **err)
{
	struct parser p = {
		.lines = lines,
		.loose = looks_loose(lines),
		.files = g_array_new(FALSE, FALSE, sizeof(struct file_diff)),
		.err = err,
	};

	return (read_files(&p) && ends_well(&p) ? p.files : NULL);
}
