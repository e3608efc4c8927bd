import json
import os
import pickle
import resource
import subprocess
import sys
import zlib

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict, cross_val_score

from engine import protocol
from engine.errors import InputError, LabError
from engine.export import model_file
from engine.export.check import check, stranger
from engine.export.model_file import load_model, version_findings
from engine.export.requirements import importable_with
from engine.files import write_together
from engine.protocol.exports import companions
from engine.protocol.runs import RevealHoldout
from engine.recipe import Recipe

BASICS = ["numpy", "scipy", "pandas", "scikit-learn", "joblib"]
RECIPE = {"models": "lightgbm,linear", "formulas.big": "cost > median(cost)", "resample": "smote", "threshold": 0.3}

WITHOUT_THE_LAB = """
import json, sys
sys.modules.update(dict.fromkeys(["engine", "lab", "screens", "imblearn", "catboost"]))
import joblib, pandas
rows = pandas.read_csv("rows.csv")
first, second = map(joblib.load, sys.argv[1:])
joblib.dump(first, "again.joblib")
print(json.dumps([model.predict(rows).tolist() for model in (first, second)]))
"""


def test_two_exports_work_side_by_side_without_the_lab_and_dump_again(engine, table_for, tmp_path):
    paths = [engine.export(table_for("binary"), **RECIPE), engine.export(table_for("regression"), models="svm")]
    table_for("binary").drop(columns="y").to_csv(tmp_path / "rows.csv", index=False)
    expected = [joblib.load(path).predict(pd.read_csv(tmp_path / "rows.csv")).tolist() for path in paths]
    for first in (paths[0], "again.joblib"):
        done = subprocess.run(
            [sys.executable, "-c", WITHOUT_THE_LAB, first, paths[1]], cwd=tmp_path, capture_output=True, check=True
        )
        assert json.loads(done.stdout) == expected


def test_the_threshold_is_applied_and_a_clone_gives_the_labs_scores(engine, table_for, tmp_path):
    table = table_for("binary")
    model = engine.model(table, **RECIPE, positive="won", metric="accuracy")
    assert list(model.classes_) == ["lost", "won"] and list(model.feature_names_in_) == list(table)[:-1]
    assert (model.predict(table) == np.where(model.predict_proba(table)[:, 1] >= 0.3, "won", "lost")).all()
    scores = cross_val_score(
        model, table.drop(columns="y"), table["y"], cv=StratifiedKFold(5, shuffle=True, random_state=0), n_jobs=2
    )
    assert scores.tolist() == pytest.approx(model.model_lab_["run"]["fold_scores"])
    joblib.dump(clone(model).fit(table, table["y"]), tmp_path / "refitted.joblib")
    np.testing.assert_allclose(
        load_model(tmp_path / "refitted.joblib").predict_proba(table), model.predict_proba(table)
    )


def test_it_works_inside_scikit_learns_own_tools(engine, table_for):
    table = table_for("binary")
    model, rows, y = engine.model(table, models="linear"), table.drop(columns="y"), table["y"]
    probabilities = cross_val_predict(
        model, rows, y, cv=StratifiedKFold(5, shuffle=True, random_state=0), method="predict_proba"
    )
    np.testing.assert_allclose(probabilities[:, 1], engine.predictions(table, models="linear")["proba_won"])
    tuned = GridSearchCV(model, {"model__linear__model__model__C": [1e-6, 1]}, cv=2).fit(rows, y)
    assert tuned.best_params_ == {"model__linear__model__model__C": 1}
    assert set(tuned.predict(rows)) == {"won", "lost"}


