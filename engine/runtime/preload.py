"""Imported by the fork server, so that every worker is born with the model libraries loaded."""

import gc
import importlib
import traceback

from engine.catalog import OPTIONS

_OURS = (
    "engine.runtime.tasks",
    "pebble",
    *(f"engine.steps.{name}" for name in ("encode", "impute", "matrix", "scale")),
)

gc.disable()  # collecting during imports finds nothing, and takes a tenth of their time
for module in (*_OURS, *(name for option in OPTIONS for entry in option.entries for name in entry.modules)):
    try:
        importlib.import_module(module)
    except Exception:  # a broken library fails the runs that use it, not the lab
        traceback.print_exc()
gc.freeze()
gc.enable()
