"""Speed on built modules: samples, race runs and a whole check.

usage: bench_module.py PROGRAM [HWPMC.KO...]
"""
import os
import sys
import tempfile

from bench import measure

# By engine: simulated seconds of 16 CPUs at 1 kHz, and race runs.
SIZES = {"native": (60, 100000), "unicorn": (1.5, 4000)}


def is_module(path):
    with open(path, "rb") as f:
        return f.read(4) == b"\x7fELF"


def rate(command, what):
    cost = measure(command)
    return f"{cost.report[what] / cost.cpu_s:16,.0f}"


def bench(pmcsim, module):
    check = measure([pmcsim, "check", module])
    print(f"{module}\ncheck: {check.report['runs']} runs in "
          f"{check.wall_s:.2f} s, and {check.cpu_s:.2f} s of CPU")
    # A module with no in-kernel sampler skips most of them.
    event = [] if check.report["skipped"] == 0 else ["--event", "cycles"]
    print(f"{'':18}{'samples/CPU-s':>16}{'race runs/CPU-s':>16}")
    for engine, (seconds, runs) in SIZES.items():
        common = [module, "--engine", engine]
        for profile in "zen2", "skylake":
            print(f"{engine:9}{profile:9}" + rate(
                [pmcsim, "run", *common, *event, "--profile", profile,
                 "--cpus", "16", "--duration", f"{seconds}s"], "samples"
            ) + rate(
                [pmcsim, "fuzz", *common, "--profile", profile, "--seed", "1",
                 "--runs", str(runs)], "runs"))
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
