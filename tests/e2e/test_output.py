"""An output is whole, or else the file that was there stays as it was."""
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pmclog
import pytest

LOG = pmclog.initialize() + pmclog.process(0, b"p") + b"".join(
    pmclog.sample(i, chain=(i,)) for i in range(4000))
ENDLESS = ["run", "--duration", "2000h"]
WRITERS = [
    *(["run", "--format", name]
      for name in ("csv", "jsonl", "folded", "pmclog")),
    *(["trace", "-", "--format", name]
      for name in ("json", "jsonl", "folded", "pmclog")),
]


@pytest.fixture
def old(pmcsim):
    """A file that the test must not change, nor leave another beside."""
    pmcsim("run", "--duration", "1ms")  # so that nothing needs compiling
    path = pmcsim.folder / "out"
    path.write_text("old")
    yield path
    assert list(pmcsim.folder.iterdir()) == [path]
    assert path.read_text() == "old"


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return value


@pytest.fixture
def start(pmcsim):
    """As a shell would: in a group of its own, with Ctrl-C not ignored."""
    children = []

    def run(*args):
        children.append(subprocess.Popen(
            [pmcsim.program, *args], cwd=pmcsim.folder, env=pmcsim.env,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, start_new_session=True,
            preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for
                                number in (signal.SIGINT, signal.SIGHUP)]))
        return children[-1]
    yield run
    for child in children:
        child.kill()
        child.wait()


def wait_for_output(old):
    wait_until(lambda: any(path != old and path.stat().st_size > 0
                           for path in old.parent.iterdir()))


def worker_of(child):
    return int(Path(f"/proc/{child.pid}/task/{child.pid}/children")
               .read_text())


def is_gone(pid):
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.mark.parametrize("args", WRITERS, ids=" ".join)
def test_a_full_disk(pmcsim, old, args):
    options = {"input": LOG, "text": False, "status": 3}
    size = 200 if "json" in args else 4096
    # A coverage build would cut its own counts short.
    pmcsim.env = dict(pmcsim.env, GCOV_PREFIX=os.devnull)
    done = pmcsim(*args, "-o", old, **options, preexec_fn=lambda:
                  resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))
    assert b"File too large" in done.stderr
    done = pmcsim(*args, "-o", "/dev/full", **options)
    assert b"No space left" in done.stderr


def test_a_report_that_cannot_be_printed_is_a_failure(pmcsim):
    with open("/dev/full", "w") as full:
        done = pmcsim("run", status=3, capture_output=False, stdout=full,
                      stderr=subprocess.PIPE)
    assert "No space left" in done.stderr


@pytest.mark.parametrize("args", [[*ENDLESS, "--format", "csv"],
                                  ["trace", "-", "--format", "jsonl"]])
def test_a_closed_pipe(start, old, args):
    child = start(*args)
    child.stdout.close()
    assert b"Broken pipe" in child.communicate(LOG, timeout=120)[1]
    assert child.returncode == 3


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_worker(start, old, number):
    child = start(*ENDLESS, "-o", old)
    wait_for_output(old)
    os.kill(worker_of(child), number)
    assert b"the worker died" in child.communicate(timeout=120)[1]
    assert child.returncode == 3


@pytest.mark.parametrize("send, number", [
    (os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM),
    (os.kill, signal.SIGHUP)])
def test_an_interrupted_run_takes_its_worker_along(start, old, send, number):
    child = start(*ENDLESS, "-o", old)
    wait_for_output(old)
    worker = worker_of(child)
    send(child.pid, number)
    assert child.wait(120) == -number
    wait_until(lambda: is_gone(worker))


def test_an_interrupted_conversion(start, old):
    child = start("trace", "-", "--format", "jsonl", "-o", old)
    child.stdin.write(LOG + pmclog.sample(0) * 40000)
    wait_for_output(old)
    os.killpg(child.pid, signal.SIGINT)
    assert child.wait(120) == -signal.SIGINT


def test_bad_input_halfway(pmcsim, old):
    pmcsim("trace", "-", "--format", "jsonl", "-o", old,
           input=LOG + bytes(16), text=False, status=2)


def test_a_file_keeps_its_links_and_its_mode(pmcsim):
    real, link = pmcsim.folder / ("x" * 255), pmcsim.folder / "link"
    real.touch(0o600)
    link.symlink_to(real)
    pmcsim("run", "--duration", "1ms", "-o", link)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert real.read_text().count("\n") == 3


def test_dev_stdout_is_appended_to_like_standard_output(pmcsim):
    path = pmcsim.folder / "all"
    path.write_text("old\n")
    with open(path, "a") as out:
        pmcsim("run", "--duration", "1ms", "-o", "/dev/stdout",
               capture_output=False, stdout=out, stderr=subprocess.PIPE)
    assert path.read_text().startswith("old\ntime_ns,")
    assert path.read_text().count("\n") == 4
