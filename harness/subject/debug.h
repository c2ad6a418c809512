/* A module's DWARF: the layout of its structures, and its source lines. */
#ifndef SUBJECT_DEBUG_H
#define SUBJECT_DEBUG_H

#include <elfutils/libdwfl.h>

#include "harness/subject/module.h"

#define MAX_INLINED 8

struct debug {
	const struct module *module;
	Dwfl *session;
	Dwfl_Module *file;
	GArray *units;		 /* of Dwarf_Die */
	GHashTable *structures;	 /* Dwarf_Die * by tag */
	GHashTable *enumerators; /* values by name */
	Dwarf_Addr bias;
};

/* Of a member, or of a whole structure.  A size of 0 means there is none. */
struct layout {
	uint32_t offset;
	uint32_t size;
};

struct source_line {
	const char *file;
	unsigned number;
};

typedef void line_row_fn(uintptr_t address, struct source_line line, void *arg);

/* `image' is what was read from `path', which may have been a pipe; or NULL. */
struct debug *debug_open(const struct module *m, const GString *image,
    const char *path, GError **err);
struct layout debug_layout(const struct debug *d, const char *path);
bool debug_enumerator(const struct debug *d, const char *name, uint64_t *value);
int debug_locate(
    const struct debug *d, uintptr_t pc, struct source_line lines[MAX_INLINED]);
void debug_each_row(const struct debug *d, line_row_fn *visit, void *arg);

/* debug_file.c */
bool debug_file_open(
    struct debug *d, const GString *image, const char *path, GError **err);

#endif
