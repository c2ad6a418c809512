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
	bool is_menu; /* its thread only lists steps to choose from */

	/* Only from a case. */
	char **findings; /* "rule (kind)" */
	char *engine;
};

struct variant {
	const struct scenario *scenario;
	char *name; /* the scenario's, then /value for each variable */
	GHashTable *variables;
};

struct scenario *scenario_parse(
    const char *name, const char *path, const char *text, GError **err);
struct scenario *scenario_read(const char *path, GError **err);
bool scenario_has_threads(const struct scenario *s);
bool scenario_fits(const struct scenario *s, const struct profile *p);

/* The built-in scenarios and those of these folders, in order of name. */
GPtrArray *scenarios_load(char *const *folders, GError **err);

#endif
