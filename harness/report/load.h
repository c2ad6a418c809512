/* Reading a JSON report back. */
#ifndef REPORT_LOAD_H
#define REPORT_LOAD_H

#include <jansson.h>

#include "harness/report/report.h"

json_t *report_load(const char *path, GError **err);
char **needs_from_json(json_t *list);
bool needs_include(char *const *all, char *const *some);

#endif
