#include "harness/util/yaml.h"

#include <inttypes.h>
#include <string.h>

#include "harness/util/units.h"

#define MAX_DEPTH 16
#define MAX_ANCHORS 1000

/* Causes that do not show in an editor, or that libyaml does not name. */
static const char *
likely_cause(const yaml_parser_t *parser)
{
	const char *text = (const char *)parser->input.string.start;

	if (strstr(text, "\n\t") != nullptr)
		return ("; indent with spaces, not tabs");
	if (strstr(text, "\xC2\xA0") != nullptr)
		return ("; the file has a no-break space");
	return (g_str_has_prefix(text, "```") ? "; remove the ``` lines" : "");
}

static bool
syntax_error(const yaml_parser_t *parser, const char *name, GError **err)
{
	if (parser->error == YAML_READER_ERROR)
		return (bad_input(err, "%s: byte %zu: %s", name,
		    parser->problem_offset + 1, parser->problem));
	return (bad_input(err, "%s:%zu: not valid YAML: %s%s", name,
	    parser->problem_mark.line + 1, parser->problem,
	    likely_cause(parser)));
}

static bool
has_anchor(const yaml_event_t *e)
{
	switch (e->type) {
	case YAML_SCALAR_EVENT:
		return (e->data.scalar.anchor != nullptr);
	case YAML_SEQUENCE_START_EVENT:
		return (e->data.sequence_start.anchor != nullptr);
	case YAML_MAPPING_START_EVENT:
		return (e->data.mapping_start.anchor != nullptr);
	default:
		return (false);
	}
}

/* The loader takes quadratic time on nesting and on anchors, so look first. */
static bool
check_shape(yaml_parser_t *parser, const char *name, GError **err)
{
	yaml_event_t event;
	yaml_event_type_t type;
	int anchors = 0, depth = 0, documents = 0;
	size_t line;

	do {
		if (!yaml_parser_parse(parser, &event))
			return (syntax_error(parser, name, err));
		type = event.type;
		line = event.start_mark.line + 1;
		anchors += has_anchor(&event);
		yaml_event_delete(&event);
		if (anchors > MAX_ANCHORS)
			return (bad_input(err,
			    "%s:%zu: more than the limit of %d anchors", name,
			    line, MAX_ANCHORS));
		depth += type == YAML_SEQUENCE_START_EVENT ||
		    type == YAML_MAPPING_START_EVENT;
		depth -= type == YAML_SEQUENCE_END_EVENT ||
		    type == YAML_MAPPING_END_EVENT;
		if (depth > MAX_DEPTH)
			return (bad_input(
			    err, "%s:%zu: nested too deeply", name, line));
		if (type == YAML_DOCUMENT_START_EVENT && ++documents > 1)
			return (bad_input(err,
			    "%s:%zu: a second YAML document; give it a file "
			    "of its own",
			    name, line));
	} while (type != YAML_STREAM_END_EVENT);
	return (documents == 1 || bad_input(err, "%s: is empty", name));
}

static void
open_parser(yaml_parser_t *parser, const char *text)
{
	yaml_parser_initialize(parser);
	yaml_parser_set_input_string(
	    parser, (const unsigned char *)text, strlen(text));
}

struct yaml_file *
yaml_file_parse(const char *name, const char *text, GError **err)
{
	struct yaml_file *file;
	yaml_parser_t parser;
	bool ok;

	open_parser(&parser, text);
	ok = check_shape(&parser, name, err);
	yaml_parser_delete(&parser);
	if (!ok)
		return (nullptr);
	file = g_new0(struct yaml_file, 1);
	open_parser(&parser, text);
	if (yaml_parser_load(&parser, &file->document)) {
		file->name = g_strdup(name);
	} else {
		syntax_error(&parser, name, err);
		g_free(g_steal_pointer(&file));
	}
	yaml_parser_delete(&parser);
	return (file);
}

void
yaml_file_free(struct yaml_file *file)
{
	if (file == nullptr)
		return;
	yaml_document_delete(&file->document);
	g_free(file->name);
	g_free(file);
}

