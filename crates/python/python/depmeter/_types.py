"""For type checkers: a function of a table returns the kind of table that it was given.

Each kind is known by a method, since its library may not be installed.
"""

from typing import Any, ParamSpec, Protocol, TypeAlias, TypeVar, cast, overload

import numpy as np


class _Pandas(Protocol):
    def pivot_table(self, *args: Any, **kwargs: Any) -> Any: ...


class _Polars(Protocol):
    def iter_slices(self, *args: Any, **kwargs: Any) -> Any: ...


class _Arrow(Protocol):
    def to_batches(self, *args: Any, **kwargs: Any) -> Any: ...


Frame = TypeVar("Frame", bound=_Pandas | _Polars | _Arrow)
Collected = TypeVar("Collected", covariant=True)
Rest = ParamSpec("Rest")
Records: TypeAlias = np.recarray[tuple[int], np.dtype[np.record]]


class _LazyPolars(Protocol[Collected]):
    def collect(self) -> Collected: ...


class _Dask(Protocol[Collected]):
    def compute(self) -> Collected: ...


class OfTable(Protocol[Rest]):
    @overload
    def __call__(
        self, table: _LazyPolars[Frame] | _Dask[Frame], *args: Rest.args, **kwargs: Rest.kwargs
    ) -> Frame: ...
    @overload
    def __call__(self, table: Frame, *args: Rest.args, **kwargs: Rest.kwargs) -> Frame: ...
    @overload
    def __call__(self, table: Any, *args: Rest.args, **kwargs: Rest.kwargs) -> Records: ...


class OfOldTable(Protocol[Rest]):
    @overload
    def __call__(
        self, old: _LazyPolars[Frame] | _Dask[Frame], *args: Rest.args, **kwargs: Rest.kwargs
    ) -> Frame: ...
    @overload
    def __call__(self, old: Frame, *args: Rest.args, **kwargs: Rest.kwargs) -> Frame: ...
    @overload
    def __call__(self, old: Any, *args: Rest.args, **kwargs: Rest.kwargs) -> Records: ...


class _TakesTable(Protocol[Rest]):
    def __call__(self, table: Any, *args: Rest.args, **kwargs: Rest.kwargs) -> object: ...


class _TakesOldTable(Protocol[Rest]):
    def __call__(self, old: Any, *args: Rest.args, **kwargs: Rest.kwargs) -> object: ...


def like_table(function: _TakesTable[Rest]) -> OfTable[Rest]:
    return cast("OfTable[Rest]", function)


def like_old_table(function: _TakesOldTable[Rest]) -> OfOldTable[Rest]:
    return cast("OfOldTable[Rest]", function)
