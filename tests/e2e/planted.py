"""Diffs for the tests of reports, whose faults are on lines that they add."""
import difflib
import os
import shutil

import pytest
from conftest import TOP

SOURCE = "kernel-patches/sys/dev/hwpmc/hwpmc_sampler_clock.c"
FUNCTION = "pmc_sampler_clock_restart(void)\n{\n"
FAULTS = TOP / "fixtures/faults"

# Markup of every format that we write, and bytes that some cannot hold.
NASTY = "<img src=x onerror=alert(1)>]]>&amp;`` # TODO Skip @all [a](b){0}'|*_"
BYTES = b"\x01\x1b[31m\xff\xc2\x85\xe2\x80\xae\xef\xbf\xbf\nok 9\r"
NASTY_NAME = NASTY + os.fsdecode(BYTES) + ".diff"

# Its second line never runs, and its third panics.
PANIC = ("\tif (tsc_freq == 0)\n\t\tprintf(\"never\");\n"
         "\tif (tsc_freq != 0) panic(\"%s\", \"" + NASTY +
         "".join(f"\\{byte:03o}" for byte in BYTES) + "\");\n")
UNMODELLED = "\t(void)rdmsr(0x12345);\n"
ONE_RUN = ("--only", "ramp", "--profile", "zen2")


def patched(statement):
    old = (TOP / SOURCE).read_text()
    assert FUNCTION in old
    return old.replace(FUNCTION, FUNCTION + statement)


def plant(path, statement):
    """Write the diff, and return the number of the last line that it adds."""
    lines = [NASTY + "\n", *difflib.unified_diff(
        (TOP / SOURCE).read_text().splitlines(True),
        patched(statement).splitlines(True), "a/" + SOURCE, "b/" + SOURCE)]
    path.write_text("".join(lines))
    return lines.index("+" + statement.splitlines(True)[-1]) + 1


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")
