import joblib
import numpy as np
import pytest

import lab


def test_a_frame_from_runs_to_an_export(table_for, tmp_path):
    table = table_for("multiclass").set_axis(np.arange(300)[::-1] // 2)
    with lab.open(table, target="y", holdout=0, metric="accuracy") as bench:
        base, vote = bench.run(), bench.run(models=["lightgbm", "linear"], ensemble="vote")
        assert vote.members[0]["score"] == base.score
        kept = vote.predictions()
        assert kept.index.equals(table.index)
        assert (kept["prediction"] == table["y"]).groupby(kept["fold"].to_numpy()).mean().tolist() == pytest.approx(
            vote.fold_scores
        )
        assert bench.run(vote.recipe).fold_scores == vote.fold_scores
        with pytest.raises(lab.InputError, match="does not apply"):
            bench.run(metric="rmse")
        path = bench.export(vote, tmp_path / "m.joblib")
    assert joblib.load(path).score(table, table["y"]) > vote.score


def test_a_wrong_target_is_refused_on_opening():
    with pytest.raises(ValueError, match="Did you mean 'species'"):
        lab.open("sample:iris", target="Species")
