/* What the writers of reports have in common. */
#ifndef REPORT_WRITER_H
#define REPORT_WRITER_H

#include "harness/report/report.h"

/* One file each. */
void report_write_tap(const struct report *r, FILE *out);
void report_write_junit(const struct report *r, FILE *out);
void report_write_sarif(const struct report *r, FILE *out);
void report_write_markdown(const struct report *r, FILE *out);
void report_write_html(const struct report *r, FILE *out);

/* colour.c */
void put_coloured_line(FILE *out, const char *line);

/* escape.c */
char *printable(const char *text);
[[gnu::format(printf, 2, 3)]]
void markup(FILE *out, const char *format, ...);

/* fault.c: findings that an author would mend with one edit. */
struct fault {
	unsigned number; /* from 1 */
	const struct reported *first;
	GPtrArray *all; /* of struct reported */
};

#define FAULT(faults, i) ((struct fault *)(faults)->pdata[i])

GPtrArray *report_faults(const struct report *r);
unsigned faults_count_new(const GPtrArray *faults);
char *fault_extent(const struct fault *f);
unsigned rule_index(const char *name);

/* describe.c */
struct detail {
	const char *label;
	char *text;
};

#define DETAIL(details, i) (&g_array_index(details, struct detail, i))
#define MOMENT(result, i) \
	(&g_array_index((result)->interleaving, struct moment, i))

GArray *finding_details(const struct report *r, const struct reported *f);
char *moment_describe(const struct moment *m);
unsigned result_moments(const struct result *result);
char *result_name(const struct result *result);
char *report_verdict(const struct report *r, const GPtrArray *faults);
char *report_tally(const struct report *r);

/* listing.c: the text that a finding's location points into. */
enum listed_kind {
	LISTED_CODE, /* a source file's line, or a diff's context */
	LISTED_ADDED,
	LISTED_REMOVED,
	LISTED_FILE,
	LISTED_HUNK,
	LISTED_PROSE,
};

struct listed {
	const char *text;
	enum listed_kind kind;
	const char *patched_file; /* where an added line goes, if known */
	unsigned patched_line;
};

#define LISTED(listing, number) \
	(&g_array_index(listing, struct listed, (number) - 1))

GArray *listing_of(const struct subject *s, const char *file);
char *location_file(const char *location, unsigned *line);

#endif
