/*
 * clang compiles the tree as FreeBSD's build would, and ld joins the objects.
 * The cache is keyed by the sources, the flags and the compiler's file.
 */
#include "harness/subject/compile.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "harness/subject/tree.h"
#include "harness/util/file.h"

#define MODULE "hwpmc.ko"
#define MAX_CPU_SECONDS 60
#define MAX_MEMORY (4096 * MIB)

#define COMMON_FLAGS                                                         \
	"--target=x86_64-unknown-freebsd15.0 -std=gnu17 -D_KERNEL "          \
	"-DKLD_MODULE -DINVARIANTS -DHWPMC_HOOKS -DSMP -nostdinc -Isys "     \
	"-include kernel/kernel.h -ffreestanding -fno-common -fno-pic "      \
	"-fwrapv -fno-strict-aliasing -fno-omit-frame-pointer "              \
	"-fno-optimize-sibling-calls -fno-asynchronous-unwind-tables "       \
	"-fstack-protector-strong -mcmodel=kernel -mno-red-zone -mno-mmx "   \
	"-mno-sse -msoft-float -gdwarf-4 -fno-eliminate-unused-debug-types " \
	"-fdebug-compilation-dir=. -ftrivial-auto-var-init=pattern "         \
	"-fno-color-diagnostics "                                            \
	"-ferror-limit=10 -Wno-everything -Werror=implicit-int "             \
	"-Werror=implicit-function-declaration -Werror=int-conversion "      \
	"-Werror=incompatible-pointer-types -Werror=return-type "

#define ACCESS_HOOKS                                                   \
	"-fsanitize=thread -mllvm -tsan-instrument-read-before-write " \
	"-mllvm -tsan-instrument-func-entry-exit=0 "

static const char *const flags[] = {
	[BUILD_CHECKED] = COMMON_FLAGS ACCESS_HOOKS "-O2",
	[BUILD_COVERAGE] = COMMON_FLAGS ACCESS_HOOKS
	"-O0 -fsanitize-coverage=bb,no-prune,trace-pc",
	[BUILD_PLAIN] = COMMON_FLAGS "-O2",
	[BUILD_PLAIN_COVERAGE] = COMMON_FLAGS "-O0",
};

struct job {
	GPid pid;
	char *log;
};

static char *
find_tool(
    const char *variable, const char *name, const char *package, GError **err)
{
	const char *chosen = g_getenv(variable);
	char *path = g_find_program_in_path(chosen != nullptr ? chosen : name);

	if (path == nullptr)
		(void)our_failure(err,
		    "compiling a diff needs %s, which is not installed "
		    "(Debian's package is %s; or set %s)",
		    chosen != nullptr ? chosen : name, package, variable);
	return (path);
}

static gboolean
hash_file(void *path, void *text, void *sum)
{
	g_checksum_update(sum, path, (gssize)strlen(path) + 1);
	g_checksum_update(sum, text, (gssize)strlen(text) + 1);
	return (FALSE);
}

static char *
cache_key(const struct tree *t, enum build build, const char *clang)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *identity = nullptr;
	struct stat st = {};

	stat(clang, &st);
	identity = g_strdup_printf(
	    "%jd %jd", (intmax_t)st.st_size, (intmax_t)st.st_mtime);
	hash_file(identity, (void *)flags[build], sum);
	g_tree_foreach(t->files, hash_file, sum);
	return (g_strconcat(g_checksum_get_string(sum), ".ko", nullptr));
}

static char *
cache_folder(GError **err)
{
	const char *chosen = g_getenv("PMCSIM_CACHE");
	g_autofree char *folder = nullptr;

	folder = chosen != nullptr && *chosen != '\0' ?
	    g_canonicalize_filename(chosen, nullptr) :
	    g_build_filename(g_get_user_cache_dir(), "pmcsim", nullptr);
	if (g_mkdir_with_parents(folder, 0700) == 0)
		return (g_steal_pointer(&folder));
	(void)our_failure(err,
	    "cannot make the cache folder %s: %s; set PMCSIM_CACHE to another",
	    folder, g_strerror(errno));
	return (nullptr);
}

static bool
write_tree(const struct tree *t, const char *folder, GError **err)
{
	for (GTreeNode *n = g_tree_node_first(t->files); n != nullptr;
	    n = g_tree_node_next(n)) {
		g_autofree char *path = g_build_filename(
		    folder, g_tree_node_key(n), nullptr);

		if (!file_write(path, g_tree_node_value(n), err))
			return (false);
	}
	return (true);
}

