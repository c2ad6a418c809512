#include "harness/scenario/profile.h"

#include <string.h>

#include "harness/util/file.h"
#include "sim/sim.h"

#define PROFILE_VERSION 1
#define FOLDER "fixtures/profiles/"
#define AMD_WIDTH 48

#define SETTING(member, key, bind) FIELD(struct sim_profile, member, key, bind)
#define NAMED(member, bind) SETTING(member, #member, bind)
#define CPUID(member) SETTING(cpuid.member, #member, bind_integer)

static const char *const vendors[] = { "intel", "amd", "hygon", "other",
	nullptr };
static const char *const aperf_kinds[] = { "real", "fault", "zero", "tsc",
	"host", nullptr };

static const struct field machine_fields[] = {
	{ NAMED(vendor, bind_enum), .names = vendors },
	{ CPUID(signature) },
	{ CPUID(max_leaf) },
	{ CPUID(max_extended_leaf) },
	{ CPUID(leaf_1_ecx) },
	{ CPUID(leaf_6_ecx) },
	{ CPUID(leaf_7_edx) },
	{ CPUID(leaf_a_eax) },
	{ CPUID(leaf_a_ebx) },
	{ CPUID(leaf_a_ecx) },
	{ CPUID(leaf_a_edx) },
	{ CPUID(leaf_80000001_ecx) },
	{ CPUID(leaf_80000001_edx) },
	{ CPUID(leaf_80000007_edx) },
	{ CPUID(leaf_80000022_eax) },
	{ CPUID(leaf_80000022_ebx) },
	{ SETTING(tsc_khz, "tsc_mhz", bind_mhz) },
	{ SETTING(min_khz, "min_mhz", bind_mhz) },
	{ SETTING(max_khz, "max_mhz", bind_mhz) },
	{ SETTING(bus_khz, "bus_mhz", bind_mhz) },
	{ NAMED(tsc_follows_core, bind_bool) },
	{ NAMED(throttle_stops_ref, bind_bool) },
	{ NAMED(full_width_writes, bind_bool) },
	{ NAMED(unlisted_fixed, bind_integer), .max = SIM_MAX_FIXED },
	{ NAMED(p_core_counters, bind_integer), .max = SIM_MAX_GP },
	{ NAMED(p_core_fixed, bind_integer), .max = SIM_MAX_FIXED },
	{ NAMED(aperf, bind_enum), .names = aperf_kinds },
	{ SETTING(host_khz, "host_mhz", bind_mhz) },
	{ SETTING(mperf_khz, "mperf_mhz", bind_mhz) },
	{ NAMED(aperf_granule, bind_integer), .max = 65536 },
	{ SETTING(msr_cost_ps, "msr_cost", bind_duration) },
	{ SETTING(mperf_stall_ps, "mperf_stall", bind_duration) },
	{ NAMED(fixed_high_bits_fault, bind_bool) },
	{ NAMED(select_reserved_fault, bind_bool) },
	{ NAMED(pmi_on_unmask, bind_bool) },
	{ SETTING(skid_ps, "skid", bind_duration) },
	{ NAMED(disable_events, bind_integer) },
	{ NAMED(pmi_one_event_late, bind_bool) },
	{ NAMED(min_period, bind_integer) },
	{ NAMED(ref_pmi_repeats, bind_bool) },
	{ NAMED(early_unmask_nmi, bind_bool) },
	{ NAMED(stray_status, bind_integer) },
	{ NAMED(firmware_counters, bind_integer), .max = 0xFF },
	{ NAMED(dead_counters, bind_bool) },
	{},
};

static const struct field profile_fields[] = {
	{ "version", bind_version, .max = PROFILE_VERSION },
	{ "like", bind_later },
	{ FIELD(struct profile, about, "about", bind_string) },
	{ FIELD(struct profile, pmu, "pmu", bind_string) },
	{ FIELD(struct profile, tags, "tags", bind_strings) },
	{ FIELD(struct profile, machine, "machine", bind_machine) },
	{},
};

bool
bind_machine(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	return (bind_mapping(b, node, machine_fields, to));
}

