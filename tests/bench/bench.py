"""Print the figures of docs/performance.md.

usage: bench.py PMCSIM [SUBJECT]
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import namedtuple

ROUNDS = 3

Cost = namedtuple("Cost", "report cpu_s wall_s megabytes")


def run_once(command):
    """Run pmcsim, and count its workers' time and memory with its own."""
    began = time.monotonic()
    child = subprocess.Popen(command + ["--format", "json"],
                             stdout=subprocess.PIPE)
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"failed: {' '.join(command)}")
    return Cost(json.loads(output), usage.ru_utime + usage.ru_stime,
                time.monotonic() - began, usage.ru_maxrss / 1024)


def measure(command):
    costs = [run_once(command) for _ in range(ROUNDS)]
    return Cost(costs[0].report, *(statistics.median(c[i] for c in costs)
                                   for i in (1, 2, 3)))


def write_trace(path, cpus, seconds):
    """Every CPU takes a new clock and busy share every 10 ms."""
    rng = random.Random(1)
    with open(path, "w") as f:
        f.write("time_s,cpu,mhz,busy\n")
        for step in range(seconds * 100):
            for cpu in range(cpus):
                f.write(f"{step / 100},{cpu},{rng.uniform(1500, 3400):.1f},"
                        f"{rng.uniform(0.8, 1):.2f}\n")


def bench_check(pmcsim, subject):
    first = run_once([pmcsim, "check", *subject])
    again = measure([pmcsim, "check", *subject])
    pairs = again.report["passed"] + again.report["failed"]
    print(f"check: {pairs} pairs in {again.wall_s:.2f} s; "
          f"{first.wall_s:.2f} s with the first compile\n")


def bench_run(pmcsim, subject):
    write_trace("busy.csv", 64, 20)
    print(f"{'run, 1 kHz':44}{'samples/CPU-s':>14}{'MB':>6}")
    for options in (
        "--profile zen2 --cpus 64 --duration 30s",
        "--profile zen2 --cpus 64 --duration 30s -o s.csv",
        "--profile skylake --cpus 64 --duration 30s -o s.csv",
        "--profile zen2 --cpus 64 --duration 3s",
        "--profile zen2 --trace busy.csv",
        "--profile zen2 --cpus 1 --duration 30min",
        "--profile zen2 --cpus 1024 --duration 2s",
    ):
        cost = measure([pmcsim, "run", *subject, *options.split()])
        print(f"{options.replace('--', ''):44}"
              f"{cost.report['samples'] / cost.cpu_s:14,.0f}"
              f"{cost.megabytes:6.0f}")


def main():
    pmcsim, *subject = (os.path.abspath(a) for a in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["PMCSIM_CACHE"] = "cache"
        bench_check(pmcsim, subject)
        bench_run(pmcsim, subject)


if __name__ == "__main__":
    main()
