/* What the player calls, and only the host needs.  See ../../fit.c. */
#include "harness/engine/qemu/guest/probe/probe.h"
#include "harness/engine/run.h"

void
engine_start(void)
{
}

void
queue_init(void)
{
}

void
user_init(const struct plan *plan)
{
}

void
user_finish(void)
{
}

void
user_step(const struct step *s)
{
	run_cannot("a guest plays no libpmc calls or programs");
}

void
run_pause(void)
{
}

void
threads_play(const struct plan *plan, const struct race *race)
{
	run_cannot("a guest cannot follow a schedule of threads");
}

bool
debug_enumerator(const struct debug *d, const char *name, uint64_t *value)
{
	run_cannot("a guest cannot look up %s in the driver's DWARF", name);
}
