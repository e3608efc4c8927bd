"""The Lab screen's verdicts, and what opens from it."""

import re

import pytest

from engine.recipe import Recipe


async def test_pin_toggle_open_a_cell_sweep_and_come_back(launch, engine, table_for, tmp_path):
    table_for("binary").to_csv(path := tmp_path / "table.csv", index=False)
    async with launch(path, models="dummy") as user:
        await user.go_to("linear")
        await user.press("o")
        assert "▲ better" in user.sees and "vs run 1" in user.sees and "fixed" in user.sees and "q quit" in user.sees
        await user.press("m", "m")
        assert "· change" in user.sees
        await user.press("b")
        assert "the baseline" in user.sees and "· change" not in user.sees
        await user.press("tab", "l", "enter")
        assert f"{engine.run(path, models='linear', holdout=0.15).confusion[0][1]} rows, the most" in user.sees
        await user.press("escape", "escape")
        await user.go_to("scale")
        await user.press("s")
        assert "6/6 runs" in user.sees
        await user.press("end", "j", "j", "j", "enter")
        left = user.app.screen.session
        assert left.recipe["scale"] == "minmax" and "vs run 2" in user.sees
    async with launch(path) as user:
        session = user.app.screen.session
        assert (session.recipe, session.baseline.number) == (left.recipe, 2)
        assert [run.score for run in session.runs] == [run.score for run in left.runs]


async def test_r_repeats_a_run_and_its_baseline(launch, table_for):
    async with launch(table_for("binary"), models="linear", folds=2) as user:
        session = user.app.screen.session
        await user.press("R")
        assert len(session.runs) == 1
        await user.go_to("reducer")
        await user.press("right")
        await user.press("R")
        assert "run 2, 5 repeats" in user.sees and "fold 10/10" in user.sees
        assert session.baseline.title == "run 1, 5 repeats" and session.verdict(session.shown.record).paired


async def test_ten_classes_fit_a_small_terminal(launch):
    async with launch("sample:digits", "digit", models="naive_bayes") as user:
        matrix = user.app.screen.query_one("Matrix")
        assert (matrix.max_scroll_x, matrix.max_scroll_y) == (0, 0) and "[Pairs]" in user.sees
        await user.press("tab", "tab", "enter")
        confusion = user.app.screen.session.shown.confusion
        most = max(count for at, row in enumerate(confusion) for count in row[:at] + row[at + 1 :])
        assert f"{most} rows, the most confident first" in user.sees
        await user.press("escape", "p", "j", "enter")
        assert "[Runs]" in user.sees and user.app.focused.id == "runs"


async def test_a_range_and_a_grid(launch, table_for):
    async with launch(table_for("regression"), models="linear", folds=2) as user:
        await user.press("end", "s", *"linear.C=0.01..10", "tab", *"scale=none,robust", "enter")
        assert "linear.C ↓ by scale →" in user.sees and "…" not in user.sees.split("╭")[1]
        await user.press("l", "l", "enter")
        recipe = user.app.screen.session.shown.recipe
        assert (recipe["linear.C"], recipe["scale"]) == (0.01, "robust")
        await user.press("x")
        assert "Error by range" in user.sees


@pytest.mark.parametrize("settings", [{}, {"models": "tree", "ensemble": "adaboost"}])
async def test_a_size_is_picked_from_the_curve(launch, table_for, settings):
    async with launch(table_for("binary"), folds=2, **settings) as user:
        await user.press("v", "h", "h")
        screen = user.app.screen
        here = screen.report.sizes[screen.cursor]
        assert f"Size {here.size}:" in user.sees and "q quit" in user.sees
        await user.press("enter")
        assert user.app.screen.session.shown.confusion == here.confusion


async def test_each_reducer_shows_what_it_did(launch, table_for):
    async with launch(table_for("multiclass"), models="linear", folds=2) as user:
        await user.go_to("reducer")
        for name in user.app.screen.rows.row.option.choices[1:]:
            await user.press("right")
            await user.press("d")
            assert f"columns {5 if name == 'backward' else 8} →" in user.sees  # it removes whole columns
            assert any(title in user.sees for title in ("Components 1", "What it keeps", "Order of removal"))
            await user.press("escape")


async def test_formulas_files_holdout_and_target(launch, table_for, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with launch(table_for("binary"), models="linear") as user:
        session = user.app.screen.session
        await user.press("f", *"a=cots")
        assert "cost" in user.sees
        await user.press("backspace", "backspace", *"st*2", "enter", "escape")
        await user.press("w", "enter", "escape", "u")
        assert Recipe().with_file(tmp_path / "recipe.toml")["formulas.a"] == "cost*2" and "Run 1" in user.sees
        await user.press("O", "enter")
        assert "Run 2" in user.sees
        await user.press("r", "j", "H")
        assert "Holdout of run 1" in user.sees
        await user.press("y")
        assert "on 45 rows" in user.sees and "look 1" in user.sees
        await user.press("escape", "t", "escape")
        assert user.app.screen.session is session
        await user.press("question_mark", *"j" * 20)
        assert "the screens: Data" in user.sees


async def test_g_keeps_a_run_going(launch, table_for):
    async with launch(table_for("binary"), models="linear") as user:
        screen = user.app.screen
        screen.adopt(aside := screen.session.recipe.with_({"scale": "robust"}))
        screen.action_background()
        screen.action_undo()
        await user.wait()
        assert screen.session.run_of(aside).complete and "Run 1" in user.sees


# Without the keys that quit or write files.


async def test_values_beside_the_cursor_show_their_change_until_that_is_switched_off(launch, engine, table_for):
    async with launch(table_for("binary"), models="linear", look_ahead=True) as user:
        await user.go_to("reducer")
        await user.wait()
        assert len(user.app.screen.session.runs) == 1
        before, after = (
            engine.run(table_for("binary"), models="linear", holdout=0.15, reducer=own) for own in ("none", "pca")
        )
        assert re.search(rf"→ pca +. {re.escape(f'{after.score - before.score:+.4f}')}", user.sees)
        await user.press("A")
        assert re.search("→ pca +│", user.sees)
