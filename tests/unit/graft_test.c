/* Where hunks go in the stand-in.  Their context is written for these tests. */
#include <string.h>

#include "harness/subject/tree.h"
#include "harness/subject/seams.h"
#include "tests/unit/unit.h"

#define AMD "sys/dev/hwpmc/hwpmc_amd.c"
#define CORE "sys/dev/hwpmc/hwpmc_core.c"
#define MOD "sys/dev/hwpmc/hwpmc_mod.c"
#define PMC_H "sys/sys/pmc.h"
#define RELOAD " \tv = pm->pm_sc.pm_reloadcount;\n"
#define QUEUE " \terror = pmc_process_interrupt(ring, pm, frame);\n"
#define HOOK "+\thook();\n"

struct row {
	const char *path, *heading, *body;
	const char *result; /* the seams, or words of the refusal */
};

static void
add_diff(GString *out, struct row r)
{
	int new = 0, old = 0;

	for (const char *p = r.body; *p != '\0'; p = strchr(p, '\n') + 1) {
		old += *p != '+';
		new += *p != '-';
	}
	g_string_append_printf(out, "--- %s\n+++ %s\n@@ -%d,%d +1,%d @@ %s\n%s",
	    r.heading == nullptr ? "/dev/null" : r.path, r.path, old > 0, old,
	    new, r.heading == nullptr ? "" : r.heading, r.body);
}

/* A heading of NULL makes a new file.  Returns the seams, or the error. */
static const char *
graft_rows(struct graft *g, const struct row *rows, size_t n)
{
	g_autoptr(GString) seams = g_string_new(nullptr);
	g_autoptr(GString) text = g_string_new(nullptr);
	g_autoptr(GError) error = nullptr;

	for (size_t i = 0; i < n; i++)
		add_diff(text, rows[i]);
	if (!graft_diff(g, text->str, "d", &error))
		return (g_intern_string(error->message));
	for (unsigned i = 0; i < g->blocks->len; i++)
		g_string_append_printf(seams, i > 0 ? " %s" : "%s",
		    BLOCK(g, i)->seam != nullptr ? BLOCK(g, i)->seam : "new");
	return (g_intern_string(seams->str));
}

static const struct row placed[] = {
	{ AMD, "amd_intr.queue", HOOK, "amd_intr.queue" },
	{ AMD, "amd_intr(struct trapframe *)", RELOAD HOOK, "amd_intr.reload" },
	{ AMD, "", RELOAD " \tPMCDBG0(A, B, 1, \"c\");\n" HOOK,
	    "amd_intr.reload" },
	{ AMD, "", HOOK RELOAD, "amd_intr.running" },
	{ CORE, "core2_intr(", "+\tiap_hook();\n" QUEUE,
	    "core2_intr.iap_queue" },
	{ MOD, "", " \t/* Fill the entry. */\n" HOOK, "pmc_add_sample.room" },
	{ MOD, "",
	    " \t}\n+\t} else if (a) {\n+\t\tb();\n \t} else\n"
	    " \t\tpmclog_process_callchain(a, b);\n",
	    "pmc_process_samples.deliver" },
	{ MOD, "", " #include <a.h>\n+#include <b.h>\n", "head" },
	{ MOD, "f(void)", " }\n+static int mine;\n", "body" },
	/* As diff(1) cuts a new function that is like the next. */
	{ MOD, "",
	    " static void\n+mine(void)\n+{\n+}\n+static void\n f(void)\n",
	    "body" },
	{ PMC_H, "", " \tint ps_ticks;\n-\t/* spare */\n+\tint mine;\n",
	    "pmc_sample.fields" },
	{ "sys/dev/hwpmc/mine.c", nullptr, "+int mine;\n", "new" },
};

TABLE_TEST(a_hunk_goes_to_its_seam, nitems(placed))
{
	ck_assert_str_eq(
	    graft_rows(graft_new(), &placed[_i], 1), placed[_i].result);
}
END_TEST

