"""Scenarios with threads, and what becomes of a saved race."""
import re
import shutil

import pytest
from planted import tool
from test_fuzz import RACES, SAMPLER, edit, new

RACY = RACES / "busy-before-lock.diff"
BUSY = "\tif (pmc_sampler_callback != NULL)\n\t\treturn (EBUSY);\n"
LOCK = "\tPMC_GET_SX_XLOCK(ENXIO);\n"

# The first release's format, which every later one must open.
CASE = """\
version: 1
name: race:start
profile: zen2
findings:
- errno (two-sessions)
scenario: |
  version: 1
  kernel: {nsamples: 4, callchaindepth: 8}
  threads:
  - cpu: 0
    steps:
    - {start: 250us}
  - cpu: 1
    steps:
    - {start: 500us}
  schedule:
  - {do: yield, cpu: 0, line: sx_xlock(&pmc_sx);, visit: 1}
"""


@pytest.fixture
def case(pmcsim):
    (pmcsim.folder / "two.case").write_text(CASE)
    return "two.case"


def test_replay_prints_a_column_for_each_cpu(pmcsim, case):
    lines = pmcsim("replay", case, RACY, status=1).stdout.splitlines()
    heading = next(line for line in lines if line.startswith("# time"))
    left, right = heading.index("cpu 0"), heading.index("cpu 1")
    table = lines[lines.index(heading):]
    assert [line.index("start begins") for line in table
            if "start begins" in line] == [left, right]
    assert any(line[left:].strip() == "sx_xlock(&pmc_sx);" for line in table)
    assert any("FAILS: errno (two-sessions)" in line for line in table)


def test_a_mended_subject_says_that_the_fault_is_gone(pmcsim, case):
    assert "the fault is gone" in pmcsim("replay", case).stdout


def test_a_case_whose_line_is_gone_no_longer_fits(pmcsim):
    (pmcsim.folder / "old.case").write_text(
        CASE.replace("sx_xlock(&pmc_sx);", "old_lock();"))
    assert "no longer fits" in pmcsim("replay", "old.case").stdout


def test_a_fault_that_has_only_moved_is_not_called_gone(pmcsim, case):
    """One more turn at the lock puts the saved nudge ahead of the window."""
    edit(pmcsim.folder / "moved.diff", SAMPLER, {
        BUSY: "", LOCK: LOCK + "\tsx_xunlock(&pmc_sx);\n" + BUSY + LOCK})
    report = pmcsim.json("replay", case, "moved.diff", status=1)
    assert "two-sessions" in [f["kind"] for f in new(report)]
    assert "still there" in report["notes"][-1]


def test_a_case_in_a_scenario_folder_is_a_regression_test(pmcsim, case):
    (pmcsim.folder / "mine").mkdir()
    shutil.copy(pmcsim.folder / case, pmcsim.folder / "mine")
    options = ("--scenarios", "mine", "--only", "two")
    assert pmcsim.json("check", *options)["passed"] == 1
    assert pmcsim.json("check", RACY, *options, status=1)["failed"] == 1


def test_gdb_stops_in_the_subject_with_its_source(pmcsim):
    tool("gdb")
    diff = RACES / "hook-before-lock.diff"
    found = new(pmcsim.json("fuzz", diff, "--runs", 20000, status=1))[0]
    done = pmcsim("replay", found["case"], diff, "--gdb", status=1,
                  input="backtrace\n")
    if "ptrace: Operation not permitted" in done.stderr:
        pytest.skip("this machine does not allow ptrace")
    assert found["message"] in done.stderr
    assert "pmc_sample_start (event=" in done.stdout
    assert re.search(r"hwpmc_sampler.c:(\d+)\n\1\t.*;\n\(gdb\)", done.stdout)


def test_a_schedule_that_does_not_fit_is_no_pass(pmcsim):
    (pmcsim.folder / "mine").mkdir()
    (pmcsim.folder / "mine/lost.yaml").write_text(
        "threads: [steps: [start: 1ms]]\n"
        "schedule: {do: tick, line: gone();}\n")
    report = pmcsim.json("check", "--scenarios", "mine", "--only", "lost",
                         status=2)
    assert report["passed"] == 0 and report["skipped"] > 0


@pytest.mark.parametrize("text, message", [
    ("threads: [steps: [stop: settled]]", "only 'stop: now'"),
    ("threads: [steps: [module: load]]", "cannot load"),
    ("threads: [steps: [wait: 2s]]", "1s at most"),
    ("threads: [cpu: 1]", "none has any"),
    ("threads: [" + "steps: [wait: 1ms], " * 5 + "]", "limit of 4 threads"),
    ("threads: [steps: [pmcstat: count], steps: [pmcstat: exit]]",
     "only one thread"),
    ("threads: [steps: [{start: 1ms, fail: write, cpu: 0},\n"
     "  {start: 1ms, fail: read, cpu: 0}]]", "only one start"),
    ("steps: [module: unload]\nthreads: [steps: [wait: 1ms]]", "be loaded"),
    ("steps: [wait: 1ms]\nschedule: {do: tick}", "needs 'threads'"),
    ("threads: [steps: [wait: 1ms]]\nschedule: {cpu: 0}", "needs 'do'"),
])
def test_a_bad_race_is_refused_with_its_line(pmcsim, text, message):
    (pmcsim.folder / "bad.yaml").write_text(text + "\n")
    error = pmcsim("check", "--scenarios", ".", status=2).stderr
    assert "bad.yaml:" in error and message in error
