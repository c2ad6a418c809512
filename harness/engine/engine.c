/* Choosing between the engines, and getting the chosen one ready. */
#include "harness/engine/internal.h"
#include "harness/engine/unicorn/emulator.h"
#include "harness/engine/unicorn/sprint.h"

enum engine_kind engine_kind;

const char *const engine_names[] = { "native", "unicorn", nullptr };

bool
engine_choose(const char *name, GError **err)
{
	if (name == nullptr)
		return (true);
	if (!g_strv_contains(engine_names, name))
		return (bad_input(
		    err, "--engine: '%s' is neither native nor unicorn", name));
	engine_kind = strcmp(name, engine_names[ENGINE_UNICORN]) == 0 ?
	    ENGINE_UNICORN :
	    ENGINE_NATIVE;
	return (engine_kind == ENGINE_NATIVE || core_load_library(err));
}

/* Unicorn sees each access itself, and added calls would split instructions. */
enum build
engine_build(enum build wanted)
{
	if (engine_kind == ENGINE_NATIVE)
		return (wanted);
	return (wanted == BUILD_COVERAGE ? BUILD_PLAIN_COVERAGE : BUILD_PLAIN);
}

void
engine_prepare(struct subject *s)
{
	if (engine_kind == ENGINE_NATIVE)
		rewrite_sites(s);
	else
		sprint_fence_sites(s);
	module_protect(s->module);
	if (engine_kind == ENGINE_UNICORN)
		emulator_prepare(s);
	sandbox_prepare();
}

void
engine_start(void)
{
	faults_catch();
	if (engine_kind == ENGINE_NATIVE)
		native_start();
	zones_map();
	sandbox_enter();
}
