"""The table of runs. It shows as many metrics as fit, always with the one that it is sorted by."""

from rich.text import Text
from textual.binding import Binding

from engine.printable import figure
from engine.protocol.history import RunRecord
from screens.text import plain
from screens.widgets.compare.figures import right
from screens.widgets.compare.standings import RUN, SIZE, TIME, Standings
from screens.widgets.grid import TextGrid
from screens.widgets.score import verdict_text
from screens.wording import file_size, seconds

_GAP = 2
_TITLE_WANTS = 40


def number_of(run: RunRecord) -> str:
    """A changed file's runs are numbered afresh."""
    return str(run.number) if run.current else f"old {run.number}"


class Leaderboard(TextGrid):
    BINDINGS = [
        Binding("left,h", "screen.sort(-1)", "sort by the previous column", show=False),
        Binding("right,l", "screen.sort(1)", "sort", key_display="←→", tooltip="sort by the next metric, time or size"),
        Binding("enter", "select_cursor", "edit", key_display="enter", tooltip="put this run into the editor"),
    ]

    def __init__(self, standings: Standings) -> None:
        super().__init__(classes="pane")
        self.standings, self.fixed_columns = standings, 0
        self.listed: list[RunRecord] = []

    @property
    def chosen(self) -> RunRecord | None:
        return self.listed[self.cursor_row] if 0 <= self.cursor_row < len(self.listed) else None

    def on_resize(self) -> None:
        self.fill()

    def fill(self) -> None:
        """The cursor stays on its run. At first, that is the one being edited."""
        standings, session = self.standings, self.standings.session
        chosen = self.chosen or session.run_of(session.recipe)
        runs, metric = standings.ranked(), standings.metric
        self.listed = runs
        verdicts = [standings.verdict(run, metric) for run in runs]
        changes = [own.difference if own and own.paired and own.verdict != "baseline" else None for own in verdicts]
        columns = {
            RUN: [right(f"{'★' * run.starred}{number_of(run)}") for run in runs],
            "recipe": [],
            metric: [right(figure(run.mean(metric)), "bold") for run in runs],
            "change": [right("" if change is None else figure(change, signed=True)) for change in changes],
            "verdict": [
                verdict_text(own) if run.current else Text("old file") for run, own in zip(runs, verdicts, strict=True)
            ],
            TIME: [right(seconds(run.fit_seconds)) for run in runs],
            SIZE: [right(file_size(run.model_bytes)) for run in runs],
        }
        room = self.size.width - 1 - sum(self._width(*column) for column in columns.items()) + len("recipe")
        titles = [plain(run.name or run.change.removeprefix("sweep: ")) for run in runs]
        wanted = min(_TITLE_WANTS, max((title.cell_len for title in titles), default=0))
        for name in standings.metrics:
            cells = [right(figure(run.mean(name))) for run in runs]
            if name not in columns and room - self._width(name, cells) >= max(wanted, len("recipe")):
                columns[name], room = cells, room - self._width(name, cells)
        columns["recipe"] = [plain(title, most=room) for title in titles]
        rows = list(zip(*columns.values(), strict=True))
        for cell in (cell for run, row in zip(runs, rows, strict=True) if not run.current for cell in row):
            cell.stylize("dim")
        self.show(map(self._heading, columns), rows)
        same = (
            at for at, run in enumerate(runs) if chosen and (run.split, run.recipe) == (chosen.split, chosen.recipe)
        )
        self.move_cursor(row=next(same, 0))

    def _heading(self, name: str) -> str:
        return name + ("↑" if self.standings.rising else "↓") * (name == self.standings.sorted_by)

    def _width(self, name: str, cells: list[Text]) -> int:
        return max([len(self._heading(name)), *(cell.cell_len for cell in cells)]) + _GAP
