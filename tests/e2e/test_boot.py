"""pmcsim boot: the stand-in guest always, and FreeBSD where it is supplied."""
import csv
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

from conftest import TOP

FAULTS = TOP / "fixtures/faults"
STEPS = TOP / "fixtures/traces/steps.csv"
ONE = "--only=step/5.4ms@zen2"

# The run that shows each fault: its rule, and words of its message.
D59230_FAULTS = {
    "long-period/9e9@skylake": ("freq-value", "3000 MHz, got 950 MHz"),
    "long-period/2^32@zen2": ("period", "got 357.9139 ms"),
    "msr-zeroed@zen2": ("freq-value", "got 0 MHz flagged valid"),
    "shutdown-sampling/shutdown@zen2": ("panic", "SS owner list not empty"),
    "start-before-load@zen2": ("panic", "page fault at address 0x8"),
}


@pytest.fixture
def freebsd(built):
    """freebsd("ours") is the operands that boot that sampler's module."""
    def operands(sampler, config="invariants"):
        return [built(f"15.0-{sampler}-{config}"), "--kernel",
                built(f"15.0-kernel-{config}", "kernel")]
    return operands


@pytest.fixture(params=["stand-in", "freebsd"])
def guest(request):
    if request.param == "stand-in":
        return []
    return request.getfixturevalue("freebsd")("d59230")


def only(*runs):
    return [f"--only={run}" for run in runs]


def found(report, run):
    return [f for f in report["findings"]
            if f"{f['scenario']}@{f['profile']}" == run and not f["known"]]


