"""Pictures of pairs, and the report."""

import html
import os
from pathlib import Path
from typing import Any

from . import _input, _native
from ._prepared import Prepared
from ._rows import Rows


class Report:
    """One page of findings. It shows itself in a notebook, and `html` is its text."""

    def __init__(self, page: str, *tables: Any) -> None:
        self.html = page
        self._sources = [os.path.abspath(path) for path in map(source_of, tables) if path]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to a file, which needs nothing else."""
        for source in (None, *self._sources):
            _input.output(path, source)
        _native.write_whole(os.fspath(path), self.html)

    def _repr_html_(self) -> str:
        # In a frame, the page and the notebook cannot restyle each other.
        return (
            f'<iframe title="depmeter report" sandbox="allow-scripts allow-downloads" '
            f'style="width:100%;height:800px;border:0" srcdoc="{html.escape(self.html)}"></iframe>'
        )


def source_of(table: Any) -> str | None:
    """The path of a table that is a file."""
    return os.fspath(table) if isinstance(table, str | os.PathLike) else None


def name_of(table: Any, otherwise: str) -> str:
    """That of its file, without the folder."""
    source = source_of(table)
    return otherwise if source is None else Path(source).name


def report(
    table: Any,
    target: Any = None,
    *,
    title: str | None = None,
    by: Any = None,
    max_lag: int | None = None,
    dots: bool = False,
    seed: int = 0,
    threads: int | None = None,
    independent: bool = False,
    ordered: bool = False,
    time: Any = None,
    group: Any = None,
    place: Any = None,
    counts: Any = None,
    weights: Any = None,
    **reading: Any,
) -> Report:
    """Make one page about a table: its main findings, direct links, heat map and pairs.

    With a `target`, the page starts with what goes with it. With `by`, it compares the links
    between segments. It holds rounded counts in bins and no rows, unless `dots` is set.

    >>> import depmeter, numpy as np
    >>> x = np.random.default_rng(0).normal(size=200)
    >>> "A rank correlation understates" in depmeter.report({"x": x, "square": x**2}).html
    True
    """
    source = source_of(table)
    rows = Rows(independent, ordered, time, group, place, counts, weights, by)
    own = {"target": target, "max_lag": max_lag, "dots": dots, "seed": seed or None}
    command = _call(source, {**own, **rows._asdict(), **reading})
    scoped = _prepared(table, reading, rows, seed).scoped(target)
    title = title or f"Dependence in {name_of(table, 'a table')}"
    options = _input.options("ardc", {}, seed, None, threads)
    reach = _input.optional("max_lag", max_lag)
    page = _native.report(scoped, title, command, dots, reach, options)
    return Report(page, table)


def plot(table: Any, x: Any, y: Any, **reading: Any) -> _native.Figure:
    """Draw the columns `x` against the columns `y`, each pair as suits its kinds.

    The figure shows itself in a notebook, and has `svg()` and `save(path)`.

    >>> import depmeter
    >>> table = {"site": ["north", "south"] * 5, "rain": range(10)}
    >>> "north" in depmeter.plot(table, "site", "rain").svg()
    True
    """
    data = _prepared(table, reading)
    return _native.plot(
        data.table._replace(columns=data.places(x, "x"), against=data.places(y, "y"))
    )


def _prepared(
    table: Any, reading: dict[str, Any], rows: Rows | None = None, seed: int = 0
) -> Prepared:
    data = Prepared(table, reading, rows, seed)
    _input.require_none_left(reading)
    return data


def _call(source: str | None, keywords: dict[str, Any]) -> str:
    """The call that repeats a report. A keyword that holds a column's values stands by its name."""
    parts = ["table" if source is None else repr(Path(source).name)]
    for name, value in keywords.items():
        if value is not None and (value is not False or name == "header"):
            is_column = name in ("target", *Rows._fields) and not isinstance(value, str | int)
            parts.append(f"{name}={name if is_column else repr(value)}")
    return f"depmeter.report({', '.join(parts)})"
