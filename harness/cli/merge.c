/* pmcsim merge: one report from those of a search's shards. */
#include "harness/cli/cli.h"

#define MAX_SHARDS 4096

static enum status
merge(const struct command *self, char ***argv, GError **err)
{
	struct common o = {};
	const GOptionEntry entries[] = {
		OPTION("format", 0, &o.format, REPORT_FORMATS_HELP, "NAME"),
		{},
	};
	struct gate g = { &o };

	if (!parse_options(self, entries, &o, 1, MAX_SHARDS, argv, err) ||
	    !check_choice("--format", o.format, report_formats, err) ||
	    (g.report = reports_merge(*argv, err)) == nullptr)
		return (STATUS_INPUT);
	baseline_apply(o.baseline, g.report);
	search_conclude(g.report);
	return (gate_report(&g, stdout, err));
}

const struct command command_merge = {
	"merge",
	"REPORT.json...",
	"Join the reports of a search's shards",
	"Example:\n"
	"  parallel 'pmcsim fuzz my.diff --shard {}/4 --format json > {}.json' "
	"::: 1 2 3 4\n"
	"  pmcsim merge 1.json 2.json 3.json 4.json\n",
	merge,
};
