"""The libraries that an export needs."""

import contextlib
from collections.abc import Iterable
from importlib import metadata

from packaging.requirements import Requirement

from engine.blueprint import Blueprint
from engine.digest import library_versions

_ALWAYS = ("numpy", "scipy", "pandas", "scikit-learn", "joblib")


def libraries_of(pipeline: Blueprint) -> dict[str, str]:
    """With the versions that are installed here."""
    packages = {part.path.partition(".")[0] for part in pipeline.parts()}
    return {
        name: version
        for name, version in library_versions().items()
        if name in _ALWAYS or name.removesuffix("-cpu") in packages
    }


def requirements_text(pipeline: Blueprint) -> str:
    lines = [f"{name}=={version}" for name, version in libraries_of(pipeline).items()]
    if any(part.arguments.get("resample") for part in pipeline.parts()):
        lines += ["# Only to fit it again:", f"# imbalanced-learn=={library_versions()['imbalanced-learn']}"]
    return "\n".join(lines) + "\n"


def importable_with(libraries: Iterable[str]) -> list[str]:
    """The top-level modules that installing just these libraries would bring."""
    waiting, seen, modules = list(libraries), set(), set()
    while waiting:
        if (name := waiting.pop().lower().replace("_", "-")) in seen:
            continue
        seen.add(name)
        with contextlib.suppress(metadata.PackageNotFoundError):
            distribution = metadata.distribution(name)
            files = (distribution.read_text("RECORD") or "").splitlines()
            modules |= {line.partition(",")[0].partition("/")[0].partition(".")[0] for line in files}
            modules |= {
                *(distribution.read_text("top_level.txt") or "").split(),
                name.replace("scikit-learn", "sklearn"),
            }
            needs = map(Requirement, distribution.requires or ())
            waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return sorted(modules)
