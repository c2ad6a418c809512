"""pmcsim check and replay: verdicts, baselines, scenarios and statuses."""
import json
import re

import pytest

from conftest import TOP

FAULTS = TOP / "fixtures/faults"
WRAPS = FAULTS / "freq-value.diff"
LONG = ["--only", "long-period", "--profile", "skylake"]
STEADY = "steps:\n  - start: 1ms\n  - wait: 5ms\n"


def save(folder, name, text):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(text.encode())
    return name


def test_the_built_in_sampler_passes(pmcsim):
    report = pmcsim.json("check")
    assert report["findings"] == []
    assert report["passed"] >= 100


def test_the_report_does_not_depend_on_the_number_of_jobs(pmcsim):
    one, three = (pmcsim("check", WRAPS, *LONG, "--jobs", n, status=1).stdout
                  for n in (1, 3))
    assert one == three


def test_a_finding_gives_its_rule_both_values_a_line_and_a_replay(pmcsim):
    text = pmcsim("check", WRAPS, "--only", "long-period/9e9@skylake",
                  status=1).stdout
    assert "stand-in" in text
    assert re.search(r"# freq-value .*\n.*expected 3000 MHz, got 950 MHz.*\n"
                     r"(.*\n)*.* at \S+:\d+\n.*last events", text)
    assert re.search(r"replay: \S+ replay \S+\.case \S+freq-value.diff", text)


def test_a_case_replays_and_passes_once_the_fault_is_gone(pmcsim):
    found = pmcsim.json("check", WRAPS, *LONG, status=1)["findings"][0]
    again = pmcsim.json("replay", found["case"], WRAPS, status=1)
    assert again["findings"][0] == found
    assert "does not show" in pmcsim("replay", found["case"]).stdout


def test_a_baseline_excuses_only_what_it_has(pmcsim, tmp_path):
    known = pmcsim.json("check", WRAPS, *LONG, status=1)
    save(tmp_path, "all.json", json.dumps(known))
    report = pmcsim.json("check", WRAPS, *LONG, "--baseline", "all.json")
    assert report["failed"] == 0
    assert [f["known"] for f in report["findings"]] == (
        [True] * len(known["findings"]))

    missing = known["findings"].pop()
    save(tmp_path, "most.json", json.dumps(known))
    report = pmcsim.json("check", WRAPS, *LONG, "--baseline", "most.json",
                         status=1)
    assert [f["message"] for f in report["findings"] if not f["known"]] == [
        missing["message"]]


def test_a_users_scenario_runs_for_each_value_on_each_profile(pmcsim,
                                                              tmp_path):
    save(tmp_path, "mine/mine.yaml",
         "profiles: [zen4, icelake]\neach: {mhz: [1200, 2400]}\ncpus: 3\n"
         "clock: {mhz: $mhz}\n" + STEADY)
    report = pmcsim.json("check", "--scenarios", "mine", "--only", "mine")
    assert report["passed"] == report["runs"] == 4
    assert report["samples"] >= 4 * 3 * 3


def test_a_users_scenario_can_fail_and_its_case_stands_alone(pmcsim, tmp_path):
    save(tmp_path, "mine/odd.yml",
         "profiles: zen2\nsteps: {start: 1ms, expect: EBUSY}\n")
    found, = pmcsim.json("check", "--scenarios", "mine", "--only", "odd",
                         status=1)["findings"]
    assert (found["rule"], found["known"]) == ("errno", False)
    (tmp_path / "mine/odd.yml").unlink()
    pmcsim("replay", found["case"], status=1)


def test_what_the_unpatched_driver_does_too_is_known(pmcsim, tmp_path):
    save(tmp_path, "mine/stock.yaml",
         "profiles: zen2\nsteps: {pmcstat: count, expect: EBUSY}\n")
    report = pmcsim.json("check", "--scenarios", "mine", "--only", "stock")
    assert [(f["rule"], f["known"]) for f in report["findings"]] == [
        ("errno", True)]


