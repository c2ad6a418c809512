/* A run's samples, written by the worker as they are delivered. */
#ifndef REPORT_SAMPLES_H
#define REPORT_SAMPLES_H

#include "harness/rules/ledger.h"

#define SAMPLE_FORMATS "csv|jsonl|folded|pmclog"

/* Enough for one sample in any format, with the deepest chain. */
#define SAMPLES_ROOM 32768

struct record;

struct sample_format {
	const char *name;
	const char *suffixes[3];
	void (*begin)(void); /* before the machine has threads; or NULL */
	observer_fn *on_delivered;
	void (*end)(void); /* or NULL */

	/* For a userland PMC's samples, as hwpmc logs them; or NULL. */
	void (*begin_logged)(void);
	void (*on_logged)(const struct record *r);
};

extern const struct sample_format samples_csv, samples_folded, samples_jsonl,
    samples_pmclog;

/* In the parent; both return NULL if there is no such format. */
const struct sample_format *samples_named(const char *name);
const struct sample_format *samples_for_path(const char *path);
void samples_choose(const struct sample_format *format, bool logged);

/* Returns the observer for the run; samples_finish() follows the run. */
const struct rule *samples_begin(int fd);
void samples_finish(void);

/* For the formats: write up to SAMPLES_ROOM bytes there, then say how far. */
extern char *samples_at;
void samples_wrote(char *end);
struct text workload_name(unsigned cpu);

/* Only so many frames are known to be readable. */
static inline size_t
sample_frames(const struct sample *s)
{
	return (MIN(s->nframes, facts.chain_depth));
}

#endif
