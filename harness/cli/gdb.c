/* replay --gdb: a worker that stops at the failing step, with gdb attached. */
#include <sys/prctl.h>
#include <sys/wait.h>

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "harness/cli/cli.h"
#include "harness/engine/worker.h"
#include "harness/search/search.h"
#include "harness/subject/tree.h"
#include "harness/util/file.h"

static char *const *wanted; /* NULL if any finding will do */

static void
stop_at(const struct finding *f)
{
	g_autofree char *name = g_strdup_printf("%s (%s)", f->rule, f->kind);
	g_autofree char *text = nullptr;

	if (wanted != nullptr &&
	    !g_strv_contains((const char *const *)wanted, name))
		return;
	text = g_strdup_printf("\n%s: %s\n", name, f->message);
	write_all(STDERR_FILENO, text, strlen(text));
	__asm__ volatile("int3");
}

/* gdb sends SIGUSR1 when it is ready. */
[[noreturn]] static void
be_debugged(const struct play *p, const sigset_t *ready)
{
	int number;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_PTRACER, getppid());
	sigwait(ready, &number);
	wanted = p->plan->variant->scenario->findings;
	on_finding = stop_at;
	if (p->plan->race != nullptr)
		retrial(p->subject, p->plan, true);
	else
		play_run(p);
	_exit(0);
}

static bool
write_source(
    const char *folder, const char *name, const char *text, GError **err)
{
	g_autofree char *path = g_build_filename(folder, name, nullptr);

	return (file_write(path, text, err));
}

/* Under the names by which the compiler knew them. */
static bool
write_sources(const struct graft *g, const char *folder, GError **err)
{
	for (const struct builtin_file *f = builtin_files; f->path != nullptr;
	    f++) {
		g_autofree char *name = g_strconcat(
		    g_str_has_prefix(f->path, SAMPLER_FOLDER) ? PATCH_MARK : "",
		    f->path, nullptr);

		if (!g_str_has_suffix(name, ".yaml") &&
		    !write_source(folder, name, f->text, err))
			return (false);
	}
	return (g->diff == nullptr ||
	    write_source(folder, PATCH_MARK USER_DIFF, g->diff, err));
}

/* By a name of ours, which needs no quoting in gdb's language. */
static char *
symbols_command(const struct subject *s, const char *folder)
{
	g_autofree char *real = g_canonicalize_filename(
	    s->module_path, nullptr);
	g_autofree char *link = g_build_filename(folder, "hwpmc.ko", nullptr);
	g_autofree char *quoted = g_strescape(
	    symlink(real, link) == 0 ? link : real, nullptr);
	GString *command = g_string_new(nullptr);
	const struct section *section;

	g_string_printf(command, "add-symbol-file \"%s\"", quoted);
	for (unsigned i = 0; i < s->module->sections->len; i++) {
		section = &g_array_index(
		    s->module->sections, struct section, i);
		if (section->range.size != 0 &&
		    g_regex_match_simple(
			"^[\\w.]+$", section->name, G_REGEX_RAW, 0))
			g_string_append_printf(command, " -s %s %#" PRIxPTR,
			    section->name, section->range.start);
	}
	return (g_string_free(command, FALSE));
}

/* Climb from our own frames to the subject's innermost, if it has one. */
static bool
write_climb(const struct module *m, const char *folder, GError **err)
{
	g_autofree char *script = g_strdup_printf(
	    "while (unsigned long)$pc - %#" PRIxPTR " >= %#zx\n"
	    "up-silently\nend\nframe\n",
	    m->code.start, m->code.size);

	return (write_source(folder, "climb", script, err));
}

static bool
attach(const struct subject *s, pid_t worker, const char *folder, GError **err)
{
	g_autofree char *symbols = symbols_command(s, folder);
	g_autofree char *climb = g_build_filename(folder, "climb", nullptr);
	g_autofree char *pid = g_strdup_printf("%d", (int)worker);
	g_autoptr(GError) error = nullptr;
	const char *argv[] = { "gdb", "-q", "-d", folder, "-p", pid, "-ex",
		"set confirm off", "-ex", "set pagination off", "-ex",
		"handle SIGSEGV SIGBUS SIGILL SIGFPE SIGSYS noprint pass",
		"-ex", symbols, "-ex", "signal SIGUSR1", "-x", climb, nullptr };

	return (g_spawn_sync(nullptr, (char **)argv, nullptr,
		    G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN, nullptr,
		    nullptr, nullptr, nullptr, nullptr, &error) ||
	    our_failure(err, "--gdb needs gdb (Debian's package is gdb): %s",
		error->message));
}

static void
ignore(int number)
{
}

static bool
debug(const struct play *p, const char *folder, GError **err)
{
	sigset_t ready;
	pid_t worker;
	bool ok;

	sigemptyset(&ready);
	sigaddset(&ready, SIGUSR1);
	sigprocmask(SIG_BLOCK, &ready, nullptr);
	signal(SIGINT, ignore); /* It is meant for gdb. */
	if ((worker = fork()) < 0)
		return (our_failure(
		    err, "cannot start a worker: %s", g_strerror(errno)));
	if (worker == 0)
		be_debugged(p, &ready);
	ok = attach(p->subject, worker, folder, err);
	kill(worker, SIGKILL);
	waitpid(worker, nullptr, 0);
	signal(SIGINT, SIG_DFL);
	return (ok);
}

bool
gdb_replay(const struct subject *s, const struct plan *plan, GError **err)
{
	g_autofree char *folder = nullptr;
	bool ok;

	if (engine_kind != ENGINE_NATIVE)
		return (bad_input(
		    err, "--gdb cannot see into Unicorn; add --engine native"));
	if ((folder = g_dir_make_tmp("pmcsim-XXXXXX", err)) == nullptr)
		return (false);
	ok = (s->graft == nullptr || write_sources(s->graft, folder, err)) &&
	    write_climb(s->module, folder, err) &&
	    debug(&(struct play){ s, plan }, folder, err);
	file_remove_tree(folder);
	return (ok);
}