@pytest.mark.parametrize("text", [
    STEADY.replace("\n", "\r\n"),
    "\ufeff" + STEADY,
    "# A title\n\n---\n" + STEADY.upper() + "\n\n",
    '{"steps": [{"start": "1 ms"}, {"wait": "5e-3s"}]}',
])
def test_a_scenario_reads_the_same_however_it_is_saved(pmcsim, tmp_path, text):
    def samples(folder, text):
        save(tmp_path, f"{folder}/mine.yaml", text)
        return pmcsim.json("check", "--scenarios", folder,
                           "--only", "mine@zen2")["samples"]
    assert samples("odd", text) == samples("plain", STEADY) > 0


@pytest.mark.parametrize("text, message", [
    ("cpu: 2\n" + STEADY, ":1: unknown key 'cpu'"),
    ("cpus: 2000\n" + STEADY, ":1: cpus: '2000' is not a whole number"),
    ("profiles: zen9\n" + STEADY, ":1: profiles:"),
    ("version: 9\n" + STEADY, "needs a newer pmcsim"),
    ("clock: {mhz: 1,5}\n" + STEADY, ":1: unknown key '5'"),
    (STEADY + "  - wait: 5\n", ":4: wait: '5' is not a time"),
    (STEADY + "  - wait: $long\n", ":4: $long is not set"),
    (STEADY + "\t- wait: 1ms\n", "spaces, not tabs"),
    ("about: nothing\n", "needs 'steps'"),
])
def test_a_bad_scenario_is_refused_by_line(pmcsim, tmp_path, text, message):
    save(tmp_path, "mine/bad.yaml", text)
    done = pmcsim("check", "--scenarios", "mine", "--only", "bad", status=2)
    assert "mine/bad.yaml" in done.stderr and message in done.stderr
    assert done.stdout == ""


def test_coverage_counts_the_lines_that_the_scenarios_ran(pmcsim, tmp_path):
    source = "kernel-patches/sys/dev/hwpmc/hwpmc_sampler_clock.c"
    wide = (TOP / source).read_text().splitlines().index(
        "\tpart = num % den;") + 1

    def count(only):
        pmcsim("check", "--only", only, "--coverage", "lcov")
        record = (tmp_path / "lcov").read_text().split(source)[1]
        return int(re.search(rf"DA:{wide},(\d+)", record)[1])
    assert count("ramp@zen2") == 0
    assert count("long-period/9e9@zen2") > 0


@pytest.mark.parametrize("args, message", [
    (["check", "--only", "no-such"], "nothing to run"),
    (["check", "--profile", "zen9"], "zen9"),
    (["check", "--no-such"], "--no-such"),
    (["check", "absent.diff"], "absent.diff: No such file"),
    (["check", TOP / "LICENSE"], "neither a unified diff nor a kernel module"),
    (["check", "--baseline", TOP / "LICENSE"], "not a JSON report"),
    (["check", "--scenarios", "."], "holds no .yaml file"),
    (["replay", TOP / "fixtures/scenarios/ramp.yaml"], "unknown key"),
    (["list", "hunks"], "needs a diff"),
    (["list", "rules", "extra"], "takes no file"),
])
def test_bad_usage_gives_status_2(pmcsim, args, message):
    assert message in pmcsim(*args, status=2).stderr


def test_a_missing_compiler_gives_status_3(pmcsim):
    pmcsim.env["PMCSIM_CLANG"] = "no-such-clang"
    assert "not installed" in pmcsim("check", status=3).stderr


def test_a_compile_error_points_at_the_users_line(pmcsim, tmp_path):
    lines = WRAPS.read_text().splitlines(True)
    at = next(i for i, line in enumerate(lines) if line.startswith("+\t"))
    lines[at] = "+\trate = no_such_variable;\n"
    name = save(tmp_path, "my slip.diff", "".join(lines))
    assert f"my slip.diff:{at + 1}:" in pmcsim("check", name, status=2).stderr
