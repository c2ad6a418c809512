"""The two engines agree, and Unicorn does what only it can."""
import re

import pytest

from conftest import TOP
from probe import ENGINES, Probe, both_engines

UNICORN = ("--engine", "unicorn")
VENDORS = ("--profile", "zen2", "--profile", "skylake")

STORE = "*(volatile int *){} = 1;"
TURNS = ('__asm __volatile("mov ${}, %%esi; 1: rdtsc; dec %%esi; jnz 1b" '
         ': : : "rax", "rdx", "rsi", "cc");')

PROBE = Probe({
    "null": STORE.format(8),
    "top": STORE.format("-16L"),
    "wild store": STORE.format(1 << 46),
    "wild load": "(void)*(volatile int *)0x400000000000;",
    "constant": STORE.format('"constant"'),
    "junk": STORE.format("0xdededededededede"),
    "null call": "void (*volatile f)(void) = NULL; f();",
    "in a service": "memset((void *)(long)ri + 8, 0, 99 + ri);",
    "divide": "volatile int z = 0; z = 7 / z;",
    "trap": '__asm __volatile("ud2");',
    "deep": '__asm __volatile("1: push %rax; jmp 1b");',
    "loop": "for (volatile int i = 0; i == 0;) continue;",
    "overrun": "volatile char *p = malloc(21, M_TEMP, M_NOWAIT); "
               "p[20] = 0; p[21] = 0; free((void *)p, M_TEMP);",
    "privileged": '__asm __volatile("wbinvd");',
    "unknown function": "extern void unheard_of(void); unheard_of();",
    "unknown variable": "extern volatile int unseen; unseen++;",
    "too new": '__asm __volatile("serialize");',
    "20000 turns": TURNS.format(20000),
    "30000 turns": TURNS.format(30000),
    # The labels leave the first two sites no room for a jump.
    "cr4": """
register long in __asm("r14") = 0x100, out __asm("r9");
long kept = 7, cleared;
__asm __volatile("jmp 1f; 1: mov %2, %%cr4; jmp 2f; 2: mov %%cr4, %0; 3: nop;"
    "jmp 4f; jmp 3b; 4:" : "=r"(out), "+a"(kept) : "r"(in));
long set = out;
__asm __volatile("mov %1, %%cr4; mov %%cr4, %0" : "=b"(cleared) : "a"(0L));
KASSERT(set == 0x100 && cleared == 0 && kept == 7, ("CR4"));
""",
    # Allocating here, in a critical section, is a finding of its own.
    "freed": """
char *p = malloc(32, M_TEMP, M_NOWAIT);
free(p, M_TEMP);
__asm __volatile("cmpl $0, 12(%0)" : : "r"(p) : "cc");
""",
    "undone": """
static volatile int times;
volatile char *p = malloc(16, M_TEMP, M_NOWAIT);
times++;
p[16] = 0;
KASSERT(times == 1, ("twice"));
free((void *)p, M_TEMP);
""",
    "many": """
static volatile int sum;
for (int i = 0; i < 10000; i++)
        sum++;
KASSERT(sum == 10000, ("miscounted"));
""",
    "lines": """
for (int i = 0; i < 5; i++)
        DELAY(0);
if (ri == 99)
        DELAY(1);
""",
})


def findings(report):
    """What the heap checker says depends on the instructions it sees."""
    return sorted(
        [f[key] for key in ("scenario", "profile", "rule", "kind", "message",
                            "location", "time_ns", "repeats")]
        for f in report["findings"] if f["rule"] != "memory")


def assert_engines_agree(pmcsim, *args, status):
    native, unicorn = (
        pmcsim.json("check", *args, "--engine", engine, status=status)
        for engine in ENGINES)
    assert unicorn["samples"] == native["samples"] > 0
    assert findings(unicorn) == findings(native)
    return native, unicorn


def assert_same_samples(pmcsim, *args):
    native, unicorn = (
        pmcsim("run", *args, "--cpus", 3, "--duration", "200ms", "--format",
               "csv", "--engine", engine).stdout for engine in ENGINES)
    assert unicorn == native and native.count("\n") > 500


def instructions(report):
    found = (re.fullmatch(r"instructions in (\w+): mean (\S+), most (\d+), "
                          r"calls (\d+)", note) for note in report["notes"])
    return {m[1]: (float(m[2]), int(m[3]), int(m[4])) for m in found if m}


def read_lcov(path):
    files = {}
    for record in path.read_text().split("end_of_record\n")[:-1]:
        files[re.search("SF:(.*)", record)[1]] = {
            int(line): int(count)
            for line, count in re.findall(r"DA:(\d+),(\d+)", record)}
    return files


def test_the_built_in_sampler_passes_on_both(pmcsim):
    _, unicorn = assert_engines_agree(pmcsim, *VENDORS, status=0)
    assert unicorn["findings"] == [] and unicorn["passed"] >= 100


@pytest.mark.parametrize("profile", ["zen2", "skylake"])
def test_both_give_the_same_samples(pmcsim, profile):
    assert_same_samples(pmcsim, "--profile", profile)


def test_both_find_a_planted_fault_alike(pmcsim):
    native, _ = assert_engines_agree(
        pmcsim, TOP / "fixtures/faults/period.diff", "--profile", "zen2",
        status=1)
    assert findings(native)


