#include "harness/scenario/case.h"

#include "harness/util/file.h"

#define CASE_VERSION 1
#define MAX_NAME 160

static int
add_text(yaml_document_t *d, const char *text, yaml_scalar_style_t style)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	return (yaml_document_add_scalar(
	    d, nullptr, (yaml_char_t *)valid, -1, style));
}

static void
add_pair(yaml_document_t *d, const char *key, int value)
{
	yaml_document_append_mapping_pair(
	    d, 1, add_text(d, key, YAML_ANY_SCALAR_STYLE), value);
}

static int
on_output(void *text, unsigned char *bytes, size_t size)
{
	g_string_append_len(text, (char *)bytes, (gssize)size);
	return (1);
}

/* The document as text; it is used up. */
char *
case_dump(yaml_document_t *d)
{
	GString *text = g_string_new(nullptr);
	yaml_emitter_t emitter;

	yaml_emitter_initialize(&emitter);
	yaml_emitter_set_output(&emitter, on_output, text);
	yaml_emitter_set_unicode(&emitter, 1);
	yaml_emitter_set_width(&emitter, -1);
	yaml_emitter_dump(&emitter, d);
	yaml_emitter_delete(&emitter);
	return (g_string_free(text, FALSE));
}

char *
case_format(const struct plan *plan, char *const *findings)
{
	const struct scenario *s = plan->variant->scenario;
	g_autofree char *text = nullptr;
	yaml_document_t d;
	int list;

	yaml_document_initialize(&d, nullptr, nullptr, nullptr, 1, 1);
	yaml_document_add_mapping(&d, nullptr, YAML_BLOCK_MAPPING_STYLE);
	add_pair(&d, "version", add_text(&d, G_STRINGIFY(CASE_VERSION), 0));
	add_pair(&d, "name", add_text(&d, plan->variant->name, 0));
	add_pair(&d, "profile", add_text(&d, plan->profile->name, 0));
	if (engine_kind != ENGINE_NATIVE)
		add_pair(
		    &d, "engine", add_text(&d, engine_names[engine_kind], 0));
	if (plan->trace != plan->clock)
		add_pair(&d, "folder", add_text(&d, s->folder, 0));
	list = yaml_document_add_sequence(
	    &d, nullptr, YAML_BLOCK_SEQUENCE_STYLE);
	for (; *findings != nullptr; findings++)
		yaml_document_append_sequence_item(
		    &d, list, add_text(&d, *findings, 0));
	add_pair(&d, "findings", list);
	add_pair(
	    &d, "scenario", add_text(&d, s->text, YAML_LITERAL_SCALAR_STYLE));
	text = case_dump(&d);
	return (
	    g_strconcat("# A pmcsim case: `pmcsim replay FILE [SUBJECT]'.\n",
		text, nullptr));
}

/* Where the name has to change, or the text is not ours, a hash tells cases
 * apart. */
char *
case_file_name(const struct plan *plan)
{
	const struct scenario *s = plan->variant->scenario;
	g_autofree char *name = g_strconcat(
	    plan->variant->name, "@", plan->profile->name, nullptr);
	g_autofree char *content = g_strconcat(name, s->text,
	    s->findings != nullptr ? s->findings[0] : nullptr, nullptr);
	g_autofree char *hash = g_compute_checksum_for_string(
	    G_CHECKSUM_SHA256, content, -1);

	g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+-.@", '_');
	return (g_strdup_printf("%.*s-%.6s.case", MAX_NAME, name, hash));
}

static const struct variant *
find_variant(const struct scenario *s, const char *name)
{
	const struct variant *v;

	for (unsigned i = 0; i < s->variants->len; i++)
		if (strcmp((v = s->variants->pdata[i])->name, name) == 0)
			return (v);
	return (nullptr);
}

/* A scenario with the case's one variant, and its one profile. */
static struct scenario *
scenario_of(struct binder *b, const struct saved_case *c)
{
	g_autofree char *name = g_strndup(c->name, strcspn(c->name, "/"));
	g_autofree char *label = g_strconcat(
	    b->file->name, ": scenario", nullptr);
	const struct variant *v;
	struct scenario *s;

	if (profile_find(c->profile, b->err) == nullptr) {
		g_prefix_error(b->err, "%s: ", b->file->name);
		return (nullptr);
	}
	if ((s = scenario_parse(name, label, c->text, b->err)) == nullptr)
		return (nullptr);
	/* A relative folder lets a case travel with its trace. */
	if (c->folder != nullptr)
		s->folder = g_canonicalize_filename(c->folder, s->folder);
	if ((v = find_variant(s, c->name)) == nullptr) {
		bind_fail(b, bind_root(b), "its scenario has no variant '%s'",
		    c->name);
		return (nullptr);
	}
	s->variants->pdata[0] = (void *)v;
	g_ptr_array_set_size(s->variants, 1);
	s->profiles = g_strdupv((char *[]){ c->profile, nullptr });
	s->needs = nullptr;
	s->findings = c->findings;
	s->engine = c->engine;
	return (s);
}

static struct scenario *
parse(const char *path, const char *text, GError **err)
{
#define SAVED(member, key, bind) FIELD(struct saved_case, member, key, bind)
	static const struct field fields[] = {
		{ "version", bind_version, .max = CASE_VERSION },
		{ SAVED(name, "name", bind_string) },
		{ SAVED(profile, "profile", bind_string) },
		{ SAVED(engine, "engine", bind_string) },
		{ SAVED(folder, "folder", bind_string) },
		{ SAVED(findings, "findings", bind_strings) },
		{ SAVED(text, "scenario", bind_string) },
		{},
	};
	struct binder b = { .err = err };
	struct saved_case c = {};
	yaml_node_t *version;

	if ((b.file = yaml_file_parse(path, text, err)) == nullptr)
		return (nullptr);
	/* A newer format's unknown keys should not hide that it is newer. */
	version = bind_find(&b, bind_root(&b), "version");
	if ((version != nullptr &&
		!bind_version(&b, fields, version, nullptr)) ||
	    !bind_mapping(&b, bind_root(&b), fields, &c))
		return (nullptr);
	if (c.name != nullptr && c.profile != nullptr && c.text != nullptr)
		return (scenario_of(&b, &c));
	bind_fail(&b, bind_root(&b),
	    "not a case: it needs 'name', 'profile' and 'scenario'");
	return (nullptr);
}

struct plan *
case_read(const char *path, GError **err)
{
	g_autofree char *text = file_read_text(path, MAX_CASE_SIZE, err);
	const struct scenario *s;

	if (text == nullptr || (s = parse(path, text, err)) == nullptr)
		return (nullptr);
	return (plan_make(
	    s->variants->pdata[0], profile_find(s->profiles[0], nullptr), err));
}

/* Among scenarios, a case goes by its file's name. */
struct scenario *
case_as_scenario(
    const char *name, const char *path, const char *text, GError **err)
{
	struct scenario *s = parse(path, text, err);
	struct variant *v;

	if (s == nullptr)
		return (nullptr);
	if (g_path_is_absolute(profile_find(s->profiles[0], nullptr)->name)) {
		(void)bad_input(err,
		    "%s: its profile is not built in, so only `pmcsim replay' "
		    "can play it",
		    path);
		return (nullptr);
	}
	v = s->variants->pdata[0];
	v->name = g_strconcat(name, v->name + strlen(s->name), nullptr);
	s->name = g_strdup(name);
	return (s);
}
