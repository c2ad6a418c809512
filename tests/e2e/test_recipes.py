"""The CI recipes for users: ci/gate-change, and the workflow that calls it."""
import json
import os
import re
import shutil
import subprocess

import pytest
import yaml
from conftest import TOP
from planted import FAULTS, PANIC, SOURCE, patched, tool

WORKFLOW = TOP / "ci/gate-github.yml"
IN_TREE = SOURCE.removeprefix("kernel-patches/")

# The recipes run every scenario; these tests need only a few.
NARROWED = """#!/bin/sh
[ "$1" != check ] || set -- "$@" --only steady --profile zen2
exec "{program}" "$@"
"""


@pytest.fixture
def shell(pmcsim):
    narrowed = pmcsim.folder / "narrowed"
    narrowed.write_text(NARROWED.format(program=pmcsim.program))
    narrowed.chmod(0o755)

    def run(script, cwd=pmcsim.folder, **more):
        env = {**pmcsim.env, "RUNS": "40", **more, "PMCSIM": narrowed}
        return subprocess.run(["sh", "-ec", script], cwd=cwd, env=env,
                              capture_output=True, text=True, errors="replace")
    return run


@pytest.fixture
def gate(shell, pmcsim):
    shutil.copy(FAULTS / "period.diff", pmcsim.folder)
    (pmcsim.folder / "empty.diff").touch()
    (pmcsim.folder / "broken.diff").write_text("not a diff\n")
    return lambda words: shell(f'"$GATE" {words}', GATE=TOP / "ci/gate-change")


@pytest.mark.parametrize("old, status", [
    ("", 1), ("empty.diff", 1), ("broken.diff", 1), ("period.diff", 0)])
def test_only_the_targets_findings_are_excused(gate, pmcsim, old, status):
    assert gate("check period.diff period.diff").returncode == 0
    done = gate(f"all period.diff {old}")
    assert done.returncode == status, done.stderr
    assert ("no baseline" in done.stderr) == (old == "broken.diff")
    for name in "check", "fuzz":
        assert {p.suffix for p in pmcsim.folder.glob(f"pmcsim-out/{name}.*")
                } == {".json", ".sarif", ".xml", ".md", ".html"}


@pytest.mark.parametrize("words", [
    "all broken.diff", "search 1/2 broken.diff", "merge", "check", "frob x"])
def test_bad_input_is_no_pass(gate, words):
    assert gate(words).returncode == 2


def test_a_missing_shard_fails_the_merge(gate):
    assert gate("search 1/2 period.diff").returncode == 0
    done = gate("merge")
    assert done.returncode == 2
    assert "2/2 is missing" in done.stderr


def test_a_module_is_gated_against_another(gate, built):
    old, new = built("15.0-ours-invariants"), built("15.0-d59230-invariants")
    assert gate(f"all {new} {old}").returncode == 1
    assert gate(f"all {new} {new}").returncode == 0


def test_actionlint_accepts_the_workflow():
    subprocess.run([tool("actionlint"), WORKFLOW], check=True)


