"""Modules that FreeBSD's own build made; see docs/modules.md."""
import pytest

STEPS = """time_s,cpu,mhz,busy
0,*,2250,1
0.0105,*,1500,1
0.0203,0,3400,1
0.0300,1,2900,0.5
0.0412,*,1000,1
"""


@pytest.mark.parametrize("profile", ["zen2", "skylake"])
@pytest.mark.parametrize("build", [
    "invariants", "generic", "tied", "kcsan", "kasan", "gcov"])
def test_module_samples_as_its_diff_does(pmcsim, built, d59230, build,
                                         profile):
    (pmcsim.folder / "steps.csv").write_text(STEPS)
    real, standin = (
        pmcsim("run", subject, "--profile", profile, "--trace", "steps.csv",
               "--duration", "60ms", "--format", "csv").stdout.splitlines()
        for subject in (built(f"15.0-d59230-{build}"), d59230))
    assert real == standin
    assert {"1000", "1500", "2900", "3400"} <= {
        row.split(",")[2] for row in real}


VENDORS = ("--profile", "zen2", "--profile", "skylake")


def found(report):
    return {(f["rule"], f"{f['scenario']}@{f['profile']}")
            for f in report["findings"]}


@pytest.mark.parametrize("build", ["tied", "kcsan", "kasan", "gcov"])
def test_kinds_of_build_agree(pmcsim, built, build):
    plain, other = (
        pmcsim.json("check", built(f"15.0-d59230-{name}"), "--profile", "zen2",
                    status=1) for name in ("invariants", build))
    assert found(other) == found(plain)
    assert other["samples"] == plain["samples"]


# A failed start leaves a freed PMC in its row.  Both builds panic on that,
# where the stand-in goes on and shows it by these rules as well.
AFTER_A_PANIC = {(rule, scenario) for rule in ("memory", "pmu-state")
                 for scenario in ("fail-start", "fail-write")}


def test_two_builds_show_each_fault_of_the_diff(pmcsim, built, d59230):
    def faults(subject):
        report = pmcsim.json("check", subject, *VENDORS, status=1)
        return {(f["rule"], f["scenario"].split("/")[0])
                for f in report["findings"]}

    checked, generic = (faults(built(f"15.0-d59230-{name}"))
                        for name in ("invariants", "generic"))
    assert faults(d59230) - checked - generic == AFTER_A_PANIC
    # An assertion of 15.0's own ends the run before any sample is lost.
    assert ("sample-lost", "syscalls-10ms") in generic - checked


# The table in docs/modules.md.  Where both builds have a fault, INVARIANTS may
# show it by another rule.
STOCK = {
    "count-dead-counters@guest-bhyve": ("count", "panic"),
    "count-every-row@k8": ("msr-fault", "msr-fault"),
    "count-every-row@skylake": ("count", "count"),
    "count-firmware@skylake": ("firmware", "firmware"),
    "count-firmware@zen2": ("firmware", "firmware panic"),
    "count-reserved-bits@skylake": ("msr-fault", "msr-fault"),
    "count-reserved-bits@zen2": ("msr-fault", "msr-fault"),
    "log-buffer-full@zen2": ("sample-count", "sample-count"),
    "log-restart@skylake": ("sample-count", "sample-count"),
    "log-restart@zen2": ("sample-count", "sample-count"),
    "process-attach-twice@zen2": ("count", "count"),
    "process-detach/read@zen2": ("switch hang", "switch panic"),
    "process-exec-setuid@zen2": ("count", "count"),
    "process-exit@skylake": ("leak", "leak"),
    "process-exit@zen2": ("leak", "leak"),
    "process-rdpmc@zen2": ("count", "count"),
    "process-switch-overflow/30us@skylake": ("sample-count", "sample-count"),
    "process-switch-overflow/30us@zen2": ("sample-count", "sample-count"),
    "process-switch-overflow/4us@skylake": ("sample-count", "sample-count"),
    "process-unload@skylake": ("switch hang", "switch panic"),
    "process-unload@zen2": ("switch hang", "switch panic"),
}
UNHOOKED_TOO_SOON = {("nmi-unclaimed", f"process-unload@{profile}")
                     for profile in ("skylake", "zen2")}


@pytest.mark.parametrize("build", ["generic", "invariants"])
@pytest.mark.parametrize("version", ["14.0", "15.0"])
def test_stock_has_the_listed_faults_alone(pmcsim, built, version, build):
    report = pmcsim.json("check", built(f"{version}-stock-{build}"), status=1)
    listed = {(rule, run) for run, rules in STOCK.items()
              for rule in rules[build == "invariants"].split()}
    assert found(report) == listed | (
        UNHOOKED_TOO_SOON if version == "14.0" else set())
    assert report["unfinished"] == 0 and report["skipped"] > 0


@pytest.mark.parametrize("run, rule, words", [
    ("process-switch-overflow/30us@zen2", "panic", "outside of expected"),
    ("count-dead-counters@guest-bhyve", "panic", "already stopped"),
    ("count-firmware@skylake", "firmware", "counter 0"),
    ("count-reserved-bits@zen2", "msr-fault", "to 0xC0010000"),
    ("process-rdpmc@zen2", "count", "0x205"),
    ("count-every-row@k8", "msr-fault", "to 0xC0010209"),
    ("count-reference/clock@skylake", "count", "got 14000000"),
])
def test_known_bugs_of_12_1_are_found(pmcsim, built, run, rule, words):
    report = pmcsim.json("check", built("12.1-stock-invariants"), "--only",
                         run, status=1)
    assert any(f["rule"] == rule and words in f["message"]
               for f in report["findings"])


def test_an_unoptimised_debugging_build_agrees(pmcsim, built):
    plain, debug = (
        pmcsim.json("check", built(f"15.0-stock-{name}"), "--profile",
                    "skylake", status=1) for name in ("invariants", "debug"))
    assert found(debug) == found(plain)


def test_a_baseline_excuses_the_stock_drivers_faults(pmcsim, built):
    pmcsim("check", built("15.0-stock-generic"), "--report", "known.json",
           status=1)
    pmcsim("check", built("15.0-stock-generic"), "--baseline", "known.json")


def test_engines_agree_on_process_mode(pmcsim, built):
    native, unicorn = (
        pmcsim.json("check", built("15.0-stock-generic"), "--engine", engine,
                    "--only", "process-[efs][xoa]*", "--profile", "zen2",
                    status=1) for engine in ("native", "unicorn"))
    assert found(native) == found(unicorn)
    assert native["samples"] == unicorn["samples"] > 400
