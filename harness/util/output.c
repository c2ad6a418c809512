/* A file is written under another name in its folder, and then renamed. */
#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/util/file.h"

#define MAX_OPEN 8

static const int fatal_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM,
	SIGXCPU };

/* What those must not leave behind. */
static const char *volatile unfinished[MAX_OPEN];

static void
on_fatal_signal(int number)
{
	for (size_t i = 0; i < MAX_OPEN; i++)
		if (unfinished[i] != nullptr)
			unlink(unfinished[i]);
	signal(number, SIG_DFL);
	raise(number);
}

static void
replace_unfinished(const char *old, const char *new)
{
	size_t i = 0;

	while (i < MAX_OPEN && unfinished[i] != old)
		i++;
	g_assert(i < MAX_OPEN);
	unfinished[i] = new;
}

/* A signal that the caller has us ignore stays ignored. */
static void
swap_handlers(sighandler_t from, sighandler_t to)
{
	struct sigaction old;

	for (size_t i = 0; i < nitems(fatal_signals); i++)
		if (sigaction(fatal_signals[i], nullptr, &old) == 0 &&
		    old.sa_handler == from)
			signal(fatal_signals[i], to);
}

/* A worker just dies, and leaves the files to its parent. */
static void
after_fork(void)
{
	swap_handlers(on_fatal_signal, SIG_DFL);
}

static void
remove_if_killed(const char *path)
{
	static bool is_watching;

	replace_unfinished(nullptr, path);
	if (is_watching)
		return;
	is_watching = true;
	swap_handlers(SIG_DFL, on_fatal_signal);
	pthread_atfork(nullptr, nullptr, after_fork);
}

static bool
is_same(const struct stat *a, const struct stat *b)
{
	return (a->st_dev == b->st_dev && a->st_ino == b->st_ino);
}

/* NULL, "-", or another name for it, such as /dev/stdout. */
bool
output_is_standard(const char *path)
{
	struct stat named, standard;

	return (path == nullptr || strcmp(path, "-") == 0 ||
	    (stat(path, &named) == 0 && !S_ISCHR(named.st_mode) &&
		fstat(STDOUT_FILENO, &standard) == 0 &&
		is_same(&named, &standard)));
}

/* Refuse to replace an input.  Either path may be NULL. */
bool
output_spares(const char *path, const char *input, GError **err)
{
	struct stat out, in;

	return (path == nullptr || input == nullptr || stat(path, &out) != 0 ||
	    stat(strcmp(input, "-") == 0 ? "/dev/stdin" : input, &in) != 0 ||
	    !S_ISREG(out.st_mode) || !is_same(&out, &in) ||
	    bad_input(err, "%s is an input, and would be overwritten", path));
}

bool
outputs_spare(char *const *paths, const char *input, GError **err)
{
	for (; paths != nullptr && *paths != nullptr; paths++)
		if (!output_spares(*paths, input, err))
			return (false);
	return (true);
}

/* A file that it replaces must be writable, and passes on its mode. */
static int
open_temporary(struct output *out, const struct stat *old)
{
	g_autofree char *folder = g_path_get_dirname(out->path);
	int fd;

	if (old != nullptr && access(out->path, W_OK) != 0)
		return (-1);
	out->temporary = g_build_filename(folder, ".pmcsim-XXXXXX", nullptr);
	remove_if_killed(out->temporary);
	fd = g_mkstemp_full(out->temporary, O_WRONLY | O_CLOEXEC, 0666);
	if (fd >= 0 && old != nullptr)
		(void)fchmod(fd, old->st_mode & 0777);
	return (fd);
}

/* A symbolic link is written through, not replaced. */
static int
open_named(struct output *out, const char *path)
{
	struct stat st;

	if (stat(path, &st) != 0) {
		out->path = g_strdup(path);
		return (errno == ENOENT && *path != '\0' ?
			open_temporary(out, nullptr) :
			-1);
	}
	if (S_ISREG(st.st_mode) &&
	    (out->path = realpath(path, nullptr)) != nullptr)
		return (open_temporary(out, &st));
	out->path = g_strdup(path);
	return (open(path, O_WRONLY | O_CLOEXEC));
}

bool
output_open(struct output *out, const char *path, GError **err)
{
	int fd;

	*out = (struct output){};
	if (output_is_standard(path)) {
		out->path = g_strdup("standard output");
		fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	} else {
		fd = open_named(out, path);
	}
	if (fd >= 0 && (out->stream = fdopen(fd, "w")) != nullptr)
		return (true);
	(void)bad_input(
	    err, "cannot write %s: %s", out->path, g_strerror(errno));
	output_discard(out);
	return (false);
}

bool
output_takes_binary(const struct output *out, GError **err)
{
	return (!isatty(fileno(out->stream)) ||
	    bad_input(err,
		"the output is binary, and not for a terminal; give -o FILE"));
}

bool
output_close(struct output *out, GError **err)
{
	bool ok;

	ok = ferror(out->stream) == 0;
	ok &= fclose(g_steal_pointer(&out->stream)) == 0;
	if (ok && out->temporary != nullptr)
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
	if (out->stream != nullptr)
		fclose(out->stream);
	if (out->temporary != nullptr) {
		unlink(out->temporary);
		replace_unfinished(out->temporary, nullptr);
	}
	g_free(out->temporary);
	g_free(out->path);
	*out = (struct output){};
}
