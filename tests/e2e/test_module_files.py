"""Module files as users have them, made here from the built-in subject."""
import shutil
import subprocess

import pytest

from conftest import Pmcsim

ONE_RUN = ("--only", "steady/1x@zen2")


def objcopy(*args):
    subprocess.run(["objcopy", *args], check=True)


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """A folder with the three files that FreeBSD's build makes."""
    folder = tmp_path_factory.mktemp("build")
    Pmcsim(folder, folder / "cache")("check", *ONE_RUN)
    full, debug = folder / "hwpmc.ko.full", folder / "hwpmc.ko.debug"
    next((folder / "cache").glob("*.ko")).rename(full)
    objcopy("--only-keep-debug", full, debug)
    objcopy("--strip-debug", f"--add-gnu-debuglink={debug}", full,
            folder / "hwpmc.ko")
    return folder


def place(pmcsim, source, name):
    path = pmcsim.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(source, path)


@pytest.mark.parametrize("module, debug", [
    ("hwpmc.ko", "hwpmc.ko.debug"),
    ("a b/hwpmc.ko", "a b/.debug/hwpmc.ko.debug"),
    ("old.ko", "old.ko.debug"),
    ("old.ko", "hwpmc.ko.debug"),
    ("root/boot/kernel/hwpmc.ko",
     "root/usr/lib/debug/boot/kernel/hwpmc.ko.debug"),
])
def test_the_debug_file_is_found(pmcsim, build, module, debug):
    place(pmcsim, build / "hwpmc.ko", module)
    place(pmcsim, build / "hwpmc.ko.debug", debug)
    assert pmcsim.json("check", module, *ONE_RUN)["samples"] > 0


def test_a_whole_module_may_come_through_a_pipe(pmcsim, build):
    done = pmcsim("check", "-", *ONE_RUN, text=False,
                  input=(build / "hwpmc.ko.full").read_bytes())
    assert b"1 passed" in done.stdout


def refusal(pmcsim, path):
    return pmcsim("check", path, *ONE_RUN, status=2).stderr


def test_missing_and_foreign_debug_files_are_told_apart(pmcsim, build):
    module = place(pmcsim, build / "hwpmc.ko", "hwpmc.ko")
    assert "DEBUG_FLAGS=-g" in refusal(pmcsim, module)
    objcopy("--only-keep-debug", "--add-symbol=new=0", build / "hwpmc.ko.full",
            pmcsim.folder / "hwpmc.ko.debug")
    assert "from another build" in refusal(pmcsim, module)


@pytest.mark.parametrize("option, words", [
    ("--only-keep-debug", "only debug information"),
    ("--strip-all", "stripped"),
    ("--redefine-sym=pmc_process_interrupt=other", "not hwpmc"),
    ("--redefine-sym=pmc_md_initialize=other", "only a part of hwpmc"),
    ("--redefine-sym=pmc_sample_stop=other", "needs both"),
    ("--alt-machine-code=183", "not built for amd64"),
])
def test_a_wrong_file_is_refused(pmcsim, build, option, words):
    objcopy(option, build / "hwpmc.ko.full", pmcsim.folder / "wrong.ko")
    assert words in refusal(pmcsim, "wrong.ko")


def test_a_cut_file_and_a_program_are_refused(pmcsim, build):
    (pmcsim.folder / "cut.ko").write_bytes(
        (build / "hwpmc.ko.full").read_bytes()[:20000])
    assert "cut short" in refusal(pmcsim, "cut.ko")
    assert "not a module" in refusal(pmcsim, pmcsim.program)


def test_unseen_inline_locks_stop_the_run(pmcsim, build):
    objcopy("--redefine-sym=_sx_xlock=_sx_xlock_hard", build / "hwpmc.ko.full",
            pmcsim.folder / "inline.ko")
    assert "KDTRACE_HOOKS" in pmcsim("check", "inline.ko", status=3).stderr
