"""What is open now, so that a lab that was cut off can go on. Quitting forgets it; the history keeps the rest."""

import contextlib
import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from engine.errors import LabError
from engine.files import replacing
from engine.folders import home_folder
from engine.recipe import Recipe
from engine.source import Source
from screens.session import Session

_VERSION = 1


@dataclass(frozen=True)
class Sitting:
    data: str
    target: str
    opened_with: dict[str, Any]  # a recipe
    activity: list[Any]  # the screen of a sweep or search that is going on, and its arguments
    process: int
    version: int = _VERSION

    @property
    def recipe(self) -> Recipe:
        return Recipe().with_document(self.opened_with)


def remember(session: Session, *activity: Any) -> None:
    if data := _data(session.source):
        sitting = Sitting(data, session.target, session.opened_with.to_document(), list(activity), os.getpid())
        with contextlib.suppress(OSError), replacing(_path()) as file:  # the history will say what is wrong
            file.write(json.dumps(asdict(sitting)).encode())


def forget() -> None:
    """Another lab may have been opened since."""
    if (sitting := _read()) and sitting.process == os.getpid():
        with contextlib.suppress(OSError):
            _path().unlink()


def interrupted(source: Source | None, target: str | None, recipe: Recipe) -> Sitting | None:
    """The sitting that was cut off, unless the command line asks for something else."""
    if not (sitting := _read()):
        return None
    there = sitting.data.startswith(("sample:", "openml:")) or Path(sitting.data).is_file()
    same = (source is None or _data(source) == sitting.data) and target in (None, sitting.target)
    return sitting if there and same and recipe in (Recipe(), sitting.recipe) else None


def _read() -> Sitting | None:
    with contextlib.suppress(OSError, ValueError, TypeError, LabError):
        sitting = Sitting(**json.loads(_path().read_bytes()))
        return sitting if sitting.version == _VERSION and sitting.recipe else None
    return None


def _data(source: Source) -> str | None:
    """As it would be typed. What came through a pipe cannot come again."""
    return source.location if source.is_lasting else None if source.is_file else source.name


def _path() -> Path:
    return home_folder() / "sitting.json"
