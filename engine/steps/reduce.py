"""Making the matrix narrower."""

import math
from typing import Any, Self

import numpy as np
import scipy.sparse
from sklearn import feature_selection
from sklearn.base import TransformerMixin, clone, is_classifier
from sklearn.decomposition import PCA, KernelPCA, TruncatedSVD
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics.pairwise import rbf_kernel

from .learner import can_be_learned
from .portable import Portable


class Reduce(TransformerMixin, Portable):
    """Any reducer. Rows that hold nothing to learn, which reducers refuse, pass as they are."""

    def __init__(self, reducer: Any) -> None:
        self.reducer = reducer

    def fit(self, matrix: Any, y: np.ndarray) -> Self:
        self.before_ = size_of(matrix)
        # LDA divides by the spread within the classes.
        no_spread = is_classifier(self.reducer) and not any(np.ptp(matrix[y == own], axis=0).any() for own in set(y))
        self.reducer_ = clone(self.reducer).fit(matrix, y) if can_be_learned(matrix, y) and not no_spread else None
        if self.reducer_ is not None and not self.reducer_.transform(matrix[:1]).shape[1]:
            self.reducer_ = None
        return self

    def transform(self, matrix: Any) -> Any:
        return matrix if self.reducer_ is None else self.reducer_.transform(matrix)

    def get_feature_names_out(self, names: Any) -> np.ndarray:
        """Empty for a projection, whose columns have none."""
        return np.asarray(names)[getattr(self.reducer_, "kept_", [] if self.reducer_ is not None else slice(None))]

    def details(self) -> dict[str, Any]:
        variance = np.cumsum(getattr(self.reducer_, "explained_variance_ratio_", []))
        return {
            "before": self.before_,
            "variance": variance.tolist(),
            "projects": self.reducer_ is not None and not hasattr(self.reducer_, "kept_"),
        }


def size_of(matrix: Any) -> tuple[int, int]:
    """Columns, and bytes."""
    return matrix.shape[1], 12 * matrix.nnz if hasattr(matrix, "nnz") else 8 * matrix.size


class _Projection(TransformerMixin, Portable):
    """Asks for no more components than the matrix can give."""

    def __init__(self, components: int, gamma: float | None = None, seed: int = 0) -> None:
        self.components = components
        self.gamma = gamma
        self.seed = seed

    def fit(self, matrix: Any, y: Any = None) -> Self:
        self.projection_ = self._fitted(matrix)
        return self

    def transform(self, matrix: Any) -> np.ndarray:
        # A kernel against all training rows is large, so it is made for some rows at a time.
        return np.vstack([self.projection_.transform(matrix[at : at + 5000]) for at in range(0, matrix.shape[0], 5000)])

    def _fitted(self, matrix: Any) -> Any:
        raise NotImplementedError


class Svd(_Projection):
    def _fitted(self, matrix: Any) -> Any:
        if matrix.shape[1] == 1:
            return PCA(1, svd_solver="covariance_eigh").fit(matrix)
        fitted = TruncatedSVD(min(self.components, min(matrix.shape) - 1), random_state=self.seed).fit(matrix)
        self.explained_variance_ratio_ = fitted.explained_variance_ratio_
        return fitted


class KernelPca(_Projection):
    """RBF. The exact kernel takes 8n² bytes, so many rows get Nyström's approximation."""

    EXACT_ROWS, LANDMARKS, FITTED_ROWS = 2000, 400, 20_000

    def _fitted(self, matrix: Any) -> Any:
        rows = matrix.shape[0]
        if rows <= self.EXACT_ROWS:
            solver = "randomized" if rows > 10 * self.components else "dense"
            exact = KernelPCA(
                min(self.components, rows - 1),
                kernel="rbf",
                gamma=self.gamma,
                eigen_solver=solver,
                random_state=self.seed,
            )
            return exact.fit(matrix)
        landmarks = min(rows, max(self.LANDMARKS, 2 * self.components))
        some = np.random.default_rng(self.seed).permutation(rows)[: self.FITTED_ROWS]
        return _Landmarks(min(self.components, landmarks), landmarks, self.gamma, self.seed).fit(matrix[some])


