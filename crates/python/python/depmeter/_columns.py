"""From a caller's columns to what the native module takes.

NumPy and pandas give arrays, since they may come without Arrow. All others give an Arrow stream.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native

#: The most cells of a sparse matrix, which is made dense. It is the limit of a file too.
_MAX_CELLS = 300_000_000

#: A longer list holds values and not columns, so it is not searched for lazy ones.
_MAX_PARTS = 1000


class Time(NamedTuple):
    #: The length of one step of a column's numbers.
    seconds: float
    is_duration: bool
    #: The name of their zone. Times that have one count in UTC.
    zone: str | None


class Column(NamedTuple):
    name: str
    #: float64, int64, uint64, uint32 for codes, text, Arrow, or None for anything else.
    values: NDArray[Any] | list[str] | _native.ArrowColumn | None
    #: Which rows have a value, unless all do. Floats have NaN instead, and text is empty.
    present: NDArray[np.bool_] | None = None
    #: The text of each code. Whole numbers with labels are categories in an order.
    labels: Sequence[str] = ()
    time: Time | None = None
    #: Whether it labels the rows of a frame, and is no feature.
    is_index: bool = False


def library(data: object) -> str:
    """`pandas`, `polars`, `pyarrow`, `dask` or else `numpy`, without importing any."""
    modules = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    known = ("pandas", "polars", "pyarrow", "dask")
    return next((name for name in known if name in modules), "numpy")


def is_frame(data: object) -> bool:
    """Whether the columns are a frame's, which are read as a file's are, and not bare arrays."""
    if isinstance(data, Mapping) and not hasattr(data, "toarray"):
        return any(is_frame(values) for values in data.values())
    return library(data) != "numpy" or hasattr(type(data), "__arrow_c_stream__")


def collected(data: Any) -> Any:
    """A frame or column of Dask or lazy Polars in memory, also within a mapping or a list."""
    match library(data):
        case "dask":
            return data.compute()
        case "polars" if hasattr(type(data), "collect"):
            return data.collect()
    if isinstance(data, Mapping) and is_frame(data):
        return {label: collected(values) for label, values in data.items()}
    if isinstance(data, list | tuple) and len(data) <= _MAX_PARTS and any(map(is_frame, data)):
        return (list if isinstance(data, list) else tuple)(map(collected, data))
    return data


def split(data: Any) -> list[tuple[Hashable, Any]]:
    """The label and the values of each column. A single column has the label None."""
    data = _dense(collected(data))
    match library(data):
        case "pandas" if data.ndim == 2:
            return list(data.items())
        case "pandas":
            return [(getattr(data, "name", None), data)]
        case "polars":
            parts = data.get_columns() if hasattr(data, "columns") else [data]
            return [(series.name, series) for series in parts]
        case "pyarrow" if hasattr(data, "column_names"):
            return list(zip(data.column_names, data.columns, strict=True))
        case "pyarrow" if hasattr(data, "type"):
            return [(None, data)]
    if isinstance(data, Mapping):
        first = reference(data)
        return [(label, aligned(values, first)) for label, values in data.items()]
    if hasattr(type(data), "__arrow_c_stream__"):
        return [(one.name, one) for one in _native.arrow_columns(data)]
    # NumPy would turn a NaN or a number among text into text.
    array = np.asanyarray(data, dtype=object if np.asarray(data).dtype.kind == "U" else None)
    if array.dtype.names:
        return [(name, array[name]) for name in array.dtype.names]
    if array.ndim not in (1, 2):
        raise TypeError(
            f"expected a column or a table, not {type(data).__name__} with {array.ndim} dimensions"
        )
    return list(enumerate(array.T)) if array.ndim == 2 else [(None, array)]


def _dense(data: Any) -> Any:
    """A matrix, sparse or not, as an array, and anything else as it is."""
    if isinstance(data, np.matrix):
        return np.asarray(data)
    if not hasattr(type(data), "toarray"):
        return data
    if math.prod(data.shape) > _MAX_CELLS:
        raise ValueError(f"the sparse matrix has more than {_MAX_CELLS} cells, which is the limit")
    return data.toarray(order="F")


def columns(data: Any, default: str) -> list[Column]:
    return [
        column(default if label is None else str(label), values) for label, values in split(data)
    ]


def single(data: Any, role: str) -> Column:
    """A column, or a table of one, under the name of its role."""
    parts = split(data)
    if len(parts) != 1:
        raise TypeError(f"the {role} must be one column, not {len(parts)}")
    return column(role, parts[0][1])


def index(data: Any) -> list[Column]:
    """The levels of a pandas index that may say how the rows relate: times, and named ones."""
    data = reference(data)
    if data is None:
        return []
    levels = [data.index.get_level_values(level) for level in range(data.index.nlevels)]
    return [
        column_or_unusable(str(level.name or "index"), level)._replace(is_index=True)
        for level in levels
        if level.name is not None or hasattr(level, "to_period") or hasattr(level, "to_timestamp")
    ]


def _has_labels(data: Any) -> bool:
    return library(data) == "pandas" and hasattr(data, "reindex") and hasattr(data, "index")


def reference(*parts: Any) -> Any:
    """The first of some columns or tables whose rows have labels, if any has."""
    for part in parts:
        for one in part.values() if isinstance(part, Mapping) else [part]:
            if _has_labels(one):
                return one
    return None


def aligned(data: Any, reference: Any) -> Any:
    """pandas rows in the order of `reference`, if both have the same labels in another order.

    Other labels belong to other rows, unless one side merely counts its rows from 0.
    """
    if isinstance(data, Mapping) and is_frame(data):
        return {label: aligned(values, reference) for label, values in data.items()}
    if not (_has_labels(data) and _has_labels(reference)) or data.index.equals(reference.index):
        return data
    own, wanted = data.index, reference.index
    if len(own) == len(wanted) and own.is_unique and wanted.is_unique and own.isin(wanted).all():
        return data.reindex(wanted)
    if any(np.array_equal(labels, np.arange(len(labels))) for labels in (own, wanted)):
        return data
    raise ValueError(
        "the rows of the two pandas objects have different labels; match them by label with "
        '`x.align(y, join="inner", axis=0)`, or by position with `.to_numpy()`'
    )


def column_or_unusable(name: str, data: Any) -> Column:
    """A whole table goes on without a column of lists or the like."""
    try:
        return column(name, data)
    except TypeError:
        return Column(name, None)


def column(name: str, data: Any) -> Column:
    if isinstance(data, _native.ArrowColumn):
        return Column(name, data)
    match library(data):
        case "pandas":
            return _from_pandas(name, data)
        case "polars" if type(data.dtype).__name__ == "Object":
            raise _unusable(name, data.dtype)
        case "polars" if type(data.dtype).__name__ in ("Int128", "UInt128"):
            # Arrow has no such type, and as text they keep all their digits.
            return _from_arrow(name, data.cast(str).to_frame())
        case "polars":
            return _from_arrow(name, data.to_frame())
        case "pyarrow":
            import pyarrow

            return _from_arrow(name, pyarrow.table({name: data}))
    gaps = np.ma.getmaskarray(data) if hasattr(data, "filled") else None
    is_mixed = not isinstance(data, np.ndarray) and np.asarray(data).dtype.kind == "U"
    return _from_numpy(name, np.asarray(data, dtype=object if is_mixed else None), gaps)


def _unusable(name: str, kind: object) -> TypeError:
    return TypeError(f"column `{name}` holds {kind}, and not numbers, times or text")


def _time(kind: Any) -> Time:
    """Of a NumPy or pandas type."""
    unit, count = np.datetime_data(kind) if isinstance(kind, np.dtype) else (kind.unit, 1)
    days = {"Y": 365.25, "M": 365.25 / 12, "W": 7, "D": 1}
    seconds = {"h": 3600, "m": 60, "s": 1, "ms": 1e-3, "us": 1e-6}
    step = count * (86400 * days[unit] if unit in days else seconds.get(unit, 1e-9))
    zone = getattr(kind, "tz", None)
    return Time(float(step), kind.kind == "m", None if zone is None else str(zone))


def _from_numpy(name: str, values: NDArray[Any], gaps: NDArray[np.bool_] | None) -> Column:
    if values.ndim != 1:
        raise TypeError(f"column `{name}` must have one dimension, not {values.ndim}")
    gaps = gaps if gaps is not None and gaps.any() else None
    present = None if gaps is None else ~gaps
    match values.dtype.kind:
        case "f":
            values = np.require(values, np.float64, ["C", "A"])
            return Column(name, values if gaps is None else np.where(gaps, np.nan, values))
        case "u" if values.max(initial=0) >= 2**63:
            return Column(name, np.require(values, np.uint64, ["C", "A"]), present)
        case "i" | "u" | "b":
            return Column(name, np.require(values, np.int64, ["C", "A"]), present)
        case "M" if np.datetime_data(values.dtype)[0] in ("Y", "M"):
            return _from_numpy(name, values.astype("datetime64[D]"), gaps)
        case "M" | "m":
            gaps = np.isnat(values) if gaps is None else np.isnat(values) | gaps
            return Column(name, values.astype(np.int64), ~gaps, time=_time(values.dtype))
        case "O" | "U" | "T" | "S":
            cells = values if gaps is None else np.where(gaps, "", values.astype(object))
            return Column(name, [text(name, cell) for cell in cells])
    raise _unusable(name, values.dtype)


def text(name: str, cell: object) -> str:
    """A cell as text, which is empty for a gap."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, list | dict | set | np.ndarray):
        raise _unusable(name, type(cell).__name__)
    is_gap = cell is None or (isinstance(cell, float | np.floating) and np.isnan(cell))
    return "" if is_gap or type(cell).__name__ in ("NAType", "NaTType") else str(cell)


