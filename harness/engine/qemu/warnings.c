/* What FreeBSD reports on its console, and then goes on from. */
#include "harness/engine/qemu/qemu.h"

struct warning {
	const struct rule *rule;
	const char *kind;
	const char *pattern;
	const char *names; /* within that, its locks or its type of memory */
};

static const struct warning warnings[] = {
	{ &rule_lock, "witness-order",
	    "(?:lock order reversal|acquiring duplicate lock).*\n.*\n.*"
	    "(?:\n 3rd .*)?",
	    "(?|\\((.*), .*\\) @|type: \"(.*)\")" },
	{ &rule_context, "witness-sleep",
	    "^.* with the following (?:non-sleepable )?locks held:\n.*",
	    "^(?:exclusive|shared) (.*) r = " },
	{ &rule_leak, "malloc-type", "Warning: memory type .* leaked memory.*",
	    "type (.*) leaked" },
};

static GMatchInfo *
search(const char *pattern, const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new(
	    pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, nullptr);
	GMatchInfo *match;

	g_regex_match(regex, text, 0, &match);
	return (match);
}

/* With the names, so that a known warning in a baseline hides no other. */
static char *
kind_of(const struct warning *w, const char *found)
{
	g_autoptr(GMatchInfo) match = search(w->names, found);
	g_autoptr(GString) kind = g_string_new(w->kind);

	for (; g_match_info_matches(match); g_match_info_next(match, nullptr)) {
		g_autofree char *name = g_match_info_fetch(match, 1);

		g_string_append_c(kind, '-');
		for (const char *p = name; *p != '\0'; p++)
			if (g_ascii_isalnum(*p))
				g_string_append_c(kind, g_ascii_tolower(*p));
			else if (kind->str[kind->len - 1] != '-')
				g_string_append_c(kind, '-');
		if (kind->str[kind->len - 1] == '-')
			g_string_truncate(kind, kind->len - 1);
	}
	return (g_strndup(kind->str, MAX_KIND - 1));
}

static void
report_all(const struct warning *w, const char *text, const struct event *last)
{
	g_autoptr(GMatchInfo) match = search(w->pattern, text);

	for (; g_match_info_matches(match); g_match_info_next(match, nullptr)) {
		g_autofree char *found = g_match_info_fetch(match, 0);
		g_autofree char *kind = kind_of(w, found);

		finding_at(w->rule, kind, last, &(struct trail){},
		    "the console says: %s", g_strdelimit(found, "\n", ';'));
	}
}

bool
warnings_judge(const char *console, const struct event *last)
{
	const char *text = strstr(console, CONSOLE_MARK);

	facts.is_patient =
	    true; /* The run is over, so repeats cannot end it. */
	for (size_t i = 0; text != nullptr && i < nitems(warnings); i++)
		report_all(&warnings[i], text, last);
	return (text != nullptr);
}
