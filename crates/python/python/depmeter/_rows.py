"""What a caller says of how the rows relate."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from . import _columns


class Rows(NamedTuple):
    """Each column is given by its label or by its values."""

    independent: bool = False
    ordered: bool = False
    time: Any = None
    group: Any = None
    place: Any = None
    counts: Any = None
    weights: Any = None
    by: Any = None

    def collected(self) -> "Rows":
        """With any lazy columns in memory, where their labels show."""
        return Rows(*map(_columns.collected, self))

    def partitions(self, labels: Sequence[Hashable]) -> list[list[Any]]:
        """The columns of each partition. A list of them crosses, and a tuple combines."""
        if self.group is None:
            return []
        crossed = [self.group] if isinstance(self.group, tuple) else _parts(self.group, labels)
        return [_parts(one, labels) if isinstance(one, tuple) else [one] for one in crossed]

    def located(
        self, labels: Sequence[Hashable], locate: Callable[[Any, str], int]
    ) -> dict[str, Any]:
        """The fields of a native table. `locate` gives the place of a column that has some role."""
        fields: dict[str, Any] = {"independent": self.independent, "ordered": self.ordered}
        for role in ("time", "counts", "weights", "by"):
            if getattr(self, role) is not None:
                fields[role] = locate(getattr(self, role), role)
        partitions = self.partitions(labels)
        fields["groups"] = [[locate(one, "group") for one in parts] for parts in partitions]
        if self.place is not None:
            coordinates = _parts(self.place, labels)
            if len(coordinates) != 2:
                raise ValueError('place takes two columns, as in place=("latitude", "longitude")')
            fields["place"] = list(map(locate, coordinates, ("latitude", "longitude")))
        return fields


def _parts(given: Any, labels: Sequence[Hashable]) -> list[Any]:
    """The columns of a table or of a list of columns. Anything else is one column."""
    if len(getattr(given, "shape", ())) == 2:
        return [values for _, values in _columns.split(given)]
    if not isinstance(given, list | tuple) or _is_label(given, labels):
        return [given]
    named = [one for one in given if _is_label(one, labels)]
    are_columns = all(_is_label(one, labels) or _has_items(one) for one in given)
    # Values that happen to be labels too, such as 0 and 1, repeat.
    return list(given) if are_columns and len(set(named)) == len(named) else [given]


def _is_label(given: Any, labels: Sequence[Hashable]) -> bool:
    if isinstance(given, tuple):
        return not any(map(_has_items, given)) and given in labels
    return not _has_items(given) and given in labels


def _has_items(given: Any) -> bool:
    return hasattr(given, "__len__") and not isinstance(given, str | bytes)
