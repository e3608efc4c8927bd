"""How much the lab takes on. docs/limits.md states these figures."""

import resource
from pathlib import Path

import psutil

from engine.errors import InputError

MOST_UNPACKED_BYTES = 8 * 2**30
MOST_LINE_BYTES = 4 * 2**20
MOST_COLUMNS = 20_000
MOST_SPARSE_COLUMNS = 20_000_000
MOST_CLASSES = 1_000

SUGGEST_SAMPLE = "Explore a sample instead, such as --set sample=100000."

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def memory_available() -> int:
    """The least of what the host, the container and `ulimit -v` leave us."""
    room = [psutil.virtual_memory().available]
    used = psutil.Process().memory_info()
    if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        room.append(address_space - used.vms)
    if _CONTAINER_LIMIT.is_file() and (limit := _CONTAINER_LIMIT.read_text().strip()).isdecimal():
        room.append(int(limit) - used.rss)
    return max(0, min(room))


def require_memory(needed: float, what: str, advice: str = SUGGEST_SAMPLE) -> None:
    if needed > (available := memory_available()):
        raise InputError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, and {available / 1e9:,.1f} GB is free. {advice}"
        )


def require_columns(count: int, most: int = MOST_COLUMNS) -> None:
    if count > most:
        raise InputError(f"It has {count:,} columns, and the lab's limit is {most:,}. Save a sample of its columns.")
