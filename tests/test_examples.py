"""The recipes in examples/ load, and the quick ones reach the figures in docs/studies/."""

import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from engine.recipe import Recipe
from engine.steps.network import Network

ROOT = Path(__file__).parent.parent


def example(name):
    settings = tomllib.loads((ROOT / "examples" / f"{name}.toml").read_text())
    return {key: value for key, value in settings.items() if key != "version"}


@pytest.mark.parametrize("name", ["spaceship", "music", "drugs", "airbnb", "titanic"])
def test_a_recipe_loads_and_has_a_walk_through(name):
    recipe = Recipe().with_file(ROOT / "examples" / f"{name}.toml")
    assert (recipe["holdout"], recipe["folds"], recipe["seed"]) == (0, 5, 0)
    assert Recipe().with_document(tomllib.loads(recipe.to_toml())) == recipe
    assert f"examples/{name}.toml" in (ROOT / "docs" / "studies" / f"{name}.md").read_text()


def test_standardising_rescues_the_titanic_svm(engine, real_data):
    path = real_data / "cases/titanic/train.csv"
    scaled, raw = (
        engine.run(path, "Survived", **example("titanic") | {"scale": scale}).score for scale in ("standard", "none")
    )
    assert scaled >= 0.815
    assert scaled - raw >= 0.10

    rows = pd.read_csv(path).assign(Sex=lambda rows: rows.Sex == "male")
    plain = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), SVC())
    columns, folds = ["Pclass", "Sex", "Age", "SibSp", "Parch", "Fare"], StratifiedKFold(shuffle=True, random_state=0)
    assert scaled == pytest.approx(cross_val_score(plain, rows[columns], rows.Survived, cv=folds).mean(), abs=0.01)


def test_the_spaceship_vote(engine, real_data):
    report = engine.run(real_data / "cases/spaceship_titanic/train.csv", "Transported", **example("spaceship"))
    assert report.score >= 0.815


def test_the_airbnb_stack_beats_its_members_on_all_rows(engine, real_data):
    report = engine.run(real_data / "cases/airbnb/seattle_01.csv", "price", **example("airbnb"))
    assert report.facts.rows == 7576
    assert report.score <= min(92.3, *(member.score for member in report.members))


def test_boosted_networks_find_active_drugs(engine, real_data):
    report = engine.run(real_data / "cases/dorothea/train_drugs.dat", "label", **example("drugs"))
    assert report.reduction.columns == (100_000, 25_000)
    assert report.score >= 0.62


def test_the_l1_penalty_leaves_only_the_columns_that_matter():
    matrix = np.random.default_rng(0).normal(size=(2000, 30))
    y = (matrix[:, 3] * matrix[:, 7] > 0).astype(int)  # no line parts these, so the hidden layer must learn
    network = Network(layers=(16,), epochs=60, learning_rate=0.01, l1=0.003).fit(matrix[:1500], y[:1500])
    assert (network.predict(matrix[1500:]).argmax(axis=1) == y[1500:]).mean() > 0.9
    weights = np.abs(network.layers_[0][0])
    assert weights[[3, 7]].sum() > 0.8 * weights.sum()
    assert (weights == 0).mean() > 0.5
