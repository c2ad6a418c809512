"""pmcsim run: its options, and its samples in each format."""
import collections
import csv
import json
import struct

import pmclog
import pytest
from conftest import TOP

OURS = TOP / "fixtures/traces"
FAULTY = TOP / "fixtures/faults/sample-field.diff"


def rows(pmcsim, *args, **options):
    done = pmcsim("run", *args, "--format", "csv", **options)
    return [{key: float(value) for key, value in row.items()}
            for row in csv.DictReader(done.stdout.splitlines())]


@pytest.mark.parametrize("profile", ["zen2", "skylake"])
def test_a_steady_clock_gives_a_sample_each_period(pmcsim, profile):
    got = rows(pmcsim, "--profile", profile, "--cpus", 3, "--tsc-mhz", 2000,
               "--rate", 500, "--duration", "11ms")
    assert sorted(got, key=lambda row: (row["time_ns"], row["cpu"])) == [
        {"time_ns": n * 2e6, "cpu": cpu, "freq_mhz": 2000, "freq_valid": 1,
         "true_mhz": 2000, "reload": 4e6, "next_reload": 4e6, "busy_ns": 2e6}
        for n in range(1, 6) for cpu in range(3)]


def test_a_recording_sets_the_cpus_the_tsc_and_the_duration(pmcsim):
    got = rows(pmcsim, "--profile", "skylake", "--rate", 8, "--trace", "-",
               input=(OURS / "machine.turbostat").read_text())
    assert {row["reload"] for row in got} == {2000e6 / 8}
    # Eight samples to a busy second, at the busy frequency.
    assert collections.Counter((r["cpu"], r["freq_mhz"]) for r in got) == {
        (0, 3000): 4, (1, 1000): 2, (0, 1500): 8, (1, 2400): 6}


def test_options_override_a_recording(pmcsim):
    got = rows(pmcsim, "--profile", "skylake", "--rate", 4, "--cpus", 3,
               "--tsc-mhz", 1000, "--duration", 1,
               "--trace", OURS / "machine.perf-stat")
    assert collections.Counter((r["cpu"], r["freq_mhz"]) for r in got) == {
        (0, 3000): 2, (1, 1000): 1, (2, 1000): 4}


def test_amd_rescales_its_reload_after_a_step(pmcsim):
    got = rows(pmcsim, "--profile", "zen4", "--cpus", 1,
               "--trace", OURS / "steps.csv")
    steady = {(r["freq_mhz"], r["reload"]) for r in got if r["busy_ns"] == 1e6}
    assert steady == {(3000, 3e6), (1500, 1.5e6), (4500, 4.5e6)}


def test_a_recordings_assumptions_reach_the_report(pmcsim):
    report = pmcsim.json("run", "--trace", OURS / "idle.ftrace")
    assert any(note.startswith("trace: until") for note in report["notes"])


@pytest.mark.parametrize("workload", ["kernel", "user", "syscalls"])
def test_the_formats_hold_the_same_samples(pmcsim, workload):
    args = ["--workload", workload, "--trace", OURS / "steps.csv"]
    for suffix in "jsonl", "folded", "pmclog":
        report = pmcsim.json("run", *args, "-o", f"s.{suffix}")
    objects = [json.loads(line) for line in open(pmcsim.folder / "s.jsonl")]
    assert len(objects) == report["samples"] > 50
    assert {o["usermode"] for o in objects} == {
        "kernel": {False}, "user": {True}, "syscalls": {False, True}}[workload]

    for others in (rows(pmcsim, *args), list(pmclog.samples(
            (pmcsim.folder / "s.pmclog").read_bytes()))):
        assert others == [{key: o[key] for key in others[0]} for o in objects]
    stacks = collections.Counter(
        ";".join([f"workload{o['cpu']}", *o["pc"][::-1]]) for o in objects)
    assert (pmcsim.folder / "s.folded").read_text() == "".join(
        sorted(f"{stack} {count}\n" for stack, count in stacks.items()))


def test_a_log_explains_its_samples_before_they_come(pmcsim):
    data = pmcsim("run", "--workload", "user", "--profile", "skylake",
                  "--duration", "3ms", "--format", "pmclog", text=False).stdout
    first, *middle, last = pmclog.records(data)
    assert struct.unpack("<IIQ16x64s", first[2]) == (
        0x0A000000, 0x99, 2500 * 10**6,
        b"GenuineIntel-6-55-4".ljust(64, b"\0"))
    assert last[0] == pmclog.CLOSELOG
    known = collections.defaultdict(dict)
    for kind, _, body in middle:
        key, = struct.unpack_from("<I", body)
        known[kind][key] = body
        if kind != pmclog.CALLCHAIN:
            continue
        pid, tid, pmcid, flags, pc = struct.unpack_from("<IIIIQ", body)
        name = b"workload%d\0" % (flags >> 16)
        assert known[pmclog.PROC_CREATE][pid][8:].startswith(name)
        assert known[pmclog.THR_CREATE][tid][16:].startswith(name)
        assert struct.unpack("<4xI8xQ", known[pmclog.PMCALLOCATE][pmcid]) == (
            0x1000, 2500000)
        base, = struct.unpack_from("<Q", known[pmclog.PROCEXEC][pid], 16)
        assert 0 < pc - base < 65536
    assert len(known[pmclog.CALLCHAIN]) == 2
    assert list(known[pmclog.MAP_IN]) == [2**32 - 1]


