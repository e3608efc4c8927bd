"""Pickles that carry the source text of these steps, and so open where the lab is not installed.

Bytecode would tie a file to one Python version. The source is run into a package named after its own digest, so
exports from different releases can be open side by side.
"""

import functools
import graphlib
import hashlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sklearn.base import BaseEstimator

_LOADER = """
import sys, types
if package not in sys.modules:
    for name, source in sources.items():
        module = sys.modules[f"{package}.{name}"] = types.ModuleType(f"{package}.{name}")
        module.__package__ = package
        exec(compile(source, f"<{module.__name__}>", "exec"), vars(module))
    sys.modules[package] = types.ModuleType(package)
    sys.modules[package].SOURCES = sources
found = getattr(sys.modules[f"{package}.{wanted[0]}"], wanted[1])
"""


class Portable(BaseEstimator):
    def remember(self, settings: Any, column: Any, make: Callable[[], Any]) -> Any:
        """For costly work on one column. In the lab's folds, a cache takes this method's place."""
        return make()

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return object.__new__, (_ClassFromSource(type(self)),), self.__getstate__()

    def __copy__(self) -> Any:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin


class _ClassFromSource:
    """Unpickles as the class itself."""

    def __init__(self, step: type) -> None:
        self.wanted = (step.__module__.rpartition(".")[2], step.__name__)

    def __reduce__(self) -> tuple[Any, ...]:
        package, sources = _bundle()
        names = {"loader": _LOADER, "package": package, "sources": sources, "wanted": self.wanted}
        return eval, ("exec(loader, globals()) or found", names)


@functools.cache
def _bundle() -> tuple[str, dict[str, str]]:
    """The private package's name, and its modules in an order in which they can be run."""
    sources = getattr(sys.modules[str(__package__)], "SOURCES", None)
    if sources is None:
        texts = {path.stem: path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))}
        needs = {name: re.findall(r"^from \.(\w+) import", text, re.MULTILINE) for name, text in texts.items()}
        sources = {name: texts[name] for name in graphlib.TopologicalSorter(needs).static_order()}
    return "model_lab_steps_" + hashlib.sha256("".join(sources.values()).encode()).hexdigest()[:12], sources
