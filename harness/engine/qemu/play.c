/* One boot, in a worker: from filling the guest's memory to keeping its log. */
#include <poll.h>
#include <unistd.h>

#include "harness/engine/qemu/qemu.h"
#include "harness/scenario/case.h"
#include "harness/util/file.h"

#define LOOK_EVERY_MS 100
#define GRACE_PS (10 * PS_PER_S) /* FreeBSD takes three to shut down */
#define WALL_FACTOR 10		 /* for a guest that is not even running */

enum ending {
	ENDED_BY_RULES, /* or by the probe */
	ENDED_BY_QEMU,
	ENDED_BY_TIMEOUT,
};

static struct guest guest;
static struct machine machine;
static struct judge judge;
static enum ending ending;
static uint64_t waited_ps; /* since the last progress */

static char *
log_path_for(const struct plan *plan)
{
	g_autofree char *name = case_file_name(plan);

	*strrchr(name, '.') = '\0';
	return (g_strconcat(
	    guest.log_folder, G_DIR_SEPARATOR_S, name, ".log", nullptr));
}

/*
 * Whether the director has made another call, or the clock has moved on within
 * a wait that the plan accounts for.
 */
static bool
has_progressed(void)
{
	static struct pulse seen;
	static uint64_t limit_ps;
	const struct pulse now = *judge.image->pulse;

	if (now.calls != seen.calls)
		limit_ps = now.now_ps + plan_waits_ps(judge.play->plan) +
		    GRACE_PS;
	else if (now.now_ps < seen.now_ps + PS_PER_MS || now.now_ps > limit_ps)
		return (false);
	seen = now;
	return (true);
}

/*
 * By QEMU's own CPU time and our own waits, so that a busy or suspended host
 * brings no false finding.
 */
static bool
has_time(void)
{
	static uint64_t cpu_ps;

	if (has_progressed()) {
		cpu_ps = machine_cpu_ps(&machine);
		waited_ps = 0;
	}
	return (guest.gdb_socket != nullptr ||
	    (machine_cpu_ps(&machine) - cpu_ps < guest.timeout_ps &&
		waited_ps / WALL_FACTOR < guest.timeout_ps));
}

/* For the doorbell, or QEMU's end.  Returns false once time has run out. */
static bool
await(void)
{
	struct pollfd p = { machine.doorbell, POLLIN };

	for (; has_time(); waited_ps += LOOK_EVERY_MS * PS_PER_MS)
		if (poll(&p, 1, LOOK_EVERY_MS) > 0)
			return (true);
	return (false);
}

/* It has a fiber of its own, since a rule may end the run at any event. */
static void
listen(void)
{
	bool has_rung;
	char byte;

	for (unsigned n = 0; !judge.has_ended && ending == ENDED_BY_RULES;
	    n++) {
		has_rung = await();
		judge_chunk(&judge, &judge.image->chunks[n % 2]);
		if (!has_rung)
			ending = ENDED_BY_TIMEOUT;
		else if (read(machine.doorbell, &byte, 1) != 1)
			ending = ENDED_BY_QEMU;
	}
	if (judge.has_begun && !judge.has_ended && ending == ENDED_BY_TIMEOUT)
		judge_silence(&judge, EV_HANG, "stuck",
		    "makes no progress within --timeout");
	run_end();
}

static void
fail(const char *why, const char *detail, const char *log_path)
{
	g_snprintf(outcome.failure, sizeof(outcome.failure), "%s%s%s; see %s",
	    why, *detail != '\0' ? ": " : "", detail, log_path);
}

static void
conclude(const char *console, const char *log_path)
{
	g_autofree char *words = console_last_words(console);
	bool is_cut_short = !judge.has_ended && ending == ENDED_BY_QEMU;

	if (judge.cannot != nullptr)
		fail(judge.cannot, "", log_path);
	else if (!judge.has_begun)
		fail(is_cut_short ? "the guest did not boot" :
				    "the guest did not boot within --timeout",
		    words, log_path);
	else if (is_cut_short && machine.has_reset)
		judge_silence(&judge, EV_PANIC, "reset",
		    "the machine reset, as it does after a triple fault");
	else if (is_cut_short)
		fail("QEMU ended early", words, log_path);
	else if (!warnings_judge(console, &judge.last) &&
	    guest.probe != nullptr)
		fail("the console is silent or flooded, so the kernel's "
		     "warnings "
		     "cannot be read",
		    "", log_path);
}

/* To the log in full, and to their findings in short. */
static void
add_backtraces(GString *log)
{
	const struct subject *s = judge.play->subject;
	struct finding *f;

	for (unsigned i = 0; i < outcome.nfindings; i++) {
		g_autofree char *line = nullptr;

		if (judge.backtraces[i].pc[0] == 0)
			continue;
		f = &outcome.findings[i];
		g_string_append_printf(log, "pmcsim: %s\n", f->message);
		line = backtrace_format(
		    judge.image, s, &judge.backtraces[i], log);
		if (*line != '\0')
			g_strlcat(
			    f->message, "; backtrace: ", sizeof(f->message));
		g_strlcat(f->message, line, sizeof(f->message));
	}
	if (judge.cannot != nullptr) {
		g_string_append_printf(log, "pmcsim: %s\n", judge.cannot);
		g_free(backtrace_format(
		    judge.image, s, &judge.backtraces[MAX_FINDINGS], log));
	}
}

static void
keep_log(const GString *console, const char *path)
{
	g_autoptr(GError) error = nullptr;

	if (!file_write(path, console->str, &error))
		fprintf(stderr, "pmcsim: a console log is not kept: %s\n",
		    error->message);
}

static void
run_machine(const struct image *image, const struct play *p)
{
	static struct kthread listener;

	machine_start(&machine, &guest, image, (int)p->plan->cpus);
	if (guest.gdb_socket != nullptr)
		gdb_explain(&guest, image);
	fiber_create(&listener.fiber, listen);
	kern.subject = p->subject;
	kern.td = &listener;
	fiber_switch(nullptr, &listener.fiber);
	engine_view(&(struct fiber){});
	if (guest.gdb_socket != nullptr)
		unlink(guest.gdb_socket);
}

void
guest_play(const struct guest *g, const struct play *p)
{
	g_autofree char *log_path = nullptr;
	g_autoptr(GString) console = nullptr;
	static struct call none;
	static struct image image;

	/* The unpatched stand-in is only compared with, and leaves nothing. */
	guest = *g;
	if (p->subject != g->subject) {
		guest.gdb_socket = nullptr;
		guest.events = nullptr;
		guest.keeps_logs = false;
	}
	log_path = log_path_for(p->plan);
	zones_map();
	image_load(&image, &guest, p);
	judge = (struct judge){ p, &image, guest.events, .last.call = &none };
	run_machine(&image, p);
	console = machine_stop(&machine, ending == ENDED_BY_QEMU);
	conclude(console->str, log_path);
	add_backtraces(console);
	if (guest.keeps_logs)
		keep_log(console, log_path);
	if (guest.events != nullptr && fflush(guest.events) != 0)
		run_cannot("cannot write the events");
}
