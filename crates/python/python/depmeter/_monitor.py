"""Dependence in a stream."""

from collections.abc import Hashable, Mapping, Sequence
from datetime import date, datetime
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _columns, _input, _native

#: Beyond this many labels in a column, further ones share a code.
_MAX_LABELS = 10_000


class Estimate(NamedTuple):
    """The state of one set of columns, over the latest window."""

    row: int
    columns: str
    score: float | None
    #: Such as "alarm: pressure" or "recovered: pressure", and mostly empty.
    event: str
    #: Why there is no score, or which stuck or missing columns it leaves out.
    note: str
    #: With an event: "weaker", "reversed", "stronger", "stuck" or "missing".
    change: str = ""
    #: With an event: about when the fault began or ended, as a time or else as a row.
    since: str = ""
    #: The stream's clock at this row, if it has one.
    time: str = ""


class Monitor:
    """Follow the dependence of columns as rows arrive, and raise an alarm when it changes.

    It sees links that break, and columns that stick or go missing. It does not see shifts of level.

    The first `learn` rows, five windows by default, are taken as normal. `false_alarms` is the
    number to accept in each window's worth of rows. `columns` names the columns, and by default
    comes from the first rows; `subspaces` lists the sets to watch, and by default all columns are
    one. `smooth` is the share of the previous score to keep, and `budget` the seconds for each
    estimate. A column whose first values are words holds categories, as do those in `categorical`.
    A column or an index of times is the clock, and `time` names one of another kind.
    Several threads may share a monitor, which takes their batches one after another.

    >>> import depmeter, numpy as np
    >>> noise = np.random.default_rng(0).normal(size=(3000, 4))
    >>> rows = noise[:, :1] + 0.3 * noise[:, 1:]
    >>> rows[2500:, 1] = noise[2500:, 2]
    >>> monitor = depmeter.Monitor(200, columns=["p", "t", "v"], false_alarms=0.001)
    >>> [estimate.event for estimate in monitor.update(rows) if estimate.event]
    ['alarm: t']
    """

    def __init__(
        self,
        window: int,
        measure: str = "mwp",
        *,
        columns: Sequence[Hashable] | None = None,
        subspaces: Sequence[Sequence[Hashable]] | None = None,
        categorical: Any = None,
        time: Hashable | None = None,
        step: int | None = None,
        false_alarms: float = 0.01,
        learn: int | None = None,
        smooth: float = 0.0,
        budget: float | None = None,
        seed: int = 0,
        threads: int | None = 1,
        **settings: object,
    ) -> None:
        self._settings: dict[str, Any] = {
            "window": _input.whole("window", window),
            "step": _input.optional("step", step),
            "learn": _input.optional("learn", learn),
            "false_alarms": false_alarms,
            "smooth": smooth,
            "budget": budget,
        }
        self._options = _input.options(measure, settings, seed, None, threads)
        self._subspaces = subspaces
        self._labels = None if columns is None else list(columns)
        self._time = time
        #: The code of each label, for the columns that hold categories.
        self._codes: dict[Hashable, dict[str, int]] = {
            label: {} for label in _input.several(categorical)
        }
        self._watched: list[Hashable] = []
        self._lock = Lock()
        # Until the first rows show what the columns hold, this one only checks the settings.
        self._monitor = self._start(self._labels or [0, 1], None if columns is None else subspaces)

    def _start(
        self, labels: list[Hashable], subspaces: Sequence[Sequence[Hashable]] | None
    ) -> _native.Monitor:
        sets = [list(subspace) for subspace in subspaces or [labels]]
        _require(labels, [label for subspace in sets for label in subspace])
        places = {
            "subspaces": [[labels.index(label) for label in subspace] for subspace in sets],
            "categorical": [place for place, label in enumerate(labels) if label in self._codes],
        }
        names = [str(label) for label in labels]
        return _native.Monitor(names, self._settings | places, self._options)

    def update(self, rows: Any) -> list[Estimate]:
        """Take one row or a batch of rows, and return the estimates that they complete.

        Frames and mappings are matched by name, and arrays by position. NaN and None are missing,
        and so is a word among numbers.
        """
        rows = _columns.collected(rows)
        with self._lock:
            return self._take(rows)

    def _take(self, rows: Any) -> list[Estimate]:
        named = self._named(rows)
        if not any(len(values) for values in named.values()):
            return []
        if not self._watched:
            self._learn_kinds(named)
        _require(list(named), self._watched)
        values = np.column_stack([self._floats(label, named[label]) for label in self._watched])
        clock = named.get(self._time, []) if self._time is not None else _time_index(rows)
        times = [str(time) for time in clock]
        return [Estimate(**estimate) for estimate in self._monitor.push(values, times)]

    def plot(self) -> _native.Figure:
        """Draw the scores so far, and what the alarms rest on."""
        with self._lock:
            return self._monitor.plot()

    def _named(self, rows: Any) -> dict[Hashable, NDArray[Any]]:
        is_row = _columns.library(rows) == "pandas" and rows.ndim == 1
        if is_row or _has_named_columns(rows):
            named = {}
            for label, values in rows.items() if is_row else _columns.split(rows):
                if label in named:
                    raise ValueError(f"several columns are labelled `{label}`")
                named[label] = np.atleast_1d(_array(values))
            return named
        table = np.atleast_2d(_array(rows))
        if table.ndim != 2:
            raise TypeError(f"expected a row or a table, not {table.ndim} dimensions")
        if table.size == 0:
            return {}
        labels = self._labels or list(range(table.shape[1]))
        if len(labels) != table.shape[1]:
            raise ValueError(f"the length of a row must be {len(labels)}, not {table.shape[1]}")
        return dict(zip(labels, table.T, strict=True))

    def _learn_kinds(self, named: dict[Hashable, NDArray[Any]]) -> None:
        labels = self._labels or list(named)
        _require(list(named), [*labels, *self._codes, *_input.several(self._time)])
        clocks = [label for label, values in named.items() if _holds_times(values)]
        if self._time is None and clocks:
            self._time = clocks[0]
        watched = [label for label in labels if label not in clocks and label != self._time]
        for label in watched:
            if _holds_words(named[label]):
                self._codes.setdefault(label, {})
        self._monitor = self._start(watched, self._subspaces)
        self._labels, self._watched = labels, watched

    def _floats(self, label: Hashable, values: NDArray[Any]) -> NDArray[np.float64]:
        if label in self._codes:
            return np.array([_code(self._codes[label], str(label), cell) for cell in values], float)
        if values.dtype.kind in "fiub":
            return values.astype(np.float64)
        return np.array([_number(cell) for cell in values], float)