def test_the_files_beside_it(engine, table_for):
    table = table_for("binary").rename(columns={"shape": "<b>`|shape"})
    experiment = engine.experiment(table, holdout=0.2, **RECIPE)
    holdout = engine.client.call(RevealHoldout(experiment))
    path = engine.folder / "kept.joblib"
    done = engine.client.call(protocol.Export(experiment, str(path)))
    beside, run = companions(path), engine.client.call(protocol.Run(experiment))
    assert Recipe().with_file(beside["recipe"]) == experiment.recipe
    pinned = [line.partition("==")[0] for line in beside["requirements"].read_text().splitlines() if line[0] != "#"]
    assert pinned == list(done.libraries) == [*BASICS, "lightgbm"]
    card = beside["card"].read_text()
    assert f"| **roc_auc** | {run.score:.4f} | {holdout.score:.4f} |" in card
    assert all(
        text in card for text in ("1 look", "300 rows, the 60 of the holdout", "`` <b>`|shape ``", "runs its code")
    )
    assert f"| `won` | {run.confusion[1][0]} | {run.confusion[1][1]} |" in card


def test_the_check_allows_only_what_the_requirements_bring():
    allowed = set(importable_with(BASICS))
    assert {"sklearn", "dateutil", "threadpoolctl"} <= allowed
    assert not allowed & {"engine", "pyarrow", "lightgbm", "imblearn", "textual"}


@pytest.mark.parametrize(("fault", "words"), [("library", "lightgbm"), ("ours", "engine"), ("answers", "differ")])
async def test_the_check_fails_what_would_fail_a_colleague(engine, table_for, fault, words):
    table = table_for("regression")
    path = engine.export(table, models="lightgbm" if fault == "library" else "linear")
    model = joblib.load(path)
    data = pickle.dumps((model, Recipe())) if fault == "ours" else path.read_bytes()
    if fault == "answers":
        model["model"].members_["linear"][-1].model_.intercept_ += 1
    async with stranger(BASICS) as process:
        with pytest.raises(LabError, match=words):
            await check(process, data, model, model["parse"].transform(table))


def test_files_that_are_no_whole_model(engine, table_for, tmp_path):
    whole = engine.export(table_for("binary"), models="linear").read_bytes()
    newer = zlib.compress(zlib.decompress(whole).replace(b'"format": 1', b'"format": 9'))
    for data, words in [
        (whole[:-900], "cut short"),
        (b"a,b\n1,2\n", "not a model"),
        (pickle.dumps([1]), "not a model"),
        (newer, "newer lab"),
    ]:
        (tmp_path / "m").write_bytes(data)
        with pytest.raises(InputError, match=words):
            load_model(tmp_path / "m")


def test_versions_are_named_when_they_matter(engine, table_for, tmp_path, monkeypatch):
    path = engine.export(table_for("binary"), models="linear")
    model, here = load_model(path), model_file.library_versions()
    monkeypatch.setattr(model_file, "library_versions", lambda: here | {"numpy": here["numpy"] + "1"})
    assert not version_findings(model)
    monkeypatch.setattr(model_file, "library_versions", lambda: here | {"scikit-learn": "1.2.0"})
    assert f"scikit-learn {here['scikit-learn']} (here 1.2.0)" in version_findings(model)[0].message
    (tmp_path / "m").write_bytes(zlib.compress(zlib.decompress(path.read_bytes()).replace(b"Pipeline", b"Pipelino")))
    with pytest.raises(InputError, match=r"cannot be opened here.*here 1\.2\.0"):
        load_model(tmp_path / "m")


def test_a_full_disk_leaves_every_old_file_whole(tmp_path):
    small, large = tmp_path / "card", tmp_path / "model"
    write_together({small: b"old", large: b"old"})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**24, limits[1]))
    try:
        with pytest.raises(InputError, match=r"Cannot write .*model"):
            write_together({small: b"new", large: bytes(2**24 + 1)})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"card": b"old", "model": b"old"}


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="elsewhere a hidden partial file may be left")
def test_a_kill_while_writing_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "model").write_bytes(b"old")
    code = """
import os, pathlib, sys
from engine.files import users_file
with users_file(pathlib.Path(sys.argv[1])) as file:
    file.write(bytes(10**6))
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "model"]).returncode == -9
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"model": b"old"}
