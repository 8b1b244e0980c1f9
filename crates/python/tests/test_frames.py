"""Frames as people have them."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats
from sklearn.base import clone

import depmeter
from depmeter.sklearn import DependenceSelector, dependence_scores

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=300)
Y = X + 0.3 * RANDOM.normal(size=300)
LEVELS = ["low", "mid", "high"]
CODES = np.digitize(X, [-0.5, 0.5])
WORDS = [LEVELS[code] for code in CODES]


def spearman(x, y):
    return depmeter.score(x, y, "spearman").score


def test_every_ordered_type_keeps_its_order():
    dates = pd.Series(np.datetime64("2000", "s") + CODES * np.timedelta64(200 * 366, "D"))
    forms = [
        pd.Categorical(WORDS, LEVELS, ordered=True),
        pl.Series(WORDS, dtype=pl.Enum(LEVELS)),
        pa.DictionaryArray.from_arrays(CODES, LEVELS, ordered=True),
        pd.Series(pd.period_range("2020-11", periods=3, freq="M")[CODES]),
        dates.dt.tz_localize("UTC"),
        pa.array(dates),
    ]
    for form in forms:
        assert spearman(form, Y) == pytest.approx(stats.spearmanr(CODES, Y).statistic), type(form)
    flags = pd.Series([None, *(X[1:] > 0)], dtype="bool[pyarrow]")
    assert spearman(flags, Y) == pytest.approx(stats.spearmanr(X[1:] > 0, Y[1:]).statistic)


def test_files_keep_the_order_of_categories_and_leave_the_index_out(tmp_path):
    ordered = pd.Categorical(WORDS, LEVELS, ordered=True)
    pd.DataFrame({"x": ordered, "y": Y}, index=pd.Index(X, name="key")).to_parquet(tmp_path / "a")
    pl.DataFrame({"x": pl.Series(WORDS, dtype=pl.Enum(LEVELS)), "y": Y}).write_parquet(
        tmp_path / "b"
    )
    with pytest.warns(UserWarning, match=r"key \(index\)"):
        found = [depmeter.pairs(tmp_path / name, "spearman") for name in "ab"]
    for (pair,) in found:
        assert pair.score == pytest.approx(stats.spearmanr(CODES, Y).statistic)


def test_series_are_matched_by_label():
    x, y = pd.Series(X), pd.Series(Y).sample(frac=1, random_state=0)
    assert spearman(x, y) == spearman(X, Y)
    assert depmeter.pairs(x.to_frame("x"), "spearman", target=y).score[0] == spearman(X, Y)


def test_labels_of_any_kind():
    twice = pd.DataFrame(np.c_[X, Y, -X], columns=["a", "a", "b"])
    assert depmeter.pairs(twice, matrix=True).shape == (3, 3)
    nested = pd.DataFrame({("m", "x"): X, ("m", "y"): Y})
    assert depmeter.select(nested, ("m", "y")).column[0] == ("m", "x")
    assert depmeter.pairs(pa.table({"x": X, "y": Y}))["x"].to_pylist() == ["x"]


def test_a_frame_is_searched_for_codes_and_an_array_is_not():
    frame = pd.DataFrame({"x": np.r_[-999, X[1:]], "y": Y})
    with pytest.warns(UserWarning, match="-999 read as missing in x"):
        assert depmeter.pairs(frame).n[0] == 299
    assert depmeter.pairs(frame, keep=-999).n[0] == depmeter.pairs(frame.to_numpy()).n[0] == 300


def test_a_typed_word_is_a_word_and_an_unusable_column_blocks_nothing():
    frame = pd.DataFrame({"region": np.where(X > 0, "NA", "EU"), "y": Y, "lists": [[1]] * 300})
    with pytest.warns(UserWarning, match="lists"):
        assert depmeter.pairs(frame).n.tolist() == [300]
    assert depmeter.columns(frame).kind.tolist() == ["categories", "numbers", "unreadable"]


def test_masks_are_gaps():
    masked = np.ma.masked_array(np.c_[X, Y], np.c_[X > 1, X > 9])
    assert depmeter.Monitor(100).update(masked) == depmeter.Monitor(100).update(
        masked.filled(np.nan)
    )
    gaps = np.arange(len(Y)) % 2 == 0
    hidden = np.ma.masked_array(np.c_[np.where(gaps, Y, X[::-1]), X[::-1]], np.c_[gaps, Y > 9])
    assert DependenceSelector().fit(hidden, Y).p_values_[0] > 1e-4


def test_the_selector_takes_a_frame_of_all_kinds():
    frame = pd.DataFrame(
        {
            "userID": np.argsort(np.argsort(Y)),
            "day": pd.Timestamp("2020") + pd.to_timedelta(RANDOM.permutation(300), "D"),
            "kind": pd.Categorical(WORDS),
            "count": pd.array(RANDOM.integers(9, size=300), dtype="Int64"),
        }
    )
    assert list(clone(DependenceSelector(max_features=1)).fit_transform(frame, Y)) == ["kind"]


def test_a_rating_has_an_order():
    scores, _ = dependence_scores(np.c_[Y], CODES, "spearman")
    assert scores[0] == pytest.approx(stats.spearmanr(CODES, Y).statistic)


def test_a_monitor_takes_categories_a_clock_and_a_bad_cell():
    noise = np.random.default_rng(0).normal(size=(2400, 4))
    frame = pd.DataFrame(noise[:, :1] + 0.3 * noise[:, 1:], columns=["p", "t", "mode"])
    frame.loc[1500:, "mode"] = noise[1500:, 3]
    frame["mode"] = np.where(
        abs(frame["mode"]) > 0.7, np.where(frame["mode"] > 0, "up", "down"), "-"
    )
    frame["t"] = frame["t"].astype(object).mask(frame.index >= 2000, "ERR")
    frame.index = pd.date_range("2026-01-01", periods=2400, freq="min")
    monitor = depmeter.Monitor(200, false_alarms=0.001)
    events = [one for one in monitor.update(frame) if one.event]
    assert [(one.event, one.change) for one in events] == [
        ("alarm: mode", "weaker"),
        ("alarm: t", "missing"),
    ]
    assert events[1].since == "2026-01-02 09:20:00"


@pytest.mark.parametrize("key", ["patient_id", "day", "other"])
def test_a_sample_of_parquet_equals_that_of_its_frame(key, tmp_path):
    rows = np.arange(30_000)
    x, noise = np.random.default_rng(0).normal(size=(2, len(rows)))
    keys = {
        "patient_id": [f"p{row // 10}" for row in rows],
        "day": pd.to_datetime(rows + 10_000, unit="D"),
        "other": noise[::-1],
    }
    frame = pd.DataFrame({key: keys[key], "x": x, "y": np.where(x > 2, np.nan, x + noise)})
    frame.to_parquet(tmp_path / "table.parquet", row_group_size=7000)
    settings = {"columns": ["x", "y"], "sample": 1600, "seed": 3}
    of_file = depmeter.pairs(tmp_path / "table.parquet", **settings)[0]
    of_frame = depmeter.pairs(frame, **settings).iloc[0]
    assert (of_file.n, of_file.score) == (of_frame.n, of_frame.score) and 1450 < of_file.n < 1600
