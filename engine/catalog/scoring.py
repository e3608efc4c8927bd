"""Metrics and folds. The metrics are computed in `engine.steps.metrics`."""

from engine.catalog.entry import CLASSIFICATION, Entry, Setting, one_of
from engine.catalog.values import Number
from engine.steps.losses import LOSSES

_BINARY, _REGRESSION = ("binary",), ("regression",)

AUTO_METRIC = {"binary": "roc_auc", "multiclass": "f1_macro", "regression": "rmse"}

METRIC = one_of(
    "metric",
    "Score by",
    "The metric that the score shows.",
    [
        Entry("auto", "roc_auc for two classes, f1_macro for more, rmse for numbers."),
        Entry("accuracy", "The share of rows predicted right.", tasks=CLASSIFICATION),
        Entry("balanced_accuracy", "The mean of each class's recall.", tasks=CLASSIFICATION),
        Entry("f1", "The harmonic mean of precision and recall for the positive class.", tasks=_BINARY),
        Entry("f1_macro", "The mean of each class's F1.", tasks=CLASSIFICATION),
        Entry(
            "precision", "Of the rows called positive, the share that are (or the classes' mean).", tasks=CLASSIFICATION
        ),
        Entry("recall", "Of the positive rows, the share found (or the classes' mean).", tasks=CLASSIFICATION),
        Entry("roc_auc", "How often a positive row ranks above a negative one.", tasks=CLASSIFICATION),
        Entry("average_precision", "The area under the precision-recall curve.", tasks=CLASSIFICATION),
        Entry("log_loss", "How surprising the true classes are; lower is better.", tasks=CLASSIFICATION),
        Entry("mcc", "The correlation between true and predicted classes.", tasks=CLASSIFICATION),
        Entry(
            "cost",
            "The mean cost of the mistakes, for each row; lower is better.",
            parameters=(
                Setting("cost.fp", 1.0, Number(0, 1e12), "The cost of a false positive."),
                Setting("cost.fn", 1.0, Number(0, 1e12), "The cost of a false negative."),
            ),
            tasks=_BINARY,
        ),
        Entry("rmse", "The root of the mean squared error; lower is better.", tasks=_REGRESSION),
        Entry("mae", "The mean absolute error; lower is better.", tasks=_REGRESSION),
        Entry("rmsle", "The RMSE of the logarithms; lower is better.", tasks=_REGRESSION),
        Entry("r2", "The share of the variance explained.", tasks=_REGRESSION),
    ],
)

SPLITTING = (
    Setting(
        "folds",
        5,
        Number(2, 100, whole=True),
        "Each row is scored by a model trained on the other folds.",
        "Folds",
        stops=(2, 3, 5, 10),
    ),
    Setting(
        "repeats",
        1,
        Number(1, 20, whole=True),
        "How many times the rows are shuffled into folds.",
        "Repeats",
        stops=(1, 2, 3, 5),
    ),
    Setting(
        "holdout",
        0.15,
        Number(0, 0.5),
        "The share of rows set aside, which no score sees.",
        "Holdout",
        stops=(0.0, 0.1, 0.15, 0.2, 0.3),
    ),
    Setting("seed", 0, Number(0, 2**31 - 100, whole=True), "Seeds the folds and the models."),
)


def metrics_for(task: str) -> list[str]:
    return [entry.name for entry in METRIC.entries[1:] if task in entry.tasks]


def is_loss(metric: str) -> bool:
    return metric in LOSSES
