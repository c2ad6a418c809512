"""The HTML report, as a browser lays it out."""
import json

import pytest
from browser import Browser
from planted import (FAULTS, NASTY, NASTY_NAME, ONE_RUN, PANIC, UNMODELLED,
                     plant, tool)

BOX = "(b => [b.x, b.y, b.x + b.width, b.y + b.height])(e.getBBox())"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium = Browser(tool("chromium"), tmp_path_factory.mktemp("profile"))
    yield chromium
    chromium.close()


@pytest.fixture
def page(pmcsim, browser):
    """Runs pmcsim, opens its page and checks what holds for every page."""
    def show(*args, **options):
        pmcsim(*args, "--report", "r.html", errors="replace", **options)
        browser.open(pmcsim.folder / "r.html")
        assert browser.each("script, link, img, iframe, [src]") == []
        assert all(browser.each("[href]", "!!document.getElementById("
                                "e.getAttribute('href').slice(1))"))
        assert browser("document.documentElement.scrollWidth <= innerWidth")
        return browser
    return show


def write_trace(pmcsim, rows):
    (pmcsim.folder / "t.csv").write_text("time_s,cpu,mhz\n" + "".join(
        f"{time},*,{mhz}\n" for time, mhz in rows))
    return "--trace", "t.csv"


def read_off(browser, axis, position):
    """A position on the first chart's time or frequency axis, as a value."""
    [zero, _], [tick, label], *_ = browser.each(
        f"svg .{axis}", f"[+e.getAttribute('{axis}'), e.textContent]")
    if axis == "y":
        position += 4  # Labels sit this far below their lines.
    return (position - zero) / (tick - zero) * float(label.split()[0])


def test_a_finding_stands_under_its_line_with_coverage(page, pmcsim):
    line = plant(pmcsim.folder / NASTY_NAME, PANIC)
    shown = page("check", NASTY_NAME, *ONE_RUN, status=1)
    assert shown.each("h1") == ["pmcsim check 1 new finding"]
    assert shown.each(".card .at", "e.hash") == [f"#s0-{line}"]
    [remark] = shown.each(f"#s0-{line} + .remark")
    assert NASTY in remark
    assert shown.each(f"#s0-{line} .count") == ["1"]
    assert shown.each(".source:first-of-type .missed, [id^=s0-].missed",
                      "e.id") == [f"s0-{line - 1}"]
    assert shown.each("#s0-1 td") == [NASTY]
    assert NASTY in shown("document.title")


def test_a_diff_from_a_pipe_is_listed(page, pmcsim):
    line = plant(pmcsim.folder / "a.diff", PANIC)
    shown = page("check", "-", *ONE_RUN, status=1,
                 input=(pmcsim.folder / "a.diff").read_text())
    assert shown.each(f"#s0-{line} .count") == ["1"]


def test_the_matrix_has_every_result(page, pmcsim):
    plant(pmcsim.folder / "a.diff", PANIC)
    shown = page("check", "a.diff", "--only", "ramp", "--only", "errno-no-pmu",
                 "--report", "r.json", status=1)
    report = json.loads((pmcsim.folder / "r.json").read_text())
    assert len(shown.each(".matrix .fail")) == report["failed"] > 0
    assert len(shown.each(".matrix .pass")) == report["passed"] > 0


def test_a_races_steps_are_in_their_cpus_lanes(page, pmcsim):
    fault = FAULTS / "sample-field.diff"
    report = pmcsim.json("fuzz", fault, "--runs", 50, status=1)
    race = next(f for f in report["findings"]
                if len({m["cpu"] for m in f["interleaving"]}) > 1)
    shown = page("replay", race["case"], fault, status=1)
    lanes = shown.each("#f1 .step", "e.closest('table').rows[0]"
                       ".cells[e.parentNode.cellIndex].textContent")
    assert lanes == [f"CPU {m['cpu']}" for m in race["interleaving"]]
    assert min(shown.each("#f1 .step", "e.offsetHeight")) > 0
    assert shown.each("#f1 .step.fail")


def test_an_unfinished_run_does_not_look_like_a_pass(page, pmcsim):
    plant(pmcsim.folder / "a.diff", UNMODELLED)
    shown = page("run", "a.diff", status=3)
    assert shown.each("header.fail h1") == ["pmcsim run could not finish"]
    assert "0x12345" in shown.each(".note.fail")[0]


def test_one_outlier_shows_among_a_million_samples(page, pmcsim):
    trace = write_trace(pmcsim, [(0, 2000), (60.0003, 5000), (60.0005, 2000)])
    shown = page("run", *trace, "--cpus", 1, "--rate", 10000,
                 "--duration", "101s")
    assert int(shown.each("header b")[-1]) > 1000000
    assert (pmcsim.folder / "r.html").stat().st_size < 100000
    for line in ".line.true", ".line.subject":
        _, top, _, bottom = shown.each(line, BOX)[0]
        # Positions are in tenths of a pixel, and a pixel is 59 MHz.
        assert read_off(shown, "y", top) == pytest.approx(5000, abs=30)
        assert read_off(shown, "y", bottom) == pytest.approx(2000, abs=30)


def test_a_clamp_is_marked_while_it_lasts(page, pmcsim):
    trace = write_trace(pmcsim, [(0, 2000), (0.1, 300), (0.2, 2000)])
    shown = page("run", *trace, "--cpus", 1, "--duration", "300ms")
    left, _, right, _ = shown.each(".mark.clamp", BOX)[0]
    # The reload follows the clock within two periods, of 7 ms at most.
    assert read_off(shown, "x", left) == pytest.approx(107, abs=7)
    assert read_off(shown, "x", right) == pytest.approx(202, abs=2)
    assert shown.each(".mark.stall, .mark.invalid", BOX) == [[0] * 4] * 2


@pytest.mark.parametrize("mark, scenario, profile", [
    ("stall", "ring-stall", "zen2"), ("invalid", "ramp", "k8")])
def test_stalls_and_gaps_are_marked(page, mark, scenario, profile):
    shown = page("check", "--only", scenario, "--profile", profile)
    left, _, right, _ = shown.each(f".mark.{mark}", BOX)[0]
    assert right > left


def test_a_finding_is_marked_at_its_time(page, pmcsim):
    trace = write_trace(pmcsim, [(0, 2250), (0.05, 3000), (0.1, 3000)])
    shown = page("run", FAULTS / "period.diff", *trace, "--report", "r.json",
                 "-o", "samples.csv", status=1)
    report = json.loads((pmcsim.folder / "r.json").read_text())
    [x] = shown.each(".finding g", "e.transform.baseVal[0].matrix.e")
    assert read_off(shown, "x", x) == pytest.approx(
        report["findings"][0]["time_ns"] / 1e6, abs=0.1)
    rows = (pmcsim.folder / "samples.csv").read_text().splitlines()
    assert len(rows) - 1 == report["samples"] == sum(shown.each(
        ".cpu summary", "+e.textContent.match(/(\\d+) samples/)[1]"))
