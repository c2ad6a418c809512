/* The traces that scenarios name. */
#include "harness/trace/trace.h"

/* Each file is read once, however many plans follow it. */
const struct trace *
trace_load(const char *path, GError **err)
{
	static GHashTable *loaded;
	g_autofree char *key = g_canonicalize_filename(path, NULL);
	struct trace *t;

	if (loaded == NULL)
		loaded = g_hash_table_new(g_str_hash, g_str_equal);
	if ((t = g_hash_table_lookup(loaded, key)) == NULL &&
	    (t = trace_read_csv(path, err)) != NULL)
		g_hash_table_insert(loaded, g_steal_pointer(&key), t);
	return (t);
}
