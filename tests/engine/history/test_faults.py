"""A store that is old, damaged, shared, full or closed."""

import itertools
import queue
import resource
import sqlite3
from pathlib import Path

import pytest

from engine import protocol
from engine.client import Client
from engine.folders import damage_notice
from engine.history.glimpses import Glimpses
from engine.history.holdouts import Holdouts
from engine.history.runs import RunLog
from engine.history.store import History
from engine.protocol.history import ListRuns
from engine.recipe import Recipe


@pytest.mark.parametrize("damage", [lambda data: b"not a database" * 99, lambda data: data[:4096] + bytes(len(data))])
def test_a_damaged_history_is_set_aside_whole(tmp_path, damage):
    History(tmp_path).remember_table(__file__, "y")
    (tmp_path / "history.sqlite").write_bytes(damaged := damage((tmp_path / "history.sqlite").read_bytes()))
    assert History(tmp_path).recent_tables() == []
    (aside,) = tmp_path.glob("history-damaged-*")
    assert aside.read_bytes() == damaged and str(aside) in damage_notice(tmp_path)


def test_a_run_says_that_the_history_was_set_aside(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_HOME", str(tmp_path))
    (tmp_path / "history.sqlite").write_bytes(b"not a database" * 99)
    assert "history was damaged" in cli("history", "sample:iris").stderr
    assert "history was damaged" in cli("run", "sample:iris", "--set=models=dummy").stdout


def test_two_labs_share_a_store(engine, table_for):
    source, done = engine.source(table_for("binary")[2:]), queue.SimpleQueue()
    recipes = [Recipe().with_({"models": "tree", "tree.max_depth": depth}) for depth in range(1, 9)]
    with Client(jobs=1) as other:
        other.call(protocol.Describe(protocol.Experiment(source, "y", Recipe())))
        for client, order in ((other, recipes), (engine.client, recipes[::-1])):
            for recipe in order:
                client.send(protocol.Run(protocol.Experiment(source, "y", recipe)), done.put)
        events = (event for event in iter(done.get, None) if not isinstance(event, protocol.Progress))
        reports = [event.answer for event in itertools.islice(events, 16)]
    runs = engine.client.call(ListRuns(source))
    assert sorted(run.number for run in runs) == list(range(1, 9))
    assert {(own.record.number, own.score) for own in reports} == {(run.number, run.score) for run in runs}


def test_a_home_that_cannot_be_written_is_explained(cli, tmp_path, monkeypatch):
    (tmp_path / "engine.log").mkdir()  # which stops root too
    for home in (tmp_path, "/proc/lab"):
        monkeypatch.setenv("LAB_HOME", str(home))
        assert "LAB_HOME moves it" in cli("run", "sample:iris", status=2).stderr


def test_a_full_disk_is_explained_and_the_history_stays_whole(cli, tmp_path, monkeypatch):
    """A limit on the size of files fails their writes as a full disk does."""
    monkeypatch.setenv("LAB_HOME", str(tmp_path))
    History(tmp_path).remember_table(__file__, "y")
    limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))}
    assert "LAB_HOME chooses another folder" in cli("run", "sample:iris", status=1, **limited).stderr
    assert History(tmp_path).recent_tables() == [(__file__, "y")]


def test_a_history_of_version_1_opens_whole(tmp_path):
    with sqlite3.connect(tmp_path / "history.sqlite") as old:
        old.executescript(Path(__file__).with_name("version_1.sql").read_text())
        (content, place), before = old.execute("SELECT content, place FROM runs").fetchone(), list(old.iterdump())
    runs = RunLog(history := History(tmp_path)).runs(content, place, None)
    assert [(run.number, str(run.recipe)) for run in runs] == [(1, "folds=2 models=linear"), (2, "folds=2 models=tree")]
    assert len(Holdouts(history).looks(content, "species")) == 1 and Glimpses(history).on(runs[0].split) == []
    assert set(before) <= set(old.iterdump())
