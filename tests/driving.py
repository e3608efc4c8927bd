"""Drives one engine through many tables, since starting an engine for each test would take minutes."""

import contextlib
import itertools
from pathlib import Path

import joblib
import pandas as pd

from engine import protocol
from engine.client import Client
from engine.recipe import Recipe
from engine.source import Source


class Engine(contextlib.ExitStack):
    """`data` is a path, `sample:NAME`, or a DataFrame, which is saved as CSV. Settings are a recipe's keys."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.numbers = Path(folder), itertools.count()
        self.client = self.enter_context(Client(jobs=2))

    def source(self, data):
        if isinstance(data, pd.DataFrame):
            data.to_csv(path := self.folder / f"table{next(self.numbers)}.csv", index=False)
            data = path
        return Source.named(data, self)

    def experiment(self, data, target="y", **settings):
        return protocol.Experiment(self.source(data), target, Recipe().with_({"holdout": 0} | settings))

    def inspect(self, data, **settings):
        return self.client.call(protocol.Inspect(self.source(data), Recipe().with_(settings)))

    def run(self, data, target="y", **settings):
        return self.client.call(protocol.Run(self.experiment(data, target, **settings)))

    def predictions(self, data, target="y", **settings):
        return self.client.call(protocol.Predictions(self.experiment(data, target, **settings)))

    def export(self, data, target="y", **settings):
        path = self.folder / f"model{next(self.numbers)}.joblib"
        self.client.call(protocol.Export(self.experiment(data, target, **settings), str(path)))
        return path

    def model(self, data, target="y", **settings):
        return joblib.load(self.export(data, target, **settings))
