/*
 * The stand-in shares no text with FreeBSD, so a change is placed by what its
 * lines are (directives, definitions, fields or statements) and by the names
 * in the statements on either side of it.  When in doubt, it is refused.
 */
#include "harness/subject/place.h"

#include <string.h>

#include "harness/subject/ctext.h"
#include "harness/subject/seams.h"
#include "harness/subject/shape.h"
#include "harness/subject/surroundings.h"

#define CHANGES_CODE "it removes or changes hwpmc's own code"
#define IS_FRAGMENT                                                            \
	"it does not add whole statements or declarations, so it changes the " \
	"meaning of hwpmc's own code"

/* A brace changes a statement's meaning, so a pattern must ask for it. */
static bool
is_landmark(const GPtrArray *words, char *const *patterns)
{
	for (; words != nullptr && patterns != nullptr && *patterns != nullptr;
	    patterns++)
		if (words_match(words, *patterns) &&
		    (strcmp(*patterns, "OPEN") == 0 ||
			words_match(words, "!{ !}") ||
			strpbrk(*patterns, "{}") != nullptr))
			return (true);
	return (false);
}

static bool
seam_fits(const struct scope *scope, const struct seam *seam,
    const struct surroundings *at, enum shape shape)
{
	if (seam->continues_if != (shape == ELSE_IF) ||
	    (scope->fields != nullptr && shape != VARIABLES))
		return (false);
	if (at->seam != nullptr)
		return (strcmp(at->seam, seam->name) == 0);
	/* With no context, git's heading gives no place within a function. */
	if (at->scope != nullptr &&
	    (scope->fields != nullptr ? !at->has_context || at->is_certain :
					!at->has_context && at->is_named_alone))
		return (true);
	if (words_match_any(at->with_own, seam->unless) ||
	    (seam->only_with != nullptr &&
		!words_match_any(at->with_own, seam->only_with)))
		return (false);
	if (scope->fields != nullptr)
		return ((is_landmark(at->above, seam->after) &&
			    words_match(at->above, "!=")) ||
		    (is_landmark(at->below, seam->before) &&
			words_match(at->below, "!=")));
	return (is_landmark(at->above, seam->after) ||
	    is_landmark(at->below, seam->before) ||
	    words_match_any(at->gap, seam->amid));
}

static bool
may_be_in(const struct scope *scope, const struct seam *seam,
    const struct surroundings *at)
{
	if (at->scope != nullptr)
		return (strcmp(scope->name, at->scope) == 0);
	return (scope->fields != nullptr ||
	    words_match_any(at->nearby, scope->known_by) ||
	    words_match_any(at->gap, seam->amid));
}

static GPtrArray *
fitting_seams(const char *path, const struct surroundings *at, enum shape shape)
{
	const GPtrArray *scopes = seam_table()->scopes;
	GPtrArray *names = g_ptr_array_new_null_terminated(1, nullptr, TRUE);
	const struct scope *scope;
	const struct seam *seam;

	for (unsigned i = 0; i < scopes->len; i++) {
		scope = scopes->pdata[i];
		for (unsigned j = 0; j < scope->seams->len; j++) {
			seam = scope->seams->pdata[j];
			if (strcmp(scope->file, path) == 0 &&
			    may_be_in(scope, seam, at) &&
			    seam_fits(scope, seam, at, shape))
				g_ptr_array_add(names, seam->name);
		}
	}
	return (names);
}

static bool
find_seam(const char *path, const char *heading, const struct change *c,
    enum shape shape, const char **seam, GError **err)
{
	AUTO_SURROUNDINGS at = look_around(c, heading);
	g_autoptr(GPtrArray) names = fitting_seams(path, &at, shape);
	g_autofree char *list = nullptr;

	if (names->len == 1) {
		*seam = names->pdata[0];
		return (true);
	}
	if (names->len > 1) {
		list = g_strjoinv(", ", (char **)names->pdata);
		return (bad_input(err,
		    "it fits more than one seam (%s); give it more context, "
		    "or name the seam after the hunk's second @@",
		    list));
	}
	if (shape == VARIABLES && !at.is_certain && !is_indented(c->added)) {
		*seam = SEAM_BODY;
		return (true);
	}
	if (!at.has_context && at.seam == nullptr && !at.is_named_alone)
		return (bad_input(err,
		    "it has no context; give it some, or name the seam after "
		    "the hunk's second @@"));
	if (at.scope == nullptr)
		return (bad_input(err,
		    "its context shows no place where the stand-in has a "
		    "seam"));
	return (bad_input(err, "the stand-in has no seam at that place in %s",
	    at.seam != nullptr ? at.seam : at.scope));
}

/* Whether the change, or a statement near it, has one of the patterns. */
bool
place_shows(const struct change *c, char *const *patterns)
{
	AUTO_SURROUNDINGS at = look_around(c, "");

	return (words_match_any(at.with_own, patterns));
}

bool
place_change(const char *path, const char *heading, struct change *c,
    const char **seam, GError **err)
{
	AUTO_CTEXT before = ctext_read(c->before, false);
	AUTO_CTEXT removed = ctext_read(c->removed, before.opens_comment);
	AUTO_CTEXT added = ctext_read(c->added, before.opens_comment);
	enum shape shape;

	*seam = nullptr;
	/* Below code, a line that begins with a star is no comment's. */
	if (before.tokens->len > 0 && !before.opens_comment &&
	    (added.closes_comment || removed.closes_comment))
		return (bad_input(
		    err, c->removed->len > 0 ? CHANGES_CODE : IS_FRAGMENT));
	if (g_string_equal(removed.tokens, added.tokens) &&
	    (added.opens_comment == removed.opens_comment ||
		(c->removed->len == 0 && added.closes_comment)))
		return (true);
	if (removed.tokens->len > 0)
		return (bad_input(err, CHANGES_CODE));
	shape = slide_to_whole(c);
	if (shape == FRAGMENT)
		return (bad_input(err, IS_FRAGMENT));
	if (shape <= DEFINITIONS) {
		*seam = shape == DIRECTIVES ? SEAM_HEAD : SEAM_BODY;
		return (true);
	}
	return (find_seam(path, heading, c, shape, seam, err));
}
