/*
 * Each file of a diff is new, one of the stand-in's, not compiled (a manual
 * page, a makefile, userland) or refused.  In a series, a change to lines that
 * an earlier patch added is an edit of those lines.
 */
#include "harness/subject/graft.h"

#include <string.h>

#include "harness/subject/edit.h"
#include "harness/subject/place.h"
#include "harness/subject/seams.h"
#include "harness/util/file.h"

#define HOOKS SAMPLER_FOLDER "hooks.diff"
#define ADVICE "Build the patched driver and pass its hwpmc.ko instead."

/* Finding one's place takes time in proportion to the others. */
#define MAX_CHANGES 1000

struct graft *
graft_new(void)
{
	struct graft *g = g_new0(struct graft, 1);

	g->blocks = g_array_new(FALSE, FALSE, sizeof(struct block));
	g->notes = g_ptr_array_new();
	return (g);
}

static void
add_block(struct graft *g, const char *path, const char *seam, GArray *lines)
{
	struct block b = { path, seam, lines };

	g_array_append_val(g->blocks, b);
}

static struct block *
find_new_file(const struct graft *g, const char *path)
{
	for (unsigned i = 0; i < g->blocks->len; i++)
		if (BLOCK(g, i)->seam == nullptr &&
		    strcmp(BLOCK(g, i)->path, path) == 0)
			return (BLOCK(g, i));
	return (nullptr);
}

/* Put the hunk's name ahead of the reason that *err holds. */
static bool
refuse(const struct file_diff *file, const struct hunk *h, bool advise,
    GError **err)
{
	g_autoptr(GError) reason = g_steal_pointer(err);

	return (bad_input(err, "%s:%u: cannot place hunk '%.60s' of %s: %s.%s",
	    h->header.file, h->header.number, h->header.text, file->path,
	    reason->message, advise ? "\n" ADVICE : ""));
}

static bool
apply_to(GArray *lines, const struct file_diff *file, GError **err)
{
	const struct hunk *failed = edit_file(lines, file);

	if (failed == nullptr)
		return (true);
	(void)bad_input(err, "its old lines are not in that file");
	return (refuse(file, failed, false, err));
}

struct pending_edit {
	struct edit edit;
	const struct change *change;
};

/* Edits are applied from the last, so those of one block must be in order. */
static bool
defer_edit(GArray *pending, struct pending_edit p, GError **err)
{
	const struct edit *other;

	if (p.edit.is_tied)
		return (bad_input(err,
		    "it fits several places in what an earlier patch added"));
	for (unsigned i = 0; i < pending->len; i++) {
		other = &g_array_index(pending, struct pending_edit, i).edit;
		if (other->lines == p.edit.lines &&
		    other->start + other->length > p.edit.start)
			return (bad_input(err, "it overlaps a hunk above it"));
	}
	g_array_append_val(pending, p);
	return (true);
}

/* A second hunk that fits a seam goes to its twin; a guess is owned up to. */
static const char *
choose_twin(struct graft *g, unsigned earlier, const char *name,
    const struct hunk *h, const struct change *c)
{
	const struct seam *seam = seam_named(name);

	if (seam == nullptr || seam->twin == nullptr ||
	    strcmp(h->heading, name) == 0)
		return (name);
	for (unsigned i = earlier; i < g->blocks->len; i++)
		if (BLOCK(g, i)->seam == seam->name)
			name = seam->twin;
	if (!place_shows(c, seam->sure_with))
		g_ptr_array_add(g->notes,
		    g_strdup_printf("the hunk at line %u fits both %s and %s, "
				    "and went to the %s; more context "
				    "(git diff -U10) would settle it",
			h->header.number, seam->name, seam->twin,
			name == seam->twin ? "second" : "first"));
	return (name);
}

