import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.steps.columns import flags, take
from engine.steps.formula import Formula
from engine.steps.formula_values import FUNCTIONS, LEARNED
from engine.steps.formulas import Formulas

FRAME = pd.DataFrame(
    {
        "a": [1.5, -2, 0, np.nan, 7, 3],
        "b": [2.0, 4, 0, 1, np.nan, 3],
        "g": ["x", "y", "x", "y", None, "x"],
        "name": ["Ann Lee", "Bo", "Cy de Vil", None, "Di Po", "Ed"],
        "day": pd.to_datetime(["2024-02-29 13:00", "1969-12-31 23:00", None, *["2020-01-05 00:00"] * 3]).as_unit("s"),
    }
)
COLUMNS = {
    **{name: FRAME[name].to_numpy() for name in ("a", "b", "day")},
    "g": pd.Categorical(FRAME["g"].astype(object)),
    "name": FRAME["name"].to_numpy(object, na_value=None),
    "µg per l": FRAME["b"].to_numpy(),
    "missing": FRAME["b"].to_numpy(),
    "flag": flags(np.arange(6) % 2 == 0),
}
a, b, g, name, day = (FRAME[column] for column in FRAME)
big, small = (a > 1).astype("boolean").mask(a.isna()), (b < 3).astype("boolean").mask(b.isna())


def evaluated(text, learn_from=COLUMNS):
    return Formulas({"new": text}).fit(learn_from).transform(COLUMNS)["new"]


def cells(values):
    spelled = (str(cell) if isinstance(cell, bool | np.bool_) else cell for cell in pd.Series(values).astype(object))
    return [None if pd.isna(cell) else round(cell, 9) if isinstance(cell, float) else cell for cell in spelled]


AGAINST_PANDAS = {
    "a + b * 2 - -1": a + b * 2 + 1,
    "a / b": a / b,
    "1 / b": (1 / b).replace(np.inf, np.nan),
    "a // 2 + a % 2 * b ** 2": a // 2 + a % 2 * b**2,
    "a ** 0": (a**0).mask(a.isna()),
    "a > 1 and b < 3": big & small,
    "(a > 1) | (b < 3)": big | small,
    "a > 1 & b < 3": big & small,
    "`missing` if g != '&' else missing": b.mask(g.isna()),
    "not a > 1": ~big,
    "0 <= a < 3": a.between(0, 3, inclusive="left").mask(a.isna()),
    "g in ['x', 'z']": g.isin(["x"]).mask(g.isna()),
    "b not in (2, 3)": (~b.isin([2, 3])).mask(b.isna()),
    "a if flag else b": a.where(a.index % 2 == 0, b),
    "where(a > 1, g, 'low')": g.where(a > 1, "low").mask(a.isna()),
    "flag == 'True'": a.index % 2 == 0,
    "sum(a, b)": FRAME[["a", "b"]].sum(axis=1),
    "mean(a, b) + max(a, b) * min(a, b)": (both := FRAME[["a", "b"]]).mean(axis=1)
    + both.max(axis=1) * both.min(axis=1),
    "log(a)": np.log(a.where(a > 0)),
    "isna(log(a))": ~(a > 0),
    "fillna(log(a), 0)": np.log(a.where(a > 0)).fillna(0),
    "mean(log(a), 1)": pd.concat([np.log(a.where(a > 0)), a.fillna(0) * 0 + 1], axis=1).mean(axis=1),
    "round(a / 7, 2) + clip(b, 1, 3)": (a / 7).round(2) + b.clip(1, 3),
    "fillna(a, b)": a.fillna(b),
    "`µg per l` * 2": b * 2,
    "upper(left(name, 2)) + g": name.str[:2].str.upper() + g,
    "right(name, 2)": name.str[-2:],
    "part(name, ' ', 2)": name.str.split().str[1],
    "part(name, ' ', -1)": name.str.split().str[-1],
    "len(name) * words(name)": name.str.len() * name.str.split().str.len(),
    "contains(name, 'e')": name.str.contains("e").mask(name.isna()),
    "year(day) + month(day) * day(day)": day.dt.year + day.dt.month * day.dt.day,
    "weekday(day) * 100 + hour(day)": day.dt.day_of_week * 100 + day.dt.hour,
    "day - '2020-01-01'": (day - pd.Timestamp("2020-01-01")) / pd.Timedelta(days=1),
    "day > '2020-01-05'": (day > "2020-01-05").mask(day.isna()),
    "a - median(a) + quantile(b, 0.9)": a - a.median() + b.quantile(0.9),
    "group_size(g)": a.groupby(g).transform("size"),
    **{f"group_{how}(a, g)": a.groupby(g).transform(how) for how in ("mean", "median", "min", "max", "sum", "std")},
}


