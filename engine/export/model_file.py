"""The joblib file: a scikit-learn pipeline, with a dict about itself in `model_lab_`."""

import warnings
from pathlib import Path
from typing import Any

import joblib

from engine.errors import InputError, file_error
from engine.files import users_file
from engine.protocol import Report

FORMAT = 1


def save_model(pipeline: Any, path: Path, report: Report, target: str, read: dict[str, Any]) -> None:
    pipeline.model_lab_ = {"format": FORMAT, "target": target, "read": read, "run": report.to_document()}
    with users_file(path) as file:
        joblib.dump(pipeline, file, compress=3)


def load_model(path: Path) -> Any:
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            pipeline = joblib.load(file)
    except ModuleNotFoundError as error:
        raise InputError(f"{path} needs the library {error.name}, which is not installed.") from None
    except Exception as error:  # a damaged pickle can raise anything
        if isinstance(error, OSError) and error.errno:
            raise file_error("open", path, error) from None
        raise InputError(
            f"{path} is cut short, or is not a model. The model comes first: lab predict MODEL DATA."
        ) from None
    about = getattr(pipeline, "model_lab_", None)
    if about is None:
        raise InputError(f"{path} is not a model that the lab exported.")
    if about["format"] > FORMAT:
        raise InputError(f"{path} was exported by a newer lab. Upgrade, or open it with joblib.load.")
    return pipeline
