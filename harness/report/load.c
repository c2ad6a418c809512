#include "harness/report/load.h"

#include "harness/util/file.h"

#define MAX_REPORT (256 * MIB)

json_t *
report_load(const char *path, GError **err)
{
	g_autofree char *text = file_read_text(path, MAX_REPORT, err);
	json_error_t error;
	json_t *root;

	if (text == nullptr)
		return (nullptr);
	if ((root = json_loads(text, 0, &error)) == nullptr)
		(void)bad_input(err,
		    "%s:%d: not a JSON report (%s); make one with --format "
		    "json",
		    path, error.line, error.text);
	return (root);
}

/* What is no name is a need that nothing has. */
char **
needs_from_json(json_t *list)
{
	char **names = g_new0(char *, json_array_size(list) + 1);
	const char *name;

	for (size_t i = 0; i < json_array_size(list); i++) {
		name = json_string_value(json_array_get(list, i));
		names[i] = g_strdup(name != nullptr ? name : "?");
	}
	return (names);
}

bool
needs_include(char *const *all, char *const *some)
{
	for (; *some != nullptr; some++)
		if (!g_strv_contains((const char *const *)all, *some))
			return (false);
	return (true);
}
