/* pmcsim boot: scenarios in a guest, with the model inside it. */
#include <errno.h>
#include <unistd.h>

#include "harness/cli/cli.h"
#include "harness/engine/qemu/qemu.h"
#include "harness/scenario/case.h"
#include "harness/util/file.h"

#define DEFAULT_TIMEOUT "20s"
#define GDB_SOCKET "gdb.sock"
#define MAX_SOCKET_PATH 107

struct options {
	struct common common;
	struct selection selection;
	char *kernel, *case_path, *output, *events, *timeout;
	gboolean wants_gdb;
};

/* A boot takes far longer than a native run, so each tests something new. */
/* clang-format off */
static const char *const suite[] = {
	"clamp-high/9x@zen2",
	"clamp-low/0.1x@hygon",
	"cpus/5@alderlake",
	"cpus/5@zen4",
	"errno-busy@skylake",
	"foreign-nmi@k8",
	"long-period/2^32@zen2",
	"long-period/9e9@skylake",
	"msr-zeroed@icelake",
	"msr-zeroed@zen2",
	"pmcstat-alone@skylake",
	"pmcstat-alone@zen2",
	"restart@skylake",
	"ring-stall@core2",
	"ring-stall@zen2",
	"share-counting@skylake",
	"share-no-row/1@zen2",
	"shutdown-sampling/shutdown@zen2",
	"shutdown-sampling/unload@skylake",
	"start-after-shutdown@skylake",
	"start-before-load@zen2",
	"step/5.4ms@skylake",
	"step/5.4ms@zen2",
	"stop-idle@skylake",
	"syscalls-10ms@skylake",
	"user-mode@zen2",
};
/* clang-format on */

static struct guest guest;

static void
play(const struct play *p)
{
	guest_play(&guest, p);
}

static const char *
objection(const struct plan *plan)
{
	return (guest_objection(&guest, plan));
}

static bool
is_builtin(const struct scenario *s)
{
	return (builtin_text(s->file->name) != nullptr &&
	    strcmp(builtin_text(s->file->name), s->text) == 0);
}

/* The short suite, on the profiles asked for if any, and the user's scenarios.
 */
static GPtrArray *
suite_plans(struct selection s, GError **err)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();
	g_autoptr(GPtrArray) scenarios = scenarios_load(s.folders, err);
	const struct scenario *own;

	if (scenarios == nullptr)
		return (nullptr);
	for (size_t i = 0; i < nitems(suite); i++)
		g_strv_builder_add(names,
		    s.profiles == nullptr ?
			suite[i] :
			g_strndup(suite[i], strcspn(suite[i], "@")));
	for (unsigned i = 0; i < scenarios->len; i++)
		for (unsigned j = 0; !is_builtin(own = scenarios->pdata[i]) &&
		    j < own->variants->len;
		    j++)
			g_strv_builder_add(names,
			    ((struct variant *)own->variants->pdata[j])->name);
	s.only = g_strv_builder_end(names);
	return (plans_choose(&s, err));
}

static GPtrArray *
plans_for(const struct options *o, GError **err)
{
	const struct selection *s = &o->selection;
	GPtrArray *plans;
	struct plan *plan;

	if (o->case_path == nullptr)
		return (s->only != nullptr ? plans_choose(s, err) :
					     suite_plans(*s, err));
	if (s->only != nullptr || s->folders != nullptr ||
	    s->profiles != nullptr) {
		(void)bad_input(err,
		    "--case has its own scenario and profile; leave out "
		    "--only, --scenarios and --profile");
		return (nullptr);
	}
	if ((plan = case_read(o->case_path, err)) == nullptr)
		return (nullptr);
	plans = g_ptr_array_new();
	g_ptr_array_add(plans, plan);
	return (plans);
}

static bool
check_options(const struct options *o, const GPtrArray *plans, GError **err)
{
	if (o->common.engine != nullptr)
		return (bad_input(err, "--engine: boot always uses QEMU"));
	if (plans->len > 1 &&
	    (o->wants_gdb || o->output != nullptr || o->events != nullptr))
		return (bad_input(err,
		    "--gdb, --output and --events are for one boot, and %u are "
		    "selected; narrow them with --only NAME@PROFILE",
		    plans->len));
	return ((parse_duration(
		     o->timeout != nullptr ? o->timeout : DEFAULT_TIMEOUT,
		     &guest.timeout_ps, err) &&
		    (guest.timeout_ps > 0 ||
			bad_input(err, "it must be above zero"))) ||
	    option_failed("--timeout", err));
}

/* On FreeBSD, only the kernel watches locks. */
static void
note_checks(struct report *r)
{
	if (guest.probe != nullptr &&
	    binary_find(guest.kernel, "witness_checkorder") == nullptr)
		g_ptr_array_add(r->notes,
		    g_strdup(
			"the kernel has no WITNESS, so the order of locks, "
			"and sleeping with one, are not checked"));
}

