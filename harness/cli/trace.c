/* pmcsim trace: read a trace, and say what is in it. */
#include <jansson.h>

#include "harness/cli/cli.h"

static void
write_json(const struct trace *t)
{
	json_auto_t *root = json_pack("{si si si sf sf sf}", "version", 1,
	    "cpus", MAX(t->cpus, 1), "rows", t->rows, "duration_s",
	    (double)t->last_ps / PS_PER_S, "min_mhz", t->min_khz / 1000.0,
	    "max_mhz", t->max_khz / 1000.0);

	json_dumpf(root, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
	putchar('\n');
}

static void
write_text(const struct trace *t)
{
	if (t->cpus == 0)
		printf("cpus      any number\n");
	else
		printf("cpus      %u\n", t->cpus);
	printf("rows      %u\nduration  %s\nbusy MHz  %g to %g\n", t->rows,
	    format_duration((double)t->last_ps).s, t->min_khz / 1000.0,
	    t->max_khz / 1000.0);
}

static enum status
trace(const struct command *self, char ***argv, GError **err)
{
	char *format = NULL;
	const GOptionEntry entries[] = {
		OPTION("format", 0, &format, "text (default) or json", "NAME"),
		{ 0 },
	};
	const struct trace *t;

	if (!parse_options(self, entries, NULL, 1, 1, argv, err) ||
	    !check_choice("--format", format, "text|json", err) ||
	    (t = trace_load((*argv)[0], err)) == NULL)
		return (STATUS_INPUT);
	if (g_strcmp0(format, "json") == 0)
		write_json(t);
	else
		write_text(t);
	return (STATUS_PASS);
}

const struct command command_trace = {
	"trace",
	"FILE",
	"Summarise a frequency trace",
	"A trace is CSV with the columns time_s, cpu, mhz and perhaps busy.\n",
	trace,
};
