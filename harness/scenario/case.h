/* A case file: all that it takes to play one run again, but the subject. */
#ifndef SCENARIO_CASE_H
#define SCENARIO_CASE_H

#include "harness/scenario/plan.h"

struct saved_case {
	char *name; /* the variant's */
	char *profile;
	char *folder;	 /* for the scenario's trace file */
	char **findings; /* "rule (kind)" */
	char *text;	 /* the scenario */
};

char *case_format(const struct plan *plan, char *const *findings);
char *case_file_name(const struct plan *plan);
struct plan *case_read(const char *path, char ***findings, GError **err);

#endif
