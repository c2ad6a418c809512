/* The options with which `run' and `trace' supply what a recording lacks. */
#ifndef CLI_HINTS_H
#define CLI_HINTS_H

#include "harness/cli/cli.h"
#include "harness/trace/recording.h"

struct hint_options {
	char *cpus, *tsc_mhz, *interval, *busy_mhz, *busy;
};

/* Each command has its own words for --cpus and --tsc-mhz. */
#define HINT_OPTIONS(o)                                             \
	OPTION("interval", 0, &(o).interval,                        \
	    "A recording's interval, if it has no times", "TIME"),  \
	    OPTION("busy-mhz", 0, &(o).busy_mhz,                    \
		"Its clock, if it has none or only averages", "N"), \
	    OPTION("busy", 0, &(o).busy,                            \
		"Or the busy share behind its averages", "SHARE")

bool hints_parse(const struct hint_options *o, struct hints *h, GError **err);
bool parse_time(
    const char *option, const char *text, uint64_t *ps, GError **err);

#endif
