"""Writing files without ever leaving half of one."""

import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from engine.errors import InputError, file_error


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole."""
    partial = path.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        with (nameless := _nameless_file(path.parent)) or partial.open("xb") as file:
            yield file
            if nameless:
                file.flush()
                # Naming a folder makes this `linkat`, which follows the descriptor's link.
                os.link(f"/proc/self/fd/{file.fileno()}", partial, src_dir_fd=file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _nameless_file(folder: Path) -> IO[bytes] | None:
    """A file that even a kill leaves no trace of, where the system has those."""
    with contextlib.suppress(AttributeError, OSError):
        if Path("/proc/self/fd").is_dir():
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


@contextlib.contextmanager
def users_file(path: Path) -> Iterator[IO[bytes]]:
    """`replacing`, for a file that the user named: it keeps its permissions, and is on the disk when this ends."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device can only be written to
            with path.open("wb") as device:
                yield device
            return
        with replacing(path.resolve()) as file:
            if path.exists():
                os.fchmod(file.fileno(), path.stat().st_mode)
            yield file
            _settle(file)
    except OSError as error:
        raise file_error("write", path, error) from None


def write_together(contents: dict[Path, bytes]) -> None:
    """No file is replaced until all are on the disk."""
    with contextlib.ExitStack() as files:
        for path, content in contents.items():
            file = files.enter_context(users_file(path))
            file.write(content)
            _settle(file)


def _settle(file: IO[bytes]) -> None:
    file.flush()
    if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        os.fsync(file.fileno())


def output_path(typed: str | Path, *inputs: str | Path) -> Path:
    """Checked before long work begins. An input is never overwritten."""
    path = Path(os.path.expanduser(typed)).absolute()  # noqa: PTH111 - `Path.expanduser` raises for an unknown user
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder; name a file in it.")
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
        if not path.exists() and not os.access(path.parent, os.W_OK):
            raise InputError(f"Cannot write {path}: permission denied.")
        if path.is_file() and any(Path(source).is_file() and path.samefile(source) for source in inputs):
            raise InputError(f"{path} is being read, so it cannot be written as well. Choose another name.")
    except OSError as error:
        raise file_error("write", path, error) from None
    return path
