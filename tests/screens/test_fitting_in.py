import math
from types import SimpleNamespace

import pytest
from textual.app import App

from engine.protocol import ColumnSummary
from screens.widgets.column_list import ColumnList
from screens.widgets.compare.charts import score_against_cost
from screens.widgets.plot import draw


@pytest.mark.parametrize(("name", "has_why"), [("age", True), ("a long name " * 5, False)])
async def test_a_reason_ends_in_an_ellipsis_or_is_left_out(name, has_why):
    async with App().run_test(size=(76, 10)) as pilot:
        await pilot.app.mount(columns := ColumnList())
        columns.show([ColumnSummary(name, "category", 0, 3, "a long reason " * 9, "multiclass")] * 30)
        await pilot.pause()
        assert columns.max_scroll_x == 0
        assert columns.get_row_at(0)[-1].plain.endswith("…" if has_why else "multiclass")


@pytest.mark.parametrize(
    ("times", "labels"),
    [
        ([0.28, 0.54], "0.2 s 0.5 s 1 s"),
        ([0.28], "0.2 s 0.5 s"),
        ([0.0], "0.001 s"),
        ([0.03, 42], "0.01 s 0.1 s 1 s 10 s 100 s"),
    ],
)
def test_the_cost_axis_has_round_ticks_around_the_runs(times, labels):
    runs = [SimpleNamespace(number=1, split="", fit_seconds=time, mean=lambda _, time=time: time) for time in times]
    chart = score_against_cost(runs, runs[0], "r2", by_size=False)
    assert " ".join(draw(chart, 60, 12).plain.splitlines()[-1].split()) == labels
    assert all(math.isclose(10**place, float(label.removesuffix(" s"))) for place, label in chart.x_ticks)
