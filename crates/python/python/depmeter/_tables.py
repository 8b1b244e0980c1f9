"""Questions about a whole table."""

from functools import partial
from typing import Any

from . import _findings, _input, _native
from ._prepared import Prepared
from ._rows import Rows
from ._types import like_table


@like_table
def columns(table: Any, **reading: Any) -> object:
    """Show how each column is read: `column, kind, n, missing, distinct, note`.

    >>> import depmeter
    >>> depmeter.columns({"size": [1.5, None, 2.5], "site": ["a", "b", "a"]}).kind.tolist()
    ['numbers', 'categories']
    """
    data = Prepared(table, reading)
    _input.require_none_left(reading)
    return _findings.as_list(_native.columns(data.table), data.labels, data.library)


@like_table
def pairs(
    table: Any,
    measure: str = "ardc",
    *,
    target: Any = None,
    given: Any = None,
    top: int | None = None,
    fdr: float | None = None,
    missed: bool = False,
    matrix: bool = False,
    client: Any = None,
    block: int | None = None,
    plot: Any = None,
    seed: int = 0,
    permutations: int | None = None,
    threads: int | None = None,
    independent: bool = False,
    ordered: bool = False,
    time: Any = None,
    group: Any = None,
    place: Any = None,
    counts: Any = None,
    weights: Any = None,
    by: Any = None,
    **settings: Any,
) -> object:
    """Score every pair of columns, and list first those that are surely strongest.

    The result has `x, y, score, n, p_value, q_value, note`, and as in `Result` also
    `low, high, shape, x_predicts_y, y_predicts_x`.

    `given` names columns to account for, so that only what is left is scored.
    `target` pairs one column with each other. `top` keeps the strongest, and `fdr` the discoveries
    at that false discovery rate; the q-values are those of all pairs either way. `missed` shows the
    discoveries that Spearman's correlation understates, and `matrix` gives the scores as a square.
    `by` scores each segment of the rows, and lists first the pairs that differ most between them:
    it adds `segment, difference, difference_p, difference_q`. With a Dask `client`,
    blocks of `block` columns are spread over its workers.

    >>> import depmeter, numpy as np
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 300))
    >>> best = depmeter.pairs({"x": x, "noise": noise, "wave": np.sin(3 * x)}, top=1)[0]
    >>> best.x, best.y, bool(best.q_value < 1e-9)
    ('x', 'wave', True)
    """
    if (matrix or plot is not None) and client is not None:
        raise ValueError("a matrix or a plot is made on one machine, so it takes no client")
    rows = Rows(independent, ordered, time, group, place, counts, weights, by)
    data = Prepared(table, settings, rows, seed, client)
    scoped = data.scoped(target)
    scoped = scoped._replace(given=data.given(given))
    keep = _input.Keep(_input.optional("top", top), fdr, missed, matrix)
    options = _input.options(measure, settings, seed, permutations, threads)
    options = options._replace(plot=_input.output(plot, table))
    if client is None or any(one is not None for one in (target, counts, weights, by)):
        findings = _native.pairs(scoped, keep, options)
    else:
        from ._dask import screens

        spread = partial(screens, client, scoped, block, keep, options)
        findings = _native.spread_pairs(scoped, spread, keep, options)
    _findings.warn(findings)
    render = _findings.as_square if matrix else _findings.as_list
    return render(findings, data.labels, data.library)


@like_table
def graph(
    table: Any,
    measure: str = "ardc",
    *,
    level: float = 0.05,
    all: bool = False,
    max_lag: int | None = None,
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
    **settings: Any,
) -> object:
    """List the links that no other columns explain away: `x, y, score, n, p_value, note`.

    A pair enters if it is a discovery at the false discovery rate `level`. With `all`, the other
    dependent pairs follow, with the columns that explain each in `explained_by`. Series also get
    `lag, delay`: x comes this many steps before y, up to `max_lag`.

    >>> import depmeter, numpy as np
    >>> z, a, b = np.random.default_rng(0).normal(size=(3, 500))
    >>> depmeter.graph({"x": z + a, "y": z**2 + b, "z": z}, level=0.01).y.tolist()
    ['z', 'z']
    """
    rows = Rows(independent, ordered, time, group, place, counts, weights)
    data = Prepared(table, settings, rows, seed)
    scoped = data.scoped()
    options = _input.options(measure, settings, seed, None, threads)
    options = options._replace(plot=_input.output(plot, table))
    findings = _native.graph(scoped, level, all, _input.optional("max_lag", max_lag), options)
    _findings.warn(findings)
    return _findings.as_list(findings, data.labels, data.library)


