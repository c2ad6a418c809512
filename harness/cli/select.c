/* Which scenarios to play, and on which profiles. */
#include <fnmatch.h>

#include "harness/cli/cli.h"

static bool
is_wanted(char *const *globs, const struct variant *v, const struct profile *p)
{
	g_autofree char *pair = g_strconcat(v->name, "@", p->name, nullptr);
	g_autofree char *whole = g_strconcat(
	    v->scenario->name, "@", p->name, nullptr);

	for (char *const *glob = globs; glob != nullptr && *glob != nullptr;
	    glob++)
		if (fnmatch(*glob, v->scenario->name, 0) == 0 ||
		    fnmatch(*glob, v->name, 0) == 0 ||
		    strcmp(*glob, v->name) == 0 ||
		    (strchr(*glob, '@') != nullptr &&
			(fnmatch(*glob, pair, 0) == 0 ||
			    fnmatch(*glob, whole, 0) == 0)))
			return (true);
	return (globs == nullptr);
}

/* The built-in ones, if none is named. */
GPtrArray *
profiles_choose(char *const *names, GError **err)
{
	g_autoptr(GPtrArray) chosen = g_ptr_array_new();
	const struct profile *p;

	if (names == nullptr)
		return (g_ptr_array_copy(
		    (GPtrArray *)profile_builtins(), nullptr, nullptr));
	for (; *names != nullptr; names++) {
		if ((p = profile_find(*names, err)) == nullptr)
			return (nullptr);
		if (!g_ptr_array_find(chosen, p, nullptr))
			g_ptr_array_add(chosen, (void *)p);
	}
	return (g_steal_pointer(&chosen));
}

bool
plans_add(GPtrArray *plans, const struct scenario *s, const GPtrArray *profiles,
    char *const *only, GError **err)
{
	const struct profile *p;
	struct plan *plan;

	for (unsigned i = 0; i < s->variants->len; i++) {
		for (unsigned j = 0; j < profiles->len; j++) {
			if (!scenario_fits(s, p = profiles->pdata[j]) ||
			    !is_wanted(only, s->variants->pdata[i], p))
				continue;
			if ((plan = plan_make(s->variants->pdata[i], p, err)) ==
			    nullptr)
				return (false);
			g_ptr_array_add(plans, plan);
		}
	}
	return (true);
}

GPtrArray *
plans_choose(const struct selection *o, GError **err)
{
	g_autoptr(GPtrArray) plans = g_ptr_array_new();
	g_autoptr(GPtrArray) profiles = nullptr;
	g_autoptr(GPtrArray) scenarios = nullptr;

	if ((profiles = profiles_choose(o->profiles, err)) == nullptr ||
	    (scenarios = scenarios_load(o->folders, err)) == nullptr)
		return (nullptr);
	for (unsigned i = 0; i < scenarios->len; i++)
		if (!plans_add(
			plans, scenarios->pdata[i], profiles, o->only, err))
			return (nullptr);
	if (plans->len > 0)
		return (g_steal_pointer(&plans));
	(void)bad_input(err,
	    "nothing to run: no scenario matches%s%s; see `pmcsim list "
	    "scenarios'",
	    o->only != nullptr ? " " : " the profiles given",
	    o->only != nullptr ? o->only[0] : "");
	return (nullptr);
}

/*
 * hwpmc does not have a guest's Intel counters freeze on an interrupt.  It then
 * loses one that comes during its handler, whatever the sampler does.
 */
static bool
suits_search(const struct profile *p, bool was_named)
{
	const char *const *tags = (const char *const *)p->tags;

	return (g_strv_contains(tags, "sampling") &&
	    (was_named || p->machine.vendor != SIM_INTEL ||
		!g_strv_contains(tags, "guest")));
}

GPtrArray *
profiles_for_search(char *const *names, GError **err)
{
	g_autoptr(GPtrArray) profiles = profiles_choose(names, err);

	if (profiles == nullptr)
		return (nullptr);
	for (unsigned i = profiles->len; i-- > 0;)
		if (!suits_search(profiles->pdata[i], names != nullptr))
			g_ptr_array_remove_index(profiles, i);
	if (profiles->len > 0)
		return (g_steal_pointer(&profiles));
	(void)bad_input(err, "nothing to run: none of the profiles can sample");
	return (nullptr);
}
