"""What has changed between two tables."""

from typing import Any, NamedTuple

from . import _findings, _input, _native
from ._pictures import Report, name_of
from ._prepared import Prepared
from ._rows import Rows
from ._types import like_old_table


class _Tables(NamedTuple):
    """Two tables, of which the old one has the scope."""

    old: _input.Table
    new: _input.Table
    labels: list[Any]
    library: Any


def _tables(
    old: Any, new: Any, columns: Any, exclude: Any, rows: Rows, seed: int, reading: dict[str, Any]
) -> _Tables:
    before, after = Prepared(old, dict(reading), rows, seed), Prepared(new, reading, rows, seed)
    _input.require_none_left(reading)
    known = set(map(str, before.labels))
    before.labels.extend(label for label in after.labels if str(label) not in known)
    width = len(before.labels)
    scoped = before.scoped()._replace(
        columns=before.places(columns, "columns"),
        exclude=[*before.table.exclude, *before.places(exclude, "exclusion")],
    )
    if len(before.labels) > width:
        raise TypeError("say how the rows relate by the labels of columns that both tables have")
    return _Tables(scoped, after.table, before.labels, before.library)


@like_old_table
def diff(
    old: Any,
    new: Any,
    *,
    fail_above: float | None = None,
    columns: Any = None,
    exclude: Any = None,
    plot: Any = None,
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
) -> object:
    """List what has changed, largest first: `x, y, change, difference, p_value, q_value, note`.

    A `change` is `absent`, `retyped`, `constant`, `relabelled`, `distribution`, `gaps` or `link`,
    and only a link has a `y`. The last warning is the verdict. If a `difference` is larger than
    `fail_above`, it raises ValueError. Columns are matched by name, and keywords take labels.

    >>> import depmeter, numpy as np
    >>> x, y = np.random.default_rng(0).normal(size=(2, 500))
    >>> change = depmeter.diff({"x": x, "y": y}, {"x": x, "y": y + 1})[0]
    >>> change.x, change.change, change.note.split(":")[0]
    ('y', 'distribution', 'higher')
    """
    rows = Rows(independent, ordered, time, group, place, counts, weights)
    both = _tables(old, new, columns, exclude, rows, seed, reading)
    _input.output(plot, new)
    options = _input.Options.of_run(seed, threads, _input.output(plot, old))
    findings = _native.diff(both.old, both.new, fail_above, options)
    _findings.warn(findings)
    return _findings.as_list(findings, both.labels, both.library)


def diff_report(
    old: Any,
    new: Any,
    *,
    title: str | None = None,
    columns: Any = None,
    exclude: Any = None,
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
    """Make one page of what `diff` finds, with a picture of each change. It holds no rows.

    >>> import depmeter, numpy as np
    >>> x, y = np.random.default_rng(0).normal(size=(2, 500))
    >>> "The tables differ" in depmeter.diff_report({"x": x, "y": y}, {"x": x, "y": y + 1}).html
    True
    """
    rows = Rows(independent, ordered, time, group, place, counts, weights)
    both = _tables(old, new, columns, exclude, rows, seed, reading)
    title = title or f"Changes from {name_of(old, 'one table')} to {name_of(new, 'another')}"
    options = _input.Options.of_run(seed, threads, None)
    return Report(_native.diff_report(both.old, both.new, title, options), old, new)
