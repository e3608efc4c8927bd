import pandas as pd
import pytest

from engine.protocol.history import ListRuns, LoadEditing
from engine.recipe import Recipe


async def run_also(user, *models):
    for model in models:
        user.app.screen.adopt(user.app.screen.session.recipe.with_({"models": model}))
        await user.wait()


async def test_runs_are_sorted_marked_saved_and_edited_again(launch, engine, table_for, tmp_path):
    async with launch(table_for("binary"), models="linear") as user:
        await run_also(user, "dummy", "tree")
        await user.press("3")
        session, board = user.app.screen.session, user.app.screen.board
        linear, dummy, _ = session.runs
        assert [run.number for run in board.listed] == [1, 3, 2]
        assert f"Best of 3 scores seen: run 1, {linear.score:.4f}" in user.sees
        assert "q quit" in user.sees
        await user.press("j", "s", "n", *"=1+[b", "enter", "p")
        assert "★2" in user.sees
        assert f"▼ worse by roc_auc: {dummy.score - linear.score:+.4f}" in user.sees
        await user.press("k", "space", "k")
        assert "Run 1 against run 3" in user.sees
        await user.press("b", "h", "h")
        assert board.listed == sorted(session.runs, key=lambda run: run.model_bytes)
        await user.press("w", *str(tmp_path / "r.csv"), "enter")
        assert "Wrote 3 runs" in user.sees
        await user.press("escape")
        await user.press("H", "y")
        assert "Holdout of run 1" in user.sees
        await user.press("escape")
        await user.press("enter")
        assert (user.app.screen.TAB, session.recipe) == ("Lab", linear.recipe)
    saved = pd.read_csv(tmp_path / "r.csv", index_col="run")
    assert saved.loc[1, "roc_auc"] == pytest.approx(linear.score, rel=1e-15)
    assert saved.loc[2, ["name", "starred", "verdict"]].tolist() == ["'=1+[b", True, "worse"]
    kept = engine.client.call(ListRuns(session.source))[1]
    assert (kept.name, kept.starred) == ("=1+[b", True)
    assert engine.client.call(LoadEditing(session.source, "y")).baseline == linear.recipe


async def test_runs_of_a_changed_file_are_told_apart(launch, table_for, tmp_path):
    for rows in (300, 250):
        table_for("regression")[:rows].to_csv(path := tmp_path / "t.csv", index=False)
        async with launch(path, size=(160, 48), models="linear") as user:
            await user.press("3", "j")
            if rows == 250:
                assert "old 1" in user.sees
                assert "before the file changed" in user.sees
                await user.press("b", "s")
                assert user.app.screen.session.pinned is None
                assert [run.starred for run in user.app.screen.board.listed] == [False, False]


async def test_a_threshold_moves_the_matrix_and_enters_the_recipe(launch, table_for):
    async with launch(table_for("binary"), models="linear") as user:
        session = user.app.screen.session
        await user.press("c")
        await user.press("H", "h")
        seen = user.sees
        await user.press("enter")
        assert session.recipe == Recipe().with_({"models": "linear", "threshold": 0.39})
        assert session.shown.confusion != session.report_of(session.runs[0].recipe).confusion
        assert all(f" {count} " in seen for row in session.shown.confusion for count in row)


@pytest.mark.parametrize(
    ("task", "titles"),
    [
        ("multiclass", ["ROC ·", "Precision-recall ·", "Calibration ·", "Lift ·", "Δ f1", "Learning ·"]),
        ("regression", ["Learning ·", "Errors ·"]),
    ],
)
async def test_every_view_has_the_baseline(launch, table_for, task, titles):
    async with launch(table_for(task), models="linear") as user:
        await run_also(user, "tree")
        await user.press("c")
        await user.press("j")
        for title in titles:
            assert title in user.sees
            assert "run 1" in user.sees
            await user.press("p")
        await user.press("escape")
        await user.press("3")
        await user.press("c", "C")
        assert "+ run 1" in user.sees
        await user.press("p")
        assert "◆ run 2" in user.sees


async def test_keys_do_no_harm_before_any_run_has_ended(launch, table_for):
    async with launch(table_for("binary"), metric="rmse") as user:
        await user.press("3")
        await user.press("j", "k", "l", "p", "space", "c", "b", "n", "s", "H", "w")
        assert "No run has ended yet" in user.sees
