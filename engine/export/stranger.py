"""Uses an export as a colleague would. A script, run in a fresh process that imports only the modules named.

Its arguments are the libraries to import while it waits, then those modules. It reads (model, rows) from standard input
and writes (predictions, probabilities, seconds for one row, rows a second).
"""

import importlib
import io
import os
import pickle
import sys
import time
from typing import Any


class Only:
    """One of Python's finders, blind to what is not allowed."""

    def __init__(self, finder: Any, allowed: set[str]) -> None:
        self.finder, self.allowed = finder, allowed

    def find_spec(self, name: str, *where: Any) -> Any:
        top = name.partition(".")[0]
        return self.finder.find_spec(name, *where) if top in self.allowed or top.startswith("_sysconfigdata") else None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.finder, name)


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # libraries print
    allowed = {*sys.argv[2].split(","), *sys.stdlib_module_names}
    sys.meta_path[:] = [Only(finder, allowed) for finder in sys.meta_path]
    joblib, pandas, *_ = map(importlib.import_module, ("joblib", "pandas", *sys.argv[1].split(",")))
    data, rows = pickle.load(sys.stdin.buffer)
    model, rows = joblib.load(io.BytesIO(data)), pandas.DataFrame(rows) if isinstance(rows, dict) else rows
    probabilities = model.predict_proba(rows) if hasattr(model, "predict_proba") else None
    start = time.perf_counter()
    predictions = model.predict(rows)
    middle = time.perf_counter()
    model.predict(rows[:1])
    pickle.dump(
        (predictions, probabilities, time.perf_counter() - middle, len(predictions) / (middle - start)), answers
    )
    answers.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
