/* The same text as a saved case and as a scenario, up to its plan. */
#include "harness/scenario/case.h"
#include "tests/fuzz/fuzz.h"

static bool
read_scenario(const char *text, GError **err)
{
	const struct scenario *s = scenario_parse("input", "input", text, err);
	struct plan *plan;

	if (s == nullptr ||
	    (plan = plan_make(s->variants->pdata[s->variants->len - 1],
		 profile_find("zen2", nullptr), err)) == nullptr)
		return (false);
	g_free(case_format(plan, (char *[]){ "rule (kind)", nullptr }));
	plan_free(plan);
	return (true);
}

static bool
read_case(const char *path, GError **err)
{
	struct plan *plan = case_read(path, err);

	if (plan != nullptr)
		plan_free(plan);
	return (plan != nullptr);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);
	GError *error = nullptr;

	/* That key opens another file, whose readers have their own targets. */
	if (g_regex_match_simple(
		"trace", text, G_REGEX_CASELESS | G_REGEX_RAW, 0))
		return (0);
	fuzz_check(read_scenario(text, &error), &error);
	fuzz_check(read_case(fuzz_file(data, size), &error), &error);
	return (0);
}
