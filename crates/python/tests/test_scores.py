"""Single scores, beside SciPy and dcor."""

import _thread
import dataclasses
import doctest
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from pathlib import Path

import dcor
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import depmeter
import depmeter.sklearn

X, NOISE = np.random.default_rng(1).normal(size=(2, 200))
Y = 0.2 * X + NOISE


@pytest.mark.parametrize("digits", [0, 12])
@pytest.mark.parametrize(
    "name, peer",
    [
        ("pearson", stats.pearsonr),
        ("spearman", stats.spearmanr),
        ("kendall", stats.kendalltau),
        ("xi", stats.chatterjeexi),
    ],
)
def test_correlations_equal_scipy(name, peer, digits):
    ours, theirs = depmeter.score(X, Y.round(digits), name), peer(X, Y.round(digits))
    assert (ours.statistic, ours.pvalue) == pytest.approx(
        (theirs.statistic, theirs.pvalue), rel=1e-9
    )
    assert (float(ours), ours.n, tuple(ours)) == (ours.score, 200, (ours.score, ours.p_value))


def test_distance_correlation_equals_dcor():
    for x in (X[:, None], np.column_stack([X, NOISE])):
        assert depmeter.score(x, Y, "dcor").score == pytest.approx(
            dcor.distance_correlation(x, Y[:, None]), rel=1e-10
        )
        assert depmeter.score(x, Y, "dcor", unbiased=True).score == pytest.approx(
            dcor.u_distance_correlation_sqr(x, Y[:, None]), rel=1e-9
        )


def test_every_type_of_ordered_column_scores_alike():
    ranks = np.argsort(np.argsort(X))
    gap, times = ranks == 7, pd.Series(pd.to_datetime(1_700_000_000_000_000_000 + ranks))
    forms = [
        np.where(gap, np.nan, ranks).astype(np.float32),
        np.ma.array(ranks, mask=gap),
        np.ma.array(ranks.astype(np.uint64) + np.uint64(2**63 - 50), mask=gap),
        [None if rank == 7 else int(rank) for rank in ranks],
        pd.Series(ranks + 2**60, dtype="Int64").mask(gap),
        pd.Series(ranks, dtype="Float64").mask(gap),
        pd.Series(ranks.astype(str)).mask(gap),
        times.mask(gap),
        times.dt.tz_localize("UTC").mask(gap),
        (times - times.min()).mask(gap),
        pl.Series(ranks + 2**60).scatter(np.flatnonzero(gap), None),
        pl.Series(times.to_numpy()).scatter(np.flatnonzero(gap), None),
    ]
    for form in forms:
        ours = dataclasses.asdict(depmeter.score(form, Y))
        plain = dataclasses.asdict(depmeter.score(X[~gap], Y[~gap]))
        # A contrast is in the units of x. A clock sorts the rows, which rounds a mean differently.
        assert ours.pop("contrast") and plain.pop("contrast")
        for name in ("effect", "effect_low", "effect_high"):
            assert ours.pop(name) == pytest.approx(plain.pop(name), rel=1e-12), form
        assert ours == plain, form


@pytest.mark.parametrize(
    "call, error, message",
    [
        (lambda: depmeter.score(X, np.ones(200)), ValueError, "column `y` is constant"),
        (lambda: depmeter.score(X, Y[1:]), ValueError, "has 199 rows"),
        (lambda: depmeter.score([], []), ValueError, "empty"),
        (lambda: depmeter.score(X, Y, "rdc", k=0), ValueError, "k must be from 1"),
        (lambda: depmeter.score(X, Y, "rdc", kk=1), ValueError, "no setting of rdc"),
        (lambda: depmeter.score(X, Y, seed=-1), ValueError, "seed must be"),
        (lambda: depmeter.score(X, [*X[1:], "oops"]), ValueError, "`oops`"),
        (lambda: depmeter.score(X, X + 1j), TypeError, "complex"),
        (lambda: depmeter.score(X, 3), TypeError, "a column or a table"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_contiguous_floats_are_not_copied():
    x = np.random.default_rng(0).random(1_000_000)
    tracemalloc.start()
    depmeter.score(x, pd.Series(x, copy=False), "spearman")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 2


@pytest.fixture
def ctrl_c_after():
    """Presses Ctrl-C after some seconds, even in a background job, which starts out deaf to it."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda seconds: threading.Timer(seconds, _thread.interrupt_main).start()
    signal.signal(signal.SIGINT, inherited)


def test_ctrl_c_ends_long_work(ctrl_c_after):
    # The timer can fire only while the GIL is released, and the work would otherwise take hours.
    ctrl_c_after(0.2)
    with pytest.raises(KeyboardInterrupt):
        depmeter.score(np.tile(X, 20), np.tile(Y, 20), "hsic", permutations=10_000_000)


def test_importing_loads_nothing_heavy():
    heavy = {"pandas", "polars", "scipy", "sklearn", "distributed"}
    code = f"import sys, depmeter; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_examples(monkeypatch):
    root = Path(__file__).parents[3]
    monkeypatch.chdir(root)
    modules = [depmeter, depmeter._scores, depmeter._tables, depmeter._monitor, depmeter.sklearn]
    results = [doctest.testmod(module) for module in modules]
    results.append(
        doctest.testfile(
            str(root / "docs/python.md"),
            module_relative=False,
            optionflags=doctest.NORMALIZE_WHITESPACE,
        )
    )
    assert all(result.attempted and not result.failed for result in results)


def test_categories_keep_their_declared_order():
    rising = [1, 2, 3, 4, 5, 6]
    sizes = ["small", "small", "medium", "medium", "large", "large"]
    ordered = pd.Categorical(sizes, ["small", "medium", "large"], ordered=True)
    expected = stats.spearmanr([0, 0, 1, 1, 2, 2], rising).statistic
    assert depmeter.score(pd.Series(ordered), rising, "spearman").score == pytest.approx(expected)

    # As text, "10" would come before "9", and "high" before "low".
    expected = stats.spearmanr([0, 0, 0, 1, 1, 1], rising).statistic
    for two in (
        pd.Series([9, 9, 9, 10, 10, 10], dtype="category"),
        pl.Series(["low"] * 3 + ["high"] * 3, dtype=pl.Enum(["low", "high"])),
        pl.Series(["b"] * 3 + ["a"] * 3, dtype=pl.Categorical).reverse(),
    ):
        assert depmeter.score(two, rising, "spearman").score == pytest.approx(expected)


def test_ctrl_c_stops_one_slow_score_and_leaves_no_work_behind(ctrl_c_after):
    # MIC of this many rows is a single score of about a minute.
    x, y = np.random.default_rng(0).normal(size=(2, 190_000))
    ctrl_c_after(0.3)
    with pytest.raises(KeyboardInterrupt):
        depmeter.score(x, y, "mic", permutations=0)
    before = time.process_time()
    time.sleep(0.5)
    assert time.process_time() - before < 0.25


def test_a_missing_p_value_says_why():
    x, y = np.random.default_rng(0).normal(size=(2, 5000))
    result = depmeter.score(x, y, "hsic")
    assert result.p_value is None and "permutations=" in result.note
