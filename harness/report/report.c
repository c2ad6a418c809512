#include "harness/report/report.h"

struct report *
report_new(const char *command, const struct subject *s)
{
	struct report *r = g_new(struct report, 1);

	*r = (struct report){ command, s, g_ptr_array_new(),
		g_ptr_array_new() };
	if (s->graft != nullptr)
		g_ptr_array_extend(r->notes, s->graft->notes, nullptr, nullptr);
	return (r);
}

struct result *
report_add(struct report *r, const char *scenario, const char *profile)
{
	struct result *result = g_new(struct result, 1);

	*result = (struct result){ scenario, profile,
		.findings = g_ptr_array_new() };
	g_ptr_array_add(r->results, result);
	return (result);
}

void
report_outcome(struct report *r, struct result *result, const struct outcome *o)
{
	g_autofree char *place = subject_locate(r->subject, &o->failed_at);
	struct reported *to;

	r->runs++;
	r->refusal = o->refusal;
	r->samples += o->samples;
	if (o->failure[0] != '\0')
		result->failure = g_strconcat(
		    place, *place != '\0' ? ": " : "", o->failure, nullptr);
	for (const struct finding *f = o->findings;
	    f < o->findings + o->nfindings; f++) {
		to = g_new(struct reported, 1);
		*to = (struct reported){ result, g_strdup(f->rule),
			g_strdup(f->kind), g_strdup(f->message),
			g_strdup(f->events),
			subject_locate(r->subject, &f->trail), f->cpu,
			f->repeats, f->time_ps };
		g_ptr_array_add(result->findings, to);
	}
}

bool
result_has_new(const struct result *result)
{
	for (unsigned i = 0; i < result->findings->len; i++)
		if (REPORTED(result, i)->known == NOT_KNOWN)
			return (true);
	return (false);
}

struct totals
report_totals(const struct report *r)
{
	const struct result *result;
	struct totals t = {};

	for (unsigned i = 0; i < r->results->len; i++) {
		result = RESULT(r, i);
		if (result->skipped != nullptr)
			t.skipped++;
		else if (result_has_new(result))
			t.failed++;
		else if (result->failure == nullptr)
			t.passed++;
		t.unfinished += result->failure != nullptr;
		for (unsigned j = 0; j < result->findings->len; j++)
			t.known += REPORTED(result, j)->known != NOT_KNOWN;
	}
	return (t);
}

enum status
report_status(const struct report *r)
{
	struct totals t = report_totals(r);

	if (t.unfinished > 0)
		return (STATUS_INTERNAL);
	if (t.failed > 0)
		return (STATUS_FINDING);
	return (t.passed > 0 ? STATUS_PASS : STATUS_INPUT);
}

static void
append_argument(GString *command, const char *path)
{
	g_autofree char *word = g_strconcat(
	    *path == '-' && path[1] != '\0' ? "./" : "", path, nullptr);
	g_autofree char *quoted = g_shell_quote(word);

	g_string_append_printf(command, " %s",
	    word[strspn(word,
		G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+,-./@_")] == '\0' ?
		word :
		quoted);
}

/* A line to paste into a shell, or NULL if no case was saved. */
char *
replay_command(const struct report *r, const struct result *result)
{
	GString *command;

	if (result->case_path == nullptr)
		return (nullptr);
	command = g_string_new(nullptr);
	append_argument(
	    command, g_get_prgname() != nullptr ? g_get_prgname() : "pmcsim");
	g_string_append(
	    command, r->subject->is_booted ? " boot --case" : " replay");
	append_argument(command, result->case_path);
	if (r->subject->path != nullptr)
		append_argument(command, r->subject->path);
	if (r->subject->kernel_path != nullptr) {
		g_string_append(command, " --kernel");
		append_argument(command, r->subject->kernel_path);
	}
	return (g_string_free(g_string_erase(command, 0, 1), FALSE));
}
