"""Pairs spread over a Dask cluster, a pair of blocks of columns to a task."""

import warnings
from itertools import combinations_with_replacement, islice
from typing import Any

import numpy as np
from distributed import as_completed

from . import _input, _native

#: A block holds at most this many cells and columns, so that a task takes about a minute at most.
MAX_CELLS, MAX_COLUMNS = 4_000_000, 1000


def spread(
    client: Any, table: _input.Table, block: int | None, keep: _input.Keep, options: _input.Options
) -> "_native._Pairs":
    columns, slots = table.columns, max(sum(client.nthreads().values()), 1)
    if block is None:
        block = max(
            min(MAX_CELLS // len(columns[0].values), MAX_COLUMNS, len(columns) // (2 * slots)), 1
        )
    elif block < 1:
        raise ValueError(f"block must be at least 1, not {block}")
    # Dask already runs a task on each of a worker's threads.
    options = options._replace(threads=1 if options.threads is None else options.threads)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # As tasks, unlike scattered data, blocks stay with the scheduler and outlive a worker.
        blocks = {
            start: client.submit(
                _held, _Block(table._replace(columns=columns[start : start + block])), pure=False
            )
            for start in range(0, len(columns), block)
        }
    tasks = (
        client.submit(_screen, blocks[x], blocks[y], x, y, _Settings(keep, options), pure=False)
        for x, y in combinations_with_replacement(blocks, 2)
    )
    # Only a few tasks are open at a time, so that finished results cannot pile up.
    screen, running = _native.Screen(), as_completed(islice(tasks, 8 * slots))
    for future in running:
        screen.merge(future.result())
        running.update(islice(tasks, 1))
    return screen.finish()


class _Block:
    """A wrapper into which Dask does not look for tasks."""

    def __init__(self, table: _input.Table) -> None:
        self.table = table


class _Settings:
    def __init__(self, keep: _input.Keep, options: _input.Options) -> None:
        self.keep, self.options = keep, options


def _held(block: _Block) -> _Block:
    return block


def _screen(first: _Block, second: _Block, x: int, y: int, settings: _Settings) -> str:
    columns = first.table.columns + (second.table.columns if x != y else [])
    group = first.table.group and _aligned(first.table.group)
    table = first.table._replace(columns=list(map(_aligned, columns)), group=group)
    return _native.screen(table, len(first.table.columns), (x, y), settings.keep, settings.options)


def _aligned(column: _input.Column) -> _input.Column:
    """An array that came over the network lies wherever its message put it."""
    if isinstance(column.values, list):
        return column
    return column._replace(values=np.require(column.values, requirements="A"))
