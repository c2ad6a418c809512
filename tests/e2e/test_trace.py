"""pmcsim trace, on our own small recordings and on real ones."""
import json

import pytest
from conftest import TOP

OURS = TOP / "fixtures/traces"


@pytest.mark.parametrize("name", ["csv", "loadrec", "perf-stat", "turbostat"])
def test_each_tool_tells_of_the_same_machine(pmcsim, name):
    text = (OURS / f"machine.{name}").read_text()
    got = pmcsim.json("trace", "-", input=text)
    assert [got[key] for key in (
        "format", "cpus", "duration_s", "min_mhz", "max_mhz",
        "min_average_mhz", "max_average_mhz", "missing")] == [
            name, 2, 2, 1000, 3000, 250, 1800, None]
    pmcsim("trace", "-", "-o", "ours.csv", input=text)
    assert ((pmcsim.folder / "ours.csv").read_text()
            == (OURS / "machine.csv").read_text())


def test_events_count_for_the_cpu_that_they_name(pmcsim):
    done = pmcsim("trace", OURS / "idle.ftrace", "--format", "csv")
    assert done.stdout.split()[1:] == [
        "0,0,3000,0", "0,1,1200,1", "0.01,0,3000,1", "0.02,0,3000,1",
        "0.02,1,1200,1", "0.03,1,1200,0", "0.04,0,1500,1", "0.05,0,1500,1"]
    assert "until its first cpu_frequency event" in done.stderr


def test_what_is_known_is_shown_beside_what_is_missing(pmcsim):
    done = pmcsim("trace", OURS / "slowing.powerd", status=2)
    assert "give --interval TIME --cpus N" in done.stderr
    words = " ".join(done.stdout.split())
    assert "duration not known busy MHz 1200 to 2000" in words
    got = pmcsim.json("trace", OURS / "slowing.powerd",
                      "--interval", "250ms", "--cpus", 2)
    assert (got["duration_s"], got["max_busy"]) == (0.75, 0.75)


@pytest.mark.parametrize("args, message", [
    (["absent"], "absent: No such file"),
    (["."], ".: Is a directory"),
    (["/dev/zero"], "neither UTF-8 text nor a pmclog"),
    (["t", "--format", "jsonl"], "not a pmclog"),
    (["t", "--process", "sh", "--format", "json"], "go with --format jsonl"),
    (["t", "--busy", "1", "--busy-mhz", "1"], "not both"),
    (["t", "--busy", "0"], "--busy: it must be above zero"),
    (["t", "--interval", "soon"], "--interval: 'soon'"),
    (["t", "-o", "./t"], "would be overwritten"),
])
def test_bad_usage_is_named(pmcsim, args, message):
    (pmcsim.folder / "t").write_text("time_s,cpu,mhz\n0,0,1\n")
    assert message in pmcsim("trace", *args, status=2).stderr


# CPUs, seconds, TSC MHz, the range of busy or else of average MHz, and what
# the file lacks.  The values come with the files.
REAL = {
    "turbostat-intel-alderlake-tod.txt": (16, 115.277, 2496, 429, 3897, ""),
    "turbostat-amd-genoa-tod.txt": (128, 115.747, 3250, 1340, 3800, ""),
    "turbostat-intel-oneshot-banner.txt": (16, 1.003369, 2496, 2426, 3680, ""),
    "turbostat-intel-2socket-quiet.tsv":
        (32, None, 2600, 1202, 1387, "--interval 5"),
    "ftrace-android-8cpu.txt": (8, 0.73775, None, 300, 518.4, ""),
    "perfstat-icelake-refcycles-tab.txt":
        (64, 4.027269, 2893.2, 797.8, 3295.3, ""),
    "perfstat-arm-cycles-comma.csv":
        (160, 3.026136, None, 20.657, 175.114, "--busy-mhz 2600"),
    "freebsd-loadrec-haswell.load": (4, 30, None, 1100, 2300, ""),
    "freebsd-loadrec-hwpstate.load": (12, 30, None, 796, 3289, ""),
    "pmclog-v10-atom-8cpu.pmclog":
        (8, 0.19389, 2400, 1905.7, 2395.2, "--busy 1"),
    "pmclog-v10-atom-2of8cpu.pmclog":
        (8, 2.130454, 2400, 2361.6, 2395.8, "--busy 1"),
}


@pytest.mark.parametrize("name", REAL)
def test_a_real_recording_is_read_and_replays(pmcsim, shared, name):
    *want, lacks = REAL[name]
    path = shared / "traces" / name
    got = pmcsim.json("trace", path,
                      status=2 if lacks and "pmclog" not in name else 0)
    kind = "average_" if "--busy" in lacks else ""
    # The values are given to four or five digits.
    assert [got[key] for key in (
        "cpus", "duration_s", "tsc_mhz", f"min_{kind}mhz", f"max_{kind}mhz")
    ] == pytest.approx(want, rel=1e-4)
    assert (got["min_mhz"] is None) == bool(kind)
    if lacks:
        done = pmcsim("run", "--trace", path, status=2)
        assert lacks.split()[0] in done.stderr
    report = pmcsim.json("run", "--trace", path, *lacks.split())
    assert report["findings"] == [] and report["samples"] > 0


def test_a_real_old_log_is_only_summarised(pmcsim, shared):
    got = pmcsim.json("trace", shared / "traces/pmclog-v3-atom-4cpu.pmclog",
                      status=2)
    assert got["samples_by_cpu"] == [610, 592, 584, 597]
    assert got["duration_s"] == pytest.approx(4.253624, abs=1e-6)
    assert got["max_mhz"] is None and "no sampling rate" in got["missing"]


def test_a_real_log_is_converted(pmcsim, shared):
    done = pmcsim("trace", shared / "traces/pmclog-v10-atom-8cpu.pmclog",
                  "--format", "jsonl")
    types = [json.loads(line)["type"] for line in done.stdout.splitlines()]
    assert {t: types.count(t) for t in types} == {
        "initialize": 1, "pmcallocate": 8, "proc_create": 39,
        "thr_create": 157, "map_in": 190, "callchain": 1853}