@pytest.mark.parametrize("text", AGAINST_PANDAS)
def test_a_formula_equals_pandas(text):
    assert cells(evaluated(text)) == cells(AGAINST_PANDAS[text])


def test_statistics_come_from_the_training_rows_alone():
    training = take(COLUMNS, [0, 2])
    assert cells(evaluated("group_mean(a, g)", training)) == [0.75, None, 0.75, None, None, 0.75]
    assert cells(evaluated("median(a)", training)) == [0.75] * 6


@pytest.mark.parametrize(
    "text",
    [
        *("__import__('os')", "open('f')", "eval('1')", "a.real", "g[0]", "(lambda: 1)()", "[a for a in b]"),
        *(
            "(c := 1)",
            "f'{a}'",
            "abs(*a)",
            "round(a, digits=1)",
            "{1: 2}",
            "abs(a)(b)",
            "1 << 99",
            "a; b",
            "b'x'",
            "1j",
        ),
        *(
            "'x' * 1000000000",
            "[1] * 9",
            "1" * 400,
            "-" * 1999 + "1",
            "(" * 900 + ")" * 900,
            "a+" * 999 + "a",
            "a" * 2001,
        ),
    ],
    ids=lambda text: text[:20],
)
def test_code_and_excess_are_refused(text):
    with pytest.raises(ValueError, match=r"^formulas\.new: \w*"):
        evaluated(text)


def test_values_cannot_grow_without_bound():
    assert np.isnan(evaluated("9 ** 9 ** 9 ** 9")).all()
    doubling = {"t0": "name + name"} | {f"t{at + 1}": f"t{at} + t{at}" for at in range(100)}
    assert max(map(len, Formulas(doubling).fit_transform(COLUMNS)["t100"].categories)) == 1000


def compounds(parts):
    signs = st.sampled_from("+ - * / // % ** < == != >= and or & | in".split())
    return st.one_of(
        st.builds("({} {} {})".format, parts, signs, parts),
        st.builds("({} {})".format, st.sampled_from(["-", "not"]), parts),
        st.builds("({} if {} else {})".format, parts, parts, parts),
        st.builds("({} in [{}, {}])".format, parts, parts, parts),
        st.builds("{}({})".format, st.sampled_from([*FUNCTIONS, *LEARNED]), st.lists(parts, max_size=3).map(", ".join)),
    )


ATOMS = "a b g name day flag missing true None 0 -1 0.5 1e299 '' 'x' '2020-01-05'".split()


@settings(max_examples=300)
@given(
    st.recursive(st.sampled_from(ATOMS), compounds, max_leaves=6)
    | st.text("ab g`'\"\\()[],.+-*=<1e\n\0µ#", max_size=12)
)
def test_any_text_gives_a_column_or_a_reason(text):
    with contextlib.suppress(ValueError):
        if set(Formula(text).names) - set(COLUMNS):
            return
    try:
        assert len(evaluated(text)) == len(FRAME)
    except ValueError as error:
        assert str(error).startswith("formulas.new: ")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"formulas.f": "y == 'won'"}, "reads the target"),
        ({"columns.size.fill": "group_size(y)"}, "reads the target"),
        ({"formulas.f": "cots + 1"}, "Did you mean 'cost'"),
        ({"formulas.f": "h", "formulas.h": "f"}, "in a circle"),
        ({"formulas.f": "colour * 2"}, "formulas.f: a text stands where a number is needed"),
        ({f"formulas.f{at}": "1" for at in range(201)}, "at most 200"),
    ],
)
def test_a_recipe_s_formulas_are_checked_before_any_fit(engine, table_for, settings, message):
    with pytest.raises(InputError, match=message):
        engine.run(table_for("binary"), **settings)
