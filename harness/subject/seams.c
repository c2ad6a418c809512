#include "harness/subject/seams.h"

#include <string.h>

#include "harness/util/file.h"
#include "harness/util/yaml.h"

#define PATH STANDIN_FOLDER "seams.yaml"

static bool
add_seam(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	static const struct field fields[] = {
		{ FIELD(struct seam, name, "name", bind_string) },
		{ FIELD(struct seam, about, "about", bind_string) },
		{ FIELD(struct seam, after, "after", bind_strings) },
		{ FIELD(struct seam, before, "before", bind_strings) },
		{ FIELD(struct seam, amid, "amid", bind_strings) },
		{ FIELD(struct seam, twin, "twin", bind_string) },
		{ FIELD(struct seam, sure_with, "sure_with", bind_strings) },
		{ FIELD(struct seam, unless, "unless", bind_strings) },
		{ FIELD(struct seam, only_with, "only_with", bind_strings) },
		{ FIELD(struct seam, continues_if, "continues_if", bind_bool) },
		{},
	};
	struct seam *seam = g_new0(struct seam, 1);
	struct scope *scope = to;
	g_autofree char *name = nullptr;

	g_ptr_array_add(scope->seams, seam);
	if (!bind_mapping(b, node, fields, seam))
		return (false);
	name = seam->name;
	seam->name = g_strconcat(scope->name, ".", name, nullptr);
	return (true);
}

static bool
bind_seams(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	return (bind_each(b, f, node, add_seam, to));
}

static bool
add_scope(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	static const struct field fields[] = {
		{ FIELD(struct scope, name, "name", bind_string) },
		{ FIELD(struct scope, file, "file", bind_string) },
		{ FIELD(struct scope, known_by, "known_by", bind_strings) },
		{ FIELD(struct scope, fields, "fields", bind_strings) },
		{ "seams", bind_seams },
		{},
	};
	struct scope *scope = g_new0(struct scope, 1);
	struct seam *seam;

	g_ptr_array_add(((struct seam_table *)to)->scopes, scope);
	scope->seams = g_ptr_array_new();
	if (!bind_mapping(b, node, fields, scope))
		return (false);
	if (scope->fields != nullptr) {
		seam = g_new0(struct seam, 1);
		seam->name = g_strconcat(scope->name, ".fields", nullptr);
		seam->about = "new fields of the structure";
		seam->after = seam->before = scope->fields;
		g_ptr_array_add(scope->seams, seam);
	}
	return (true);
}

static bool
bind_scopes(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	return (bind_each(b, f, node, add_scope, to));
}

/* folder/{a,b}.h */
static bool
add_headers(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	g_autofree char *text = bind_text(b, node);
	g_auto(GStrv) parts = g_strsplit_set(text, "{,}", -1);
	unsigned last = g_strv_length(parts) - 1;

	for (unsigned i = 1; i < last; i++)
		g_ptr_array_add(((struct seam_table *)to)->headers,
		    g_strconcat(parts[0], parts[i], parts[last], nullptr));
	return (true);
}

static bool
bind_headers(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	return (bind_each(b, f, node, add_headers, to));
}

const struct seam_table *
seam_table(void)
{
	static const struct field fields[] = {
		{ "scopes", bind_scopes },
		{ "structures", bind_scopes },
		{ "headers", bind_headers },
		{},
	};
	static struct seam_table table;
	GError *error = nullptr;
	struct binder b = { .err = &error };

	if (table.scopes != nullptr)
		return (&table);
	table.scopes = g_ptr_array_new();
	table.headers = g_ptr_array_new();
	b.file = yaml_file_parse(PATH, builtin_text(PATH), &error);
	if (b.file != nullptr)
		bind_mapping(&b, bind_root(&b), fields, &table);
	g_assert_no_error(error);
	yaml_file_free(b.file);
	return (&table);
}

const struct seam *
seam_named(const char *name)
{
	const GPtrArray *scopes = seam_table()->scopes, *seams;
	const struct seam *seam;

	for (unsigned i = 0; i < scopes->len; i++) {
		seams = ((struct scope *)scopes->pdata[i])->seams;
		for (unsigned j = 0; j < seams->len; j++)
			if (strcmp((seam = seams->pdata[j])->name, name) == 0)
				return (seam);
	}
	return (nullptr);
}
