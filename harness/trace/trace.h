/* A trace: each CPU's frequency and busy share over time. */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

#include <stdio.h>

#include "harness/util/error.h"
#include "sim/sim.h"

#define ALL_CPUS (-1)
#define TRACE_MAX_POINTS 100000000U

/* Past this many points, a row that changes nothing is not kept. */
#define TRACE_SMALL 100000U

struct track {
	GArray *points;	  /* of struct sim_point, in order; NULL if none */
	uint64_t last_ps; /* of the last row, kept or not */
};

struct trace {
	struct track common;
	struct track *own; /* one for each of `cpus' */

	uint32_t cpus; /* one more than the highest CPU named, or 0 */
	uint32_t points;
	uint64_t rows;
	uint64_t last_ps;

	/* The last row of each kind that was not kept. */
	uint64_t common_dropped_ps;
	uint64_t own_dropped_ps;
	uint64_t own_last_ps;
};

struct trace *trace_new(void);
void trace_free(struct trace *t);
bool trace_add(struct trace *t, int cpu, struct sim_point point, GError **err);
void trace_start_at(struct trace *t, uint64_t start_ps);
const struct sim_point *trace_latest(const struct trace *t, int cpu);
struct sim_script trace_script(const struct trace *t, int cpu);

/* load.c */
const struct trace *trace_load(const char *path, GError **err);
void trace_remember(const char *path, const struct trace *t);

/* export.c */
void trace_write_csv(const struct trace *t, uint64_t end_ps, FILE *out);
uint64_t trace_hash(const struct trace *t);

#endif
