"""pmcsim trace on hwpmc's logs."""
import json
import struct

import pmclog as log
import pytest

NAMED = b"".join([
    log.initialize(), log.allocate(0),
    log.process(10, b"nginx"), log.thread(100, 10, b"worker 1"),
    log.process(11, b'a";\n\xff'), log.thread(110, 11, b"worker 2"),
    log.sample(1, pid=10, tid=100, chain=(0x20, 0x10)),
    log.sample(2, pid=11, tid=110),
    log.sample(3, pid=12, tid=120),  # before its names
    log.record(log.PROCFORK, "II", 10, 12), log.thread(120, 12, b"child"),
    log.record(log.PROCEXEC, "IIQQ12s", 11, 1, 0x800, 0x2000, b"/bin/sh\0xx"),
    log.sample(4, pid=11, tid=110),
    log.sample(5, pid=10, tid=100, chain=(0x20, 0x10)),
    log.record(log.CLOSELOG),
])


@pytest.fixture
def trace(pmcsim):
    def run(data, *args, **options):
        (pmcsim.folder / "log").write_bytes(data)
        return pmcsim("trace", "log", *args, **options)
    return run


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_gaps_give_an_average_and_never_busy_mhz(trace):
    data = b"".join([
        log.initialize(), *map(log.allocate, range(3)),
        *(log.sample(10**9 + t, cpu=1) for t in (500, 10**6 + 500)),
        *(log.sample(10**9 + t, cpu=0) for t in (0, 10**6, 3 * 10**6))])
    done = trace(data, "--format", "json")
    got = json.loads(done.stdout)
    assert (got["cpus"], got["duration_s"], got["tsc_mhz"]) == (3, .0015, 2000)
    assert (got["min_average_mhz"], got["max_average_mhz"]) == (1000, 2000)
    assert got["min_mhz"] is None and "--busy-mhz" in done.stderr
    assert "--busy 1" in trace(data, "--format", "csv", status=2).stderr

    done = trace(data, "--format", "csv", "--busy-mhz", 2000)
    assert done.stdout.split()[1:] == [
        "0,0,2000,1", "0,1,2000,1", "0.0005,0,2000,0.5", "0.0015,0,2000,0.5"]
    assert "nothing is known of CPU 2" in done.stderr


@pytest.mark.parametrize("parts, message", [
    ([log.initialize(), log.allocate(0), log.allocate(0, event=9, row=2),
      log.sample(1), log.sample(2, row=2), log.sample(3)], "several events"),
    ([log.initialize(), log.allocate(0, mode=2), log.sample(1), log.sample(2)],
     "pmcstat -S"),
    ([log.initialize(tsc_hz=0), log.allocate(0), log.sample(1), log.sample(2)],
     "--tsc-mhz"),
    ([log.initialize(version=8)], "byte 0: pmclog version 8"),
    ([log.initialize()[:50]], "within its first record"),
    ([log.record(log.INITIALIZE, "I84x", 10 << 24)], "64-bit"),
    ([log.initialize(), bytes(16)], "byte 112: 0x00000000 is not"),
    ([log.initialize(), log.record(log.CALLCHAIN, "I", 0)], "too few"),
    ([log.initialize(), log.initialize()], "a second log"),
    ([log.initialize(), log.sample(1, cpu=1024)], "byte 112: CPU 1024"),
    ([struct.pack("<5I", 0xEE020014, 5, 0, 0x03010000, 1)], "version 3"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_log_that_cannot_be_replayed_says_why(trace, parts, message):
    done = trace(b"".join(parts), "--format", "csv", "--busy", 1, status=2)
    assert message in done.stderr and done.stdout == ""


def test_every_record_becomes_valid_json(trace):
    got = lines(trace(NAMED, "--format", "jsonl"))
    assert len(got) == len(list(log.records(NAMED)))
    assert got[0] == {
        "type": "initialize", "tsc": 0, "version": "0xa000000", "arch": "0x1",
        "tsc_freq": 2 * 10**9, "sec": 5, "nsec": 6,
        "cpuid": "AuthenticAMD-23-31-0"}
    assert got[4]["pcomm"] == 'a";\n\ufffd'
    assert got[6] == {
        "type": "callchain", "tsc": 1, "pid": 10, "tid": 100, "pmcid": "0x1",
        "cpuflags": "0x0", "cpu": 0, "usermode": False, "pc": ["0x20", "0x10"],
        "pcomm": "nginx", "tdname": "worker 1"}
    assert got[11] == {
        "type": "procexec", "tsc": 0, "pid": 11, "pmcid": "0x1",
        "base": "0x800", "dyn": "0x2000", "pathname": "/bin/sh"}


def test_version_9_and_the_rarer_records(trace):
    got = lines(trace(b"".join([
        log.initialize(version=9),
        log.record(log.PROCEXEC, "IIQ8s", 11, 1, 0x800, b"/bin/sh"),
        log.record(log.PROCCSW, "QIIII", 2**64 - 1, 1, 2, 3, 0),
        log.record(log.MAP_IN, "iIQ4s", -1, 0, 2**63, b"/k"),
        log.record(log.DROPNOTIFY), log.record(99, "I", 0),
    ]), "--format", "jsonl"))
    assert [list(r.values())[2:] for r in got[1:]] == [
        [11, "0x1", "0x800", "/bin/sh"], [2**64 - 1, "0x1", 2, 3],
        [-1, hex(2**63), "/k"], [], [99]]


@pytest.mark.parametrize("options, kept", [
    (["--process", "nginx"], [1, 5, 3]),
    (["--process", "sh"], [4]),
    (["--thread", "worker *"], [1, 2, 4, 5]),
    (["--thread", "child", "--thread", "worker 1"], [1, 5, 3]),
    (["--process", "nginx", "--thread", "worker*"], [1, 5]),
])
def test_a_filter_drops_only_samples(pmcsim, trace, options, kept):
    trace(NAMED, *options, "-o", "kept")
    data = (pmcsim.folder / "kept").read_bytes()
    assert [s["tsc"] for s in log.samples(data)] == kept
    assert len(list(log.records(data))) == 10 + len(kept)
    assert data.endswith(log.record(log.CLOSELOG))
    assert [r["tsc"] for r in lines(trace(NAMED, *options))
            if r["type"] == "callchain"] == kept


def test_a_mistyped_name_writes_nothing(pmcsim, trace):
    done = trace(NAMED, "--process", "ngin", "-o", "kept", status=2)
    assert "no process is named 'ngin'" in done.stderr
    assert [p.name for p in pmcsim.folder.iterdir()] == ["log"]


def test_stacks_fold_outermost_first(trace):
    assert trace(NAMED, "--format", "folded").stdout.splitlines() == [
        "[unknown];0xffffffff80000010 1", 'a"__\ufffd;0xffffffff80000010 1',
        "nginx;0x10;0x20 2", "sh;0xffffffff80000010 1"]


def test_a_cut_log_keeps_its_whole_records(trace):
    done = trace(NAMED[:-20], "--format", "jsonl")
    assert len(lines(done)) == 13 and "cut short" in done.stderr


def test_records_survive_the_window(trace, pmcsim):
    data = log.initialize() + log.process(0, b"p") + b"".join(
        log.sample(i, chain=range(i % 500)) for i in range(1200))
    trace(data, "-o", "copy.pmclog")
    assert (pmcsim.folder / "copy.pmclog").read_bytes() == data
