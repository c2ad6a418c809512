/* An amd64 kernel module, linked into this process. */
#ifndef SUBJECT_MODULE_H
#define SUBJECT_MODULE_H

#include <stdint.h>

#include "harness/util/error.h"

/* Room at the start of the per-CPU set for the kernel's own pmc_sampled. */
#define KERNEL_PCPU_SIZE 64

struct range {
	uintptr_t start;
	size_t size;
};

struct section {
	char *name;
	struct range range; /* empty if it is not loaded */
	bool is_code;
};

/* A place in the code that refers to an import. */
struct reference {
	uintptr_t address;
	const char *name;
	int64_t addend;
};

struct module {
	struct range whole;
	struct range code; /* its sections, then the spare room */
	struct range spare_code;
	struct range data;
	struct range pcpu; /* the template of each CPU's copy */

	GArray *sections;    /* of struct section, by ELF index */
	GHashTable *symbols; /* addresses by name, local ones too */
	GArray *entries;     /* of uintptr_t: code that something points at */
	GArray *references;  /* of struct reference */
	GPtrArray *missing;  /* imports that we lack; using one faults */
};

/* The address of a kernel symbol, or 0. */
typedef uintptr_t resolve_fn(const char *name);

static inline bool
range_has(struct range r, uintptr_t address)
{
	return (address - r.start < r.size);
}

struct module *module_load(
    const GString *image, const char *name, resolve_fn *resolve, GError **err);
void module_protect(const struct module *m);
uintptr_t module_symbol(const struct module *m, const char *name);
bool module_imports(const struct module *m, const char *name);
struct range module_section(const struct module *m, const char *name);
const char *module_missing_at(const struct module *m, uintptr_t address);

#endif