def write_scenario(pmcsim, text):
    (pmcsim.folder / "own").mkdir(exist_ok=True)
    (pmcsim.folder / "own/mine.yaml").write_text("version: 1\n" + text)
    return ["--scenarios", "own"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_our_sampler_passes_in_the_stand_in_guest(pmcsim):
    text = pmcsim("boot").stdout
    passed, samples = re.search(
        r"(\d+) passed, 0 failed, 0 skipped; (\d+) samples", text).groups()
    assert "stand-in guest" in text.splitlines()[0]
    assert int(samples) > 500
    assert len(list(pmcsim.folder.glob("pmcsim-out/*.log"))) == int(passed)


@pytest.mark.parametrize("config", ["invariants", "generic"])
def test_our_sampler_passes_on_freebsd(pmcsim, freebsd, config):
    operands = freebsd("ours", config)
    before = [operands[i].read_bytes() for i in (0, 2)]
    report = pmcsim.json("boot", *operands, *only(
        "share-later@skylake" if config == "generic" else "restart@zen2",
        "syscalls-10ms@skylake"))
    assert report["passed"] == 2 and report["samples"] > 500
    assert ("no WITNESS" in str(report["notes"])) == (config == "generic")
    assert [operands[i].read_bytes() for i in (0, 2)] == before
    for log in pmcsim.folder.glob("pmcsim-out/*.log"):
        assert "Trying to mount root" in log.read_text()


def assert_shows_d59230s_faults(pmcsim, operands, runs=tuple(D59230_FAULTS)):
    report = pmcsim.json("boot", *operands, *only(*runs), status=1)
    for run in runs:
        rule, words = D59230_FAULTS[run]
        assert any(f["rule"] == rule and words in f["message"]
                   and f["location"] for f in found(report, run)), run


def test_d59230_fails_in_the_stand_in_guest(pmcsim, d59230):
    assert_shows_d59230s_faults(pmcsim, [d59230])


def test_d59230_fails_on_freebsd(pmcsim, freebsd):
    assert_shows_d59230s_faults(pmcsim, freebsd("d59230"))


def test_hwpmc_may_be_compiled_in(pmcsim, built):
    kernel = built("15.0-kernel-d59230", "kernel")
    assert_shows_d59230s_faults(
        pmcsim, ["--kernel", kernel],
        ["msr-zeroed@zen2", "start-before-load@zen2"])
    assert "compiled in" in pmcsim(
        "boot", built("15.0-d59230-invariants"), "--kernel", kernel,
        status=2).stderr


@pytest.fixture
def faulty(pmcsim):
    (pmcsim.folder / "faulty.diff").write_text("".join(
        (FAULTS / f"{name}.diff").read_text()
        for name in ("panic.null", "hang", "hang.deadlock")))
    return "faulty.diff"


def test_a_panic_is_a_finding_and_the_rest_still_run(pmcsim, faulty):
    runs = only("start-before-load@zen2", "steady/1x@zen2")
    report = pmcsim.json("boot", faulty, *runs, "--jobs=1", "--report=r.json",
                         status=1)
    [panic] = report["findings"]
    assert (report["passed"], panic["rule"]) == (1, "panic")
    assert re.search(r"page fault at .*backtrace: pmc_sample_start\+0x",
                     panic["message"])
    log = pmcsim.folder / Path(panic["case"]).with_suffix(".log")
    assert re.search(r"pmc_sample_start\+0x\w+ at \S+:\d+", log.read_text())

    command = shlex.split(panic["replay"])[1:]
    assert command[:2] == ["boot", "--case"]
    assert pmcsim.json(*command, status=1)["findings"] == [panic]
    pmcsim("replay", panic["case"], faulty, status=1)
    pmcsim("boot", faulty, *runs, "--baseline=r.json")


@pytest.mark.parametrize("run, kind", [
    ("errno-busy@zen2", "stuck-in-start"),  # at the guest's own deadline
    ("long-period/9e9@zen2", "stuck-in-nmi"),  # at ours
])
def test_a_hang_ends_at_a_deadline(pmcsim, faulty, run, kind):
    report = pmcsim.json("boot", faulty, *only(run), "--timeout=1s", status=1)
    assert [(f["rule"], f["kind"]) for f in found(report, run)] == [
        ("hang", kind)]


def plateaus(path):
    """By CPU and clock, the samples that follow two others at that clock."""
    def clock(row):  # One cycle more or less in a period is 0.001 MHz.
        return round(float(row["true_mhz"]), 2)

    rows = list(csv.DictReader(path.open()))
    steady = {}
    for cpu in {row["cpu"] for row in rows}:
        own = [row for row in rows if row["cpu"] == cpu]
        for three in zip(own, own[1:], own[2:]):
            if len(set(map(clock, three))) == 1:
                steady.setdefault((cpu, clock(three[2])), []).append(three[2])
    return steady


@pytest.mark.parametrize("profile, cpus", [
    ("zen2", 2), ("zen2", 4), ("skylake", 2), ("skylake", 4)])
def test_samples_agree_with_the_native_engine(pmcsim, guest, profile, cpus):
    """A guest's start takes time, so its samples come at other moments."""
    own = write_scenario(
        pmcsim, f"cpus: {cpus}\nmachine: {{tsc_mhz: 3000}}\ntrace: {STEPS}\n"
        "steps: [{start: 3000000}, {wait: 30ms}]\n")
    pmcsim("boot", *guest, *own, f"--only=mine@{profile}", "-o", "boot.csv")
    pmcsim("run", *guest[:1], "--profile", profile, "--cpus", cpus,
           "--tsc-mhz=3000", "--trace", STEPS, "--reload=3000000",
           "--duration=30ms", "-o", "native.csv")
    booted, native = (plateaus(pmcsim.folder / name)
                      for name in ("boot.csv", "native.csv"))
    assert set(booted) == set(native) == {
        (str(cpu), mhz) for cpu in range(cpus) for mhz in (1500, 3000, 4500)}
    for key, samples in booted.items():
        assert abs(len(samples) - len(native[key])) <= 3
        for column in ("freq_mhz", "busy_ns"):
            assert all(abs(int(s[column]) - int(native[key][-1][column])) <= 1
                       for s in samples), (key, column)


def test_ten_boots_give_the_same_events(pmcsim, guest):
    streams = set()
    for _ in range(10):
        pmcsim("boot", *guest, "--only=user-mode@zen2", "--events=events")
        streams.add((pmcsim.folder / "events").read_text())
    assert len(streams) == 1 and streams.pop().count(" SAMPLE ") > 20


def test_an_nmi_may_come_on_the_way_to_user_mode(pmcsim):
    """The stand-in used to follow the user's frame pointer, and fault."""
    assert pmcsim.json("boot", "--only=syscalls-short")["passed"] == 12


def test_a_long_run_loses_nothing_between_chunks(pmcsim):
    own = write_scenario(pmcsim, "steps: [{start: 1ms}, {wait: 1000.5ms}]\n")
    assert pmcsim.json("boot", *own, "--only=mine@skylake")["samples"] == 2000


def test_own_scenarios_join_the_suite(pmcsim):
    own = write_scenario(pmcsim, "steps: [{start: 1ms}, {wait: 2ms}]\n"
                         "profiles: [guest-kvm]\n")
    assert " - mine (guest-kvm)" in pmcsim(
        "boot", *own, "--profile=guest-kvm").stdout


@pytest.mark.parametrize("run, reason", [
    ("cpus-many", "16 CPUs at most"),
    ("reload-small/1@zen2", "as fast as it asks"),
    ("reload-near-limit/2^45", "too long"),
    ("count-system/cycles@zen2", "no libpmc calls"),
])
def test_what_cannot_be_played_is_skipped_with_its_reason(pmcsim, run, reason):
    assert reason in pmcsim("boot", *only(run), status=2).stderr


def qemus_of(folder):
    """Those that run in a test's own folder."""
    def is_ours(process):
        try:
            return (b"qemu" in (process / "comm").read_bytes()
                    and (process / "cwd").readlink() == folder)
        except OSError:
            return False
    return [p for p in Path("/proc").glob("[0-9]*") if is_ours(p)]


@pytest.fixture
def waiting(pmcsim):
    """A boot that waits for a debugger, and the command that it suggests."""
    with subprocess.Popen(
            [pmcsim.program, "boot", ONE, "--gdb", "--out=a,b"], text=True,
            cwd=pmcsim.folder, env=pmcsim.env, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE) as process:
        try:
            command = next(s for s in process.stderr if s.startswith("gdb "))
            wait_until((pmcsim.folder / "a,b/gdb.sock").exists)
            yield process, shlex.split(command)
        finally:
            process.kill()


def test_gdb_finds_the_guest_stopped(pmcsim, waiting):
    os.chdir(pmcsim.folder)  # A socket's path is short.
    try:
        with socket.socket(socket.AF_UNIX) as link:
            link.connect("a,b/gdb.sock")
            link.sendall(b"$?#3f")
            assert b"$T05" in link.makefile("rb").read(5)
            link.sendall(b"+$c#63")
            assert waiting[0].wait(timeout=120) == 0
    finally:
        os.chdir(TOP)


@pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")
def test_the_suggested_command_stops_in_the_sampler(waiting):
    shown = subprocess.run(
        [*waiting[1], "-nx", "-batch", "-ex", "hbreak pmc_sample_start",
         "-ex", "continue", "-ex", "detach"],
        capture_output=True, text=True, timeout=120).stdout
    assert re.search(r"Breakpoint 1, .*pmc_sample_start \(", shown), shown


def test_qemu_dies_with_pmcsim(pmcsim, waiting):
    assert len(qemus_of(pmcsim.folder)) == 1
    waiting[0].send_signal(signal.SIGKILL)
    wait_until(lambda: not qemus_of(pmcsim.folder))


def wrap_qemu(pmcsim, script):
    """In the script, `qemu' is the real one, and stderr is the console."""
    real = shlex.quote(os.environ.get("PMCSIM_QEMU") or "qemu-system-x86_64")
    wrapper = pmcsim.folder / "wrapper"
    wrapper.write_text(f'#!/bin/sh\nqemu() {{ exec {real} "$@"; }}\n{script}')
    wrapper.chmod(0o755)
    pmcsim.env["PMCSIM_QEMU"] = str(wrapper)


def test_a_missing_or_broken_qemu_is_status_3(pmcsim):
    pmcsim.env["PMCSIM_QEMU"] = "no-such-qemu"
    assert "qemu-system-x86" in pmcsim("boot", status=3).stderr
    for status in (0, 1):
        wrap_qemu(pmcsim, f"echo 'no such machine' >&2; exit {status}")
        assert "did not boot: no such machine" in pmcsim(
            "boot", ONE, status=3).stderr


def reversal(first, second):
    return ("lock order reversal:\n"
            f" 1st 0x10 {first} 0 ({first}, sx) @ a.c:1\n"
            f" 2nd 0x20 {second} ({second}, sx) @ b.c:2\n")


def test_each_warning_on_the_console_is_its_own_finding(pmcsim):
    """A baseline's reversal used to hide any other in the same boot."""
    def boot(console, option, status):
        (pmcsim.folder / "console").write_text(console)
        return pmcsim.json("boot", ONE, option, status=status)

    # The unpatched driver boots second, and has no warnings.
    wrap_qemu(pmcsim, 'cat console >&2; : >console; qemu "$@"')
    old = (reversal("too", "early") + "pmcsim: the scenario begins\n"
           + reversal("old lock", "b") * 3000)
    boot(old, "--report=r.json", 1)
    report = boot(
        old + reversal("New", "b")
        + 'acquiring duplicate lock of same type: "c"\n 1st\n 2nd\n'
        "d with the following non-sleepable locks held:\n"
        "exclusive sleep mutex e (f) r = 0 (0x30) locked @ c.c:3\n"
        "Warning: memory type g leaked memory on destroy\n",
        "--baseline=r.json", 1)
    assert {(f["rule"], f["kind"], bool(f["known"]))
            for f in report["findings"]} == {
        ("lock", "witness-order-old-lock-b", True),
        ("lock", "witness-order-new-b", False),
        ("lock", "witness-order-c", False),
        ("context", "witness-sleep-sleep-mutex-e-f", False),
        ("leak", "malloc-type-g", False)}


def test_freebsd_does_not_pass_without_its_console(pmcsim, freebsd):
    wrap_qemu(pmcsim, 'qemu "$@" 2>/dev/null')
    assert "warnings cannot be read" in pmcsim(
        "boot", *freebsd("ours"), ONE, status=3).stderr


@pytest.mark.parametrize("arguments, words", [
    (["--kernel", "missing"], "missing"),
    (["--kernel", STEPS], "not an amd64 ELF file"),
    (["--kernel", "/bin/sh"], "/bin/sh: "),
    (["--gdb"], "one boot"),
    (["--engine=unicorn"], "QEMU"),
    (["--timeout=0s"], "--timeout"),
    (["--case=x", ONE], "--case"),
])
def test_bad_usage(pmcsim, arguments, words):
    assert words in pmcsim("boot", *arguments, status=2).stderr


def test_files_that_do_not_go_together(pmcsim, built, freebsd):
    module, _, kernel = freebsd("ours")
    (pmcsim.folder / "cut").write_bytes(kernel.read_bytes()[:1 << 20])
    for operands, words in [
        ([module, "--kernel", "cut"], "cut"),
        ([module, "--kernel", module], "not a kernel"),
        (["--kernel", kernel], "no hwpmc compiled in"),
        ([FAULTS / "panic.diff", "--kernel", kernel], "not with a diff"),
        ([built("14.0-stock-invariants"), "--kernel", kernel], "built for"),
        ([module, *freebsd("ours", "generic")[1:]], "same options"),
    ]:
        assert words in pmcsim("boot", *operands, status=2).stderr
