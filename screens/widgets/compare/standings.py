"""The runs in order, apart from how they are drawn."""

from dataclasses import dataclass

from engine.catalog.scoring import is_loss
from engine.protocol.history import RunRecord
from engine.verdicts import Verdict
from screens.session import Session

RUN, TIME, SIZE = "run", "time", "size"


@dataclass
class Standings:
    session: Session
    order: str = ""  # a metric, RUN, TIME or SIZE; by default the first metric
    backwards: bool = False

    @property
    def metrics(self) -> list[str]:
        """First that of the run being edited, or else of the latest."""
        runs = self.session.outdated + self.session.runs
        first = [run.metric for run in (self.session.run_of(self.session.recipe), *runs[-1:]) if run][:1]
        return list(dict.fromkeys([*first, *(name for run in runs for name in run.fold_metrics)]))

    @property
    def sorted_by(self) -> str:
        return self.order or next(iter(self.metrics), RUN)

    @property
    def metric(self) -> str:
        """The one that verdicts and plots go by."""
        return self.sorted_by if self.sorted_by in self.metrics else next(iter(self.metrics), "")

    @property
    def rising(self) -> bool:
        by = self.sorted_by
        return (by in (TIME, SIZE) or (by != RUN and is_loss(by))) != self.backwards

    def step(self, by: int) -> None:
        orders = [RUN, *self.metrics, TIME, SIZE]
        self.order, self.backwards = orders[(orders.index(self.sorted_by) + by) % len(orders)], False

    def ranked(self) -> list[RunRecord]:
        """Runs from before the file changed come last, since their scores are of other data."""
        by, sign = self.sorted_by, 1 if self.rising else -1

        def place(run: RunRecord) -> tuple[bool, bool, float]:
            costs = {RUN: run.number, TIME: run.fit_seconds, SIZE: run.model_bytes}
            value = costs[by] if by in costs else run.mean(by)
            return not run.current, value is None, sign * (value or 0)

        return sorted(self.session.runs + self.session.outdated, key=place)

    def verdict(self, run: RunRecord, metric: str) -> Verdict | None:
        return self.session.verdict(run, metric) if run.current else None

    def as_rows(self) -> list[dict[str, object]]:
        """In full, for a file."""
        rows, metrics, metric = [], self.metrics, self.metric
        for run in self.ranked():
            verdict = self.verdict(run, metric) or Verdict("", paired=False)
            low, high = verdict.interval or (None, None)
            rows.append(
                {
                    "run": run.number,
                    **{name: getattr(run, name) for name in ("name", "starred", "current", "change", "rows")},
                    **{name: run.mean(name) for name in metrics},
                    "judged_by": metric,
                    **{name: getattr(verdict, name) for name in ("verdict", "paired", "difference")},
                    "interval_low": low,
                    "interval_high": high,
                    "fit_seconds": run.fit_seconds,
                    "model_bytes": run.model_bytes,
                    "recipe": str(run.recipe),
                }
            )
        return rows
