"""Time the readers of recordings, and `run' in each format and at each scale.

usage: bench_trace.py PMCSIM [SUBJECT...]

PMCSIM_BENCH_MB sets the size of the large recordings (default 200).
"""

import json
import os
import random
import resource
import struct
import subprocess
import sys
import tempfile

CPUS = 64
LARGE_MB = int(os.environ.get("PMCSIM_BENCH_MB", 200))
RNG = random.Random(1)
CLOCKS = [[RNG.randrange(1500, 3400) for _ in range(CPUS)] for _ in range(7)]

# A stand-in for each interval's time, so that text is formatted only once.
TIME = "@"


def csv(mhz):
    return "".join(f"{TIME},{c},{m},0.{m % 90 + 10}\n"
                   for c, m in enumerate(mhz))


def turbostat(mhz):
    return ("Time_Of_Day_Seconds\tCore\tCPU\tAvg_MHz\tBusy%\tBzy_MHz\tTSC_MHz"
            "\tIPC\tIRQ\tC1%\tC2%\n") + "".join(
        f"{TIME}\t{c // 2}\t{c}\t{m // 2}\t50.00\t{m}\t2250\t1.14\t231\t7.55"
        "\t42.45\n" for c, m in enumerate(mhz))


def ftrace(mhz):
    return "".join(
        f"  sugov:{c}-77 [{c:03}] ..... {TIME}: cpu_frequency: state={m}000"
        f" cpu_id={c}\n  <idle>-0 [{c:03}] d..1. {TIME}: cpu_idle: "
        f"state={4294967295 if m % 2 else 1} cpu_id={c}\n"
        for c, m in enumerate(mhz))


def perf_stat(mhz):
    return "".join(
        f"  {TIME}000000000,CPU{c},{rate * 500000},,msr/{name}/,1000000000,"
        "100.00,,\n" for name in ("aperf", "mperf", "tsc")
        for c, m in enumerate(mhz)
        for rate in [{"aperf": m, "mperf": 2250, "tsc": 4500}[name]])


def loadrec(mhz):
    return " ".join(["25", *map(str, mhz),
                     *(f"{m % 3} 0 1 0 {m % 2}" for m in mhz)]) + "\n"


def powerd(mhz):
    return "".join(f"load {m % 100:3}%, current freq {m} MHz ( 3), "
                   f"wanted freq {m} MHz\n" for m in mhz)


TEXT = {
    "csv": ("time_s,cpu,mhz,busy\n", csv, "{}.25"),
    "turbostat": ("", turbostat, "170{:07}.000000"),
    "ftrace": ("# tracer: nop\n", ftrace, "{}.000000"),
    "perf-stat": ("", perf_stat, "{}."),
    "loadrec": ("usr.app.powerdxx.loadrec.features=1\n", loadrec, ""),
    "powerd": ("", powerd, ""),
}


def write_text(name, megabytes, changing):
    head, interval, time = TEXT[name]
    blocks = list(map(interval, CLOCKS if changing else [[2000] * CPUS]))
    with open("recording", "w") as f:
        step, size = 0, f.write(head)
        while size < megabytes * 1e6:
            step += 1
            size += f.write(
                blocks[step % len(blocks)].replace(TIME, time.format(step)))


def write_pmclog(megabytes):
    def record(kind, tsc, body):
        return struct.pack("<IIQ", 0xEE << 24 | kind << 16 | len(body) + 16,
                           0, tsc) + body

    with open("recording", "wb") as f:
        f.write(record(3, 0, struct.pack("<IIQ80x", 10 << 24, 1, 2250000000)))
        for c in range(CPUS):
            f.write(record(5, 0, struct.pack("<II8xQ", c << 20, 1, 10**6)))
        bodies = [struct.pack("<4I8Q", c, c, c << 20, c << 16,
                              *range(1 << 63, (1 << 63) + 8))
                  for c in range(CPUS)]
        for step in range(int(megabytes * 1e6 / CPUS / 96)):
            tsc = step * 10**6 + step % 7 * 1000
            f.write(b"".join(record(16, tsc, body) for body in bodies))


def cost(command, **options):
    """CPU seconds and megabytes, workers included; and the output."""
    child = subprocess.Popen(command, **{"stdout": subprocess.PIPE, **options})
    output = child.stdout.read() if child.stdout else None
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output


def read_rate(pmcsim, *options):
    seconds, megabytes, _ = min(
        cost([pmcsim, "trace", "recording", "--cpus", str(CPUS), "--interval",
              "1ms", "--busy", "1", *options], stdout=subprocess.DEVNULL)
        for _ in range(2))
    return os.path.getsize("recording") / 1e6 / seconds, megabytes


def bench_readers(pmcsim):
    print(f"{'trace: MB per CPU-s, and MB used':34}{LARGE_MB // 10:>9} MB"
          f"{LARGE_MB:>9} MB{'used':>7}{'if steady':>11}")
    for name in TEXT:
        figures = []
        for size, changing in (0.1, True), (1, True), (1, False):
            write_text(name, LARGE_MB * size, changing)
            figures.append(read_rate(pmcsim))
        print(f"{name:34}{figures[0][0]:12.0f}{figures[1][0]:12.0f}"
              f"{figures[1][1]:7.0f}{figures[2][1]:11.0f}")
    figures = []
    for size in 0.1, 1:
        write_pmclog(LARGE_MB * size)
        figures.append({form: read_rate(pmcsim, "--format", form)
                        for form in ("json", "jsonl", "folded", "pmclog")})
    for form, (rate, used) in figures[1].items():
        print(f"{'pmclog to ' + form:34}{figures[0][form][0]:12.0f}"
              f"{rate:12.0f}{used:7.0f}")
    floor = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"(memory shows as no less than this script's {floor:.0f} MB)")


def bench_run(pmcsim):
    write_text("csv", 0.1, True)
    os.rename("recording", "short.csv")
    write_text("csv", 1, True)
    print(f"\n{'run, 1 kHz':50}{'samples':>10}{'CPU s':>8}{'ns each':>9}"
          f"{'MB':>5}")
    cost([pmcsim, "run", "--duration", "1ms"])
    for options in (
        *(f"--cpus 64 --duration 20s{to}" for to in (
            "", " -o s.csv", " -o s.jsonl", " -o s.folded", " -o s.pmclog")),
        *(f"--cpus 1 --duration {t}" for t in ("1ms", "1s", "6min", "1h")),
        *(f"--cpus {n} --duration {2048 // n}s" for n in (8, 64, 256, 1024)),
        "--cpus 1024 --duration 1ms",
        "--trace short.csv --rate 100", "--trace recording --rate 100",
    ):
        seconds, megabytes, output = min(
            cost([pmcsim, "run", "--format", "json", *options.split()])
            for _ in range(2))
        samples = json.loads(output)["samples"]
        print(f"{options.replace('--', ''):50}{samples:10}{seconds:8.2f}"
              f"{seconds * 1e9 / max(samples, 1):9.0f}{megabytes:5.0f}")


def main():
    pmcsim = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["PMCSIM_CACHE"] = "cache"
        bench_readers(pmcsim)
        bench_run(pmcsim)


if __name__ == "__main__":
    main()
