import pytest

from engine.protocol.explaining import Explain


@pytest.mark.parametrize(("task", "size"), [("binary", (80, 24)), ("regression", (160, 48))])
async def test_importances_show_and_d_drops_a_column(launch, engine, table_for, task, size):
    table = table_for(task).rename(columns={"size": "[b"})
    found = engine.client.call(Explain(engine.experiment(table, models="linear,knn", holdout=0.15)))
    async with launch(table, size=size, models="linear,knn") as user:
        await user.press("4")
        assert f"[b by fold: {found.importances[0].by_fold[0]:+.2f}"[:-1] in user.sees
        assert "On all 255 held-out rows" in user.sees
        await user.press("p")
        assert f"{found.members[0].shares['[b']:.1%}" in user.sees and "knn: none, since" in user.sees
        await user.press("p", "d", "j")
        assert f"{found.slices.worst[0].column} {found.slices.worst[0].condition}" in user.sees
        assert not any(view.max_scroll_x for view in user.app.screen.views)
        await user.press("p", "d")
        assert "Run 2 · drop" in user.sees and "▼ worse" in user.sees
        assert "[b" not in user.app.screen.view.names
        await user.press("u")
        assert "Run 1" in user.sees and user.app.screen.view.chosen == "[b"
        await user.press("U", "escape")
        assert "Run 2 · drop" in user.sees and list(user.app.screen.session.recipe["drop"]) == ["[b"]


async def test_dropping_the_last_column_is_explained_and_undone(launch, table_for):
    async with launch(table_for("binary")[["size", "y"]], models="dummy") as user:
        await user.press("4", "p")
        assert "dummy: " in user.sees
        await user.press("P", "d")
        assert "No column is left" in user.sees and "Run 1" not in user.sees
        await user.press("d", "p", "j", "u")
        assert "Run 1" in user.sees
