/* A file or a pipe, read once from start to end through a fixed window. */
#ifndef TRACE_SOURCE_H
#define TRACE_SOURCE_H

#include <stdint.h>
#include <stdio.h>

#include "harness/util/error.h"

/* The longest line, and how far ahead a reader can look. */
#define SOURCE_WINDOW ((size_t)1 << 20)

struct source {
	const char *name;
	FILE *file;
	char *window;
	char *next; /* the bytes not yet taken, with a NUL after them */
	char *end;
	uint64_t taken; /* before the window */
	uint64_t line;
	bool at_end;
	bool after_cr;
	bool was_cut; /* the last line had no end */
};

bool source_open(struct source *s, const char *path, GError **err);
bool source_begin(struct source *s, const char *name, FILE *file, GError **err);
void source_close(struct source *s);
bool source_refill(struct source *s, GError **err);
char *source_line(struct source *s, GError **err);

static inline size_t
source_left(const struct source *s)
{
	return ((size_t)(s->end - s->next));
}

static inline uint64_t
source_offset(const struct source *s)
{
	return (s->taken + (uint64_t)(s->next - s->window));
}

#endif
