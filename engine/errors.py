"""What a user can be told."""

from collections.abc import Iterable
from difflib import get_close_matches


class LabError(Exception):
    """Something failed, and the message says what."""

    exit_status = 1


class InputError(LabError, ValueError):
    """The input or an option is wrong; the message names the cause."""

    exit_status = 2


class ProcessDied(LabError):
    """A worker or the engine was killed. Another takes its place, so asking again may well succeed."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """The first few names, with a count of the rest."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """An error for a name that does not exist, with the nearest one that does."""
    names = list(known)
    by_lower_case = {candidate.lower(): candidate for candidate in names}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1)
    if nearest:
        return InputError(f"There is no {what} {name!r}. Did you mean {by_lower_case[nearest[0]]!r}?")
    return InputError(f"There is no {what} {name!r}. Choose from: {listing(names, 16)}.")


def file_error(action: str, path: object, error: OSError) -> InputError:
    return InputError(f"Cannot {action} {path}: {str(error.strerror or error).lower()}.")
