"""Where values are missing."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.exploring.sheet import Sheet
from engine.protocol.exploring import GapMap

_MOST_STRETCHES, _MOST_PATTERNS = 720, 30


def gap_map(sheet: Sheet, wanted: Sequence[str]) -> GapMap:
    masks = {name: pd.isna(sheet.columns[name]) for name in wanted}
    edges = np.linspace(0, sheet.rows, min(sheet.rows, _MOST_STRETCHES) + 1).round().astype(int)
    gaps = {name: np.add.reduceat(mask, edges[:-1], dtype=int).tolist() for name, mask in masks.items()}
    lacking = np.column_stack(list(masks.values())) if masks else np.zeros((0, 0), bool)
    lacking, names = lacking[lacking.any(axis=1)], np.array(list(masks), object)
    commonest = Counter(map(bytes, lacking)).most_common(_MOST_PATTERNS)
    patterns = [(tuple(names[np.frombuffer(pattern, bool)]), count) for pattern, count in commonest]
    return GapMap(np.diff(edges).tolist(), gaps, patterns, sheet.rows - len(lacking))
