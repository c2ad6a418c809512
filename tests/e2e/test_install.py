"""make install, dist and deb.  They take the program that is under test."""
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import TOP
from planted import ONE_RUN, PANIC, plant, tool

NOBODY = 65534


def output(*command, **options):
    return subprocess.run(command, check=True, text=True,
                          stdout=subprocess.PIPE, **options).stdout


@pytest.fixture
def make(pmcsim):
    """Runs make with a build folder that holds the program already."""
    build = pmcsim.folder / "build"
    build.mkdir()
    shutil.copy(pmcsim.program, build)
    return lambda *args: output(
        "make", "-s", "-C", TOP, f"B={build}", "-o", build / "pmcsim", *args,
        env=dict(os.environ, MAKEFLAGS=""))


@pytest.fixture
def public():
    """A folder that any user can reach, which pytest's own are not."""
    with tempfile.TemporaryDirectory(prefix="pmcsim ") as folder:
        os.chmod(folder, 0o777)
        yield Path(folder)


def files_in(folder):
    return {str(p.relative_to(folder)) for p in folder.rglob("*")
            if p.is_file()}


def test_installed_it_works_for_another_user_elsewhere(make, pmcsim, public):
    make("install", f"DESTDIR={public}", "PREFIX=/opt")
    plant(public / "a.diff", PANIC)
    pmcsim.program = public / "opt/bin/pmcsim"
    there = {"cwd": public, "errors": "replace",
             "env": {"PATH": os.defpath, "HOME": str(public)}}
    if os.geteuid() == 0:
        there.update(user=NOBODY, group=NOBODY, extra_groups=[])
    pmcsim("check", "a.diff", *ONE_RUN, "--report", "r.html", status=1,
           **there)
    assert "<style>\n:root" in (public / "r.html").read_text()
    assert pmcsim.json("fuzz", "a.diff", "--runs", 20, status=1,
                       **there)["findings"]
    assert pmcsim.json("boot", *ONE_RUN, **there)["passed"] == 1


def test_uninstall_takes_away_what_install_put(make, public):
    make("install", f"DESTDIR={public}")
    assert {"usr/local/bin/pmcsim", "usr/local/share/man/man1/pmcsim.1",
            "usr/local/share/pmcsim/gate-change"} <= files_in(public)
    make("uninstall", f"DESTDIR={public}")
    assert files_in(public) == set()


def test_the_tarball_has_all_that_an_install_needs(make, pmcsim):
    if not (TOP / ".git").exists():
        pytest.skip("make dist needs a clone")
    make("dist")
    name = pmcsim("--version").stdout.strip().replace(" ", "-")
    output("tar", "-xf", f"build/{name}.tar.gz", cwd=pmcsim.folder)
    steps = output("make", "-n", "install", cwd=pmcsim.folder / name,
                   env=dict(os.environ, MAKEFLAGS=""))
    assert "harness/cli/main.c" in steps
    assert os.access(pmcsim.folder / name / "ci/gate", os.X_OK)


def test_the_package_has_the_program_and_names_its_needs(make, pmcsim):
    tool("dpkg-shlibdeps")
    make("deb")
    [package] = pmcsim.folder.glob("build/pmcsim_*_amd64.deb")
    needs = output("dpkg-deb", "--field", package, "Depends")
    assert all(name in needs for name in ("clang", "libunicorn", "libglib"))
    output("dpkg-deb", "--extract", package, pmcsim.folder / "root")
    pmcsim.program = pmcsim.folder / "root/usr/bin/pmcsim"
    assert pmcsim.json("check", *ONE_RUN)["passed"] == 1