/* The first `earlier' blocks are from earlier patches of a series. */
static bool
graft_change(struct graft *g, unsigned earlier, const char *path,
    const struct hunk *h, struct change *c, GArray *pending, GError **err)
{
	struct pending_edit p = { .change = c };
	const char *seam;

	for (unsigned i = 0; i < earlier; i++)
		if (strcmp(BLOCK(g, i)->path, path) == 0)
			edit_find_in_part(&p.edit, BLOCK(g, i)->lines, c);
	if (p.edit.evidence > 0)
		return (defer_edit(pending, p, err));
	if (!place_change(path, h->heading, c, &seam, err))
		return (false);
	if (seam != nullptr)
		add_block(
		    g, path, choose_twin(g, earlier, seam, h, c), c->added);
	return (true);
}

static bool
graft_hunks(struct graft *g, const struct file_diff *file, GError **err)
{
	g_autoptr(GArray)
	    pending = g_array_new(FALSE, FALSE, sizeof(struct pending_edit));
	unsigned earlier = g->blocks->len;
	const struct pending_edit *p;
	const struct hunk *h;
	GArray *changes;

	for (unsigned i = 0; i < file->hunks->len; i++) {
		h = HUNK(file, i);
		changes = hunk_changes(h);
		for (unsigned j = 0; j < changes->len; j++)
			if (!graft_change(g, earlier, file->path, h,
				CHANGE_AT(changes, j), pending, err))
				return (refuse(file, h, true, err));
	}
	for (unsigned i = pending->len; i-- > 0;) {
		p = &g_array_index(pending, struct pending_edit, i);
		edit_apply(&p->edit, p->change);
	}
	return (true);
}

/* Only such a path is ever joined to our scratch folder. */
static bool
may_be_created(const char *path)
{
	return (g_regex_match_simple(
	    "^sys/(dev/hwpmc/\\w[\\w-]*\\.[ch]|(\\w+/)+\\w[\\w-]*\\.h)$", path,
	    G_REGEX_RAW, 0));
}

static bool
in_standin(const char *path, bool needs_seams)
{
	g_autofree char *full = g_strconcat(STANDIN_FOLDER, path, nullptr);
	const char *text = builtin_text(full);

	return (text != nullptr &&
	    (!needs_seams || strstr(text, "SEAM " SEAM_BODY) != nullptr));
}

static bool
refuse_file(const struct file_diff *file, const char *what, GError **err)
{
	if (file->hunks->len == 0)
		return (bad_input(err, "%s:%u: %s is %s.\n" ADVICE,
		    file->header.file, file->header.number, file->path, what));
	(void)bad_input(err, "that file is %s", what);
	return (refuse(file, HUNK(file, 0), true, err));
}

static bool
graft_file(struct graft *g, const struct file_diff *file, GError **err)
{
	struct block *known;

	if (!path_is_kernel_code(file->path)) {
		g_ptr_array_add(g->notes,
		    g_strdup_printf(
			"%s is not kernel code, and is not compiled",
			file->path));
		return (true);
	}
	if (file->unusable != nullptr)
		return (refuse_file(file, file->unusable, err));
	known = find_new_file(g, file->path);
	if (file->is_new && (known != nullptr || in_standin(file->path, false)))
		return (refuse_file(file, "new, but exists already", err));
	if (file->is_new && may_be_created(file->path)) {
		add_block(g, file->path, nullptr, lines_new());
		known = find_new_file(g, file->path);
	}
	if (known != nullptr)
		return (apply_to(known->lines, file, err));
	if (!in_standin(file->path, true))
		return (refuse_file(file, "outside the stand-in", err));
	return (graft_hunks(g, file, err));
}

static bool
graft_files(struct graft *g, const GArray *files, GError **err)
{
	for (unsigned i = 0; i < files->len; i++)
		if (!g_str_has_prefix(
			FILE_DIFF(files, i)->path, SAMPLER_FOLDER) &&
		    !graft_file(g, FILE_DIFF(files, i), err))
			return (false);
	return (true);
}

