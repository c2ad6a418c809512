/*
 * One slip shows in many scenarios, on many profiles.  Reports that people read
 * gather its findings by rule, kind and place.
 */
#include "harness/report/writer.h"

/* A kind's length without the operation, or the word for a first sample. */
static int
stem_length(const char *kind)
{
	const char *end = g_strrstr(kind, "-in-");

	if (end == nullptr && g_str_has_suffix(kind, "-first"))
		end = strrchr(kind, '-');
	return ((int)(end != nullptr ? (size_t)(end - kind) : strlen(kind)));
}

/* Each shrunk race needs something of its own, and so stands alone. */
static char *
key_of(const struct reported *f)
{
	return (g_strdup_printf("%s\n%.*s\n%d\n%p\n%s", f->rule,
	    stem_length(f->kind), f->kind, f->known,
	    f->result->needs != nullptr ? f->result : nullptr, f->location));
}

/* Into all_rules[]; that of its last entry, NULL, if the rule is not there. */
unsigned
rule_index(const char *name)
{
	unsigned i = 0;

	while (all_rules[i] != nullptr && strcmp(all_rules[i]->name, name) != 0)
		i++;
	return (i);
}

static int
compare_faults(const void *a, const void *b)
{
	const struct reported *x = (*(struct fault *const *)a)->first;
	const struct reported *y = (*(struct fault *const *)b)->first;

	if (x->known != y->known)
		return ((int)x->known - (int)y->known);
	return ((int)rule_index(x->rule) - (int)rule_index(y->rule));
}

static void
free_fault(void *f)
{
	g_ptr_array_unref(((struct fault *)f)->all);
	g_free(f);
}

static void
add_finding(GPtrArray *faults, GHashTable *by_key, struct reported *f)
{
	g_autofree char *key = key_of(f);
	struct fault *fault = g_hash_table_lookup(by_key, key);

	if (fault == nullptr) {
		fault = g_new(struct fault, 1);
		*fault = (struct fault){ 0, f, g_ptr_array_new() };
		g_ptr_array_add(faults, fault);
		g_hash_table_insert(by_key, g_steal_pointer(&key), fault);
	}
	g_ptr_array_add(fault->all, f);
}

/* The new ones first, then by rule, then as they were met. */
GPtrArray *
report_faults(const struct report *r)
{
	GPtrArray *faults = g_ptr_array_new_with_free_func(free_fault);
	g_autoptr(GHashTable) by_key = g_hash_table_new_full(
	    g_str_hash, g_str_equal, g_free, nullptr);

	for (unsigned i = 0; i < r->results->len; i++)
		for (unsigned j = 0; j < RESULT(r, i)->findings->len; j++)
			add_finding(faults, by_key, REPORTED(RESULT(r, i), j));
	g_ptr_array_sort(faults, compare_faults);
	for (unsigned i = 0; i < faults->len; i++)
		FAULT(faults, i)->number = i + 1;
	return (faults);
}

unsigned
faults_count_new(const GPtrArray *faults)
{
	unsigned n = 0;

	while (n < faults->len && FAULT(faults, n)->first->known == NOT_KNOWN)
		n++;
	return (n);
}

/* "step (zen2), and 3 more runs" */
char *
fault_extent(const struct fault *f)
{
	g_autofree char *name = result_name(f->first->result);
	const struct reported *const *all = (void *)f->all->pdata;
	unsigned others = 0;

	for (unsigned i = 1; i < f->all->len; i++)
		others += all[i]->result != all[i - 1]->result;
	if (others == 0)
		return (g_steal_pointer(&name));
	return (g_strdup_printf(
	    "%s, and %u more run%s", name, others, others > 1 ? "s" : ""));
}
