import io
import tracemalloc

import joblib
import numpy as np
import pandas as pd
import pytest

from engine.errors import InputError
from engine.export.predicting import predict
from engine.export.tables import CsvWriter
from tests.reading import new_rows, predicted, predicted_text

QUICK = {"models": "linear", "folds": 2}


@pytest.fixture(scope="module")
def messy():
    """As text, so that saving it changes no cell."""
    random, rows = np.random.default_rng(0), 120
    frame = pd.DataFrame(
        {
            "id": [f"{at:04}" for at in range(rows)],
            "region": random.choice(["NA", "EU", "APAC"], rows),
            "veneer": random.choice(["None", " Stone", "Brick "], rows),
            "post": random.choice(["00123", "04500", "90210", ""], rows),
            "account": random.choice(["12345678901234567891", "22345678901234567892", ""], rows),
            "price": [f"${price:,.2f}" for price in random.uniform(1, 3000, rows)],
            "size": random.normal(size=rows).round(2).astype(str),
            "size ": random.choice(["1", "2", "7", "?"], rows),
            "member": random.choice(["TRUE", "false", ""], rows),
            "day": [f"{day:02}/{month:02}/2024" for day, month in random.integers(1, [29, 13], (rows, 2))],
        }
    )
    return frame.assign(y=random.choice(["won", "lost"], rows))


@pytest.fixture(scope="module")
def model(engine, messy):
    return engine.export(messy, **QUICK)


@pytest.fixture
def saved(tmp_path):
    def saved(frame, **options):
        frame.to_csv(tmp_path / "new.csv", **{"index": False} | options)
        return tmp_path / "new.csv"

    return saved


def chances(model, path, **settings):
    return predicted(model, path, proba=True, **settings)["proba_won"].to_numpy()


@pytest.fixture
def expected(model, messy, saved):
    return chances(model, saved(messy))


@pytest.mark.parametrize("header", [True, False])
def test_the_export_predicts_the_same_from_what_pandas_reads(model, messy, saved, expected, header):
    path = saved(messy.drop(columns="y"), header=header)
    frame = pd.read_csv(path, header=0 if header else None)
    assert joblib.load(model).predict_proba(frame)[:, 1] == pytest.approx(expected)
    assert chances(model, path) == pytest.approx(expected)


def test_the_export_warns_where_pandas_merges_a_level_with_gaps(engine, messy, saved):
    both = messy.assign(veneer=messy["veneer"].replace(" Stone", ""))
    with pytest.warns(UserWarning, match="keep_default_na=False"):
        engine.model(both, **QUICK).predict(pd.read_csv(saved(both)))


def test_columns_may_be_reordered_extra_recased_or_written_otherwise(model, messy, saved, expected):
    other = messy.assign(
        extra=1,
        post=messy["post"].str.lstrip("0"),
        size=messy["size"].str.replace(".", ","),
        member=messy["member"].replace({"TRUE": "yes", "false": "No"}),
        day=pd.to_datetime(messy["day"], dayfirst=True).dt.strftime("%m/%d/%Y"),
    ).rename(columns={"region": "REGION"})
    order = [*reversed(other.columns.drop(["size", "size "])), "size", "size "]
    assert chances(model, saved(other[order], sep=";")) == pytest.approx(expected)


@pytest.mark.parametrize("header", [True, False])
def test_a_row_alone_is_predicted_as_among_others(model, messy, saved, expected, header):
    alone = [chances(model, saved(messy[at : at + 1], header=header))[0] for at in range(12)]
    assert alone == pytest.approx(expected[:12])


def test_one_columns_date_order_does_not_spread_to_another(engine, messy, saved):
    both = messy.assign(paid=pd.to_datetime(messy["day"], dayfirst=True).dt.strftime("%m/%d/%Y").to_numpy()[::-1])
    model, open_to_doubt = engine.export(both, **QUICK), both["day"].str[:2] <= "12"
    whole = chances(model, saved(both))
    assert chances(model, saved(both[open_to_doubt])) == pytest.approx(whole[open_to_doubt])


