#include "harness/scenario/scenario.h"

#include <string.h>

#include "harness/scenario/case.h"
#include "harness/util/file.h"

#define FOLDER "fixtures/scenarios/"
#define MAX_VARIANTS 1000
#define DEFAULT_NEED "sampling"

static struct variant *
variant_with(
    const struct variant *base, const char *variable, const char *value)
{
	struct variant *v = g_new0(struct variant, 1);
	GHashTableIter iter;
	void *key, *old;

	v->scenario = base->scenario;
	v->name = g_strconcat(base->name, "/", value, nullptr);
	v->variables = g_hash_table_new(g_str_hash, g_str_equal);
	g_hash_table_iter_init(&iter, base->variables);
	while (g_hash_table_iter_next(&iter, &key, &old))
		g_hash_table_insert(v->variables, key, old);
	g_hash_table_insert(v->variables, (void *)variable, (void *)value);
	return (v);
}

/* Multiply the variants by one variable's values. */
static bool
vary(struct binder *b, struct scenario *s, const yaml_node_pair_t *pair)
{
	yaml_node_t *key = yaml_document_get_node(
	    &b->file->document, pair->key);
	g_autoptr(GPtrArray) before = s->variants;
	struct field f = { .key = "each" };
	char *name, **values;

	s->variants = g_ptr_array_new();
	if ((name = bind_text(b, key)) == nullptr ||
	    !bind_strings(b, &f,
		yaml_document_get_node(&b->file->document, pair->value),
		&values))
		return (false);
	if (values[0] == nullptr ||
	    (size_t)g_strv_length(values) * before->len > MAX_VARIANTS)
		return (bind_fail(b, key,
		    "each: a scenario must have from 1 to %d variants",
		    MAX_VARIANTS));
	for (unsigned i = 0; i < before->len; i++)
		for (char **value = values; *value != nullptr; value++)
			g_ptr_array_add(s->variants,
			    variant_with(before->pdata[i], name, *value));
	return (true);
}

static bool
read_variants(struct binder *b, struct scenario *s)
{
	yaml_node_t *each = bind_find(b, bind_root(b), "each");
	struct variant *plain = g_new(struct variant, 1);

	*plain = (struct variant){ s, s->name,
		g_hash_table_new(g_str_hash, g_str_equal) };
	s->variants = g_ptr_array_new();
	g_ptr_array_add(s->variants, plain);
	if (each == nullptr)
		return (true);
	if (each->type != YAML_MAPPING_NODE)
		return (bind_fail(b, each, "each: expected 'name: [values]'"));
	for (yaml_node_pair_t *pair = each->data.mapping.pairs.start;
	    pair < each->data.mapping.pairs.top; pair++)
		if (!vary(b, s, pair))
			return (false);
	return (true);
}

static bool
read_key(struct binder *b, const char *key, bind_fn *bind, void *to)
{
	struct field f = { .key = key, .max = SCENARIO_VERSION };
	yaml_node_t *node = bind_find(b, bind_root(b), key);

	return (node == nullptr || bind(b, &f, node, to));
}

/* A misspelt name would otherwise run nothing, and so pass. */
static bool
check_profiles(struct binder *b, const struct scenario *s)
{
	const GPtrArray *all = profile_builtins();

	for (char **name = s->profiles; name != nullptr && *name != nullptr;
	    name++)
		if (profile_find(*name, b->err) == nullptr)
			return (bind_blame(b, &(struct field){ "profiles" },
			    bind_find(b, bind_root(b), "profiles")));
	for (unsigned i = 0; i < all->len; i++)
		if (scenario_fits(s, all->pdata[i]))
			return (true);
	return (bind_fail(b, bind_root(b),
	    "no built-in profile fits its 'profiles' and 'needs'; see "
	    "`pmcsim list profiles'"));
}

/* Only what selects its runs is read here; plan_make() checks the rest. */
struct scenario *
scenario_parse(
    const char *name, const char *path, const char *text, GError **err)
{
	struct scenario *s = g_new0(struct scenario, 1);
	g_autofree char *folder = g_path_get_dirname(path);
	struct binder b = { .err = err };

	s->name = g_strdup(name);
	s->text = g_strdup(text);
	s->folder = g_canonicalize_filename(folder, nullptr);
	if ((b.file = s->file = yaml_file_parse(path, text, err)) == nullptr ||
	    !read_key(&b, "version", bind_version, nullptr) ||
	    !read_key(&b, "about", bind_string, &s->about) ||
	    !read_key(&b, "profiles", bind_strings, &s->profiles) ||
	    !read_key(&b, "needs", bind_strings, &s->needs) ||
	    !check_profiles(&b, s) || !read_variants(&b, s))
		return (nullptr);
	return (s);
}

