/*
 * usage: transcript SUBJECT PROFILE
 *
 * Play each scenario that the stand-in can, and print the subject's MSR writes
 * and samples, for test_differential.py to compare with another's.
 */
#include <stdio.h>
#include <unistd.h>

#include "harness/engine/worker.h"
#include "harness/scenario/play.h"

struct batch {
	const struct subject *subject;
	GPtrArray *plans;
};

static GString *text;

static void
on_write(const struct event *ev)
{
	g_string_append_printf(text,
	    "wrmsr %s %u %" PRIu64 " %#" PRIx64 " %#" PRIx64 "\n",
	    op_name(ev->call->op), ev->cpu, ev->time_ps, ev->a, ev->b);
}

static void
on_sample(const struct event *ev)
{
	const struct sample *s = ev->detail;

	g_string_append_printf(text, "sample %u %" PRIu64 " %u %#x %u\n",
	    s->cpu, s->tsc, s->freq_mhz, s->flags, s->nframes);
}

static void
play(unsigned index, int fd, void *arg)
{
	static const struct rule scribe = {
		.on = { [EV_WRMSR] = on_write, [EV_SAMPLE] = on_sample },
	};
	const struct batch *b = arg;
	const struct plan *plan = b->plans->pdata[index];

	text = g_string_new(nullptr);
	g_string_append_printf(text, "scenario %s\n", plan->variant->name);
	play_run(&(struct play){ b->subject, plan, &scribe });
	for (uint32_t i = 0; i < outcome.nfindings; i++)
		g_string_append_printf(
		    text, "finding %s\n", outcome.findings[i].rule);
	write_all(fd, text->str, text->len);
}

static void
played(unsigned index, const GString *answer, const char *death, void *arg)
{
	if (death != nullptr || answer->len == 0)
		g_error("job %u did not finish", index);
	write_all(STDOUT_FILENO, answer->str, answer->len);
}

static bool
add_plans(GPtrArray *plans, const struct scenario *s, const struct profile *p,
    GError **err)
{
	const struct subject standin = { .abi.has_sampler = true };
	struct plan *plan;

	for (unsigned i = 0; scenario_fits(s, p) && i < s->variants->len; i++) {
		if ((plan = plan_make(s->variants->pdata[i], p, err)) ==
		    nullptr)
			return (false);
		if (plan->race == nullptr &&
		    plan_lacks(plan, &standin) == nullptr)
			g_ptr_array_add(plans, plan);
	}
	return (true);
}

static bool
transcribe(const char *path, const char *name, GError **err)
{
	const struct profile *p;
	GPtrArray *plans, *scenarios;
	struct subject *s;

	if ((p = profile_find(name, err)) == nullptr ||
	    (scenarios = scenarios_load(nullptr, err)) == nullptr ||
	    (s = subject_open(path, BUILD_CHECKED, kernel_resolve, err)) ==
		nullptr)
		return (false);
	engine_prepare(s);
	plans = g_ptr_array_new();
	for (unsigned i = 0; i < scenarios->len; i++)
		if (!add_plans(plans, scenarios->pdata[i], p, err))
			return (false);
	return (work_run(&(struct work){ plans->len, 1,
			     &(struct batch){ s, plans }, play, played },
	    err));
}

int
main(int argc, char **argv)
{
	g_autoptr(GError) error = nullptr;

	if (argc == 3 && transcribe(argv[1], argv[2], &error))
		return (0);
	fprintf(stderr, "%s\n",
	    error != nullptr ? error->message :
			       "usage: transcript SUBJECT PROFILE");
	return (STATUS_INPUT);
}
