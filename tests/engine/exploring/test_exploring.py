import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from engine.exploring.correlations import MOST_COLUMNS, correlations, pearson
from engine.exploring.profiles import histogram_of
from engine.exploring.sheet import MOST_FITTED_ROWS, MOST_SPARSE_COLUMNS, Sheet
from engine.protocol.exploring import Correlate, ListRows, MapGaps, PlotPair, ProfileColumns, Subject, TraceColumns

NUMBERS = ["size", "cost", "visits"]


@pytest.fixture(scope="module")
def sealed(engine, table_for):
    """A subject with a holdout, and the rows that are cross-validated."""
    table = table_for("binary")
    rows = table.loc[engine.predictions(table, holdout=0.3, models="dummy").index].sort_index()
    assert len(rows) == 210
    return Subject(engine.experiment(table, holdout=0.3)), rows


def profiles(engine, subject):
    return {column.name: column for column in engine.client.call(ProfileColumns(subject)).columns}


def test_figures_are_those_of_the_cross_validated_rows(engine, sealed):
    subject, rows = sealed
    found = profiles(engine, subject)
    for name in NUMBERS:
        values, profile = rows[name], found[name]
        expected = [values.min(), values.median(), values.max(), values.mean(), values.std(ddof=0), values.skew()]
        assert list(vars(profile.figures).values()) == pytest.approx(expected)
        assert (profile.gaps, profile.distinct) == (values.isna().sum(), values.nunique())
        assert sum(profile.histogram.counts) == values.count()
    for name in ("y", "colour"):
        assert dict(found[name].levels) == rows[name].value_counts().to_dict()


def test_no_row_or_point_is_of_the_holdout(engine, sealed):
    subject, rows = sealed
    page = engine.client.call(ListRows(subject, ("cost", "colour"), range(1000)))
    assert page.numbers == (rows.index + 1).tolist()
    assert list(map(float, page.cells["cost"])) == rows.cost.tolist()
    assert [cell or "gap" for cell in page.cells["colour"]] == rows.colour.fillna("gap").tolist()
    pair = engine.client.call(PlotPair(subject, "size", "cost"))
    expected = rows[["size", "cost", "y"]].dropna().itertuples(index=False, name=None)
    assert sorted((x, y, pair.groups[group]) for x, y, group in pair.points) == sorted(expected)


def test_gaps_and_correlations_agree_with_pandas(engine, sealed):
    subject, rows = sealed
    found, lacking = engine.client.call(MapGaps(subject, ("size", "colour"))), rows.isna()
    assert found.gaps["size"] == lacking["size"].astype(int).tolist()
    assert found.complete_rows == len(rows.dropna())
    assert dict(found.patterns)["size", "colour"] == (lacking["size"] & lacking.colour).sum()
    found = engine.client.call(Correlate(subject, tuple(rows)))
    assert found.labels == ["y=won", *NUMBERS, "shape=square"]
    expected = pd.concat([rows.y == "won", rows[NUMBERS], rows["shape"] == "square"], axis=1).corr().to_numpy()
    assert np.allclose(found.values, expected)
    assert abs(expected[found.strongest[0]]) == np.abs(np.triu(expected, 1)).max()


def test_the_model_receives_what_scikit_learn_would_prepare(engine, table_for):
    table = table_for("regression")[[*NUMBERS, "y"]]
    scaled = StandardScaler().fit_transform(table[NUMBERS].fillna(table.median()))
    components = PCA(0.95).fit_transform(scaled)
    for reducer, expected in (("none", scaled), ("pca", components)):
        subject = Subject(engine.experiment(table, models="linear", reducer=reducer), for_model=True)
        names = tuple(profiles(engine, subject))[1:]
        page = engine.client.call(ListRows(subject, names, range(300)))
        assert np.allclose(np.array(list(page.cells.values()), float).T, expected, atol=1e-3)
        size = engine.client.call(TraceColumns(subject.experiment))["size"]
        assert (size.figures.mean, size.figures.deviation, size.gaps) == pytest.approx((0, 1, 0))


def test_roles_and_a_recipe_that_cannot_run(engine, table_for):
    table = table_for("regression").assign(
        row_id=range(300), same=1, seat=[f"{'AB'[at % 2]}/{at}" for at in range(300)]
    )
    found = profiles(engine, Subject(engine.experiment(table, drop="cost", keep="same")))
    roles = {"y": "target", "size": "used", "cost": "dropped", "row_id": "left out", "same": "kept", "seat": "split"}
    assert {name: found[name].role for name in [*roles, "seat_1"]} == roles | {"seat_1": "made"}
    overview = engine.client.call(ProfileColumns(Subject(engine.experiment(table, reducer="lda"))))
    assert "lda does not apply" in overview.problem
    assert overview.columns[0].figures.mean == pytest.approx(table.y.mean())


def test_a_long_table_is_prepared_on_a_sample(engine):
    table = pd.DataFrame({"x": np.arange(12_000) / 2, "y": np.arange(12_000) % 2})
    subject = Subject(engine.experiment(table), for_model=True)
    overview = engine.client.call(ProfileColumns(subject))
    assert (overview.rows, overview.of_rows) == (MOST_FITTED_ROWS, 12_000)
    page = engine.client.call(ListRows(subject, ("x", "y"), range(9_990, 10_100)))
    assert list(map(float, page.cells["x"])) == table.x[np.array(page.numbers) - 1].tolist()


def test_a_sparse_table_shows_its_fullest_columns(engine, tmp_path):
    (path := tmp_path / "sparse.svm").write_text("".join(f"{at % 2} {at + 1}:1 5000:{at + 1}\n" for at in range(40)))
    overview = engine.client.call(ProfileColumns(Subject(engine.experiment(path, "label"))))
    assert (len(overview.columns), overview.of_columns) == (MOST_SPARSE_COLUMNS + 1, 5001)
    assert (overview.columns[-1].name, overview.columns[-1].figures.mean) == ("c5000", 20.5)


def test_correlations_of_awkward_columns():
    random = np.random.default_rng(0)
    block = random.normal(size=(50, 5)) * [1, 1e-9, 1, 0, 1] + [0, 0, 1e9, 0.1, 0]
    block[random.random(block.shape) < 0.3] = np.nan
    block[:, 4] = np.nan
    assert np.allclose(pearson(block, block), pd.DataFrame(block).corr(), atol=1e-5, equal_nan=True)


def test_of_too_many_columns_those_nearest_the_target_are_correlated():
    columns = {f"x{at}": values for at, values in enumerate(np.random.default_rng(0).normal(size=(600, 40)))}
    found = correlations(Sheet({"y": columns["x599"]} | columns, np.arange(40), list(columns)), list(columns))
    assert (len(found.names), found.of_columns) == (MOST_COLUMNS + 1, 601)
    assert [found.names[at] for at in found.strongest[0]] == ["y", "x599"]


def test_whole_numbers_fill_their_bins_evenly():
    assert set(histogram_of(np.arange(1000.0)).counts) == {10}
    assert set(histogram_of(np.arange(300) / 10).counts) == {1}
