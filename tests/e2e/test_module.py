"""Modules that FreeBSD's own build made; see docs/modules.md."""
import pytest

STEPS = """time_s,cpu,mhz,busy
0,*,2250,1
0.0105,*,1500,1
0.0203,0,3400,1
0.0300,1,2900,0.5
0.0412,*,1000,1
"""


@pytest.mark.parametrize("profile", ["zen2", "skylake"])
@pytest.mark.parametrize("build", ["invariants"])
def test_module_samples_as_its_diff_does(pmcsim, built, d59230, build,
                                         profile):
    (pmcsim.folder / "steps.csv").write_text(STEPS)
    real, standin = (
        pmcsim("run", subject, "--profile", profile, "--trace", "steps.csv",
               "--duration", "60ms", "--format", "csv").stdout.splitlines()
        for subject in (built(f"15.0-d59230-{build}"), d59230))
    assert real == standin
    assert {"1000", "1500", "2900", "3400"} <= {
        row.split(",")[2] for row in real}
