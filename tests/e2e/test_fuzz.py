"""The race search, on races planted in the built-in sampler."""
import difflib
import json
import os
import pty
import signal
import subprocess

import pytest
import yaml
from conftest import TOP
from planted import UNMODELLED, plant

RACES = TOP / "fixtures/races"

# The rule that each breaks, and how many nudges that takes at least.  A
# thread that waits for a lock gives way with none.
PLANTED = {
    "argument-late": ("callback", 1),
    "busy-before-lock": ("errno", 1),
    "clear-after-unlock": ("callback", 1),
    "clock-after-start": ("freq-value", 1),
    "drain-unmasked": ("sample-spurious", 1),
    "hook-before-lock": ("panic", 0),
    "lost-update": ("panic", 2),
    "peek-then-free": ("memory", 1),
    "running-before-write": ("panic", 1),
    "shared-scratch": ("sample-field", 1),
    "stall-before-stop": ("panic", 1),
    "three-flags": ("errno", 3),
    "two-flags": ("errno", 2),
    "unbound": ("period", 1),
}
EASY = RACES / "hook-before-lock.diff"
SAMPLER = "kernel-patches/sys/dev/hwpmc/hwpmc_sampler.c"


def edit(path, source, changes):
    """Write a diff that makes these changes to a file of the sampler."""
    text = old = (TOP / source).read_text()
    for before, after in changes.items():
        assert text.count(before) == 1
        text = text.replace(before, after)
    path.write_text("".join(difflib.unified_diff(
        old.splitlines(True), text.splitlines(True), "a/" + source,
        "b/" + source)))


def new(report):
    return [f for f in report["findings"] if not f["known"]]


def identities(report):
    return sorted((f["rule"], f["kind"], f["vendor"], f["needs"], f["known"])
                  for f in report["findings"])


def scenario_of(pmcsim, finding):
    case = yaml.safe_load((pmcsim.folder / finding["case"]).read_text())
    return yaml.safe_load(case["scenario"])


def search_until_found(pmcsim, diff, rule):
    for runs in (4000, 60000, 400000):
        done = pmcsim("fuzz", diff, "--runs", runs, "--format", "json",
                      status=(0, 1))
        found = [f for f in new(json.loads(done.stdout)) if f["rule"] == rule]
        if found:
            return found
    pytest.fail(f"no {rule} finding")


def test_every_planted_race_is_listed():
    assert sorted(path.stem for path in RACES.iterdir()) == sorted(PLANTED)


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_race_is_found_shrunk_and_replayed(pmcsim, name):
    rule, depth = PLANTED[name]
    diff = RACES / f"{name}.diff"
    found = search_until_found(pmcsim, diff, rule)
    for finding in found:
        race = scenario_of(pmcsim, finding)
        moves = sum(len(thread["steps"]) for thread in race["threads"])
        nudges = len(race.get("schedule", []))
        assert nudges >= depth and moves + nudges <= 20
    again = pmcsim.json("replay", found[0]["case"], diff, status=1)
    assert found[0]["message"] in [f["message"] for f in again["findings"]]


def test_the_built_in_sampler_has_only_the_base_drivers_races(pmcsim):
    report = pmcsim.json("fuzz", "--runs", 50000)
    assert report["runs"] == 50000 and report["samples"] > 100000
    assert report["findings"] and not new(report)
    assert all("start" not in f["needs"] for f in report["findings"])


def test_jobs_do_not_change_the_findings(pmcsim):
    one, three = (pmcsim.json("fuzz", EASY, "--runs", 20000, "--seed", 7,
                              "--jobs", jobs, status=1) for jobs in (1, 3))
    assert one["findings"] == three["findings"]
    assert one["samples"] == three["samples"]


def test_the_seed_changes_the_races(pmcsim):
    assert len({pmcsim.json("fuzz", "--runs", 300, "--seed", seed)["samples"]
                for seed in (1, 2, 2**40 + 1)}) == 3


@pytest.mark.parametrize("strategy", ["pct", "walk"])
def test_the_plain_strategies_find_an_easy_race(pmcsim, strategy):
    report = pmcsim.json("fuzz", RACES / "argument-late.diff", "--runs", 3000,
                         "--strategy", strategy, status=1)
    assert "callback" in {f["rule"] for f in new(report)}


def shards(pmcsim, count, *options):
    for i in range(1, count + 1):
        pmcsim("fuzz", EASY, "--runs", 20000, "--shard", f"{i}/{count}",
               "--report", f"{i}.json", *options, status=(0, 1))


def test_shards_merge_into_the_whole_search(pmcsim):
    whole = pmcsim.json("fuzz", EASY, "--runs", 20000, status=1)
    shards(pmcsim, 3)
    merged = pmcsim.json("merge", "3.json", "1.json", "2.json", status=1)
    assert identities(merged) == identities(whole)
    assert (merged["runs"], merged["samples"]) == (20000, whole["samples"])
    pmcsim("replay", new(merged)[0]["case"], EASY, status=1)


def test_merge_refuses_what_is_not_one_whole_search(pmcsim):
    shards(pmcsim, 2)
    pmcsim("fuzz", EASY, "--runs", 300, "--shard", "2/2", "--seed", 9,
           "--report", "other.json", status=(0, 1))
    pmcsim("check", "--only", "ramp", "--report", "check.json")
    for files, message in [(["1.json"], "2/2 is missing"),
                           (["1.json", "1.json"], "so is 1.json"),
                           (["1.json", "other.json"], "another search"),
                           (["check.json"], "not a report from")]:
        assert message in pmcsim("merge", *files, status=2).stderr


