"""Questions about a whole table."""

import math
import warnings
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _input, _native


class _Prepared:
    """The usable columns of a table. A target, given by label or by its values, comes first."""

    def __init__(self, data: Any, target: Any, ordered: bool, group: Any) -> None:
        self.library, rest = _input.library(data), _input.split(data)

        def take(wanted: Any, name: str) -> tuple[Hashable, Any]:
            if not isinstance(wanted, str | int | np.integer):
                return name, wanted
            labels = [label for label, _ in rest]
            if wanted not in labels:
                raise ValueError(f"there is no column `{wanted}` for the {name}")
            return rest.pop(labels.index(wanted))

        groups = None if group is None else _input.column("group", take(group, "group")[1])
        named = [] if target is None else [take(target, "target")]
        self.labels: list[Hashable] = []
        columns, aside = [], []
        for index, (label, values) in enumerate(named + rest):
            column = _input.column(str(label), values)
            if index >= len(named) and (reason := _native.unusable(column)):
                aside.append(f"{label} ({reason})")
            else:
                self.labels.append(label)
                columns.append(column)
        if aside:
            warnings.warn("set aside " + ", ".join(aside), stacklevel=3)
        if len(columns) < 2:
            raise ValueError(f"this needs two columns that vary, and has {len(columns)}")
        self.table = _input.Table(columns, ordered, groups)

    def named(self, indices: Any) -> NDArray[Any]:
        labels = np.fromiter(self.labels, object, len(self.labels))
        return (
            labels.astype(np.int64) if all(isinstance(label, int) for label in labels) else labels
        )[np.asarray(indices, np.int64)]

    def joined(self, sets: list[list[int]], separator: str) -> NDArray[Any]:
        return np.array(
            [separator.join(str(self.labels[i]) for i in indices) for indices in sets], object
        )

    def frame(self, columns: dict[Any, NDArray[Any]]) -> Any:
        """A frame of the kind that came in, and for NumPy a record array."""
        if self.library == "pandas":
            import pandas

            return pandas.DataFrame(columns)
        if self.library == "polars":
            import polars

            series = (
                polars.Series(name, values.tolist(), polars.String)
                if values.dtype == object
                else polars.Series(name, values, nan_to_null=True)
                for name, values in columns.items()
            )
            return polars.DataFrame(series)
        fields = np.dtype([(name, values.dtype) for name, values in columns.items()])
        return np.rec.fromarrays(list(columns.values()), fields)


def pairs(
    table: Any,
    measure: str = "ardc",
    *,
    target: Any = None,
    top: int | None = None,
    fdr: float | None = None,
    missed: bool = False,
    matrix: bool = False,
    client: Any = None,
    block: int | None = None,
    seed: int = 0,
    permutations: int | None = None,
    threads: int | None = None,
    ordered: bool = False,
    group: Any = None,
    **settings: object,
) -> Any:
    """Score every pair of columns, strongest first: `x, y, score, n, p_value, q_value, note`.

    `target` pairs one column with each other. `top` keeps the strongest, and `fdr` the discoveries
    at that false discovery rate; the q-values are those of all pairs either way. `missed` shows the
    discoveries that Spearman's correlation understates, and `matrix` gives the scores as a square.
    With a Dask `client`, blocks of `block` columns are spread over its workers.

    >>> import depmeter, numpy as np
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 300))
    >>> best = depmeter.pairs({"x": x, "noise": noise, "wave": np.sin(3 * x)}, top=1)[0]
    >>> best.x, best.y, bool(best.q_value < 1e-9)
    ('x', 'wave', True)
    """
    if matrix and (missed or any(other is not None for other in (target, top, client))):
        raise ValueError("a matrix holds all pairs, so it takes no target, top, missed or client")
    data = _Prepared(table, target, ordered, group)
    fdr = 0.05 if missed and fdr is None else fdr
    width = len(data.labels)
    keep = _input.Keep(
        _input.optional("top", top),
        fdr,
        missed,
        math.comb(width, 2) if target is None else width - 1,
    )
    options = _input.options(
        measure, settings, seed, 0 if matrix and fdr is None else permutations, threads
    )
    if matrix:
        square = np.array(_native.matrix(data.table, keep, options), np.float64)
        if data.library == "numpy":
            return square
        frame = data.frame(dict(zip(data.labels, square.T, strict=True)))
        return frame.set_axis(data.labels) if data.library == "pandas" else frame
    if client is None or target is not None:
        found = _native.pairs(data.table, None if target is None else 0, keep, options)
    else:
        from ._dask import spread

        found = spread(client, data.table, block, keep, options)
    (x, y, n), (score, p_value, q_value, spearman), notes, untested = found
    if untested and (fdr is not None or permutations is None):
        message = f"{untested} pairs have no p-value; for them pass permutations=999"
        if fdr is not None:
            raise ValueError(message)
        warnings.warn(message, stacklevel=2)
    result = {
        "x": data.named(x),
        "y": data.named(y),
        "score": score,
        "n": n,
        "p_value": p_value,
        "q_value": q_value,
        "note": np.array(notes, object),
    }
    return data.frame(result | ({"spearman": spearman} if missed else {}))


