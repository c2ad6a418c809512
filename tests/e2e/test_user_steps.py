"""The steps that use hwpmc as pmc(3) does, and the names of events."""
import random

import pytest


def check(pmcsim, text, *subject, profile="skylake", **options):
    (pmcsim.folder / "s").mkdir()
    (pmcsim.folder / "s/mine.yaml").write_text(f"version: 1\n{text}\n")
    return pmcsim("check", *subject, "--scenarios", "s", "--only", "mine",
                  "--profile", profile, **options)


@pytest.mark.parametrize("profile, event, samples", [
    ("skylake", "INST_RETIRED.ANY_P", 50),  # 2 a cycle at 2500 MHz, for 10 ms
    ("skylake", "r00c0", 50),
    ("skylake", "ref-cycles", 25),
    ("zen2", "retired_instructions", 45),  # at 2250 MHz
    ("zen2", "branches", 4),  # the usual 0.2 a cycle
])
def test_an_event_comes_at_its_rate(pmcsim, profile, event, samples):
    done = check(pmcsim, f"""cpus: 1
workload: {{rates: {{instructions: 2}}}}
steps: [{{allocate: {event}, every: 1e6}}, pmc: start, wait: 10.1ms]""",
                 profile=profile)
    assert f"1 passed, 0 failed, 0 skipped; {samples} samples" in done.stdout


@pytest.mark.parametrize("text, words", [
    ("steps: [allocate: cylces]", "try cycles, ref-cycles"),
    ("steps: [allocate: uops_issued.stall_cycles]", "counter mask"),
    ("steps: [allocate: 'inst_retired.any_p:u']", "in every ring"),
    ("workload: {rates: {cycles: 2}}", "the clock sets the rate"),
    ("workload: {rates: {branches: -1}}", "from 0 to 16"),
    ("steps: [pmc: start]", "needs an 'allocate'"),
    ("steps: [allocate: cycles, pmc: release, pmc: read]", "an 'allocate'"),
    ("steps: [allocate: cycles, pmc: attach]", "has a target"),
    ("steps: [{allocate: cycles, mode: process}, pmc: attach]", "not a runn"),
    ("steps: [{allocate: cycles, mode: process, cpu: 1}]", "'cpu' goes only"),
    ("steps: [{allocate: cycles, mode: self}]", "needs program 0"),
    ("steps: [program: launch, program: exit, program: fork]", "not running"),
    ("steps: [program: launch, program: thread-exit]", "last thread"),
    ("steps: [{program: launch, slice: 1ns}]", "1us or more"),
    ("steps: [module: unload, allocate: cycles]", "to be loaded"),
    ("steps: [" + "program: launch, " * 65 + "]", "limit of 64 programs"),
])
def test_a_senseless_scenario_is_refused(pmcsim, text, words):
    done = check(pmcsim, text, status=2)
    assert "mine.yaml:2" in done.stderr and words in done.stderr


def test_the_stand_in_skips_process_mode_by_name(pmcsim):
    done = pmcsim("check", "--only", "process-exit", "--only", "count-system")
    assert "2 skipped" in done.stdout and "no process mode" in done.stdout


@pytest.mark.parametrize("seed", range(12))
def test_any_life_of_a_program_is_counted_rightly(pmcsim, built, seed):
    """None of these steps meets a fault of the stock driver's."""
    rng = random.Random(seed)

    def threads():
        return (f"threads: {rng.randint(1, 3)}, slice: {rng.randint(20, 900)}"
                f"us, rates: {{instructions: {rng.uniform(0.1, 4):.3f}}}")

    steps = [f"{{program: launch, {threads()}}}"] + [
        f"{{allocate: instructions, mode: {mode}, every: {every}}}"
        for mode in ("system", "process, descendants: true")
        for every in (0, rng.randint(200000, 900000))
    ] + ["pmc: attach", "pmc: start"]
    for _ in range(12):
        steps += [f"wait: {rng.randint(1, 1500)}us", rng.choice([
            f"{{program: thread, {threads()}}}", "program: fork",
            "program: exec", "pmc: read", f"mhz: {rng.randint(900, 3500)}"])]
    done = check(pmcsim, f"cpus: {rng.randint(1, 5)}\n"
                 f"steps: [{', '.join(steps)}]",
                 built("15.0-stock-invariants"),
                 profile=rng.choice(["zen4", "icelake"]))
    assert "1 passed" in done.stdout
