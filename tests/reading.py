"""Reads tables and applies models in the test's own process."""

import io
from pathlib import Path

import pandas as pd

from engine.data.loading import load_table
from engine.export.model_file import load_model
from engine.export.new_rows import NewRows
from engine.export.predicting import predict
from engine.export.scoring import score
from engine.recipe import Recipe
from engine.source import Source


def load(path, **settings):
    return load_table(Source.of_file(Path(path)), Recipe().with_(settings), "content")


def values_of(table):
    """Each column as a list, with None for a gap."""
    return {name: [None if pd.isna(cell) else cell for cell in values] for name, values in table.values.items()}


def kinds_of(table):
    return {name: column.kind for name, column in table.columns.items()}


def messages(findings):
    return " ".join(finding.message for finding in findings)


def new_rows(model, path, **settings):
    return NewRows(load_model(model), Source.of_file(Path(path)), Recipe().with_(settings))


def predicted_text(model, path, keep=(), proba=False, raw=False, **settings):
    """What `lab predict` writes, and what it says on standard error."""
    output = io.BytesIO()
    findings = predict(new_rows(model, path, **settings), output, keep, proba, raw, lambda progress: None)
    return output.getvalue().decode(), messages(findings)


def predicted(model, path, **options):
    return pd.read_csv(io.StringIO(predicted_text(model, path, **options)[0]), keep_default_na=False)


def scored(model, path, labels=None):
    return score(new_rows(model, path), labels and Source.of_file(Path(labels)))
