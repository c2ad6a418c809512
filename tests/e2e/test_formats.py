"""Each format of report, as its own readers take it."""
import json
import os
import pty
import subprocess
import urllib.parse
import xml.etree.ElementTree as xml
from pathlib import Path

import jsonschema
import pytest
import yaml
from conftest import Pmcsim, outside
from planted import (FAULTS, NASTY, NASTY_NAME, ONE_RUN, PANIC, SOURCE,
                     UNMODELLED, patched, plant, tool)

EXTENSIONS = {"text": "txt", "json": "json", "tap": "tap", "junit": "xml",
              "sarif": "sarif", "markdown": "md"}
ALL = [f"--report=r.{extension}" for extension in EXTENSIONS.values()]

# The exit status, and the arguments.
STORIES = {
    "clean": (0, "check", "--only", "steady*", "--profile", "zen2"),
    "faulty": (1, "check", FAULTS / "period.diff", "--only", "st*",
               "--profile", "zen2"),
    "nasty": (1, "check", NASTY_NAME, *ONE_RUN),
    "nasty-scenario": (1, "check", NASTY_NAME, "--scenarios", "more",
                       "--only", "<*", "--profile", "zen2"),
    "known": (0, "check", NASTY_NAME, *ONE_RUN, "--baseline",
              "../nasty/r.json"),
    "race": (1, "fuzz", NASTY_NAME, "--runs", 50, "--profile", "zen2"),
    "boot": (1, "boot", NASTY_NAME, *ONE_RUN),
    "unfinished": (3, "check", "odd.diff", *ONE_RUN),
}


@pytest.fixture(scope="module")
def stories(tmp_path_factory, cache):
    """A folder for each story, with its report in every format."""
    top = tmp_path_factory.mktemp("stories")
    for name, (status, *args) in STORIES.items():
        folder = top / name
        (folder / "more").mkdir(parents=True)
        (folder / "more" / (NASTY + ".yaml")).write_text(
            "version: 1\nabout: x\nsteps: [start: 1ms]\n")
        plant(folder / NASTY_NAME, PANIC)
        plant(folder / "odd.diff", UNMODELLED)
        Pmcsim(folder, cache)(*args, *ALL, status=status, errors="replace")
    return top


@pytest.fixture(params=STORIES)
def story(request, stories):
    return stories / request.param


@pytest.fixture(scope="module")
def schemas():
    return outside("PMCSIM_SCHEMAS", "sarif-schema-2.1.0.json and JUnit's "
                   "schemas, as *.xsd")


def read(folder, extension="json"):
    return json.loads((folder / f"r.{extension}").read_text())


def sarif_run(folder):
    return read(folder, "sarif")["runs"][0]


def place(location):
    physical = location["physicalLocation"]
    return (urllib.parse.unquote(physical["artifactLocation"]["uri"],
                                 errors="surrogateescape"),
            physical.get("region", {}).get("startLine"))


def passes(story):
    return STORIES[story.name][0] == 0


def test_prove_agrees_with_the_exit_status(story):
    done = subprocess.run([tool("prove"), "-e", "cat", story / "r.tap"],
                          capture_output=True, text=True)
    assert (done.returncode == 0) == passes(story)
    assert "Parse errors" not in done.stdout
    assert f"Tests={len(read(story)['results'])}," in done.stdout


def test_kyua_agrees_with_the_exit_status(story):
    (story / "t").write_text(f"#!/bin/sh\ncat {story}/r.tap\n")
    (story / "t").chmod(0o755)
    (story / "Kyuafile").write_text(
        "syntax(2)\ntest_suite('t')\ntap_test_program{name='t'}\n")
    done = subprocess.run([tool("kyua"), "test"], cwd=story, text=True,
                          env=dict(os.environ, HOME=story),
                          capture_output=True)
    assert ("->  passed" if passes(story) else "->  failed") in done.stdout


def test_taps_yaml_holds_the_finding(stories):
    text = (stories / "nasty/r.tap").read_text()
    block = text[text.index("  ---\n") + 6:text.index("  ...\n")]
    [finding] = yaml.safe_load(block)["findings"]
    assert finding["rule"] == "panic"
    assert NASTY in finding["message"]
    assert "replay" in finding["replay"]


def test_junit_has_the_counts_of_the_json_report(story):
    report, suite = read(story), xml.parse(story / "r.xml").getroot()
    for total, element, count in [
            ("tests", "testcase", len(report["results"])),
            ("failures", "testcase/failure", report["failed"]),
            ("errors", "testcase/error", report["unfinished"]),
            ("skipped", "testcase/skipped", report["skipped"])]:
        assert int(suite.get(total)) == len(suite.findall(element)) == count


def test_junit_keeps_markup_as_text(stories):
    case = xml.parse(stories / "nasty-scenario/r.xml").find("testcase")
    assert case.get("classname") == "check." + NASTY
    assert NASTY in case.find("failure").get("message")
    assert len(case.find("failure")) == 0


def test_the_junit_schemas_accept_it(story, schemas):
    assert list(schemas.glob("*.xsd"))
    for schema in schemas.glob("*.xsd"):
        subprocess.run([tool("xmllint"), "--noout", "--schema", schema,
                        story / "r.xml"], check=True)


def test_the_sarif_schema_accepts_it(story, schemas):
    schema = json.loads((schemas / "sarif-schema-2.1.0.json").read_text())
    jsonschema.validate(read(story, "sarif"), schema)


