/* Exit statuses, and errors that carry the status they lead to. */
#ifndef UTIL_ERROR_H
#define UTIL_ERROR_H

#include <glib.h>

enum status {
	STATUS_PASS = 0,
	STATUS_FINDING = 1,
	STATUS_INPUT = 2,
	STATUS_INTERNAL = 3,
};

#define PMCSIM_ERROR g_quark_from_static_string("pmcsim")

/* Both evaluate to false, for `return (bad_input(err, ...));'. */
#define bad_input(err, ...) \
	(g_set_error(err, PMCSIM_ERROR, STATUS_INPUT, __VA_ARGS__), false)
#define our_failure(err, ...) \
	(g_set_error(err, PMCSIM_ERROR, STATUS_INTERNAL, __VA_ARGS__), false)

#define nitems(array) (sizeof(array) / sizeof((array)[0]))

#endif
