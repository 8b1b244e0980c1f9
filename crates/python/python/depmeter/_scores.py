"""One question about some columns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, overload

from . import _columns, _findings, _input, _native
from ._rows import Rows


@dataclass(frozen=True, repr=False)
class Result:
    """A score and its p-value. It unpacks as the two, and `float()` gives the score."""

    score: float
    #: None where permutations would have been slow and were not asked for.
    p_value: float | None
    #: The complete rows, which are the ones used.
    n: int
    #: Where a simulated p-value comes from, or why there is none.
    note: str = ""
    #: A 95% interval of the score, from `ardc`, `pearson`, `spearman` and `kendall`.
    low: float | None = None
    high: float | None = None
    #: From `ardc`: `rising`, `falling`, `u`, `wave`, `spread`, `pattern` or `groups`.
    shape: str = ""
    #: From `ardc`: the share of y's variation that x explains, and the other way round.
    x_predicts_y: float | None = None
    y_predicts_x: float | None = None
    #: For two series: the score of what their trends, their cycles and their own pasts leave.
    beyond: float | None = None
    #: With `by`: the segment, how far the link differs between all segments, and the test of that.
    segment: str = ""
    difference: float | None = None
    difference_p: float | None = None
    #: From `ardc`: how much the mean of y differs over the `contrast`, with its 95% interval. It is
    #: in the units of y, or in percentage points if y has two values. A ring or a U has none.
    effect: float | None = None
    effect_low: float | None = None
    effect_high: float | None = None
    contrast: str = ""

    @property
    def statistic(self) -> float:
        """The score, under SciPy's name."""
        return self.score

    @property
    def pvalue(self) -> float | None:
        """The p-value, under SciPy's name."""
        return self.p_value

    def __repr__(self) -> str:
        shown = (
            f"{field.name}={getattr(self, field.name)!r}"
            for field in fields(self)
            if field.name == "note" or getattr(self, field.name) != field.default
        )
        return f"Result({', '.join(shown)})"

    def __float__(self) -> float:
        return self.score

    def __iter__(self) -> Iterator[float | None]:
        return iter((self.score, self.p_value))


@overload
def score(
    x: Any,
    y: Any,
    measure: str = "ardc",
    *,
    given: Any = None,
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
    by: None = None,
    **settings: Any,
) -> Result: ...


@overload
def score(
    x: Any,
    y: Any,
    measure: str = "ardc",
    *,
    given: Any = None,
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
    by: Any,
    **settings: Any,
) -> list[Result]: ...


def score(
    x: Any,
    y: Any,
    measure: str = "ardc",
    *,
    given: Any = None,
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
) -> Result | list[Result]:
    """Score x against y, and test their independence.

    Each side is a column or a table with a row for each observation. Rows are matched by position,
    but pandas objects by label, and different labels are an error. Rows with a missing value are
    dropped. `given` is a column, a table or a list of columns to account for, so that only what is
    left is scored. The result is a `Result`, or with `by` a list that has one for each segment.
    Raises ValueError where the score is not defined.

    >>> import depmeter
    >>> depmeter.score([1, 2, 3, 4, None], [1, 4, 9, 16, 25], "spearman")
    Result(score=1.0, p_value=0.08333333333333333, n=4, note='')
    """
    reading = _input.reading(settings, _columns.is_frame(x) or _columns.is_frame(y))
    options = _input.options(measure, settings, seed, permutations, threads)
    x, y, given = map(_columns.collected, (x, y, given))
    rows = Rows(independent, ordered, time, group, place, counts, weights, by).collected()
    is_list = isinstance(given, list | tuple) and any(hasattr(one, "shape") for one in given)
    parts = [] if given is None else given if is_list else [given]
    first = _columns.reference(x, y, *parts, *rows)

    def columns(data: Any, role: str) -> list[_columns.Column]:
        return _columns.columns(_columns.aligned(data, first), role)

    known = [one for part in parts for one in columns(part, "given")]
    results = _answer(columns(x, "x"), columns(y, "y"), known, reading, rows, first, options)
    return results[0] if by is None else results


def joint(
    table: Any,
    measure: str = "ardc",
    *,
    seed: int = 0,
    permutations: int | None = None,
    threads: int | None = None,
    independent: bool = False,
    ordered: bool = False,
    time: Any = None,
    group: Any = None,
    place: Any = None,
    **settings: Any,
) -> Result:
    """Score all columns of a table together, and test their mutual independence.

    >>> import depmeter, numpy as np
    >>> a, b = np.arange(400) % 2, np.arange(400) // 2 % 2
    >>> depmeter.joint({"a": a, "b": b, "xor": a ^ b}).score
    1.0
    """
    reading = _input.reading(settings, _columns.is_frame(table))
    options = _input.options(measure, settings, seed, permutations, threads)
    table = _columns.collected(table)
    rows = Rows(independent, ordered, time, group, place).collected()
    columns = _columns.columns(table, "table")
    return _answer(columns, [], [], reading, rows, _columns.reference(table), options)[0]


def measures() -> dict[str, str]:
    """The name of each measure, with what it measures.

    >>> import depmeter
    >>> depmeter.measures()["mic"]
    'Maximal information coefficient'
    """
    return _native.measures()


def _answer(
    x: list[_columns.Column],
    y: list[_columns.Column],
    given: list[_columns.Column],
    reading: _input.Reading,
    rows: Rows,
    reference: Any,
    options: _input.Options,
) -> list[Result]:
    width = len(x) + len(y)
    arrays = x + y + given
    known = range(width, len(arrays))

    def locate(values: Any, role: str) -> int:
        arrays.append(_columns.single(_columns.aligned(values, reference), role))
        return len(arrays) - 1

    fields = rows.located([], locate)
    table = _input.Table(
        arrays + _columns.index(reference),
        reading,
        range(len(x)),
        range(len(x), width),
        given=known,
        **fields,
    )
    findings = _native.score(table, options)
    _findings.warn(findings, depth=2)
    found = _findings.fields(findings)
    results = [
        _result(dict(zip(found, row, strict=True))) for row in zip(*found.values(), strict=True)
    ]
    if all(math.isnan(result.score) for result in results):
        raise ValueError(results[0].note)
    return results


def _result(row: dict[str, Any]) -> Result:
    names = (
        "p_value",
        "low",
        "high",
        "x_predicts_y",
        "y_predicts_x",
        "beyond",
        "difference",
        "difference_p",
        "effect",
        "effect_low",
        "effect_high",
    )
    numbers: dict[str, Any] = {
        name: float(row[name]) for name in names if not math.isnan(row.get(name, math.nan))
    }
    texts = {name: row.get(name, "") for name in ("note", "shape", "segment", "contrast")}
    return Result(
        float(row["score"]), numbers.pop("p_value", None), int(row["n"]), **texts, **numbers
    )
