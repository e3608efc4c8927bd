import io
import subprocess
import sys

import joblib
import pandas as pd
import pytest


def test_from_a_table_to_predictions(cli, table_for, tmp_path):
    table = table_for("binary")
    table.to_csv(tmp_path / "train.csv.gz", index=False)
    table.drop(columns="y").to_parquet(tmp_path / "new.parquet")
    (tmp_path / "r.toml").write_text('version = 1\nmodels = ["linear", "forest"]\nfolds = 4\n')
    run = cli(
        *(
            "run train.csv.gz --target y --recipe r.toml --set folds=3 --json --export m.joblib --predictions p.csv"
        ).split()
    ).json
    assert {
        "task",
        "rows",
        "metric",
        "score",
        "metrics",
        "classes",
        "confusion",
        "warnings",
        "seconds",
        "recipe",
    } < run.keys()
    assert (run["rows"], run["classes"], len(run["fold_scores"])) == (255, ["lost", "won"], 3)
    assert run["score"] == pytest.approx(sum(run["fold_scores"]) / 3)
    kept = pd.read_csv(tmp_path / "p.csv", index_col="row")
    assert pd.crosstab(table["y"][kept.index], kept["prediction"]).to_numpy().tolist() == run["confusion"]
    predicted = pd.read_csv(io.StringIO(cli("predict", "m.joblib", "new.parquet").stdout))
    assert predicted["y"].tolist() == joblib.load(tmp_path / "m.joblib").predict(table).tolist()


def test_spaceship_titanic(cli, real_data):
    folder = real_data / "cases" / "spaceship_titanic"
    settings = "--set models=lightgbm,catboost --set ensemble=vote --set holdout=0 --export m.joblib --json".split()
    assert cli("run", folder / "train.csv", "--target", "Transported", *settings).json["metrics"]["accuracy"] >= 0.80
    header, *lines = cli("predict", "m.joblib", folder / "test.csv").stdout.splitlines()
    assert (header, len(lines), set(lines)) == ("Transported", 4277, {"True", "False"})


def test_inspect(cli):
    kinds = {column["name"]: column["kind"] for column in cli("inspect", "sample:customers", "--json").json["columns"]}
    assert [kinds[name] for name in ("customer_id", "plan", "age", "churned")] == [
        "id",
        "category",
        "number",
        "boolean",
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run absent.csv --target y", "absent.csv: no such file"),
        ("run empty.csv --target y", "empty"),
        ("run t.csv --target clas", "Did you mean 'class'"),
        ("run t.csv --target same", "only one class"),
        ("run t.csv --target class --set reducer=pcaa", "Did you mean 'pca'"),
        ("run t.csv --target class --export t.csv", "is being read"),
        ("run t.csv --target class --recipe m.recipe.toml --set folds=2 --export m.joblib", "is being read"),
        ("run t.csv --target class --export /dev/stdout", "ordinary file"),
        ("run t.csv", "--target"),
        ("predict t.csv t.csv", "not a model"),
    ],
)
def test_mistakes_get_one_line(cli, tmp_path, words, message):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "m.recipe.toml").touch()
    (tmp_path / "t.csv").write_text("x,same,class\n" + "1.5,a,u\n2.5,a,v\n" * 10)
    done = cli(*words.split(), status=2)
    assert message in done.stderr.splitlines()[-1]
    assert not done.stdout


@pytest.mark.parametrize(
    ("module", "barred"),
    [("lab.app, lab.cli", "pandas sklearn numpy"), ("engine.runtime.handlers.runs", "textual plotext")],
)
def test_each_process_imports_only_its_own_libraries(module, barred):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not set(loaded) & set(barred.split())