class _Landmarks(Portable):
    """Nyström's features, then PCA. Both end in a linear map, so new rows take one narrow product for the two."""

    def __init__(self, components: int, landmarks: int, gamma: float | None, seed: int) -> None:
        self.components = components
        self.landmarks = landmarks
        self.gamma = gamma
        self.seed = seed

    def fit(self, matrix: Any) -> Self:
        kernel = Nystroem(gamma=self.gamma, n_components=self.landmarks, random_state=self.seed)
        axes = PCA(self.components, svd_solver="covariance_eigh").fit(kernel.fit_transform(matrix))
        self.rows_ = kernel.components_
        self.map_, self.centre_ = (axes.components_ @ kernel.normalization_).T, axes.components_ @ axes.mean_
        return self

    def transform(self, matrix: Any) -> np.ndarray:
        return rbf_kernel(matrix, self.rows_, gamma=self.gamma) @ self.map_ - self.centre_


class Select(TransformerMixin, Portable):
    """Keeps the `count` columns, or else the `share` of them, that say most about the target by themselves."""

    MOST_ROWS_FOR_NEIGHBOURS = 5000

    def __init__(
        self, test: str, count: int | None = None, share: float = 1.0, regression: bool = False, seed: int = 0
    ) -> None:
        self.test = test
        self.count = count
        self.share = share
        self.regression = regression
        self.seed = seed

    def fit(self, matrix: Any, y: Any) -> Self:
        scores = np.nan_to_num(self._scores(matrix, y), nan=-np.inf)
        count = self.count or math.ceil(self.share * matrix.shape[1])
        self.kept_ = np.sort(np.argsort(scores, kind="stable")[-count:])
        return self

    def transform(self, matrix: Any) -> Any:
        return matrix[:, self.kept_]

    def _scores(self, matrix: Any, y: np.ndarray) -> np.ndarray:
        match self.test:
            case "chi2":
                return feature_selection.chi2(_not_negative(matrix), y)[0]
            case "anova":
                return (feature_selection.f_regression if self.regression else feature_selection.f_classif)(matrix, y)[
                    0
                ]
            case "mutual_info" if scipy.sparse.issparse(matrix):
                return _information_of_presence(
                    matrix, np.digitize(y, np.quantile(y, [0.2, 0.4, 0.6, 0.8])) if self.regression else y
                )
            case _ if len(y) <= 3 or (not self.regression and np.bincount(y).max() == 1):  # too few for neighbours
                return np.zeros(matrix.shape[1])
            case _:
                some = np.random.default_rng(self.seed).permutation(len(y))[: self.MOST_ROWS_FOR_NEIGHBOURS]
                matrix, y = matrix[some], y[some]
                measure = (
                    feature_selection.mutual_info_regression
                    if self.regression
                    else feature_selection.mutual_info_classif
                )
                return measure(matrix, y, discrete_features=np.isin(matrix, (0, 1)).all(axis=0), random_state=self.seed)


def _not_negative(matrix: Any) -> Any:
    """Signed columns are rescaled to 0–1."""
    sparse = scipy.sparse.issparse(matrix)
    signed = np.unique(matrix.indices[matrix.data < 0]) if sparse else np.flatnonzero(matrix.min(axis=0) < 0)
    if not len(signed):
        return matrix
    if sparse and len(signed) * matrix.shape[0] > 10 * matrix.nnz:  # shifting would fill the memory
        return abs(matrix)
    values = matrix[:, signed].toarray() if sparse else matrix[:, signed]
    values = (values - values.min(axis=0)) / np.where(np.ptp(values, axis=0), np.ptp(values, axis=0), 1)
    others = np.setdiff1d(np.arange(matrix.shape[1]), signed)
    both = (
        scipy.sparse.hstack([matrix[:, others], values], format="csr")
        if sparse
        else np.hstack([matrix[:, others], values])
    )
    return both[:, np.argsort(np.append(others, signed))]


def _information_of_presence(matrix: Any, classes: np.ndarray) -> Any:
    """For all columns at once; scikit-learn takes them one by one, which is minutes for 100,000."""
    members = scipy.sparse.csr_matrix((np.ones(len(classes)), (classes, np.arange(len(classes)))))
    shares = np.bincount(classes)[:, None] / len(classes)
    present = (members @ (matrix > 0)).toarray() / len(classes)
    with np.errstate(all="ignore"):
        return sum(
            np.nansum(joint * np.log(joint / (shares * joint.sum(axis=0))), axis=0)
            for joint in (present, shares - present)
        )
