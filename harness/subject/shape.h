/* What kind of C a change adds. */
#ifndef SUBJECT_SHAPE_H
#define SUBJECT_SHAPE_H

#include "harness/subject/diff.h"

enum shape {
	DIRECTIVES,
	DEFINITIONS, /* can only stand at file scope, or may as well */
	VARIABLES,   /* globals, locals or fields */
	STATEMENTS,
	ELSE_IF,
	FRAGMENT,
};

/* Slides the change over identical lines, if that makes it whole. */
enum shape slide_to_whole(struct change *c);

#endif
