"""The stand-in against FreeBSD 15.0: the same MSR writes, and samples."""
import subprocess
from pathlib import Path

import pytest

LEGACY, EXTENDED = 0xC0010000, 0xC0010200

# Each is explained in docs/modules.md.
DIFFERENT = {
    "zen2": {"firmware-counter", "log-restart", "skid"},
    "k8": {"share-no-row"},
    "skylake": {"log-restart", "share-later"},
    "core2": {"share-later"},
}
ONLY_LATER = {"zen2": {"slow-reads"}, "k8": {"skid"}}


def register(text):
    """AMD's first four counters have two addresses each."""
    msr = int(text, 16)
    if LEGACY <= msr < LEGACY + 8:
        return EXTENDED + 2 * (msr % 4) + (msr - LEGACY) // 4
    return msr


def streams(lines, crashed):
    """By kind and CPU, a list of (time, what happened)."""
    found = {}
    for kind, *words in map(str.split, lines):
        if kind == "wrmsr":
            op, cpu, time, msr, value = words
            what = (op, register(msr), value)
            # 15.0 clears four of AMD's enables, whoever set them.
            if op in ("unload", "shutdown") and (
                    crashed or what[1] >= EXTENDED):
                continue
        elif kind == "sample":
            cpu, time, *what = words
        else:
            continue
        found.setdefault((kind, cpu), []).append((time, what))
    return found


def transcript(pmcsim, subject, profile):
    program = Path(pmcsim.program).with_name("transcript")
    text = subprocess.run([program, subject, profile], env=pmcsim.env,
                          text=True, capture_output=True, check=True).stdout
    parts = (part.splitlines() for part in text.split("scenario ")[1:])
    return {name: lines for name, *lines in parts}


def untimed(run):
    return {key: [what for _, what in stream] for key, stream in run.items()}


@pytest.mark.parametrize("profile", DIFFERENT)
def test_each_difference_is_listed(pmcsim, built, d59230, profile):
    real = transcript(pmcsim, built("15.0-d59230-generic"), profile)
    standin = transcript(pmcsim, d59230, profile)
    assert real.keys() == standin.keys() and len(real) > 70
    for name in real:
        # The stand-in goes on after an assertion, and so is still unloaded.
        crashed = "finding panic" in real[name]
        real[name], standin[name] = (streams(lines[name], crashed)
                                     for lines in (real, standin))
    assert sum(len(s) for run in real.values() for s in run.values()) > 5000

    def differing(view):
        return {name.split("/")[0] for name in real
                if view(real[name]) != view(standin[name])}

    assert differing(untimed) == DIFFERENT[profile]
    assert differing(dict) - DIFFERENT[profile] == ONLY_LATER.get(
        profile, set())
