/* A run's samples as CSV, written by the worker as they are delivered. */
#ifndef REPORT_SAMPLES_H
#define REPORT_SAMPLES_H

#include "harness/rules/rules.h"

/* Returns the observer for the run; samples_finish() follows the run. */
const struct rule *samples_begin(int fd);
void samples_finish(void);

#endif