def select(
    table: Any,
    target: Any,
    measure: str = "ardc",
    *,
    max: int = 20,
    level: float = 0.05,
    seed: int = 0,
    threads: int | None = None,
    ordered: bool = False,
    group: Any = None,
    **settings: object,
) -> Any:
    """Choose columns that together explain a target, until none adds anything at `level`.

    The target is a column's label, or its values. The result has a row for each chosen column:
    `step, column, score, p_value, gain, n, substitutes, note`.

    >>> import depmeter, numpy as np
    >>> x = np.random.default_rng(0).normal(size=(500, 6))
    >>> y = x[:, 1] ** 2 + x[:, 3] + x[:, 5]
    >>> sorted(depmeter.select(x[:, :5], y, level=0.001).column.tolist())
    [1, 3]
    """
    if target is None:
        raise TypeError("the target is a column's label or its values, not None")
    data = _Prepared(table, target, ordered, group)
    steps = _native.select(
        data.table,
        0,
        _input.whole("max", max),
        level,
        _input.options(measure, settings, seed, None, threads),
    )
    # The target is never named, and its label must not turn numbered columns into objects.
    data.labels[0] = data.labels[1]
    column, score, p_value, gain, n, substitutes, note = _transposed(steps, 7)
    return data.frame(
        {
            "step": np.arange(1, len(steps) + 1),
            "column": data.named(column),
            "score": np.array(score, np.float64),
            "p_value": np.array(p_value, np.float64),
            "gain": np.array(gain, np.float64),
            "n": np.array(n, np.int64),
            "substitutes": data.joined(substitutes, ", "),
            "note": np.array(note, object),
        }
    )


def search(
    table: Any,
    measure: str = "ardc",
    *,
    max_size: int = 3,
    budget: float | None = None,
    top: int | None = None,
    seed: int = 0,
    permutations: int | None = None,
    threads: int | None = None,
    ordered: bool = False,
    group: Any = None,
    **settings: object,
) -> Any:
    """Find sets of columns that are dependent as no smaller set is.

    The result has `columns, score, p_value, q_value`. After `budget` seconds it returns the best so
    far.

    >>> import depmeter, numpy as np
    >>> a, b, c = np.random.default_rng(0).normal(size=(3, 500))
    >>> depmeter.search({"a": a, "b": b, "c": c, "xor": (a > 0) ^ (c > 0)})["columns"][0]
    'a+c+xor'
    """
    data = _Prepared(table, None, ordered, group)
    options = _input.options(measure, settings, seed, permutations, threads)
    sets = _native.search(data.table, _input.whole("max_size", max_size), budget, options)
    columns, score, p_value, q_value, note = _transposed(sets[: _input.optional("top", top)], 5)
    result = {
        "columns": data.joined(columns, "+"),
        "score": np.array(score, np.float64),
        "p_value": np.array(p_value, np.float64),
        "q_value": np.array(q_value, np.float64),
    }
    if ordered or group is not None:
        result["note"] = np.array(note, object)
    return data.frame(result)


def _transposed(rows: Sequence[tuple[Any, ...]], width: int) -> list[list[Any]]:
    return [[row[index] for row in rows] for index in range(width)]
