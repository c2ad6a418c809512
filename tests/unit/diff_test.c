/* The diff reader, and applying what it read to a file that we hold. */
#include <string.h>

#include "harness/subject/edit.h"
#include "harness/subject/path.h"
#include "tests/unit/unit.h"

#define NAMES                                                             \
	"diff --git a/sys/sys/x.h b/sys/sys/x.h\n--- a/sys/sys/x.h\n+++ " \
	"b/sys/sys/x.h\n"
#define LINES 40

static const char *const paths[][2] = {
	{ "b/sys/dev/hwpmc/hwpmc_mod.c", "sys/dev/hwpmc/hwpmc_mod.c" },
	{ "head/sys/sys/pmc.h\t(working copy)", "sys/sys/pmc.h" },
	{ "/home/sys/src/sys/sys/pmc.h  2026-01-02 03:04", "sys/sys/pmc.h" },
	{ "\"b/my tree/sys/sys/pmc.h\"", "sys/sys/pmc.h" },
	{ "src\\sys\\sys\\pmc.h", "sys/sys/pmc.h" },
	{ "sys/pmc_sample.h", "sys/sys/pmc_sample.h" },
	{ "new/hwpmc_amd.c", "sys/dev/hwpmc/hwpmc_amd.c" },
	{ "hwpmc_amd.c.orig", "sys/dev/hwpmc/hwpmc_amd.c" },
	{ "v1.c.d/hwpmc_amd.c~", "sys/dev/hwpmc/hwpmc_amd.c" },
	{ "a/lib/libpmc/pmc.h", "lib/libpmc/pmc.h" },
	{ "b/sys/amd64/include/pmc_mdep.h", "sys/amd64/include/pmc_mdep.h" },
};

TABLE_TEST(a_file_is_known_wherever_the_diff_was_made, nitems(paths))
{
	g_autofree char *path = path_of(paths[_i][0]);

	ck_assert_str_eq(path, paths[_i][1]);
}
END_TEST

static const char *const damaged[][2] = {
	{ NAMES "@@ -1,2 +1,3 @@\n a\n+b\n", "d:4: hunk '@@ -1,2 +1,3 @@'" },
	{ NAMES "@@ -1 +1,2 @@\n a\n+b\n+c\n", "more lines than its header" },
	{ NAMES "@@ -1 +1,2 @@\n a\n+b\n c\n+d\n", "d:8: an added line" },
	{ NAMES "@@ -1 +99999999999 @@\n", "a header that cannot be read" },
	{ NAMES "@@@ -1 -1 +1 @@@\n", "a header that cannot be read" },
	{ NAMES "+a\n@@ -1,0 +1 @@\n+b\n", "d:4: an added line" },
	{ NAMES, "has no hunk" },
	{ "@@ -1 +1,2 @@\n a\n+b\n", "no '+++ file' line" },
	{ "Only in new/sys/sys: pmc_sample.h\n", "make it with diff -urN" },
	{ "Content-Transfer-Encoding: base64\n", "the mail is encoded" },
};

TABLE_TEST(damage_is_named_with_its_place, nitems(damaged))
{
	g_autoptr(GArray) lines = lines_split(damaged[_i][0], "d");
	g_autoptr(GError) error = nullptr;

	ck_assert_ptr_null(diff_parse(lines, &error));
	ck_assert_msg(strstr(error->message, damaged[_i][1]) != nullptr,
	    "got: %s", error->message);
}
END_TEST

enum form {
	PLAIN,
	CRLF,
	PADDED, /* as a terminal's lines are copied */
	MAIL,
	TRIMMED, /* by an editor that drops trailing white space */
	PAGE,
	FORMS
};

/* A file's lines, each marked as kept, removed or added. */
static GPtrArray *
random_script(GRand *r)
{
	GPtrArray *script = g_ptr_array_new_with_free_func(g_free);
	int mark;

	for (int i = 0; i < LINES; i++) {
		mark = i == LINES / 2 ? '+' :
					"+-      "[g_rand_int_range(r, 0, 8)];
		g_ptr_array_add(script,
		    i % 7 == 3 && mark == ' ' ?
			g_strdup(" ") :
			g_strdup_printf("%c\tline(%d);", mark, i));
	}
	return (script);
}

static int
mark_at(const GPtrArray *script, int i)
{
	return (i >= 0 && i < LINES ? *(char *)script->pdata[i] : ' ');
}

static int
count_without(const GPtrArray *script, int from, int to, int mark)
{
	int n = 0;

	for (int i = from; i < to; i++)
		n += mark_at(script, i) != mark;
	return (n);
}

static bool
is_shown(const GPtrArray *script, int i, int context)
{
	return (count_without(script, i - context, i + context + 1, ' ') > 0);
}

