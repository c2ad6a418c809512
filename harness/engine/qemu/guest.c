/* Choosing the guest, and refusing a kernel that could not work. */
#include "harness/engine/qemu/qemu.h"
#include "harness/util/file.h"

#define QEMU "qemu-system-x86_64"
#define IMPORT_PREFIX "bsd_"
#define FIRST_ADDRESS (KERNBASE + 2 * MIB)
#define MAX_KERNEL (256 * MIB)

/* A symbol that each part of a kernel's configuration brings. */
static const char *const needs[][2] = {
	{ "pmc_hook", "options HWPMC_HOOKS" },
	{ "cd9660_vfsops", "options CD9660" },
	{ "g_md_class", "device md" },
	{ "acpi_cpu_c1", "device acpi" },
	{ "uart_ns8250_class", "device uart" },
};

/* What the probe means by this name, if it is one of the kernel's. */
const Elf64_Sym *
guest_import(const struct binary *kernel, const char *name)
{
	return (g_str_has_prefix(name, IMPORT_PREFIX) ?
		binary_find(kernel, name + strlen(IMPORT_PREFIX)) :
		nullptr);
}

static bool
check_segments(struct guest *g, GError **err)
{
	const struct binary *b = g->kernel;
	GElf_Phdr h;

	for (int i = 0; gelf_getphdr(b->elf, i, &h) != nullptr; i++) {
		if (h.p_type != PT_LOAD)
			continue;
		if (h.p_vaddr - FIRST_ADDRESS > MAX_KERNEL ||
		    h.p_memsz > MAX_KERNEL)
			return (bad_input(err,
			    "%s: not a FreeBSD kernel, or one larger in memory "
			    "than the limit of %zu MiB",
			    b->name, MAX_KERNEL / MIB));
		if (h.p_filesz > h.p_memsz || h.p_offset > b->size ||
		    h.p_filesz > b->size - h.p_offset)
			return (bad_input(err,
			    "%s: damaged; is the file cut short?", b->name));
		if ((h.p_flags & PF_X) != 0 && h.p_filesz < h.p_memsz)
			return (bad_input(err,
			    "%s: holds only debug information; pass the kernel "
			    "beside it",
			    b->name));
		g->kernel_size = MAX(
		    g->kernel_size, h.p_vaddr - KERNBASE + h.p_memsz);
	}
	return (g->kernel_size > 0 ||
	    bad_input(err, "%s: not a kernel; a module goes before --kernel",
		b->name));
}

static bool
check_symbols(const struct guest *g, GError **err)
{
	const struct binary *probe = g->probe;
	const char *name;

	if (binary_find(g->kernel, "mi_startup") == nullptr)
		return (bad_input(
		    err, "%s: not a FreeBSD kernel", g->kernel->name));
	for (size_t i = 0; i < nitems(needs); i++)
		if (binary_find(g->kernel, needs[i][0]) == nullptr)
			return (bad_input(err,
			    "%s: booting it needs `%s' in its configuration",
			    g->kernel->name, needs[i][1]));
	for (size_t i = 0; i < probe->nsymbols; i++) {
		name = binary_name_of(probe, &probe->symbols[i]);
		if (g_str_has_prefix(name, IMPORT_PREFIX) &&
		    guest_import(g->kernel, name) == nullptr)
			return (our_failure(err,
			    "%s: the probe needs the kernel's %s, and it has "
			    "none; pmcsim boots FreeBSD 15",
			    g->kernel->name, name + strlen(IMPORT_PREFIX)));
	}
	return (true);
}

static bool
find_qemu(struct guest *g, GError **err)
{
	const char *chosen = g_getenv("PMCSIM_QEMU");

	chosen = chosen != nullptr && *chosen != '\0' ? chosen : QEMU;
	return ((g->qemu = g_find_program_in_path(chosen)) != nullptr ||
	    our_failure(err,
		"booting needs %s, which is not installed (Debian's package is "
		"qemu-system-x86; or set PMCSIM_QEMU)",
		chosen));
}

bool
guest_open(struct guest *g, const char *kernel_path, GError **err)
{
	if (kernel_path == nullptr)
		return (
		    (g->kernel = binary_open("the stand-in guest", guest_kernel,
			 PART_SIZE(guest_kernel), err)) != nullptr &&
		    check_segments(g, err) && find_qemu(g, err));
	if ((g->kernel = binary_read(kernel_path, err)) == nullptr ||
	    (g->probe = binary_open("the probe", guest_probe,
		 PART_SIZE(guest_probe), err)) == nullptr)
		return (false);
	g->has_hwpmc = binary_find(g->kernel, SYSCALL_DATA) != nullptr;
	return (check_segments(g, err) && check_symbols(g, err) &&
	    find_qemu(g, err));
}