static GArray *
edited_builtin(const struct builtin_file *f, const GArray *edits, GError **err)
{
	GArray *lines = lines_split(f->text, f->path);

	for (unsigned i = 0; edits != nullptr && i < edits->len; i++)
		if (strcmp(FILE_DIFF(edits, i)->path, f->path) == 0 &&
		    !apply_to(lines, FILE_DIFF(edits, i), err))
			return (nullptr);
	return (lines);
}

/* Our own sampler, with any changes that `edits' makes to its files. */
bool
graft_builtin(struct graft *g, const GArray *edits, GError **err)
{
	GArray *hooks = nullptr, *lines;

	g->uses_builtin = true;
	for (const struct builtin_file *f = builtin_files; f->path; f++) {
		if (!g_str_has_prefix(f->path, SAMPLER_FOLDER))
			continue;
		if ((lines = edited_builtin(f, edits, err)) == nullptr)
			return (false);
		if (path_is_c(f->path))
			add_block(g, f->path + strlen(SAMPLER_FOLDER), nullptr,
			    lines);
		else if (strcmp(f->path, HOOKS) == 0 &&
		    (hooks = diff_parse(lines, err)) == nullptr)
			return (false);
	}
	g_assert(hooks != nullptr);
	if (!graft_files(g, hooks, err))
		return (false);
	g_ptr_array_set_size(g->notes, 0); /* Our makefile line is no news. */
	return (true);
}

static bool
check_size(const GArray *files, const char *name, GError **err)
{
	const struct file_diff *file;
	size_t changes = 0;

	for (unsigned i = 0; i < files->len; i++) {
		file = FILE_DIFF(files, i);
		if (!path_is_kernel_code(file->path) &&
		    !g_str_has_prefix(file->path, SAMPLER_FOLDER))
			continue;
		changes += file->hunks->len == 0;
		for (unsigned j = 0; j < file->hunks->len; j++)
			changes += hunk_count_changes(HUNK(file, j));
	}
	return (changes <= MAX_CHANGES ||
	    bad_input(err,
		"%s: changes kernel code in %zu places, and the limit is "
		"%d.\n" ADVICE,
		name, changes, MAX_CHANGES));
}

/* What to do about text that holds no unified diff. */
static const char *
remedy(const char *text)
{
	if (strstr(text, "\033[") != nullptr)
		return ("; it has colour codes, so make it with --no-color");
	if (strstr(text, "***************") != nullptr)
		return ("; if it is a context diff, make it with diff -u");
	if (strstr(text, "<html") != nullptr)
		return ("; it is a web page, so download the raw diff");
	return ("");
}

static bool
check_builtin_edits(const GArray *files, bool *has_any, GError **err)
{
	const struct file_diff *file;

	for (unsigned i = 0; i < files->len; i++) {
		file = FILE_DIFF(files, i);
		if (!g_str_has_prefix(file->path, SAMPLER_FOLDER))
			continue;
		if (builtin_text(file->path) == nullptr ||
		    file->unusable != nullptr)
			return (bad_input(err,
			    "%s:%u: %s is no file of the built-in sampler "
			    "that a diff can edit",
			    file->header.file, file->header.number,
			    file->path));
		*has_any = true;
	}
	return (true);
}

/* A diff that leaves the stand-in as it is would pass without being judged. */
bool
graft_diff(struct graft *g, const char *text, const char *name, GError **err)
{
	g_autoptr(GArray) lines = lines_split(text, name);
	bool edits_builtin = false;
	GArray *files;

	g->diff = g_strdup(text);
	if ((files = diff_parse(lines, err)) == nullptr ||
	    !check_size(files, name, err))
		return (false);
	if (files->len == 0)
		return (bad_input(err,
		    "%s: neither a unified diff nor a kernel module%s", name,
		    remedy(text)));
	return (check_builtin_edits(files, &edits_builtin, err) &&
	    (!edits_builtin || graft_builtin(g, files, err)) &&
	    graft_files(g, files, err) &&
	    (g->blocks->len > 0 ||
		bad_input(err, "%s: nothing to judge: it adds no kernel code",
		    name)));
}