def test_a_date_order_that_shows_only_after_some_rows_were_predicted_is_refused(model, messy, saved, monkeypatch):
    monkeypatch.setattr("engine.data.readers.lines.MOST_LINE_BYTES", 1024)
    with pytest.raises(InputError, match=r"read\.dates"):
        predicted(model, saved(messy.assign(day=["01/02/2024"] * 119 + ["01/13/2024"])))


@pytest.mark.parametrize("write", ["to_csv", "to_parquet", "to_excel"])
def test_no_rows_give_a_header(model, messy, tmp_path, write):
    with (tmp_path / "new").open("wb") as file:
        getattr(messy[:0], write)(file, index=False)
    assert predicted_text(model, tmp_path / "new", keep=["id"])[0] == "id,y\n"


@pytest.mark.parametrize("row", [0, 3, 5])
def test_a_row_of_gaps_is_predicted_in_its_place(model, messy, saved, expected, row):
    gappy = messy[:6].copy()
    gappy.iloc[row] = ""
    assert np.delete(chances(model, saved(gappy)), row) == pytest.approx(np.delete(expected[:6], row))


def test_a_spreadsheets_padding_is_not_predicted(model, messy, saved):
    assert len(predicted(model, saved(messy.reindex(range(200))))) == 120


def test_a_file_of_one_text_column(engine, saved):
    notes = pd.DataFrame({"note": [f"ok; {'bad' if at % 2 else 'good'} | day{at}" for at in range(40)]})
    model = engine.export(notes.assign(y=["a", "b"] * 20), **QUICK)
    assert predicted(model, saved(notes))["y"].tolist() == ["a", "b"] * 20


def test_a_missing_column_is_named(model, messy, saved):
    with pytest.raises(InputError, match="'price'"):
        predicted(model, saved(messy.drop(columns="price")))


def test_unseen_values_and_unreadable_cells_are_counted(model, messy, saved):
    odd = messy.assign(member="")
    odd.loc[:2, "region"], odd.loc[:1, "price"] = "MARS", "free"
    said = predicted_text(model, saved(odd))[1]
    assert all(text in said for text in ("'region', 3 cells", "'price', 2 unreadable", "'member' is missing in every"))


def test_kept_columns_come_first_as_they_were_written(model, messy, saved):
    lines = predicted_text(model, saved(messy), keep=["id"], proba=True)[0].splitlines()
    assert lines[0] == "id,y,proba_lost,proba_won"
    assert [line.split(",")[0] for line in lines[1:]] == messy["id"].tolist()


def test_formulas_stay_text_and_numbers_stay_numbers(model, messy, saved):
    cells = ["=1+1", "@SUM(A1)", "\t+cmd", "-a", "-1.5", "+3", "-", "-1e5", "a\rb"]
    path = saved(messy[: len(cells)].assign(note=cells), quoting=1)
    assert predicted(model, path, keep=["note"])["note"].tolist() == [f"'{cell}" for cell in cells[:4]] + cells[4:]
    assert "4 cells" in predicted_text(model, path, keep=["note"])[1]
    assert predicted(model, path, keep=["note"], raw=True)["note"].tolist() == cells


def test_escape_sequences_do_not_reach_a_terminal():
    terminal = type("Terminal", (io.BytesIO,), {"isatty": lambda self: True})()
    CsvWriter(terminal).write(pd.DataFrame({"\x1b[1m": ["\x1b[2J"]}))
    assert terminal.getvalue() == b"\\x1b[1m\n\\x1b[2J\n"


def test_memory_does_not_grow_with_the_file(model, messy, saved, tmp_path, monkeypatch):
    monkeypatch.setattr("engine.data.readers.lines.MOST_LINE_BYTES", 2**17)
    monkeypatch.setattr("engine.data.readers.streams._BLOCK", 2**17)

    def peak(copies):
        rows = new_rows(model, saved(pd.concat([messy] * copies)))
        with (tmp_path / "out.csv").open("wb") as output:
            tracemalloc.start()
            predict(rows, output, ["id"], True, False, lambda progress: None)
            most = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return most

    assert peak(200) < 1.5 * peak(40)


def test_a_sample_is_explored_and_all_rows_are_exported(engine, messy, saved, expected):
    assert engine.run(messy, sample=80, **QUICK).facts.rows == 80
    assert chances(engine.export(messy, sample=80, **QUICK), saved(messy)) == pytest.approx(expected, abs=1e-4)
