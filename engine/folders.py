"""Where the lab keeps its history, cache and logs."""

import os
import time
from pathlib import Path
from typing import IO

import platformdirs

from engine.errors import InputError, LabError, file_error

_NAME = "model-lab"
_LOG_BYTES = 1_000_000


def home_folder() -> Path:
    """Holds the history and the logs."""
    return _private(os.environ.get("LAB_HOME") or platformdirs.user_data_dir(_NAME))


def open_log(name: str) -> IO[bytes]:
    path = home_folder() / f"{name}.log"
    try:
        return path.open("wb" if path.exists() and path.stat().st_size > _LOG_BYTES else "ab")
    except OSError as error:
        raise file_error("write to the lab's folder (LAB_HOME moves it)", path.parent, error) from None


def unexpected(details: str) -> LabError:
    """Puts the details into a log, and names that."""
    with open_log("lab") as log:
        log.write(f"{time.ctime()}\n{details}\n".encode(errors="backslashreplace"))
    return LabError(f"The lab met an unexpected error. Finished runs are kept, and the details are in {log.name}")


def damage_notice(home: Path) -> str:
    """For as long as a damaged history lies there."""
    if not (aside := max(home.glob("history-damaged-*.sqlite"), default=None)):
        return ""
    return (
        "The history was damaged, and a new one has begun: earlier runs and looks at holdouts are not counted. "
        f"Move {aside} away to end this note."
    )


def cache_folder() -> Path:
    # Always a folder of our own, since whatever is in it may be evicted.
    if chosen := os.environ.get("LAB_CACHE"):
        return _private(Path(chosen) / f"{_NAME}-{os.getuid()}")
    return _private(home_folder() / "cache" if os.environ.get("LAB_HOME") else platformdirs.user_cache_dir(_NAME))


def cache_cap() -> int:
    if not (megabytes := os.environ.get("LAB_CACHE_MB") or "2000").isdecimal() or not int(megabytes):
        raise InputError(f"LAB_CACHE_MB must be a whole number of at least 1, not {megabytes!r}.")
    return int(megabytes) * 10**6


def _private(folder: str | Path) -> Path:
    path = Path(folder).expanduser().absolute()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise file_error("create the lab's folder (LAB_HOME moves it)", path, error) from None
    return path
