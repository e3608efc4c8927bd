"""The joblib file: a scikit-learn pipeline, with a dict about itself in `model_lab_`.

The pickle begins with a label that holds the format and the libraries' versions, so that they can be told even when
the rest cannot be loaded.
"""

import contextlib
import io
import json
import operator
import re
import warnings
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib

from engine.digest import library_versions
from engine.errors import InputError, file_error
from engine.protocol import Finding

FORMAT = 1

_LABEL = re.compile(rb"model-lab (\{.*?\}\})")
# These promise nothing about pickles from their other releases; the rest keep them opening.
_PARTICULAR = ("scikit-learn", "xgboost", "xgboost-cpu")


@dataclass
class _Labelled:
    """Unpickles as the pipeline alone."""

    label: str
    pipeline: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.getitem, ((self.label, self.pipeline), 1)


def model_bytes(pipeline: Any, libraries: dict[str, str], about: dict[str, Any]) -> bytes:
    label = {"format": FORMAT, "libraries": libraries}
    pipeline.model_lab_ = label | about
    joblib.dump(_Labelled(f"model-lab {json.dumps(label)}", pipeline), file := io.BytesIO(), compress=("zlib", 1))
    return file.getvalue()


def load_model(path: Path) -> Any:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise file_error("open", path, error) from None
    label = _label(data)
    if label.get("format", FORMAT) > FORMAT:
        raise InputError(f"{path} was exported by a newer lab. Upgrade, or open it with joblib.load.")
    try:
        with warnings.catch_warnings(action="ignore"):
            pipeline = joblib.load(io.BytesIO(data))
    except ModuleNotFoundError as error:
        raise InputError(f"{path} needs the library {error.name}, which is not installed.{_advice(label)}") from None
    except Exception as error:  # a damaged pickle can raise anything
        if label and _is_whole(data):
            raise InputError(f"{path} cannot be opened here ({str(error)[:100]}).{_advice(label)}") from None
        why = "is cut short or damaged" if label else "is not a model. The model comes first, then the table"
        raise InputError(f"{path} {why}.") from None
    if not hasattr(getattr(pipeline, "named_steps", {}).get("model"), "combiner_"):
        raise InputError(f"{path} is not a model that the lab exported.")
    return pipeline


def version_findings(pipeline: Any) -> list[Finding]:
    """A word on the libraries whose version may change what this model does."""
    here, made_with = library_versions(), getattr(pipeline, "model_lab_", {}).get("libraries", {})
    depth = {name: 2 if name in _PARTICULAR else 1 for name in made_with if name in here}
    differing = {
        name: made_with[name]
        for name, parts in depth.items()
        if made_with[name].split(".")[:parts] != here[name].split(".")[:parts]
    }
    return (
        [Finding("versions", None, f"Predictions may differ.{_advice({'libraries': differing})}")] if differing else []
    )


def _label(data: bytes) -> dict[str, Any]:
    with contextlib.suppress(zlib.error, ValueError):
        if found := _LABEL.search(zlib.decompressobj().decompress(data, 2000)):
            return json.loads(found[1])
    return {}


def _is_whole(data: bytes) -> bool:
    with contextlib.suppress(zlib.error):
        return bool(zlib.decompress(data))
    return False


def _advice(label: dict[str, Any]) -> str:
    here = library_versions()
    differences = [
        f"{name} {version} (here {here.get(name, 'absent')})"
        for name, version in label.get("libraries", {}).items()
        if here.get(name) != version
    ]
    return f" It was made with {', '.join(differences)}; its requirements file lists them." if differences else ""
