/* Putting one mutant through the gate: the scenarios, then a race search. */
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "harness/cli/mutate.h"

/* Most mutants fail at once, so the first batches of plans are small. */
#define FIRST_BATCH 8

static bool
is_loaded(Elf *elf, Elf_Scn *section)
{
	GElf_Shdr h;

	if (gelf_getshdr(section, &h) == nullptr)
		return (false);
	return (h.sh_type == SHT_RELA ?
		is_loaded(elf, elf_getscn(elf, h.sh_info)) :
		(h.sh_flags & SHF_ALLOC) != 0);
}

/* Of all that reaches memory, and so without the line numbers. */
static char *
digest_of(const struct subject *s)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
	int fd = open(s->module_path, O_RDONLY | O_CLOEXEC);
	Elf *elf = elf_begin(fd, ELF_C_READ, nullptr);
	const Elf_Data *data;

	for (Elf_Scn *scn = nullptr;
	    (scn = elf_nextscn(elf, scn)) != nullptr;) {
		if (!is_loaded(elf, scn) ||
		    (data = elf_rawdata(scn, nullptr)) == nullptr)
			continue;
		g_checksum_update(
		    sum, (const guchar *)&data->d_size, sizeof(data->d_size));
		if (data->d_buf != nullptr)
			g_checksum_update(
			    sum, data->d_buf, (gssize)data->d_size);
	}
	elf_end(elf);
	close(fd);
	return (g_strdup(g_checksum_get_string(sum)));
}

/* Whether these plans show anything that they do not show on the original. */
static bool
kills(struct gate *g, const struct subject *mutant, struct verdict *v,
    GError **err)
{
	const struct result *result;

	g->report = report_new("mutate", mutant);
	if (g->plans->len == 0 || !gate_run(g, err))
		return (false);
	for (unsigned i = 0; i < g->plans->len; i++) {
		result = RESULT(g->report, i);
		for (unsigned j = 0; j < result->findings->len; j++)
			if (REPORTED(result, j)->known == NOT_KNOWN)
				return (g_snprintf(v->why, sizeof(v->why),
				    "%s in %s on %s", REPORTED(result, j)->rule,
				    result->scenario, result->profile));
		if (result->failure != nullptr && !g->is_search)
			return (
			    g_strlcpy(v->why, result->failure, sizeof(v->why)));
	}
	return (false);
}

static bool
is_caught(struct ordeal *o, const struct subject *mutant, struct verdict *v,
    GError **err)
{
	g_autoptr(GPtrArray) batch = g_ptr_array_new();
	struct gate g = { &(struct common){ .jobs = 1 }, nullptr, batch, -1,
		.original = o->original };

	for (unsigned i = 0; i < o->plans->len && *err == nullptr; i++) {
		g_ptr_array_add(batch, o->plans->pdata[i]);
		if (2 * batch->len < i + 2 * FIRST_BATCH &&
		    i + 1 < o->plans->len)
			continue;
		if (kills(&g, mutant, v, err))
			return (true);
		g_ptr_array_set_size(batch, 0);
	}
	o->search.subject = mutant;
	g.is_search = true;
	return (*err == nullptr && o->search.max_runs > 0 &&
	    search_run(&o->search, err) &&
	    (g.plans = triage(&o->search, err)) != nullptr &&
	    kills(&g, mutant, v, err));
}

struct verdict
ordeal_judge(struct ordeal *o, const struct mutant *m)
{
	const struct subject *s = o->original;
	struct verdict v = { FATE_NOT_C };
	g_autofree char *digest = nullptr, *original = digest_of(s);
	g_autoptr(GError) error = nullptr;
	struct subject *mutant;

	mutant_apply(m);
	mutant = subject_from_graft(s->kind, s->path, s->graft,
	    engine_build(BUILD_CHECKED), kernel_resolve, &error);
	if (mutant == nullptr &&
	    g_error_matches(error, PMCSIM_ERROR, STATUS_INPUT))
		return (v);
	if (mutant != nullptr) {
		engine_prepare(mutant);
		digest = digest_of(mutant);
		if (strcmp(digest, original) == 0)
			return ((struct verdict){ FATE_SAME_CODE });
		v.fate = is_caught(o, mutant, &v, &error) ? FATE_KILLED :
							    FATE_SURVIVED;
	}
	if (error != nullptr) {
		v.fate = FATE_UNKNOWN;
		g_strlcpy(v.why, error->message, sizeof(v.why));
	}
	return (v);
}
