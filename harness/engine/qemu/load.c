/* Filling a guest's memory for one plan.  Only these copies are patched. */
#include "harness/engine/qemu/qemu.h"
#include "harness/subject/alias.h"
#include "harness/util/file.h"

#define FREE_MEMORY (192 * MIB)
#define MEMORY_UNIT (2 * MIB)
#define SPARE_MEMORY (2 * MIB)
#define RINGS_PER_CPU 3
#define NOP 0x90
#define INT 0xCD

#define SECTION(s, i) (&g_array_index((s)->module->sections, struct section, i))

/* Stable, quick, and with nothing else on the HPET. */
static const char *const settings[] = { "console=comconsole",
	"debug.debugger_on_panic=0", "hint.hpet.0.disabled=1",
	"hint.uart.0.at=isa", "hint.uart.0.flags=0x10",
	"hint.uart.0.port=0x3F8", "hw.vga.textmode=1", "init_path=/init",
	"kern.hwpmc.nbuffers_pcpu=2", "kern.panic_reboot_wait_time=0",
	"machdep.idle=hlt", "machdep.idle_mwait=0",
	"vfs.root.mountfrom=cd9660:/dev/md0", "vm.pmap.pti=0" };

/* Strings, each with its zero. */
static GString *
environment_for(const struct kernel_config *k)
{
	GString *text = g_string_new(nullptr);

	for (size_t i = 0; i < nitems(settings); i++)
		g_string_append_printf(text, "%s\n", settings[i]);
	g_string_append_printf(text,
	    "kern.hz=%u\nkern.eventtimer.idletick=%d\nkern.hwpmc.nsamples=%u\n"
	    "kern.hwpmc.callchaindepth=%u\nkern.hwpmc.mincount=%u\n",
	    k->hz, k->idle_ticks, k->nsamples, k->callchaindepth, k->mincount);
	g_strdelimit(text->str, "\n", '\0');
	return (text);
}

static uint64_t
memory_for(const struct guest *g, const struct plan *plan)
{
	uint64_t size = FREE_MEMORY + g->kernel_size +
	    (uint64_t)plan->trace->points * sizeof(struct sim_point) +
	    (uint64_t)plan->cpus * RINGS_PER_CPU * plan->kernel.nsamples *
		plan->kernel.callchaindepth * sizeof(uint64_t);

	return ((size / MEMORY_UNIT + 1) * MEMORY_UNIT);
}

static uint64_t
to_guest(const struct image *im, const struct subject *s, uintptr_t address)
{
	for (unsigned i = 0; i < s->module->sections->len; i++)
		if (range_has(SECTION(s, i)->range, address))
			return (im->driver.addresses[i] + address -
			    SECTION(s, i)->range.start);
	return (0);
}

uint32_t
image_to_subject(
    const struct image *im, const struct subject *s, uint32_t address)
{
	uint32_t offset;

	for (unsigned i = 0; i < s->module->sections->len; i++) {
		offset = address - (uint32_t)im->driver.addresses[i];
		if (SECTION(s, i)->is_code &&
		    offset < SECTION(s, i)->range.size &&
		    instruction_at(
			s->code, SECTION(s, i)->range.start + offset))
			return ((uint32_t)SECTION(s, i)->range.start + offset);
	}
	return (0);
}

/* A spin-wait must give up its turn in the stand-in, and is left in FreeBSD. */
static void
patch_sites(struct image *im, const struct guest *g, const struct subject *s)
{
	enum site_kind last = g->probe != nullptr ? SITE_CPUID : SITE_PAUSE;
	const struct instruction *in;
	uint8_t *at;

	for (unsigned i = 0; i < s->code->len; i++) {
		if ((in = INSTRUCTION(s->code, i))->site > last)
			continue;
		at = image_at(im, to_guest(im, s, in->address));
		memset(at, NOP, in->length);
		at[in->length - 2] = INT;
		at[in->length - 1] = SITE_VECTOR + in->site;
	}
}

/* Whatever else the probe lacks belongs to services that it never calls. */
static Elf64_Sym
probe_import(const struct image *im, const char *name)
{
	const Elf64_Sym *theirs = guest_import(im->kernel.binary, name);

	return (theirs != nullptr ?
		*theirs :
		(Elf64_Sym){
		    .st_value = placed_address(&im->probe,
			binary_find(im->probe.binary, "probe_lacks")) });
}

static const struct export *
standin_export(const struct image *im, const char *name)
{
	g_autofree char *record = g_strconcat("export_", name, nullptr);
	const Elf64_Sym *sym = binary_find(im->kernel.binary, record);

	return (sym != nullptr ? image_at(im, sym->st_value) : nullptr);
}

static Elf64_Sym
standin_import(const struct image *im, const char *name)
{
	const struct export *e = standin_export(im, name);
	g_autofree char *alias = e == nullptr ? alias_of(name) : nullptr;

	if (alias != nullptr)
		e = standin_export(im, alias);
	return ((Elf64_Sym){
	    .st_value = e != nullptr ? (uintptr_t)e->address : 0 });
}

