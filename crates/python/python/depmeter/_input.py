"""What the native module takes."""

import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from . import _native
from ._columns import Column


class Sample(NamedTuple):
    rows: int
    seed: int
    group: str | None
    ordered: bool
    independent: bool


class Reading(NamedTuple):
    #: Bare arrays are taken as they are, and only a frame is searched for codes.
    is_frame: bool
    na: list[str]
    keep: list[str]
    categorical: list[str]
    numeric: list[str]
    #: Columns, each with its categories from the lowest to the highest.
    order: list[tuple[str, list[str]]]
    keep_totals: bool = False
    skip: int = 0
    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    dates: str | None = None
    sheet: str | None = None
    sample: Sample | None = None


class Table(NamedTuple):
    """Columns, and by their places those that a question is about."""

    arrays: list[Column]
    reading: Reading
    #: With none, all that vary and are no identifiers.
    columns: Sequence[int] = ()
    against: Sequence[int] = ()
    target: int | None = None
    given: Sequence[int] = ()
    exclude: Sequence[int] = ()
    independent: bool = False
    time: int | None = None
    ordered: bool = False
    #: The columns whose combinations are the groups, for each partition of the rows.
    groups: Sequence[Sequence[int]] = ()
    place: Sequence[int] | None = None
    counts: int | None = None
    weights: int | None = None
    by: int | None = None
    #: A table that was read from a file. Its columns come before the arrays.
    file: Any = None


class Keep(NamedTuple):
    top: int | None = None
    fdr: float | None = None
    missed: bool = False
    matrix: bool = False


class Blocks(NamedTuple):
    first_width: int
    first_start: int
    second_start: int
    total: int
    related: str


class Options(NamedTuple):
    measure: str
    seed: int
    permutations: int | None
    threads: int | None
    #: The file to draw the findings to.
    plot: str | None = None

    @classmethod
    def of_run(cls, seed: int, threads: int | None, plot: str | None = None) -> "Options":
        """For a question that has no choice of measure."""
        return options("ardc", {}, seed, None, threads)._replace(plot=plot)


def whole(name: str, value: int) -> int:
    if not 0 <= operator.index(value) < 2**64:
        raise ValueError(f"{name} must be a whole number from 0, not {value}")
    return value


def optional(name: str, value: int | None) -> int | None:
    return None if value is None else whole(name, value)


def options(
    measure: str,
    settings: Mapping[str, object],
    seed: int,
    permutations: int | None,
    threads: int | None,
) -> Options:
    if not isinstance(measure, str):
        raise TypeError(f"a measure is given by name, not as {type(measure).__name__}")
    text = (
        measure
        + ("," if ":" in measure else ":")
        + ",".join(f"{key}={value}" for key, value in settings.items())
    )
    return Options(
        text,
        whole("seed", seed),
        optional("permutations", permutations),
        optional("threads", threads),
    )


def output(path: Any, table: Any) -> str | None:
    """A file to write, which must not be the one that the table is read from."""
    if path is None:
        return None
    source = os.fspath(table) if isinstance(table, str | os.PathLike) else None
    _native.check_output(os.fspath(path), source)
    return str(os.fspath(path))


def reading(settings: dict[str, Any], is_frame: bool) -> Reading:
    """Take the keywords of reading out of a call's further keywords."""

    def listed(name: str) -> list[str]:
        return [str(one) for one in several(settings.pop(name, None))]

    lists: dict[str, Any] = {
        name: listed(name) for name in ("na", "keep", "categorical", "numeric")
    }
    order = settings.pop("order", None) or {}
    if not isinstance(order, Mapping):
        raise TypeError('order maps columns to their categories, as in {"size": ["S", "M", "L"]}')
    lists["order"] = [(str(name), [str(one) for one in several(order[name])]) for name in order]
    names = [name for name in Reading._field_defaults if name in settings and name != "sample"]
    others = {name: settings.pop(name) for name in names}
    return Reading(is_frame, **lists, **others)


def require_none_left(keywords: Mapping[str, Any]) -> None:
    """For a function that has no measure, whose settings any further keywords would be."""
    if keywords:
        raise TypeError(f"unknown keywords: {', '.join(keywords)}")


def several(given: Any) -> list[Any]:
    """One label or value, or a list of them."""
    if given is None:
        return []
    is_one = isinstance(given, str | tuple) or not isinstance(given, Iterable)
    return [given] if is_one else list(given)
