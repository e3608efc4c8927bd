"""Shell completion. The shell runs `lab` itself at each Tab, so options and their values follow the catalog."""

import argparse
import os
from typing import Any

import argcomplete
from argcomplete.completers import FilesCompleter

from engine import catalog
from engine.catalog.samples import SAMPLES
from engine.catalog.values import as_text
from lab.arguments import COMMANDS, parser_for


def script(shell: str) -> str:
    return argcomplete.shellcode(["lab"], use_defaults=False, shell=shell)


def complete() -> None:
    """Answers the shell, and ends the process."""
    words = os.environ["COMP_LINE"][: int(os.environ["COMP_POINT"])].split(" ")
    command = words[1] if len(words) > 2 and words[1] in COMMANDS else None
    parser = parser_for(command, first=("command",) if command else ())
    completer: Any = _values
    argcomplete.autocomplete(parser, always_complete_options=False, default_completer=completer, append_space=False)


def _values(prefix: str, action: argparse.Action, parser: argparse.ArgumentParser, **context: Any) -> list[str]:
    if action.dest in ("set", "vary", "lock"):
        key, equals, typed = prefix.partition("=")
        if not equals:
            return [name + "=" * (action.dest != "lock") for name in catalog.SETTINGS]
        earlier = prefix.removesuffix(typed.rpartition(",")[2])
        return [earlier + as_text(value) for value in catalog.SETTINGS[key].choices] if key in catalog.SETTINGS else []
    words = [f"sample:{name}" for name in SAMPLES] if action.dest == "data" else []
    words += list(COMMANDS) if action.dest == "data" and parser.prog == "lab" else []
    return (
        words + FilesCompleter()(prefix)
        if action.dest not in ("target", "keep", "jobs", "seconds", "scheduler")
        else []
    )
