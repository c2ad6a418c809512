#include "harness/subject/tree.h"

#include <string.h>

#include "harness/subject/ctext.h"
#include "harness/subject/place.h"
#include "harness/subject/seams.h"
#include "harness/util/file.h"

#define SEAM_OPEN "/* SEAM "
#define DRIVER_FOLDER "sys/dev/hwpmc"

static void
append_lines(GString *out, const GArray *lines)
{
	const struct line *line, *previous = nullptr;

	for (unsigned i = 0; i < lines->len; previous = line, i++) {
		line = &LINE(lines, i);
		if (previous == nullptr ||
		    ((line->file != previous->file ||
			 line->number != previous->number + 1) &&
			!g_str_has_suffix(previous->text, "\\")))
			g_string_append_printf(out,
			    "#line %u \"" PATCH_MARK "%s\"\n", line->number,
			    builtin_text(line->file) != nullptr ? line->file :
								  USER_DIFF);
		g_string_append_printf(out, "%s\n", line->text);
	}
}

static bool
mentions(const struct ctext *text, const char *word)
{
	for (unsigned i = 0; word != nullptr && i < text->statements->len; i++)
		if (g_ptr_array_find(STATEMENT(text, i)->words, word, nullptr))
			return (true);
	return (false);
}

/* Whether new fields use a type or macro that this block defines. */
static bool
is_needed_by(const struct block *b, const struct block *fields)
{
	AUTO_CTEXT text = ctext_read(b->lines, false);
	AUTO_CTEXT user = ctext_read(fields->lines, false);
	const struct statement *s;

	for (unsigned i = 0; i < text.statements->len; i++) {
		s = STATEMENT(&text, i);
		if (s->depth == 0 && !s->has_parameters &&
		    mentions(&user, s->name))
			return (true);
		if (words_match(s->words, "^typedef") && s->words->len > 2 &&
		    mentions(&user, s->words->pdata[2]))
			return (true);
	}
	for (unsigned i = 0; i < text.defines->len; i++)
		if (mentions(&user, text.defines->pdata[i]))
			return (true);
	return (false);
}

/* Definitions go below the file's own, unless a field above needs them. */
static const char *
seam_of(const struct graft *g, unsigned index)
{
	const struct block *b = BLOCK(g, index), *other;

	if (g_strcmp0(b->seam, SEAM_BODY) != 0)
		return (b->seam);
	for (unsigned i = index + 1; i < g->blocks->len; i++) {
		other = BLOCK(g, i);
		if (strcmp(other->path, b->path) == 0 &&
		    g_str_has_suffix(other->seam, ".fields") &&
		    is_needed_by(b, other))
			return (SEAM_HEAD);
	}
	return (SEAM_BODY);
}

static bool
fill_seam(GString *out, const struct graft *g, const char *const *seams,
    const char *path, const char *seam)
{
	size_t before = out->len;

	for (unsigned i = 0; i < g->blocks->len; i++) {
		/* Only `head' and `body' occur in more than one file. */
		if (g_strcmp0(seams[i], seam) != 0 ||
		    (strchr(seam, '.') == nullptr &&
			strcmp(BLOCK(g, i)->path, path) != 0))
			continue;
		append_lines(out, BLOCK(g, i)->lines);
	}
	return (out->len > before);
}

static char *
fill_seams(const struct graft *g, const char *const *seams,
    const struct builtin_file *f)
{
	g_autoptr(GArray) lines = lines_split(f->text, f->path);
	GString *out = g_string_new(nullptr);
	const char *mark;

	g_string_printf(out, "#line 1 \"%s\"\n", f->path);
	for (unsigned i = 0; i < lines->len; i++) {
		g_string_append_printf(out, "%s\n", LINE(lines, i).text);
		if ((mark = strstr(LINE(lines, i).text, SEAM_OPEN)) == nullptr)
			continue;
		mark += strlen(SEAM_OPEN);
		g_autofree char *seam = g_strndup(mark, strcspn(mark, " "));

		if (fill_seam(
			out, g, seams, f->path + strlen(STANDIN_FOLDER), seam))
			g_string_append_printf(
			    out, "#line %u \"%s\"\n", i + 2, f->path);
	}
	return (g_string_free(out, FALSE));
}

static bool
is_included(const struct graft *g, const char *path)
{
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *glob = g_strconcat("*#*include*", name, "*", nullptr);
	const GArray *lines;

	for (unsigned i = 0; i < g->blocks->len; i++) {
		lines = BLOCK(g, i)->lines;
		for (unsigned j = 0; j < lines->len; j++)
			if (g_pattern_match_simple(glob, LINE(lines, j).text))
				return (true);
	}
	return (false);
}

static void
add_file(struct tree *t, const struct graft *g, const char *path, char *text)
{
	g_autofree char *folder = g_path_get_dirname(path);

	g_tree_insert(t->files, g_strdup(path), text);
	if (g_str_has_suffix(path, ".c") &&
	    strcmp(folder, DRIVER_FOLDER) == 0 && !is_included(g, path))
		g_ptr_array_add(t->sources, g_strdup(path));
}

static int
compare_paths(const void *a, const void *b, void *unused)
{
	return (strcmp(a, b));
}

struct tree
tree_build(const struct graft *g)
{
	struct tree t = { g_tree_new_full(
			      compare_paths, nullptr, g_free, g_free),
		g_ptr_array_new_with_free_func(g_free) };
	g_autofree const char **seams = g_new(const char *, g->blocks->len + 1);
	const GPtrArray *headers = seam_table()->headers;
	const char *header;
	GString *text;

	for (unsigned i = 0; i < headers->len; i++) {
		header = headers->pdata[i];
		g_tree_insert(t.files,
		    g_strconcat(
			g_str_has_prefix(header, DRIVER_FOLDER) ? "" : "sys/",
			header, nullptr),
		    g_strdup(""));
	}
	for (unsigned i = 0; i < g->blocks->len; i++)
		seams[i] = seam_of(g, i);
	for (const struct builtin_file *f = builtin_files; f->path; f++)
		if (g_str_has_prefix(f->path, STANDIN_FOLDER) &&
		    !g_str_has_suffix(f->path, ".yaml"))
			add_file(&t, g, f->path + strlen(STANDIN_FOLDER),
			    fill_seams(g, seams, f));
	for (unsigned i = 0; i < g->blocks->len; i++) {
		if (seams[i] != nullptr)
			continue;
		append_lines(text = g_string_new(nullptr), BLOCK(g, i)->lines);
		add_file(&t, g, BLOCK(g, i)->path, g_string_free(text, FALSE));
	}
	return (t);
}

void
tree_clear(struct tree *t)
{
	g_tree_unref(t->files);
	g_ptr_array_unref(t->sources);
}
