"""The boot suite's cost, and how sampling at 1 kHz compares with real time.

usage: bench_boot.py PROGRAM [SUBJECT...]

A module is also booted on FreeBSD if PMCSIM_KERNEL names its kernel.
"""
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHORT, LONG = 1, 11  # simulated seconds


def boot(program, operands, folder):
    """The report, and the seconds of CPU time and of wall time."""
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    cpu, wall = used(), time.monotonic()
    done = subprocess.run(
        [program, "boot", *operands, "--out", folder, "--format=json"],
        stdout=subprocess.PIPE)
    if done.returncode > 1:
        sys.exit(done.returncode)
    return json.loads(done.stdout), used() - cpu, time.monotonic() - wall


def sample(program, operands, folder, seconds):
    Path(folder, "long.yaml").write_text(
        f"version: 1\nsteps: [{{start: 1ms}}, {{wait: {seconds}s}}]\n")
    return boot(program, [*operands, "--scenarios", folder,
                          "--only=long@zen2"], folder)[1]


def measure(program, name, operands):
    with tempfile.TemporaryDirectory() as folder:
        sample(program, operands, folder, SHORT)  # Compile the subject.
        report, cpu, wall = boot(program, operands, folder)
        short, long = (sample(program, operands, folder, seconds)
                       for seconds in (SHORT, LONG))
    print(f"boot, {name}: {report['runs']} boots in {cpu:.1f} CPU s, "
          f"{wall:.1f} s on the clock; 1 kHz on 2 CPUs runs "
          f"{(LONG - SHORT) / (long - short):.1f} times as fast as real time")


def main(program, *subjects):
    kernel = os.environ.get("PMCSIM_KERNEL")
    measure(program, "stand-in guest", [])
    for subject in subjects:
        if kernel and subject.endswith(".ko"):
            measure(program, f"{subject} on {kernel}",
                    [subject, "--kernel", kernel])
        else:
            measure(program, f"{subject} in the stand-in guest", [subject])


if __name__ == "__main__":
    main(*sys.argv[1:])
