"""The real program on a real pseudo-terminal, and what a person would see of it."""

import contextlib
import os
import re
import sys
import time
from pathlib import Path

import pexpect
import psutil
import pyte

ROOT = Path(__file__).parent.parent
LAB = (sys.executable, "-m", "lab")
RUN_ENDED = r"fold (\d+)/\1 · "


class Terminal(contextlib.AbstractContextManager):
    def __init__(self, *words, size=(80, 24), **environment):
        settings = os.environ | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "PYTHONPATH": str(ROOT)} | environment
        self.child = pexpect.spawn(str(words[0]), list(map(str, words[1:])), env=settings, dimensions=size[::-1])
        self.child.delaybeforesend = None
        self.screen, self.output = pyte.Screen(*size), b""
        self._stream = pyte.ByteStream(self.screen)

    @property
    def sees(self):
        return "\n".join(self.screen.display).replace("\u00a0", " ")

    def read(self, seconds):
        """What arrives first within that time."""
        with contextlib.suppress(pexpect.TIMEOUT):
            self.output += (data := self.child.read_nonblocking(2**16, seconds))
            # pyte does not know the kitty keyboard's codes, which terminals ignore.
            self._stream.feed(re.sub(rb"\x1b\[[<>]\d*u", b"", data))

    def until(self, pattern, seconds=60):
        deadline = time.monotonic() + seconds
        while not (found := re.search(pattern, self.sees, re.DOTALL)):
            assert time.monotonic() < deadline, f"never saw {pattern}:\n{self.sees}"
            self.read(0.1)
        return found

    def press(self, keys, until):
        self.child.send(keys)
        return self.until(until)

    def ended(self):
        """The exit status."""
        with contextlib.suppress(pexpect.EOF):
            while True:
                self.read(1)
        return self.child.wait()

    def __exit__(self, *exception):
        self.child.close(force=True)


def processes_of(home):
    """Those that were started with this LAB_HOME, wherever in the tree they have ended up."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.environ().get("LAB_HOME") == str(home) and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def left_after_three_seconds(home):
    deadline = time.monotonic() + 3
    while (left := processes_of(home)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return left


def workers_of(engine):
    return [worker for server in psutil.Process(engine).children() for worker in server.children()]
