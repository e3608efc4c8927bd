"""Tables from openml.org, by name or number."""

import warnings

import pandas as pd
from sklearn.datasets import fetch_openml

from engine.errors import InputError
from engine.folders import cache_folder


def fetch(name: str) -> pd.DataFrame:
    which = {"data_id": int(name)} if name.isdecimal() else {"name": name}
    try:
        with warnings.catch_warnings(action="ignore"):
            return fetch_openml(
                **which, as_frame=True, data_home=str(cache_folder() / "openml"), n_retries=1, delay=0.5
            ).frame
    except OSError as error:
        reason = getattr(error, "reason", error)
        raise InputError(
            f"OpenML cannot be reached ({reason}). Offline, open a file or sample:penguins instead."
        ) from None
    except ValueError as error:
        raise InputError(f"OpenML has no such table that the lab can open: {error}") from None
