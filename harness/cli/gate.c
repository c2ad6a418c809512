/* Playing plans in workers, and deciding which of their findings are new. */
#include <unistd.h>

#include "harness/cli/cli.h"
#include "harness/engine/census.h"
#include "harness/engine/run.h"
#include "harness/engine/worker.h"
#include "harness/report/samples.h"
#include "harness/report/timeline.h"
#include "harness/scenario/case.h"
#include "harness/scenario/play.h"
#include "harness/search/search.h"
#include "harness/util/file.h"

/* Some of a gate's plans, on one subject. */
struct batch {
	struct gate *gate;
	const struct subject *subject;
	GArray *chosen; /* of unsigned: indices of plans and results */
	int samples_fd;
};

#define CHOSEN(b, i) g_array_index((b)->chosen, unsigned, i)

static struct subject *
prepare(struct subject *s)
{
	if (s != nullptr)
		engine_prepare(s);
	return (s);
}

struct subject *
gate_open_subject(const char *path, enum build build, GError **err)
{
	return (prepare(
	    subject_open(path, engine_build(build), kernel_resolve, err)));
}

/*
 * A race that needs the sampler is another race without it, so on the unpatched
 * stand-in only its own schedule counts.
 */
static void
play_race(const struct batch *b, const struct plan *plan)
{
	retrial(b->subject, plan,
	    b->subject->kind != SUBJECT_STANDIN || !plan->uses_sampler);
	story_answer();
}

static void
play(unsigned index, int fd, void *arg)
{
	const struct batch *b = arg;
	const struct report *r = b->gate->report;
	struct play p = { b->subject, b->gate->plans->pdata[CHOSEN(b, index)],
		.is_patient = b->gate->is_patient };

	run_answers_to(fd);
	if (p.plan->race != nullptr) {
		play_race(b, p.plan);
		return;
	}
	if (b->samples_fd >= 0)
		p.observer = samples_begin(b->samples_fd);
	if (r->timeline != nullptr && b->subject == r->subject)
		p.observer = timeline_observe(r->timeline, p.observer);
	if (b->gate->play != nullptr)
		b->gate->play(&p);
	else
		play_run(&p);
	if (b->samples_fd >= 0)
		samples_finish();
	run_answer();
}

static void
played(unsigned index, const GString *answer, const char *death, void *arg)
{
	const struct batch *b = arg;
	const struct plan *plan = b->gate->plans->pdata[CHOSEN(b, index)];
	struct result *result = RESULT(b->gate->report, CHOSEN(b, index));
	struct outcome o;
	size_t end = run_read_answer(&o, answer, death);

	report_outcome(b->gate->report, result, &o);
	result->fit = o.fit;
	if (plan->race == nullptr)
		return;
	result->interleaving = story_read(
	    b->subject, answer->str + end, answer->len - end);
	race_conclude(b->gate, plan, result);
}

static void
played_on_stock(
    unsigned index, const GString *answer, const char *death, void *arg)
{
	const struct batch *b = arg;
	const struct result *result = RESULT(b->gate->report, CHOSEN(b, index));
	struct reported *f;
	struct outcome o;

	run_read_answer(&o, answer, death);
	for (unsigned i = 0; i < result->findings->len; i++) {
		f = REPORTED(result, i);
		for (unsigned j = 0; j < o.nfindings; j++)
			if (f->known == NOT_KNOWN &&
			    strcmp(f->rule, o.findings[j].rule) == 0 &&
			    strcmp(f->kind, o.findings[j].kind) == 0)
				f->known = KNOWN_TO_STOCK;
	}
}

static bool
has_race(const struct gate *g, const GArray *chosen)
{
	const struct plan *plan;

	for (unsigned i = 0; i < chosen->len; i++) {
		plan = g->plans->pdata[g_array_index(chosen, unsigned, i)];
		if (plan->anchors->len > 0)
			return (true);
	}
	return (false);
}

