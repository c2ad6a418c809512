/* pmcsim list: the names that other commands take and print. */
#include <jansson.h>

#include "harness/cli/cli.h"
#include "harness/subject/seams.h"
#include "harness/util/file.h"

#define LISTS "profiles|scenarios|rules|seams|hunks"

static void
add(json_t *items, const char *name, const char *about)
{
	g_autofree char *line = g_utf8_make_valid(
	    about != nullptr ? about : "", -1);

	json_array_append_new(items,
	    json_pack("{ss ss}", "name", name, "about",
		g_strstrip(g_strdelimit(line, "\n", ' '))));
}

static void
add_profiles(json_t *items)
{
	const GPtrArray *all = profile_builtins();
	const struct profile *p;

	for (unsigned i = 0; i < all->len; i++) {
		p = all->pdata[i];
		g_autofree char *tags = g_strjoinv(" ", p->tags);
		g_autofree char *about = g_strdup_printf(
		    "%s [%s]", p->about, tags);

		add(items, p->name, about);
	}
}

static bool
add_scenarios(json_t *items, char *const *folders, GError **err)
{
	g_autoptr(GPtrArray) all = scenarios_load(folders, err);
	const struct scenario *s;

	for (unsigned i = 0; all != nullptr && i < all->len; i++) {
		s = all->pdata[i];
		add(items, s->name, s->about);
	}
	return (all != nullptr);
}

static void
add_seams(json_t *items)
{
	const GPtrArray *scopes = seam_table()->scopes, *seams;
	const struct seam *seam;

	for (unsigned i = 0; i < scopes->len; i++) {
		seams = ((struct scope *)scopes->pdata[i])->seams;
		for (unsigned j = 0; j < seams->len; j++) {
			seam = seams->pdata[j];
			add(items, seam->name, seam->about);
		}
	}
}

/* Where each of a diff's additions would be compiled. */
static bool
add_hunks(json_t *items, const char *path, GError **err)
{
	g_autofree char *text = file_read_text(path, MAX_DIFF_SIZE, err);
	struct graft *g = graft_new();
	const struct block *b;

	if (text == nullptr || !graft_diff(g, text, path, err))
		return (false);
	for (unsigned i = 0; i < g->blocks->len; i++) {
		if ((b = BLOCK(g, i))->lines->len == 0)
			continue;
		g_autofree char *about = g_strdup_printf("%s, from %s:%u",
		    b->path, LINE(b->lines, 0).file, LINE(b->lines, 0).number);

		add(items, b->seam != nullptr ? b->seam : "new file", about);
	}
	for (unsigned i = 0; i < g->notes->len; i++)
		add(items, "note", g->notes->pdata[i]);
	return (true);
}

static void
write_text(const json_t *items)
{
	const json_t *item;
	size_t i, width = 0;

	json_array_foreach(items, i, item)
		width = MAX(
		    width, json_string_length(json_object_get(item, "name")));
	json_array_foreach(items, i, item)
		printf("%-*s  %s\n", (int)width,
		    json_string_value(json_object_get(item, "name")),
		    json_string_value(json_object_get(item, "about")));
}

static bool
check_operands(const char *what, const char *diff, GError **err)
{
	if (strcmp(what, "hunks") == 0)
		return (diff != nullptr ||
		    bad_input(err, "list hunks needs a diff"));
	return (diff == nullptr ||
	    bad_input(err, "list %s takes no file, and got '%s'", what, diff));
}

static enum status
list(const struct command *self, char ***argv, GError **err)
{
	char **folders = nullptr, *format = nullptr, *what;
	const GOptionEntry entries[] = {
		OPTIONS("scenarios", &folders, "Add this folder's scenarios",
		    "DIR"),
		OPTION("format", 0, &format, "text (default) or json", "NAME"),
		{},
	};
	json_auto_t *items = json_array();

	if (!parse_options(self, entries, nullptr, 1, 2, argv, err) ||
	    !check_choice("--format", format, "text|json", err) ||
	    !check_choice("list", what = (*argv)[0], LISTS, err) ||
	    !check_operands(what, (*argv)[1], err))
		return (STATUS_INPUT);
	if (strcmp(what, "profiles") == 0)
		add_profiles(items);
	else if (strcmp(what, "seams") == 0)
		add_seams(items);
	else if (strcmp(what, "rules") == 0)
		for (const struct rule *const *r = all_rules; *r != nullptr;
		    r++)
			add(items, (*r)->name, (*r)->summary);
	else if (strcmp(what, "hunks") == 0 ?
		!add_hunks(items, (*argv)[1], err) :
		!add_scenarios(items, folders, err))
		return (STATUS_INPUT);
	if (g_strcmp0(format, "json") != 0)
		write_text(items);
	else if (json_dumpf(items, stdout, JSON_INDENT(1)) == 0)
		putchar('\n');
	return (STATUS_PASS);
}

const struct command command_list = {
	"list",
	"WHAT [DIFF]",
	"List profiles, scenarios, rules, seams or a diff's hunks",
	nullptr,
	list,
};
