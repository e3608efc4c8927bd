"""Each column's kind, gaps and figures, as read and as the model receives it."""

from collections.abc import Callable
from typing import NamedTuple

from rich.text import Text

from engine.catalog.preparation import COLUMN_FILL, COLUMN_IMPUTE, COLUMN_VALUE
from engine.errors import counted
from engine.protocol import Request
from engine.protocol.exploring import Figures, Outcome, Profile, TraceColumns
from screens.text import plain
from screens.widgets.data.drawing import CURSOR, cell, distribution, line, share, sparkline, widest
from screens.widgets.data.figures import figure_lines, figure_words
from screens.widgets.data.view import View, pointer

_ROLES = {
    "dropped": "Dropped by you; d brings it back.",
    "left out": "Left out by the lab; d keeps it.",
    "split": "Its parts stand in for it; K keeps the whole as well.",
}


class _Field(NamedTuple):
    heading: str
    width: int
    need: int  # the lowest are the last to go when there is no room
    words: Callable[[Profile], str]


class ColumnsView(View):
    TITLE = "Columns"

    @property
    def ready(self) -> bool:
        return True  # the outcomes join in when they come

    def request(self) -> Request | None:
        subject = self.exploration.subject
        return None if subject.for_model or self.exploration.overview.problem else TraceColumns(subject.experiment)

    def frame(self) -> None:
        self.fit_main(len(self.exploration.overview.columns) + 1, max(11, self.size.height * 2 // 5))
        column = self.column
        self.details.border_title = plain(column.name) if column else None
        outcome = self._outcome(column) if column else None
        sampled = outcome and outcome.rows < self.exploration.overview.rows
        sample = f"prepared on a sample of {outcome.rows:,} rows · " if outcome and sampled else ""
        self.details.border_subtitle = f"{sample}{self.cursor + 1:,} of {len(self.columns):,}" if column else None

    def draw_main(self, width: int, height: int) -> list[Text]:
        columns, cursor = self.columns, self.cursor
        for_model = self.exploration.subject.for_model  # where every column is a number, and in use
        names = widest((column.name for column in columns), 6, max(18, width // 6) + 14 * for_model)
        shape, fields = 10 if width < 110 else 14, self._fields()
        taken = names + shape + (3 if for_model else 21)
        while (spare := width - taken - sum(field.width + 1 for field in fields)) < 0 and fields:
            fields.remove(max(fields, key=lambda field: field.need))
        why = spare - 2 if spare >= 12 else 0
        shape += 0 if why else max(0, spare)

        def row(column: Profile, chosen: bool) -> Text:
            role = "" if column.role == "used" else column.role
            style = CURSOR if chosen else "dim" if column.role in ("dropped", "left out") else ""
            use = cell(role or "imputed" * bool(self._imputation(column)), 8, style="italic")
            return line(
                pointer(chosen) + cell(column.name, names, style=style),
                *([] if for_model else [cell(column.kind, 8), use]),
                *(cell(field.words(column), field.width, "right") for field in fields),
                Text(" ") + sparkline(column, shape),
                *[Text(" ") + cell(column.reason, why, style="dim")] * bool(why),
            )

        headings = [cell(" column", names + 1), *([] if for_model else [cell("kind", 8), cell("use", 8)])]
        headings += [cell(field.heading, field.width, "right") for field in fields]
        heading = line(*headings, cell(" shape", shape + 1), *[Text(" why")] * bool(why))
        heading.stylize("bold")
        return [
            heading,
            *(row(columns[at], at == cursor) for at in self.window.around(cursor, len(columns), height - 1)),
        ]

    def draw_details(self, width: int, height: int) -> list[Text]:
        column, overview = self.column, self.exploration.overview
        assert column
        about = f"{column.kind}: {column.reason}"
        if not overview.rows:
            return [plain(about)]
        gaps = counted(column.gaps, "gap") if column.gaps else "no gaps"
        words = filter(None, (about, f"{column.distinct:,} distinct", gaps, self._imputation(column)))
        lines = list(plain(" · ".join(words)).wrap(self.app.console, width))[:2]
        outcome = self._outcome(column)
        reducer = self.exploration.subject.experiment.recipe["reducer"] != "none"
        if column.figures:
            first = "to model" if self.exploration.subject.for_model else "as read"
            rows: list[tuple[str, Figures | None, str]] = [(first, column.figures, share(column.gaps, overview.rows))]
            if outcome and outcome.figures:
                rows.append(
                    ("to reducer" if reducer else "to model", outcome.figures, share(outcome.gaps, outcome.rows))
                )
            lines += figure_lines(rows, width)
        if column.role in _ROLES:
            lines.append(Text(_ROLES[column.role], "italic"))
        elif outcome and not (column.figures and outcome.figures):
            becomes = f"The {'reducer' if reducer else 'model'} gets {counted(outcome.count, 'column')}"
            lines.append(plain(f"{becomes}: {', '.join(outcome.first_names)}", "dim"))
        elif self.problem:
            lines.append(plain(self.problem, "dim"))
        lines += [Text()] * (height > 12)
        return lines + distribution(column, overview.rows, width, height - len(lines))

    def _fields(self) -> list[_Field]:
        rows = self.exploration.overview.rows

        def figure(name: str, width: int, need: int) -> _Field:
            return _Field(name, width, need, lambda column: figure_words(column.figures, name))

        def prepared(name: str, width: int) -> _Field:
            def words(column: Profile) -> str:
                outcome = self._outcome(column)
                return figure_words(outcome.figures, name) if outcome and column.figures else ""

            return _Field(f"→ {name.removesuffix('iation')}", width, 6, words)

        return [
            _Field("gaps", 6, 0, lambda column: share(column.gaps, rows) if column.gaps else ""),
            _Field("distinct", 8, 5, lambda column: f"{column.distinct:,}" if rows else ""),
            figure("least", 8, 4),
            figure("most", 8, 4),
            figure("mean", 8, 2),
            figure("deviation", 9, 3),
            figure("skew", 6, 1),
            *([] if self.exploration.subject.for_model else [prepared("mean", 8), prepared("deviation", 8)]),
        ]

    def _outcome(self, column: Profile) -> Outcome | None:
        return self.answer.get(column.name) if self.answer else None

    def _imputation(self, column: Profile) -> str:
        recipe = self.exploration.subject.experiment.recipe
        keys = {own: own.key.replace("*", column.name) for own in (COLUMN_IMPUTE, COLUMN_VALUE, COLUMN_FILL)}
        return ", ".join(f"{own.name}: {recipe[key]}" for own, key in keys.items() if recipe[key] != own.default)
