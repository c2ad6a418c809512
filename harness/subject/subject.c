#include "harness/subject/subject.h"

#include <elf.h>

#include "harness/subject/alias.h"
#include "harness/util/file.h"

#define MAX_FILE (256 * MIB)

/* Helpers for 128-bit and floating-point arithmetic, such as __udivti3. */
static bool
is_compiler_helper(const char *name)
{
	return (g_regex_match_simple(
	    "^__[a-z]+(ti|[sdtx]f)[a-z]*[234]?$", name, G_REGEX_RAW, 0));
}

/* The kernel's linker would refuse the module, used or not. */
static bool
check_links(const struct subject *s, GError **err)
{
	const struct reference *ref;
	g_autofree char *place = nullptr;

	for (unsigned i = 0; i < s->module->missing->len; i++) {
		if (!is_compiler_helper(s->module->missing->pdata[i]))
			continue;
		for (unsigned j = 0; j < s->module->references->len; j++) {
			ref = &g_array_index(
			    s->module->references, struct reference, j);
			if (strcmp(ref->name, s->module->missing->pdata[i]) !=
			    0)
				continue;
			place = subject_locate(
			    s, &(struct trail){ { (uint32_t)ref->address } });
			return (bad_input(err,
			    "%s: this calls %s, a compiler helper for 128-bit "
			    "division or floating point that FreeBSD's kernel "
			    "does not have, so the module would not load",
			    place, ref->name));
		}
	}
	return (true);
}

/* See kernel/inline_lock.c. */
static bool
check_build(const struct subject *s, GError **err)
{
	return (!s->abi.has_inline_locks ||
	    module_imports(s->module, "lockstat_enabled") ||
	    our_failure(err,
		"it takes locks inline, where pmcsim cannot follow them; build "
		"it with options KDTRACE_HOOKS, as GENERIC has, or "
		"INVARIANTS"));
}

static bool
check_is_hwpmc(const struct module *m, GError **err)
{
	if (g_hash_table_size(m->symbols) == 0)
		return (bad_input(err,
		    "its symbols have been stripped; pass hwpmc.ko as it was "
		    "built"));
	if (module_symbol(m, "pmc_process_interrupt") == 0)
		return (bad_input(err,
		    "not hwpmc: it does not define pmc_process_interrupt"));
	return (module_symbol(m, "pmc_md_initialize") != 0 ||
	    bad_input(err, "only a part of hwpmc; pass the whole hwpmc.ko"));
}

static bool
check_sampler(const struct module *m, GError **err)
{
	return ((module_symbol(m, "pmc_sample_start") == 0) ==
		(module_symbol(m, "pmc_sample_stop") == 0) ||
	    bad_input(err,
		"it defines only one of pmc_sample_start() and "
		"pmc_sample_stop(), and a sampler needs both"));
}

static bool
describe(struct subject *s, const GString *image, GError **err)
{
	s->debug = debug_open(s->module, image, s->module_path, err);
	if (s->debug == nullptr || !abi_read(&s->abi, s->debug, err) ||
	    (s->kernel_path == nullptr && !check_build(s, err)))
		return (false);
	s->md = module_symbol(s->module, "md");
	s->sample_start = module_symbol(s->module, "pmc_sample_start");
	s->sample_stop = module_symbol(s->module, "pmc_sample_stop");
	s->moved = g_array_new(FALSE, FALSE, sizeof(struct moved));
	return (true);
}

/* Fill in what its module's symbols and debug information tell. */
bool
subject_describe(struct subject *s, GError **err)
{
	if (check_sampler(s->module, err) && describe(s, nullptr, err))
		return (true);
	g_prefix_error(err, "%s: ", s->path);
	return (false);
}

static struct subject *
link_module(struct subject proto, const GString *image, resolve_fn *resolve,
    GError **err)
{
	g_autofree struct subject *s = g_memdup2(&proto, sizeof(proto));
	const char *name = s->path != nullptr ? s->path :
						"the built-in subject";

	if ((s->module = module_load(image, name, resolve, err)) == nullptr)
		return (nullptr);
	if (!check_is_hwpmc(s->module, err) || !check_sampler(s->module, err) ||
	    !describe(s, image, err)) {
		g_prefix_error(err, "%s: ", name);
		return (nullptr);
	}
	alias_move_shadow(s->module);
	s->code = sites_scan(s->module);
	return (check_links(s, err) ? g_steal_pointer(&s) : nullptr);
}

struct subject *
subject_from_graft(enum subject_kind kind, const char *path,
    const struct graft *g, enum build build, resolve_fn *resolve, GError **err)
{
	struct subject s = { kind, path, .graft = g };
	g_autoptr(GString) image = nullptr;

	s.module_path = compile_graft(
	    g, build, path != nullptr ? path : "the built-in subject", err);
	if (s.module_path == nullptr ||
	    (image = file_read(s.module_path, MAX_FILE, err)) == nullptr)
		return (nullptr);
	return (link_module(s, image, resolve, err));
}

/* A module or a diff, told apart by content; with no path, our own sampler. */
struct subject *
subject_open(
    const char *path, enum build build, resolve_fn *resolve, GError **err)
{
	g_autoptr(GString) data = nullptr;
	struct graft *g = graft_new();

	if (path == nullptr)
		return (graft_builtin(g, nullptr, err) ?
			subject_from_graft(
			    SUBJECT_BUILTIN, nullptr, g, build, resolve, err) :
			nullptr);
	if ((data = file_read(path, MAX_FILE, err)) == nullptr)
		return (nullptr);
	if (g_str_has_prefix(data->str, ELFMAG))
		return (link_module(
		    (struct subject){ SUBJECT_MODULE, path, g_strdup(path) },
		    data, resolve, err));
	if (data->len > MAX_DIFF_SIZE) {
		(void)bad_input(err, "%s: a diff may be %zu MiB at most", path,
		    MAX_DIFF_SIZE / MIB);
		return (nullptr);
	}
	if (!file_check_text(data, path, err) ||
	    !graft_diff(g, data->str, path, err))
		return (nullptr);
	return (subject_from_graft(SUBJECT_DIFF, path, g, build, resolve, err));
}

char *
subject_title(const struct subject *s)
{
	const char *guest = s->is_booted ?
	    ", booted in pmcsim's stand-in guest" :
	    "";

	if (s->kernel_path != nullptr)
		return (g_strdup_printf("%s, booted in QEMU with %s", s->path,
		    strcmp(s->path, s->kernel_path) == 0 ? "its own hwpmc" :
							   s->kernel_path));
	if (s->kind == SUBJECT_MODULE)
		return (
		    g_strdup_printf("%s, a built module%s", s->path, guest));
	return (g_strdup_printf("%s, on pmcsim's stand-in for hwpmc%s",
	    s->path != nullptr ? s->path : "the built-in sampler", guest));
}
