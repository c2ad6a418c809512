/*
 * A name is a generic one, as perf(1) has them; r and a select register in
 * hexadecimal; or the vendor's, which libpfm4 knows.
 */
#include "harness/scenario/pmu_event.h"

#include <perfmon/pfmlib.h>

#include "harness/scenario/plan.h"
#include "harness/util/units.h"
#include "sim/registers.h"

#define NONE 0
#define MAX_PER_MILLE 16000
#define CONTROL_BITS (EVSEL_USR | EVSEL_OS | EVSEL_INT | EVSEL_EN)
#define FILTER_BITS (EVSEL_EDGE | EVSEL_INV | 0xFF000000 | EVSEL_GUEST_ONLY)

/* Intel's event 0 stands for the fixed counter that its unit mask names. */
static const struct {
	const char *name;
	uint16_t amd;
	uint16_t intel;
} generic[] = {
	{ "cycles", 0x76, 0x003C },
	{ "ref-cycles", NONE, 0x0300 },
	{ "bus-cycles", NONE, 0x013C },
	{ "instructions", 0xC0, 0x00C0 },
	{ "branches", 0xC2, 0x00C4 },
	{ "branch-misses", 0xC3, 0x00C5 },
	{ "cache-references", NONE, 0x4F2E },
	{ "cache-misses", NONE, 0x412E },
};

static struct pmu_event
event_of(enum sim_vendor vendor, uint64_t select)
{
	uint64_t fixed = (select >> 8 & 0xFF) - 1;

	select &= ~CONTROL_BITS;
	if (vendor == SIM_INTEL && (select & 0xFF) == 0 &&
	    fixed < SIM_MAX_FIXED)
		return ((struct pmu_event){
		    select, PMC_CLASS_IAF, sim_fixed_events[fixed] });
	return ((struct pmu_event){ select,
	    vendor == SIM_INTEL ? PMC_CLASS_IAP : PMC_CLASS_K8,
	    sim_event_of(vendor, select) });
}

/* Its class is 0 if this vendor has no event of that name. */
struct pmu_event
pmu_event_generic(enum sim_vendor vendor, const char *name)
{
	uint64_t select = NONE;

	if (g_ascii_strcasecmp(name, "soft") == 0)
		return ((struct pmu_event){ 0, PMC_CLASS_SOFT, SOFT_EVENT });
	/* What an in-kernel sampler asks for, and so the rows that it wants. */
	if (g_ascii_strcasecmp(name, "clock") == 0)
		return (vendor != SIM_INTEL ?
			pmu_event_generic(vendor, "cycles") :
			(struct pmu_event){
			    0x013C, PMC_CLASS_IAF, SIM_EV_REF_CYCLES });
	for (size_t i = 0; i < nitems(generic); i++)
		if (g_ascii_strcasecmp(name, generic[i].name) == 0)
			select = vendor == SIM_INTEL ? generic[i].intel :
						       generic[i].amd;
	return (
	    select != NONE ? event_of(vendor, select) : (struct pmu_event){});
}

static bool
no_such_event(
    const struct profile *p, const char *name, const char *why, GError **err)
{
	g_autoptr(GString) known = g_string_new(nullptr);

	for (size_t i = 0; i < nitems(generic); i++)
		if (pmu_event_generic(p->machine.vendor, generic[i].name).class)
			g_string_append_printf(known, "%s, ", generic[i].name);
	return (bad_input(err,
	    "%s has no event '%s' (%s); try %sthe vendor's name for one, or a "
	    "raw code such as r00c0",
	    p->name, name, why, known->str));
}

static bool
ask_libpfm(
    const struct profile *p, const char *name, uint64_t *select, GError **err)
{
	g_autofree char *full = g_strconcat(p->pmu, "::", name, nullptr);
	uint64_t codes[4];
	pfm_pmu_encode_arg_t arg = { codes, .size = sizeof(arg),
		.count = nitems(codes) };
	int error;

	if (p->pmu == nullptr)
		return (no_such_event(
		    p, name, "the profile names no 'pmu' of libpfm4's", err));
	/* The host's own PMU is of no account. */
	g_setenv("LIBPFM_ENCODE_INACTIVE", "1", TRUE);
	g_unsetenv("LIBPFM_FORCE_PMU");
	if ((error = pfm_initialize()) == PFM_SUCCESS)
		error = pfm_get_os_event_encoding(
		    full, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &arg);
	if (error != PFM_SUCCESS)
		return (no_such_event(p, name, pfm_strerror(error), err));
	*select = codes[0];
	return ((arg.count == 1 && (~*select & (EVSEL_OS | EVSEL_USR)) == 0 &&
		    strchr(name, ',') == nullptr) ||
	    bad_input(err,
		"'%s': pmcsim counts one event at a time, in every ring, with "
		"one select register",
		name));
}

bool
pmu_event_parse(const struct profile *p, const char *name,
    struct pmu_event *event, GError **err)
{
	uint64_t select = 0;

	if ((*event = pmu_event_generic(p->machine.vendor, name)).class != 0)
		return (true);
	if ((name[0] != 'r' ||
		!g_ascii_string_to_unsigned(
		    name + 1, 16, 0, UINT64_MAX, &select, nullptr)) &&
	    !ask_libpfm(p, name, &select, err))
		return (false);
	*event = event_of(p->machine.vendor, select);
	return ((select & FILTER_BITS) == 0 ||
	    bad_input(err,
		"'%s' has a counter mask or another filter, and pmcsim keeps "
		"no true count to judge that against",
		name));
}

bool
bind_pmu_event(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	const struct plan *plan = b->context;
	g_autofree char *name = bind_text(b, node);
	struct profile p = *plan->profile;

	p.machine = plan->machine;
	return (name != nullptr &&
	    (pmu_event_parse(&p, name, to, b->err) || bind_blame(b, f, node)));
}

static bool
bind_rate(struct binder *b, const struct field *f, const yaml_node_pair_t *pair,
    uint32_t per_mille[SIM_NEVENTS])
{
	yaml_document_t *document = &b->file->document;
	yaml_node_t *key = yaml_document_get_node(document, pair->key);
	g_autofree char *rate = nullptr;
	struct pmu_event event;
	uint64_t value;

	if (!bind_pmu_event(b, f, key, &event) ||
	    (rate = bind_text(
		 b, yaml_document_get_node(document, pair->value))) == nullptr)
		return (false);
	if (event.counts <= SIM_EV_BUS_CYCLES || event.counts == SOFT_EVENT)
		return (bind_fail(b, key,
		    "rates: the clock sets the rate of cycles, and 'soft' "
		    "steps that of software events"));
	if (!parse_decimal(rate, 3, &value) || value > MAX_PER_MILLE)
		return (bind_fail(b, key,
		    "rates: '%s' is not a number of events a cycle from 0 to "
		    "%u",
		    rate, MAX_PER_MILLE / PER_MILLE));
	per_mille[event.counts] = (uint32_t)value;
	return (true);
}

/* Events in a core cycle, by name.  The others keep the model's usual rates. */
bool
bind_rates(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	struct workload *w = to;

	if (node->type != YAML_MAPPING_NODE)
		return (bind_fail(
		    b, node, "rates: expected 'event: events a cycle' pairs"));
	w->has_rates = true;
	memcpy(w->per_mille, sim_usual_mix, sizeof(w->per_mille));
	for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
	    pair < node->data.mapping.pairs.top; pair++)
		if (!bind_rate(b, f, pair, w->per_mille))
			return (false);
	return (true);
}
