/* A patch's added code, sorted into the places where it will be compiled. */
#ifndef SUBJECT_GRAFT_H
#define SUBJECT_GRAFT_H

#include "harness/subject/diff.h"
#include "harness/subject/path.h"

#define MAX_DIFF_SIZE (16 * MIB)

struct block {
	const char *path; /* within FreeBSD's tree */
	const char *seam; /* NULL for a new file */
	GArray *lines;
};

struct graft {
	GArray *blocks;	  /* of struct block, in the patch's order */
	GPtrArray *notes; /* on what the patch has and we do not compile */
	const char *diff; /* the user's, or NULL */
	bool uses_builtin;
};

#define BLOCK(graft, i) (&g_array_index((graft)->blocks, struct block, i))

struct graft *graft_new(void);
bool graft_builtin(struct graft *g, const GArray *edits, GError **err);
bool graft_diff(
    struct graft *g, const char *text, const char *name, GError **err);

#endif