bool
scenario_fits(const struct scenario *s, const struct profile *p)
{
	const char *const *tags = (const char *const *)p->tags;
	bool is_named = s->profiles == nullptr;

	for (char **name = s->profiles; name != nullptr && *name != nullptr;
	    name++)
		is_named |= g_ascii_strcasecmp(*name, p->name) == 0;
	if (s->needs == nullptr && s->profiles == nullptr)
		return (g_strv_contains(tags, DEFAULT_NEED));
	for (char **tag = s->needs; tag != nullptr && *tag != nullptr; tag++)
		if (!g_strv_contains(tags, *tag))
			return (false);
	return (is_named);
}

static bool
ends_in(const char *name, const char *extension)
{
	const char *dot = strrchr(name, '.');

	return (dot != nullptr && g_ascii_strcasecmp(dot, extension) == 0);
}

static bool
is_playable(const char *name)
{
	return (name[0] != '.' &&
	    (ends_in(name, ".yaml") || ends_in(name, ".yml") ||
		ends_in(name, ".case")));
}

/* A scenario or a case, named after its file. */
static struct scenario *
parse_file(const char *path, const char *text, GError **err)
{
	g_autofree char *name = g_path_get_basename(path);
	char *dot = strrchr(name, '.');

	if (dot != nullptr && dot != name)
		*dot = '\0';
	if (g_utf8_validate(name, -1, nullptr))
		return ((ends_in(path, ".case") ?
			case_as_scenario :
			scenario_parse)(name, path, text, err));
	(void)bad_input(err, "%s: the file's name is not UTF-8", path);
	return (nullptr);
}

struct scenario *
scenario_read(const char *path, GError **err)
{
	g_autofree char *text = file_read_text(path,
	    ends_in(path, ".case") ? MAX_CASE_SIZE : MAX_SCENARIO_SIZE, err);

	return (text != nullptr ? parse_file(path, text, err) : nullptr);
}

bool
scenario_has_threads(const struct scenario *s)
{
	struct binder b = { s->file };

	return (bind_find(&b, bind_root(&b), "threads") != nullptr);
}

static bool
add(GTree *all, struct scenario *s, GError **err)
{
	const struct scenario *twin;

	if (s == nullptr)
		return (false);
	twin = g_tree_lookup(all, s->name);
	if (twin != nullptr && strcmp(twin->text, s->text) != 0)
		return (bad_input(err,
		    "%s: a scenario named '%s' exists already (%s); rename "
		    "this one",
		    s->file->name, s->name, twin->file->name));
	g_tree_insert(all, s->name, s);
	return (true);
}

static bool
add_folder(GTree *all, const char *folder, GError **err)
{
	g_autoptr(GError) error = nullptr;
	g_autoptr(GDir) dir = g_dir_open(folder, 0, &error);
	bool found = false;
	const char *name;

	if (dir == nullptr)
		return (bad_input(err, "%s", error->message));
	while ((name = g_dir_read_name(dir)) != nullptr) {
		g_autofree char *path = g_build_filename(folder, name, nullptr);

		if (!is_playable(name))
			continue;
		if (!add(all, scenario_read(path, err), err))
			return (false);
		found = true;
	}
	return (found ||
	    bad_input(
		err, "%s: holds no .yaml file and no .case file", folder));
}

static gboolean
collect(void *name, void *scenario, void *array)
{
	g_ptr_array_add(array, scenario);
	return (FALSE);
}

GPtrArray *
scenarios_load(char *const *folders, GError **err)
{
	g_autoptr(GTree) all = g_tree_new((GCompareFunc)strcmp);
	GPtrArray *sorted;

	for (const struct builtin_file *f = builtin_files; f->path; f++)
		if (g_str_has_prefix(f->path, FOLDER) &&
		    !add(all, parse_file(f->path, f->text, err), err))
			return (nullptr);
	for (; folders != nullptr && *folders != nullptr; folders++)
		if (!add_folder(all, *folders, err))
			return (nullptr);
	sorted = g_ptr_array_new();
	g_tree_foreach(all, collect, sorted);
	return (sorted);
}
