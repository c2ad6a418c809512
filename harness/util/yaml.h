/*
 * YAML files bound to C structures through tables of fields.  Every error
 * names the file, the line and the key.
 */
#ifndef UTIL_YAML_H
#define UTIL_YAML_H

#include <stddef.h>
#include <stdint.h>
#include <yaml.h>

#include "harness/util/error.h"

struct yaml_file {
	char *name;
	yaml_document_t document;
};

/* One reading of a file. */
struct binder {
	struct yaml_file *file;
	GHashTable *variables; /* $name in a value stands for these; or NULL */
	void *context;	       /* for the fields' own functions */
	GError **err;
};

struct field;
typedef bool bind_fn(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to);

/* A table ends with an empty field. */
struct field {
	const char *key;
	bind_fn *bind;
	size_t offset;
	size_t size;
	uint64_t min; /* the range of bind_integer() */
	uint64_t max;
	const char *const *names; /* for bind_enum(), ended by NULL */
};

#define FIELD(type, member, key_, bind_)                                  \
	.key = (key_), .bind = (bind_), .offset = offsetof(type, member), \
	.size = sizeof(((type *)0)->member)

struct yaml_file *yaml_file_parse(
    const char *name, const char *text, GError **err);
void yaml_file_free(struct yaml_file *file);

yaml_node_t *bind_root(struct binder *b);
yaml_node_t *bind_find(struct binder *b, yaml_node_t *mapping, const char *key);
yaml_node_t *bind_item(struct binder *b, yaml_node_t *sequence, size_t index);
char *bind_text(struct binder *b, yaml_node_t *node);
[[gnu::format(printf, 3, 4)]]
bool bind_fail(
    struct binder *b, const yaml_node_t *node, const char *format, ...);
bool bind_blame(
    struct binder *b, const struct field *f, const yaml_node_t *node);
bool bind_mapping(
    struct binder *b, yaml_node_t *node, const struct field *fields, void *to);
bool bind_each(struct binder *b, const struct field *f, yaml_node_t *node,
    bind_fn *bind, void *to);

bind_fn bind_bool;     /* bool */
bind_fn bind_duration; /* uint64_t, in picoseconds */
bind_fn bind_enum;     /* an index into f->names */
bind_fn bind_integer;  /* uint32_t or uint64_t */
bind_fn bind_later;    /* accepts a key that someone else reads */
bind_fn bind_mhz;      /* uint32_t, in kilohertz */
bind_fn bind_share;    /* uint32_t, in parts per million */
bind_fn bind_string;   /* char *, allocated */
bind_fn bind_strings;  /* char **, allocated; one value or a list */
bind_fn bind_version;  /* nothing; refuses a format newer than f->max */

#endif
