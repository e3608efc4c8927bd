"""Seeded random keys and sizes. `pytest --long` presses 10,000."""

import asyncio
import random

import pytest

from engine import protocol
from screens.lab import LabScreen
from screens.picker import PickerScreen
from screens.target import TargetScreen

KEYS = [*"abcdefghijklmnoprstuvwxyzACHKLOPRU123450", "full_stop", "question_mark", "colon", "slash", "equals_sign"]
KEYS += ["tab", "shift+tab", "backspace", "home", "end", "pagedown", "pageup", "left_square_bracket"]
KEYS += ["up", "down", "down", "down", "left", "right", "right", "space", "space", "enter", "escape", "escape"] * 5
SIZES = [(80, 24), (80, 24), (120, 40), (200, 60), (150, 34), (60, 18), (30, 8)]


@pytest.fixture
def tables(table_for):
    odd = table_for("multiclass").rename(columns={"size": "大きさ[/]", "cost": "a very long name " * 6})
    odd = odd.assign(
        day=[f"2024-01-{at % 28 + 1:02}" for at in range(300)], note=[f"row {at} of many" for at in range(300)]
    )
    return [
        table_for("binary"),
        table_for("regression"),
        odd.replace({"low": "低い", "top": "[b"}),
        table_for("binary")[:12],
    ]


async def test_no_key_crashes_hangs_or_shows_a_result_under_the_wrong_recipe(
    launch, engine, tables, walk, tmp_path, monkeypatch
):
    (seed, presses), draw = walk, random.Random(walk[0])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    async with launch(tables[seed % len(tables)], look_ahead=bool(seed % 3), folds=2) as user:
        app, opened, due = user.app, user.app.screen.session.experiment, 15
        for count in range(1, presses + 1):
            async with asyncio.timeout(20):
                key = draw.choice(KEYS)
                if isinstance(app.screen, PickerScreen):  # it would wander through this machine's files
                    app.post_message(TargetScreen.Chosen(opened))
                    await user.pilot.pause()
                elif draw.random() < 0.03:
                    await user.pilot.resize_terminal(*draw.choice(SIZES))
                elif key != "slash" or not app.screen.is_modal:  # a typed path stays in this folder
                    await user.pilot.press(key)
            lab = app.screen
            if isinstance(lab, LabScreen) and (shown := lab.results.report) and shown.record.complete:
                assert lab.session.run_of(shown.recipe).number == shown.record.number
            if count >= due and isinstance(lab, LabScreen):
                due = count + 15
                await user.wait()
                assert lab.rows.recipe == lab.session.recipe
                assert "Unexpected" not in lab.results.problem
                if not lab.results.problem:
                    fresh = engine.client.call(protocol.Run(lab.session.experiment, recorded=False))
                    assert (lab.results.report.recipe, lab.results.report.score) == (fresh.recipe, fresh.score)
