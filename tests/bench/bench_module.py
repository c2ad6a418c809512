"""Speed on built modules: samples, race runs and a whole check.

usage: bench_module.py PROGRAM [HWPMC.KO...]
"""
import os
import re
import sys
import tempfile

from bench import measure, run_once

# By engine: simulated seconds of 16 CPUs at 1 kHz, and race runs.
SIZES = {"native": (60, 200000), "unicorn": (4, 8000)}


def is_module(path):
    with open(path, "rb") as f:
        return f.read(4) == b"\x7fELF"


def sample_rate(command, seconds):
    cost = measure([*command, "--cpus", "16", "--duration", f"{seconds}s"])
    return cost.report["samples"] / cost.cpu_s


def race_rate(command, runs):
    """One worker's pace in the search alone, without the shrinking."""
    report = run_once([*command, "--runs", str(runs), "--jobs", "1"]).report
    return runs / float(
        re.search(r"runs in (\S+) s", "\n".join(report["notes"]))[1])


def bench(pmcsim, module):
    check = measure([pmcsim, "check", module])
    print(f"{module}\ncheck: {check.report['runs']} runs in "
          f"{check.wall_s:.2f} s, and {check.cpu_s:.2f} s of CPU")
    # A module with no in-kernel sampler skips most of them.
    event = [] if check.report["skipped"] == 0 else ["--event", "cycles"]
    print(f"{'':18}{'samples/CPU-s':>16}{'race runs/CPU-s':>16}")
    for engine, (seconds, runs) in SIZES.items():
        for profile in "zen2", "skylake":
            common = [module, "--engine", engine, "--profile", profile]
            samples = sample_rate([pmcsim, "run", *common, *event], seconds)
            races = race_rate([pmcsim, "fuzz", *common], runs)
            print(f"{engine:9}{profile:9}{samples:16,.0f}{races:16,.0f}")
    print()


def main():
    pmcsim, *subjects = (os.path.abspath(a) for a in sys.argv[1:])
    modules = [path for path in subjects if is_module(path)]
    if not modules:
        print("built modules: none given; try make bench SUBJECT=hwpmc.ko\n")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for module in modules:
            bench(pmcsim, module)


if __name__ == "__main__":
    main()