static yaml_node_t *
node_at(struct binder *b, int index)
{
	return (yaml_document_get_node(&b->file->document, index));
}

static const char *
key_of(struct binder *b, const yaml_node_pair_t *pair)
{
	yaml_node_t *key = node_at(b, pair->key);

	return (key->type == YAML_SCALAR_NODE ?
		(const char *)key->data.scalar.value :
		"");
}

yaml_node_t *
bind_root(struct binder *b)
{
	return (yaml_document_get_root_node(&b->file->document));
}

/* The first pair with this key, in either letter case. */
static const yaml_node_pair_t *
find_pair(struct binder *b, yaml_node_t *mapping, const char *key)
{
	if (mapping->type != YAML_MAPPING_NODE)
		return (nullptr);
	for (yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
	    pair < mapping->data.mapping.pairs.top; pair++)
		if (g_ascii_strcasecmp(key_of(b, pair), key) == 0)
			return (pair);
	return (nullptr);
}

yaml_node_t *
bind_find(struct binder *b, yaml_node_t *mapping, const char *key)
{
	const yaml_node_pair_t *pair = find_pair(b, mapping, key);

	return (pair != nullptr ? node_at(b, pair->value) : nullptr);
}

/* Anything but a sequence counts as a sequence of itself. */
yaml_node_t *
bind_item(struct binder *b, yaml_node_t *sequence, size_t index)
{
	yaml_node_item_t *item;

	if (sequence->type != YAML_SEQUENCE_NODE)
		return (index == 0 ? sequence : nullptr);
	item = sequence->data.sequence.items.start + index;
	return (item < sequence->data.sequence.items.top ? node_at(b, *item) :
							   nullptr);
}

bool
bind_fail(struct binder *b, const yaml_node_t *node, const char *format, ...)
{
	g_autofree char *message = nullptr;
	va_list ap;

	va_start(ap, format);
	message = g_strdup_vprintf(format, ap);
	va_end(ap);
	return (bad_input(b->err, "%s:%zu: %s", b->file->name,
	    node->start_mark.line + 1, message));
}

/* Say where the error that a parser of values has just set comes from. */
bool
bind_blame(struct binder *b, const struct field *f, const yaml_node_t *node)
{
	g_prefix_error(b->err, "%s:%zu: %s: ", b->file->name,
	    node->start_mark.line + 1, f->key);
	return (false);
}

/* A scalar's text, with its variables filled in. */
char *
bind_text(struct binder *b, yaml_node_t *node)
{
	g_autoptr(GString) text = g_string_new(nullptr);
	const char *s, *value;
	size_t n;

	if (node->type != YAML_SCALAR_NODE) {
		bind_fail(b, node, "expected a single value here");
		return (nullptr);
	}
	s = (const char *)node->data.scalar.value;
	if (strlen(s) != node->data.scalar.length) {
		bind_fail(b, node, "a value cannot hold a zero byte");
		return (nullptr);
	}
	for (; *s != '\0'; s++) {
		n = strspn(s + 1, G_CSET_a_2_z "_");
		if (*s != '$' || n == 0 || b->variables == nullptr) {
			g_string_append_c(text, *s);
			continue;
		}
		g_autofree char *name = g_strndup(s + 1, n);

		if ((value = g_hash_table_lookup(b->variables, name)) ==
		    nullptr) {
			bind_fail(b, node, "$%s is not set under 'each'", name);
			return (nullptr);
		}
		g_string_append(text, value);
		s += n;
	}
	return (g_string_free(g_steal_pointer(&text), FALSE));
}

static bool
unknown_key(
    struct binder *b, const yaml_node_pair_t *pair, const struct field *fields)
{
	g_autoptr(GString) known = g_string_new(fields->key);

	while ((++fields)->key != nullptr)
		g_string_append_printf(known, ", %s", fields->key);
	return (bind_fail(b, node_at(b, pair->key),
	    "unknown key '%s'; expected one of: %s", key_of(b, pair),
	    known->str));
}

/* Fields are bound in the table's order, whatever the file's. */
bool
bind_mapping(
    struct binder *b, yaml_node_t *node, const struct field *fields, void *to)
{
	const struct field *f;
	yaml_node_t *value;

