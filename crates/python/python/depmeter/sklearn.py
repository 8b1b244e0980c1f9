"""Feature selection for scikit-learn. It needs the extra `depmeter[sklearn]`."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _columns, _findings, _input, _native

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
        # A check would turn a frame's dates and categories, or an array's mask, into plain numbers.
        if _columns.library(X) != "numpy" or np.ma.isMaskedArray(X):
            validate_data(self, X, y, skip_check_array=True)
        else:
            X, y = validate_data(
                self, X, y, ensure_all_finite="allow-nan", ensure_min_samples=_MIN_ROWS
            )
        table = _table(X, y, self.measure)
        options = _input.options(self.measure, {}, self.seed, None, None)
        most = _input.whole("max_features", self.max_features)
        steps = _findings.fields(_native.select(table, most, self.level, options))
        if not len(steps["column"]):
            steps = _findings.fields(_native.select(table, 1, 1.0, options))
        self.order_, self.p_values_ = steps["column"].astype(np.intp), steps["p_value"]
        return self

    def transform(self, X: Any) -> Any:
        """Keep the chosen features. A frame that holds more than numbers stays a frame."""
        if _columns.library(X) == "pandas" and any(kind.kind not in "fiub" for kind in X.dtypes):
            validate_data(self, X, reset=False, skip_check_array=True)
            return X.loc[:, self.get_support()]
        return X[:, self.get_support()] if np.ma.isMaskedArray(X) else super().transform(X)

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
    table = _table(X, y, measure)
    found = _findings.fields(_native.pairs(table, _input.Keep(), options))
    scores, p_values = np.zeros(len(table.arrays) - 1), np.ones(len(table.arrays) - 1)
    scores[found["x"]] = np.nan_to_num(np.abs(found["score"]))
    p_values[found["x"]] = np.nan_to_num(found["p_value"], nan=1.0)
    return scores, p_values


def _table(X: Any, y: Any, measure: str) -> _input.Table:
    """The features, and then the target."""
    features = [_columns.column_or_unusable(str(label), one) for label, one in _columns.split(X)]
    (target,) = _columns.columns(_columns.aligned(y, X), "y")
    values = target.values
    if isinstance(values, np.ndarray) and not target.labels and measure == "ardc":
        # Other measures need an order, and a rating has one.
        classes, codes = np.unique(values, return_inverse=True)
        if 2 < len(classes) <= _MAX_CLASSES and np.all(classes == np.round(classes)):
            target = target._replace(values=codes.astype(np.uint32))
    is_frame = _columns.library(X) != "numpy"
    # Only a frame has names by which to tell an identifier.
    named = () if is_frame else range(len(features))
    reading = _input.reading({}, is_frame)
    return _input.Table(
        [*features, target._replace(name="y")],
        reading,
        named,
        target=len(features),
        independent=True,
    )