/* The width of the counter that a cycles sampler would use. */
uint32_t
profile_counter_width(const struct sim_profile *p)
{
	uint32_t width = p->cpuid.leaf_a_eax >> 16 & 0xFF;

	return (width != 0 ? width : AMD_WIDTH);
}

/* Start from the built-in profile that `like' names, if any. */
static bool
inherit(struct binder *b, struct profile *p, const struct profile **base)
{
	yaml_node_t *node = bind_find(b, bind_root(b), "like");
	g_autofree char *name = nullptr;

	if (node == nullptr)
		return (true);
	if ((name = bind_text(b, node)) == nullptr)
		return (false);
	if (strpbrk(name, "/.") != nullptr)
		return (bind_fail(b, node, "like: name a built-in profile"));
	if ((*base = profile_find(name, b->err)) == nullptr)
		return (bind_blame(b, &profile_fields[1], node));
	p->machine = (*base)->machine;
	return (true);
}

static struct profile *
parse(const char *path, const char *text, GError **err)
{
	const struct profile *base = nullptr;
	struct profile p = {};
	struct binder b = { .err = err };
	bool ok;

	if ((b.file = yaml_file_parse(path, text, err)) == nullptr)
		return (nullptr);
	ok = inherit(&b, &p, &base) &&
	    bind_mapping(&b, bind_root(&b), profile_fields, &p) &&
	    (p.machine.tsc_khz != 0 ||
		bind_fail(&b, bind_root(&b), "machine: tsc_mhz is missing"));
	yaml_file_free(b.file);
	if (!ok) {
		g_free(p.about);
		g_free(p.pmu);
		g_strfreev(p.tags);
		return (nullptr);
	}
	if (p.pmu == nullptr && base != nullptr)
		p.pmu = base->pmu;
	if (p.tags == nullptr)
		p.tags = base != nullptr ? base->tags : g_new0(char *, 1);
	return (g_memdup2(&p, sizeof(p)));
}

static char *
name_of(const char *path)
{
	return (g_strndup(
	    path + strlen(FOLDER), strlen(path) - strlen(FOLDER ".yaml")));
}

static bool
unknown_profile(const char *name, GError **err)
{
	g_autoptr(GString) known = g_string_new(nullptr);

	for (const struct builtin_file *f = builtin_files; f->path; f++) {
		if (g_str_has_prefix(f->path, FOLDER)) {
			g_autofree char *other = name_of(f->path);

			g_string_append_printf(known, " %s", other);
		}
	}
	return (bad_input(
	    err, "no profile is named '%s'; there are:%s", name, known->str));
}

/* A built-in profile by name, or a file.  Each is read once, and kept. */
const struct profile *
profile_find(const char *name, GError **err)
{
	static GHashTable *loaded;
	g_autofree char *key = nullptr, *path = nullptr, *text = nullptr;
	bool is_file = strpbrk(name, "/.") != nullptr;
	struct profile *p;

	if (loaded == nullptr)
		loaded = g_hash_table_new(g_str_hash, g_str_equal);
	key = is_file ? g_canonicalize_filename(name, nullptr) :
			g_ascii_strdown(name, -1);
	if ((p = g_hash_table_lookup(loaded, key)) != nullptr)
		return (p);
	if (is_file) {
		path = g_strdup(name);
		text = file_read_text(path, MIB, err);
	} else {
		path = g_strconcat(FOLDER, key, ".yaml", nullptr);
		if ((text = g_strdup(builtin_text(path))) == nullptr)
			unknown_profile(name, err);
	}
	if (text == nullptr || (p = parse(path, text, err)) == nullptr)
		return (nullptr);
	p->name = g_steal_pointer(&key);
	g_hash_table_insert(loaded, p->name, p);
	return (p);
}

const GPtrArray *
profile_builtins(void)
{
	static GPtrArray *all;
	const struct profile *p;
	GError *error = nullptr;

	if (all != nullptr)
		return (all);
	all = g_ptr_array_new();
	for (const struct builtin_file *f = builtin_files; f->path; f++) {
		if (g_str_has_prefix(f->path, FOLDER)) {
			g_autofree char *name = name_of(f->path);

			p = profile_find(name, &error);
			g_assert_no_error(error);
			g_ptr_array_add(all, (void *)p);
		}
	}
	return (all);
}
