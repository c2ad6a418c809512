#include "tests/unit/trace/text.h"

/* The file is named "t". */
struct recording *
read_text(
    const char *text, size_t size, const struct hints *hints, GError **err)
{
	struct recording *r = nullptr;
	struct source in;

	if (source_begin(&in, "t", fmemopen((void *)text, size, "r"), err))
		r = recording_read(&in, hints, err);
	source_close(&in);
	return (r);
}

char *
csv_of(const struct trace *t, uint64_t end_ps)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	trace_write_csv(t, end_ps, out);
	fclose(out);
	return (text);
}

void
expect_rows(const struct reading *r)
{
	g_autoptr(GError) error = nullptr;
	g_autoptr(recording)
	    got = read_text(r->text, strlen(r->text), &r->hints, &error);
	g_autofree char *rows = nullptr;

	ck_assert_pstr_eq(
	    got == nullptr ? error->message : got->missing, nullptr);
	g_assert(got != nullptr);
	for (unsigned i = 0; i < got->notes->len; i++)
		ck_assert_ptr_null(strstr(got->notes->pdata[i], "is ignored"));
	rows = csv_of(got->trace, got->duration_ps);
	ck_assert_str_eq(
	    g_strstrip(g_strdelimit(strchr(rows, '\n'), "\n", ' ')), r->want);
}

/* An error, or else what the recording lacks, or else its first note. */
void
expect_message(const struct reading *r)
{
	g_autoptr(GError) error = nullptr;
	g_autoptr(recording)
	    got = read_text(r->text, strlen(r->text), &r->hints, &error);
	g_autofree char *message = nullptr;

	if (got == nullptr)
		message = g_strdup(error->message);
	else if (got->missing != nullptr)
		message = g_strconcat("lacks: ", got->missing, nullptr);
	else
		message = g_strconcat("note: ",
		    got->notes->len > 0 ? got->notes->pdata[0] : "", nullptr);
	ck_assert_msg(
	    g_pattern_match_simple(r->want, message), "got: %s", message);
}
