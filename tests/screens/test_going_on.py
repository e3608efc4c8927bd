"""After a lab is cut off, or a process under it is killed."""

import asyncio
import os
import signal

import pytest

from screens.picker import PickerScreen
from screens.search import SearchScreen
from screens.sweep import SweepScreen
from tests.terminal import workers_of


async def test_a_sweep_goes_on_with_its_table_recipe_and_baseline_unless_the_user_quit(launch, table_for):
    async with launch(table_for("binary"), models="linear", folds=2) as user:
        await user.press("right")
        await user.press("b")
        await user.go_to("scale")
        await user.pilot.press("s")
        before = user.app.screen.session
    async with launch(target=None, cut_off=True) as user:
        assert isinstance(user.app.screen, SweepScreen) and "6/6 runs" in user.sees
        session = user.app.screen.session
        assert (session.source, session.recipe, session.baseline.number) == (before.source, before.recipe, 2)
        await user.pilot.press("q")
    async with launch(target=None, cut_off=True) as user:
        assert isinstance(user.app.screen, PickerScreen)


async def test_a_search_goes_on_with_its_budget_and_locks(launch, table_for):
    async with launch(table_for("binary"), models="linear", folds=2) as user:
        user.app.screen.action_open("search:SearchScreen", 1, ["models"])
        await user.pilot.pause()
    async with launch(target=None, cut_off=True) as user:
        search = user.app.screen
        assert isinstance(search, SearchScreen) and (search.budget, search.session.locked) == (1, {"models"})
        assert search.found.best.report.score > 0.8


async def test_another_table_or_recipe_on_the_command_line_is_not_overruled(launch, table_for):
    async with launch("sample:iris", "species", models="linear"):
        pass
    async with launch("sample:iris", "species", cut_off=True, models="tree") as user:
        assert str(user.app.screen.session.recipe) == "models=tree"


async def test_a_lab_that_is_alive_is_left_alone(launch, engine):
    async with launch("sample:iris", "species", models="linear"):
        (path,) = (engine.folder / "sittings").iterdir()
    path.write_text(path.read_text().replace(str(os.getpid()), str(os.getppid())))
    async with launch(target=None, cut_off=True) as user:
        assert isinstance(user.app.screen, PickerScreen)
        await user.pilot.press("q")
    path.unlink()


@pytest.mark.parametrize("victim", ["engine", "worker"])
async def test_a_killed_process_is_replaced_and_the_run_ends(launch, engine, table_for, victim):
    async with launch(table_for("binary"), models="dummy") as user:
        lab, notes = user.app.screen, []
        user.app.notify = lambda message, **options: notes.append(message)
        lab.adopt(lab.session.recipe.with_({"models": "forest", "forest.n_estimators": 200 + (victim == "engine")}))
        while lab.results.report.recipe != lab.session.recipe:
            await asyncio.sleep(0.01)
        for pid in [engine.client.pid] if victim == "engine" else [own.pid for own in workers_of(engine.client.pid)]:
            os.kill(pid, signal.SIGKILL)
        await user.wait()
        assert "Run 2" in user.sees and "fold 5/5 ·" in user.sees
        assert len(notes) == 1 and victim in notes[0] and "Starting it again" in notes[0]


async def test_the_palette_reaches_options_and_the_labs_keys_from_any_screen(launch, table_for):
    async with launch(table_for("binary"), models="linear") as user:
        await user.press("colon", *"data scr", "enter")
        assert "[1 Data]" in user.sees
        await user.press("ctrl+p", *"red pca", "enter")
        assert "Run 2 · reducer: none → pca" in user.sees
        await user.press("colon", *"undo", "enter")
        assert "Run 1 · first run" in user.sees