def test_a_baseline_hides_its_faults_and_no_other(pmcsim):
    pmcsim("fuzz", EASY, "--runs", 20000, "--report", "known.json", status=1)
    pmcsim("fuzz", EASY, "--runs", 3000, "--seed", 5, "--baseline",
           "known.json")
    both = pmcsim.folder / "both.diff"
    both.write_text(EASY.read_text() +
                    (RACES / "argument-late.diff").read_text())
    report = pmcsim.json("fuzz", both, "--runs", 3000, "--baseline",
                         "known.json", status=1)
    assert {f["rule"] for f in new(report)} == {"callback"}


@pytest.mark.parametrize("name, depth", [("busy-before-lock", 1),
                                         ("two-flags", 2)])
def test_the_exhaustive_search_needs_exactly_the_depth(pmcsim, name, depth):
    (pmcsim.folder / "two.yaml").write_text(
        "profiles: [k8]\ncpus: 1\nkernel: {nsamples: 2, callchaindepth: 4}\n"
        "threads: [steps: [start: 1s], steps: [start: 1s]]\n")
    command = ("fuzz", RACES / f"{name}.diff", "--scenario", "two.yaml",
               "--exhaustive")
    assert "two-sessions" not in pmcsim(*command, depth - 1).stdout
    assert "two-sessions" in pmcsim(*command, depth, status=1).stdout


@pytest.mark.parametrize("increment, status", [
    ("total++;", 0),
    ("{ int was = total; if (was >= 0) total = was + 1; }", 1)])
def test_an_nmi_cannot_split_one_instruction(pmcsim, increment, status):
    """The handler and stop add to one total, which stop then checks."""
    edit(pmcsim.folder / "total.diff", SAMPLER, {
        "static void *pmc_sampler_arg;\n":
        "static void *pmc_sampler_arg;\nstatic int total, nmis;\n"
        "static int count(struct trapframe *tf) "
        "{ total++; nmis++; return (0); }\n"
        "void nmi_register_handler(int (*)(struct trapframe *));\n",
        "pmc_sample_stop(void)\n{\n":
        "pmc_sample_stop(void)\n{\n\tstatic bool done;\n"
        "\tif (!done) {\n\t\tdone = true;\n\t\tnmi_register_handler(count);\n"
        f"\t\t{increment}\n\t\tnmi_remove_handler(count);\n"
        "\t\tMPASS(total == nmis + 1);\n\t}\n"})
    (pmcsim.folder / "stop.yaml").write_text(
        "profiles: [k8]\nthreads: [steps: [stop: now]]\n")
    pmcsim("fuzz", "total.diff", "--scenario", "stop.yaml", "--exhaustive", 1,
           status=status)


def test_what_pmcsim_lacks_stops_the_search(pmcsim):
    plant(pmcsim.folder / "msr.diff", UNMODELLED)
    assert "0x12345" in pmcsim("fuzz", "msr.diff", status=3).stderr


def test_state_outside_the_snapshot_is_noticed(pmcsim):
    """The workload's text is never restored, since nothing may write it."""
    plant(pmcsim.folder / "wild.diff",
          "\textern int *kva_layout;\n\tDELAY((*kva_layout)++ % 7);\n")
    done = pmcsim("fuzz", "wild.diff", "--runs", 2000, status=3)
    assert "another course" in done.stderr


def test_ctrl_c_keeps_what_was_found(pmcsim):
    """Progress, which only a terminal gets, tells when there is a lead."""
    pmcsim("run", RACES / "argument-late.diff", "--duration", "1ms")
    terminal, its_end = pty.openpty()
    with subprocess.Popen(
            [pmcsim.program, "fuzz", RACES / "argument-late.diff", "--time",
             "4min", "--format", "json"], cwd=pmcsim.folder, env=pmcsim.env,
            stdout=subprocess.PIPE, stderr=its_end,
            start_new_session=True) as search:
        os.close(its_end)
        shown = b""
        while shown.count(b"leads") < 2:
            shown += os.read(terminal, 1000)  # It fails if pmcsim has ended.
        os.killpg(search.pid, signal.SIGINT)
        report = json.load(search.stdout)
    assert search.returncode == 1 and report["search"]["interrupted"]
    assert "callback" in {f["rule"] for f in new(report)}


@pytest.mark.parametrize("options, message", [
    (["--runs", "0"], "--runs"),
    (["--runs", "5", "--time", "1s"], "only one of"),
    (["--time", "soon"], "--time"),
    (["--shard", "3/2"], "--shard"),
    (["--shard", "1"], "--shard"),
    (["--strategy", "luck"], "--strategy"),
    (["--profile", "guest-nopmu"], "none of the profiles"),
    (["--scenario", TOP / "fixtures/scenarios/ramp.yaml"], "no 'threads'"),
])
def test_bad_options_are_named(pmcsim, options, message):
    assert message in pmcsim("fuzz", *options, status=2).stderr


def test_d59230_shows_its_races(pmcsim, d59230):
    found = new(pmcsim.json("fuzz", d59230, status=1))
    for fault, kind, needs in [
            ("F11", "waiting-too-long", {"start", "stop", "busy"}),
            ("F14", "use-after-free-in-exit", {"start", "process"}),
            ("F16 start", "event-select-mismatch", {"start"}),
            ("F16 stop", "already-stopped-in-stop", {"start", "stop"})]:
        assert any(kind in f["kind"] and needs <= set(f["needs"])
                   for f in found), fault
