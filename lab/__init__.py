"""Explore a table with machine learning: `lab.open` from Python, `lab` from a terminal."""

from engine.errors import InputError, LabError
from lab.bench import Bench, Run, open

__all__ = ["Bench", "InputError", "LabError", "Run", "open"]
