"""pmcsim check, on the built-in subject."""


def test_the_built_in_sampler_passes(pmcsim):
    report = pmcsim.json("check")
    assert report["findings"] == []
    assert report["passed"] >= 100
