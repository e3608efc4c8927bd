"""The models that are no trees."""

from typing import Any

from engine.blueprint import Blueprint, chain, make
from engine.catalog.entry import CLASSIFICATION, Entry, Facts, Setting, preset, settled, traits, whole, word
from engine.catalog.models.presets import by_size, for_task
from engine.catalog.values import Number, Numbers

# An exact machine's time grows with the square of the rows.
EXACT_KERNEL_ROWS = 10_000
_LANDMARKS = 300


def _linear(facts: Facts, C: float) -> Blueprint:
    if facts.regression:
        return make("sklearn.linear_model.Ridge", alpha=1 / C)
    return make("sklearn.linear_model.LogisticRegression", C=C, max_iter=1000)


def _svm(facts: Facts, C: float, kernel: str) -> Blueprint:
    if kernel == "rbf" and facts.rows <= EXACT_KERNEL_ROWS:
        # A margin for each pair of classes says more than a count of votes for each.
        classifier = make("sklearn.svm.SVC", C=C, decision_function_shape="ovo" if facts.classes <= 12 else "ovr")
        machine = make("sklearn.svm.SVR", C=C) if facts.regression else classifier
    else:
        # The least-squares machine is one linear solve, where hinge loss takes minutes on many rows.
        machine = make("sklearn.linear_model.Ridge" + ("" if facts.regression else "Classifier"), alpha=1 / C)
        if kernel == "rbf":
            features = make("sklearn.kernel_approximation.Nystroem", n_components=_LANDMARKS, random_state=facts.seed)
            machine = chain(kernel=features, machine=machine)
    if facts.regression:  # the machine's settings assume a target of about unit size
        scaler = make("sklearn.preprocessing.StandardScaler")
        return make(
            "sklearn.compose.TransformedTargetRegressor", regressor=machine, transformer=scaler, check_inverse=False
        )
    return chain(margins=make(".margins.Margins", model=machine, seed=facts.seed), probabilities=_linear(facts, C=1.0))


def _knn(facts: Facts, **chosen: Any) -> Blueprint:
    parameters = settled(chosen, n_neighbors=max(1, min(by_size(facts, 11, 21, 31, 31), facts.rows // 10)))
    return for_task(facts, "sklearn.neighbors.KNeighbors", **parameters)


def _mlp(facts: Facts, early_stopping: int, **chosen: Any) -> Blueprint:
    parameters = settled(chosen, epochs=by_size(facts, 100, 60, 30, 10))
    return make(".network.Network", **parameters, patience=early_stopping, regression=facts.regression, seed=facts.seed)


def _naive_bayes(facts: Facts, kind: str, smoothing: float) -> Blueprint:
    if kind == "bernoulli" or facts.sparse or facts.text:
        return make("sklearn.naive_bayes.BernoulliNB", alpha=smoothing)
    # An indicator that a class never shows has no variance, which would make the model certain.
    return make("sklearn.naive_bayes.GaussianNB", var_smoothing=0.01 * smoothing)


def _looseness(key: str) -> Setting:
    return Setting(key, 1.0, Number(0, 1e9, above=True), "Higher fits the training rows more closely.")


LINEAR = Entry(
    "linear",
    "Logistic or ridge regression.",
    _linear,
    (_looseness("linear.C"),),
    modules=("sklearn.linear_model",),
    memory=lambda facts, built: 200 * facts.columns * max(1, facts.classes),
    seconds=lambda facts, built: 3e-8 * facts.cells * facts.outputs,
)

SVM = Entry(
    "svm",
    f"A support vector machine; above {EXACT_KERNEL_ROWS:,} rows, a least-squares one on an approximate kernel.",
    _svm,
    (
        _looseness("svm.C"),
        word("svm.kernel", "The shape of the boundary; linear is a least-squares machine.", "rbf", "linear"),
    ),
    modules=("sklearn.svm",),
    memory=lambda facts, built: 3 * 8 * _LANDMARKS * facts.rows,
    seconds=lambda facts, built: 2e-8 * facts.rows**2 if facts.rows <= EXACT_KERNEL_ROWS else 2e-5 * facts.rows,
)

KNN = Entry(
    "knn",
    "The answer of the nearest training rows.",
    _knn,
    (
        preset("knn.n_neighbors", "How many rows are asked.", 1, 10_000, whole=True),
        word("knn.weights", "Whether nearer rows count for more.", "uniform", "distance"),
    ),
    objection=lambda facts: (
        "its time grows with the square of the rows; try sample=200000" if facts.rows > 200_000 else ""
    ),
    memory=lambda facts, built: 4 * facts.rows * built["n_neighbors"],
    seconds=lambda facts, built: facts.rows * (3e-10 * facts.rows + 8e-12 * facts.cells),
)

MLP = Entry(
    "mlp",
    "A small neural network, with early stopping and L1 and L2 penalties.",
    _mlp,
    (
        Setting(
            "mlp.layers",
            (64,),
            Numbers(Number(1, 4096, whole=True), least=1),
            "The units in each hidden layer, such as 64,32.",
        ),
        preset("mlp.epochs", "The most passes over the rows.", 1, 100_000, whole=True),
        Setting("mlp.learning_rate", 0.003, Number(0, 1, above=True), "The length of a step."),
        Setting("mlp.l1", 0.0, Number(0, 10), "The L1 penalty, which sets weak weights to 0; try 0.0001 to 0.01."),
        Setting("mlp.l2", 0.0001, Number(0, 1e6), "The L2 penalty on weights."),
        whole(
            "mlp.early_stopping", 8, 0, 10_000, "Stop after so many epochs without gain on held-back rows; 0 is never."
        ),
    ),
    memory=lambda facts, built: 4 * facts.columns * built["layers"][0] + 8 * facts.rows * max(built["layers"]),
    seconds=lambda facts, built: 1e-10 * built["epochs"] * (60 * facts.rows + facts.cells) * sum(built["layers"]),
)

NAIVE_BAYES = Entry(
    "naive_bayes",
    "Treats the columns as independent: quick, and good on words and sparse tables.",
    _naive_bayes,
    (
        word("naive_bayes.kind", "auto is Bernoulli for words and sparse tables, else Gaussian.", "auto", "bernoulli"),
        Setting("naive_bayes.smoothing", 1.0, Number(0, 1e6, above=True), "Higher trusts rare evidence less."),
    ),
    tasks=CLASSIFICATION,
    memory=lambda facts, built: 32 * facts.columns * facts.classes,
)

DUMMY = Entry(
    "dummy",
    "Ignores the columns and always guesses: the score to beat.",
    lambda facts: for_task(facts, "sklearn.dummy.Dummy"),
    traits=traits("tree", "gaps"),
)
