"""What the end-to-end tests share: the program, and inputs kept elsewhere."""
import json
import os
import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).resolve().parents[2]


class Pmcsim:
    """Runs the program in a test's own folder."""

    def __init__(self, folder, cache):
        self.program = os.environ.get("PMCSIM", str(TOP / "build/pmcsim"))
        self.folder = folder
        self.env = dict(os.environ, PMCSIM_CACHE=str(cache))

    def __call__(self, *args, status=0, **options):
        options = {"cwd": self.folder, "env": self.env, "text": True,
                   "capture_output": True, "timeout": 300, **options}
        done = subprocess.run([self.program, *map(str, args)], **options)
        allowed = status if isinstance(status, tuple) else (status,)
        assert done.returncode in allowed, (done.stdout[-3000:], done.stderr)
        return done

    def json(self, *args, **options):
        return json.loads(self(*args, "--format", "json", **options).stdout)


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def pmcsim(tmp_path, cache):
    return Pmcsim(tmp_path, cache)


def outside(variable, holds):
    if not os.environ.get(variable):
        pytest.skip(f"set {variable} to the folder of {holds}")
    return Path(os.environ[variable]).resolve()


@pytest.fixture(scope="session")
def shared():
    return outside("PMCSIM_SHARED", "patches/D59230.txt and traces/")


@pytest.fixture(scope="session")
def d59230(shared):
    return shared / "patches/D59230.txt"


@pytest.fixture(scope="session")
def built():
    """built("15.0-stock-invariants") is that build's hwpmc.ko."""
    folder = outside("PMCSIM_MODULES", "FreeBSD builds, as NAME/hwpmc.ko")

    def find(name, file="hwpmc.ko"):
        if not (folder / name / file).exists():
            pytest.skip(f"PMCSIM_MODULES has no {name}/{file}")
        return folder / name / file
    return find
