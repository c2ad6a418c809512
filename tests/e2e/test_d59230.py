"""FreeBSD review D59230, as copied from its web page on 28 August 2026."""
import json
import re
from fnmatch import fnmatch

import pytest

from conftest import Pmcsim

AMD, INTEL = "zen2", "skylake"


@pytest.fixture(scope="module")
def baseline(d59230, cache, tmp_path_factory):
    folder = tmp_path_factory.mktemp("d59230")
    done = Pmcsim(folder, cache)("check", d59230, "--format=json", status=1)
    (folder / "known.json").write_text(done.stdout)
    return folder / "known.json"


@pytest.fixture(scope="module")
def findings(baseline):
    return json.loads(baseline.read_text())["findings"]


# The figures are worked out from the patch's source, in 64-bit arithmetic.
@pytest.mark.parametrize("rule, scenario, profile, words", [
    # Products that wrap.
    ("freq-value", "long-period/6148914692", AMD, "3000 MHz, got 0 MHz"),
    ("freq-value", "long-period/9e9", INTEL, "3000 MHz, got 950 MHz"),
    ("freq-value", "long-period-boost", AMD, "5000 MHz, got 388 MHz"),
    ("freq-value", "long-period-boost", INTEL, "5000 MHz, got 388 MHz"),
    ("period", "long-period/2^32", AMD, "the reload was 1073741824"),
    ("period", "long-period/6e9", AMD, "the reload was 2925542654"),
    ("period", "long-period/9e9", AMD, "got 750 ms"),
    ("period", "long-period-boost", AMD, "got 200 ms"),
    # A reload with no upper bound, and one rescaled below the floor.
    ("reload-range", "reload-too-wide/2^w+1000", AMD, "left 1000 events"),
    ("msr-fault", "reload-too-wide/2^w+1000", INTEL, "0xFFFFFFFFFFFFFC18"),
    ("sample-spurious", "reload-top-bit", AMD, "had not overflowed"),
    ("reload-range", "reload-floor/1500", AMD, "1000, got 500"),
    ("reload-range", "reload-floor/750", AMD, "1000, got 250"),
    # APERF and MPERF zeroed.
    ("freq-value", "msr-zeroed", INTEL, "got 0 MHz flagged valid"),
    ("period", "msr-zeroed", AMD, "got 750000"),
    # Shutdown in a session, and a start with no driver.
    ("panic", "shutdown-sampling/shutdown", AMD, "owner list not empty"),
    ("leak", "shutdown-sampling/unload", INTEL, "got 8;"),
    ("panic", "shutdown-then-stop", AMD, "NULL pointer"),
    ("panic", "start-before-load", INTEL, "address 0x8,"),
    ("panic", "start-after-shutdown", AMD, "address 0x8,"),
    # Samples in system calls.
    ("sample-lost", "syscalls-2ms", AMD, "(75%)"),
    ("sample-lost", "syscalls-10ms", INTEL, "(15%)"),
    ("sample-lost", "syscalls-100ms", AMD, "(1.5%)"),
    # Stop waits for an idle CPU's tick, and discards what is queued.
    ("hang", "stop-idle", AMD, "it took 999."),
    ("panic", "stop-idle", INTEL, "waiting too long"),
    ("sample-lost", "stop-queued", AMD, "discarded"),
    # A PMC freed in its row, and a class that cannot interrupt.
    ("panic", "fail-write/1", INTEL, "non-NULL"),
    ("memory", "fail-start/0", AMD, "the NMI handler reads"),
    ("errno", "errno-no-pmi", AMD, "got success"),
])
def test_a_fault_shows_with_its_figures(findings, rule, scenario, profile,
                                        words):
    assert any((f["rule"], f["scenario"], f["profile"]) ==
               (rule, scenario, profile) and words in f["message"]
               and not f["known"] for f in findings)