	if (node->type != YAML_MAPPING_NODE)
		return (bind_fail(b, node, "expected 'key: value' pairs here"));
	for (yaml_node_pair_t *pair = node->data.mapping.pairs.start;
	    pair < node->data.mapping.pairs.top; pair++) {
		for (f = fields; f->key != nullptr &&
		    g_ascii_strcasecmp(f->key, key_of(b, pair)) != 0;
		    f++)
			continue;
		if (f->key == nullptr)
			return (unknown_key(b, pair, fields));
		if (find_pair(b, node, f->key) != pair)
			return (bind_fail(b, node_at(b, pair->key),
			    "'%s' is given twice", f->key));
	}
	for (f = fields; f->key != nullptr; f++)
		if ((value = bind_find(b, node, f->key)) != nullptr &&
		    !f->bind(b, f, value, (char *)to + f->offset))
			return (false);
	return (true);
}

bool
bind_each(struct binder *b, const struct field *f, yaml_node_t *node,
    bind_fn *bind, void *to)
{
	yaml_node_t *item;

	for (size_t i = 0; (item = bind_item(b, node, i)) != nullptr; i++)
		if (!bind(b, f, item, to))
			return (false);
	return (true);
}

bool
bind_enum(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	g_autofree char *known = nullptr, *s = bind_text(b, node);

	if (s == nullptr)
		return (false);
	for (int i = 0; f->names[i] != nullptr; i++) {
		if (g_ascii_strcasecmp(s, f->names[i]) == 0) {
			*(int *)to = i;
			return (true);
		}
	}
	known = g_strjoinv(", ", (char **)f->names);
	return (
	    bind_fail(b, node, "%s: '%s' is not one of: %s", f->key, s, known));
}

bool
bind_bool(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	static const char *const names[] = { "false", "true", "no", "yes",
		nullptr };
	struct field choice = { .key = f->key, .names = names };
	int index = 0;

	if (!bind_enum(b, &choice, node, &index))
		return (false);
	*(bool *)to = index % 2 != 0;
	return (true);
}

bool
bind_integer(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	g_autofree char *s = bind_text(b, node);
	uint64_t max, value;

	if (s == nullptr)
		return (false);
	max = f->size == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX;
	if (!parse_integer(
		s, f->min, f->max != 0 ? f->max : max, &value, b->err))
		return (bind_blame(b, f, node));
	if (f->size == sizeof(uint32_t))
		*(uint32_t *)to = (uint32_t)value;
	else
		*(uint64_t *)to = value;
	return (true);
}

bool
bind_duration(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	g_autofree char *s = bind_text(b, node);

	return (s != nullptr &&
	    (parse_duration(s, to, b->err) || bind_blame(b, f, node)));
}

bool
bind_mhz(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	g_autofree char *s = bind_text(b, node);

	return (s != nullptr &&
	    (parse_mhz(s, to, b->err) || bind_blame(b, f, node)));
}

bool
bind_share(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	g_autofree char *s = bind_text(b, node);

	return (s != nullptr &&
	    (parse_share(s, to, b->err) || bind_blame(b, f, node)));
}

bool
bind_later(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	return (true);
}

bool
bind_string(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	return ((*(char **)to = bind_text(b, node)) != nullptr);
}

static bool
append_string(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	g_autofree char *s = bind_text(b, node);

	if (s != nullptr)
		g_strv_builder_add(to, s);
	return (s != nullptr);
}

bool
bind_strings(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	g_autoptr(GStrvBuilder) strings = g_strv_builder_new();

	if (!bind_each(b, f, node, append_string, strings))
		return (false);
	*(char ***)to = g_strv_builder_end(strings);
	return (true);
}

bool
bind_version(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	struct field any = {
		.key = f->key, .size = sizeof(uint64_t), .min = 1
	};
	uint64_t version = 0;

	if (!bind_integer(b, &any, node, &version))
		return (false);
	return (version <= f->max ||
	    bind_fail(b, node,
		"format version %" PRIu64 " needs a newer pmcsim; this one "
		"reads up to version %" PRIu64,
		version, f->max));
}
