/* The commands, and what they have in common. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "harness/report/report.h"
#include "harness/scenario/play.h"

struct command {
	const char *name;
	const char *operands;
	const char *summary;
	const char *examples;
	/* Returns a status, which *err overrides if it is set. */
	enum status (*main)(
	    const struct command *self, char ***argv, GError **err);
};

extern const struct command command_boot, command_check, command_fuzz,
    command_list, command_merge, command_mutate, command_replay, command_run,
    command_trace;

/* Options that every command that runs a subject takes. */
struct common {
	char *engine;
	char *format;
	char **reports;
	char **baselines;
	char *out;
	char *jobs_text;

	unsigned jobs;
	GHashTable *baseline;
};

/* Arguments are taken as bytes, whatever the locale. */
#define OPTION(name, letter, variable, about, operand) \
	{ name, letter, 0, G_OPTION_ARG_FILENAME, variable, about, operand }
#define OPTIONS(name, variable, about, operand) \
	{ name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, variable, about, operand }

/* options.c; the operands are left in *argv, from index 0. */
bool parse_options(const struct command *c, const GOptionEntry *entries,
    struct common *common, unsigned least, unsigned most, char ***argv,
    GError **err);
bool check_choice(
    const char *option, const char *value, const char *choices, GError **err);
bool option_failed(const char *option, GError **err);

/* select.c; `only' is a list of globs, or NULL. */
GPtrArray *profiles_choose(char *const *names, GError **err);
GPtrArray *profiles_for_search(char *const *names, GError **err);
bool plans_add(GPtrArray *plans, const struct scenario *s,
    const GPtrArray *profiles, char *const *only, GError **err);

struct selection {
	char **only;
	char **folders;
	char **profiles;
};

#define SELECTION_OPTIONS(s)                                                   \
	OPTIONS("only", &(s)->only,                                            \
	    "Only scenarios whose name, or name@profile, matches", "GLOB"),    \
	    OPTIONS("scenarios", &(s)->folders, "Add this folder's scenarios", \
		"DIR"),                                                        \
	    OPTIONS("profile", &(s)->profiles,                                 \
		"Only this profile: a name, or a YAML file", "NAME")

GPtrArray *plans_choose(const struct selection *o, GError **err);

/* gate.c */
struct gate {
	const struct common *options;
	struct report *report;
	GPtrArray *plans; /* one for each of the report's results */
	int samples_fd;	  /* for CSV, or -1 */
	bool is_patient;
	const char *case_path; /* if the one plan came from a case */
	bool is_search;	       /* each plan is there for its saved finding */

	/* For a mutant: what this shows too is known, and no case is saved. */
	const struct subject *original;

	/* For a guest: its play_run(), and why it cannot play a plan, if so. */
	void (*play)(const struct play *p);
	const char *(*objection)(const struct plan *plan);
};

struct subject *gate_open_subject(
    const char *path, enum build build, GError **err);
bool gate_run(struct gate *g, GError **err);
enum status gate_report(const struct gate *g, FILE *out, GError **err);

/* race.c */
void race_conclude(
    const struct gate *g, const struct plan *plan, struct result *result);
void search_conclude(struct report *r);
bool result_shows(const struct result *result, const char *fault);

/* gdb.c */
bool gdb_replay(const struct subject *s, const struct plan *plan, GError **err);

#endif
