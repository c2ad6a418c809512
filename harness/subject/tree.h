/* The source tree of the stand-in with a graft in it. */
#ifndef SUBJECT_TREE_H
#define SUBJECT_TREE_H

#include "harness/subject/graft.h"

/*
 * Grafted lines reach the compiler under this mark and their file's name.  The
 * user's diff goes by USER_DIFF, so that its name is no part of the content.
 */
#define PATCH_MARK "@"
#define USER_DIFF "diff"

struct tree {
	GTree *files;	    /* text by relative path */
	GPtrArray *sources; /* the paths to compile */
};

struct tree tree_build(const struct graft *g);
void tree_clear(struct tree *t);

#endif