/* The guest's linker is left the bounds of sets, and what has no value. */
static void
bind_imports(struct image *im, const struct placed *p,
    Elf64_Sym (*import)(const struct image *, const char *))
{
	Elf64_Sym theirs,
	    *sym = image_at(im, p->addresses[p->binary->symbol_section]);
	const char *name;

	for (size_t i = 1; i < p->binary->nsymbols; i++) {
		name = binary_name_of(p->binary, &sym[i]);
		if (sym[i].st_shndx != SHN_UNDEF || is_set_bound(name) ||
		    (theirs = import(im, name)).st_value == 0)
			continue;
		sym[i].st_shndx = SHN_ABS;
		sym[i].st_value = theirs.st_value;
		sym[i].st_info = GELF_ST_INFO(
		    STB_GLOBAL, GELF_ST_TYPE(theirs.st_info));
	}
}

static void *
put(struct image *im, const void *data, size_t size)
{
	return ((void *)image_put(im, data, size));
}

static const struct sim_script *
put_scripts(struct image *im, const struct plan *plan)
{
	struct sim_script *s, scripts[1 + GUEST_MAX_CPUS] = {};
	size_t rows;

	for (int cpu = ALL_CPUS; cpu < (int)plan->cpus; cpu++) {
		*(s = &scripts[cpu - ALL_CPUS]) = trace_script(
		    plan->trace, cpu);
		rows = (size_t)(s->end - s->next);
		s->next = put(im, s->next, rows * sizeof(*s->next));
		s->end = s->next + rows;
	}
	return (put(im, scripts, sizeof(scripts)));
}

/* The player follows no pointer of a plan's but these two. */
static const struct plan *
put_plan(struct image *im, const struct plan *plan)
{
	GArray steps = { put(im, plan->steps->data,
			     plan->steps->len * sizeof(struct step)),
		plan->steps->len };
	struct plan copy = *plan;

	copy.steps = put(im, &steps, sizeof(steps));
	copy.workloads = put(
	    im, plan->workloads, plan->cpus * sizeof(*plan->workloads));
	return (put(im, &copy, sizeof(copy)));
}

static const struct subject *
put_subject(struct image *im, const struct subject *s)
{
	const struct instruction *last = INSTRUCTION(s->code, s->code->len - 1);
	uint64_t start = to_guest(im, s, INSTRUCTION(s->code, 0)->address);
	struct module module = { .code = { start,
				     to_guest(im, s, last->address) - start +
					 last->length } };
	struct subject copy = *s;

	copy.module = put(im, &module, sizeof(module));
	copy.sample_start = to_guest(im, s, s->sample_start);
	copy.sample_stop = to_guest(im, s, s->sample_stop);
	copy.md = to_guest(im, s, s->md);
	return (put(im, &copy, sizeof(copy)));
}

static void
hand_over(struct image *im, const struct guest *g, const struct play *p)
{
	struct handover h = {
		.play = { put_subject(im, p->subject), put_plan(im, p->plan),
		    .is_patient = p->is_patient },
		.chunks = put(im, nullptr, 2 * sizeof(struct chunk)),
		.pulse = put(im, nullptr, sizeof(struct pulse)),
		.scripts = put_scripts(im, p->plan),
		.spare = { image_put(im, nullptr, SPARE_MEMORY), SPARE_MEMORY },
		.memory_size = im->size,
		.syscall_data = (void *)placed_address(
		    &im->driver, binary_find(im->driver.binary, SYSCALL_DATA)),
		.malloc_statistics = debug_layout(
		    p->subject->debug, "malloc_type.ks_mti.mti_stats"),
		.is_compiled_in = g->has_hwpmc,
	};
	uint64_t variable = placed_address(
	    &im->probe, binary_find(im->probe.binary, "handover"));

	im->chunks = image_at(im, (uintptr_t)h.chunks);
	im->pulse = image_at(im, (uintptr_t)h.pulse);
	*(void **)image_at(im, variable) = put(im, &h, sizeof(h));
}

/* The TSC counts nanoseconds.  Finding that out takes a quarter of a boot. */
static void
preset_tsc(struct image *im)
{
	static const struct {
		const char *name;
		uint64_t value;
	} variables[] = { { "tsc_freq", PS_PER_S / PS_PER_NS },
		{ "tsc_early_calib_exact", true } };
	const Elf64_Sym *sym;

	for (size_t i = 0; i < nitems(variables); i++)
		if ((sym = binary_find(im->kernel.binary, variables[i].name)) !=
		    nullptr)
			memcpy(image_at(im, sym->st_value), &variables[i].value,
			    MIN(sym->st_size, sizeof(uint64_t)));
}

static struct placed
add_driver(struct image *im, const struct subject *s)
{
	g_autoptr(GError) error = nullptr;
	const struct binary *b = binary_read(s->module_path, &error);

	if (b == nullptr)
		run_cannot("%s", error->message);
	return (image_add_module(im, b, "hwpmc.ko"));
}

void
image_load(struct image *im, const struct guest *g, const struct play *p)
{
	g_autoptr(GString) environment = environment_for(&p->plan->kernel);

	image_create(im, memory_for(g, p->plan));
	im->kernel = im->probe = image_add_kernel(im, g->kernel, environment);
	im->driver = g->has_hwpmc ? im->kernel : add_driver(im, p->subject);
	if (g->probe != nullptr) {
		im->probe = image_add_module(im, g->probe, "pmcsim.ko");
		bind_imports(im, &im->probe, probe_import);
		preset_tsc(im);
		image_add_disk(im, guest_root, PART_SIZE(guest_root));
	} else {
		bind_imports(im, &im->driver, standin_import);
	}
	patch_sites(im, g, p->subject);
	hand_over(im, g, p);
	image_finish(im);
}