static const struct row refused[] = {
	{ AMD, "", RELOAD "-\ta();\n" HOOK, "removes or changes hwpmc's own" },
	{ AMD, "", RELOAD "+\tif (a)\n \tb();\n", "whole statements" },
	{ AMD, "", " \tif (a)\n" HOOK RELOAD, "whole statements" },
	{ AMD, "", "+#if 0\n" RELOAD, "whole statements" },
	{ AMD, "", "+/*\n" RELOAD "+*/\n", "whole statements" },
	/* These two were taken for comments, and dropped. */
	{ AMD, "", " \tv = a\n+\t    * 2\n \t    + 1;\n", "whole statements" },
	{ AMD, "", " \tv = a\n-\t    * 2;\n+\t    * 3;\n",
	    "removes or changes" },
	{ AMD, "", " \ta();\n" HOOK " \tb();\n", "shows no place" },
	{ AMD, "amd_describe(int cpu)", RELOAD HOOK, "in amd_describe" },
	{ AMD, "amd_intr(struct trapframe *)", HOOK, "it has no context" },
	{ AMD, "amd_intr", HOOK, "more than one seam" },
	{ AMD, "amd_intr.nowhere", HOOK, "in amd_intr.nowhere" },
	{ "sys/kern/kern_pmc.c", "", " a();\n" HOOK, "outside the stand-in" },
	{ "copy/mine.c", "", " a();\n" HOOK, "outside the stand-in" },
	{ PMC_H, "", "-/* Old words. */\n+/* New words. */\n",
	    "nothing to judge" },
	{ "usr.sbin/pmcstat/pmcstat.c", "", "-a();\n", "nothing to judge" },
	{ AMD, nullptr, "+int a;\n", "new, but exists already" },
	/* No name may lead out of the scratch folder, or into a command line.
	 */
	{ "sys/dev/hwpmc/../../../../a.c", nullptr, "+\n", "outside" },
	{ "sys/../../a.h", nullptr, "+\n", "outside" },
	{ "/tmp/a.h", nullptr, "+\n", "outside" },
	{ "sys/dev/hwpmc/a -o b.c", nullptr, "+\n", "outside" },
	{ "kernel-patches/../a.c", nullptr, "+\n", "no file of the built-in" },
};

TABLE_TEST(a_hunk_with_no_sure_place_is_refused, nitems(refused))
{
	const char *message = graft_rows(graft_new(), &refused[_i], 1);

	ck_assert_msg(g_str_has_prefix(message, "d:") &&
		strstr(message, refused[_i].result) != nullptr,
	    "got: %s", message);
}
END_TEST

TEST(a_later_patch_edits_what_an_earlier_one_added)
{
	static const struct row series[] = {
		{ AMD, "", RELOAD "+\tv = first_attempt(v);\n" },
		{ AMD, "",
		    RELOAD "-\tv = first_attempt(v);\n+\tv = second(v);\n" },
	};
	struct graft *g = graft_new();

	ck_assert_str_eq(graft_rows(g, series, 2), "amd_intr.reload");
	ck_assert_uint_eq(BLOCK(g, 0)->lines->len, 1);
	ck_assert_str_eq(LINE(BLOCK(g, 0)->lines, 0).text, "\tv = second(v);");
	ck_assert_uint_eq(LINE(BLOCK(g, 0)->lines, 0).number, 11);
}
END_TEST

TEST(a_guess_between_twin_seams_is_noted)
{
	struct graft *g = graft_new();

	ck_assert_str_eq(
	    graft_rows(g, &(struct row){ CORE, "core2_intr(", HOOK QUEUE }, 1),
	    "core2_intr.queue");
	ck_assert_ptr_nonnull(strstr(g->notes->pdata[0], "fits both"));
}
END_TEST

static gboolean
count_marks(void *path, void *text, void *count)
{
	*(int *)count += strstr(text, "int mark_of_the_test;") != nullptr;
	return (FALSE);
}

/* A seam with no SEAM comment would drop its hunks in silence. */
TEST(every_seam_is_in_the_stand_in)
{
	const GPtrArray *scopes = seam_table()->scopes;
	const struct scope *scope;
	struct row r = { .body = "+\tint mark_of_the_test;\n" };

	for (unsigned i = 0; i < scopes->len; i++) {
		r.path = (scope = scopes->pdata[i])->file;
		for (unsigned j = 0; j < scope->seams->len; j++) {
			const struct seam *seam = scope->seams->pdata[j];
			struct graft *g = graft_new();
			struct block b = { r.path, seam->name,
				lines_split(r.body + 1, "d") };
			struct tree t;
			int count = 0;

			g_array_append_val(g->blocks, b);
			t = tree_build(g);
			g_tree_foreach(t.files, count_marks, &count);
			ck_assert_msg(count == 1, "%s", seam->name);
			tree_clear(&t);
		}
	}
}
END_TEST
