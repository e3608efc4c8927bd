import bz2
import gzip
import hashlib
import io
import json
import lzma
import urllib.error
import zipfile

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.datasets import dump_svmlight_file

from engine.data.loading import load_table
from engine.errors import InputError
from engine.recipe import Recipe
from engine.source import Source
from tests.reading import kinds_of, load, messages, values_of


def zipped(data, names=("table.csv",)):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, data)
    return buffer.getvalue()


def written(write, **options):
    write(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def as_csv(frame, **options):
    return frame.to_csv(index=False, **options)


def as_arff(frame):
    kinds = {name: "numeric" if frame[name].dtype.kind in "if" else "string" for name in frame}
    attributes = "".join(f"@attribute {name} {kind}\n" for name, kind in kinds.items())
    return f"% made up\n@relation t\n{attributes}@data\n" + as_csv(frame, header=False, na_rep="?")


FORMS = {
    "gzip": lambda frame: gzip.compress(as_csv(frame).encode()),
    "bzip2": lambda frame: bz2.compress(as_csv(frame).encode()),
    "xz": lambda frame: lzma.compress(as_csv(frame).encode()),
    "zip": lambda frame: zipped(as_csv(frame)),
    "european": lambda frame: as_csv(frame, sep=";", decimal=",", lineterminator="\r\n").encode("utf-8-sig"),
    "utf-16": lambda frame: as_csv(frame, sep="\t").encode("utf-16"),
    "report": lambda frame: f"Sales report\n\n{as_csv(frame, na_rep='N/A')}\nSource: the shop\n",
    "xlsx": lambda frame: written(frame.to_excel, index=False, startrow=2, startcol=1),
    "parquet": lambda frame: written(frame.convert_dtypes().to_parquet),
    "feather": lambda frame: written(frame.to_feather),
    "jsonl": lambda frame: frame.to_json(orient="records", lines=True),
    "arff": as_arff,
} | {
    f"json {shape}": lambda frame, shape=shape: frame.to_json(orient=shape)
    for shape in ("records", "columns", "index", "split")
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_tables_values_and_scores(form, read, engine, table_for, tmp_path):
    frame = table_for("binary")
    expected = {name: [None if pd.isna(cell) else cell for cell in frame[name]] for name in frame}
    assert values_of(read(FORMS[form](frame))) == expected
    assert engine.run(tmp_path / "table", folds=2).fold_scores == engine.run(frame, folds=2).fold_scores


def test_a_saved_index_is_no_feature(read, table_for):
    assert kinds_of(read(table_for("binary").sample(200, random_state=0).to_csv()))["Unnamed: 0"] == "id"


def test_sheets_are_chosen_by_name_or_number(read, mixed):
    with pd.ExcelWriter(buffer := io.BytesIO()) as workbook:
        mixed[:20].to_excel(workbook, sheet_name="May", index=False)
        mixed[:30].to_excel(workbook, sheet_name="June", index=False)
    with pytest.raises(InputError, match=r"'May', 'June'.*read\.sheet"):
        read(buffer.getvalue())
    assert [read(buffer.getvalue(), **{"read.sheet": sheet}).rows for sheet in ("May", "2")] == [20, 30]


def test_json_records_may_nest_and_leave_out_keys(read):
    table = read('{"a": 1, "b": {"c": "x"}}\n{"a": 2, "d": 12345678901234567891}\n')
    assert values_of(table) == {"a": [1, 2], "b.c": ["x", None], "d": [None, "12345678901234567891"]}


@pytest.mark.parametrize("zero_based", [True, False])
def test_svmlight_stays_sparse(read, zero_based):
    matrix = scipy.sparse.csr_matrix(np.random.default_rng(0).poisson(0.5, (30, 8)) / 4)
    labels = np.arange(30) % 2 * 2 - 1
    table = read(written(lambda file: dump_svmlight_file(matrix, labels, file, zero_based=zero_based)))
    assert (table.matrix != matrix).nnz == 0
    assert values_of(table) == {"label": labels.tolist()}


def test_labels_with_indices_and_indices_alone(read):
    assert read("1\t1 3 \n0\t2 \n0\t\n").matrix.toarray().tolist() == [[1, 0, 1], [0, 1, 0], [0, 0, 0]]
    assert read("1 3\n2\n").rows == 2


def test_a_pipe_is_read_like_a_file(cli):
    done = cli("inspect", "-", "--json", input="a;b\n1,5;x\n2,5;y\n")
    assert (done.json["rows"], [column["kind"] for column in done.json["columns"]]) == (2, ["number", "category"])


def test_a_sample_is_the_same_rows_in_every_format(read, mixed, tmp_path):
    table = read(as_csv(mixed), sample=50)
    assert table.values["cost"].tolist() == mixed["cost"][table.positions].tolist()
    assert "50 of the table's 300" in messages(table.findings)
    mixed.to_parquet(tmp_path / "t")
    assert load(tmp_path / "t", sample=50).positions.tolist() == table.positions.tolist()


class Reply(io.BytesIO):
    def info(self):
        return {}


def test_openml_through_a_mock(monkeypatch):
    arff = b"@relation t\n@attribute x numeric\n@attribute y {a,b}\n@data\n1.5,a\n2.5,b\n"
    about = {"id": "7", "name": "t", "version": "1", "status": "active", "format": "ARFF", "file_id": "7"}
    about |= {"description": "made up"}
    about |= {"url": "http://localhost/data/download/7", "md5_checksum": hashlib.md5(arff).hexdigest()}
    flags = {"is_ignore": "false", "is_row_identifier": "false", "number_of_missing_values": "0"}
    features = [
        {"index": "0", "name": "x", "data_type": "numeric", "is_target": "false"} | flags,
        {"index": "1", "name": "y", "data_type": "nominal", "is_target": "true"} | flags,
    ]
    replies = {
        "/list/": {"data": {"dataset": [{"did": 7, "name": "t", "version": 1}]}},
        "/features/": {"data_features": {"feature": features}},
        "/qualities/": {"data_qualities": {"quality": [{"name": "NumberOfInstances", "value": "2"}]}},
        "/json/data/7": {"data_set_description": about},
    }

    def answer(opener, request, *arguments):
        reply = next((reply for part, reply in replies.items() if part in request.full_url), None)
        return Reply(json.dumps(reply).encode() if reply else arff)

    monkeypatch.setattr("urllib.request.OpenerDirector.open", answer)
    for name in ("7", "t"):
        table = load_table(Source("openml", name, name), Recipe(), name)
        assert values_of(table) == {"x": [1.5, 2.5], "y": ["a", "b"]}


def test_openml_offline(monkeypatch):
    def refuse(*arguments):
        raise urllib.error.URLError("no route")

    monkeypatch.setattr("urllib.request.OpenerDirector.open", refuse)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with pytest.raises(InputError, match="OpenML cannot be reached"):
        load_table(Source("openml", "8", "openml:8"), Recipe(), "8")
