"""Feature selection for scikit-learn. It needs the extra `depmeter[sklearn]`."""

from abc import ABCMeta
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _columns, _findings, _input, _native

__all__ = ["DependenceSelector", "DropRedundant", "dependence_scores"]

#: A target of whole numbers with more values than this is a quantity, not a class.
_MAX_CLASSES = 20
_MIN_ROWS = 10


class _Selector(SelectorMixin, BaseEstimator, metaclass=ABCMeta):
    """A selector that takes frames with text, dates and gaps."""

    def _checked(self, X: Any, y: Any, measure: str) -> _input.Table:
        X, y = _in_memory(X), _columns.collected(y)
        # A check would turn a frame's dates and categories, or an array's mask, into plain numbers.
        if _columns.is_frame(X) or np.ma.isMaskedArray(X):
            validate_data(self, X, y, skip_check_array=True)
            return _table(X, y, measure)
        checked = validate_data(
            self,
            X,
            y,
            accept_sparse=True,
            ensure_all_finite="allow-nan",
            ensure_min_samples=_MIN_ROWS,
        )
        X, y = (checked, None) if y is None else checked
        return _table(X, y, measure)

    def transform(self, X: Any) -> Any:
        """Keep the chosen features. A frame that holds more than numbers stays a frame."""
        X = _in_memory(X)
        if _holds_more_than_numbers(X):
            validate_data(self, X, reset=False, skip_check_array=True)
            return _at(X, self.get_support(indices=True).tolist())
        return X[:, self.get_support()] if np.ma.isMaskedArray(X) else super().transform(X)

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> Any:
        """Fit and transform. A query runs once, and a stream is read once."""
        return super().fit_transform(_in_memory(X), y, **fit_params)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


class DependenceSelector(_Selector):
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

    order_: NDArray[np.intp]
    p_values_: NDArray[np.float64]

    if TYPE_CHECKING:
        # scikit-learn makes this from the keywords of `fit`.
        def set_fit_request(self, *, sample_weight: bool | str | None = ...) -> Self: ...

    def __init__(
        self,
        measure: str = "ardc",
        *,
        max_features: int = _native.SELECT_MAX,
        level: float = _native.SELECT_LEVEL,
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
        table = self._checked(X, y, self.measure)
        if sample_weight is not None:
            table = _weighted(table, np.asarray(sample_weight, float), self.weighting)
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
        tags.target_tags.required = True
        return tags


class DropRedundant(_Selector):
    """Drop the features that `depmeter.redundant` lists, since a kept one predicts them.

    Of features that predict each other it keeps the one that tells `y` best, or without `y` the one
    with the fewest gaps. After fitting, `dropped_` holds the indices of those that go, `kept_` that
    of the feature which predicts each, and `scores_` how well.

    >>> import numpy as np
    >>> from depmeter.sklearn import DropRedundant
    >>> x, other = np.random.default_rng(0).normal(size=(2, 300))
    >>> DropRedundant().fit(np.column_stack([x**3, x, x**2, other])).get_support(indices=True)
    array([1, 3])
    """

    dropped_: NDArray[np.intp]
    kept_: NDArray[np.intp]
    scores_: NDArray[np.float64]

    def __init__(self, at: float = 0.9) -> None:
        self.at = at

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the redundant features. A frame may hold text and gaps."""
        table = self._checked(X, y, "ardc")
        self.dropped_, self.kept_ = np.empty((2, 0), np.intp)
        self.scores_ = np.empty(0)
        if self.n_features_in_ > 1:
            found = _findings.fields(
                _native.redundant(table, self.at, _input.Options.of_run(0, None))
            )
            self.dropped_, self.kept_ = (
                found["column"].astype(np.intp),
                found["kept"].astype(np.intp),
            )
            self.scores_ = found["score"]
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return ~np.isin(np.arange(self.n_features_in_), self.dropped_)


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
    table = _table(_columns.collected(X), _columns.collected(y), measure)
    found = _findings.fields(_native.pairs(table, _input.Keep(), options))
    width = table.target or 0
    scores, p_values = np.zeros(width), np.ones(width)
    # The other rows are of gaps.
    is_feature = found["x"] < width
    scores[found["x"][is_feature]] = np.nan_to_num(np.abs(found["score"][is_feature]))
    p_values[found["x"][is_feature]] = np.nan_to_num(found["p_value"][is_feature], nan=1.0)
    return scores, p_values


def _in_memory(X: Any) -> Any:
    """A frame whose columns can be picked. A query or a stream becomes an Arrow table."""
    X = _columns.collected(X)
    is_stream = hasattr(type(X), "__arrow_c_stream__") and not hasattr(type(X), "column_names")
    if is_stream and _columns.library(X) not in ("pandas", "polars"):
        import pyarrow

        return pyarrow.table(X)
    return X


def _holds_more_than_numbers(X: Any) -> bool:
    match _columns.library(X):
        case "pandas":
            return any(kind.kind not in "fiub" for kind in X.dtypes)
        case "polars":
            return any(kind.to_python() not in (float, int, bool) for kind in X.dtypes)
        case "pyarrow":
            from pyarrow.types import is_boolean, is_floating, is_integer

            tests = (is_floating, is_integer, is_boolean)
            return not all(any(test(kind) for test in tests) for kind in X.schema.types)
    return False


def _at(frame: Any, places: list[int]) -> Any:
    match _columns.library(frame):
        case "pandas":
            return frame.iloc[:, places]
        case "polars":
            return frame[:, places]
    return frame.select(places)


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
    """The features, any target, and any index of a frame."""
    features = [_columns.column_or_unusable(str(label), one) for label, one in _columns.split(X)]
    targets = [] if y is None else [_target(y, measure)]
    is_frame = _columns.is_frame(X)
    # Only a frame has names by which to tell an identifier, a clock or a unit.
    named = () if is_frame else range(len(features))
    return _input.Table(
        [*features, *targets, *_columns.index(X)],
        _input.reading({}, is_frame),
        named,
        target=len(features) if targets else None,
        independent=not is_frame,
    )


def _target(y: Any, measure: str) -> _columns.Column:
    """As everywhere in scikit-learn, y is matched by position."""
    (target,) = _columns.columns(y, "y")
    values = np.ravel(y)
    if values.dtype.kind in "fiu" and not target.labels and measure == "ardc":
        # Other measures need an order, and a rating has one.
        classes, codes = np.unique(values, return_inverse=True)
        if 2 < len(classes) <= _MAX_CLASSES and np.all(classes == np.round(classes)):
            target = _columns.Column("y", codes.astype(np.uint32))
    return target._replace(name="y")
