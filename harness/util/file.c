#include "harness/util/file.h"

#include <sys/stat.h>

#include <errno.h>
#include <ftw.h>
#include <string.h>
#include <unistd.h>

const char *
builtin_text(const char *path)
{
	for (const struct builtin_file *f = builtin_files; f->path != nullptr;
	    f++)
		if (strcmp(f->path, path) == 0)
			return (f->text);
	return (nullptr);
}

/* A copy, so that closing it leaves standard input open. */
static FILE *
open_standard_input(void)
{
	int fd = dup(STDIN_FILENO);

	return (fd >= 0 ? fdopen(fd, "r") : nullptr);
}

/* For reading; "-" is standard input. */
FILE *
file_open(const char *path, GError **err)
{
	FILE *f = strcmp(path, "-") == 0 ? open_standard_input() :
					   fopen(path, "re");

	if (f == nullptr)
		(void)bad_input(err, "%s: %s", path, g_strerror(errno));
	return (f);
}

/* A pipe's size shows only as it is read. */
static bool
is_larger(FILE *f, size_t limit)
{
	struct stat st;

	return (fstat(fileno(f), &st) == 0 && S_ISREG(st.st_mode) &&
	    (size_t)st.st_size > limit);
}

GString *
file_read(const char *path, size_t limit, GError **err)
{
	char chunk[65536];
	GString *data;
	FILE *f;
	bool ok = true, is_too_large;

	if ((f = file_open(path, err)) == nullptr)
		return (nullptr);
	data = g_string_new(nullptr);
	is_too_large = is_larger(f, limit);
	while (!is_too_large && !feof(f) && !ferror(f)) {
		g_string_append_len(
		    data, chunk, (gssize)fread(chunk, 1, sizeof(chunk), f));
		is_too_large = data->len > limit;
	}
	if (ferror(f))
		ok = bad_input(err, "%s: %s", path, g_strerror(errno));
	else if (is_too_large)
		ok = bad_input(err, "%s: larger than the limit of %zu MiB",
		    path, limit / MIB);
	fclose(f);
	if (!ok)
		g_string_free(g_steal_pointer(&data), TRUE);
	return (data);
}

/* Refuse what cannot be a C string, and drop a byte-order mark. */
bool
file_check_text(GString *data, const char *path, GError **err)
{
	if (strlen(data->str) != data->len)
		return (bad_input(err,
		    "%s: not UTF-8 text: byte %zu is zero (is it UTF-16, "
		    "or compressed?)",
		    path, strlen(data->str) + 1));
	if (g_str_has_prefix(data->str, BYTE_ORDER_MARK))
		g_string_erase(data, 0, sizeof(BYTE_ORDER_MARK) - 1);
	return (true);
}

char *
file_read_text(const char *path, size_t limit, GError **err)
{
	GString *data = file_read(path, limit, err);

	if (data == nullptr)
		return (nullptr);
	return (g_string_free(data, !file_check_text(data, path, err)));
}

/* Makes the folders above the file too. */
bool
file_write(const char *path, const char *text, GError **err)
{
	g_autofree char *folder = g_path_get_dirname(path);
	struct output out;

	if (g_mkdir_with_parents(folder, 0777) != 0)
		return (bad_input(err, "cannot make the folder %s: %s", folder,
		    g_strerror(errno)));
	if (!output_open(&out, path, err))
		return (false);
	fputs(text, out.stream);
	return (output_close(&out, err));
}

static int
remove_entry(const char *path, const struct stat *st, int type, struct FTW *at)
{
	return (remove(path));
}

void
file_remove_tree(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
