"""What each form of report adds to the command that writes it.

usage: bench_report.py PMCSIM [SUBJECT]
"""

import os
import sys
import tempfile
from pathlib import Path

from bench import measure, write_trace

FAULT = Path(__file__).resolve().parents[2] / "fixtures/faults/period.diff"


def compare(label, command, extensions):
    plain = measure(command)
    for extension in extensions:
        cost = measure([*command, "--report", f"r.{extension}"])
        print(f"| {label} | {extension} | {cost.report['samples']:,} | "
              f"{cost.cpu_s / plain.cpu_s:.2f} | "
              f"{cost.megabytes - plain.megabytes:+.0f} MB | "
              f"{os.path.getsize(f'r.{extension}') / 1000:,.0f} kB |")


def main(pmcsim, subject=FAULT):
    pmcsim, subject = os.path.abspath(pmcsim), os.path.abspath(subject)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print("| Command | Report | Samples | CPU time, to that without | "
              "Memory | Size |\n|---|---|---|---|---|---|")
        compare("check", [pmcsim, "check", subject], ["sarif", "xml", "html"])
        for cpus, seconds in (2, 50), (2, 500), (64, 5), (1024, 1):
            write_trace("t.csv", cpus, seconds)
            compare(f"run, {cpus} CPUs, {seconds} s",
                    [pmcsim, "run", "--trace", "t.csv", "--rate",
                     "10000" if cpus < 1024 else "1000"], ["html"])


if __name__ == "__main__":
    main(*sys.argv[1:3])
