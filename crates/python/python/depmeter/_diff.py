"""What has changed between two tables."""

from typing import Any

from . import _findings, _input, _native
from ._prepared import Prepared
from ._rows import Rows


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
) -> Any:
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
    _input.output(plot, new)
    options = _input.Options.of_run(seed, threads, _input.output(plot, old))
    findings = _native.diff(scoped, after.table, fail_above, options)
    _findings.warn(findings)
    return _findings.as_list(findings, before.labels, before.library)
