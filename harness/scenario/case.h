/* A case file: all that it takes to play one run again, but the subject. */
#ifndef SCENARIO_CASE_H
#define SCENARIO_CASE_H

#include "harness/scenario/plan.h"

#define MAX_CASE_SIZE (4 * MAX_SCENARIO_SIZE)

struct saved_case {
	char *name; /* the variant's */
	char *profile;
	char *folder;	 /* for the scenario's trace file */
	char **findings; /* "rule (kind)" */
	char *engine;	 /* unless it is the native one */
	char *text;	 /* the scenario */
};

char *case_format(const struct plan *plan, char *const *findings);
char *case_file_name(const struct plan *plan);
struct plan *case_read(const char *path, GError **err);
struct scenario *case_as_scenario(
    const char *name, const char *path, const char *text, GError **err);
char *case_dump(yaml_document_t *d);

#endif