@both_engines
@pytest.mark.parametrize("name, rule, kind, words", [
    ("null", "panic", "page-fault", "0x8, through a NULL pointer"),
    ("top", "panic", "page-fault", "0xfffffffffffffff0"),
    ("wild store", "panic", "page-fault", "0x400000000000"),
    ("wild load", "panic", "page-fault", "0x400000000000"),
    ("constant", "panic", "page-fault", "page fault"),
    ("junk", "panic", "bad-pointer", "junk"),
    ("null call", "panic", "page-fault", "NULL"),
    ("in a service", "panic", "page-fault", "NULL"),
    ("divide", "panic", "divide-error", "zero"),
    ("trap", "panic", "bad-instruction", "invalid"),
    ("deep", "panic", "stack-overflow", "overflow"),
    ("loop", "hang", "loop", "on and on"),
    ("overrun", "memory", "overrun", "writes 1 bytes at offset 21"),
])
def test_a_fault_is_named_and_placed(pmcsim, tmp_path, engine, name, rule,
                                     kind, words):
    report = pmcsim.json(*PROBE.command(tmp_path, name), "--engine", engine,
                         status=1)
    found, = (f for f in report["findings"] if f["rule"] == rule)
    assert found["kind"].startswith(kind) and words in found["message"]
    assert found["location"] == PROBE.place(name)


@both_engines
@pytest.mark.parametrize("name, words", [
    ("privileged", "a privileged instruction"),
    ("unknown function", "unheard_of"),
    ("unknown variable", "unseen"),
])
def test_what_we_lack_is_no_finding(pmcsim, tmp_path, engine, name, words):
    done = pmcsim(*PROBE.command(tmp_path, name), "--engine", engine, status=3)
    assert f"{PROBE.place(name)}: the subject uses {words}" in done.stderr


def test_an_instruction_that_unicorn_lacks_is_no_finding(pmcsim, tmp_path):
    done = pmcsim(*PROBE.command(tmp_path, "too new"), *UNICORN, status=3)
    assert "Unicorn lacks" in done.stderr


@both_engines
def test_cr4_is_served_through_any_register(pmcsim, tmp_path, engine):
    report = pmcsim.json(*PROBE.command(tmp_path, "cr4"), "--engine", engine)
    assert report["passed"] == 1


def test_only_unicorn_sees_the_heap_from_assembly(pmcsim, tmp_path):
    native, (found,) = (
        [f for f in pmcsim.json(*PROBE.command(tmp_path, "freed"), "--engine",
                                engine, status=1)["findings"]
         if f["rule"] == "memory"] for engine in ENGINES)
    assert native == []
    assert "reads 4 bytes at offset 12 of a freed block" in found["message"]
    assert found["location"] == PROBE.place("freed", 2)


def test_instructions_are_counted(pmcsim, tmp_path):
    """The compiler's own way to the loop takes a few, which may differ."""
    fewer, more = (
        instructions(pmcsim.json(*PROBE.command(tmp_path, name), *UNICORN))
        ["syscall"][1] for name in ("20000 turns", "30000 turns"))
    assert more - fewer == pytest.approx(3 * 10000, abs=2 * len(PROBE.names))


def test_a_stretch_that_is_run_again_takes_effect_once(pmcsim, tmp_path):
    """The faster core meets the overrun after the increment, and undoes it."""
    report = pmcsim.json(*PROBE.command(tmp_path, "undone"), *UNICORN,
                         status=1)
    assert {f["rule"] for f in report["findings"]} == {"context", "memory"}


def test_more_stores_than_can_be_undone(pmcsim, tmp_path):
    assert pmcsim.json(*PROBE.command(tmp_path, "many"), *UNICORN)["passed"]


def test_a_run_counts_each_nmi(pmcsim):
    report = pmcsim.json("run", "--duration", "50ms", *UNICORN)
    mean, most, calls = instructions(report)["nmi"]
    assert calls == report["samples"] and 0 < mean <= most
    assert instructions(pmcsim.json("run", "--duration", "50ms")) == {}


@both_engines
def test_coverage_counts_lines(pmcsim, tmp_path, engine):
    pmcsim(*PROBE.command(tmp_path, "lines"), "--engine", engine,
           "--coverage", "lines.info")
    lines, = read_lcov(tmp_path / "lines.info").values()
    first = PROBE.first_lines["lines"]
    assert [lines[first + i] for i in range(4)] == [6, 5, 1, 0]


def test_an_unknown_engine_is_refused(pmcsim):
    assert "'qemu'" in pmcsim("check", "--engine", "qemu", status=2).stderr


def test_both_judge_d59230_alike(pmcsim, d59230):
    assert_engines_agree(pmcsim, d59230, *VENDORS, status=1)


@pytest.mark.parametrize("config", ["invariants", "generic"])
def test_both_judge_a_built_module_alike(pmcsim, built, config):
    module = built(f"15.0-d59230-{config}")
    _, unicorn = assert_engines_agree(pmcsim, module, *VENDORS, status=1)
    assert unicorn["unfinished"] == 0
    for profile in ("zen2", "skylake"):
        assert_same_samples(pmcsim, module, "--profile", profile)


def test_coverage_of_a_built_module(pmcsim, built, tmp_path):
    command = ("check", built("15.0-d59230-invariants"), "--only", "steady",
               "--profile", "zen2", "--coverage", "lines.info")
    assert "--engine unicorn" in pmcsim(*command, status=2).stderr
    pmcsim(*command, *UNICORN)
    hit = {name.rsplit("/")[-1]: sum(map(bool, lines.values()))
           for name, lines in read_lcov(tmp_path / "lines.info").items()}
    assert hit["hwpmc_amd.c"] > 50 and hit["hwpmc_core.c"] == 0
