/* What a command found, and the forms in which it can say so. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include <stdio.h>

#include "harness/rules/rules.h"

#define PMCSIM_VERSION "0.1.0"
#define REPORT_VERSION 1

enum known {
	NOT_KNOWN,
	KNOWN_TO_BASELINE,
	KNOWN_TO_STOCK, /* the unpatched stand-in fails the same way */
};

struct reported {
	const struct result *result;
	char *rule;
	char *kind;
	char *message;
	char *events;
	char *location;
	unsigned cpu;
	unsigned repeats;
	uint64_t time_ps;
	enum known known;
};

/* One line of a race's interleaving. */
struct moment {
	uint64_t time_ps;
	unsigned cpu;
	char *what;
	char *location; /* may be empty */
	bool is_failure;
	char *source; /* the line's text, or NULL */
};

/* One scenario on one profile, or one race. */
struct result {
	const char *scenario;
	const char *profile;
	const char *skipped; /* why, if it was */
	char *failure;	     /* why pmcsim could not finish it, if so */
	char *case_path;
	GPtrArray *findings; /* of struct reported */

	/* Only for a race. */
	enum fit fit;
	const char *vendor;
	char **needs;	      /* kinds of operation and injected failure */
	GArray *interleaving; /* of struct moment */
};

/* What tells the parts of one race search from those of another. */
struct search_label {
	char *settings; /* NULL if there was no search */
	unsigned shard; /* from 1 */
	unsigned shards;
	double seconds;
	bool was_interrupted;
};

struct report {
	const char *command;
	const struct subject *subject;
	GPtrArray *results; /* those of one scenario together */
	GPtrArray *notes;
	uint64_t runs;
	uint64_t samples;
	int refusal; /* as in the last outcome */
	struct search_label search;

	/* For a page; either may be NULL. */
	const char *coverage; /* an lcov tracefile */
	const struct timeline *timeline;
};

struct totals {
	unsigned passed, failed, skipped, unfinished, known;
};

struct report *report_new(const char *command, const struct subject *s);
struct result *report_add(
    struct report *r, const char *scenario, const char *profile);
void report_outcome(
    struct report *r, struct result *result, const struct outcome *o);
bool result_has_new(const struct result *result);
struct totals report_totals(const struct report *r);
enum status report_status(const struct report *r);
char *replay_command(const struct report *r, const struct result *result);

#define REPORT_FORMATS_HELP \
	"text (default), json, tap, junit, sarif or markdown"
#define REPORT_EXTENSIONS ".html .json .sarif .xml .tap .md .txt"

/* format.c; the names are joined by "|", and NULL stands for the first. */
extern const char report_formats[];
void report_write(const struct report *r, const char *format, FILE *out);
bool report_check_files(char *const *paths, GError **err);
bool report_wants_page(char *const *paths);
bool report_write_files(
    const struct report *r, char *const *paths, GError **err);

/* One file each. */
void report_write_text(const struct report *r, FILE *out);
void report_write_json(const struct report *r, FILE *out);

/* columns.c */
void interleaving_write(const GArray *moments, FILE *out);

/* merge.c */
struct report *reports_merge(char *const *paths, GError **err);

/* baseline.c */
GHashTable *baseline_read(char *const *paths, GError **err);
void baseline_apply(GHashTable *baseline, struct report *r);

#define RESULT(r, i) ((struct result *)(r)->results->pdata[i])
#define REPORTED(result, i) ((struct reported *)(result)->findings->pdata[i])

#endif
