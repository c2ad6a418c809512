/* Folded stacks, which flame graph tools read: "process;outer;inner count". */
#ifndef TRACE_FOLDED_H
#define TRACE_FOLDED_H

#include <glib.h>

struct folded;

struct folded *folded_new(void);
void folded_free(struct folded *f);

/* The chain has 64-bit addresses, innermost first, and need not be aligned. */
void folded_add(
    struct folded *f, const char *process, const void *chain, size_t frames);

/* Sorted, with their ends. */
GPtrArray *folded_lines(const struct folded *f);

#endif
