#include "harness/subject/abi.h"

#include <stddef.h>

struct entry {
	const char *path;
	size_t offset;
	bool is_required;
};

#define WHOLE(structure) { #structure, offsetof(struct abi, structure), true },
#define MEMBER(structure, member) \
	{ #structure "." #member, offsetof(struct abi, member), true },
#define OTHER(name, path, is_required) \
	{ path, offsetof(struct abi, name), is_required },

static const struct entry driver[] = { ABI_DRIVER(WHOLE, MEMBER)
	    ABI_OTHERS(OTHER) };
static const struct entry sampler[] = { ABI_SAMPLER(WHOLE, MEMBER) };

/* Returns the first required one that is missing, or NULL. */
static const char *
read_entries(struct abi *abi, const struct debug *d,
    const struct entry *entries, size_t count)
{
	struct layout *layout;

	for (const struct entry *e = entries; e < entries + count; e++) {
		layout = (struct layout *)(void *)((char *)abi + e->offset);
		*layout = debug_layout(d, e->path);
		if (layout->size == 0 && e->is_required)
			return (e->path);
	}
	return (NULL);
}

bool
abi_read(struct abi *abi, const struct debug *d, bool has_sampler, GError **err)
{
	const char *missing;

	if ((missing = read_entries(abi, d, driver, nitems(driver))) != NULL)
		return (bad_input(err,
		    "its debug information lacks struct %s; is it hwpmc, "
		    "built with -g?",
		    missing));
	if (has_sampler &&
	    (missing = read_entries(abi, d, sampler, nitems(sampler))) != NULL)
		return (bad_input(err,
		    "it has pmc_sample_start() but no struct %s, which that "
		    "interface calls for",
		    missing));
	return (true);
}