/* A diff can ask the compiler for anything, such as /dev/zero. */
static void
limit_tool(void *unused)
{
	setrlimit(
	    RLIMIT_CPU, &(struct rlimit){ MAX_CPU_SECONDS, MAX_CPU_SECONDS });
	setrlimit(RLIMIT_DATA, &(struct rlimit){ MAX_MEMORY, MAX_MEMORY });
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* The arguments are ours, apart from paths that need no quoting. */
static bool
start_tool(struct job *job, const char *folder, const char *tool,
    const char *arguments, GError **err)
{
	g_autofree char *line = g_strconcat("- ", arguments, nullptr);
	g_auto(GStrv) argv = g_strsplit(line, " ", -1);
	bool ok;
	int fd;

	g_free(argv[0]);
	argv[0] = g_strdup(tool);
	job->log = g_build_filename(folder, "logXXXXXX", nullptr);
	if ((fd = g_mkstemp_full(job->log, O_WRONLY | O_CLOEXEC, 0600)) < 0)
		return (
		    our_failure(err, "%s: %s", job->log, g_strerror(errno)));
	ok = g_spawn_async_with_fds(folder, argv, nullptr,
	    G_SPAWN_DO_NOT_REAP_CHILD, limit_tool, nullptr, &job->pid, -1, fd,
	    fd, err);
	close(fd);
	return (ok);
}

/* Keeps the first failed job's messages: a header's errors recur in each. */
static void
finish_tool(struct job *job, GString **errors)
{
	int status = 0;

	if (job->pid > 0 && waitpid(job->pid, &status, 0) > 0 && status != 0 &&
	    *errors == nullptr &&
	    (*errors = file_read(job->log, MIB, nullptr)) == nullptr)
		*errors = g_string_new("(too many errors to show)");
	g_free(job->log);
}

static bool
does_not_compile(GString *errors, const char *diff_name, GError **err)
{
	g_string_replace(errors, PATCH_MARK SAMPLER_FOLDER, SAMPLER_FOLDER, 0);
	g_string_replace(errors, PATCH_MARK USER_DIFF, diff_name, 0);
	(void)bad_input(err, "%s does not compile on the stand-in:\n%s",
	    diff_name, g_strchomp(errors->str));
	g_string_free(errors, TRUE);
	return (false);
}

static bool
run_tools(const struct tree *t, enum build build, const char *folder,
    const char *clang, GString **errors, GError **err)
{
	g_autofree char *ld = find_tool("PMCSIM_LD", "ld", "binutils", err);
	g_autoptr(GString) link = g_string_new("-r -o " MODULE);
	unsigned n = t->sources->len;
	g_autofree struct job *jobs = g_new0(struct job, n + 1);
	bool ok = ld != nullptr;

	for (unsigned i = 0; ok && i < n; i++) {
		g_autofree char *arguments = g_strdup_printf("%s -c -o %u.o %s",
		    flags[build], i, (char *)t->sources->pdata[i]);

		ok = start_tool(&jobs[i], folder, clang, arguments, err);
		g_string_append_printf(link, " %u.o", i);
	}
	for (unsigned i = 0; i < n; i++)
		finish_tool(&jobs[i], errors);
	if (ok && *errors == nullptr) {
		ok = start_tool(&jobs[n], folder, ld, link->str, err);
		finish_tool(&jobs[n], errors);
	}
	return (ok);
}

static bool
build_module(const struct tree *t, enum build build, const char *clang,
    const char *module, const char *diff_name, GError **err)
{
	g_autofree char *scratch = g_strconcat(module, ".XXXXXX", nullptr);
	g_autofree char *built = nullptr;
	GString *errors = nullptr;
	bool ok;

	if (g_mkdtemp(scratch) == nullptr)
		return (our_failure(err,
		    "cannot make %s: %s; set PMCSIM_CACHE to another folder",
		    scratch, g_strerror(errno)));
	built = g_build_filename(scratch, MODULE, nullptr);
	ok = write_tree(t, scratch, err) &&
	    run_tools(t, build, scratch, clang, &errors, err) &&
	    (errors == nullptr || does_not_compile(errors, diff_name, err)) &&
	    (rename(built, module) == 0 ||
		our_failure(err, "%s: %s", module, g_strerror(errno)));
	file_remove_tree(scratch);
	return (ok);
}

char *
compile_graft(const struct graft *g, enum build build, const char *diff_name,
    GError **err)
{
	g_autofree char *cache = nullptr, *clang = nullptr, *key = nullptr;
	g_autofree char *module = nullptr;
	struct tree t;
	bool ok;

	if ((clang = find_tool("PMCSIM_CLANG", "clang", "clang", err)) ==
		nullptr ||
	    (cache = cache_folder(err)) == nullptr)
		return (nullptr);
	t = tree_build(g);
	key = cache_key(&t, build, clang);
	module = g_build_filename(cache, key, nullptr);
	ok = access(module, R_OK) == 0 ||
	    build_module(&t, build, clang, module, diff_name, err);
	tree_clear(&t);
	return (ok ? g_steal_pointer(&module) : nullptr);
}
