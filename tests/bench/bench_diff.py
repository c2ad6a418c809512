"""CPU time to read and place a diff, as the diff grows.

usage: bench_diff.py PROGRAM [SUBJECT...]
"""
import resource
import subprocess
import sys

MOD = "sys/dev/hwpmc/hwpmc_mod.c"


def diff(path, old, body, new_file=False):
    counts = [sum(line[0] != mark for line in body) for mark in "+-"]
    return (f"--- {'/dev/null' if new_file else path}\n+++ {path}\n"
            f"@@ -{old},{counts[0]} +{max(old, 1)},{counts[1]} @@\n"
            + "".join(line + "\n" for line in body))


def variables(count, mark="+"):
    return [f"{mark}static int variable_number_{i};" for i in range(count)]


def new_file(n):
    return diff("sys/dev/hwpmc/mine.c", 0, variables(400 * n), True)


def many_hunks(n):
    context = variables(400, " ")
    return diff(MOD, 1, (context + ["+static int mine;"]) * n)


def series(n):
    """Each later patch edits one line of what the first one added."""
    return diff(MOD, 1, variables(100 * n)) + "".join(
        diff(MOD, 1, [f"-static int variable_number_{100 * i};", "+int a;"])
        for i in range(n))


def cpu_seconds(program, text):
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    before = used()
    subprocess.run([program, "list", "hunks", "-"], input=text, text=True,
                   stdout=subprocess.DEVNULL, check=True)
    return used() - before


def main(program):
    for shape in (new_file, many_hunks, series):
        small, large = (cpu_seconds(program, shape(n)) for n in (99, 990))
        print(f"diff, {shape.__name__}: {len(shape(990)) / 1e6:.1f} MB in "
              f"{large:.2f} CPU s, {large / small:.1f} times a tenth of it")


if __name__ == "__main__":
    main(sys.argv[1])
