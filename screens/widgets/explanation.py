"""The three tables of the Explain screen."""

from collections.abc import Collection, Sequence

from rich.text import Text

from engine.printable import figure
from engine.protocol.explaining import Explanation, Importance, Slice
from screens.text import plain
from screens.widgets.data.drawing import BAR, GAP, bar, widest
from screens.widgets.grid import TextGrid

Cells = Sequence[Text | str]


class ExplanationGrid(TextGrid):
    """Each row is about a column, and `describe` says more about the one under the cursor."""

    TAB = TOPIC = ""

    def __init__(self) -> None:
        super().__init__(classes="pane")
        self.found: Explanation | None = None
        self.names: list[str] = []
        self.dropped: Collection[str] = ()
        self.regression = False

    @property
    def chosen(self) -> str | None:
        return self.names[self.cursor_row] if self.names else None

    def explain(self, found: Explanation | None) -> None:
        """A cursor that has been moved stays on its column while the order changes."""
        chosen, self.found, self.names = self.chosen if self.cursor_row else None, found, []
        header, rows = self.table(found, max(40, self.size.width) - 1) if found else ([], [])
        self.show(header, rows)
        if chosen in self.names and chosen != self.chosen:
            self.move_cursor(row=self.names.index(chosen))

    def on_resize(self) -> None:
        self.explain(self.found)

    def table(self, found: Explanation, width: int) -> tuple[list[str], list[Cells]]:
        """Also sets `names`."""
        raise NotImplementedError

    def describe(self, found: Explanation) -> list[str]:
        raise NotImplementedError

    def labels(self, importances: list[Importance], width: int) -> list[Text]:
        self.names = [own.name for own in importances]
        marks = [" (formula)" * own.formula + " (dropped)" * (own.name in self.dropped) for own in importances]
        return [
            plain(name, most=max(8, min(40, 2 * width // 5) - len(mark))) + Text(mark, "dim")
            for name, mark in zip(self.names, marks, strict=True)
        ]


class ShuffledGrid(ExplanationGrid):
    TAB, TOPIC = "Shuffled", "What shuffling a column costs"

    def table(self, found: Explanation, width: int) -> tuple[list[str], list[Cells]]:
        labels = self.labels(found.importances, width)
        losses = _aligned([figure(own.loss, signed=True) for own in found.importances], "worse by")
        spreads = _aligned([figure(own.spread, signed=True).lstrip("+") for own in found.importances], "±")
        room = _left(width, ["column", *labels], ["worse by", *losses], spreads)
        reach = [max(0.0, (own.loss or 0) + (own.spread or 0)) for own in found.importances]
        scale = room / (max(reach, default=0) or 1)
        bars = [bar(max(0, own.loss or 0) * scale) for own in found.importances]
        whiskers = [
            drawn + Text("─" * (int(end * scale) - drawn.cell_len), "dim")
            for drawn, end in zip(bars, reach, strict=True)
        ]
        return ["column", "worse by", "±", found.metric], list(zip(labels, losses, spreads, whiskers, strict=True))

    def describe(self, found: Explanation) -> list[str]:
        if not found.importances:
            return ["Each fold's models are fitted again, and asked about its held-out rows."]
        own = found.importances[self.cursor_row]
        sample = "all" if found.rows == found.of_rows else f"a sample of {found.rows:,} of the"
        scope = f"On {sample} {found.of_rows:,} held-out rows; ± is over the folds."
        if found.chosen_by:
            scope += f" Only {len(found.importances)} of {found.of_columns:,} columns, picked by {found.chosen_by}."
        else:
            scope += " Columns that say the same can hide each other; d tries the recipe without one."
        return [f"{own.name} by fold: " + " ".join(figure(loss, signed=True) for loss in own.by_fold), scope]


class OwnGrid(ExplanationGrid):
    TAB, TOPIC = "Models", "The models' own importances"

    def table(self, found: Explanation, width: int) -> tuple[list[str], list[Cells]]:
        members = [member for member in found.members if member.shares]
        if not members:
            return ["none, since"], [[plain(f"{own.member}: {own.note}", most=width - 2)] for own in found.members]
        ranked = sorted(found.importances, key=lambda own: -sum(member.shares[own.name] for member in members))
        labels = self.labels(ranked, width)
        room = max(0, (_left(width, ["column", *labels]) + 2) // len(members) - 9)
        most = max(share for member in members for share in member.shares.values()) or 1
        rows: list[Cells] = [
            [label, *(Text(f"{own.shares[name]:6.1%} ") + bar(room * own.shares[name] / most) for own in members)]
            for name, label in zip(self.names, labels, strict=True)
        ]
        return ["column", *(member.member for member in members)], rows

    def describe(self, found: Explanation) -> list[str]:
        by_note: dict[str, list[str]] = {}
        for member in found.members:
            by_note.setdefault(member.note if member.shares else f"none, since {member.note}", []).append(member.member)
        return [f"{', '.join(members)}: {note}." for note, members in by_note.items()]


class SlicesGrid(ExplanationGrid):
    TAB, TOPIC = "Slices", "Where it is worst"

    def table(self, found: Explanation, width: int) -> tuple[list[str], list[Cells]]:
        slices = [found.slices.overall, *found.slices.worst]
        self.names, title = [own.column for own in slices], "mean error" if self.regression else "wrong"
        most = min(40, width - 38)
        labels = [
            plain(f"{plain(own.column, most=max(most // 2, most - len(own.condition) - 1))} {own.condition}".strip())
            for own in slices
        ]
        for label in labels:
            label.truncate(most, overflow="ellipsis")
        counts = _aligned([f"{own.rows:,}" for own in slices], "rows")
        errors = _aligned(list(map(self._error, slices)), title)
        marks = ["", *("▼ worse" if own.clear else "≈ unclear" for own in slices[1:])]
        scale = _left(width, labels, counts, errors, marks) / (max(own.error for own in slices) or 1)
        bars = [bar(own.error * scale, GAP if own.clear else BAR) for own in slices]
        return ["slice", "rows", title, "", ""], list(zip(labels, counts, errors, marks, bars, strict=True))

    def describe(self, found: Explanation) -> list[str]:
        slices = found.slices
        own, overall = [slices.overall, *slices.worst][self.cursor_row], slices.overall
        against = f", against {figure(overall.score)} on all rows" * (own is not overall)
        sample = f", in a sample of {overall.rows:,} of the {slices.of_rows:,}" * (overall.rows < slices.of_rows)
        return [
            f"{own.column} {own.condition}: {found.metric} {figure(own.score)}{against}.".strip(),
            f"Levels and ranges of {slices.fewest_rows:,} rows or more{sample}. "
            + ("Among so many, an unclear one may be chance." if slices.worst else "None is worse than the whole."),
        ]

    def _error(self, own: Slice) -> str:
        return figure(own.error) if self.regression else f"{own.error:.1%}"


def _aligned(figures: list[str], header: str) -> list[str]:
    width = widest(figures, len(header), 20)
    return [text.rjust(width) for text in figures]


def _left(width: int, *columns: Cells) -> int:
    """The room for a last column beside these. A cell is padded on both sides."""
    return max(0, width - 2 - sum(widest(column, 1, width) + 2 for column in columns))
