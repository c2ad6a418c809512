#include "harness/trace/source.h"

#include <errno.h>
#include <string.h>

#include "harness/util/file.h"

/* Keep what is left, and fill the rest of the window. */
bool
source_refill(struct source *s, GError **err)
{
	size_t left = source_left(s), room = SOURCE_WINDOW - left, n;

	if (s->at_end)
		return (true);
	s->taken = source_offset(s);
	s->next = memmove(s->window, s->next, left);
	n = fread(s->window + left, 1, room, s->file);
	s->end = s->window + left + n;
	*s->end = '\0';
	s->at_end = n < room;
	return (!ferror(s->file) || bad_input(err, "%s", g_strerror(errno)));
}

/* Takes over the file.  source_close() follows, whatever the result. */
bool
source_begin(struct source *s, const char *name, FILE *file, GError **err)
{
	*s = (struct source){ name, file, g_malloc(SOURCE_WINDOW + 1) };
	s->next = s->end = s->window;
	if (!source_refill(s, err)) {
		g_prefix_error(err, "%s: ", name);
		return (false);
	}
	if (g_str_has_prefix(s->next, BYTE_ORDER_MARK))
		s->next += strlen(BYTE_ORDER_MARK);
	return (true);
}

/* "-" is standard input. */
bool
source_open(struct source *s, const char *path, GError **err)
{
	FILE *file = file_open(path, err);

	*s = (struct source){};
	return (file != nullptr &&
	    source_begin(s, strcmp(path, "-") == 0 ? "standard input" : path,
		file, err));
}

void
source_close(struct source *s)
{
	g_clear_pointer(&s->file, fclose);
	g_clear_pointer(&s->window, g_free);
}

/* Where the next line stops, once all of it is in the window; or NULL. */
static char *
find_stop(struct source *s, GError **err)
{
	char *stop;

	for (;;) {
		if (s->after_cr && s->next < s->end) {
			s->next += *s->next == '\n';
			s->after_cr = false;
		}
		stop = s->next + strcspn(s->next, "\r\n");
		if (stop < s->end || s->at_end)
			return (stop);
		if (source_left(s) == SOURCE_WINDOW) {
			(void)bad_input(
			    err, "the line is longer than the limit of 1 MiB");
			return (nullptr);
		}
		if (!source_refill(s, err))
			return (nullptr);
	}
}

/*
 * The next line, which may end in LF, CRLF or CR.  The caller may change it,
 * until the next call.  NULL after the last one, or with an error.
 */
char *
source_line(struct source *s, GError **err)
{
	char *line, *stop = find_stop(s, err);

	if (stop != nullptr && s->next == s->end)
		return (nullptr);
	s->line++;
	if (stop == nullptr)
		return (nullptr);
	if (stop < s->end && *stop == '\0') {
		(void)bad_input(err, "not UTF-8 text: a byte is zero");
		return (nullptr);
	}
	line = s->next;
	s->was_cut = stop == s->end;
	s->after_cr = *stop == '\r';
	s->next = stop + !s->was_cut;
	*stop = '\0';
	return (line);
}
