#include "harness/search/sweep.h"

#include "sim/registers.h"

#define NMIS (BIT(ACT_NMI) | BIT(ACT_PMI) | BIT(ACT_OVERFLOW))

bool
sweep_covers(const struct call *call)
{
	return (call->op == OP_START || call->op == OP_STOP ||
	    call->starts_pmc || call->ends_pmcs);
}

/* There is no end to such a run's steps, and nothing to learn from more. */
static bool
has_hung(void)
{
	for (uint32_t i = 0; i < outcome.nfindings; i++)
		if (strcmp(outcome.findings[i].rule, rule_hang.name) == 0)
			return (true);
	return (false);
}

void
sweep(struct race *race, const struct quest *q)
{
	g_autoptr(GArray)
	    survey = g_array_new(FALSE, FALSE, sizeof(struct site));
	const struct site *site;
	unsigned choices;

	race->nnudges = 0;
	arena_play(race, &(struct cue){ .survey = survey });
	if (q->judge(race, q->arg) || has_hung())
		return;
	for (uint32_t i = q->share; i < survey->len; i += q->shares) {
		site = &g_array_index(survey, struct site, i);
		choices = site->is_swept ? site->choices & NMIS : 0;
		for (; choices != 0; choices &= choices - 1) {
			race->nudges[0] = (struct nudge){ i + 1,
				__builtin_ctz(choices) };
			race->nnudges = 1;
			arena_play(race, &(struct cue){});
			if (q->judge(race, q->arg))
				return;
		}
	}
}
