"""The command line's grammar."""

import argparse
import os
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

from engine import catalog
from engine.catalog.samples import SAMPLES
from engine.catalog.values import as_text

_DATA = f"a file, - for standard input, openml:NAME_OR_ID or sample:NAME ({', '.join(SAMPLES)})"

COMMANDS = {
    "inspect": "show how a file is read, and each column's kind",
    "run": "cross-validate one recipe, and export it",
    "compare": "run several values of an option, each against the first",
    "search": "find a strong recipe within a time budget",
    "history": "list a table's runs",
    "predict": "write a model's predictions for new rows as CSV",
    "score": "measure a model on a labelled file",
}

_EXAMPLES = {
    None: (
        "lab sample:penguins",
        "lab train.csv --target Survived",
        "lab run train.csv --target Survived --export model.joblib",
        "lab predict model.joblib test.csv -o predictions.csv",
        'eval "$(lab --completion bash)"',
    ),
    "inspect": ("lab inspect train.csv", "lab inspect train.csv --set kinds.Pclass=category --json"),
    "run": (
        "lab run train.csv --target Survived --set models=lightgbm,catboost",
        "lab run train.csv --target Survived --set reducer=pca --export model.joblib",
    ),
    "compare": (
        "lab compare train.csv --target Survived --vary impute=median,mean",
        "lab compare train.csv --target Survived --vary models=linear,linear+tree",
    ),
    "search": ("lab search train.csv --target Survived --seconds 30 --export model.joblib",),
    "history": ("lab history train.csv",),
    "predict": ("lab predict model.joblib test.csv --keep PassengerId -o submission.csv",),
    "score": ("lab score model.joblib labelled.csv",),
}
_THEMES = ("dark", "light", "terminal")


class _Print(argparse.Action):
    """Prints what `const` makes of the option's value, and ends."""

    def __call__(self, parser: argparse.ArgumentParser, namespace: Any, value: Any, option: Any = None) -> None:
        print(self.const(value))
        parser.exit()


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    if "_ARGCOMPLETE" in os.environ:
        resolve_name("lab.completion:complete")()
    command = words[0] if words and words[0] in COMMANDS else None
    parser = parser_for(command)
    arguments = parser.parse_args(words[1:] if command else words)
    arguments.command = command or "terminal"
    return arguments


def parser_for(command: str | None, first: Sequence[str] = ()) -> argparse.ArgumentParser:
    """`first` names words that come before the command's own."""
    examples = "\n  ".join(("examples:", *_EXAMPLES[command]))
    commands = "\n".join(f"  lab {name:<9} {purpose}" for name, purpose in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"lab {command}" if command else "lab",
        description=COMMANDS[command]
        if command
        else f"Explore a table with machine learning.\n\ncommands:\n{commands}",
        epilog=f"{_keys()}\n\n{examples}" if command in ("run", "compare") else examples,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    for name in first:
        add(name)
    if command in ("predict", "score"):
        add("model", metavar="MODEL", help="a file that the lab exported; opening one runs its code")
    optional: dict[str, Any] = {} if command else {"nargs": "?"}
    add("data", metavar="DATA", help=_DATA, **optional)
    if command not in ("predict", "score"):
        add("--target", metavar="COL", help="the column to predict")
    add("--recipe", metavar="FILE.toml", help="settings from a file")
    add("--set", metavar="KEY=VALUE", action="append", default=[], help="a setting, which wins over the file")
    add("--jobs", metavar="N", type=_at_least_one, help="cores to use (default: those available, at most 8)")
    if command in (None, "run", "compare", "search"):
        add("--scheduler", metavar="ADDRESS", help="fit on the Dask cluster at this address")
    if command not in (None, "predict"):
        add("--json", action="store_true", help="print one JSON document")
    match command:
        case None:
            add("--no-look-ahead", dest="look_ahead", action="store_false", help="fit nothing before it is chosen")
            add(
                "--theme",
                type=_theme,
                choices=_THEMES,
                default=os.environ.get("LAB_THEME") or None,
                help="default: $LAB_THEME, or dark",
            )
            add(
                "--ascii",
                action="store_true",
                default=bool(os.environ.get("LAB_ASCII")),
                help="draw with ASCII only, as $LAB_ASCII does",
            )
            add(
                "--completion",
                choices=("bash", "zsh", "fish"),
                action=_Print,
                const=lambda shell: resolve_name("lab.completion:script")(shell),
                help="print a script that completes commands; see the examples",
            )
            add(
                "--version",
                nargs=0,
                action=_Print,
                const=lambda _: f"lab {resolve_name('importlib.metadata:version')('model-lab')}",
                help="print the version",
            )
        case "run":
            add("--export", metavar="FILE", help="fit on all rows, and save with joblib")
            add("--predictions", metavar="FILE", help="save the out-of-fold predictions as CSV")
            add(
                "--reveal-holdout",
                action="store_true",
                help="also score the rows that were set aside; looks are counted",
            )
        case "search":
            add(
                "--seconds",
                metavar="N",
                default=30,
                help="the budget (default: 30); Ctrl+C stops sooner, with the best so far",
            )
            add("--lock", metavar="KEY", action="append", default=[], help="an option that the search must leave alone")
            add("--export", metavar="FILE", help="fit the best on all rows, and save it with joblib")
        case "compare":
            add(
                "--vary",
                metavar="KEY=A,B,A+B",
                action="append",
                required=True,
                help="+ makes a list, LOW..HIGH a range; twice gives a grid",
            )
        case "predict":
            add("-o", "--output", metavar="FILE", help="default: standard output")
            add("--proba", action="store_true", help="add each class's probability")
            add(
                "--keep", metavar="COL", action="append", default=[], help="copy a column, such as an id, to the output"
            )
            add("--raw", action="store_true", help="write text as it is, even if a spreadsheet would run it")
        case "score":
            add("--labels", metavar="FILE", help="the true labels, if DATA lacks them")
    return parser


def _theme(name: str) -> str:
    """argparse does not check a default, and this one comes from the environment."""
    if name not in _THEMES:
        raise argparse.ArgumentTypeError(f"must be one of {', '.join(_THEMES)}, not {name!r}")
    return name


def _at_least_one(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least 1, not {text!r}")
    return int(text)


def _keys() -> str:
    lines = [
        f"  {option.key.replace('*', 'COL'):<19} {', '.join(map(as_text, option.choices)) or option.help}"
        for option in (*catalog.OPTIONS, *catalog.PER_COLUMN)
    ]
    return "\n".join(["keys for --set:", *lines])
