import pytest

import lab


def test_comparisons_looks_and_runs_last_from_one_process_to_the_next(cli, table_for, tmp_path):
    table_for("binary")[:280].to_csv(tmp_path / "t.csv", index=False)
    compared = cli(*"compare t.csv --target y --vary models=dummy,linear,linear+tree --json".split()).json
    assert compared["metric"] == "roc_auc"
    assert [(run["value"], run["verdict"]) for run in compared["runs"]] == [
        ("dummy", "baseline"),
        ("linear", "better"),
        ("linear+tree", "better"),
    ]
    linear = compared["runs"][1]
    assert linear["interval"][0] < linear["difference"] == pytest.approx(linear["score"] - 0.5)

    holdout = cli(*"run t.csv --target y --set models=linear --reveal-holdout --json".split()).json["holdout"]
    assert (holdout["looks"], holdout["score"]) == (1, holdout["metrics"]["roc_auc"])

    with lab.open(tmp_path / "t.csv", target="y") as bench:
        base, run = bench.run(models=["dummy"]), bench.run(models=["linear"])
        assert (bench.compare(base, run).verdict, bench.compare(run, base).verdict) == ("better", "worse")
        swept = bench.compare(models=["dummy", "linear", ["linear", "tree"]])
        assert [list(row.interval) for row in swept] == [row["interval"] for row in compared["runs"]]
        assert bench.reveal_holdout(run).looks == 2

    history = cli("history", "t.csv", "--json").json["runs"]
    assert sorted(run["score"] for run in history) == sorted(run["score"] for run in compared["runs"])
