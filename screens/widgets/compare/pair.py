"""Two runs side by side: where their recipes differ, and a verdict by each metric."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from engine.catalog.values import as_text
from engine.printable import figure
from engine.protocol.history import RunRecord
from engine.verdicts import judge
from screens.text import plain
from screens.widgets.compare.leaderboard import number_of
from screens.widgets.score import verdict_text
from screens.wording import file_size, interval, seconds


def side_by_side(run: RunRecord, other: RunRecord, metric: str) -> RenderableType:
    if run is other:
        return Text("\n").join(
            [plain(run.recipe), Text(), Text("Move to another run to set it beside this one.", "dim")]
        )
    table = Table(box=None, padding=(0, 1, 0, 0), pad_edge=False, expand=True)
    table.add_column(overflow="fold")
    for own in (other, run):
        table.add_column(f"run {number_of(own)}", overflow="fold")
    table.add_column(no_wrap=True)
    for key in dict(other.recipe.chosen + run.recipe.chosen):
        if run.recipe[key] != other.recipe[key]:
            values = (as_text(own.recipe[key]).replace(",", ", ") or "none" for own in (other, run))
            table.add_row(plain(key), *map(plain, values), style="bold")
    table.add_row("time to fit", *(seconds(own.fit_seconds) for own in (other, run)))
    table.add_row("size", *(file_size(own.model_bytes) for own in (other, run)))
    for name in dict.fromkeys((metric, *run.fold_metrics)):
        table.add_row(name, *(figure(own.mean(name)) for own in (other, run)), verdict_text(judge(run, other, name)))
    verdict = judge(run, other, metric)
    change = f" by {metric}: {figure(verdict.difference, signed=True)} {interval(verdict.interval)}"
    words = change if verdict.paired else ": they were scored on other rows or folds"
    return Group(Text.assemble(verdict_text(verdict), words), table)
