/* Choosing a report's writer by the name that --format gives. */
#include "harness/report/report.h"

const char report_formats[] = "text|json";

void
report_write(const struct report *r, const char *format, FILE *out)
{
	if (g_strcmp0(format, "json") == 0)
		report_write_json(r, out);
	else
		report_write_text(r, out);
}
