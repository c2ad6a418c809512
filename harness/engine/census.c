#include "harness/engine/census.h"

#include <sys/mman.h>

#include <errno.h>

#include "harness/rules/rules.h"

#define MAX_OPS 64

struct calls {
	uint64_t count;
	uint64_t instructions;
	uint64_t most;
};

struct census census;

static struct calls *calls; /* by enum op */

static void *
share(size_t size, GError **err)
{
	void *p = mmap(nullptr, size, PROT_READ | PROT_WRITE,
	    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (p != MAP_FAILED)
		return (p);
	(void)our_failure(
	    err, "cannot share counts with workers: %s", g_strerror(errno));
	return (nullptr);
}

bool
census_count_places(const struct subject *s, GError **err)
{
	census.code = s->module->code;
	census.places = share(census.code.size * sizeof(*census.places), err);
	return (census.places != nullptr);
}

bool
census_count_calls(GError **err)
{
	return ((calls = share(MAX_OPS * sizeof(*calls), err)) != nullptr);
}

void
census_call(enum op op, uint64_t instructions)
{
	struct calls *c;
	uint64_t most;

	if (calls == nullptr)
		return;
	g_assert(op < MAX_OPS);
	c = &calls[op];
	__atomic_fetch_add(&c->count, 1, __ATOMIC_RELAXED);
	__atomic_fetch_add(&c->instructions, instructions, __ATOMIC_RELAXED);
	for (most = c->most; most < instructions;)
		__atomic_compare_exchange_n(&c->most, &most, instructions, true,
		    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

void
census_add_notes(GPtrArray *notes)
{
	const struct calls *c;

	for (int op = 0; calls != nullptr && op < MAX_OPS; op++)
		if ((c = &calls[op])->instructions != 0)
			g_ptr_array_add(notes,
			    g_strdup_printf("instructions in %s: mean %.1f, "
					    "most %" PRIu64 ", calls %" PRIu64,
				op_name(op),
				(double)c->instructions / (double)c->count,
				c->most, c->count));
}
