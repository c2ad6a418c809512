/* The stand-in's seams, as harness/standin/seams.yaml describes them. */
#ifndef SUBJECT_SEAMS_H
#define SUBJECT_SEAMS_H

#include "harness/util/error.h"

#define STANDIN_FOLDER "harness/standin/"

struct seam {
	char *name; /* scope.name, as in the stand-in's SEAM comment */
	char *about;
	char **after;
	char **before;
	char **amid;
	char **unless;	  /* nearby words that rule it out */
	char **only_with; /* nearby words that it needs, if any */
	char *twin;	  /* where a second hunk that fits it goes */
	char **sure_with; /* nearby words that rule the twin out */
	bool continues_if;
};

/* A function or a structure. */
struct scope {
	char *name;
	char *file;
	char **known_by;
	char **fields; /* NULL for a function */
	GPtrArray *seams;
};

struct seam_table {
	GPtrArray *scopes;
	GPtrArray *headers; /* paths, with their braces expanded */
};

const struct seam_table *seam_table(void);
const struct seam *seam_named(const char *name);

#endif
