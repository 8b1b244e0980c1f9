"""Learn whether, and how strongly, columns of data depend on each other, whatever the shape.

>>> import depmeter, numpy as np
>>> x = np.linspace(-1, 1, 500)
>>> round(depmeter.score(x, x**2).score, 2)
1.0

Every function takes a `measure` by name (see `measures`) and that measure's settings as keywords.
Most also take:

seed
    The seed of everything random. Results repeat, on any number of threads.
permutations
    Take every p-value from this many permutations, or with 0 give none. By default a formula is
    used where one holds, and otherwise permutations if they are quick.
threads
    How many threads to use. The default is all.
independent, ordered, time, group, place
    Say that each row is a separate observation, that the rows are a time series, which column is
    its clock, or that rows with the same value of `group` belong together. The default finds out.
    A list of groups crosses them, and a tuple takes their combinations. `place` is a latitude and a
    longitude.
na, keep, categorical, numeric
    Values that are missing or never missing, and columns to read as categories or as numbers.

A function of a whole table also takes the path of a file, and:

plot
    Draw the findings to this file, whose name ends in .svg or .png.
columns, exclude
    Use only these columns, or all but these.
sample
    Use only a seeded sample of at most this many rows, keeping groups and stretches of time whole.
keep_totals, skip, header, separator, encoding, decimal, dates, sheet
    How to read a file, as on the command line.
"""

from ._diff import diff, diff_report
from ._monitor import Estimate, Monitor
from ._native import Figure, __version__
from ._pictures import Report, plot, report
from ._scores import Result, joint, measures, score
from ._tables import columns, graph, lags, pairs, redundant, search, select

__all__ = [
    "Estimate",
    "Figure",
    "Monitor",
    "Report",
    "Result",
    "__version__",
    "columns",
    "diff",
    "diff_report",
    "graph",
    "joint",
    "lags",
    "measures",
    "pairs",
    "plot",
    "redundant",
    "report",
    "score",
    "search",
    "select",
]