def test_our_own_log_gives_back_the_busy_share(pmcsim):
    pmcsim("run", "--profile", "skylake", "--rate", 8, "-o", "s.pmclog",
           "--trace", OURS / "machine.turbostat")
    assert "timed by the TSC" in pmcsim.json("trace", "s.pmclog")["missing"]
    got = pmcsim.json("trace", "s.pmclog", "--busy-mhz", 3000)
    assert (got["min_busy"], got["max_busy"]) == (0.25, 1)


@pytest.mark.parametrize("options, piped", [
    (["--trace", OURS / "steps.csv"], None),
    (["--trace", "-"], (OURS / "steps.csv").read_text()),
    (["--trace", OURS / "slowing.powerd", "--interval", "20ms", "--cpus", 2],
     None),
], ids=["file", "pipe", "options"])
def test_a_finding_has_samples_and_a_case_that_replays(pmcsim, options, piped):
    found = pmcsim.json("run", FAULTY, *options, "-o", "s.csv", input=piped,
                        status=1)
    text = (pmcsim.folder / "s.csv").read_text()
    assert text.count("\n") == 1 + found["samples"]
    again = pmcsim.json("replay", found["findings"][0]["case"], FAULTY,
                        status=1)
    assert again["findings"][0]["message"] == found["findings"][0]["message"]


def test_an_event_is_sampled_as_pmcstat_would(pmcsim):
    args = ["run", "--event", "instructions", "--reload", 2500000, "--cpus", 1,
            "--tsc-mhz", 2000, "--duration", "3.5ms", "--format"]
    # The model retires 1.25 instructions a cycle.
    table = list(csv.DictReader(pmcsim(*args, "csv").stdout.splitlines()))
    assert [int(row["time_ns"]) for row in table] == [1e6, 2e6, 3e6]
    assert [json.loads(line)["pc"] for line in
            pmcsim(*args, "jsonl").stdout.splitlines()] == [
                [row["pc"]] for row in table]
    assert pmcsim(*args, "folded").stdout == "".join(
        f"workload0;{row['pc']} 1\n" for row in table)


def test_a_stock_module_is_sampled_by_event(pmcsim, built):
    args = ["run", built("15.0-stock-invariants"), "--duration", "10.5ms"]
    assert "--event cycles" in pmcsim(*args, status=2).stderr
    assert pmcsim.json(*args, "--event", "cycles")["samples"] == 20


@pytest.mark.parametrize("name", ["$a/b: 'c'.csv", "a/$b", "\udcff/\udcff"])
def test_a_trace_may_have_any_name(pmcsim, name):
    path = pmcsim.folder / name
    path.parent.mkdir()
    path.write_text("time_s,cpu,mhz\n0,0,1234\n")
    assert {r["freq_mhz"] for r in rows(pmcsim, "--trace", name)} == {1234}


def test_a_run_too_short_for_a_sample_says_so(pmcsim):
    assert "there is no sample" in pmcsim("run", "--duration", "1us").stdout


def test_a_json_file_gets_the_report(pmcsim):
    assert pmcsim("run", "--duration", "5ms", "-o", "r.json").stdout == ""
    assert json.load(open(pmcsim.folder / "r.json"))["samples"] == 10


@pytest.mark.parametrize("options, message", [
    ("--reload 5 --rate 5", "not both"),
    ("--rate 0", "--rate: '0'"),
    ("--reload 0", "--reload: '0'"),
    ("--cpus 1025", "--cpus: '1025'"),
    ("--duration 0", "--duration: it must be"),
    ("--duration 1year", "--duration: '1year'"),
    ("--tsc-mhz fast", "--tsc-mhz: 'fast'"),
    ("--profile z80", "--profile:"),
    ("--format xls", "--format: 'xls'"),
    ("--workload idle", "--workload: 'idle'"),
    ("--event nothing", "--event:"),
    ("--event branches", "needs --reload"),
    ("--event cycles -o s.pmclog", "cannot be written as pmclog"),
    ("--event cycles --profile guest-nopmu --out ../c", "nothing was"),
    ("--format junit -o r.xml", "give --report r.xml"),
    ("--busy 0.5", "go with --trace"),
    ("--trace t --cpus 1", "has rows for CPU 1"),
    ("--trace t -o t", "would be overwritten"),
    ("-o s.txt --report ./s.txt", "both name s.txt"),
    ("- --trace -", "both the subject and the trace"),
    ("--profile guest-nopmu -o s.csv", "nothing was sampled"),
    ("-o absent/s.csv", "cannot write absent/s.csv"),
])
def test_bad_usage_is_named_and_writes_nothing(pmcsim, options, message):
    (pmcsim.folder / "t").write_text("time_s,cpu,mhz\n0,1,1000\n")
    assert message in pmcsim("run", *options.split(), status=2).stderr
    assert [path.name for path in pmcsim.folder.iterdir()] == ["t"]


def test_a_report_spares_the_recording(pmcsim):
    """Both may end in .txt, and the report once took the recording's place."""
    (pmcsim.folder / "t.txt").write_text("time_s,cpu,mhz\n0,1,1000\n")
    done = pmcsim("run", "--trace", "t.txt", "--report", "t.txt", status=2)
    assert "would be overwritten" in done.stderr
