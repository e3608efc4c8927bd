import pytest

from engine.errors import InputError
from tests.reading import messages, values_of

BODY = "".join(f"{name},{at}.5,{at * at}\n" for at, name in enumerate(["ann", "bob", "cy"] * 3))
CLEAN = "name,size,count\n" + BODY


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Report\n" + CLEAN, "1 title line"),
        ("Report,,\n,,\n" + CLEAN, "1 title line"),
        ("Made by,the shop\nPeriod,spring\n\n" + CLEAN, "2 title lines"),
        ("# a, b\n# c\n" + CLEAN, "2 title lines"),
        (CLEAN.replace("cy,2.5", "name,size,count\ncy,2.5"), "1 repeated header"),
        (CLEAN.replace(",", " "), ""),
        (CLEAN.replace("cy,2.5", '# checked\n"cy" ,2.5'), "1 comment line"),
        ("sep=,\n" + CLEAN, ""),
        (CLEAN + "\n\n,,\n", "3 blank rows"),
        (CLEAN.replace("cy,2.5", "\n,,\n  \ncy,2.5"), "3 blank rows"),
        (CLEAN + "Total,40.5,204\n", "1 footer line"),
        (CLEAN + "\nchecked twice,,\n", "1 footer line"),
        (CLEAN + "Source: the shop,,\n", "1 footer line"),
        ("name,size,count\n,cm,pieces\n" + BODY, "1 line of units"),
        ("name,size,count\n" + BODY.replace("\n", ",\n"), ""),
        (CLEAN.replace(",", " , "), ""),
        (CLEAN.replace("\n", "\r"), ""),
    ],
)
def test_what_surrounds_the_table_is_skipped_and_counted(read, text, said):
    table = read(text)
    assert values_of(table) == values_of(read(CLEAN))
    assert said in messages(table.findings)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a\n1\n", 1),
        ("a,b\nx,y\n", 1),
        ("1,2\n", 1),
        ("1\n2\n3\n", 3),
        ("note\nfirst of all\nSource: me\nthe very last of them\n", 3),
        ("a,b,c,d\n1,,,\n,2,,\nx,,,\n,,,4\n", 4),
        ("x,,,\nx,1,2,3\ny,4,5,7\nx,4,1,7\n", 4),
        ("5,,,\n6,1,2,3\n2,4,5,7\n1,4,1,7\n", 4),
        ("<5,7,2,9\n6,1,2,3\n2,4,5,7\n1,4,1,7\n", 4),
        ("title,year,score\nAlien,1979,8.5\nHeat,1995,8.3\nTotal Recall,1990,\n", 3),
        ("kind,a,b\nlow,1,2\nhigh,3,4\naverage,5,\n", 3),
        ("name,a,b,c\nx,,,\ny,1,2,3\nw,1,2,3\nv,1,2,3\n\nz,,,\n", 5),
        ("name,a,b\nPen,,\nInk,1,2\nCap,1,2\nNote pad,,\n", 4),
        ("name,a,b\nAnn Lee,1,2\nBo Ek,3,4\nCy de la Mar,,\n", 3),
        ('a,b\n1,"two\nSource: lines"\n', 1),
        ("a,b\n" + "1,some words\n" * 20 + "2,padded\0\n", 21),
        ("a,b\n#1,2\n# 3,4\n", 2),
    ],
)
def test_tiny_and_gappy_tables_lose_no_row(read, text, rows):
    assert read(text).rows == rows


@pytest.mark.parametrize(
    ("first", "names"),
    [
        ("a,,a", ["a", "Unnamed: 1", "a.1"]),
        ("0,1,2", ["0", "1", "2"]),
        ("land,2019,2020", ["land", "2019", "2020"]),
        ("land,1/22/20,1/23/20", ["land", "1/22/20", "1/23/20"]),
        ("ann,7.5,3", ["c1", "c2", "c3"]),
    ],
)
def test_names(read, first, names):
    assert list(read(f"{first}\n{BODY}").columns) == names


def test_settings_overrule_the_layout(read):
    assert read(CLEAN, **{"read.header": "none"}).rows == 10
    assert list(read(CLEAN, **{"read.header": 2}).columns) == ["ann", "0.5", "0"]
    lined_up = read("  a    b \n 1.5   x \n12.5   y \n", **{"read.separator": "space"})
    assert values_of(lined_up) == {"a": [1.5, 12.5], "b": ["x", "y"]}


def test_one_column_with_decimal_commas(read):
    assert values_of(read("price\n1,5\n2\n3,25\n")) == {"price": [1.5, 2, 3.25]}


def test_quotes_may_follow_a_space(read):
    assert values_of(read('a, b\n1, "x, y"\n2, "z"\n'))["b"] == ["x, y", "z"]


def test_rows_may_stop_before_a_column_that_is_empty(read):
    table = read("a,b,c\n1,2,\n3,4\n5,6\n")
    assert values_of(table) == {"a": [1, 3, 5], "b": [2, 4, 6], "c": [None] * 3}
    assert "2 short rows" in messages(table.findings)


def test_an_irregular_row_far_down_neither_repeats_nor_loses_rows(read, monkeypatch):
    monkeypatch.setattr("engine.data.readers.lines.MOST_LINE_BYTES", 256)
    lines = [f"{at},x\n" for at in range(1000)]
    lines[700] = '\n700,"x\ny"\n'
    assert values_of(read("a,b\n" + "".join(lines)))["a"] == list(range(1000))
    lines[900] = "900\n"
    with pytest.raises(InputError, match="Line 904 has 1 cell"):
        read("a,b\n" + "".join(lines))
