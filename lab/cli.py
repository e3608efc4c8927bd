"""The `lab` command."""

import contextlib
import errno
import gc
import json
import os
import sys
import time
import traceback
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine import protocol
from engine.client import Client
from engine.errors import InputError, LabError
from engine.files import output_path, users_file, write_together
from engine.folders import damage_notice, home_folder, unexpected
from engine.printable import printable
from engine.protocol.comparing import CorrectScore
from engine.protocol.exports import companions, model_path
from engine.protocol.history import ListRuns
from engine.protocol.runs import RevealHoldout
from engine.protocol.search import SECONDS, Search, StopSearch, locks
from engine.protocol.sweeps import Sweep, variants_of
from engine.recipe import Recipe, assignments
from engine.source import Source
from lab.arguments import parse_arguments
from lab.progress import ProgressLine
from screens import listings

if TYPE_CHECKING:
    from engine.export.new_rows import NewRows


def main(words: Sequence[str] | None = None) -> int:
    gc.set_threshold(100_000)  # at the usual 700, collecting takes a tenth of the time to the first frame
    try:
        _obey(parse_arguments(sys.argv[1:] if words is None else words))
    except LabError as error:
        _tell(f"lab: {error}")
        return error.exit_status
    except KeyboardInterrupt:
        _tell("lab: interrupted")
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0


