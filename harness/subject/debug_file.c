/*
 * Finding a module's debug information, in it or in a file of its own.
 * libdwfl searches as a debugger does, and takes a file only if its build id or
 * checksum is the module's own.
 */
#include <sys/mman.h>

#include <unistd.h>

#include "harness/engine/worker.h"
#include "harness/subject/debug.h"

#define USUAL_PLACES ":.debug"
#define INSTALLED "usr/lib/debug"

/* The two files may have been renamed together. */
static int
find_debuginfo(Dwfl_Module *file, void **data, const char *name,
    Dwarf_Addr base, const char *path, const char *link, GElf_Word crc,
    char **found)
{
	g_autofree char *own = g_path_get_basename(path);
	g_autofree char *renamed = g_strconcat(own, ".debug", nullptr);
	int fd = dwfl_standard_find_debuginfo(
	    file, data, name, base, path, link, crc, found);

	if (fd >= 0 || link == nullptr)
		return (fd);
	return (dwfl_standard_find_debuginfo(
	    file, data, name, base, path, renamed, crc, found));
}

/* `make installkernel' puts them under its DESTDIR: any folder above this. */
static char *
places_for(const char *absolute)
{
	GString *places = g_string_new(USUAL_PLACES);

	for (const char *p = absolute; *p != '\0' && *p != ':'; p++)
		if (*p == '/')
			g_string_append_printf(places, ":%.*s/" INSTALLED,
			    (int)(p - absolute), absolute);
	return (g_string_free(places, FALSE));
}

static bool
explain(const char *path, GError **err)
{
	g_autofree char *beside = g_strconcat(path, ".debug", nullptr);

	if (g_file_test(beside, G_FILE_TEST_EXISTS))
		return (bad_input(err,
		    "%s is damaged, or is from another build; pass the pair "
		    "that one build made, or its hwpmc.ko.full",
		    beside));
	return (bad_input(err,
	    "no debug information, which gives the layout of the kernel's "
	    "structures.\nKeep hwpmc.ko.debug beside it, pass hwpmc.ko.full, "
	    "or "
	    "build with DEBUG_FLAGS=-g."));
}

/* For libdwfl to own; or -1, and it will open the path itself. */
static int
copy_of(const GString *image)
{
	int fd = memfd_create("module", MFD_CLOEXEC);

	if (fd < 0 || write_all(fd, image->str, image->len))
		return (fd);
	close(fd);
	return (-1);
}

bool
debug_file_open(
    struct debug *d, const GString *image, const char *path, GError **err)
{
	static char *places;
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = find_debuginfo,
		.section_address = dwfl_offline_section_address,
		.debuginfo_path = &places,
	};
	g_autofree char *absolute = g_canonicalize_filename(path, nullptr);

	/* Debug information is looked for on this machine only. */
	g_unsetenv("DEBUGINFOD_URLS");
	g_free(places);
	places = places_for(absolute);
	d->session = dwfl_begin(&callbacks);
	d->file = dwfl_report_offline(d->session, "hwpmc", absolute,
	    image != nullptr ? copy_of(image) : -1);
	dwfl_report_end(d->session, nullptr, nullptr);
	if (d->file != nullptr &&
	    dwfl_module_getdwarf(d->file, &d->bias) != nullptr)
		return (true);
	dwfl_end(d->session);
	return (explain(path, err));
}
