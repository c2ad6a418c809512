# The share of lines run in each folder of an lcov tracefile.  Fails if the
# model or the rules are under `core' per cent, or the whole is under `all'.
BEGIN { FS = ":" }

$1 == "SF" {
	folder = substr($2, length(top) + 2)
	sub("/[^/]*$", "", folder)
}
$1 == "LF" { found[folder] += $2; found["total"] += $2 }
$1 == "LH" { hit[folder] += $2; hit["total"] += $2 }

END {
	least["sim"] = least["harness/rules"] = core
	least["total"] = all
	for (folder in found) {
		share = found[folder] > 0 ? 100 * hit[folder] / found[folder] : 0
		short = share < least[folder]
		failed += short
		printf("%-24s %5.1f%% of %5d lines%s\n", folder, share,
		    found[folder], short ? ", under " least[folder] "%" : "") | "sort"
	}
	close("sort")
	exit (failed > 0 || found["total"] == 0)
}
