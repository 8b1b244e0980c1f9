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
        self,
        measure: str = "ardc",
        *,
        max_features: int = 20,
        level: float = 0.05,
        seed: int = 0,
        weighting: str = "auto",
    ) -> None:
        self.measure = measure
        self.max_features = max_features
        self.level = level
        self.seed = seed
        self.weighting = weighting

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Choose the features. A frame may hold text and gaps, and its clock or unit counts.

        As everywhere in scikit-learn, whole `sample_weight`s from 0 or 1 up count repeated rows.
        Any others are sampling weights. `weighting` can say which of the two they are.
        """
        # A check would turn a frame's dates and categories, or an array's mask, into plain numbers.
        if _columns.is_frame(X) or np.ma.isMaskedArray(X):
            validate_data(self, X, y, skip_check_array=True)
        else:
            X, y = validate_data(
                self,
                X,
                y,
                accept_sparse=True,
                ensure_all_finite="allow-nan",
                ensure_min_samples=_MIN_ROWS,
            )
        table = _table(X, y, self.measure)
        if sample_weight is not None:
            table = _weighted(table, np.asarray(sample_weight, float), self.weighting)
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
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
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
    width = table.target or 0
    scores, p_values = np.zeros(width), np.ones(width)
    # The other rows are of gaps.
    is_feature = found["x"] < width
    scores[found["x"][is_feature]] = np.nan_to_num(np.abs(found["score"][is_feature]))
    p_values[found["x"][is_feature]] = np.nan_to_num(found["p_value"][is_feature], nan=1.0)
    return scores, p_values


def _weighted(table: _input.Table, weights: NDArray[np.float64], weighting: str) -> _input.Table:
    if weighting not in ("auto", "counts", "sampling"):
        raise ValueError(f"weighting is auto, counts or sampling, not {weighting!r}")
    if weights.ndim != 1 or len(weights) == 0:
        raise ValueError("sample_weight must hold one number for each row")
    if not weights.any():
        raise ValueError("sample weights must not all be zero")
    are_repeats = weights.min() <= 1 and np.all(weights == np.round(weights))
    place = len(table.arrays)
    table = table._replace(arrays=[*table.arrays, _columns.column("sample_weight", weights)])
    if weighting == "counts" or (weighting == "auto" and are_repeats):
        return table._replace(counts=place)
    return table._replace(weights=place)


def _table(X: Any, y: Any, measure: str) -> _input.Table:
    """The features, the target, and any index of a frame."""
    features = [_columns.column_or_unusable(str(label), one) for label, one in _columns.split(X)]
    # As everywhere in scikit-learn, y is matched by position.
    (target,) = _columns.columns(y, "y")
    values = np.ravel(y)
    if values.dtype.kind in "fiu" and not target.labels and measure == "ardc":
        # Other measures need an order, and a rating has one.
        classes, codes = np.unique(values, return_inverse=True)
        if 2 < len(classes) <= _MAX_CLASSES and np.all(classes == np.round(classes)):
            target = _columns.Column("y", codes.astype(np.uint32))
    is_frame = _columns.is_frame(X)
    # Only a frame has names by which to tell an identifier, a clock or a unit.
    named = () if is_frame else range(len(features))
    reading = _input.reading({}, is_frame)
    return _input.Table(
        [*features, target._replace(name="y"), *_columns.index(X)],
        reading,
        named,
        target=len(features),
        independent=not is_frame,
    )
