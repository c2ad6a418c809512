"""A patch of small experiments, for tests of how the engines run code."""
import pytest

ENGINES = ("native", "unicorn")
both_engines = pytest.mark.parametrize("engine", ENGINES)

HEADER = """\
--- a/sys/dev/hwpmc/hwpmc_amd.c
+++ b/sys/dev/hwpmc/hwpmc_amd.c
@@ -1,0 +2,{count} @@ amd_start_pmc.entry
"""

SCENARIO = """\
version: 1
about: pmcstat starts one counter on one CPU.
cpus: {cpus}
steps:
  - {{pmcstat: count, event: cycles, cpu: {cpu}}}
  - wait: 1ms
"""


class Probe:
    """Each piece of code runs as a counter starts on a CPU of its own, so
    that one compilation serves them all."""

    def __init__(self, pieces):
        self.names = list(pieces)
        self.first_lines = {}
        lines = []
        for cpu, (name, code) in enumerate(pieces.items()):
            lines.append(f"if (cpu == {cpu}) {{")
            self.first_lines[name] = HEADER.count("\n") + len(lines) + 1
            lines += code.strip("\n").splitlines()
            # Like endings would be merged, and so lose their line numbers.
            lines.append(f'__asm __volatile("# {cpu}"); }}')
        self.diff = HEADER.format(count=len(lines)) + "".join(
            f"+\t{line}\n" for line in lines)

    def command(self, folder, name):
        """The arguments that run this piece."""
        (folder / "probe.diff").write_text(self.diff)
        (folder / "probe").mkdir(exist_ok=True)
        (folder / "probe/probe.yaml").write_text(SCENARIO.format(
            cpus=len(self.names), cpu=self.names.index(name)))
        return ["check", "probe.diff", "--scenarios", "probe", "--only",
                "probe", "--profile", "zen2"]

    def place(self, name, offset=0):
        return f"probe.diff:{self.first_lines[name] + offset}"
