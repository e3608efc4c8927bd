"""Where a table comes from."""

import contextlib
import os
import shutil
import stat
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from engine.catalog.samples import SAMPLES
from engine.errors import InputError, file_error, unknown


@dataclass(frozen=True)
class Source:
    scheme: str  # "file", "frame" (a DataFrame that the Python API has pickled), "sample" or "openml"
    location: str
    name: str
    stamp: tuple[int, int] = (0, 0)  # a file's size and time of change when it was chosen

    @classmethod
    def named(cls, data: str | Path, copies: contextlib.ExitStack) -> "Source":
        """From what the user typed as DATA. What comes through a pipe is copied to a file, which `copies` removes."""
        scheme, colon, name = str(data).partition(":")
        if colon and scheme == "sample" and name not in SAMPLES:
            raise unknown("sample", name, SAMPLES)
        if colon and scheme in ("sample", "openml"):
            return cls(scheme, name, str(data))
        path = Path(os.path.expanduser(data))  # noqa: PTH111 - `Path.expanduser` raises for an unknown user
        if str(data) not in ("-", "/dev/stdin") and not stat.S_ISFIFO(_status(path).st_mode):
            return cls.of_file(path)
        copy = copies.enter_context(tempfile.NamedTemporaryFile(prefix="model-lab-"))  # noqa: SIM115
        with contextlib.nullcontext(sys.stdin.buffer) if str(data) == "-" else path.open("rb") as pipe:
            shutil.copyfileobj(pipe, copy)
        copy.flush()
        return cls.of_file(Path(copy.name), name="piped input")

    @classmethod
    def of_file(cls, path: Path, scheme: str = "file", name: str = "") -> "Source":
        status = _status(path)
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path} is a {'folder' if stat.S_ISDIR(status.st_mode) else 'device'}, not a table.")
        return cls(scheme, str(path.absolute()), name or path.name, (status.st_size, status.st_mtime_ns))

    @property
    def is_file(self) -> bool:
        return self.scheme in ("file", "frame")

    @property
    def is_lasting(self) -> bool:
        """Whether this is a file of the user's, and not a copy of ours."""
        return self.scheme == "file" and self.name == Path(self.location).name

    @property
    def usual_target(self) -> str | None:
        return SAMPLES[self.location][0] if self.scheme == "sample" else None

    def target(self, chosen: str | None) -> str:
        if (target := chosen or self.usual_target) is None:
            raise InputError("Name the column to predict, with --target COL.")
        return target

    def require_unchanged(self) -> None:
        """Scores and exports must all come from one content."""
        if self.is_file and Source.of_file(Path(self.location)).stamp != self.stamp:
            raise InputError(f"{self.name} has changed since it was opened. Open it again.")


def _status(path: Path) -> os.stat_result:
    try:
        return path.stat()
    except OSError as error:
        raise file_error("open", path, error) from None
