/* Turning a graft into a kernel module, through a cache. */
#ifndef SUBJECT_COMPILE_H
#define SUBJECT_COMPILE_H

#include "harness/subject/graft.h"

enum build {
	BUILD_CHECKED,	/* optimised, with a call before each memory access */
	BUILD_COVERAGE, /* unoptimised, with a call in each block as well */
	BUILD_PLAIN,	/* the same two with no calls added, for an emulator */
	BUILD_PLAIN_COVERAGE,
};

/* The module's path.  Compile errors call the user's diff by diff_name. */
char *compile_graft(const struct graft *g, enum build build,
    const char *diff_name, GError **err);

#endif