@pytest.mark.parametrize("scenario", [
    "ring-stall*", "ring-full-size",            # the restart after a stall
    "steady*", "step*", "clamp-*", "idle-*",    # events and rescaling
    "long-period/2^32-1",                       # the last that does not wrap
    "share-*", "fail-allocate/*", "fail-config/*", "fail-inactive/*",
    "cpus*", "restart", "late-nmi*",            # publication and release
    "user-mode", "syscalls-short", "chain-depth*",
])
def test_what_the_patch_does_right_is_not_reported(pmcsim, findings, scenario):
    assert pmcsim.json("check", "--only", scenario)["runs"] > 0
    assert [f for f in findings if fnmatch(f["scenario"], scenario)] == []


def edited(d59230, folder, *edits):
    lines = d59230.read_text().split("\n")
    for number, old, new in edits:
        lines[number - 1], count = re.subn(old, new, lines[number - 1], 1)
        assert count == 1
    (folder / "edit.diff").write_text("\n".join(lines))
    return "edit.diff"


def test_harmless_edits_pass_against_the_baseline(pmcsim, d59230, baseline,
                                                  tmp_path):
    path = tmp_path / edited(d59230, tmp_path,
                             (23, r"/\*.*\*/", "/* Reworded. */"),
                             (61, "/ 4", ">> 2"),
                             (57, "1000000", "(1000 * 1000)"))
    text = path.read_text().replace("pmc_sampler_", "kernel_consumer_")
    path.write_text("Moved down\n\n" + text, newline="\r\n")
    report = pmcsim.json("check", path, "--baseline", baseline)
    assert len(report["findings"]) == len(
        json.loads(baseline.read_text())["findings"])


@pytest.mark.parametrize("line, old, new, rule", [
    (57, "1000000", "1048576", "freq-value"),
    (60, r"daperf(.*)dmperf", r"dmperf\1daperf", "period"),
    (61, "/ 4", "/ 2", "reload-range"),
    (62, "4 ", "5 ", "reload-range"),
    (146, r"iaf_freq\w+\(cpu\)", "", "freq-value"),
    (264, "0x01", "0x00", "period"),
    (271, "0x76", "0xC0", "period"),
    (272, r"AMD_PMC_USR \|", "", "sample-lost"),
    (559, "sx_xunlock.*", "", "lock"),
    (484, "critical_exit.*", "", "context"),
    (503, "pmc_restore.*", "", "context"),
    (510, "PMC_UNMARK.*", "", "pmu-state"),
    (636, "free.*", "", "leak"),
])
def test_a_slip_fails_against_the_baseline(pmcsim, d59230, baseline, tmp_path,
                                           line, old, new, rule):
    report = pmcsim.json("check", edited(d59230, tmp_path, (line, old, new)),
                         "--baseline", baseline, status=1)
    assert rule in {f["rule"] for f in report["findings"] if not f["known"]}


def test_every_line_that_can_be_reached_is(pmcsim, d59230, tmp_path):
    pmcsim("check", d59230, "--coverage", "lcov", status=1)
    lcov = (tmp_path / "lcov").read_text()
    assert f"SF:{d59230}\n" in lcov and "LF:318\n" in lcov
    # A third class, a sample with no callback, and a CPU past mp_maxid.
    assert re.findall(r"DA:(\d+),0", lcov) == ["313", "528", "584"]


def test_a_page_cut_inside_a_hunk_is_refused(pmcsim, d59230):
    lines = d59230.read_text().splitlines(True)
    done = pmcsim("check", "-", input="".join(lines[:400]), status=2)
    assert "hunk '@@ -5599,6 +5631,417 @@'" in done.stderr


def test_a_proper_diff_may_follow_the_page(pmcsim, d59230):
    old = d59230.read_text().splitlines()[60]
    fix = ("--- a/sys/dev/hwpmc/hwpmc_amd.c\n+++ b/sys/dev/hwpmc/hwpmc_amd.c\n"
           f"@@ -1 +1 @@\n-{old[1:]}\n{old.replace('(1,', '(1000,')}\n")
    pmcsim("check", d59230, "--only", "reload-floor", status=1)
    pmcsim("check", "-", "--only", "reload-floor",
           input=d59230.read_text() + "\n" + fix)
