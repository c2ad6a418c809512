#include "harness/subject/path.h"

#include <string.h>

#include "harness/util/error.h"

/* The part of the path from this folder on, or NULL. */
static const char *
from_folder(const char *path, const char *folder)
{
	for (const char *p = path; (p = strstr(p, folder)) != NULL; p++)
		if (p == path || p[-1] == '/')
			return (p);
	return (NULL);
}

/* No a/ prefix or checkout folder. */
static const char *
within_tree(const char *path)
{
	static const char *const roots[] = { "kernel-patches/", "tests/sys/",
		"sys/", "dev/hwpmc/" };
	const char *root;

	for (size_t i = 0; i < nitems(roots); i++)
		if ((root = from_folder(path, roots[i])) != NULL)
			return (root);
	if (path[0] != '\0' && strchr("ab.", path[0]) != NULL && path[1] == '/')
		return (path + 2);
	return (path);
}

/* A diff made in sys/, or further down, names its files from there. */
static const char *
missing_folder(const char *path)
{
	static const struct {
		const char *glob, *folder;
	} forms[] = { { "hwpmc_*", "sys/dev/hwpmc/" },
		{ "hwpmc/hwpmc_*", "sys/dev/" }, { "pmc*.h", "sys/sys/" },
		{ "sys/pmc*.h", "sys/" }, { "amd64/*", "sys/" },
		{ "dev/*", "sys/" }, { "i386/*", "sys/" }, { "kern/*", "sys/" },
		{ "vm/*", "sys/" }, { "x86/*", "sys/" } };

	for (size_t i = 0; path_is_c(path) && i < nitems(forms); i++)
		if (g_pattern_match_simple(forms[i].glob, path))
			return (forms[i].folder);
	return ("");
}

/* The text is a name as a diff's header has it, with any quotes and date. */
char *
path_of(const char *text)
{
	g_autofree char *name = g_strndup(text, strcspn(text, "\t"));
	const char *path;
	char *space;

	g_strstrip(g_strdelimit(name, "\"", ' '));
	/* The tab ahead of a date may have become spaces. */
	if ((space = strstr(name, ".c ")) != NULL ||
	    (space = strstr(name, ".h ")) != NULL)
		space[2] = '\0';
	path = within_tree(name);
	return (g_strconcat(missing_folder(path), path, NULL));
}

bool
path_is_c(const char *path)
{
	return (g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".h") ||
	    g_str_has_suffix(path, ".S"));
}

bool
path_is_kernel_code(const char *path)
{
	return (g_str_has_prefix(path, "sys/") && path_is_c(path));
}
