import joblib
import pytest
from sklearn import metrics

from engine.errors import InputError
from tests.reading import scored

QUICK = {"models": "linear", "folds": 2}


@pytest.fixture
def score_of(engine, tmp_path):
    def score_of(trained, new, labels=None):
        new.to_csv(tmp_path / "new.csv", index=False)
        if labels is not None:
            (tmp_path / "labels").write_text("".join(f"{label}\n" for label in labels))
        return scored(engine.export(trained, **QUICK), tmp_path / "new.csv", labels and tmp_path / "labels")

    return score_of


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_scores_are_scikit_learns(engine, score_of, table_for, task):
    trained, new = table_for(task)[:200], table_for(task)[200:]
    result, answers = score_of(trained, new), joblib.load(engine.export(trained, **QUICK)).predict(new)
    if task == "regression":
        assert result["score"] == pytest.approx(metrics.root_mean_squared_error(new["y"], answers))
    else:
        assert result["metrics"]["accuracy"] == pytest.approx(metrics.accuracy_score(new["y"], answers))
        assert result["confusion"] == metrics.confusion_matrix(new["y"], answers).tolist()


@pytest.mark.parametrize(
    ("trained", "given", "header"),
    [
        ((0, 1), ("-1", "1"), []),
        ((-1, 1), ("-1.0", "+1"), ["y"]),
        ((0, 1), ("-1", "+1"), []),
        ((0, 1), "NY", ["truth"]),
    ],
)
def test_labels_from_another_file_in_another_spelling(score_of, table_for, trained, given, header):
    won = table_for("binary")["y"] == "won"
    table = table_for("binary").assign(y=[trained[truth] for truth in won])
    result = score_of(table, table.drop(columns="y"), [*header, *(given[truth] for truth in won)])
    assert result["metrics"] == score_of(table, table)["metrics"]


def test_what_cannot_be_scored_is_named(score_of, table_for):
    table = table_for("binary")
    with pytest.raises(InputError, match=r"'lost\.', 'won\.' do not match"):
        score_of(table, table.assign(y=table["y"] + "."))
    with pytest.raises(InputError, match="--labels"):
        score_of(table, table.drop(columns="y"))
    with pytest.raises(InputError, match="2 labels, but there are 300 rows"):
        score_of(table, table, ["won", "lost"])


def test_a_new_class_is_a_mistake_and_a_gap_is_left_out(score_of, table_for):
    new = table_for("multiclass")
    new.loc[0, "y"], new.loc[1, "y"] = "other", None
    result = score_of(table_for("multiclass"), new)
    assert (result["rows"], result["classes"][-1], sum(result["confusion"][-1])) == (299, "other", 1)
    assert {warning["code"] for warning in result["warnings"]} == {"unknown_labels", "missing_target"}
