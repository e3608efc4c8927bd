"""From a path to a seekable file of plain bytes, and from that to UTF-8."""

import codecs
import contextlib
import lzma
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import charset_normalizer
from xopen import xopen

from engine.errors import InputError, listing
from engine.limits import MOST_UNPACKED_BYTES, SUGGEST_SAMPLE

_BLOCK = 2**20
_COMPRESSIONS = {b"\x1f\x8b": "gz", b"BZh9": "bz2", b"\xfd7zXZ": "xz", b"\x28\xb5\x2f\xfd": "zst"}
_COMPRESSIONS |= {b"BZh%d1AY" % level: "bz2" for level in range(1, 9)}
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}


def size_of(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def head_of(file: IO[bytes], count: int) -> bytes:
    return os.pread(file.fileno(), count, 0)


def unpacked(files: contextlib.ExitStack, path: Path, most: int) -> IO[bytes]:
    file: IO[bytes] = files.enter_context(path.open("rb"))
    start = head_of(file, 8)
    compression: Any = next((name for magic, name in _COMPRESSIONS.items() if start.startswith(magic)), None)
    packed: IO[bytes]
    try:
        if compression:
            packed = files.enter_context(xopen(file, "rb", threads=0, format=compression))
        elif start.startswith(b"PK\x03\x04"):
            archive = files.enter_context(zipfile.ZipFile(file))
            _require_within(sum(member.file_size for member in archive.infolist()), most)
            if _WORKBOOK_PARTS & set(archive.namelist()):
                return file
            packed = files.enter_context(archive.open(_only_member(archive)))
        else:
            return file
        return _spooled(files, iter(lambda: packed.read(_BLOCK), b""), most)
    except InputError:
        raise
    except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"The compressed file is cut short or damaged ({error}).") from None
    except Exception as error:  # each decompressor has an error class of its own
        raise InputError(f"The file could not be unpacked ({error}).") from None


def as_utf8(files: contextlib.ExitStack, file: IO[bytes], encoding: str) -> tuple[IO[bytes], str]:
    """The text as UTF-8 without a byte-order mark, and the encoding that it had."""
    sample = _telling_block(file)
    if encoding == "auto":
        # Tables look more chaotic than prose, and a column of € can look tidier as â‚¬.
        matches = charset_normalizer.from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
        match = max(matches, key=lambda match: match.encoding == "utf_8", default=None)
        if match is None and b"\0" not in sample:
            raise InputError(
                "The text is not UTF-8, UTF-16 or Western European. Name its encoding, as in read.encoding=cp1251."
            )
        if match is None or 100 * str(match).count("\0") > len(sample):
            raise InputError("This is a binary file, not a table that the lab reads. If it is text, set read.encoding.")
        encoding = match.encoding
    name = codecs.lookup(encoding).name
    file.seek(0)
    if name == "utf-8" and not sample.startswith(codecs.BOM_UTF8):
        return file, name
    return _spooled(files, _recoded(file, "utf-8-sig" if name == "utf-8" else name), None), name


def _telling_block(file: IO[bytes]) -> bytes:
    """The first block that is not plain ASCII, ending on a whole character."""
    file.seek(0)
    first = block = file.read(_BLOCK)
    while block and block.isascii() and b"\0" not in block:
        block = file.read(_BLOCK)
    while block and not block[-2:].isascii() and len(block) < _BLOCK + 4096 and (more := file.read(2)):
        block += more
    return block or first[:1000]


def _recoded(file: IO[bytes], encoding: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(iter(lambda: file.read(_BLOCK), b""), encoding):
            yield text.encode()
    except UnicodeError as error:
        raise not_in_encoding(encoding) from error


def not_in_encoding(encoding: str = "utf-8") -> InputError:
    return InputError(
        f"The text is cut short, or not all {encoding}. If it has another encoding, name it with read.encoding."
    )


def _only_member(archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if len(names) != 1:
        raise InputError(
            f"The archive holds {len(names)} files ({listing(names, 4)}). Unpack it, and open one of them."
        )
    return names[0]


def _spooled(files: contextlib.ExitStack, blocks: Iterator[bytes], most: int | None) -> IO[bytes]:
    spool = files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 - the stack closes it
    for block in blocks:
        spool.write(block)
        if most is not None:
            _require_within(spool.tell(), most)
    spool.flush()
    spool.seek(0)
    return spool


def _require_within(size: int, most: int) -> None:
    if size > most == MOST_UNPACKED_BYTES:
        raise InputError(
            f"It unpacks to more than the lab's limit of {most / 2**30:g} GiB. Unpack it yourself. {SUGGEST_SAMPLE}"
        )
    if size > most:
        raise InputError(
            f"It unpacks to more than {most / 1e9:.1f} GB, too much for the memory that is free. {SUGGEST_SAMPLE}"
        )