def _obey(arguments: Namespace) -> None:
    try:
        with contextlib.ExitStack() as resources:
            recipe = Recipe().with_file(arguments.recipe) if arguments.recipe else Recipe()
            _COMMANDS[arguments.command](arguments, recipe.with_(assignments(arguments.set)), resources)
            sys.stdout.flush()
    except (LabError, BrokenPipeError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise LabError(f"A disk is full: {error}") from None
        raise unexpected(traceback.format_exc()) from None


def _terminal(arguments: Namespace, recipe: Recipe, resources: contextlib.ExitStack) -> None:
    source = Source.named(arguments.data, resources) if arguments.data else None
    client = _client(arguments, resources, warm=True)
    target = arguments.target or (source.usual_target if source else None)
    if not sys.stdout.isatty():
        if source and target:  # a mistake in the input is the more useful thing to hear of
            _ask(client, protocol.Describe(protocol.Experiment(source, target, recipe)))
        elif source:
            _ask(client, protocol.Inspect(source, recipe))
        raise InputError("The lab needs a terminal. Without one, use lab run or lab inspect.")
    if source:  # so that the engine imports and reads while the screen is being made
        client.send(protocol.Inspect(source, recipe), lambda event: None)
    from lab.app import LabApp, run_app
    from screens.bridge import Bridge
    from screens.looks import Looks

    looks = Looks.chosen(arguments.theme, arguments.ascii)
    run_app(LabApp(Bridge(client, resources, arguments.look_ahead), source, target, recipe, looks))


def _inspect(arguments: Namespace, recipe: Recipe, resources: contextlib.ExitStack) -> None:
    source = Source.named(arguments.data, resources)
    client = _client(arguments, resources, warm=False)
    _show(arguments, _ask(client, protocol.Inspect(source, recipe)).to_document(), listings.inspection)


def _run(arguments: Namespace, recipe: Recipe, resources: contextlib.ExitStack) -> None:
    source = Source.named(arguments.data, resources)
    experiment = protocol.Experiment(source, source.target(arguments.target), recipe)
    predictions = arguments.predictions and output_path(arguments.predictions, source.location, arguments.recipe or "")
    # A recipe file that lies beside the model, and is used unchanged, is left as it is.
    changed = arguments.recipe and Recipe().with_file(arguments.recipe) != recipe
    model = arguments.export and model_path(arguments.export, source.location, arguments.recipe if changed else "")
    if model and arguments.recipe:
        output_path(model, arguments.recipe)
    if model and predictions in (model, *companions(model).values()):
        raise InputError(f"--export and --predictions would both write {predictions}.")
    client = _client(arguments, resources, warm=False)
    report = _ask(client, protocol.Run(experiment))
    holdout = {"holdout": vars(_ask(client, RevealHoldout(experiment)))} if arguments.reveal_holdout else {}
    _show(arguments, report.to_document() | holdout, listings.scores)
    if predictions:
        write_together({predictions: _ask(client, protocol.Predictions(experiment, as_csv=True))})
    if model:
        _tell(*listings.export(_ask(client, protocol.Export(experiment, str(model)))))


def _compare(arguments: Namespace, recipe: Recipe, resources: contextlib.ExitStack) -> None:
    source, variants = Source.named(arguments.data, resources), variants_of(recipe, assignments(arguments.vary))
    experiment = protocol.Experiment(source, source.target(arguments.target), recipe)
    client = _client(arguments, resources, warm=False)
    comparison = _ask(client, Sweep(experiment, variants))
    correction = _ask(client, CorrectScore(replace(experiment, recipe=comparison.baseline.recipe)))
    _show(arguments, comparison.to_document() | vars(correction), listings.comparison)
    _tell(*filter(None, [damage_notice(home_folder())]))


def _search(arguments: Namespace, recipe: Recipe, resources: contextlib.ExitStack) -> None:
    started, source = time.time(), Source.named(arguments.data, resources)
    experiment = protocol.Experiment(source, source.target(arguments.target), recipe)
    request = Search(experiment, started, SECONDS.parse("--seconds", arguments.seconds), locks(arguments.lock))
    model = arguments.export and model_path(arguments.export, source.location, arguments.recipe or "")
    client = _client(arguments, resources, warm=True)
    found = _ask(client, request, StopSearch())
    _show(arguments, found.to_document(), listings.search)
    if model:
        best = replace(experiment, recipe=found.best.report.recipe)
        _tell(*listings.export(_ask(client, protocol.Export(best, str(model)))))


def _history(arguments: Namespace, recipe: Recipe, resources: contextlib.ExitStack) -> None:
    source = Source.named(arguments.data, resources)
    runs = _ask(_client(arguments, resources, warm=False), ListRuns(source, arguments.target))
    _show(arguments, {"runs": [run.to_document() for run in runs]}, listings.history)
    _tell(*filter(None, [damage_notice(home_folder())]))


def _new_rows(arguments: Namespace, recipe: Recipe, resources: contextlib.ExitStack) -> "NewRows":
    source = Source.named(arguments.data, resources)
    from engine.export.model_file import load_model
    from engine.export.new_rows import NewRows

    return NewRows(load_model(Path(arguments.model).expanduser()), source, recipe)


def _predict(arguments: Namespace, recipe: Recipe, resources: contextlib.ExitStack) -> None:
    rows = _new_rows(arguments, recipe, resources)
    from engine.export.predicting import predict

    to_file = arguments.output not in (None, "-")
    output = users_file(output_path(arguments.output, arguments.model, rows.source.location)) if to_file else None
    with output or contextlib.nullcontext(sys.stdout.buffer) as file, ProgressLine() as progress:
        findings = predict(rows, file, arguments.keep, arguments.proba, arguments.raw, progress.show)
    _tell(*(finding.message for finding in findings))


def _score(arguments: Namespace, recipe: Recipe, resources: contextlib.ExitStack) -> None:
    labels = Source.named(arguments.labels, resources) if arguments.labels else None
    rows = _new_rows(arguments, recipe, resources)
    from engine.export.scoring import score

    _show(arguments, score(rows, labels), listings.scores)


def _client(arguments: Namespace, resources: contextlib.ExitStack, warm: bool) -> Client:
    return resources.enter_context(Client(arguments.jobs, warm, getattr(arguments, "scheduler", None)))


def _ask(client: Client, request: protocol.Request, on_interrupt: protocol.Request | None = None) -> Any:
    with ProgressLine() as progress:
        return client.call(request, progress.show, on_interrupt)


def _show(arguments: Namespace, document: Any, listing: Callable[[Any], Iterable[str]]) -> None:
    text = json.dumps(document, allow_nan=False) if arguments.json else "\n".join(map(printable, listing(document)))
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), flush=True)


def _tell(*messages: str) -> None:
    for message in messages:
        print(printable(message), file=sys.stderr)


_COMMANDS = {
    "terminal": _terminal,
    "inspect": _inspect,
    "run": _run,
    "compare": _compare,
    "search": _search,
    "history": _history,
    "predict": _predict,
    "score": _score,
}
