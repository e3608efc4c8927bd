"""Runs the commands and Python of the README, the manual and --help. The case studies have tests of their own."""

import contextlib
import os
import re
import shlex
import sys
from types import SimpleNamespace

import pytest

import lab.app
import lab.bench
import lab.cli
from lab.arguments import COMMANDS, parser_for
from tests.terminal import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
HELP = "\n".join(parser_for(command).epilog.partition("examples:")[2] for command in (None, *COMMANDS))


def blocks(language):
    return [
        block for page in PAGES for block in re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)
    ]


LINES = re.findall(r"^ *(?:\.venv/bin/)?lab (.*)$", "\n".join([*blocks("sh"), HELP]), re.M)


@pytest.fixture(scope="module")
def folder(engine, mixed, tmp_path_factory):
    """The files that the manual names, as small stand-ins."""
    folder = tmp_path_factory.mktemp("manual")
    rows = mixed[["size", "cost", "colour"]].assign(Pclass=mixed["visits"] % 3, PassengerId=range(1, 301))
    labelled = rows.assign(Survived=(mixed["binary"] == "won").astype(int))
    for name, frame in {"train.csv": labelled, "labelled.csv": labelled, "big.csv.gz": labelled}.items():
        frame.to_csv(folder / name, index=False)
    for name in ("test.csv", "test.dat", "new.csv"):
        rows.to_csv(folder / name, index=False)
    labelled["Survived"].to_csv(folder / "test.labels", index=False, header=False)
    engine.export(folder / "train.csv", "Survived").rename(folder / "model.joblib")
    return folder


@pytest.fixture
def reader(engine, folder, monkeypatch):
    """Someone in that folder, whose commands find the tests' engine already warm."""
    monkeypatch.chdir(folder)
    for module in (lab.cli, lab.bench):
        monkeypatch.setattr(module, "Client", lambda *arguments, **named: contextlib.nullcontext(engine.client))


@pytest.mark.parametrize("line", sorted({*LINES}))
def test_a_command(line, reader, monkeypatch, capsys):
    words = shlex.split(line.replace("--seconds 30", "--seconds 1"), comments=True)
    if words[0] not in COMMANDS:  # it opens the screen, which has tests of its own
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setattr(lab.app, "run_app", lambda app: print(app.source.name))
    assert lab.cli.main(words) == 0
    assert capsys.readouterr().out or os.path.getsize(words[-1])  # noqa: PTH202


@pytest.mark.parametrize("code", [code for code in blocks("python") if code.startswith("import")])
def test_python(code, reader, folder):
    kept = (folder / "model.joblib").read_bytes()
    exec(code, names := {})
    (folder / "model.joblib").write_bytes(kept)
    assert names.keys() & {"bench", "model"}


def test_the_example_of_a_new_model_builds():
    (code,) = (code for code in blocks("python") if "Entry(" in code)
    exec(f"from engine.catalog.entry import Entry, traits\nfrom engine.blueprint import make\n{code}", names := {})
    assert names["RIDGE"].build(SimpleNamespace()).create().fit([[0], [1], [2]], [0, 1, 2]).predict(
        [[3]]
    ) == pytest.approx(3, abs=0.01)
