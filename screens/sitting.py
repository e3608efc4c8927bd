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

    @property
    def goes_on(self) -> bool:
        """In another lab."""
        import psutil  # the first frame seldom needs it

        try:
            return self.process != os.getpid() and psutil.Process(self.process).status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False


def remember(session: Session, *activity: Any) -> None:
    if data := _data(session.source):
        sitting = Sitting(data, session.target, session.opened_with.to_document(), list(activity), os.getpid())
        with contextlib.suppress(OSError):  # the history will say what is wrong
            _folder().mkdir(exist_ok=True)
            with replacing(_folder() / f"{os.getpid()}.json") as file:
                file.write(json.dumps(asdict(sitting)).encode())


def forget() -> None:
    """Also those of labs that have ended: whoever quits has finished with them."""
    for path, sitting in _all().items():
        if not sitting.goes_on:
            with contextlib.suppress(OSError):
                path.unlink()


def take_over(source: Source | None, target: str | None, recipe: Recipe) -> Sitting | None:
    """The latest sitting that was cut off, unless the command line asks for something else.

    A lab may live on behind a dead connection, or in another pane. Only naming its table takes that one over.
    """
    for path, sitting in _all().items():
        there = sitting.data.startswith(("sample:", "openml:")) or Path(sitting.data).is_file()
        meant = _data(source) == sitting.data if source else not sitting.goes_on
        if there and meant and target in (None, sitting.target) and recipe in (Recipe(), sitting.recipe):
            with contextlib.suppress(OSError):
                if not sitting.goes_on:
                    path.unlink()
            return sitting
    return None


def _all() -> dict[Path, Sitting]:
    """The latest first."""
    found = {}
    for path in _folder().glob("*.json"):
        with contextlib.suppress(OSError, ValueError, TypeError, LabError):
            if (sitting := Sitting(**json.loads(path.read_bytes()))).version == _VERSION and sitting.recipe:
                found[path.stat().st_mtime, path] = sitting
    return {path: found[changed, path] for changed, path in sorted(found, reverse=True)}


def _data(source: Source) -> str | None:
    """As it would be typed. What came through a pipe cannot come again."""
    return source.location if source.is_lasting else None if source.is_file else source.name


def _folder() -> Path:
    return home_folder() / "sittings"
