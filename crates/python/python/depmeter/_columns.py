"""From the columns of NumPy, pandas, Polars and Arrow to what the native module takes."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Column(NamedTuple):
    name: str
    #: float64, int64, uint32 for codes of categories, text, or None if it holds none of these.
    values: NDArray[Any] | list[str] | None
    #: Which rows have a value, unless all do. Floats have NaN instead, and text is empty.
    present: NDArray[np.bool_] | None = None
    #: The text of each code. Whole numbers with labels are categories in an order.
    labels: Sequence[str] = ()
    is_time: bool = False
    #: Whether it labels the rows of a frame, and is no feature.
    is_index: bool = False


def library(data: object) -> str:
    """`pandas`, `polars`, `pyarrow` or `numpy`, without importing any."""
    modules = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    return next((name for name in ("pandas", "polars", "pyarrow") if name in modules), "numpy")


def split(data: Any) -> list[tuple[Hashable, Any]]:
    """The label and the values of each column. A single column has the label None."""
    match library(data):
        case "pandas" if data.ndim == 2:
            return list(data.items())
        case "pandas":
            return [(getattr(data, "name", None), data)]
        case "polars":
            data = data.collect() if hasattr(data, "collect") else data
            parts = data.get_columns() if hasattr(data, "columns") else [data]
            return [(series.name, series) for series in parts]
        case "pyarrow" if hasattr(data, "column_names"):
            return list(zip(data.column_names, data.columns, strict=True))
        case "pyarrow":
            return [(None, data)]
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


def index(data: Any) -> list[Column]:
    """The levels of a pandas index that may say how the rows relate: times, and named ones."""
    if library(data) != "pandas" or not hasattr(getattr(data, "index", None), "nlevels"):
        return []
    levels = [data.index.get_level_values(level) for level in range(data.index.nlevels)]
    return [
        column_or_unusable(str(level.name or "index"), level)._replace(is_index=True)
        for level in levels
        if level.name is not None or hasattr(level, "to_period") or hasattr(level, "to_timestamp")
    ]


def aligned(data: Any, reference: Any) -> Any:
    """pandas rows in the order of `reference`, if both have the same labels in another order."""
    if not all(library(one) == "pandas" and hasattr(one, "reindex") for one in (data, reference)):
        return data
    own, wanted = getattr(data, "index", None), getattr(reference, "index", None)
    if own is None or wanted is None or len(own) != len(wanted) or own.equals(wanted):
        return data
    if own.is_unique and wanted.is_unique and own.isin(wanted).all():
        return data.reindex(wanted)
    return data


def column_or_unusable(name: str, data: Any) -> Column:
    """A whole table goes on without a column of lists or the like."""
    try:
        return column(name, data)
    except TypeError:
        return Column(name, None)


def column(name: str, data: Any) -> Column:
    match library(data):
        case "pandas":
            return _from_pandas(name, data)
        case "polars":
            return _from_polars(name, data)
        case "pyarrow":
            return _from_arrow(name, data)
    gaps = np.ma.getmaskarray(data) if hasattr(data, "filled") else None
    is_mixed = not isinstance(data, np.ndarray) and np.asarray(data).dtype.kind == "U"
    return _from_numpy(name, np.asarray(data, dtype=object if is_mixed else None), gaps)


def _unusable(name: str, kind: object) -> TypeError:
    return TypeError(f"column `{name}` holds {kind}, and not numbers, times or text")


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
            return Column(name, (values ^ np.uint64(2**63)).view(np.int64), present)
        case "i" | "u" | "b":
            return Column(name, np.require(values, np.int64, ["C", "A"]), present)
        case "M" | "m":
            gaps = np.isnat(values) if gaps is None else np.isnat(values) | gaps
            return Column(name, values.astype(np.int64), ~gaps, is_time=values.dtype.kind == "M")
        case "O" | "U" | "T":
            cells = values if gaps is None else np.where(gaps, "", values.astype(object))
            return Column(name, [text(name, cell) for cell in cells])
    raise _unusable(name, values.dtype)


def text(name: str, cell: object) -> str:
    """A cell as text, which is empty for a gap."""
    if isinstance(cell, str):
        return cell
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
        return _from_arrow(name, array.__arrow_array__())
    if kind.name == "category":
        return _coded(name, np.asarray(array.codes), array.categories, kind.ordered)
    gaps = np.asarray(array.isna())
    if hasattr(array, "asi8"):
        return _from_numpy(name, array.asi8, gaps)._replace(is_time=kind.kind != "m")
    if not isinstance(kind, np.dtype) and kind.kind in "ibuf":
        return _from_numpy(name, array.to_numpy(kind.numpy_dtype, na_value=0), gaps)
    return _from_numpy(name, np.asarray(array), gaps)


def _from_polars(name: str, data: Any) -> Column:
    kind = type(data.dtype).__name__
    if data.dtype.is_nested() or kind == "Binary":
        raise _unusable(name, data.dtype)
    if kind == "Enum":
        codes = data.to_physical().cast(int).fill_null(-1).to_numpy()
        return _coded(name, codes, data.dtype.categories, True)
    if kind == "Categorical":
        text = data.cast(str)
        codes = text.rank("dense").cast(int).fill_null(0).to_numpy() - 1
        return _coded(name, codes, text.drop_nulls().unique().sort(), False)
    gaps = data.is_null().to_numpy()
    if data.dtype.is_integer() or data.dtype.is_temporal() or kind == "Boolean":
        whole = _from_numpy(name, data.to_physical().fill_null(strategy="zero").to_numpy(), gaps)
        return whole._replace(is_time=data.dtype.is_temporal() and kind != "Duration")
    return _from_numpy(name, data.to_numpy(), gaps)


def _from_arrow(name: str, data: Any) -> Column:
    import pyarrow

    data = data.combine_chunks() if hasattr(data, "combine_chunks") else data
    kind, types = data.type, pyarrow.types
    if types.is_dictionary(kind):
        codes = data.indices.cast("int64").fill_null(-1).to_numpy()
        return _coded(name, codes, data.dictionary.to_pylist(), kind.ordered)
    if types.is_nested(kind) or types.is_binary(kind):
        raise _unusable(name, kind)
    gaps = data.is_null().to_numpy(zero_copy_only=False)
    if types.is_temporal(kind):
        ticks = data.view(f"int{kind.bit_width}").fill_null(0).to_numpy()
        return _from_numpy(name, ticks, gaps)._replace(is_time=not types.is_duration(kind))
    if types.is_boolean(kind):
        data = data.cast("int8")
    if types.is_integer(data.type):
        data = data.fill_null(0)
    return _from_numpy(name, data.to_numpy(zero_copy_only=False), gaps)
