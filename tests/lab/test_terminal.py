"""How the real program ends, and how it goes on afterwards."""

import random
import re
import signal
import sqlite3
import sys
import termios
import time

import psutil
import pytest

from tests.terminal import LAB, Terminal, left_after_three_seconds, workers_of

ENDLESS = ("--set=models=catboost", "--set=catboost.iterations=100000")


def is_restored(terminal):
    last = terminal.output[-2000:]
    return b"\x1b[?1049l" in last and b"\x1b[?1000l" in last  # main screen, mouse off


@pytest.mark.parametrize("ending", ["q", "\x03", signal.SIGTERM])
def test_ending_restores_the_terminal_and_leaves_no_process(ending, tmp_path):
    with Terminal(*LAB, "sample:iris", *ENDLESS, LAB_HOME=str(tmp_path)) as terminal:
        terminal.until("fitting")
        terminal.child.send(ending) if isinstance(ending, str) else terminal.child.kill(ending)
        assert terminal.ended() == 0 and is_restored(terminal)
        assert termios.tcgetattr(terminal.child.child_fd)[3] & termios.ECHO
    assert not left_after_three_seconds(tmp_path)
    assert any(tmp_path.glob("sittings/*")) == (ending == signal.SIGTERM)


def test_an_unexpected_error_restores_the_terminal_and_names_its_log(tmp_path):
    program = "import lab.app, lab.cli; lab.app.LabApp.action_help = lambda self: 1 / 0; exit(lab.cli.main([]))"
    with Terminal(sys.executable, "-c", program, LAB_HOME=str(tmp_path)) as terminal:
        terminal.until("choose a table")
        terminal.child.send("?")
        assert terminal.ended() == 1 and is_restored(terminal)
    assert f"{tmp_path}/lab.log".encode() in terminal.output and b"Traceback" not in terminal.output
    assert "ZeroDivisionError" in (tmp_path / "lab.log").read_text()


def test_without_colours_or_signs_none_are_sent(tmp_path):
    with Terminal(*LAB, "sample:diabetes", "--ascii", size=(120, 40), LAB_HOME=str(tmp_path), NO_COLOR="1") as terminal:
        terminal.until(r"fold 5/5.*[.:#]{2}")
    assert terminal.output.isascii()
    codes = {code for style in re.findall(rb"\x1b\[([\d;]*)m", terminal.output) for code in style.split(b";")}
    assert b"7" in codes and codes <= {b"", b"0", b"1", b"2", b"3", b"4", b"7", b"39", b"49"}  # the cursor is reversed


def test_signals_at_random_moments_lose_no_run(tmp_path, moments):
    """One store for all moments, so that each start also opens what the last has left."""
    for moment in moments:
        draw, seen = random.Random(moment), set()
        victim = ("interface", "engine", "worker")[moment % 3]
        sent = (signal.SIGKILL, signal.SIGHUP, signal.SIGTERM)[(moment + moment // 3) % 3]
        with Terminal(*LAB, "sample:wine", f"--set=seed={moment}", "--jobs=2", LAB_HOME=str(tmp_path)) as terminal:
            terminal.until("Recipe")
            interface, end = psutil.Process(terminal.child.pid), time.monotonic() + draw.uniform(0, 2.5)
            while time.monotonic() < end or not (chosen := _victims(interface, victim)):
                if found := re.search(r"Run (\d+) ·.*fold 5/5 · ", terminal.sees, re.DOTALL):
                    seen.add(int(found[1]))
                    terminal.child.send(draw.choice(("l", "jl", "j ", "", "", "")))
                terminal.read(0.03)
            draw.choice(chosen).send_signal(sent)
            if victim != "interface":
                terminal.press(":folds: 3\r", "fold 3/3 · ")
                terminal.child.send("q")
            status = terminal.ended()
        assert status == (None if (victim, sent) == ("interface", signal.SIGKILL) else 0), (moment, terminal.sees)
        assert not left_after_three_seconds(tmp_path), moment
        with sqlite3.connect(tmp_path / "history.sqlite") as history:
            assert history.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert not seen or seen <= {number for (number,) in history.execute("SELECT number FROM runs")}
        assert not list(tmp_path.glob("history-damaged*")) and not (tmp_path / "lab.log").exists()


def _victims(interface, kind):
    engines = interface.children()
    return {"interface": [interface], "engine": engines}.get(kind) or (engines and workers_of(engines[0].pid))