static void
write_hunk(GString *out, const GPtrArray *script, int from, int to, int form)
{
	const char *line;
	int n;

	g_string_append(out, "@@");
	for (const char *side = "-+-"; side[1] != '\0'; side++) {
		n = count_without(script, from, to, side[1]);
		g_string_append_printf(out, " %c%d,%d", side[0],
		    count_without(script, 0, from, side[1]) + (n > 0), n);
	}
	g_string_append(out, " @@\n");
	for (int i = from; i < to; i++) {
		line = script->pdata[i];
		if (form == PAGE || (form == TRIMMED && line[1] == '\0'))
			line += strspn(line, " \t");
		if (form != PAGE || *line != '\0')
			g_string_append_printf(out, "%s\n", line);
	}
}

static GString *
write_diff(const GPtrArray *script, int context, int form)
{
	GString *out = g_string_new(form == MAIL ?
		"From 1\nSubject: x\n\n+ a list\n---\n" NAMES :
		NAMES);

	for (int from = 0, to; from < LINES; from = to + 1) {
		for (to = from; to < LINES && is_shown(script, to, context);)
			to++;
		if (to > from)
			write_hunk(out, script, from, to, form);
	}
	if (form == MAIL || form == PAGE)
		g_string_append(
		    out, form == MAIL ? "-- \n2.39\n" : "\nFile Metadata\n");
	if (form == CRLF || form == PADDED)
		g_string_replace(out, "\n", form == CRLF ? "\r\n" : "  \n", 0);
	return (out);
}

static GArray *
side_without(const GPtrArray *script, int mark)
{
	GArray *lines = lines_new();

	for (int i = 0; i < LINES; i++)
		if (mark_at(script, i) != mark)
			g_array_append_vals(lines,
			    &(struct line){ (char *)script->pdata[i] + 1 }, 1);
	return (lines);
}

/* The number of hunks that were read and applied, or -1. */
static int
apply(GArray *file, const char *text)
{
	g_autoptr(GArray) lines = lines_split(text, "d");
	g_autoptr(GArray) files = diff_parse(lines, nullptr);

	if (files == nullptr || files->len == 0)
		return (files == nullptr ? -1 : 0);
	ck_assert_str_eq(FILE_DIFF(files, 0)->path, "sys/sys/x.h");
	ck_assert_ptr_null(edit_file(file, FILE_DIFF(files, 0)));
	return ((int)FILE_DIFF(files, 0)->hunks->len);
}

/* A page has lost blank lines, so an addition may land on either side. */
static char *
join(const GArray *lines, bool with_blanks)
{
	GString *text = g_string_new(nullptr);

	for (unsigned i = 0; i < lines->len; i++)
		if (with_blanks || *LINE(lines, i).text != '\0')
			g_string_append_printf(
			    text, "%s|", LINE(lines, i).text);
	return (g_string_free(text, FALSE));
}

TABLE_TEST(a_diff_turns_the_old_file_into_the_new, FORMS)
{
	g_autoptr(GRand) r = g_rand_new_with_seed(_i);

	for (int i = 0; i < 300; i++) {
		g_autoptr(GPtrArray) script = random_script(r);
		g_autoptr(GString) diff = write_diff(
		    script, _i == PAGE ? 3 + i % 8 : i % 11, _i);
		g_autoptr(GArray) file = side_without(script, '+');
		g_autoptr(GArray) new = side_without(script, '-');

		ck_assert_msg(apply(file, diff->str) > 0, "%s", diff->str);
		g_autofree char *got = join(file, _i != PAGE);
		g_autofree char *want = join(new, _i != PAGE);

		ck_assert_str_eq(got, want);
	}
}
END_TEST

TEST(a_hunk_is_found_when_the_file_has_moved)
{
	g_autoptr(GArray) file = lines_split("x\ny\na\nb\nc\n", "f");

	ck_assert_int_eq(
	    apply(file, NAMES "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n"), 1);
	g_autofree char *got = join(file, true);

	ck_assert_str_eq(got, "x|y|a|B|c|");
}
END_TEST

/* Only between two hunks can a cut not be told from the diff's end. */
TEST(a_diff_cut_inside_a_hunk_is_refused)
{
	g_autoptr(GRand) r = g_rand_new_with_seed(1);

	for (int i = 0; i < 50; i++) {
		g_autoptr(GPtrArray) script = random_script(r);
		g_autoptr(GString) diff = write_diff(script, i % 4, PLAIN);

		for (char *cut = diff->str + strlen(NAMES); *cut != '\0';
		    cut = strchr(cut, '\n') + 1) {
			g_autofree char *text = g_strndup(
			    diff->str, cut - diff->str);
			g_autoptr(GArray) file = side_without(script, '+');

			ck_assert_msg(
			    *cut == '@' || apply(file, text) < 0, "%s", text);
		}
	}
}
END_TEST
