import csv
import io
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.data.target import find_target
from engine.errors import InputError
from engine.recipe import Recipe
from tests.reading import kinds_of, load, messages, values_of


def table_text(separator=",", **columns):
    return pd.DataFrame(columns).to_csv(index=False, sep=separator)


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["$65,548 ", "$1,200.50", "($3)"], "number", [65548, 1200.5, -3]),
        (["42.10%", "7%", " "], "number", [42.1, 7, None]),
        (["1.234,5", "12,25 €", "1 000"], "number", [1234.5, 12.25, 1000]),
        (["1.5", "NA", "None", "?", "N/A", "inf", "2"], "number", [1.5, *[None] * 5, 2]),
        (["YES", "no", "Yes", ""], "boolean", ["True", "False", "True", None]),
        (["EU", "NA", "APAC", "?"], "category", ["EU", "NA", "APAC", None]),
        (["Stone", "None", "Brick"], "category", ["Stone", "None", "Brick"]),
        (["00123", "90210", "00123"], "category", ["00123", "90210", "00123"]),
        (
            ["12345678901234567891", "12345678901234567892"],
            "category",
            ["12345678901234567891", "12345678901234567892"],
        ),
        (["Zoe\u0308", "Zoë", "Al"], "category", ["Zoë", "Zoë", "Al"]),
    ],
)
def test_cells_keep_their_meaning(read, cells, kind, values):
    table = read(table_text(cell=cells, other=np.arange(len(cells)) * 3))
    assert (kinds_of(table)["cell"], values_of(table)["cell"]) == (kind, values)


def test_na_is_a_class_of_the_target_though_it_is_a_gap_among_numbers(read):
    table = read("x,y\n1.5,EU\nNA,NA\n2.5,APAC\n")
    assert find_target(table, "y", Recipe()).labels == ["APAC", "EU", "NA"]


def test_a_chosen_decimal_mark_leaves_codes_alone(read):
    codes = [f"{at:05}" for at in range(150)] * 2
    assert values_of(read(table_text(zone=codes), **{"read.decimal": "point"}))["zone"] == codes


def test_integer_codes_are_categories_and_quantities_are_not(read):
    random = np.random.default_rng(0)
    weights = random.pareto(1, 200)

    def drawn(values):
        return random.choice(values, 3000, p=weights / weights.sum())

    table = read(
        table_text(
            role=drawn(117_000 + random.choice(3000, 200, replace=False)),
            pay=drawn(random.integers(30_000, 120_000, 200)),
            pressure=random.normal(101_325, 40, 3000).astype(int),
        )
    )
    assert kinds_of(table) == {"role": "category", "pay": "number", "pressure": "number"}


def test_kinds_overrule(read):
    table = read("a,b\n1,007\n2,010\n5,007\n", **{"kinds.a": "category", "kinds.b": "number"})
    assert values_of(table) == {"a": ["1", "2", "5"], "b": [7, 10, 7]}
    with pytest.raises(InputError, match="'b' cannot be a number"):
        read("a,b\n1,x\n2,y\n", **{"kinds.b": "number"})


@pytest.mark.parametrize(
    ("cells", "setting", "choice", "first"),
    [
        (["01/02/2024", "03/04/2024"], "read.dates", "dayfirst", np.datetime64("2024-02-01")),
        (["1,234", "2,500"], "read.decimal", "comma", 1.234),
    ],
)
def test_an_ambiguous_column_names_the_setting(read, cells, setting, choice, first):
    text = table_text(";", cell=cells, other=["x", "y"])
    assert setting in messages(read(text).findings)
    settled = read(text, **{setting: choice})
    assert (settled.values["cell"][0], settled.findings) == (first, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_column_of_euros(read, encoding):
    text = "sum;paid\n" + "".join(f"€-{at}.286,23;no\n" for at in range(1, 10))
    assert values_of(read(text.encode(encoding)))["sum"][0] == -1286.23


def test_other_encodings_are_named(read):
    data = ("город,число\n" + "Москва и область,1\nНижний Новгород,2\n" * 9).encode("cp1251")
    with pytest.raises(InputError, match=r"read\.encoding"):
        read(data)
    assert list(read(data, **{"read.encoding": "cp1251"}).columns) == ["город", "число"]


WORDS = ["red", "año", "a,b", "x;y", 'say "hi"', "two\nlines", "None", "café crème", "[b", "it's"]
NUMBERS = ["{:.2f}", "{:,.2f}", "€{:,.2f}", "{:.2f}%", " {:.2f} "]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y/%m/%d", "%d-%b-%y"]


@settings(max_examples=120)
@given(st.randoms(use_true_random=True))
def test_random_tables_in_random_forms_come_back(tmp_path_factory, random):
    rows, marks = random.randint(3, 30), str.maketrans(",.", random.choice([",.", ".,"]))
    number, day, truths = (
        random.choice(NUMBERS),
        random.choice(DATES),
        random.choice([("no", "YES"), ("False", "true")]),
    )
    makers = [
        (lambda at: random.randint(-(10**6), 10**6) / 100, lambda cell: number.format(cell).translate(marks)),
        (lambda at: random.choice(WORDS), str),
        (lambda at: ["False", "True"][at % 2], lambda cell: truths[cell == "True"]),
        (
            lambda at: date(2024, random.randint(1, 12), random.randint(1 if at else 13, 28)),
            lambda cell: f"{cell:{day}}",
        ),
    ]
    chosen = [makers[0], *random.choices(makers, k=random.randint(1, 4))]
    columns = {
        f"col {at}": [None if row > 2 and at and random.random() < 0.2 else make(row) for row in range(rows)]
        for at, (make, _) in enumerate(chosen)
    }
    gap, text = random.choice(["", "?", "N/A", " "]), io.StringIO()
    writer = csv.writer(
        text,
        delimiter=random.choice(",;\t|"),
        lineterminator=random.choice(["\n", "\r\n"]),
        quoting=random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    writer.writerows([*random.choice([[], [["Yearly report"], []]]), columns])
    for row in zip(*columns.values(), strict=True):
        writer.writerow(gap if cell is None else spell(cell) for cell, (_, spell) in zip(row, chosen, strict=True))
    writer.writerows(random.choice([[], [[]], [[], ["Source: made up"]]]))
    path = tmp_path_factory.getbasetemp() / "random table"
    path.write_bytes(text.getvalue().encode(random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
    expected = {
        name: [np.datetime64(cell) if isinstance(cell, date) else cell for cell in cells]
        for name, cells in columns.items()
    }
    assert values_of(load(path)) == expected, text.getvalue()