class Runner:
    """Runs the workflow's jobs, with folders for machines and artifacts."""

    def __init__(self, shell, folder, context):
        self.shell, self.folder, self.context = shell, folder, context
        self.workflow = yaml.safe_load(WORKFLOW.read_text())
        self.failed = []

    def expand(self, text):
        for expression, value in self.context.items():
            text = text.replace("${{ %s }}" % expression, str(value))
        assert "${{" not in text
        return text

    def act(self, action, machine, **given):
        given = {key: self.expand(str(value)) for key, value in given.items()}
        store = self.folder / "artifacts"
        if "checkout" in action:
            shutil.copytree(self.folder / "tree", machine / given["path"])
        elif "upload-artifact" in action:
            kept = store / given["name"]
            kept.mkdir(parents=True)
            paths = [machine / path for path in given["path"].split()]
            if len(paths) == 1 and paths[0].is_dir():
                paths = paths[0].iterdir()
            subprocess.run(["cp", "-r", *paths, kept], check=True)
        elif "download-artifact" in action:
            for kept in store.glob(given.get("name") or given["pattern"]):
                shutil.copytree(kept, machine / given.get("path", ""),
                                dirs_exist_ok=True)
        else:
            assert (machine / given["sarif_file"]).exists()

    def job(self, name, machine):
        machine = self.folder / machine
        machine.mkdir()
        for step in self.workflow["jobs"][name]["steps"]:
            when = self.expand(step.get("if", str(not self.failed)))
            if when != "True":
                continue
            if "uses" in step:
                self.act(step["uses"], machine, **step["with"])
                continue
            env = {**self.workflow["env"], **step.get("env", {})}
            done = self.shell(step["run"], machine, GITHUB_STEP_SUMMARY="sum",
                              **{k: self.expand(v) for k, v in env.items()})
            if done.returncode != 0:
                self.failed.append((step["name"], done.returncode))
        return machine


def commit(shell, folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return shell("chmod -R +x .; git init -q; git add .; git -c user.name=a "
                 "-c user.email=a@b commit -qm a; git rev-parse HEAD",
                 folder).stdout.strip()


def sources(with_sampler):
    """A tree of nothing but the seams' names, which git puts in headings."""
    patches, files = TOP / "kernel-patches", {}
    for line in (patches / "hooks.diff").read_text().splitlines(True):
        if line.startswith("+++ b/"):
            name = line[6:].strip()
        elif hunk := re.fullmatch("@@ .* @@ ?(.*\n)", line):
            files[name] = files.get(name, "") + "\n" * 9 + hunk[1] + "\n" * 9
        elif line.startswith("+") and with_sampler:
            files[name] += line[1:]
    if with_sampler:
        files.update({str(p.relative_to(patches)): p.read_text()
                      for p in patches.glob("sys/**/*.[ch]")})
        files[IN_TREE] = patched(PANIC)
    return files


def test_the_workflows_steps_gate_a_pull_request(shell, pmcsim):
    tool("jq")
    top = pmcsim.folder
    # A clone whose install takes the program that is built already.
    commit(shell, top / "source", {"ci/setup": "#!/bin/sh\n", "Makefile": (
        f"install:\n\t$(MAKE) -C {TOP} install "
        f"B={os.path.dirname(pmcsim.program)} -o {pmcsim.program}\n")})
    target = commit(shell, top / "tree", sources(with_sampler=False))
    commit(shell, top / "tree", sources(with_sampler=True))
    runner = Runner(shell, top, {
        "inputs.modules && 'ko' || 'diff'": "diff", "inputs.modules": "",
        "!inputs.modules": True, "!cancelled()": True,
        "github.event.pull_request.base.sha": target,
        "vars.PMCSIM_URL": (top / "source").as_uri(), "vars.PMCSIM_REF": "",
        "vars.PMCSIM_UPSTREAM": ""})
    runner.job("prepare", "first")
    matrix = runner.workflow["jobs"]["search"]["strategy"]["matrix"]
    for index, shard in enumerate(matrix["shard"]):
        runner.context.update({"matrix.shard": shard,
                               "strategy.job-index": index})
        runner.job("search", f"shard{index}")
    assert runner.failed == []

    last = runner.job("gate", "last")
    assert runner.failed == [("Run the scenarios", 1), ("Judge the search", 1)]
    assert (last / "sum").read_text().count("### pmcsim") == 2
    assert (top / "artifacts/pmcsim-reports/pmcsim-out/fuzz.xml").exists()
    check, search = json.loads((last / "github.sarif").read_text())["runs"]
    for run in check, search:
        at = run["results"][0]["locations"][0]["physicalLocation"]
        assert at["artifactLocation"]["uri"] == IN_TREE
        line = patched(PANIC).splitlines()[at["region"]["startLine"] - 1]
        assert "panic(" in line