/* As with cases, the findings matter more, so the report goes on without. */
static void
prepare_logs(struct report *r, const char *folder)
{
	guest.log_folder = folder;
	guest.keeps_logs = g_mkdir_with_parents(folder, 0777) == 0 &&
	    access(folder, W_OK) == 0;
	g_ptr_array_add(r->notes,
	    guest.keeps_logs ?
		g_strconcat("the console logs are in ", folder, nullptr) :
		g_strdup_printf(
		    "console logs are not kept: %s: %s; choose another --out",
		    folder, g_strerror(errno)));
}

static bool
prepare_gdb(const char *folder, GError **err)
{
	guest.gdb_socket = g_build_filename(folder, GDB_SOCKET, nullptr);
	if (strlen(guest.gdb_socket) > MAX_SOCKET_PATH)
		return (bad_input(err,
		    "%s is too long for a socket; choose another --out",
		    guest.gdb_socket));
	return (guest.keeps_logs ||
	    bad_input(err,
		"--gdb: cannot make a socket in %s; choose another --out",
		folder));
}

static struct subject *
standin_subject(const char *path, GError **err)
{
	struct subject *s = subject_open(
	    path, BUILD_CHECKED, kernel_resolve, err);

	if (s == nullptr || !module_imports(s->module, "__asan_load8_noabort"))
		return (s);
	(void)our_failure(
	    err, "%s: the stand-in guest has no shadow memory for KASAN", path);
	return (nullptr);
}

static struct subject *
open_subject(const char *path, const char *kernel, GError **err)
{
	struct subject *s;

	if (kernel == nullptr)
		s = standin_subject(path, err);
	else if (path == nullptr || strcmp(path, kernel) == 0)
		s = resident_subject(guest.kernel, err);
	else
		s = loadable_subject(&guest, path, err);
	if (s != nullptr)
		s->is_booted = true;
	return (s);
}

static bool
run_keeping(struct gate *g, const struct options *o, GError **err)
{
	struct output events = {}, samples = {};
	bool ok;

	ok = (o->output == nullptr || output_open(&samples, o->output, err)) &&
	    (o->events == nullptr || output_open(&events, o->events, err));
	g->samples_fd = samples.stream != nullptr ? fileno(samples.stream) : -1;
	guest.events = events.stream;
	ok = ok && gate_run(g, err);
	for (int i = 0; i < 2; i++) {
		struct output *out = i == 0 ? &samples : &events;

		if (out->stream != nullptr && !ok)
			output_discard(out);
		else if (out->stream != nullptr)
			ok = output_close(out, err);
	}
	return (ok);
}

static bool
is_stdout(const char *path)
{
	return (g_strcmp0(path, "-") == 0);
}

static enum status
boot(const struct command *self, char ***argv, GError **err)
{
	struct options o = {};
	const GOptionEntry entries[] = {
		OPTION("kernel", 0, &o.kernel,
		    "A FreeBSD kernel (default: pmcsim's stand-in guest)",
		    "FILE"),
		SELECTION_OPTIONS(&o.selection),
		OPTION("case", 0, &o.case_path, "Boot this saved case again",
		    "FILE"),
		OPTION("output", 'o', &o.output,
		    "Write one boot's samples here, as CSV", "FILE"),
		OPTION("events", 0, &o.events, "Write one boot's events here",
		    "FILE"),
		OPTION("timeout", 0, &o.timeout,
		    "CPU time that a guest may spend with no progress "
		    "(default: " DEFAULT_TIMEOUT ")",
		    "TIME"),
		{ "gdb", 0, 0, G_OPTION_ARG_NONE, &o.wants_gdb,
		    "Wait for a debugger on " GDB_SOCKET ", in --out" },
		OPTION(
		    "format", 0, &o.common.format, REPORT_FORMATS_HELP, "NAME"),
		{},
	};
	struct gate g = { &o.common, .play = play, .objection = objection };
	const struct subject *s;

	if (!parse_options(self, entries, &o.common, 0, 1, argv, err) ||
	    !check_choice("--format", o.common.format, report_formats, err) ||
	    (g.plans = plans_for(&o, err)) == nullptr ||
	    !check_options(&o, g.plans, err) ||
	    !guest_open(&guest, o.kernel, err) ||
	    (s = open_subject((*argv)[0], o.kernel, err)) == nullptr)
		return (STATUS_INPUT);
	g.case_path = o.case_path;
	g.report = report_new(self->name, guest.subject = s);
	note_checks(g.report);
	prepare_logs(g.report, o.common.out);
	if ((o.wants_gdb && !prepare_gdb(o.common.out, err)) ||
	    !run_keeping(&g, &o, err))
		return (STATUS_INPUT);
	return (gate_report(&g,
	    is_stdout(o.output) || is_stdout(o.events) ? stderr : stdout, err));
}

const struct command command_boot = {
	"boot",
	"[SUBJECT] [--kernel FILE]",
	"Run scenarios end to end, in QEMU",
	"Without --only, a short suite is run; --only '*' runs everything.\n\n"
	"Examples:\n"
	"  pmcsim boot D59230.diff\n"
	"  pmcsim boot hwpmc.ko --kernel kernel\n"
	"  pmcsim boot --kernel kernel.full --only 'msr-*' --profile zen4\n",
	boot,
};
