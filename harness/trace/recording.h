/*
 * A recording: the trace in another tool's file, and what else the file says.
 *
 * Busy MHz is the clock while a CPU runs.  Average MHz is cycles over wall
 * time: busy MHz times the busy share.  A trace holds the first and the share.
 */
#ifndef TRACE_RECORDING_H
#define TRACE_RECORDING_H

#include <jansson.h>

#include "harness/trace/source.h"
#include "harness/trace/trace.h"

/* What the user supplies, for a file that lacks it; 0 if not given. */
struct hints {
	uint64_t interval_ps;
	uint32_t tsc_khz;
	uint32_t busy_khz;
	uint32_t busy_ppm;
	uint32_t cpus;
	uint64_t duration_ps; /* of the run, which one untimed table can fill */
};

struct extent {
	bool is_known;
	uint32_t min;
	uint32_t max;
};

typedef struct recording {
	const char *format;
	struct hints hints;
	struct trace *trace;
	const char *name; /* of the file, for messages */

	/* Each is 0 where the file does not say. */
	uint32_t cpus;
	uint32_t tsc_khz;
	uint64_t duration_ps;

	struct extent busy_khz, average_khz, busy_ppm;
	json_t *details;  /* counts particular to the format */
	GPtrArray *notes; /* what had to be assumed */

	/* Why it cannot be replayed; ends with the options that would help. */
	char *missing;
	bool is_log; /* of samples, and so of use with no replay */

	/* Which of the hints a reader had a use for. */
	bool took_interval, took_busy_khz, took_busy;

	double tsc_sum_khz;
	uint64_t tsc_readings;
} recording;

/* formats.c */
struct recording *recording_read(
    struct source *in, const struct hints *hints, GError **err);
struct recording *recording_load(
    const char *path, const struct hints *hints, GError **err);

/* summary.c */
void recording_write_json(const struct recording *r, FILE *out);
void recording_write_text(const struct recording *r, FILE *out);

/* recording.c */
struct recording *recording_new(const char *format, const struct hints *hints);
void recording_free(struct recording *r);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recording, recording_free)

/* For the readers. */
bool recording_add(struct recording *r, int cpu, uint64_t at_ps, uint64_t khz,
    uint64_t busy_ppm, GError **err);
bool recording_add_average(
    struct recording *r, int cpu, uint64_t at_ps, uint64_t khz, GError **err);
bool recording_reach(struct recording *r, uint64_t ns, GError **err);
bool recording_has_cpu(struct recording *r, uint64_t cpu, GError **err);
bool recording_saw_tsc(struct recording *r, uint64_t khz, GError **err);
void recording_count(struct recording *r, const char *what, uint64_t count);
[[gnu::format(printf, 2, 3)]]
void recording_note(struct recording *r, const char *format, ...);
[[gnu::format(printf, 2, 3)]]
void recording_lacks(struct recording *r, const char *format, ...);
void recording_lacks_reference(struct recording *r, const char *why);
void recording_finish(struct recording *r);

static inline void
extent_add(struct extent *e, uint32_t value)
{
	e->min = e->is_known ? MIN(e->min, value) : value;
	e->max = MAX(e->max, value);
	e->is_known = true;
}

#endif