def test_sarif_accounts_for_every_finding(story):
    run, findings = sarif_run(story), read(story)["findings"]
    for level, known in ("error", False), ("note", True):
        assert sum(result["occurrenceCount"] for result in run["results"]
                   if result["level"] == level) == sum(
                       f["known"] == known for f in findings)
    assert {result["ruleId"] for result in run["results"]} <= {
        rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert run["invocations"][0]["exitCode"] == STORIES[story.name][0]
    assert run["invocations"][0]["executionSuccessful"] == (
        story.name != "unfinished")


def test_sarif_points_into_the_diff_and_the_patched_file(stories, tmp_path):
    [result] = sarif_run(stories / "nasty")["results"]
    assert place(result["locations"][0]) == (
        NASTY_NAME, plant(tmp_path / "same.diff", PANIC))
    file, line = place(result["relatedLocations"][0])
    assert file == SOURCE
    assert "panic(" in patched(PANIC).splitlines()[line - 1]
    assert "[a] (b){{0}}" in result["message"]["text"]


def test_sarif_keeps_a_fault_that_shows_elsewhere_in_the_diff(stories):
    result = sarif_run(stories / "faulty")["results"][0]
    assert place(result["locations"][0]) == (
        f"file://{FAULTS}/period.diff", None)
    assert place(result["relatedLocations"][0])[0] == SOURCE


def test_sarif_has_a_races_steps_in_order(stories):
    [flow] = sarif_run(stories / "race")["results"][0]["codeFlows"]
    steps = sorted((step["executionOrder"], thread["id"], step["importance"])
                   for thread in flow["threadFlows"]
                   for step in thread["locations"])
    assert [step[1:] for step in steps] in [
        [(f"cpu {m['cpu']}", "essential" if m["is_failure"] else "important")
         for m in finding["interleaving"]]
        for finding in read(stories / "race")["findings"]]


def test_markdown_sets_the_users_text_as_code(story):
    html = subprocess.run(
        [tool("cmark-gfm"), "--unsafe", "-e", "autolink", "-e", "table",
         story / "r.md"], capture_output=True, text=True, check=True).stdout
    page = xml.fromstring(f"<p>{html}</p>")
    assert {e.tag for e in page.iter()} <= {
        "p", "h3", "ul", "li", "strong", "code"}
    assert ("no new finding" in page.find("h3").text) == passes(story)
    assert html.count("@all") == sum(
        code.text.count("@all") for code in page.iter("code"))
    assert (NASTY in "".join(page.itertext())) == (
        NASTY_NAME in STORIES[story.name])


def test_a_scenario_with_threads_gives_one_fault_for_its_profiles(pmcsim):
    """It gave one for each, as if a search had found them apart."""
    plant(pmcsim.folder / "a.diff", PANIC)
    done = pmcsim("check", "a.diff", "--only", "race-two-starts", "--format",
                  "sarif", status=1)
    [result] = json.loads(done.stdout)["runs"][0]["results"]
    assert result["occurrenceCount"] == 2


def without_time(text):
    return [part for part in text.split() if not part.startswith("timestamp")]


@pytest.mark.parametrize("name", EXTENSIONS)
def test_format_writes_what_report_does(pmcsim, name):
    file = pmcsim.folder / f"r.{EXTENSIONS[name].upper()}"
    done = pmcsim("check", FAULTS / "period.diff", *ONE_RUN, "--format", name,
                  "--report", file, status=1)
    assert "period" in done.stdout
    assert without_time(done.stdout) == without_time(file.read_text())


@pytest.mark.parametrize("env, is_coloured", [
    ({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour_is_for_terminals(pmcsim, env, is_coloured):
    pmcsim.env.update({"TERM": "xterm", "NO_COLOR": "", **env})
    ours, theirs = pty.openpty()
    pmcsim("check", *ONE_RUN, "--report", "r.txt", stdout=theirs,
           capture_output=False)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        assert (b"\x1b[32mok 1" in terminal.read(4096)) == is_coloured
    assert "\nok 1" in (pmcsim.folder / "r.txt").read_text()
    assert "\x1b" not in pmcsim("check", *ONE_RUN).stdout


def test_replay_writes_them_too(stories, pmcsim):
    case = stories / "faulty" / read(stories / "faulty")["findings"][0]["case"]
    done = pmcsim("replay", case, FAULTS / "period.diff", "--format", "tap",
                  status=1)
    assert done.stdout.startswith("TAP version 13\n1..1\n")
    assert "\nnot ok 1 - " in done.stdout


@pytest.mark.parametrize("name, message", [
    ("r.pdf", "'r.pdf' does not end in one of .html"),
    ("html", "'html' does not end in one of"),
    ("missing/r.html", "cannot write missing/r.html: No such file"),
    ("file/r.html", "cannot write file/r.html: Not a directory"),
    ("folder.html", "cannot write folder.html: Is a directory"),
])
def test_a_bad_name_is_refused_before_the_run(pmcsim, name, message):
    (pmcsim.folder / "file").touch()
    (pmcsim.folder / "folder.html").mkdir()
    done = pmcsim("check", "--report", name, status=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_a_report_that_cannot_be_written_is_no_pass(pmcsim):
    (pmcsim.folder / "r.xml").symlink_to(Path("/dev/full"))
    done = pmcsim("check", *ONE_RUN, "--report", "r.xml", status=3)
    assert "No space left" in done.stderr


@pytest.mark.parametrize("command", ["check", "run", "fuzz", "boot"])
def test_a_report_spares_the_subject(pmcsim, command):
    """A diff that was saved as .txt was once replaced by its own report."""
    plant(pmcsim.folder / "d.txt", PANIC)
    done = pmcsim(command, "d.txt", "--report", "./d.txt", status=2)
    assert "would be overwritten" in done.stderr
