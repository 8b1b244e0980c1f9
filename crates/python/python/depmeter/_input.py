"""From arrays and frames to what the native module takes."""

import operator
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Column(NamedTuple):
    name: str
    #: float64, int64, uint32 for codes of categories, or text.
    values: NDArray[Any] | list[str]
    #: Which rows have a value, unless all do. Floats have NaN instead, and text is empty.
    present: NDArray[np.bool_] | None = None


class Table(NamedTuple):
    """Columns, and by their places those that a question is about."""

    arrays: list[Column]
    #: With none, all that vary and are no identifiers.
    columns: Sequence[int] = ()
    against: Sequence[int] = ()
    target: int | None = None
    ordered: bool = False
    group: int | None = None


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
    values, missing, is_categorical = _unwrap(name, data)
    if values.ndim != 1:
        raise TypeError(f"column `{name}` must have one dimension, not {values.ndim}")
    present = None if missing is None else ~missing
    if is_categorical:
        return Column(name, values.astype(np.uint32), present)
    match values.dtype.kind:
        case "f":
            values = np.require(values, np.float64, ["C", "A"])
            return Column(name, values if missing is None else np.where(missing, np.nan, values))
        case "u" if values.max(initial=0) >= 2**63:
            return Column(name, (values ^ np.uint64(2**63)).view(np.int64), present)
        case "i" | "u" | "b":
            return Column(name, np.require(values, np.int64, ["C", "A"]), present)
        case "M" | "m":
            gaps = np.isnat(values) if missing is None else np.isnat(values) | missing
            return Column(name, values.astype(np.int64), ~gaps)
        case "O" | "U" | "T":
            cells = values if missing is None else np.where(missing, "", values.astype(object))
            return Column(name, ["" if cell is None else str(cell) for cell in cells])
    raise TypeError(f"column `{name}` holds {values.dtype}, and not numbers, times or text")


def _unwrap(name: str, data: Any) -> tuple[NDArray[Any], NDArray[np.bool_] | None, bool]:
    """The values, the gaps, and whether the values are codes of categories without an order."""
    if library(data) == "pandas":
        values, is_categorical = _from_pandas(data)
        gaps = np.asarray(data.isna())
    elif library(data) == "polars":
        values, is_categorical = _from_polars(name, data)
        gaps = data.is_null().to_numpy()
    else:
        values, is_categorical = np.asarray(data), False
        is_masked = hasattr(data, "mask") and isinstance(data, np.ndarray)
        gaps = np.ma.getmaskarray(data) if is_masked else np.zeros(0, bool)
    return values, gaps if gaps.any() else None, is_categorical


def _from_pandas(data: Any) -> tuple[NDArray[Any], bool]:
    if data.dtype.name == "category":
        return np.asarray(getattr(data, "cat", data).codes), not data.dtype.ordered
    match data.dtype.kind:
        case "i" | "b":
            return data.to_numpy(np.int64, na_value=0), False
        case "u":
            return data.to_numpy(np.uint64, na_value=0), False
        case "f":
            return data.to_numpy(np.float64, na_value=np.nan), False
        case "M" if getattr(data.dtype, "tz", None):
            return data.to_numpy("datetime64[ns]"), False
    return np.asarray(data), False


def _from_polars(name: str, data: Any) -> tuple[NDArray[Any], bool]:
    if data.dtype.is_nested():
        raise TypeError(f"column `{name}` holds {data.dtype}, and not numbers, times or text")
    if str(data.dtype).startswith(("Categorical", "Enum")):
        # An Enum ranks as it was declared, and a Categorical by its text.
        return data.rank("dense").fill_null(0).to_numpy(), True
    is_whole = data.dtype.is_integer() or data.dtype.is_temporal()
    return (data.to_physical().fill_null(0) if is_whole else data).to_numpy(), False
