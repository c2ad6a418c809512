/* Reading a change's context and its hunk's heading. */
#ifndef SUBJECT_SURROUNDINGS_H
#define SUBJECT_SURROUNDINGS_H

#include "harness/subject/diff.h"

/* What the old text around a change says of its place. */
struct surroundings {
	const char *scope; /* the function or structure, if it is named */
	const char *seam;  /* if the hunk's heading names one */
	bool is_certain;   /* and the change is surely inside it */
	bool has_context;
	bool is_named_alone; /* by a heading that no tool would write */
	GPtrArray *above;    /* the nearest statement's words, or NULL */
	GPtrArray *below;
	GPtrArray *gap; /* those of the comments and assertions in between */
	GPtrArray *nearby;
	GPtrArray *with_own; /* those, and the change's own words */
};

struct surroundings look_around(const struct change *c, const char *heading);
void surroundings_clear(struct surroundings *at);
bool is_indented(const GArray *lines);

#define AUTO_SURROUNDINGS \
	__attribute__((cleanup(surroundings_clear))) struct surroundings

#endif
