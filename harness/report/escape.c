/* File names, diffs and panic messages are the user's, and must stay text. */
#include "harness/report/writer.h"

#define REPLACEMENT 0xFFFD

/* Some of these XML forbids; the rest break a line or reorder what follows. */
static bool
is_unprintable(gunichar c)
{
	return (g_unichar_iscntrl(c) || (c >= 0x2028 && c <= 0x202E) ||
	    (c >= 0x2066 && c <= 0x2069) || c == 0xFFFE || c == 0xFFFF);
}

static char *
replace_unprintable(const char *text, const char *kept)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *clean = g_string_sized_new(strlen(valid));
	gunichar c;

	for (const char *p = valid; *p != '\0'; p = g_utf8_next_char(p)) {
		c = g_utf8_get_char(p);
		g_string_append_unichar(clean,
		    is_unprintable(c) && strchr(kept, *p) == nullptr ?
			REPLACEMENT :
			c);
	}
	return (g_string_free(clean, FALSE));
}

/* One line of valid UTF-8. */
char *
printable(const char *text)
{
	return (replace_unprintable(text, ""));
}

/* As fprintf(), for XML or HTML: the format is markup and the arguments text.
 */
void
markup(FILE *out, const char *format, ...)
{
	g_autofree char *clean = nullptr, *escaped = nullptr;
	const char *control, *rest;
	va_list ap;

	va_start(ap, format);
	escaped = g_markup_vprintf_escaped(format, ap);
	va_end(ap);
	clean = replace_unprintable(escaped, "\t\n");
	rest = clean;

	/* GLib writes control characters as references, which XML 1.0 bars. */
	while ((control = strstr(rest, "&#x")) != nullptr) {
		fprintf(out, "%.*s\uFFFD", (int)(control - rest), rest);
		rest = strchr(control, ';') + 1;
	}
	fputs(rest, out);
}
