"""Feature selection for scikit-learn. It needs the extra `depmeter[sklearn]`."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _findings, _input, _native

__all__ = ["DependenceSelector", "dependence_scores"]

#: A target of whole numbers with more values than this is a quantity, not a class.
_MAX_CLASSES = 20
_MIN_ROWS = 10


class DependenceSelector(SelectorMixin, BaseEstimator):
    """Keep the features that `depmeter.select` chooses, and at least the best one.

    It adds features until none tells more about the target at `level`, or there are `max_features`.
    After fitting, `order_` holds their indices in the order chosen, and `p_values_` what each
    added.

    >>> import numpy as np
    >>> from depmeter.sklearn import DependenceSelector
    >>> X = np.random.default_rng(0).normal(size=(500, 5))
    >>> y = X[:, 1] ** 2 + X[:, 3] > 1
    >>> DependenceSelector(max_features=2).fit(X, y).get_support(indices=True)
    array([1, 3])
    """

    def __init__(
        self, measure: str = "ardc", *, max_features: int = 20, level: float = 0.05, seed: int = 0
    ) -> None:
        self.measure = measure
        self.max_features = max_features
        self.level = level
        self.seed = seed

    def fit(self, X: Any, y: Any) -> Self:
        """Choose the features. A frame may hold text and missing values."""
        is_frame = _input.library(X) != "numpy"
        checked, y = validate_data(
            self,
            X,
            y,
            dtype=None if is_frame else "numeric",
            ensure_all_finite="allow-nan",
            ensure_min_samples=_MIN_ROWS,
        )
        table = _table(X if is_frame else checked, y)
        options = _input.options(self.measure, {}, self.seed, None, None)
        most = _input.whole("max_features", self.max_features)
        steps = _findings.fields(_native.select(table, most, self.level, options))
        if not len(steps["column"]):
            steps = _findings.fields(_native.select(table, 1, 1.0, options))
        self.order_, self.p_values_ = steps["column"].astype(np.intp), steps["p_value"]
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.order_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags


def dependence_scores(
    X: Any, y: Any, measure: str = "ardc"
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The size of each feature's score against y, and its p-value, for `SelectKBest`.

    A feature without a score, such as a constant one, gets 0 and 1.

    >>> import numpy as np
    >>> from sklearn.feature_selection import SelectKBest
    >>> from depmeter.sklearn import dependence_scores
    >>> X = np.random.default_rng(0).normal(size=(300, 4))
    >>> SelectKBest(dependence_scores, k=1).fit(X, np.cos(3 * X[:, 2])).get_support(indices=True)
    array([2])
    """
    options = _input.options(measure, {}, 0, None, None)
    found = _findings.fields(_native.pairs(_table(X, np.ravel(y)), _input.Keep(), options))
    order = np.argsort(found["x"])
    scores, p_values = found["score"][order], found["p_value"][order]
    return np.nan_to_num(np.abs(scores)), np.nan_to_num(p_values, nan=1.0)


def _table(X: Any, y: NDArray[Any]) -> _input.Table:
    """The features, and then the target."""
    is_class = y.dtype.kind in "US" or (
        type_of_target(y) == "multiclass"
        and (y.dtype.kind == "O" or len(np.unique(y)) <= _MAX_CLASSES)
    )
    target = (
        _input.Column("y", np.unique(y, return_inverse=True)[1].astype(np.uint32))
        if is_class
        else _input.column("y", y)
    )
    features = _input.columns(X, "X")
    return _input.Table([*features, target], range(len(features)), target=len(features))
