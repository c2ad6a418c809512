/* The traces that scenarios name. */
#include "harness/trace/recording.h"

static GHashTable *
loaded(void)
{
	static GHashTable *by_path;

	if (by_path == nullptr)
		by_path = g_hash_table_new_full(
		    g_str_hash, g_str_equal, g_free, nullptr);
	return (by_path);
}

/* From now on the path stands for this trace, whatever is on the disk. */
void
trace_remember(const char *path, const struct trace *t)
{
	g_hash_table_insert(
	    loaded(), g_canonicalize_filename(path, nullptr), (void *)t);
}

/* Each file is read once, however many plans follow it. */
const struct trace *
trace_load(const char *path, GError **err)
{
	g_autofree char *key = g_canonicalize_filename(path, nullptr);
	const struct trace *t = g_hash_table_lookup(loaded(), key);
	g_autoptr(recording) r = nullptr;

	if (t != nullptr)
		return (t);
	if ((r = recording_load(path, &(struct hints){}, err)) == nullptr)
		return (nullptr);
	if (r->missing != nullptr) {
		(void)bad_input(err,
		    "%s: %s to `pmcsim trace --format csv', and name the "
		    "file that it writes",
		    path, r->missing);
		return (nullptr);
	}
	trace_remember(path, r->trace);
	return (g_steal_pointer(&r->trace));
}
