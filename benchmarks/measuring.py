"""What the benchmarks share: an empty store, the real program on a pseudo-terminal, and its processes' memory."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from unittest import mock

import pexpect
import psutil

RUN_ENDED = r"fold 5/5 · "


@contextlib.contextmanager
def empty_store(**more):
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, LAB_HOME=home, LAB_CACHE=home, **more):
        yield home


def timed_process(*words):
    """Wall seconds of a new Python process, and what it printed."""
    start = time.perf_counter()
    output = subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - start, output


class Terminal(contextlib.AbstractContextManager):
    """Python with these arguments, at 120×40 in 256 colours, as over SSH."""

    def __init__(self, *words):
        environment = {name: value for name, value in os.environ.items() if name != "COLORTERM"}
        self.started, self.unread = time.perf_counter(), b""
        self.child = pexpect.spawn(
            sys.executable,
            list(map(str, words)),
            env=environment | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"},
            dimensions=(40, 120),
        )
        self.child.delaybeforesend = self.child.delayafterread = None

    def until(self, pattern):
        """Seconds from the launch until it is drawn."""
        while not (found := re.search(pattern.encode(), self.unread)):
            self.unread = self.unread[-(2**18) :] + self.child.read_nonblocking(2**16, 600)
        self.unread = self.unread[found.end() :]
        return time.perf_counter() - self.started

    def press(self, keys, until):
        self.unread, before = b"", time.perf_counter() - self.started
        self.child.send(keys)
        return self.until(until) - before

    def watch(self, seconds):
        """The bytes that arrive in that time."""
        count, end = 0, time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            with contextlib.suppress(pexpect.TIMEOUT):
                count += len(self.child.read_nonblocking(2**16, left))
        return count

    def __exit__(self, *exception):
        self.child.send("\x03")
        self.child.expect(pexpect.EOF)


def family_memory(pid):
    """Of a process and all below it: bytes with shared pages counted once, and with them counted for each."""
    once, each, leader = 0, 0, psutil.Process(pid)
    for process in (leader, *leader.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            used = process.memory_full_info()
            once, each = once + used.pss, each + used.rss
    return once, each


@contextlib.contextmanager
def watching_memory(pid):
    """A list that fills with `family_memory`."""
    samples, ended = [], threading.Event()

    def watch():
        while not ended.wait(0.3):
            samples.append(family_memory(pid))

    (thread := threading.Thread(target=watch)).start()
    try:
        yield samples
    finally:
        ended.set()
        thread.join()
