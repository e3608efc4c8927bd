"""Results by key, one file each. Anything here may vanish at any time, and is then computed again."""

import contextlib
import os
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.errors import LabError
from engine.files import replacing

DEFAULT_CAP = 2 * 2**30


@dataclass(frozen=True)
class Cache:
    folder: Path
    cap: int = DEFAULT_CAP

    def get(self, key: str) -> Any:
        """None for an entry that is absent or damaged."""
        try:
            with self._path(key).open("rb") as file:
                os.utime(file.fileno())  # eviction goes by last use
                return pickle.load(file)
        except FileNotFoundError:
            return None
        except Exception:  # a damaged pickle can raise anything
            with contextlib.suppress(OSError):
                self._path(key).unlink()
            return None

    def offer(self, key: str, value: Any) -> None:
        """Keeps a value if the disk allows."""
        with contextlib.suppress(LabError):
            self.put(key, value)

    def ensure(self, key: str, value: Any) -> None:
        try:
            os.utime(self._path(key))
        except OSError:
            self.put(key, value)

    def put(self, key: str, value: Any) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self._path(key)) as file:
                pickle.dump(value, file, protocol=5)
        except OSError as error:
            raise LabError(
                f"The cache {self.folder} cannot be written ({error.strerror}). LAB_CACHE moves it."
            ) from None

    def trim(self) -> None:
        """Removes the entries that were used longest ago, until the rest fit under the cap."""
        with contextlib.suppress(OSError):  # another lab may be trimming too
            entries = [
                (entry.stat(), entry.path)
                for entry in os.scandir(self.folder)
                if entry.name.endswith((".pickle", ".partial"))
            ]
            size = 0
            for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
                size += status.st_size
                if size > self.cap:
                    Path(path).unlink()

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.pickle"
