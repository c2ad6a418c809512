#include "harness/subject/abi.h"

#include <stddef.h>

#include "harness/kernel/freebsd.h"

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
#define PATH(name, path) OTHER(name, path, true)

static const struct entry processes[] = { ABI_PROCESSES(WHOLE, MEMBER, PATH) };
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
	return (nullptr);
}

/*
 * The numbers in freebsd.h are part of the system call's interface.  A tree
 * that has changed one all the same would be misjudged, so it is refused.
 */
static bool
check_constants(const struct debug *d, GError **err)
{
#define CONSTANT(name, value) { #name, value },
	static const struct {
		const char *name;
		uint64_t value;
	} ours[] = { PMC_CONSTANTS(CONSTANT) };
	uint64_t theirs;

	for (size_t i = 0; i < nitems(ours); i++)
		if (debug_enumerator(d, ours[i].name, &theirs) &&
		    theirs != ours[i].value)
			return (our_failure(err,
			    "its %s is %ju, and pmcsim knows only the system "
			    "call in which it is %ju",
			    ours[i].name, (uintmax_t)theirs,
			    (uintmax_t)ours[i].value));
	return (true);
}

/* MODULE_VERSION(pmc, PMC_VERSION) leaves it in a struct mod_version. */
static uint32_t
version_of(const struct module *m)
{
	uintptr_t record = module_symbol(m, "_pmc_version");

	return (record != 0 ? *(const uint32_t *)record : PMC_VERSION);
}

/*
 * The debug information omits struct apic_ops, but the first member that hwpmc
 * uses is enable_pmc.  A relative reference falls four bytes short of its own.
 */
static uint32_t
first_apic_op(const struct module *m)
{
	const struct reference *r =
	    (struct reference *)(void *)m->references->data;
	uint64_t first = UINT64_MAX;

	for (unsigned i = 0; i < m->references->len; i++)
		if (strcmp(r[i].name, "apic_ops") == 0)
			first = MIN(first, (uint64_t)r[i].addend + 4);
	return (first == UINT64_MAX ? 0 : (uint32_t)(first / sizeof(void *)));
}

bool
abi_read(struct abi *abi, const struct debug *d, GError **err)
{
	const struct module *m = d->module;
	const char *missing;

	abi->version = version_of(m);
	abi->enable_pmc = first_apic_op(m);
	abi->has_sampler = module_symbol(m, "pmc_sample_start") != 0;
	abi->has_processes = module_symbol(m, "pmclog_configure_log") != 0;
	abi->has_inline_locks = module_imports(m, "_sx_xlock_hard");
	abi->registers_nmi = module_imports(m, "nmi_register_handler");
	abi->has_kva_layout = !abi->has_processes ||
	    module_imports(m, "kva_layout");
	missing = read_entries(abi, d, driver, nitems(driver));
	if (missing == nullptr && abi->has_processes)
		missing = read_entries(abi, d, processes, nitems(processes));
	if (missing != nullptr)
		return (bad_input(err,
		    "its debug information lacks struct %s; is it hwpmc, "
		    "built with -g?",
		    missing));
	if (abi->has_sampler &&
	    (missing = read_entries(abi, d, sampler, nitems(sampler))) !=
		nullptr)
		return (bad_input(err,
		    "it has pmc_sample_start() but no struct %s, which that "
		    "interface calls for",
		    missing));
	return (check_constants(d, err));
}
