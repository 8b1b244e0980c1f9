"""A caller's table, with the columns that its keywords name."""

import os
from collections.abc import Hashable
from typing import Any

import numpy as np

from . import _columns, _input, _native
from ._rows import Rows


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
        self._rows = (rows or Rows()).collected()
        reading = _input.reading(settings, _columns.is_frame(data))
        size = _input.optional("sample", settings.pop("sample", None))
        if size is not None:
            reading = reading._replace(sample=self._sample(size, seed))
        if _columns.library(data) == "dask":
            from ._partitions import gathered

            data = gathered(data, reading, client)
        data = _columns.collected(data)
        self._labelled_rows, self.library = _columns.reference(data), _columns.library(data)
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
        self._own_columns = len(self.labels)
        columns = self.places(settings.pop("columns", None), "columns")
        exclude = self.places(settings.pop("exclude", None), "exclusion")
        for index in _columns.index(data) if rows else []:
            exclude.append(len(self.labels))
            self.labels.append(index.name)
            self.table.arrays.append(index)
        self.table = self.table._replace(columns=columns, exclude=exclude)

    def _sample(self, size: int, seed: int) -> _input.Sample:
        rows = self._rows
        if rows.counts is not None:
            raise ValueError(
                "some of the cells of a table of counts are no sample of what it counts"
            )
        # The first group is kept whole. One that is given by its values is named "group".
        group = rows.group
        while isinstance(group, list | tuple) and 0 < len(group) < size:
            group = group[0]
        name = None if group is None else str(group) if np.isscalar(group) else "group"
        is_series = rows.ordered or rows.time is not None
        return _input.Sample(size, _input.whole("seed", seed), name, is_series, rows.independent)

    def scoped(self, target: Any = None) -> _input.Table:
        place = None if target is None else self.place(target, "target")
        return self.table._replace(target=place, **self._rows.located(self.labels, self.place))

    def given(self, wanted: Any) -> list[int]:
        """Labels, or a column or a table of values."""
        wanted = _columns.collected(wanted)
        is_index = _columns.library(wanted) == "pandas" and not hasattr(wanted, "index")
        if is_index or not (hasattr(wanted, "shape") or _columns.is_frame(wanted)):
            return self.places(wanted, "given columns")
        columns = _columns.columns(_columns.aligned(wanted, self._labelled_rows), "given")
        self.labels.extend(column.name for column in columns)
        self.table.arrays.extend(columns)
        return list(range(len(self.labels) - len(columns), len(self.labels)))

    def places(self, wanted: Any, role: str) -> list[int]:
        """Of some labels. One that the table has twice names both columns."""
        return [place for label in _input.several(wanted) for place in self._labelled(label, role)]

    def place(self, wanted: Any, role: str) -> int:
        """Of a label, or of values."""
        wanted = _columns.collected(wanted)
        is_label = isinstance(wanted, Hashable) and not hasattr(wanted, "__len__")
        if (
            is_label
            or isinstance(wanted, str)
            or (isinstance(wanted, tuple) and wanted in self.labels)
        ):
            place, *others = self._labelled(wanted, role)
            if others:
                raise ValueError(f"several columns are labelled `{wanted}`, and the {role} is one")
            return place
        self.labels.append(role)
        values = _columns.aligned(wanted, self._labelled_rows)
        self.table.arrays.append(_columns.single(values, role))
        return len(self.labels) - 1

    def _labelled(self, label: Any, role: str) -> list[int]:
        label = label.item() if isinstance(label, np.generic) else label
        if label not in self.labels:
            raise ValueError(f"there is no column `{label}` for the {role}")
        # A level of the index yields to a column of its name.
        own = self.labels[: self._own_columns]
        if own.count(label) < 2:
            return [self.labels.index(label)]
        return [place for place, known in enumerate(own) if known == label]
