/* A pmclog in another form, with all of its samples or some. */
#ifndef TRACE_CONVERT_H
#define TRACE_CONVERT_H

#include "harness/trace/pmclog.h"

#define CONVERT_FORMATS "jsonl|folded|pmclog"

struct conversion {
	const char *format; /* one of CONVERT_FORMATS */

	/* Patterns, of which a sample's name must match one; NULL for any. */
	char **processes;
	char **threads;

	GPtrArray *notes; /* receives strings to be freed */
};

bool convert_log(
    const struct conversion *c, struct source *in, FILE *out, GError **err);

/* pmclog_json.c; the names are JSON, or NULL. */
char *json_quote(const char *text, size_t size);
void pmclog_write_json(const struct pmclog_record *r, const char *process,
    const char *thread, FILE *out);

#endif
