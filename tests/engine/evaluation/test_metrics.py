import numpy as np
import pytest
from sklearn import metrics

from engine.catalog.scoring import metrics_for
from engine.evaluation.holdout import draw_holdout
from engine.steps.metrics import Scorer


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("classes", "positive"), [(2, 0), (2, 1), (4, 1)])
def test_classification_metrics_equal_scikit_learns(classes, positive, seed):
    random = np.random.default_rng(seed)
    y = random.integers(0, classes, 80)
    probabilities = random.integers(1, 6, (80, classes)) + 2.0 * np.eye(classes)[y]  # with many ties
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    predicted, binary = probabilities.argmax(axis=1), classes == 2
    averaging = {"pos_label": positive} if binary else {"average": "macro"}
    truth, scores = (y == positive, probabilities[:, positive]) if binary else (np.eye(classes)[y], probabilities)
    expected = {
        "accuracy": metrics.accuracy_score(y, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, predicted),
        "f1": metrics.f1_score(y, predicted, **averaging),
        "f1_macro": metrics.f1_score(y, predicted, average="macro"),
        "precision": metrics.precision_score(y, predicted, **averaging),
        "recall": metrics.recall_score(y, predicted, **averaging),
        "roc_auc": metrics.roc_auc_score(truth, scores),
        "average_precision": metrics.average_precision_score(truth, scores),
        "log_loss": metrics.log_loss(y, probabilities),
        "cost": np.mean(2 * (y != positive) * (predicted == positive) + 5 * (y == positive) * (predicted != positive)),
        "mcc": metrics.matthews_corrcoef(y, predicted),
    }
    names = metrics_for("binary" if binary else "multiclass")
    assert Scorer("cost", positive, (2, 5)).all(y, probabilities) == pytest.approx(
        {name: expected[name] for name in names}
    )


def test_regression_metrics_equal_scikit_learns():
    y, predicted = np.random.default_rng(0).lognormal(size=(2, 50))
    assert Scorer("").all(y, predicted) == pytest.approx(
        {
            "rmse": metrics.root_mean_squared_error(y, predicted),
            "mae": metrics.mean_absolute_error(y, predicted),
            "rmsle": metrics.root_mean_squared_log_error(y, predicted),
            "r2": metrics.r2_score(y, predicted),
        }
    )


def test_what_cannot_be_computed_is_not_zero():
    found = Scorer("").all(np.zeros(4, int), np.tile([0.9, 0.1], (4, 1)))
    assert all(np.isnan(found[name]) for name in ("roc_auc", "precision", "recall", "mcc"))
    assert np.isnan(Scorer("").all(np.array([-5.0, 1.0]), np.ones(2))["rmsle"])


def test_holdout_is_stratified_nested_and_leaves_each_class_a_row():
    y = np.repeat([0, 1, 2], [200, 100, 1])
    small, large = draw_holdout(y, True, 0.1), draw_holdout(y, True, 0.5)
    assert np.bincount(y[small], minlength=3).tolist() == [20, 10, 0]
    assert set(small) < set(large)
    assert 2 not in y[large]
