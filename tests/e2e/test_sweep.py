"""pmcsim fuzz --sweep: an NMI at each instruction of start and of stop."""
import re

from conftest import TOP

ZEN2 = ("--profile", "zen2")

# The flag is set between two instructions, and at no other time.
WINDOW = """\
--- a/sys/dev/hwpmc/hwpmc_amd.c
+++ b/sys/dev/hwpmc/hwpmc_amd.c
@@ -1,0 +2,2 @@ amd_stop_pmc.entry
+\tstatic int is_open __asm("is_open") __attribute__((used));
+\t__asm __volatile("incl is_open; decl is_open" : : : "cc");
@@ -9,0 +12,3 @@ amd_intr.entry
+\tint seen;
+\t__asm __volatile("movl is_open, %0" : "=r"(seen));
+\tKASSERT(seen == 0, ("in the window"));
"""


def test_every_instruction_of_start_and_stop_gets_an_nmi(pmcsim):
    notes = pmcsim.json("check", "--only", "sweep-sampler", *ZEN2,
                        "--engine", "unicorn")["notes"]
    instructions = sum(map(int, re.findall(
        r"in (?:start|stop): .*? most (\d+)", "\n".join(notes))))
    report = pmcsim.json("fuzz", "--sweep", *ZEN2, "--scenario",
                         TOP / "fixtures/scenarios/sweep-sampler.yaml")
    assert report["runs"] > instructions > 500
    assert report["failed"] == 0


def test_a_window_of_one_instruction_is_found_and_replayed(pmcsim, tmp_path):
    (tmp_path / "window.diff").write_text(WINDOW)
    pmcsim("fuzz", "window.diff", "--sweep", *ZEN2, "--engine", "native")
    report = pmcsim.json("fuzz", "window.diff", "--sweep", *ZEN2, status=1)
    new = [f for f in report["findings"] if not f["known"]]
    assert {f["kind"] for f in new} == {"assertion-in-the-window-in-nmi"}
    again = pmcsim.json("replay", new[0]["case"], "window.diff", status=1)
    assert new[0]["kind"] in [f["kind"] for f in again["findings"]]
