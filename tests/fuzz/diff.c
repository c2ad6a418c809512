/* A diff, from its text to the tree that would be compiled. */
#include <string.h>

#include "harness/subject/tree.h"
#include "tests/fuzz/fuzz.h"

static gboolean
check_path(void *path, void *text, void *unused)
{
	g_assert(!g_path_is_absolute(path) && strstr(path, "..") == nullptr &&
	    strchr(path, ' ') == nullptr);
	return (FALSE);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);
	struct graft *g = graft_new();
	GError *error = nullptr;
	struct tree t;
	bool ok;

	if ((ok = graft_diff(g, text, "input", &error))) {
		t = tree_build(g);
		g_tree_foreach(t.files, check_path, nullptr);
		tree_clear(&t);
	}
	fuzz_check(ok, &error);
	return (0);
}
