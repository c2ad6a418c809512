/* CPU profiles: the machine model's settings, read from YAML. */
#ifndef SCENARIO_PROFILE_H
#define SCENARIO_PROFILE_H

#include "harness/util/yaml.h"
#include "sim/profile.h"

struct profile {
	char *name; /* a built-in one's name, or the absolute path of a file */
	char *about;
	char *pmu; /* libpfm4's name for it, or NULL */
	char **tags;
	struct sim_profile machine;
};

const GPtrArray *profile_builtins(void);
const struct profile *profile_find(const char *name, GError **err);
uint32_t profile_counter_width(const struct sim_profile *p);

/* Lays a mapping of settings over a struct sim_profile. */
bind_fn bind_machine;

#endif
