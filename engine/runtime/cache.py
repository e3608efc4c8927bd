"""Results by key, one file each. Anything here may vanish at any time, and is then computed again."""

import contextlib
import mmap
import os
import pickle
import random
import struct
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeVar

import xxhash

from engine.errors import LabError
from engine.files import replacing

T = TypeVar("T")

# The arrays of a larger entry are mapped, so all processes share one copy. Each map holds a file open.
_MAPPED_BYTES = 2**22
_ALIGNMENT = 64
ROWS, _SECONDS_ON_THE_WAY = "rows-", 2  # how the keys of the workers' rows begin
# Shares of the cap. Writers draw lots to trim, since none of them knows what other processes have written.
_WRITTEN_BETWEEN_TRIMS, _ROOM_LEFT = 0.025, 0.25


@dataclass(frozen=True)
class Cache:
    folder: Path
    cap: int

    def get(self, key: str) -> Any:
        """None for an entry that is absent or damaged."""
        try:
            with self._path(key).open("rb") as file:
                os.utime(file.fileno())  # eviction goes by last use
                return _load(file)
        except FileNotFoundError:
            return None
        except Exception:  # a damaged pickle can raise anything
            with contextlib.suppress(OSError):
                self._path(key).unlink()
            return None

    def holds(self, key: str) -> bool:
        """Asking counts as a use."""
        try:
            os.utime(self._path(key))
        except OSError:
            return False
        return True

    def get_or_make(self, key: str, make: Callable[[], T]) -> T:
        if (value := self.get(key)) is None:
            self.offer(key, value := make())
        return value

    def offer(self, key: str, value: Any) -> None:
        """Keeps a value if the disk allows."""
        with contextlib.suppress(LabError):
            self.put(key, value)

    def put(self, key: str, value: Any) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self._path(key)) as file:
                _dump(value, file)
                if random.random() * _WRITTEN_BETWEEN_TRIMS * self.cap < file.tell():
                    self.trim(file.tell())
        except OSError as error:
            raise LabError(
                f"The cache {self.folder} cannot be written ({error.strerror}). LAB_CACHE moves it."
            ) from None

    def trim(self, size: int) -> None:
        """Removes the entries that were used longest ago, until the rest fit under the cap with one of this size."""
        entries = []
        with contextlib.suppress(OSError):
            for entry in os.scandir(self.folder):
                with contextlib.suppress(FileNotFoundError):  # another lab may be trimming too
                    if entry.name.endswith((".pickle", ".partial")):
                        entries.append((entry.stat(), entry.path))
            for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
                size += status.st_size
                if size > (1 - _ROOM_LEFT) * self.cap and not self._is_on_its_way(status, path):
                    Path(path).unlink(missing_ok=True)

    def _is_on_its_way(self, status: os.stat_result, path: str) -> bool:
        """Rows that a worker is about to map stay, even if they alone are over the cap."""
        return Path(path).name.startswith(ROWS) and time.time() - status.st_mtime < _SECONDS_ON_THE_WAY

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.pickle"


def _dump(value: Any, file: IO[bytes]) -> None:
    """The pickle and its arrays, each after its length; then a checksum, since a damaged array would still load."""
    arrays: list[pickle.PickleBuffer] = []
    parts = [memoryview(pickle.dumps(value, protocol=5, buffer_callback=arrays.append))]
    checksum = xxhash.xxh3_64()
    for part in (*parts, *(array.raw() for array in arrays)):
        for data in (struct.pack("<Q", len(part)).ljust(_ALIGNMENT), part, bytes(-len(part) % _ALIGNMENT)):
            checksum.update(data)
            file.write(data)
    file.write(checksum.digest())


def _load(file: IO[bytes]) -> Any:
    large = os.fstat(file.fileno()).st_size > _MAPPED_BYTES
    data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY) if large else bytearray(file.read()))
    if xxhash.xxh3_64_digest(data[:-8]) != data[-8:]:
        raise ValueError("the entry is damaged")
    parts, at = [], 0
    while at < len(data) - 8:
        (length,), at = struct.unpack_from("<Q", data, at), at + _ALIGNMENT
        parts.append(data[at : at + length])
        at += length + -length % _ALIGNMENT
    return pickle.loads(parts[0], buffers=parts[1:])
