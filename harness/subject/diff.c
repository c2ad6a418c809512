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

#include "harness/subject/path.h"

#define USUAL_CONTEXT 3
#define ENCODING "Content-Transfer-Encoding: "
#define PAGE_FOOTER "File Metadata"

struct parser {
	const GArray *lines;
	unsigned next;
	bool is_page; /* most hunks are loose */
	bool loose;   /* this one is */
	GArray *files;
	GError **err;
};

struct counts {
	long old, new;
};

static const char *
peek(const struct parser *p, unsigned ahead)
{
	if (p->next + ahead >= p->lines->len)
		return (nullptr);
	return (LINE(p->lines, p->next + ahead).text);
}

static bool
starts(const char *text, const char *prefix)
{
	return (text != nullptr && strncmp(text, prefix, strlen(prefix)) == 0);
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

	return (text == nullptr || starts(text, "@@ ") ||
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

	if (s == nullptr || s[0] != ' ' || s[1] != sign ||
	    !g_ascii_isdigit(s[2]))
		return (nullptr);
	*start = strtol(s + 2, &end, 10);
	*count = 1;
	if (*end == ',' && g_ascii_isdigit(end[1]))
		*count = strtol(end + 1, &end, 10);
	return (*start > G_MAXINT || *count > G_MAXINT ? nullptr : end);
}

/* Returns the heading, or NULL if this is no hunk header. */
static const char *
scan_header(const char *text, long *old_start, struct counts *want)
{
	long new_start;

	if (!starts(text, "@@ "))
		return (nullptr);
	text = scan_range(text + 2, '-', old_start, &want->old);
	text = scan_range(text, '+', &new_start, &want->new);
	return (
	    starts(text, " @@") ? text + 3 + strspn(text + 3, " ") : nullptr);
}

/* By majority of the lines that open the hunks. */
static bool
looks_loose(const GArray *lines)
{
	struct counts want = {};
	const char *text;
	long start, votes = 0;

	for (unsigned i = 0; i + 1 < lines->len; i++) {
		if (scan_header(LINE(lines, i).text, &start, &want) == nullptr)
			continue;
		for (unsigned j = i + 1; j < lines->len && want.old > 0 &&
		    j <= i + 2 * USUAL_CONTEXT;
		    j++) {
			text = LINE(lines, j).text;
			if (starts(text, "@@ ") || starts(text, "diff "))
				break;
			want.old -= *text != '+';
			if (strchr("+-\\", *text) == nullptr)
				votes += *text == ' ' ? -1 : 1;
		}
	}
	return (votes > 0);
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

/* A page may be followed by a proper diff.  Returns the lines it lacks. */
static struct counts
read_either_body(struct parser *p, GArray *body, struct counts want)
{
	struct counts left = want;
	unsigned start = p->next;

	p->loose = false;
	read_body(p, body, &left);
	if (!p->is_page || (left.old == 0 && left.new == 0))
		return (left);
	p->loose = true;
	p->next = start;
	read_body(p, g_array_set_size(body, 0), &want);
	return (want);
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
	    (peek(p, 0) != nullptr || trailing >= USUAL_CONTEXT));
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
	struct counts left, want = {};
	long old_start = 0;

	h.heading = scan_header(h.header.text, &old_start, &want);
	if (h.heading == nullptr || file == nullptr)
		return (bad_input(p->err, "%s:%u: hunk '%.60s' has %s",
		    h.header.file, h.header.number, h.header.text,
		    file == nullptr ? "no '+++ file' line above it" :
				      "a header that cannot be read"));
	left = read_either_body(p, body, want);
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
	/* An empty range is numbered for the line above it. */
	h.old_line = (unsigned)old_start + (want.old == 0);
	h.is_loose = p->loose;
	h.body = g_steal_pointer(&body);
	g_array_append_val(file->hunks, h);
	return (true);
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

/* diff -N dates a missing file at the epoch, in the local time zone. */
static bool
is_absent(const char *name)
{
	return (starts(name, "/dev/null") ||
	    strstr(name, "(nonexistent)") != nullptr ||
	    strstr(name, "1970-01-01 ") != nullptr ||
	    strstr(name, "1969-12-31 ") != nullptr);
}

/* The new name, unless only the old is C's, as with foo.c and /tmp/edit. */
static const char *
better_name(const char *from, const char *to)
{
	g_autofree char *old = path_of(from), *new = path_of(to);

	return (starts(to, "/dev/null") ||
		    (path_is_kernel_code(old) && !path_is_kernel_code(new)) ?
		from :
		to);
}

static struct file_diff *
read_names(struct parser *p, struct file_diff *file)
{
	const char *from = peek(p, 0) + 4, *to = peek(p, 1) + 4;
	bool deleted = starts(to, "/dev/null");

	if (file == nullptr || file->hunks->len > 0 ||
	    !starts(file->header.text, "diff --git "))
		file = open_file(p, to);
	g_free(file->path);
	file->path = path_of(better_name(from, to));
	file->is_new |= is_absent(from);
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

	return (file != nullptr && file->unusable == nullptr && !in_prose &&
	    text[0] == '+');
}

/* Without -N, diff -r only names a file that is in one of the trees. */
static bool
check_not_left_out(const struct parser *p)
{
	const struct line *line = &LINE(p->lines, p->next);
	g_auto(GStrv) parts = nullptr;
	g_autofree char *name = nullptr, *path = nullptr;

	if (!starts(line->text, "Only in "))
		return (true);
	parts = g_strsplit(line->text + strlen("Only in "), ": ", 2);
	name = g_strjoinv("/", parts);
	path = path_of(name);
	return (!path_is_kernel_code(path) ||
	    bad_input(p->err,
		"%s:%u: the diff names %s and leaves its text out; make it "
		"with diff -urN",
		line->file, line->number, path));
}

/* Such text would compile with errors that hide the cause, if it read at all.
 */
static bool
check_not_encoded(const struct parser *p)
{
	const struct line *line = &LINE(p->lines, p->next);

	return (!(starts(line->text, ENCODING "quoted-printable") ||
		    starts(line->text, ENCODING "base64")) ||
	    bad_input(p->err,
		"%s:%u: the mail is encoded; decode it with git mailinfo, or "
		"pass the patch as git format-patch wrote it",
		line->file, line->number));
}

static bool
read_files(struct parser *p)
{
	struct file_diff *file = nullptr;
	bool in_prose = true;
	const char *text;

	while ((text = peek(p, 0)) != nullptr) {
		if (starts(text, "@@")) {
			if (!read_hunk(p, file))
				return (false);
			in_prose = false;
			continue;
		}
		if (at_file_names(p)) {
			file = read_names(p, file);
			in_prose = false;
			continue;
		}
		if (is_adrift(p, file, in_prose))
			return (bad_input(p->err,
			    "%s:%u: an added line that is in no hunk; does "
			    "the hunk above it have the right header?",
			    file->header.file, LINE(p->lines, p->next).number));
		if (!check_not_left_out(p) || !check_not_encoded(p))
			return (false);
		in_prose |= starts(text, "From ") || starts(text, "commit ") ||
		    strcmp(text, "--") == 0 || strcmp(text, PAGE_FOOTER) == 0;
		if (starts(text, "diff --git "))
			file = open_file(p, strrchr(text, ' ') + 1);
		else if (file != nullptr && file->hunks->len == 0)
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
	return (last->hunks->len > 0 || last->unusable != nullptr ||
	    starts(text, "new mode ") || !path_is_kernel_code(last->path) ||
	    bad_input(p->err, "%s:%u: the diff of %s has no hunk; is it cut?",
		last->header.file, last->header.number, last->path));
}

GArray *
diff_parse(const GArray *lines, GError **err)
{
	struct parser p = {
		.lines = lines,
		.is_page = looks_loose(lines),
		.files = g_array_new(FALSE, FALSE, sizeof(struct file_diff)),
		.err = err,
	};

	return (read_files(&p) && ends_well(&p) ? p.files : nullptr);
}
