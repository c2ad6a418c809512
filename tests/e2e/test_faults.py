"""Each rule catches the faults that are planted for it in fixtures/faults."""
import pytest

from conftest import TOP

FAULTS = TOP / "fixtures/faults"

# The file's name: the start of the finding's kind, and a run that shows it.
EXPECTED = {
    "bystander": ("reload", "share-later@zen2"),
    "callback": ("argument", "ramp@zen2"),
    "context": ("sleeps-in-start", "ramp@zen2"),
    "context.binding": ("binding-in-stop", "ramp@zen2"),
    "count": ("low", "count-system/cycles@zen2"),
    "errno": ("EINVAL-in-start", "errno-busy@zen2"),
    "freq-value": ("wrong", "long-period/9e9@skylake"),
    "hang": ("loop-in-nmi", "long-period/9e9@zen2"),
    "hang.deadlock": ("stuck-in-start", "errno-busy@zen2"),
    "leak": ("allocated-in-start", "caller-bound@skylake"),
    "lock": ("kept-in-start", "errno-busy@zen2"),
    "lock.recursion": ("recursion-in-start", "fail-write/1@zen2"),
    "log": ("address", "log-system/kernel@zen2"),
    "memory": ("use-after-free-in-stop", "ramp@zen2"),
    "memory.overrun": ("overrun-in-start", "ramp@zen2"),
    "msr-fault": ("RDMSR-0xe8", "ramp@guest-kvm"),
    "nmi-unclaimed": ("pmi", "ramp@zen2"),
    "panic": ("assertion", "stop-stalled@zen2"),
    "panic.divide": ("divide-error", "msr-frozen/running/frozen@zen2"),
    "panic.null": ("page-fault", "start-before-load@zen2"),
    "period": ("steady", "clamp-high/3.9x@zen2"),
    "pmu-state": ("row-marked", "ramp@skylake"),
    "reload-range": ("above", "clamp-high/4.1x@zen2"),
    "sample-count": ("overflow-lost", "log-system/user@zen2"),
    "sample-field": ("hs_tid", "ramp@zen2"),
    "sample-lost": ("kernel-mode", "syscalls-10ms@zen2"),
    "sample-spurious": ("extra", "ramp@zen2"),
}
RULES = sorted({name.split(".")[0] for name in EXPECTED})

# No diff can break these on the stand-in, and FreeBSD 15.0 itself does.
IN_FREEBSD = {"firmware": "count-firmware@skylake",
              "switch": "process-detach/read@zen2"}


def test_every_rule_has_a_fault_and_every_fault_is_tried(pmcsim):
    assert {rule["name"] for rule in pmcsim.json("list", "rules")} == {
        *RULES, *IN_FREEBSD}
    assert {path.stem for path in FAULTS.iterdir()} == set(EXPECTED)


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_catches_its_faults(pmcsim, rule):
    """They are planted together, so none may hide another."""
    names = [name for name in EXPECTED if name.split(".")[0] == rule]
    series = "".join((FAULTS / f"{name}.diff").read_text() for name in names)
    runs = [f"--only={EXPECTED[name][1]}" for name in names]
    report = pmcsim.json("check", "-", *runs, input=series, status=1)
    for kind, run in (EXPECTED[name] for name in names):
        assert any(f["rule"] == rule and f["kind"].startswith(kind)
                   and f"{f['scenario']}@{f['profile']}" == run
                   and not f["known"] for f in report["findings"]), kind


@pytest.mark.parametrize("rule", IN_FREEBSD)
def test_a_rule_catches_the_real_driver(pmcsim, built, rule):
    report = pmcsim.json("check", built("15.0-stock-invariants"),
                         "--only", IN_FREEBSD[rule], status=1)
    assert rule in {f["rule"] for f in report["findings"]}
