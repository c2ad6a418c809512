"""Time the race search: its runs, and its way to each planted race.

usage: bench_fuzz.py PMCSIM [SUBJECT]
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from bench import measure, run_once

RACES = Path(__file__).resolve().parents[2] / "fixtures/races"
SEEDS = 20
LENGTHS = [500 << n for n in range(9)]

# What `check' does with it is a fork, a boot and a load for each run.
ONE_RACE = """\
profiles: [zen2, skylake]
each: {wait: [%s]}
kernel: {nsamples: 4, callchaindepth: 8}
threads:
  - steps: [start: 250us, wait: $wait, stop: now]
  - steps: [process: exit]
""" % ", ".join(f"{us}us" for us in range(500, 1000))


def bench_rate(pmcsim, subject):
    os.mkdir("forked")
    Path("forked/forked.yaml").write_text(ONE_RACE)
    forked = measure([pmcsim, "check", "--scenarios", "forked", "--only",
                      "forked", "--jobs", "1"])
    print(f"{'search':28}{'runs/s':>10}{'samples/run':>13}{'ratio':>7}")
    rows = [("a fork for each run", forked.report["runs"] / forked.wall_s,
             forked.report)]
    for name, options in [("random walk", "--jobs 1 --strategy walk"),
                          ("PCT", "--jobs 1 --strategy pct"),
                          ("steered", "--jobs 1"),
                          ("steered, two cores", "--jobs 2")]:
        report = run_once([pmcsim, "fuzz", *subject, "--time", "10s",
                           *options.split()]).report
        rows.append((name, report["runs"] / report["search"]["seconds"],
                     report))
    for name, rate, report in rows:
        each = report["samples"] / report["runs"]
        print(f"{name:28}{rate:10,.0f}{each:13.1f}"
              f"{rate / rows[0][1]:7.1f}")


def time_to_find(pmcsim, race, strategy):
    """The median, over seeds, of the shortest whole command that finds it."""
    seconds = {}
    for runs in LENGTHS:
        for seed in set(range(1, SEEDS + 1)) - set(seconds):
            cost = run_once([pmcsim, "fuzz", race, "--jobs", "1", "--seed",
                             str(seed), "--runs", str(runs), "--strategy",
                             strategy])
            if cost.report["failed"] > 0:
                seconds[seed] = cost.cpu_s
        if len(seconds) > SEEDS // 2:
            missing = [float("inf")] * (SEEDS - len(seconds))
            median = statistics.median([*seconds.values(), *missing])
            return f"{median:.2f} ({runs:,})"
    return f"none in {LENGTHS[-1]:,}"


def bench_races(pmcsim):
    print(f"\n{'CPU s to find (runs)':24}{'steered':>18}{'random walk':>18}")
    for race in sorted(RACES.glob("*.diff")):
        run_once([pmcsim, "fuzz", str(race), "--runs", "1"])
        print(f"{race.stem:24}" + "".join(
            f"{time_to_find(pmcsim, str(race), strategy):>18}"
            for strategy in ("steered", "walk")), flush=True)


def main():
    pmcsim, *subject = (os.path.abspath(a) for a in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["PMCSIM_CACHE"] = "cache"
        bench_rate(pmcsim, subject)
        bench_races(pmcsim)


if __name__ == "__main__":
    main()
