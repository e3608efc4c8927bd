import contextlib
import gzip
import io
import random
import resource
import zipfile

import pandas as pd
import pytest

from engine import limits
from engine.data.summary import summarize
from engine.data.target import find_target
from engine.errors import InputError
from engine.recipe import Recipe
from engine.source import Source
from tests.reading import load

CSV = "a,b,c\n" + "".join(f"{at},{at}.5,x{at % 3}\n" for at in range(30))


def saved(write):
    getattr(pd.read_csv(io.StringIO(CSV)), write)(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("[]", "no rows"),
        (CSV[:-8], "Line 31 has 2 cells.*cut short"),
        (CSV + '1,2,"x', "Line 32 opens a quote"),
        ("name,b\nAnn Lee,1\nBo Ek,2\nCy Ma", "Line 4 has 1 cell"),
        (CSV.replace("7,7.5,", "7,7.5,,"), "Line 9 has 4 cells"),
        (CSV.replace("7,7.5,", "7,"), "Line 9 has 2 cells"),
        (CSV.replace("7,7.5,", '7,7.5,"'), "Line 9 opens a quote"),
        (random.Random(0).randbytes(5000), "binary"),
        (gzip.compress(CSV.encode())[:-20], "cut short"),
        (saved("to_parquet")[:-20], "cut short"),
        (saved("to_feather")[:-20], "cut short"),
        (saved("to_excel").replace(b"xl/workbook.xml", b"xl/workbooq.xml"), "damaged|no sheets"),
        (saved("to_excel")[:-20], "cut short"),
        ('[{"a": 1},\n{"a": ', "Line 2 is not valid JSON"),
        ('{"a": 1}\n{"a": 2}\n{"a', "Line 3 is not valid JSON"),
        ("1 1:2\n" * 12 + "1 x:2\n", "Line 13 is not valid svmlight"),
        ("@relation t\n@attribute a numeric\n@data\n1\n1,2\n", "Line 5 is not valid ARFF"),
        (",".join(["1"] * (limits.MOST_COLUMNS + 1)), "limit is 20,000"),
        ("1 999999999:1\n", "limit is 20,000,000"),
    ],
    ids=lambda value: value[-25:] if isinstance(value, str) else "bytes",
)
def test_bad_files_get_a_short_message(read, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content)
    assert len(str(caught.value)) < 250


def test_a_folder_a_missing_file_and_an_unreadable_one(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="is a folder"):
        Source.of_file(tmp_path)
    with pytest.raises(InputError, match="no such file"):
        Source.of_file(tmp_path / "t")

    def refuse(*arguments):  # permissions do not bind root
        raise PermissionError(13, "Permission denied")

    (tmp_path / "t").write_text(CSV)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="permission denied"):
        patch.setattr("pathlib.Path.open", refuse)
        load(tmp_path / "t")


def test_too_many_classes(read):
    table = read("x,y\n" + "".join(f"1.5,k{at // 2}\n" for at in range(2 * limits.MOST_CLASSES + 2)))
    with pytest.raises(InputError, match="limit is 1,000 classes"):
        find_target(table, "y", Recipe())


def test_a_table_too_large_for_the_memory_is_refused_and_can_be_sampled(read, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 500}))
    for content in (CSV, gzip.compress(CSV.encode())):
        with pytest.raises(InputError, match="sample=100000"):
            read(content)
        assert read(content, sample=10).rows == 10


def test_a_packed_giant_is_refused_under_a_cap_on_memory(cli, tmp_path):
    (tmp_path / "giant.gz").write_bytes(gzip.compress(b"1,2\n" * 2**22) * 1000)
    done = cli(
        "inspect", "giant.gz", status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30,) * 2)
    )
    assert "sample" in done.stderr


def test_a_sheet_with_one_cell_far_away_is_refused(read):
    with zipfile.ZipFile(io.BytesIO(saved("to_excel"))) as old, zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
        far = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", far).replace(b"A1:D31", b"A1:XFD1048576"))
    with pytest.raises(InputError, match="memory"):
        read(buffer.getvalue())


SEEDS = {
    "csv": 'Title\n\nid,day,sum,"a b"\n1,01/02/2024,"1,5",yes\n2,13/02/2024,$3,no\n3,,4%,\nTotal,,8,\n',
    "json": '[{"a": 1, "b": {"c": [1, 2]}, "d": "2024-01-01"}, {"a": null, "b": 1e400, "d": "\\u00e9"}]',
    "columns": '{"columns": ["a", "b"], "data": [[1, "x"], [true, 2]]}',
    "jsonl": '{"a": 1, "b": "x"}\n{"a": 2.5, "b": null}\n',
    "svmlight": "+1 1:0.5 3:1\n-1 2:1e3 # note\n",
    "indices": "1\t1 3 7\n0\t2 4\n",
    "arff": "@relation t\n@attribute a numeric\n@attribute b {x,y}\n@attribute d date\n@data\n1,x,2024-01-01\n{1 y}\n",
}
PIECES = [*'",;\t\n\r {}[]:#.-e0\0\\%é²٣', "9" * 30, "9" * 5000, "\\ud800", "nan", "inf", "1e999", "0000-00-00", "\n\n"]


@pytest.mark.parametrize("seed", SEEDS)
def test_damaged_files_are_read_or_refused(read, seed):
    chance, opened = random.Random(seed), 0
    for _ in range(100):
        text = SEEDS[seed]
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(["", *PIECES]) + text[at + chance.choice([0, 0, 1, 5, 999]) :]
        with contextlib.suppress(InputError):
            opened += summarize(read(text)).rows > 0
    assert opened


def test_escape_sequences_show_as_text_on_the_command_line(cli, tmp_path):
    (tmp_path / "t.csv").write_text("\x1b[31mred,[/]y\n" + "\x1b]0;x\x07,[b\nplain,\x1b[2J\n" * 10)
    shown = cli("inspect", "t.csv").stdout + cli("run", "t.csv", "--target", "[/]y", "--set", "folds=2").stdout
    assert "\x1b" not in shown
    assert all(text in shown for text in ("\\x1b[31mred", "[/]y", "[b", "\\x1b[2J"))