def _has_named_columns(rows: Any) -> bool:
    if isinstance(rows, Mapping) or hasattr(rows, "columns"):
        return True
    # A column of Polars or Arrow is a stream too, and stands for one row.
    return _columns.is_frame(rows) and not hasattr(rows, "__len__")


def _array(values: Any) -> NDArray[Any]:
    if isinstance(values, _native.ArrowColumn):
        texts = values.texts()
        if values.holds_dates:
            return np.array([datetime.fromisoformat(one) if one else None for one in texts], object)
        return np.array(texts, object)
    if np.ma.isMaskedArray(values):
        return np.asarray(np.ma.filled(values.astype(np.float64), np.nan))
    # NumPy would turn the numbers among text into text.
    return np.asarray(values, dtype=object if np.asarray(values).dtype.kind == "U" else None)


def _number(cell: Any) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError):
        return np.nan


def _code(codes: dict[str, int], name: str, cell: object) -> float:
    text = _columns.text(name, cell)
    if len(codes) < _MAX_LABELS and text:
        codes.setdefault(text, len(codes))
    return codes.get(text, _MAX_LABELS) if text else np.nan


def _holds_times(values: NDArray[Any]) -> bool:
    first = next((cell for cell in values if cell is not None), None)
    return values.dtype.kind == "M" or isinstance(first, date | np.datetime64)


def _holds_words(values: NDArray[Any]) -> bool:
    """Whether there are more words than numbers."""
    if values.dtype.kind in "fiub":
        return False
    numbers = sum(not np.isnan(_number(cell)) for cell in values)
    words = sum(isinstance(cell, str) and cell != "" and np.isnan(_number(cell)) for cell in values)
    return words > numbers


def _time_index(rows: Any) -> Any:
    if _columns.library(rows) != "pandas":
        return []
    if rows.ndim == 1:
        return [rows.name] if isinstance(rows.name, date) else []
    return rows.index if rows.index.dtype.kind == "M" else []


def _require(known: list[Hashable], wanted: list[Hashable]) -> None:
    for label in wanted:
        if label not in known:
            raise ValueError(f"there is no column `{label}`")
