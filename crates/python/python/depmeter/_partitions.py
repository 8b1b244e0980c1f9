"""A Dask DataFrame as a pandas one. A sample is drawn on the workers, so it may exceed memory."""

from typing import Any

import dask
import numpy as np
from numpy.typing import NDArray

from . import _columns, _input, _native

#: The rows that show whether a sample keeps groups or stretches whole, as in a file.
_HEAD_ROWS = 1000


def gathered(frame: Any, reading: _input.Reading, client: Any) -> Any:
    """All rows, or those that the sample of `reading` would keep of them."""
    on = {} if client is None else {"scheduler": client}
    sample = reading.sample
    if sample is None or not hasattr(frame, "npartitions") or frame.ndim != 2:
        return frame.compute(**on)
    parts = frame.to_delayed()
    lengths = dask.compute(*(dask.delayed(len)(part) for part in parts), **on)
    ends = np.cumsum(lengths)
    first_parts = int(np.searchsorted(ends, _HEAD_ROWS)) + 1
    heads = [part.head(_HEAD_ROWS) for part in parts[:first_parts]]
    head = dask.delayed(_joined)(heads).compute(**on).head(_HEAD_ROWS)
    draw = _Draw(head, reading._replace(sample=None), sample)
    filled = [
        (part, int(end - length))
        for part, end, length in zip(parts, ends, lengths, strict=True)
        if length
    ]

    # The first ticket that does not fit is the bar. Merging in pairs keeps few tickets in memory.
    lowest = [dask.delayed(draw.lowest)(part, start) for part, start in filled]
    while len(lowest) > 1:
        lowest = [dask.delayed(draw.merged)(lowest[at : at + 2]) for at in range(0, len(lowest), 2)]
    tickets = lowest[0].compute(**on) if lowest else np.array([])
    if len(tickets) <= sample.rows:
        return frame.compute(**on)
    if len(np.unique(tickets)) < 3:
        raise ValueError("the sample is too small for two whole groups; take more rows")
    kept = [dask.delayed(draw.kept)(part, start, tickets.max()) for part, start in filled]
    return _joined(dask.compute(*kept, **on))


class _Draw:
    def __init__(self, head: Any, reading: _input.Reading, sample: _input.Sample) -> None:
        self._head, self._reading, self._sample = head, reading, sample

    def lowest(self, part: Any, start: int) -> NDArray[np.uint64]:
        return self.merged([self._tickets(part, start)])

    def merged(self, tickets: list[NDArray[np.uint64]]) -> NDArray[np.uint64]:
        """The lowest tickets: one more than the sample has rows."""
        return np.sort(np.concatenate(tickets))[: self._sample.rows + 1]

    def kept(self, part: Any, start: int, bar: np.uint64) -> Any:
        return part[self._tickets(part, start) < bar]

    def _tickets(self, part: Any, start: int) -> NDArray[np.uint64]:
        return _native.tickets(self._table(self._head), self._table(part), start, self._sample)

    def _table(self, frame: Any) -> _input.Table:
        arrays = [_columns.column_or_unusable(str(label), one) for label, one in frame.items()]
        return _input.Table(arrays + _columns.index(frame), self._reading)


def _joined(parts: Any) -> Any:
    from dask.dataframe.methods import concat

    return concat(list(parts))
