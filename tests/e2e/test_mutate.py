"""pmcsim mutate, on a few added lines whose slips are known."""
from planted import plant
from test_fuzz import SAMPLER, edit
from test_races import BUSY, LOCK

QUICK = ("--only", "steady", "--profile", "zen2", "--runs", 0)


def test_each_slip_meets_its_fate(pmcsim):
    line = plant(pmcsim.folder / "my.diff", (
        "\tif (tsc_freq == 0) /* 1 + 1 */\n"
        "\t\tpanic(\"no clock, 2 > 1\");\n"
        "\tKASSERT(tsc_freq != 5, (\"\"));\n"
        "\t(void)sizeof(int[true]);\n"))
    report = pmcsim.json("mutate", "my.diff", *QUICK)
    assert [(m["location"], m["change"], m["fate"])
            for m in report["mutants"]] == [
        (f"my.diff:{line - 3}", "== to !=", "killed"),
        (f"my.diff:{line - 3}", "0 to 1", "survived"),
        (f"my.diff:{line - 2}", "statement dropped", "survived"),
        (f"my.diff:{line}", "statement dropped", "same code"),
        (f"my.diff:{line}", "true to false", "same code")]
    assert report["mutants"][0]["by"].startswith("panic in steady")
    text = pmcsim("mutate", "my.diff", "--lines", f"*:{line - 2}", *QUICK)
    assert "survived: statement dropped\n    panic(" in text.stdout


def test_the_race_search_kills_what_the_scenarios_cannot(pmcsim):
    """Without its test under the lock, only two starts at once get through."""
    edit(pmcsim.folder / "my.diff", SAMPLER, {
        BUSY: "", LOCK: BUSY + "\tstatic const bool again = true;\n" + LOCK +
        "\tif (again && pmc_sampler_callback != NULL) {\n"
        "\t\tsx_xunlock(&pmc_sx);\n\t\treturn (EBUSY);\n\t}\n"})
    lines = (pmcsim.folder / "my.diff").read_text().splitlines()
    line = next(n for n, text in enumerate(lines, 1) if "= true" in text)
    options = ("my.diff", "--lines", f"*:{line}", "--only", "errno-busy")
    assert pmcsim.json("mutate", *options, "--runs", 0)["survived"] == 1
    mutant, = pmcsim.json("mutate", *options, "--runs", 4000)["mutants"]
    assert mutant["fate"] == "killed" and "race:" in mutant["by"]


def test_no_line_to_change_is_an_error(pmcsim):
    assert "nothing to run" in pmcsim(
        "mutate", "--lines", "nowhere:*", status=2).stderr
