"""A caller's table, with the columns that its keywords name."""

import os
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from . import _columns, _input, _native


class Rows(NamedTuple):
    """What a caller says of how the rows relate."""

    independent: bool
    ordered: bool
    time: Any
    group: Any
    counts: Any = None
    weights: Any = None
    by: Any = None

    def columns(self) -> dict[str, Any]:
        """The labels or the values of those that are columns, by their roles."""
        return {role: getattr(self, role) for role in ("time", "group", "counts", "weights", "by")}


class Prepared:
    """A frame, an array or the path of a file. A column that is given by its values joins it."""

    def __init__(
        self,
        data: Any,
        settings: dict[str, Any],
        rows: Rows | None = None,
        seed: int = 0,
        client: Any = None,
    ) -> None:
        """Without `rows`, the index of a frame is of no use and is left out."""
        self._rows = rows or Rows(False, False, None, None)
        reading = _input.reading(settings, _columns.is_frame(data))
        size = _input.optional("sample", settings.pop("sample", None))
        if size is not None:
            reading = reading._replace(sample=self._sample(size, seed))
        if _columns.library(data) == "dask":
            from ._partitions import gathered

            data = gathered(data, reading, client)
        self._data, self.library = data, _columns.library(data)
        self.labels: list[Hashable]
        if isinstance(data, str | os.PathLike):
            file = _native.File(os.fspath(data), reading)
            self.labels = list(file.names())
            self.table = _input.Table([], reading, file=file)
        else:
            labelled = _columns.split(data)
            self.labels = [label for label, _ in labelled]
            arrays = [_columns.column_or_unusable(str(label), values) for label, values in labelled]
            self.table = _input.Table(arrays, reading)
        columns = self.places(settings.pop("columns", None), "columns")
        exclude = self.places(settings.pop("exclude", None), "exclusion")
        for index in _columns.index(data) if rows else []:
            exclude.append(len(self.labels))
            self.labels.append(index.name)
            self.table.arrays.append(index)
        self.table = self.table._replace(columns=columns, exclude=exclude)

    def _sample(self, size: int, seed: int) -> _input.Sample:
        independent, ordered, time, group, counts, *_ = self._rows
        if counts is not None:
            raise ValueError(
                "some of the cells of a table of counts are no sample of what it counts"
            )
        # A group that is given by its values joins the table under this name.
        name = None if group is None else str(group) if np.isscalar(group) else "group"
        is_series = ordered or time is not None
        return _input.Sample(size, _input.whole("seed", seed), name, is_series, independent)

    def scoped(self, target: Any = None) -> _input.Table:
        rows = self._rows
        roles = {"target": target, **rows.columns()}
        places: dict[str, Any] = {role: self.place(one, role) for role, one in roles.items()}
        return self.table._replace(independent=rows.independent, ordered=rows.ordered, **places)

    def given(self, wanted: Any) -> list[int]:
        """Labels, or a column or a table of values."""
        if (
            not hasattr(wanted, "shape")
            or _columns.library(wanted) == "pandas"
            and not hasattr(wanted, "index")
        ):
            return self.places(wanted, "given columns")
        columns = _columns.columns(_columns.aligned(wanted, self._data), "given")
        self.labels.extend(column.name for column in columns)
        self.table.arrays.extend(columns)
        return list(range(len(self.labels) - len(columns), len(self.labels)))

    def places(self, wanted: Any, role: str) -> list[int]:
        return [self._labelled(label, role) for label in _input.several(wanted)]

    def place(self, wanted: Any, role: str) -> int | None:
        """Of a label, or of values."""
        if wanted is None:
            return None
        is_label = isinstance(wanted, Hashable) and not hasattr(wanted, "__len__")
        if (
            is_label
            or isinstance(wanted, str)
            or (isinstance(wanted, tuple) and wanted in self.labels)
        ):
            return self._labelled(wanted, role)
        self.labels.append(role)
        self.table.arrays.append(_columns.column(role, _columns.aligned(wanted, self._data)))
        return len(self.labels) - 1

    def _labelled(self, label: Any, role: str) -> int:
        label = label.item() if isinstance(label, np.generic) else label
        if label not in self.labels:
            raise ValueError(f"there is no column `{label}` for the {role}")
        return self.labels.index(label)
