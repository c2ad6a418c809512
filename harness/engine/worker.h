/* Running jobs in worker processes, so that a subject can harm only its own. */
#ifndef ENGINE_WORKER_H
#define ENGINE_WORKER_H

#include "harness/util/error.h"

struct work {
	unsigned count;
	unsigned at_once;
	void *arg;

	/* In a new process, which writes its answer to fd. */
	void (*run)(unsigned index, int fd, void *arg);

	/* In the parent, in any order.  `death' is NULL after a clean exit. */
	void (*done)(unsigned index, const GString *answer, const char *death,
	    void *arg);

	/* Optional: whether to leave this job and the rest undone. */
	bool (*is_over)(unsigned index, void *arg);
};

bool work_run(const struct work *w, GError **err);
bool write_all(int fd, const void *data, size_t size);

#endif
