"""The manual stays true: its options exist, and its examples run."""
import re
import shutil
import subprocess

import pytest
from conftest import TOP
from planted import FAULTS, ONE_RUN, tool

MANUAL = TOP / "docs/pmcsim.1"
PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))]

EXAMPLE = re.compile(r"^(?: {4}|\.Dl )(?:\$ )?(?:build/)?"
                     r"((?:[a-z][^|\n]*\| )?(?:pmcsim|ci/gate-change) .*)",
                     re.MULTILINE)
NEEDS_FREEBSD_OR_A_PERSON = re.compile(r"\.ko\b|--kernel|--gdb")

# In front of the programs that examples name.  The full suites and searches
# have tests of their own.
COMMANDS = {
    "git": f"cat {FAULTS}/period.diff",
    "trace-cmd": f"cat {TOP}/fixtures/traces/idle.ftrace",
    "pmcsim": """case "$*" in
        *--only*|*--case*|*--time*|*--exhaustive*) ;;
        check*|boot*|mutate*) set -- "$@" --only ramp@zen2 ;;
        fuzz*) set -- "$@" --runs 40 ;;
        esac
        exec "$PROGRAM" "$@" """,
}


def examples_in(page):
    text = page.read_text().replace("\\\n", "")
    text = re.sub(r"--time \S+", "--time 50ms", text)
    text = re.sub(r"(--process|--thread) \S+", r"\1 workload0", text)
    return [line for line in EXAMPLE.findall(text)
            if not NEEDS_FREEBSD_OR_A_PERSON.search(line)]


def supply(pmcsim, page, line):
    """Make the files that an example takes for granted."""
    scenario = re.search(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)
    for name in re.findall(r"[\w./@*+-]+\.(?:diff|case|pmclog)\b", line):
        path = pmcsim.folder / name
        if path.exists():
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".diff":
            shutil.copy(FAULTS / "period.diff", path)
        elif path.suffix == ".pmclog":
            pmcsim("run", "--workload", "user", "-o", path)
        else:
            report = pmcsim.json("check", FAULTS / "period.diff", *ONE_RUN,
                                 "--only", "steady@zen2", status=1)
            shutil.copy(pmcsim.folder / report["findings"][0]["case"], path)
    if named := re.search(r"--scenarios (\S+) --only (\w+)", line):
        (pmcsim.folder / named[1]).mkdir(exist_ok=True)
        (pmcsim.folder / named[1] / f"{named[2]}.yaml").write_text(scenario[1])
    if named := re.search(r"--scenario ([\w-]+\.yaml)", line):
        (pmcsim.folder / named[1]).write_text(scenario[1])


@pytest.mark.parametrize(
    "page", filter(examples_in, [*PAGES, MANUAL]), ids=lambda page: page.name)
def test_a_pages_examples_run(pmcsim, page):
    commands = pmcsim.folder / "bin"
    commands.mkdir()
    for name, script in COMMANDS.items():
        (commands / name).write_text(f"#!/bin/sh\n{script}\n")
        (commands / name).chmod(0o755)
    for name in "ci", "fixtures":
        (pmcsim.folder / name).symlink_to(TOP / name)
    env = dict(pmcsim.env, PATH=f"{commands}:{pmcsim.env['PATH']}",
               PROGRAM=pmcsim.program, PMCSIM="pmcsim")
    for line in examples_in(page):
        supply(pmcsim, page, line)
        done = subprocess.run(line, shell=True, cwd=pmcsim.folder, env=env,
                              capture_output=True, timeout=300)
        assert done.returncode in (0, 1), (line, done.stderr)


def test_mandoc_accepts_the_manual_page():
    subprocess.run([tool("mandoc"), "-Tlint", MANUAL], check=True)


def test_the_manual_page_has_just_the_options_of_help(pmcsim):
    text = MANUAL.read_text().split("\n.Sh ENVIRONMENT")[0]
    sections = {
        part.split("\n")[0]: set(re.findall(r"\bFl (-[\w-]+)", part))
        for part in text.split("\n.Ss ")[1:]}
    common = sections.pop("Common options")
    commands = re.findall(r"^  (\w+) ", pmcsim("--help").stdout, re.M)
    assert set(sections) == set(commands)
    for command in commands:
        options = set(re.findall(r"^  (?:-\w, )?-(-[\w-]+)",
                                 pmcsim(command, "--help").stdout, re.M))
        shared = common if "-baseline" in options else set()
        assert sections[command] | shared | {"-help"} == options, command
