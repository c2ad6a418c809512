/* Writing a race out as a scenario: its world's, with other threads. */
#include "harness/scenario/case.h"
#include "harness/search/search.h"

struct writer {
	struct binder source;
	yaml_document_t *to;
};

static int
scalar(yaml_document_t *d, const char *text)
{
	return (yaml_document_add_scalar(
	    d, nullptr, (yaml_char_t *)text, -1, YAML_ANY_SCALAR_STYLE));
}

static int
number(yaml_document_t *d, unsigned n)
{
	g_autofree char *text = g_strdup_printf("%u", n);

	return (scalar(d, text));
}

static void
put(yaml_document_t *d, int mapping, const char *key, int value)
{
	yaml_document_append_mapping_pair(d, mapping, scalar(d, key), value);
}

static yaml_node_t *
node_at(struct writer *w, int index)
{
	return (yaml_document_get_node(&w->source.file->document, index));
}

/* On one line, and with the variant's values for its variables. */
static int
copy(struct writer *w, yaml_node_t *node)
{
	g_autofree char *text = nullptr;
	yaml_node_t *item;
	int to;

	if (node->type == YAML_SCALAR_NODE) {
		text = bind_text(&w->source, node);
		return (scalar(w->to, text));
	}
	if (node->type == YAML_SEQUENCE_NODE) {
		to = yaml_document_add_sequence(w->to, nullptr, 0);
		for (size_t i = 0; (item = bind_item(&w->source, node, i)); i++)
			yaml_document_append_sequence_item(
			    w->to, to, copy(w, item));
		return (to);
	}
	to = yaml_document_add_mapping(w->to, nullptr, YAML_FLOW_MAPPING_STYLE);
	for (yaml_node_pair_t *p = node->data.mapping.pairs.start;
	    p < node->data.mapping.pairs.top; p++)
		put(w->to, to, (char *)node_at(w, p->key)->data.scalar.value,
		    copy(w, node_at(w, p->value)));
	return (to);
}

static int
threads_of(struct writer *w, const struct plan *plan, const struct race *race)
{
	int steps, thread,
	    threads = yaml_document_add_sequence(w->to, nullptr, 0);

	for (int t = 0; t < race->nthreads; t++) {
		steps = 0;
		for (int i = 0; i < race->nmoves; i++) {
			if (race->moves[i].thread != t)
				continue;
			if (steps == 0)
				steps = yaml_document_add_sequence(
				    w->to, nullptr, 0);
			yaml_document_append_sequence_item(w->to, steps,
			    copy(w, PALETTE(plan, race->moves[i].step)->node));
		}
		if (steps == 0)
			continue;
		thread = yaml_document_add_mapping(w->to, nullptr, 0);
		put(w->to, thread, "cpu", number(w->to, race->cpus[t]));
		put(w->to, thread, "steps", steps);
		yaml_document_append_sequence_item(w->to, threads, thread);
	}
	return (threads);
}

static int
schedule_of(yaml_document_t *d, const struct anchor *anchors, unsigned count)
{
	int entry, schedule = yaml_document_add_sequence(d, nullptr, 0);

	for (const struct anchor *a = anchors; a < anchors + count; a++) {
		entry = yaml_document_add_mapping(
		    d, nullptr, YAML_FLOW_MAPPING_STYLE);
		put(d, entry, "do", scalar(d, action_names[a->action]));
		put(d, entry, "cpu", number(d, a->cpu));
		put(d, entry, "line", scalar(d, a->line));
		put(d, entry, "visit", number(d, a->visit));
		yaml_document_append_sequence_item(d, schedule, entry);
	}
	return (schedule);
}

char *
script_format(const struct plan *plan, const struct race *race,
    const struct anchor *anchors, unsigned nanchors)
{
	static const char *const kept[] = { "version", "cpus", "machine",
		"kernel", "workload", "clock", "trace", "steps" };
	const struct variant *v = plan->variant;
	yaml_document_t d;
	struct writer w = { { v->scenario->file, v->variables }, &d };
	yaml_node_t *node;
	int root;

	yaml_document_initialize(&d, nullptr, nullptr, nullptr, 1, 1);
	root = yaml_document_add_mapping(&d, nullptr, YAML_BLOCK_MAPPING_STYLE);
	for (size_t i = 0; i < nitems(kept); i++)
		if ((node = bind_find(
			 &w.source, bind_root(&w.source), kept[i])) != nullptr)
			put(&d, root, kept[i], copy(&w, node));
	put(&d, root, "threads", threads_of(&w, plan, race));
	if (nanchors > 0)
		put(&d, root, "schedule", schedule_of(&d, anchors, nanchors));
	return (case_dump(&d));
}
