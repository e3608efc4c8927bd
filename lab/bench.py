"""The Python interface."""

import contextlib
import os
import pickle
import tempfile
import time
import weakref
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Self

from engine import protocol
from engine.client import Client
from engine.errors import InputError
from engine.files import output_path
from engine.protocol import Experiment, Report
from engine.protocol.comparing import Correction, CorrectScore
from engine.protocol.exports import model_path
from engine.protocol.history import ListRuns
from engine.protocol.runs import Holdout, RevealHoldout
from engine.protocol.search import SECONDS, Search, StopSearch, locks
from engine.protocol.sweeps import Sweep, variants_of
from engine.recipe import Recipe
from engine.source import Source
from engine.verdicts import judge
from lab.progress import ProgressLine

if TYPE_CHECKING:
    import pandas as pd

RecipeLike = str | os.PathLike[str] | Mapping[str, Any] | None


class Run:
    """One cross-validated recipe. Its attributes are the fields of `lab run --json`."""

    def __init__(self, bench: "Bench", experiment: Experiment, report: Report, **more: Any) -> None:
        self._bench, self._experiment = bench, experiment
        self._record, self._document = report.record, report.to_document() | more

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._document:
            raise AttributeError(f"A run has no attribute {name!r}.")
        return self._document[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._document]

    def __repr__(self) -> str:
        return f"<Run {self.metric}={self.score}>"

    def save_recipe(self, path: str | os.PathLike[str]) -> None:
        """As TOML, for `--recipe`."""
        self._experiment.recipe.save(output_path(Path(path), self._experiment.source.location))

    def predictions(self) -> "pd.DataFrame":
        """Out-of-fold predictions in the table's order and on its index, for the rows that were cross-validated."""
        frame = self._bench._ask(protocol.Predictions(self._experiment))
        return frame if self._bench._index is None else frame.set_axis(self._bench._index[frame.index])


class Bench:
    """A table, a target and an engine. Close it, or use it in a `with` block."""

    def __init__(
        self,
        data: Any,
        target: Any,
        recipe: RecipeLike,
        jobs: int | None,
        scheduler: str | None,
        settings: dict[str, Any],
    ) -> None:
        self._recipe = _recipe(recipe, Recipe()).with_(settings)
        if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
            raise InputError(f"jobs must be a whole number of at least 1, not {jobs!r}.")
        with contextlib.ExitStack() as resources:
            self._client = resources.enter_context(Client(jobs, scheduler=scheduler))
            is_path = isinstance(data, str | os.PathLike)
            self._source = Source.named(data, resources) if is_path else _frame_source(data, resources)
            self._index = None if is_path else data.index
            self._target = self._source.target(None if target is None else str(target))
            self._ask(protocol.Describe(Experiment(self._source, self._target, self._recipe)))
            self.close = weakref.finalize(self, resources.pop_all().close)

    def run(self, recipe: RecipeLike = None, **settings: Any) -> Run:
        """Cross-validates a recipe: the keys of `--set`, on top of those given to `open`."""
        experiment = Experiment(self._source, self._target, _recipe(recipe, self._recipe).with_(settings))
        return Run(self, experiment, self._ask(protocol.Run(experiment)))

    def compare(self, baseline: Run | None = None, *runs: Run, **varied: Any) -> Any:
        """`compare(base, run)` gives a `Verdict`, and with more runs a list of them, one for each.

        `compare(impute=["median", "mean"])` runs each value, on top of a run's recipe if one is given, and returns
        the rows of `lab compare --json` as objects. Two keys give a grid.
        """
        if varied and not runs:
            experiment = baseline._experiment if baseline else Experiment(self._source, self._target, self._recipe)
            comparison = self._ask(Sweep(experiment, variants_of(experiment.recipe, varied)))
            return [SimpleNamespace(**row) for row in comparison.to_document()["runs"]]
        if baseline is None or not runs or varied:
            raise InputError("compare takes a baseline and other runs, or values such as impute=['median', 'mean'].")
        verdicts = [judge(run._record, baseline._record, comparisons=len(runs)) for run in runs]
        return verdicts if len(runs) > 1 else verdicts[0]

    def corrected(self, run: Run | None = None) -> Correction:
        """What to expect of the best of the history's runs, among those on a run's folds or on those of `open`."""
        return self._ask(CorrectScore(run._experiment if run else Experiment(self._source, self._target, self._recipe)))

    def search(self, seconds: float = 30, lock: Any = (), recipe: RecipeLike = None, **settings: Any) -> Run:
        """The best recipe found in that time, with the fields of `lab search --json`; `simplest` is a run too.

        `lock` names options that must stay as they are. Ctrl+C stops sooner, with the best so far.
        """
        experiment = Experiment(self._source, self._target, _recipe(recipe, self._recipe).with_(settings))
        found = self._ask(Search(experiment, time.time(), SECONDS.parse("seconds", seconds), locks(lock)), StopSearch())
        best, simplest = found.best.report, found.simplest.report
        simple = Run(
            self, replace(experiment, recipe=simplest.recipe), simplest, predict_seconds=found.simplest.predict_seconds
        )
        more = {
            name: value
            for name, value in found.to_document().items()
            if name == "seconds" or name not in best.to_document()
        }
        return Run(self, replace(experiment, recipe=best.recipe), best, **more | {"simplest": simple})

    def reveal_holdout(self, run: Run) -> Holdout:
        """Scores a run's recipe on the rows that were set aside. Every look is counted."""
        return self._ask(RevealHoldout(run._experiment))

    def history(self) -> list[dict[str, Any]]:
        """The rows of `lab history --json`, for this target."""
        return [run.to_document() for run in self._ask(ListRuns(self._source, self._target))]

    def export(self, run: Run, path: str | os.PathLike[str]) -> Path:
        """Fits a run's recipe on all rows, and saves it with joblib."""
        destination = model_path(Path(path), run._experiment.source.location)
        self._ask(protocol.Export(run._experiment, str(destination)))
        return destination

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _ask(self, request: protocol.Request, on_interrupt: protocol.Request | None = None) -> Any:
        with ProgressLine() as progress:
            return self._client.call(request, progress.show, on_interrupt)


def open(
    data: Any,
    target: Any = None,
    *,
    recipe: RecipeLike = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Bench:
    """`data` is a path, `sample:NAME`, `openml:NAME` or a DataFrame; `recipe` is a TOML file or a dict.

    With `scheduler`, the address of a Dask cluster, the fitting is done there.
    """
    return Bench(data, target, recipe, jobs, scheduler, settings)


def _recipe(given: RecipeLike, base: Recipe) -> Recipe:
    if given is None:
        return base
    return base.with_document(given) if isinstance(given, Mapping) else base.with_file(Path(given))


def _frame_source(frame: Any, resources: contextlib.ExitStack) -> Source:
    if not hasattr(frame, "reset_index") or not hasattr(frame, "columns"):
        raise InputError(f"The table must be a path or a pandas DataFrame, not a {type(frame).__name__}.")
    copy = resources.enter_context(tempfile.NamedTemporaryFile(prefix="model-lab-"))  # noqa: SIM115 - the stack closes it
    pickle.dump(frame.reset_index(drop=True), copy, protocol=5)
    copy.flush()
    return Source.of_file(Path(copy.name), "frame", "the DataFrame")