static bool
run_subject(struct gate *g, GError **err)
{
	g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(unsigned));
	struct batch b = { g, g->report->subject, chosen, g->samples_fd };

	for (unsigned i = 0; i < g->plans->len; i++) {
		RESULT(g->report, i)->skipped = plan_lacks(
		    g->plans->pdata[i], b.subject);
		if (RESULT(g->report, i)->skipped == nullptr &&
		    g->objection != nullptr)
			RESULT(g->report, i)->skipped = g->objection(
			    g->plans->pdata[i]);
		if (RESULT(g->report, i)->skipped == nullptr)
			g_array_append_val(chosen, i);
	}
	if (has_race(g, chosen))
		lines_index(b.subject);
	if (chosen->len == 0)
		return (bad_input(
		    err, "nothing to run: %s", RESULT(g->report, 0)->skipped));
	return (work_run(
	    &(struct work){ chosen->len, g->options->jobs, &b, play, played },
	    err));
}

/* What the unpatched stand-in does as well is not the patch's fault. */
static bool
run_stock(struct gate *g, GError **err)
{
	g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(unsigned));
	struct batch b = { g, nullptr, chosen, -1 };

	for (unsigned i = 0; i < g->plans->len; i++)
		if (result_has_new(RESULT(g->report, i)))
			g_array_append_val(chosen, i);
	if (chosen->len == 0 || g->report->subject->graft == nullptr)
		return (true);
	if ((b.subject = g->original) == nullptr)
		b.subject = prepare(
		    subject_from_graft(SUBJECT_STANDIN, nullptr, graft_new(),
			engine_build(BUILD_CHECKED), kernel_resolve, err));
	if (b.subject != nullptr && has_race(g, chosen))
		lines_index(b.subject);
	return (b.subject != nullptr &&
	    work_run(&(struct work){ chosen->len, g->options->jobs, &b, play,
			 played_on_stock },
		err));
}

static bool
save_case(const struct gate *g, const struct plan *plan, struct result *result,
    GError **err)
{
	g_autoptr(GPtrArray)
	    names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	g_autofree char *name = case_file_name(plan), *text = nullptr;
	g_autofree char *path = g_build_filename(
	    g->options->out, name, nullptr);

	for (unsigned i = 0; i < result->findings->len; i++)
		g_ptr_array_add(names,
		    g_strdup_printf("%s (%s)", REPORTED(result, i)->rule,
			REPORTED(result, i)->kind));
	text = case_format(plan, (char **)names->pdata);
	if (!file_write(path, text, err))
		return (false);
	result->case_path = g_steal_pointer(&path);
	return (true);
}

/* The findings matter more than their cases, so the report goes on without. */
static void
save_cases(const struct gate *g)
{
	g_autoptr(GError) error = nullptr;
	struct result *result;

	for (unsigned i = 0; i < g->plans->len && error == nullptr; i++) {
		result = RESULT(g->report, i);
		if (g->case_path != nullptr)
			result->case_path = g_strdup(g->case_path);
		else if (result->findings->len > 0)
			save_case(g, g->plans->pdata[i], result, &error);
	}
	if (error != nullptr)
		g_ptr_array_add(g->report->notes,
		    g_strconcat("cases are not saved: ", error->message,
			"; choose another --out", nullptr));
}

bool
gate_run(struct gate *g, GError **err)
{
	const struct plan *plan = g->plans->pdata[0];

	if (g->plans->len == 1 && plan->race == nullptr &&
	    report_wants_page(g->options->reports) &&
	    (g->report->timeline = timeline_new(plan->cpus, err)) == nullptr)
		return (false);
	for (unsigned i = 0; i < g->plans->len; i++) {
		plan = g->plans->pdata[i];
		report_add(g->report, g_intern_string(plan->variant->name),
		    plan->profile->name);
	}
	if ((g->plans->len == 1 && !census_count_calls(err)) ||
	    !run_subject(g, err))
		return (false);
	census_add_notes(g->report->notes);
	baseline_apply(g->options->baseline, g->report);
	if (!run_stock(g, err))
		return (false);
	if (g->original == nullptr)
		save_cases(g);
	return (true);
}

enum status
gate_report(const struct gate *g, FILE *out, GError **err)
{
	const struct result *result;

	report_write(g->report, g->options->format, out);
	fflush(out);
	if (!report_write_files(g->report, g->options->reports, err))
		return (STATUS_INTERNAL);
	for (unsigned i = 0; i < g->report->results->len; i++)
		if ((result = RESULT(g->report, i))->failure != nullptr)
			return (our_failure(err,
			    "could not finish %s on %s: %s", result->scenario,
			    result->profile, result->failure));
	return (report_status(g->report));
}
