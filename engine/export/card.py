"""The model card: one page of Markdown on what an export is, and how far to trust it."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.errors import counted, listing
from engine.printable import printable
from engine.protocol import Experiment, Report
from engine.protocol.exports import Check, companions

_MOST_CLASSES, _MOST_NAMES, _MOST_FINDINGS = 12, 60, 12


@dataclass(frozen=True)
class Card:
    path: Path
    experiment: Experiment
    report: Report
    pipeline: Any
    fingerprint: str
    table_rows: int
    fitted_rows: int
    holdout: dict[str, Any] | None  # the last look at it with this recipe
    looks: int  # with any recipe
    runs: int  # in the history, on this table and target
    check: Check

    @property
    def forms(self) -> dict[str, dict[str, Any]]:
        return getattr(self.pipeline["parse"], "forms_", {})

    @property
    def command(self) -> str:
        """Gives the run again, with the recipe's file beside it."""
        source = self.experiment.source
        data = source.name if source.is_lasting or not source.is_file else "DATA"
        recipe = companions(self.path)["recipe"].name
        return printable(shlex.join(["lab", "run", data, "--target", self.experiment.target, "--recipe", recipe]))

    @property
    def usage(self) -> list[str]:
        if not self.forms:
            rows = [
                "from sklearn.datasets import load_svmlight_file",
                f"rows, _ = load_svmlight_file('new.svm', zero_based={not self.pipeline['parse'].first_index})",
            ]
        else:
            rows = ["import pandas", f"rows = pandas.read_csv('new.csv'{self._reading()})"]
        return ["import joblib", *rows, f"joblib.load({self.path.name!r}).predict(rows)"]

    def _reading(self) -> str:
        read = self.pipeline.model_lab_["read"]
        options = [f"sep={read['separator']!r}"] if read.get("separator", ",") != "," else []
        options += ["header=None"] if read.get("header") == "none" else []
        # pandas would make gaps of NA and None, and read 1.234 by its own convention.
        lossy = any(form.get("lossy") or form.get("decimal") == "," for form in self.forms.values())
        return "".join(f", {option}" for option in options + ["dtype=str", "keep_default_na=False"] * lossy)

    def text(self) -> str:
        sections = (self._about(), self._scores(), self._matrix(), self._columns(), self._findings(), self._use())
        return "\n\n".join(text for section in sections if (text := "\n".join(section))) + "\n"

    def _about(self) -> Iterator[str]:
        report, facts = self.report, self.report.facts
        positive = f"; the positive class is {_code(report.positive)}" if report.positive is not None else ""
        yield f"# {_code(self.path.name)}\n"
        yield f"Predicts {_code(self.experiment.target)} ({facts.task}{positive}).\n"
        yield (
            f"- **Data:** {_code(self.experiment.source.name)}, {self.table_rows:,} "
            f"rows, fingerprint `{self.fingerprint}`."
        )
        among = f", the {report.holdout_rows:,} of the holdout among them" if report.holdout_rows else ""
        filters = "".join(
            f"; only where {_code(report.recipe[key])}" for key in ("rows", "train_rows") if report.recipe[key]
        )
        yield f"- **Fitted on:** {self.fitted_rows:,} rows{among}{filters}."
        yield f"- **Recipe:** {_code(report.recipe, 600)}"

    def _scores(self) -> Iterator[str]:
        report, held = self.report, self.holdout["metrics"] if self.holdout else {}
        yield "## Scores\n"
        yield (
            f"| Metric | Cross-validated ({len(report.fold_scores)} folds, "
            f"{report.facts.rows:,} rows) | Holdout |\n|---|---|---|"
        )
        for name, value in report.metrics.items():
            label = f"**{name}**" if name == report.metric else name
            yield f"| {label} | {_figure(value)} | {_figure(held.get(name)) if held else '–'} |"
        yield f"\nAlways guessing scores {_figure(report.guess)} in {report.metric}. {self._seal()}"
        if self.runs > 1:
            yield f"This is one of {self.runs:,} runs on this table; the best of many flatters a little."

    def _seal(self) -> str:
        if not self.report.holdout_rows:
            return "No rows were held out."
        seen = " Earlier runs had used its rows, so it may flatter." if self.holdout and self.holdout["seen"] else ""
        state = "was scored before the final fit" if self.holdout else "was not revealed for this recipe"
        return f"The holdout {state}; it has had {counted(self.looks, 'look')} in all.{seen}"

    def _matrix(self) -> Iterator[str]:
        classes = self.report.classes
        if 0 < len(classes) <= _MOST_CLASSES:
            yield "## Confusion matrix\n"
            yield _row(["true ↓ predicted →", *map(_code, classes)]) + "\n" + "|---" * (len(classes) + 1) + "|"
            yield from (
                _row([_code(label), *map(str, counts)])
                for label, counts in zip(classes, self.report.confusion, strict=True)
            )
        elif classes:
            yield (
                f"## Confusion matrix\n\nWith {len(classes)} classes it is in the model: "
                "`model.model_lab_['run']['confusion']`."
            )

    def _columns(self) -> Iterator[str]:
        yield "## Expected columns\n"
        if not self.forms:
            yield f"A sparse matrix of {self.pipeline['parse'].width:,} columns."
        for kind in dict.fromkeys(form["kind"] for form in self.forms.values()):
            names = (_code(name) for name, form in self.forms.items() if form["kind"] == kind)
            yield f"- **{kind}:** {listing(names, _MOST_NAMES)}"

    def _findings(self) -> Iterator[str]:
        if findings := self.report.warnings:
            yield "## Findings\n"
            yield from (
                "- " + re.sub(r"([\\`*_\[\]<>&|])", r"\\\1", printable(found.message))
                for found in findings[:_MOST_FINDINGS]
            )
        if len(findings) > _MOST_FINDINGS:
            yield f"- and {len(findings) - _MOST_FINDINGS} more"

    def _use(self) -> Iterator[str]:
        yield "## Use\n\nLoading a joblib file runs its code: open only files that you trust.\n"
        yield f"    # pip install -r {printable(shlex.quote(companions(self.path)['requirements'].name))}"
        yield from (f"    {line}" for line in self.usage)
        yield (
            "\nA process without the lab loaded this file and reproduced "
            f"the lab's predictions on {self.check.rows:,} rows."
        )
        yield f"To reproduce the scores:\n\n    {self.command}"


def _figure(value: float | None) -> str:
    return "n/a" if value is None else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4f}"


def _code(value: object, most: int = 120) -> str:
    """Users' text, in a span that nothing inside it can end."""
    text = printable(value)[:most]
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
