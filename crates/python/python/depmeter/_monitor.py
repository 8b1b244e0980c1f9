"""Dependence in a stream."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _columns, _input, _native


class Estimate(NamedTuple):
    """The state of one set of columns, over the latest window."""

    row: int
    columns: str
    score: float | None
    #: Such as "alarm: pressure" or "recovered: pressure", and mostly empty.
    event: str
    #: Why there is no score, or which stuck or missing columns it leaves out.
    note: str


class Monitor:
    """Follow the dependence of numeric columns as rows arrive, and raise an alarm when it changes.

    The first `learn` rows, five windows by default, are taken as normal. `false_alarms` is the
    number to accept in each window's worth of rows. `columns` names the columns, and by default
    comes from the first rows; `subspaces` lists the sets to watch, and by default all columns are
    one. `smooth` is the weight of the score before, and `budget` the seconds for each estimate.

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
        self._columns: list[Hashable] = []
        # Until the columns are known, a monitor of two checks the settings.
        self._monitor = _native.Monitor(["", ""], self._settings | {"subspaces": []}, self._options)
        if columns is not None:
            self._start(list(columns))

    def _start(self, columns: list[Hashable]) -> None:
        sets = [list(labels) for labels in self._subspaces or [columns]]
        _require(columns, [label for labels in sets for label in labels])
        indices = [[columns.index(label) for label in labels] for labels in sets]
        self._monitor = _native.Monitor(
            [str(label) for label in columns],
            self._settings | {"subspaces": indices},
            self._options,
        )
        self._columns = columns

    def update(self, rows: Any) -> list[Estimate]:
        """Take one row or a batch of rows, and return the estimates that they complete.

        Frames and mappings are matched by name, and arrays by position. NaN and None are missing.
        """
        is_row = _columns.library(rows) == "pandas" and rows.ndim == 1
        if is_row or isinstance(rows, Mapping) or hasattr(rows, "columns"):
            named = dict(rows.items() if is_row else _columns.split(rows))
            labels = self._columns or list(named)
            _require(list(named), labels)
            values = np.column_stack([_floats(named[label]) for label in labels])
        else:
            values = np.atleast_2d(_floats(rows))
            labels = self._columns or list(range(values.shape[1]))
        if values.size == 0:
            return []
        if values.ndim != 2:
            raise TypeError(f"expected a row or a table, not {values.ndim} dimensions")
        if not self._columns:
            self._start(labels)
        return [Estimate(**estimate) for estimate in self._monitor.push(values)]


def _floats(values: Any) -> Any:
    if _columns.library(values) == "pandas" and hasattr(values, "to_numpy"):
        return values.to_numpy(np.float64, na_value=np.nan)
    return np.ma.filled(np.ma.asarray(values, np.float64), np.nan)


def _require(known: list[Hashable], wanted: list[Hashable]) -> None:
    for label in wanted:
        if label not in known:
            raise ValueError(f"there is no column `{label}`")
