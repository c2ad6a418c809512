/* From addresses in a subject to the line that its author should look at. */
#include "harness/subject/lines.h"
#include "harness/subject/tree.h"

/* What to call a source file if it is the patch's own; otherwise NULL. */
const char *
subject_patch_file(const struct subject *s, const char *file)
{
	const char *mark = strstr(file, PATCH_MARK);

	if (s->graft == nullptr || mark == nullptr)
		return (nullptr);
	return (strcmp(mark + 1, USER_DIFF) == 0 ? s->path : mark + 1);
}

uintptr_t
subject_original_pc(const struct subject *s, uintptr_t pc)
{
	const struct moved *m;

	if (!range_has(s->module->spare_code, pc))
		return (pc);
	for (unsigned i = s->moved->len; i-- > 0;)
		if ((m = &g_array_index(s->moved, struct moved, i))->to <= pc)
			return (m->from);
	return (pc);
}

/* The user's diff, then our sampler, then the driver, and last its headers. */
static int
interest(const struct subject *s, struct source_line line)
{
	const char *own = subject_patch_file(s, line.file);

	if (line.number == 0)
		return (0);
	if (own != nullptr)
		return (own == s->path ? 4 : 3);
	return (g_str_has_suffix(line.file, ".h") ? 1 : 2);
}

const char *
subject_file_name(const struct subject *s, const char *file)
{
	const char *name = subject_patch_file(s, file);

	if (name == nullptr)
		name = strstr(
		    file, s->graft != nullptr ? "harness/" : "sys/dev/");
	return (name != nullptr ? name : file);
}

/* "file:line", or an empty string if the trail has no line. */
char *
subject_locate(const struct subject *s, const struct trail *trail)
{
	struct source_line best = {}, lines[MAX_INLINED];
	int n;

	for (int i = 0; i < TRAIL_DEPTH && trail->pc[i] != 0; i++) {
		n = debug_locate(
		    s->debug, subject_original_pc(s, trail->pc[i] - 1), lines);
		for (int j = 0; j < n; j++)
			if (interest(s, lines[j]) >
			    (best.file != nullptr ? interest(s, best) : 0))
				best = lines[j];
	}
	if (best.file == nullptr)
		return (g_strdup(""));
	return (g_strdup_printf(
	    "%s:%u", subject_file_name(s, best.file), best.number));
}
