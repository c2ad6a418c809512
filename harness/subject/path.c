#include "harness/subject/path.h"

#include <string.h>

#include "harness/util/error.h"

/* The part of the path from this folder on, or NULL. */
static const char *
from_folder(const char *path, const char *folder)
{
	for (const char *p = path; (p = strstr(p, folder)) != nullptr; p++)
		if (p == path || p[-1] == '/')
			return (p);
	return (nullptr);
}

/* No a/ prefix or checkout folder. */
static const char *
within_tree(const char *path)
{
	static const char *const roots[] = { SAMPLER_FOLDER, "tests/sys/",
		"sys/dev/hwpmc/", "sys/sys/", "sys/" };
	const char *root;

	for (size_t i = 0; i < nitems(roots); i++)
		if ((root = from_folder(path, roots[i])) != nullptr)
			return (root);
	if (path[0] != '\0' && strchr("ab.", path[0]) != nullptr &&
	    path[1] == '/')
		return (path + 2);
	return (path);
}

/* The top of FreeBSD's tree, but for sys/; or the top of ours. */
static bool
is_elsewhere(const char *path)
{
	static const char *const folders[] = { SAMPLER_FOLDER, "bin/", "cddl/",
		"contrib/", "lib/", "libexec/", "sbin/", "share/", "stand/",
		"tests/", "tools/", "usr.bin/", "usr.sbin/" };

	for (size_t i = 0; i < nitems(folders); i++)
		if (from_folder(path, folders[i]) != nullptr)
			return (!g_str_has_prefix(path, "sys/"));
	return (false);
}

/* A diff made in sys/, further down or between copies names files its way. */
static char *
by_own_name(const char *path)
{
	g_autofree char *name = g_path_get_basename(path);

	if (!path_is_kernel_code(path))
		return (g_strdup(path));
	if (g_str_has_prefix(name, "hwpmc_") && !g_str_has_prefix(path, "sys/"))
		return (g_strconcat("sys/dev/hwpmc/", name, nullptr));
	if (g_pattern_match_simple("pmc*.h", name) &&
	    strstr(path, "include/") == nullptr &&
	    strstr(path, "dev/") == nullptr)
		return (g_strconcat("sys/sys/", name, nullptr));
	return (g_strdup(path));
}

/* What follows a C file's name is a copy's suffix, or a date after spaces. */
static void
cut_after_c_name(char *name)
{
	for (char *p = name; (p = strchr(p, '.')) != nullptr; p++)
		if ((p[1] == 'c' || p[1] == 'h') &&
		    (p[2] == ' ' ||
			(strchr(".~", p[2]) != nullptr &&
			    strchr(p, '/') == nullptr)))
			p[2] = '\0';
}

/* The text is a name as a diff's header has it, with any quotes and date. */
char *
path_of(const char *text)
{
	g_autofree char *name = g_strndup(text, strcspn(text, "\t"));

	g_strstrip(g_strdelimit(g_strdelimit(name, "\"", ' '), "\\", '/'));
	cut_after_c_name(name);
	return (by_own_name(within_tree(name)));
}

bool
path_is_c(const char *path)
{
	return (g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".h") ||
	    g_str_has_suffix(path, ".S"));
}

/* C in a folder that we do not know counts, so that it is never left out. */
bool
path_is_kernel_code(const char *path)
{
	return (path_is_c(path) && !is_elsewhere(path));
}
