"""From arrays and frames to what the native module takes."""

import operator
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Column(NamedTuple):
    name: str
    #: float64, int64, uint32 for codes of categories, or text.
    values: NDArray[Any] | list[str]
    missing: NDArray[np.bool_] | None = None


class Table(NamedTuple):
    columns: list[Column]
    ordered: bool
    group: Column | None


class Keep(NamedTuple):
    top: int | None
    fdr: float | None
    missed: bool
    total: int


class Options(NamedTuple):
    measure: str
    seed: int
    permutations: int | None
    threads: int | None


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


def library(data: object) -> str:
    """`pandas`, `polars` or `numpy`, without importing any."""
    modules = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    return next((name for name in ("pandas", "polars") if name in modules), "numpy")


def split(data: Any) -> list[tuple[Hashable, Any]]:
    """The label and the values of each column. A single column has the label None."""
    if library(data) == "pandas":
        return list(data.items()) if data.ndim == 2 else [(data.name, data)]
    if library(data) == "polars":
        data = data.collect() if hasattr(data, "collect") else data
        return [
            (series.name, series)
            for series in (data.get_columns() if hasattr(data, "columns") else [data])
        ]
    if isinstance(data, Mapping):
        return list(data.items())
    # NumPy would turn a NaN or a number among text into text.
    array = np.asanyarray(data, dtype=object if np.asarray(data).dtype.kind == "U" else None)
    if array.dtype.names:
        return [(name, array[name]) for name in array.dtype.names]
    if array.ndim not in (1, 2):
        raise TypeError(
            f"expected a column or a table, not {type(data).__name__} with {array.ndim} dimensions"
        )
    return list(enumerate(array.T)) if array.ndim == 2 else [(None, array)]


def columns(data: Any, default: str) -> list[Column]:
    return [
        column(default if label is None else str(label), values) for label, values in split(data)
    ]


def column(name: str, data: Any) -> Column:
    values, missing, is_categorical = _unwrap(data)
    if values.ndim != 1:
        raise TypeError(f"column `{name}` must have one dimension, not {values.ndim}")
    if is_categorical:
        codes = np.unique(values.astype(str), return_inverse=True)[1]
        return Column(name, codes.astype(np.uint32), missing)
    match values.dtype.kind:
        case "f":
            values = np.require(values, np.float64, ["C", "A"])
            return Column(name, values if missing is None else np.where(missing, np.nan, values))
        case "u" if values.max(initial=0) >= 2**63:
            return Column(name, (values ^ np.uint64(2**63)).view(np.int64), missing)
        case "i" | "u" | "b":
            return Column(name, np.require(values, np.int64, ["C", "A"]), missing)
        case "M" | "m":
            return Column(
                name,
                values.astype(np.int64),
                np.isnat(values) | (False if missing is None else missing),
            )
        case "O" | "U" | "T":
            gaps = np.zeros(len(values), bool) if missing is None else missing
            return Column(
                name,
                [
                    "" if gap or cell is None else str(cell)
                    for cell, gap in zip(values, gaps, strict=True)
                ],
            )
    raise TypeError(f"column `{name}` holds {values.dtype}, and not numbers, times or text")


def _unwrap(data: Any) -> tuple[NDArray[Any], NDArray[np.bool_] | None, bool]:
    """The values, the gaps, and whether the type says that they are categories."""
    if library(data) == "pandas":
        gaps, kind, is_categorical = (
            np.asarray(data.isna()),
            data.dtype.kind,
            data.dtype.name == "category",
        )
        if kind in "iub":
            values = data.to_numpy(np.uint64 if kind == "u" else np.int64, na_value=0)
        elif kind in "fM":
            values = (
                data.to_numpy(np.float64, na_value=np.nan)
                if kind == "f"
                else data.to_numpy("datetime64[ns]" if getattr(data.dtype, "tz", None) else None)
            )
        else:
            values = np.asarray(data)
    elif library(data) == "polars":
        gaps, is_categorical = (
            data.is_null().to_numpy(),
            str(data.dtype).startswith(("Categorical", "Enum")),
        )
        if data.dtype.is_nested():
            raise TypeError(
                f"column `{data.name}` holds {data.dtype}, and not numbers, times or text"
            )
        is_whole = data.dtype.is_integer() or data.dtype.is_temporal()
        values = (data.to_physical().fill_null(0) if is_whole else data).to_numpy()
    else:
        is_masked = hasattr(data, "mask") and isinstance(data, np.ndarray)
        values, is_categorical = np.asarray(data), False
        gaps = np.ma.getmaskarray(data) if is_masked else np.zeros(0, bool)
    return values, np.ascontiguousarray(gaps) if gaps.any() else None, is_categorical