@like_table
def lags(
    table: Any,
    x: Any = None,
    y: Any = None,
    measure: str = "ardc",
    *,
    given: Any = None,
    max_lag: int | None = None,
    plot: Any = None,
    seed: int = 0,
    threads: int | None = None,
    ordered: bool = False,
    time: Any = None,
    group: Any = None,
    place: Any = None,
    **settings: Any,
) -> object:
    """Find which series leads which: `x, y, lag, score, n, p_value, q_value, delay`.

    x leads y by `lag` steps of the clock, and `delay` says that in time. It takes all pairs, or
    those of the labels `x` with the labels `y`. `given` names series to account for.

    >>> import depmeter, numpy as np
    >>> noise = np.random.default_rng(0).normal(size=503)
    >>> best = depmeter.lags({"late": noise[:-3] ** 2, "early": noise[3:]})[0]
    >>> best.x, best.y, int(best.lag)
    ('early', 'late', 3)
    """
    if (x is None) != (y is None):
        raise TypeError("name both x and y, or neither")
    data = Prepared(table, settings, Rows(False, ordered, time, group, place), seed)
    scoped = data.scoped()
    scoped = scoped._replace(given=data.given(given))
    if x is not None:
        scoped = scoped._replace(columns=data.places(x, "x"), against=data.places(y, "y"))
    options = _input.options(measure, settings, seed, None, threads)
    options = options._replace(plot=_input.output(plot, table))
    findings = _native.lags(scoped, _input.optional("max_lag", max_lag), options)
    _findings.warn(findings)
    return _findings.as_list(findings, data.labels, data.library)


@like_table
def select(
    table: Any,
    target: Any,
    measure: str = "ardc",
    *,
    given: Any = None,
    max: int = _native.SELECT_MAX,
    level: float = _native.SELECT_LEVEL,
    lists: bool = False,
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
    **settings: Any,
) -> object:
    """Choose columns that together explain a target, until none adds anything at `level`.

    The target is a column's label, or its values. The result has a row for each chosen column:
    `step, column, score, p_value, gain, n, substitutes, note`, and as in `Result` also
    `effect, effect_low, effect_high, contrast`. `given` names columns that count as chosen from the
    start. With `lists`, the substitutes are lists of labels. A warning names any likely leaks.

    >>> import depmeter, numpy as np
    >>> x = np.random.default_rng(0).normal(size=(500, 6))
    >>> y = x[:, 1] ** 2 + x[:, 3] + x[:, 5]
    >>> sorted(depmeter.select(x[:, :5], y, level=0.001).column.tolist())
    [1, 3]
    """
    if target is None:
        raise TypeError("the target is a column's label or its values, not None")
    rows = Rows(independent, ordered, time, group, place, counts, weights)
    data = Prepared(table, settings, rows, seed)
    scoped = data.scoped(target)
    scoped = scoped._replace(given=data.given(given))
    options = _input.options(measure, settings, seed, None, threads)
    options = options._replace(plot=_input.output(plot, table))
    findings = _native.select(scoped, _input.whole("max", max), level, options)
    _findings.warn(findings)
    return _findings.as_list(findings, data.labels, data.library, lists)


@like_table
def redundant(
    table: Any,
    *,
    at: float = 0.9,
    target: Any = None,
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
    """List each column that a kept one predicts: `column, kept, score, shape`.

    A column can go if the score of that prediction is at least `at`. Of columns that predict each
    other, it keeps the one that tells the `target` best, or else the one with the fewest gaps.

    >>> import depmeter, numpy as np
    >>> x, other = np.random.default_rng(0).normal(size=(2, 300))
    >>> found = depmeter.redundant({"square": x**2, "x": x, "other": other})
    >>> found.column.tolist(), found.kept.tolist()
    (['square'], ['x'])
    """
    rows = Rows(independent, ordered, time, group, place, counts, weights)
    data = Prepared(table, reading, rows, seed)
    _input.require_none_left(reading)
    options = _input.Options.of_run(seed, threads, _input.output(plot, table))
    findings = _native.redundant(data.scoped(target), at, options)
    _findings.warn(findings)
    return _findings.as_list(findings, data.labels, data.library)


@like_table
def search(
    table: Any,
    measure: str = "ardc",
    *,
    target: Any = None,
    min_size: int = 2,
    max_size: int = 3,
    budget: float | None = None,
    top: int | None = None,
    fdr: float | None = None,
    lists: bool = False,
    plot: Any = None,
    seed: int = 0,
    permutations: int | None = None,
    threads: int | None = None,
    independent: bool = False,
    ordered: bool = False,
    time: Any = None,
    group: Any = None,
    place: Any = None,
    **settings: Any,
) -> object:
    """Find interactions: sets of columns that matter only together.

    The result has `columns, score, p_value, q_value, note`. With a `target` it finds the pairs that
    interact in their effect on it. After `budget` seconds it returns the best so far.
    `fdr` keeps the discoveries at that rate. With `lists`, each set is a list of labels.

    >>> import depmeter, numpy as np
    >>> a, b, c = np.random.default_rng(0).normal(size=(3, 500))
    >>> depmeter.search({"a": a, "b": b, "c": c, "xor": (a > 0) ^ (c > 0)})["columns"][0]
    'a+c+xor'
    """
    data = Prepared(table, settings, Rows(independent, ordered, time, group, place), seed)
    scoped = data.scoped(target)
    options = _input.options(measure, settings, seed, permutations, threads)
    options = options._replace(plot=_input.output(plot, table))
    sizes = [_input.whole("min_size", min_size), _input.whole("max_size", max_size)]
    keep = _input.Keep(_input.optional("top", top), fdr)
    findings = _native.search(scoped, sizes, budget, keep, options)
    _findings.warn(findings)
    return _findings.as_list(findings, data.labels, data.library, lists)
