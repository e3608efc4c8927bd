import joblib
import pytest

from engine.recipe import Recipe
from screens.widgets.plot import Chart, Series, draw


async def test_from_the_picker_to_an_export(launch, engine, table_for, tmp_path, monkeypatch):
    table = table_for("binary")
    (tmp_path / "inner").mkdir()
    table.to_csv(tmp_path / "inner" / "[b.csv", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    async with launch() as user:
        await user.press("slash", *"inner", "enter")
        assert "300 rows × 6 columns" in user.sees
        await user.press("enter")
        await user.press("enter")
        expected = engine.run(table, holdout=0.15)
        assert f"roc_auc {expected.score:.4f}" in user.sees
        assert all(f" {count} " in user.sees for row in expected.confusion for count in row)
        await user.press("e")
        await user.press(*"~/m.joblib", "enter")
        assert "Exported" in user.sees
    assert set(joblib.load(tmp_path / "m.joblib").predict(table)) == {"won", "lost"}


async def test_a_toggle_runs_and_undo_returns(launch, table_for):
    async with launch(table_for("multiclass"), size=(160, 48)) as user:
        session = user.app.screen.session
        await user.go_to("reducer")
        await user.press("right")
        assert "Run 2 · reducer: none → pca" in user.sees
        await user.press("u")
        assert "Run 1 · first run" in user.sees
        await user.press("U")
        assert (session.recipe["reducer"], len(session.runs)) == ("pca", 2)
        await user.press("m")
        assert "%" in user.sees


async def test_a_held_arrow_ends_in_one_run_of_the_last_value(launch, engine, table_for):
    async with launch(table_for("binary"), models="linear") as user:
        await user.go_to("scale")
        for _ in range(12):
            user.app.screen.rows.action_step(1)
        await user.wait()
        runs = user.app.screen.session.runs
        assert [run.change for run in runs] == ["first run", "scale: auto → quantile"]
        assert runs[1].score == engine.run(table_for("binary"), models="linear", scale="quantile", holdout=0.15).score


async def test_a_failed_run_is_explained_and_the_lab_goes_on(launch, table_for):
    async with launch(table_for("binary"), models="dummy") as user:
        user.app.screen.adopt(Recipe((("lightgbm.num_leaves", -1),)))  # past the recipe's own checks
        await user.wait()
        assert "lightgbm failed" in user.sees
        await user.go_to("linear")
        await user.press("o")
        assert "fold 5/5" in user.sees


async def test_regression_shows_plots_and_skips_what_does_not_apply(launch, table_for):
    async with launch(table_for("regression"), size=(160, 48)) as user:
        assert "Predicted ↑ against actual" in user.sees and "Residual ↑" in user.sees
        await user.go_to("reducer")
        await user.press("enter", "down", "down", "enter")
        assert "Does not apply" in user.sees
        await user.press("escape")
        assert user.app.screen.session.recipe["reducer"] == "none"


async def test_parameters_are_typed_and_checked(launch, table_for):
    async with launch(table_for("binary")) as user:
        await user.go_to("lightgbm")
        await user.press("enter", "tab", "x", "enter")
        assert "n_estimators must be" in user.sees
        await user.press("backspace", "7", "enter")
        assert user.app.screen.session.shown.recipe["lightgbm.n_estimators"] == 7


async def test_markup_and_escapes_in_labels_show_as_text(launch, table_for):
    table = table_for("binary").replace({"won": "[/]", "lost": "\x1b[b"}).rename(columns={"y": "[b"})
    async with launch(table, "[b", size=(120, 40)) as user:
        assert all(text in user.sees for text in ("→ [b", "[/]", "\\x1b[b"))
        await user.press("t")
        assert "[/]" in user.sees and "\x1b" not in user.sees


@pytest.mark.parametrize(
    "values", [[0.5] * 5, [0.5], [1, float("nan"), 3], [float("inf"), 1e300, 0], [0, 0], [None, 2]]
)
def test_odd_series_draw(values):
    drawn = draw(Chart(series=[Series(list(enumerate(values)), "●", joined=True)]), 40, 10).plain
    assert "●" in drawn
    assert len(drawn.splitlines()) <= 10
