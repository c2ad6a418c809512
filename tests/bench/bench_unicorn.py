"""The Unicorn engine beside the native one, on the same work.

usage: bench_unicorn.py PMCSIM [SUBJECT...]
"""

import os
import re
import sys
import tempfile

from bench import measure, run_once
from bench_module import race_rate

# Each engine gets about a second's work.
WORK = (
    ("samples, zen2", "samples", "run --profile zen2 --duration",
     "15min", "15s"),
    ("samples, skylake", "samples", "run --profile skylake --duration",
     "15min", "15s"),
    ("race runs", "runs", "fuzz --runs", "50000", "4000"),
    ("pairs checked", "passed", "check --only", "*", "*"),
)


def rate(pmcsim, subject, engine, key, options):
    if key == "runs":
        return race_rate([pmcsim, "fuzz", *subject, "--engine", engine],
                         int(options[-1]))
    cost = measure([pmcsim, *options, *subject, "--engine", engine])
    done = cost.report[key] + (cost.report["failed"] if key == "passed" else 0)
    return done / cost.cpu_s


def nmi_instructions(pmcsim, subject, profile):
    report = run_once([pmcsim, "run", *subject, "--engine", "unicorn",
                       "--profile", profile, "--duration", "1s"]).report
    return re.search(r"in nmi: (mean \S+ most \d+)",
                     "\n".join(report["notes"]))[1]


def bench(pmcsim, subject):
    print(subject[0] if subject else "the built-in sampler")
    for profile in ("zen2", "skylake"):
        print(f"  instructions in an NMI, {profile}:",
              nmi_instructions(pmcsim, subject, profile))
    print(f"  {'per CPU-second':20}{'native':>12}{'Unicorn':>10}{'ratio':>7}")
    for name, key, options, *amounts in WORK:
        native, unicorn = (
            rate(pmcsim, subject, engine, key, [*options.split(), amount])
            for engine, amount in zip(("native", "unicorn"), amounts))
        print(f"  {name:20}{native:12,.0f}{unicorn:10,.0f}"
              f"{native / unicorn:7.0f}")


def main():
    pmcsim, *subjects = (os.path.abspath(a) for a in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["PMCSIM_CACHE"] = "cache"
        for subject in [[s] for s in subjects] or [[]]:
            bench(pmcsim, subject)


if __name__ == "__main__":
    main()
