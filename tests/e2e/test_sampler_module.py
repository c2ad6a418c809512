"""The sampler in FreeBSD 15.0's own driver, beside the stock one."""
import re

import pytest


def faults(report):
    return {(f["rule"], f["kind"]) for f in report["findings"]}


def instructions(pmcsim, module, call, *args):
    notes = pmcsim.json("run", module, "--engine", "unicorn", *args)["notes"]
    return int(re.search(rf"in {call}: .*most (\d+)", "\n".join(notes))[1])


@pytest.mark.parametrize("config", ["invariants", "generic"])
def test_it_adds_no_fault_to_the_stock_drivers(pmcsim, built, config):
    stock, ours = (pmcsim.json("check", built(f"15.0-{name}-{config}"),
                               status=1) for name in ("stock", "ours"))
    assert ours["skipped"] == 0
    assert faults(ours) <= faults(stock)


@pytest.mark.parametrize("config", ["invariants", "generic"])
@pytest.mark.parametrize("profile", ["zen2", "skylake"])
def test_its_nmi_is_no_longer_than_d59230s(pmcsim, built, config, profile):
    ours, theirs = (
        instructions(pmcsim, built(f"15.0-{name}-{config}"), "nmi",
                     "--profile", profile, "--duration", "20ms")
        for name in ("ours", "d59230"))
    assert ours <= theirs


def test_the_stock_stop_waits_on_bit_15(pmcsim, built):
    """The counter holds -reload, in which bit 47 is set either way."""
    bit_set, bit_clear = (
        instructions(pmcsim, built("15.0-ours-generic"), "stop", "--cpus", 1,
                     "--duration", "1us", "--reload", reload)
        for reload in (1000000, 1040000))
    assert bit_clear > 3 * bit_set


def test_a_sampler_that_never_started_is_not_blamed(pmcsim, built):
    """A counter that userland left enabled was put down to the last stop."""
    report = pmcsim.json("fuzz", built("15.0-ours-invariants"), "--profile",
                         "core2", "--runs", 400000, status=1)
    places = [f["location"] or "" for f in report["findings"]
              if f["rule"] == "pmu-state" and "start" not in f["needs"]]
    assert places and not any("hwpmc_sampler" in place for place in places)


SHUTDOWN_IN_STOP = """version: 1
cpus: 2
machine: {skid: 1us, msr_cost: 40ns}
threads:
- {cpu: 0, steps: [{start: 500us}, {wait: 1ms}, {stop: now}]}
- {cpu: 1, steps: [{wait: 1ms}, {module: shutdown}]}
"""


def test_removing_the_nmi_handler_waits_for_it(pmcsim, built):
    """Shutdown went on to free core_pcpu under another CPU's handler."""
    (pmcsim.folder / "race.yaml").write_text(SHUTDOWN_IN_STOP)
    report = pmcsim.json("fuzz", built("15.0-ours-invariants"), "--scenario",
                         "race.yaml", "--profile", "alderlake",
                         "--exhaustive", 1, status=1)
    assert faults(report) == {("panic", "assertion-null-pcpu-in-nmi")}