def _coded(name: str, codes: NDArray[Any], labels: Any, is_ordered: bool) -> Column:
    """A negative code is a gap."""
    values = np.maximum(codes, 0).astype(np.int64 if is_ordered else np.uint32)
    return Column(name, values, codes >= 0, [str(label) for label in labels])


def _from_pandas(name: str, data: Any) -> Column:
    array, kind = getattr(data, "array", data), data.dtype
    if hasattr(kind, "pyarrow_dtype"):
        return column(name, array.__arrow_array__())
    if hasattr(array, "to_dense"):
        return _from_numpy(name, np.asarray(array.to_dense()), None)
    if kind.name == "category":
        return _coded(name, np.asarray(array.codes), array.categories, kind.ordered)
    gaps = np.asarray(array.isna())
    if kind.name.startswith("period"):
        starts, seconds = _native.period_starts(np.where(gaps, 0, array.asi8), array.freqstr)
        return _from_numpy(name, starts, gaps)._replace(time=Time(seconds, False, None))
    if hasattr(array, "asi8"):
        return _from_numpy(name, array.asi8, gaps)._replace(time=_time(kind))
    if not isinstance(kind, np.dtype) and kind.kind in "ibuf":
        return _from_numpy(name, array.to_numpy(kind.numpy_dtype, na_value=0), gaps)
    return _from_numpy(name, np.asarray(array), gaps)


def _from_arrow(name: str, table: Any) -> Column:
    """From a table of one column."""
    try:
        return Column(name, _native.arrow_columns(table)[0])
    except ValueError as error:
        raise _unusable(name, "a type of its own") from error
