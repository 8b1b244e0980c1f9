"""Pairs spread over a Dask cluster, a pair of blocks of columns to a task."""

import math
import warnings
from collections.abc import Iterator
from itertools import combinations_with_replacement, islice
from typing import Any

import numpy as np
from distributed import as_completed

from . import _input, _native
from ._columns import Column

#: A block holds at most this many cells and columns, so that a task takes about a minute at most.
MAX_CELLS, MAX_COLUMNS = 4_000_000, 1000


class _Block:
    """Some columns. Dask does not look into such a class for tasks."""

    def __init__(self, start: int, columns: list[Column], shared: list[Column]) -> None:
        #: Every task needs the shared columns: the given ones.
        self.start, self.columns, self.shared = start, columns, shared


class _Settings:
    def __init__(
        self, related: str, total: int, keep: _input.Keep, options: _input.Options
    ) -> None:
        self.related = related
        self.total, self.keep, self.options = total, keep, options


def screens(
    client: Any,
    table: _input.Table,
    block: int | None,
    keep: _input.Keep,
    options: _input.Options,
    prepared: list[dict[str, Any]],
    rows: int,
    related: str,
) -> Iterator[str]:
    """The result of each task, as it comes in. The given columns come last."""
    columns = [Column(**column) for column in prepared]
    width = len(columns) - len(table.given)
    columns, shared = columns[:width], columns[width:]
    slots = max(sum(client.nthreads().values()), 1)
    if block is None:
        block = max(min(MAX_CELLS // rows, MAX_COLUMNS, len(columns) // (2 * slots)), 1)
    elif block < 1:
        raise ValueError(f"block must be at least 1, not {block}")
    # Dask already runs a task on each of a worker's threads.
    options = options._replace(threads=1 if options.threads is None else options.threads)
    settings = _Settings(related, math.comb(len(columns), 2), keep, options)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # As tasks, unlike scattered data, blocks stay with the scheduler and outlive a worker.
        blocks = [
            client.submit(_held, _Block(start, columns[start : start + block], shared), pure=False)
            for start in range(0, len(columns), block)
        ]
    tasks = (
        client.submit(_screen, first, second, settings, pure=False)
        for first, second in combinations_with_replacement(blocks, 2)
    )
    # Only a few tasks are open at a time, so that finished results cannot pile up.
    running = as_completed(islice(tasks, 8 * slots), loop=client.loop)
    for future in running:
        yield future.result()
        running.update(islice(tasks, 1))


def _held(block: _Block) -> _Block:
    return block


def _screen(first: _Block, second: _Block, settings: _Settings) -> str:
    columns = first.columns + (second.columns if first.start != second.start else [])
    table = _input.Table(
        [_aligned(column) for column in columns + first.shared],
        _input.reading({}, is_frame=False),
        range(len(columns)),
        independent=True,
        given=range(len(columns), len(columns) + len(first.shared)),
    )
    blocks = _input.Blocks(
        len(first.columns), first.start, second.start, settings.total, settings.related
    )
    return _native.screen(table, blocks, settings.keep, settings.options)


def _aligned(column: Column) -> Column:
    """An array that came over the network lies wherever its message put it."""
    if not isinstance(column.values, np.ndarray):
        return column
    return column._replace(values=np.require(column.values, requirements="A"))
