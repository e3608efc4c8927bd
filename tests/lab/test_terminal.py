"""The real program on a real pseudo-terminal."""

import signal
import sys
import termios

import pexpect
import psutil
import pytest


@pytest.mark.parametrize("ending", ["q", "\x03", signal.SIGTERM])
def test_ending_restores_the_terminal_and_leaves_no_process(ending):
    words = ["-m", "lab", "sample:iris", "--set", "models=catboost", "--set", "catboost.iterations=100000"]
    child = pexpect.spawn(sys.executable, words, dimensions=(24, 80), timeout=60)
    child.expect("fitting")
    family = psutil.Process(child.pid).children(recursive=True)
    child.send(ending) if isinstance(ending, str) else child.kill(ending)
    child.expect(pexpect.EOF)
    assert b"\x1b[?1049l" in child.before and b"\x1b[?1000l" in child.before  # main screen, mouse off
    assert termios.tcgetattr(child.child_fd)[3] & termios.ECHO
    assert child.wait() == 0
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in psutil.wait_procs(family, timeout=5)[1])
