"""The peer of the speed benchmarks: what a careful person writes with scikit-learn."""

import functools

import pandas as pd
from sklearn import (
    compose,
    decomposition,
    discriminant_analysis,
    ensemble,
    impute,
    linear_model,
    model_selection,
    pipeline,
    preprocessing,
)


def default_model(name):
    if name == "lightgbm":
        from lightgbm import LGBMClassifier

        return LGBMClassifier(n_jobs=1, verbose=-1)
    if name == "catboost":
        from catboost import CatBoostClassifier

        return CatBoostClassifier(thread_count=1, verbose=0, allow_writing_files=False)
    return ensemble.RandomForestClassifier(random_state=0)


def labs_model(name, rows, columns):
    """The library's own estimator, with the lab's preset for a table of this size."""
    from engine.catalog.entry import Facts
    from engine.catalog.models import MODELS
    from engine.recipe import Recipe

    entry = MODELS.entry(name)
    built = entry.build(Facts("binary", rows, columns, 2), **Recipe().parameters(entry))
    return built.arguments.get("model", built).create()


class Notebook:
    """One pipeline from raw rows, and folds on two cores."""

    def __init__(self, path, target, dropped=(), presets=False):
        self.rows = pd.read_csv(path).drop(columns=list(dropped))
        self.y, _ = pd.factorize(self.rows.pop(target))
        self.numbers = list(self.rows.select_dtypes("number"))
        self.words = [name for name in self.rows if name not in self.numbers]
        self.rows[self.words] = self.rows[self.words].astype(str).fillna("missing").astype(object)
        self.model = default_model
        if presets:
            width = len(self.numbers) + self.rows[self.words][:10_000].nunique().sum()
            self.model = functools.partial(labs_model, rows=len(self.y), columns=width)

    def accuracy(self, step):
        members = [(name, self.model(name)) for name in step.get("models", ["lightgbm"])]
        last = {
            None: members[0][1],
            "vote": ensemble.VotingClassifier(members, voting="soft"),
            "stack": ensemble.StackingClassifier(members, linear_model.LogisticRegression()),
        }[step.get("ensemble")]
        reducer = {
            None: "passthrough",
            "pca": decomposition.PCA(0.95),
            "lda": discriminant_analysis.LinearDiscriminantAnalysis(),
        }[step.get("reducer")]
        filled = pipeline.make_pipeline(
            impute.SimpleImputer(strategy=step.get("impute", "median")),
            preprocessing.StandardScaler() if "reducer" in step else "passthrough",
        )
        onehot = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=25)
        prepared = compose.make_column_transformer((filled, self.numbers), (onehot, self.words))
        folds = model_selection.StratifiedKFold(5, shuffle=True, random_state=0)
        whole = pipeline.make_pipeline(prepared, reducer, last)
        return model_selection.cross_val_score(whole, self.rows, self.y, cv=folds, n_jobs=2).mean()
