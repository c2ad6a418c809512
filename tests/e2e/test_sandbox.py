"""A subject cannot reach the host through its system calls."""
import pytest

from probe import Probe

# The jump skips the opcode of a MOV, whose operand hides a SYSCALL from the
# scan for privileged instructions.
SYSTEM_CALL = (
    'long n = {}; __asm __volatile(".byte 0xeb, 1, 0xb8, 0x0f, 5, 0x90, 0x90" '
    ': "+a"(n) : "D"({}), "S"({}), "d"({}) : "rcx", "r11", "memory");')

PROBE = Probe({
    # open("made", O_CREAT | O_WRONLY, 0600), in the test's own folder
    "open": SYSTEM_CALL.format(2, '"made"', 0o101, 0o600),
    # socket(AF_UNIX, SOCK_STREAM, 0)
    "socket": SYSTEM_CALL.format(41, 1, 1, 0),
})


@pytest.mark.parametrize("name", PROBE.names)
def test_a_system_call_is_refused_by_name(pmcsim, tmp_path, name):
    done = pmcsim(*PROBE.command(tmp_path, name), status=3)
    assert (f"{PROBE.place(name)}: the subject makes the host's system call "
            f"{name},") in done.stderr
    assert not (tmp_path / "made").exists()


def test_unicorn_does_not_pass_over_a_system_call(pmcsim, tmp_path):
    done = pmcsim(*PROBE.command(tmp_path, "open"), "--engine", "unicorn",
                  status=3)
    assert "privileged instruction" in done.stderr
    assert not (tmp_path / "made").exists()
