"""From the native module's findings to what a caller gets."""

import warnings
from collections.abc import Hashable, Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray


class Field(TypedDict):
    name: str
    #: Whether the entries are places of columns in the table.
    holds_columns: bool
    #: For sets of columns, the places of their members.
    members: list[list[int]] | None
    entries: NDArray[Any] | list[str]


class Findings(TypedDict):
    fields: list[Field]
    remarks: list[str]
    #: Those of the table, and then of any columns that were made of gaps.
    names: list[str]


def fields(findings: Findings) -> dict[str, Any]:
    return {field["name"]: field["entries"] for field in findings["fields"]}


def warn(findings: Findings, depth: int = 1) -> None:
    """Give each remark as a warning about the line that called the public function."""
    for remark in findings["remarks"]:
        warnings.warn(remark, stacklevel=depth + 2)


def as_list(
    findings: Findings, labels: Sequence[Hashable], library: str, lists: bool = False
) -> Any:
    """With `lists`, a set of columns is a list of labels and not one text."""
    columns = {}
    labels = [*labels, *findings["names"][len(labels) :]]
    for field in findings["fields"]:
        entries = field["entries"]
        if lists and field["members"] is not None:
            sets = [[labels[place] for place in members] for members in field["members"]]
            entries = np.fromiter(sets, object, len(sets))
        elif isinstance(entries, list):
            entries = np.array(entries, object)
        columns[field["name"]] = _labelled(entries, labels) if field["holds_columns"] else entries
    return _frame(columns, library)


def as_square(findings: Findings, labels: Sequence[Hashable], library: str) -> Any:
    places, *scores = (np.asarray(field["entries"]) for field in findings["fields"])
    if library == "numpy":
        return np.column_stack(scores)
    names = [labels[place] for place in places]
    # By their places, since two columns may have one name.
    square = _frame({str(place): values for place, values in enumerate(scores)}, library)
    if library == "pandas":
        return square.set_axis(names).set_axis(names, axis=1)
    if library == "polars":
        return square.rename(dict(zip(square.columns, names, strict=True)))
    return square.rename_columns(names)


def _labelled(places: NDArray[Any], labels: Sequence[Hashable]) -> NDArray[Any]:
    """Numbered columns stay numbers."""
    used = np.unique(places) if len(places) else [0]
    entries: NDArray[Any] = np.fromiter(labels, object, len(labels))[places]
    is_numbered = all(isinstance(labels[place], int) for place in used)
    return entries.astype(np.int64) if is_numbered else entries


def _polars_type(values: NDArray[Any]) -> Any:
    import polars

    has_lists = len(values) and isinstance(values[0], list)
    return polars.List(polars.String) if has_lists else polars.String


def _frame(columns: dict[Any, NDArray[Any]], library: str) -> Any:
    """A frame of the kind that came in, and for NumPy a record array."""
    if library == "pandas":
        import pandas

        return pandas.DataFrame(columns)
    if library == "polars":
        import polars

        return polars.DataFrame(
            polars.Series(name, values.tolist(), _polars_type(values))
            if values.dtype == object
            else polars.Series(name, values, nan_to_null=True)
            for name, values in columns.items()
        )
    if library == "pyarrow":
        import pyarrow

        return pyarrow.table(
            {name: pyarrow.array(values, from_pandas=True) for name, values in columns.items()}
        )
    record = np.dtype([(name, values.dtype) for name, values in columns.items()])
    return np.rec.fromarrays(list(columns.values()), record)
