"""Making the matrix narrower."""

from typing import Any, Self

import numpy as np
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
