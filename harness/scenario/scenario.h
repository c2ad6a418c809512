/* Scenario files, and the variants that `each' makes of them. */
#ifndef SCENARIO_SCENARIO_H
#define SCENARIO_SCENARIO_H

#include "harness/scenario/profile.h"

#define SCENARIO_VERSION 1
#define MAX_SCENARIO_SIZE MIB

struct scenario {
	char *name;
	char *about;
	char *text;
	char *folder; /* where its trace file is looked for */
	struct yaml_file *file;
	char **profiles; /* names; or NULL, for all that have the tags */
	char **needs;	 /* tags */
	GPtrArray *variants;
};

struct variant {
	const struct scenario *scenario;
	char *name; /* the scenario's, then /value for each variable */
	GHashTable *variables;
};

struct scenario *scenario_parse(
    const char *name, const char *path, const char *text, GError **err);
bool scenario_fits(const struct scenario *s, const struct profile *p);

/* The built-in scenarios and those of these folders, in order of name. */
GPtrArray *scenarios_load(char *const *folders, GError **err);

#endif
