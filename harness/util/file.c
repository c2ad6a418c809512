#include "harness/util/file.h"

#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* What a fatal signal must not leave behind. */
static const char *volatile unfinished;

const char *
builtin_text(const char *path)
{
	for (const struct builtin_file *f = builtin_files; f->path != NULL; f++)
		if (strcmp(f->path, path) == 0)
			return (f->text);
	return (NULL);
}

GString *
file_read(const char *path, size_t limit, GError **err)
{
	char chunk[65536];
	GString *data;
	FILE *f;
	size_t n;
	bool ok = true;

	f = strcmp(path, "-") == 0 ? fdopen(dup(STDIN_FILENO), "r") :
				     fopen(path, "re");
	if (f == NULL) {
		(void)bad_input(err, "%s: %s", path, g_strerror(errno));
		return (NULL);
	}
	data = g_string_new(NULL);
	do {
		n = fread(chunk, 1, sizeof(chunk), f);
		g_string_append_len(data, chunk, (gssize)n);
	} while (n == sizeof(chunk) && data->len <= limit);
	if (ferror(f))
		ok = bad_input(err, "%s: %s", path, g_strerror(errno));
	else if (data->len > limit)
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

	if (data == NULL)
		return (NULL);
	return (g_string_free(data, !file_check_text(data, path, err)));
}

static void
on_fatal_signal(int number)
{
	if (unfinished != NULL)
		unlink(unfinished);
	signal(number, SIG_DFL);
	raise(number);
}

static void
remove_if_killed(const char *path)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM };
	struct sigaction old;

	unfinished = path;
	for (size_t i = 0; i < nitems(signals); i++)
		if (sigaction(signals[i], NULL, &old) == 0 &&
		    old.sa_handler == SIG_DFL)
			signal(signals[i], on_fatal_signal);
}

/* A path of NULL or "-" is standard output. */
bool
output_open(struct output *out, const char *path, GError **err)
{
	struct stat st;
	int fd;

	*out = (struct output){ 0 };
	if (path == NULL || strcmp(path, "-") == 0) {
		out->path = g_strdup("standard output");
		fd = dup(STDOUT_FILENO);
	} else if (stat(path, &st) == 0 && !S_ISREG(st.st_mode)) {
		out->path = g_strdup(path);
		fd = open(path, O_WRONLY | O_CLOEXEC);
	} else {
		/* Write through a symbolic link; do not replace it. */
		out->path = realpath(path, NULL);
		if (out->path == NULL)
			out->path = g_strdup(path);
		out->temporary = g_strconcat(out->path, ".XXXXXX", NULL);
		fd = g_mkstemp_full(out->temporary, O_WRONLY | O_CLOEXEC, 0666);
		remove_if_killed(out->temporary);
	}
	if (fd >= 0 && (out->stream = fdopen(fd, "w")) != NULL)
		return (true);
	(void)bad_input(
	    err, "cannot write %s: %s", out->path, g_strerror(errno));
	output_discard(out);
	return (false);
}

bool
output_close(struct output *out, GError **err)
{
	bool ok;

	ok = ferror(out->stream) == 0;
	ok &= fclose(g_steal_pointer(&out->stream)) == 0;
	if (ok && out->temporary != NULL)
		ok = rename(out->temporary, out->path) == 0;
	if (!ok)
		(void)our_failure(
		    err, "cannot write %s: %s", out->path, g_strerror(errno));
	output_discard(out);
	return (ok);
}

void
output_discard(struct output *out)
{
	if (out->stream != NULL)
		fclose(out->stream);
	if (out->temporary != NULL)
		unlink(out->temporary);
	if (unfinished == out->temporary)
		unfinished = NULL;
	g_free(out->temporary);
	g_free(out->path);
	*out = (struct output){ 0 };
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
