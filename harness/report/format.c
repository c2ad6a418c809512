/* Choosing a report's writer, by --format's name or a file's extension. */
#include <errno.h>
#include <unistd.h>

#include "harness/report/writer.h"
#include "harness/util/file.h"

static const struct format {
	const char *name;
	const char *extension;
	void (*write)(const struct report *r, FILE *out);
} formats[] = {
	{ "text", ".txt", report_write_text },
	{ "json", ".json", report_write_json },
	{ "tap", ".tap", report_write_tap },
	{ "junit", ".xml", report_write_junit },
	{ "sarif", ".sarif", report_write_sarif },
	{ "markdown", ".md", report_write_markdown },
	{ "html", ".html", report_write_html },
};

/* A page needs more of a run than the others do, so it is only a --report. */
const char report_formats[] = "text|json|tap|junit|sarif|markdown";

void
report_write(const struct report *r, const char *format, FILE *out)
{
	const struct format *f = formats + nitems(formats) - 1;

	while (f > formats && g_strcmp0(format, f->name) != 0)
		f--;
	f->write(r, out);
}

static const struct format *
format_of(const char *path)
{
	const char *extension = strrchr(path, '.');

	for (size_t i = 0; extension != nullptr && i < nitems(formats); i++)
		if (g_ascii_strcasecmp(extension, formats[i].extension) == 0)
			return (&formats[i]);
	return (nullptr);
}

static bool
check_file(const char *path, GError **err)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *inside = g_build_filename(folder, ".", nullptr);

	if (format_of(path) == nullptr)
		return (bad_input(err,
		    "--report: '%s' does not end in one of " REPORT_EXTENSIONS,
		    path));
	if (g_file_test(path, G_FILE_TEST_IS_DIR))
		errno = EISDIR;
	else if (access(inside, W_OK) == 0)
		return (true);
	return (bad_input(
	    err, "--report: cannot write %s: %s", path, g_strerror(errno)));
}

/* So that a slip in a name does not cost a long search. */
bool
report_check_files(char *const *paths, GError **err)
{
	for (; paths != nullptr && *paths != nullptr; paths++)
		if (!check_file(*paths, err))
			return (false);
	return (true);
}

bool
report_wants_page(char *const *paths)
{
	for (; paths != nullptr && *paths != nullptr; paths++)
		if (format_of(*paths)->write == report_write_html)
			return (true);
	return (false);
}

bool
report_write_files(const struct report *r, char *const *paths, GError **err)
{
	struct output out;

	for (; paths != nullptr && *paths != nullptr; paths++) {
		if (!output_open(&out, *paths, err))
			return (false);
		format_of(*paths)->write(r, out.stream);
		if (!output_close(&out, err))
			return (false);
	}
	return (true);
}
