/*
 * A world is a scenario drawn at random: a machine, a workload, and one thread
 * that lists every step from which the world's races are made.
 */
#include "harness/search/program.h"

#define ONE_OF(dice, ...)                                          \
	(((const char *const[]){ __VA_ARGS__ })[g_rand_int(dice) % \
	    nitems(((const char *const[]){ __VA_ARGS__ }))])

/*
 * Waits are multiples of the periods, so that things happen at one instant. The
 * shortest only lets the other threads go first.
 */
static const char *const menu[] = {
	"wait: 1ns",
	"wait: 100us",
	"wait: 250us",
	"wait: 500us",
	"wait: 1ms",
	"wait: 1.5ms",
	"start: 500us",
	"start: 250us",
	"start: 500us",
	"start: 250us",
	"start: 100us",
	"stop: now",
	"start: 250us, fail: inactive, cpu: @",
	"start: 250us, fail: allocate, cpu: @",
	"start: 250us, fail: config, cpu: @",
	"start: 250us, fail: write, cpu: @",
	"start: 250us, fail: read, cpu: @",
	"start: 250us, fail: start, cpu: @",
	"start: 250us, fail: malloc, cpu: @",
	"process: exit",
	"module: unload",
	"module: shutdown",
	"pmcstat: sample, event: cycles, every: 200us, cpu: @",
	"pmcstat: sample, event: instructions, every: 500us",
	"pmcstat: sample, event: clock, every: 250us, cpu: @",
	"pmcstat: count, event: cycles",
	"pmcstat: reserve, event: clock",
	"pmcstat: exit",
	"pmccontrol: list, cpu: @",
	"pmccontrol: disable, cpu: @",
	"mhz: 0.2x, cpu: @",
	"mhz: 0.6x",
	"mhz: 1.5x, cpu: @",
	"busy: 0, cpu: @",
	"busy: 0",
	"busy: 1",
	"mperf: 0, cpu: @",
	"bind: @",
};

/* Guests are many and much alike, so a real pair of MSRs has a second chance.
 */
static const struct profile *
draw_profile(const GPtrArray *profiles, GRand *dice)
{
	const struct profile *p = nullptr;

	for (int i = 0; i < 2 &&
	    (p == nullptr ||
		!g_strv_contains((const char *const *)p->tags, "aperf"));
	    i++)
		p = profiles->pdata[g_rand_int(dice) % profiles->len];
	return (p);
}

static void
append_menu(GString *text, int cpus)
{
	const char *mark;

	g_string_append(text, "threads:\n- steps:\n");
	for (const char *const *m = menu; m < menu + nitems(menu); m++) {
		if ((mark = strchr(*m, '@')) == nullptr)
			g_string_append_printf(text, "  - {%s}\n", *m);
		for (int cpu = 0; mark != nullptr && cpu < cpus; cpu++)
			g_string_append_printf(
			    text, "  - {%.*s%d}\n", (int)(mark - *m), *m, cpu);
	}
}

/* Rings and call chains are tiny, so that they fill and are quick to restore.
 */
struct plan *
world_draw(const GPtrArray *profiles, GRand *dice, GError **err)
{
	const struct profile *profile = draw_profile(profiles, dice);
	g_autoptr(GString) text = g_string_new(nullptr);
	int cpus = g_rand_int(dice) % 8 == 0 ? 3 : 2;
	struct scenario *s;

	g_string_printf(
	    text, "version: %d\ncpus: %d\n", SCENARIO_VERSION, cpus);
	g_string_append(text,
	    ONE_OF(dice, "", "", "", "", "", "machine: {skid: 3us}\n",
		"machine: {skid: 3us}\n",
		"machine: {skid: 1us, msr_cost: 40ns}\n"));
	g_string_append_printf(text,
	    "kernel: {nsamples: %s, callchaindepth: 8}\n",
	    ONE_OF(dice, "1", "2", "4", "16"));
	g_string_append_printf(text, "workload: {frames: 3, kind: %s}\n",
	    ONE_OF(dice, "kernel", "kernel", "user",
		"syscalls, user: 400us, syscall: 300us"));
	g_string_append(text,
	    ONE_OF(dice, "", "", "clock: {mhz: 1.25x}\n",
		"clock: {cpu: 1, mhz: 0.5x}\n"));
	append_menu(text, cpus);
	s = scenario_parse("race", "a generated race", text->str, err);
	if (s == nullptr)
		return (nullptr);
	s->is_menu = true;
	return (plan_make(s->variants->pdata[0], profile, err));
}
