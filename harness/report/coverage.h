/* Which of a patch's own lines ran, summed over all workers. */
#ifndef REPORT_COVERAGE_H
#define REPORT_COVERAGE_H

#include "harness/subject/subject.h"

/* Before any worker starts, for a subject of BUILD_COVERAGE. */
bool coverage_begin(const struct subject *s, GError **err);

/* An lcov tracefile; *summary is a line for the report. */
char *coverage_lcov(const struct subject *s, char **summary);

#endif
