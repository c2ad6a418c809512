/* A hwpmc.ko for FreeBSD to link.  Say now what its linker would say later. */
#include "harness/engine/qemu/qemu.h"
#include "harness/util/file.h"

/* A struct mod_depend: the least, the preferred and the greatest version. */
#define KERNEL_DEPENDENCY "_pmc_depend_on_kernel"

static bool
check_version(const struct binary *b, const struct binary *kernel, GError **err)
{
	int32_t wanted[3], version;

	return (!binary_value(b, KERNEL_DEPENDENCY, wanted, sizeof(wanted)) ||
	    !binary_value(kernel, "osreldate", &version, sizeof(version)) ||
	    (version >= wanted[0] && version <= wanted[2]) ||
	    bad_input(err,
		"%s was built for FreeBSD %d, and %s is %d; build both from "
		"one "
		"tree",
		b->name, wanted[1], kernel->name, version));
}

static bool
check_imports(const struct binary *b, const struct binary *kernel, GError **err)
{
	const char *name;

	for (size_t i = 1; i < b->nsymbols; i++) {
		name = binary_name_of(b, &b->symbols[i]);
		if (b->symbols[i].st_shndx == SHN_UNDEF &&
		    GELF_ST_BIND(b->symbols[i].st_info) != STB_WEAK &&
		    !is_set_bound(name) && binary_find(kernel, name) == nullptr)
			return (bad_input(err,
			    "%s uses %s, which %s lacks; build both from one "
			    "tree, with the same options",
			    b->name, name, kernel->name));
	}
	return (true);
}

static bool
check_fit(
    const struct guest *g, const char *path, const GString *data, GError **err)
{
	const struct binary *b;

	if (!g_str_has_prefix(data->str, ELFMAG))
		return (bad_input(err,
		    "%s: --kernel goes with a built hwpmc.ko, not with a diff",
		    path));
	if (g->has_hwpmc)
		return (bad_input(err,
		    "%s has hwpmc compiled in, so it cannot load %s; leave "
		    "that out",
		    g->kernel->name, path));
	return ((b = binary_open(path, data->str, data->len, err)) != nullptr &&
	    (binary_find(b, SYSCALL_DATA) != nullptr ||
		bad_input(err,
		    "%s: not FreeBSD's hwpmc: it has no " SYSCALL_DATA,
		    path)) &&
	    check_version(b, g->kernel, err) &&
	    check_imports(b, g->kernel, err));
}

/* Our copy is only read, for its layouts, lines and privileged instructions. */
struct subject *
loadable_subject(const struct guest *g, const char *path, GError **err)
{
	const GString *data = file_read(path, MAX_BINARY, err);
	struct subject *s = g_new(struct subject, 1);

	*s = (struct subject){ SUBJECT_MODULE, path, g_strdup(path),
		.kernel_path = g->kernel->name };
	if (data == nullptr || !check_fit(g, path, data, err) ||
	    (s->module = module_load(data, path, kernel_resolve, err)) ==
		nullptr ||
	    !subject_describe(s, err))
		return (nullptr);
	s->code = sites_scan(s->module);
	return (s);
}
