/* The code under test: always a module, whatever the user named. */
#ifndef SUBJECT_SUBJECT_H
#define SUBJECT_SUBJECT_H

#include "harness/subject/abi.h"
#include "harness/subject/compile.h"
#include "harness/subject/sites.h"

#define TRAIL_DEPTH 6

enum subject_kind {
	SUBJECT_BUILTIN,
	SUBJECT_DIFF,
	SUBJECT_MODULE,
	SUBJECT_STANDIN, /* with no patch at all */
};

/* Return addresses within a module, innermost first; the rest are 0. */
struct trail {
	uint32_t pc[TRAIL_DEPTH];
};

struct subject {
	enum subject_kind kind;
	const char *path; /* as the user gave it, or NULL */
	char *module_path;
	const struct graft *graft; /* NULL for a built module */

	struct module *module;
	struct debug *debug;
	struct abi abi;
	GArray *code;  /* of struct instruction */
	GArray *moved; /* the engine's: struct moved, in order of `to' */

	uintptr_t sample_start; /* both 0 if it has no in-kernel sampler */
	uintptr_t sample_stop;
	uintptr_t md; /* hwpmc's pointer to its classes */

	bool is_booted;
	const char *kernel_path; /* or NULL, for the stand-in guest */
};

/* An instruction that the engine runs from a copy. */
struct moved {
	uint32_t to;
	uint32_t from;
};

struct subject *subject_open(
    const char *path, enum build build, resolve_fn *resolve, GError **err);
struct subject *subject_from_graft(enum subject_kind kind, const char *path,
    const struct graft *g, enum build build, resolve_fn *resolve, GError **err);
bool subject_describe(struct subject *s, GError **err);
char *subject_title(const struct subject *s);

/* source.c */
const char *subject_patch_file(const struct subject *s, const char *file);
char *subject_locate(const struct subject *s, const struct trail *trail);

#endif
