/* Recordings from strings, and what comes of them as strings. */
#ifndef TESTS_TRACE_TEXT_H
#define TESTS_TRACE_TEXT_H

#include "harness/trace/recording.h"
#include "tests/unit/unit.h"

/* `want' is the rows as "time,cpu,mhz,busy ...", or a pattern for a message. */
struct reading {
	const char *text;
	const char *want;
	struct hints hints;
};

struct recording *read_text(
    const char *text, size_t size, const struct hints *hints, GError **err);
char *csv_of(const struct trace *t, uint64_t end_ps);
void expect_rows(const struct reading *r);
void expect_message(const struct reading *r);

#endif
