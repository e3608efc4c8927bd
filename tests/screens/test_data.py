import numpy as np
import pandas as pd
import pytest

VIEWS = ["Columns", "Gaps", "Target", "Correlations", "Pair", "Rows"]


async def test_each_view_shows_the_table(launch, table_for):
    table = table_for("binary")
    async with launch(table, models="linear", holdout=0) as user:
        await user.press("1", "j", "j")
        assert all(f"{figure:.4g}" in user.sees for figure in (table.cost.mean(), table.cost.std(ddof=0)))
        assert next(line for line in user.sees.splitlines() if "to model" in line).split()[6:8] == ["0", "1"]
        await user.press("p")
        assert f"{len(table.dropna())} rows" in user.sees
        await user.press("p")
        assert all(f" {count} " in user.sees for count in table.y.value_counts())
        await user.press("p", "l")
        assert f"cost and size: {table.cost.corr(table['size']):+.3f}" in user.sees
        await user.press("enter")
        assert all(words in user.sees for words in ("[Pair]", "y cost", "x size", "● lost", "× won"))
        await user.press("p", "G")
        assert f" {table.cost.iloc[-1]:g} " in user.sees
        await user.press("m")
        assert "as the model receives them" in user.sees
        assert "colour=blue" in user.sees
        await user.press("question_mark")
        assert "drop this column" in user.sees


async def test_edits_reach_the_recipe_and_the_lab_runs_it(launch, table_for):
    async with launch(table_for("binary").assign(row_id=range(300)), models="linear") as user:
        session = user.app.screen.session
        await user.press("1", "d")
        assert "y is the target" in user.sees
        await user.press("j", "i", "j", "j", "enter")
        await user.press("j", "d")
        assert "dropped" in user.sees
        await user.press("j", "c", "j", "j", "enter")
        await user.press("slash", *"row", "enter", "d")
        wanted = {"columns.size.impute": "mean", "drop": ("cost",), "kinds.visits": "category", "keep": ("row_id",)}
        assert {key: session.recipe[key] for key in wanted} == wanted
        await user.press("u", "escape", "escape")
        assert session.runs[-1].recipe == session.recipe
        assert (session.recipe["keep"], session.recipe["drop"], len(session.runs)) == ((), ("cost",), 2)


async def test_a_recipe_that_cannot_run_is_mended_here(launch, table_for):
    async with launch(table_for("regression")[["colour", "y"]], models="linear") as user:
        await user.press("1", "j", "d")
        assert "No column is left" in user.sees
        assert "green" in user.sees
        await user.press("d")
        await user.press("c", "j", "enter")
        assert "cannot be a number" in user.sees
        await user.press("c", "k", "enter")
        assert "green" in user.sees
        assert user.app.screen.session.recipe.only("drop", "kinds").chosen == ()


def awkward(target):
    return pd.DataFrame(
        {
            "[b": ["[/]", "\x1b[31m", None, "漢字"] * 10,
            "empty": np.nan,
            "huge": np.r_[1e30, np.inf, np.arange(38) * 1e-9],
            "day": pd.date_range("2020-01-01", periods=40),
            "words": [f"the note number {at} of many" for at in range(40)],
            "y": target,
        }
    )


@pytest.mark.parametrize(
    ("table", "size"),
    [(awkward(np.arange(40) ** 2 / 3), (80, 24)), (awkward(list("abcd") * 10)[["words", "y"]], (160, 48))],
    ids=["regression", "text only"],
)
async def test_every_view_draws_an_awkward_table(launch, table, size):
    async with launch(table, size=size, models="linear") as user:
        await user.press("1")
        for _ in ("as read", "for the model"):
            for view in VIEWS:
                await user.press("G", "l")
                assert f"[{view}]" in user.sees
                assert not any(words in user.sees for words in ("Unexpected", "Working", "\x1b"))
                await user.press("p")
            await user.press("m")
