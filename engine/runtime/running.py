"""A recipe's report, for someone who is waiting for it."""

import contextlib
import time
from dataclasses import replace

from engine.errors import LabError
from engine.protocol import Experiment, Progress, Report, Tell
from engine.runtime.members import Members
from engine.runtime.reports import report
from engine.runtime.validation import validated
from engine.runtime.workspace import Workspace

_SAMPLED_ROWS = 15_000
_FEWEST_ROWS, _FEWEST_SECONDS = 4 * _SAMPLED_ROWS, 5  # of a run that is worth a first estimate


async def reported(workspace: Workspace, experiment: Experiment, tell: Tell | None, by_size: bool) -> Report:
    started, estimate = time.perf_counter(), None
    members = await Members.of(workspace, experiment, by_size)
    if tell and members.problem.facts.rows >= _FEWEST_ROWS and (seconds := members.seconds()) >= _FEWEST_SECONDS:
        tell(Progress("making a first estimate", seconds_left=seconds))
        with contextlib.suppress(LabError):  # the run itself will say why, unless the sample was the cause
            estimate = await _estimate(members, experiment, started)

    def with_estimate(progress: Progress) -> None:
        if tell:
            tell(replace(progress, partial=progress.partial or estimate))

    return report(await validated(members, experiment.recipe, started, tell and with_estimate))


async def _estimate(members: Members, experiment: Experiment, started: float) -> Report:
    """From some of the run's own rows, so the holdout stays sealed. It is never judged or recorded."""
    workspace, sample = members.workspace, members.problem.sampled(_SAMPLED_ROWS)
    planned = await workspace.aside(workspace.resolved, experiment.recipe, sample)
    found = report(await validated(Members(workspace, sample, *planned), experiment.recipe, started))
    return replace(found, estimate=True, folds_done=0, warnings=[], record=replace(found.record, complete=False))
