"""Frames as people have them."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest
from scipy import sparse, stats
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


def test_series_with_different_labels_are_refused():
    x, y = pd.Series(X).drop(5), pd.Series(Y).drop(200)
    with pytest.raises(ValueError, match=r"\.align.*\.to_numpy\(\)"):
        spearman(x, y)
    with pytest.raises(ValueError, match="different labels"):
        depmeter.pairs({"x": x, "y": y})
    assert spearman(x, pd.Series(np.delete(Y, 5))) == spearman(np.delete(X, 5), np.delete(Y, 5))


def test_the_adapters_match_the_target_by_position():
    backwards = pd.Series(Y, index=np.arange(len(Y))[::-1])
    scores, _ = dependence_scores(pd.DataFrame({"x": X}), backwards, "spearman")
    assert scores[0] == pytest.approx(stats.spearmanr(X, Y).statistic)


def test_a_column_reads_the_same_in_any_company():
    logged = np.where(np.arange(300) % 30 == 0, -200, 1000 + 100 * np.c_[X, X, Y].T).T
    frame = pd.DataFrame(np.c_[logged, Y], columns=["a", "b", "c", "y"])
    with pytest.warns(UserWarning, match="-200 read as missing"):
        alone = depmeter.score(frame.a, frame.y)
        among = depmeter.pairs(frame).set_index(["x", "y"]).loc["a", "y"]
    assert (alone.n, alone.score) == (among.n, among.score) and alone.n == 290


def test_streams_sparse_columns_and_sparse_matrices():
    few = np.where(X > 1, X, 0)
    frame = pd.DataFrame({"x": few, "y": Y})
    for table in [
        duckdb.from_df(frame),
        pa.table(frame).to_reader(),
        frame.astype(pd.SparseDtype(float, 0)),
        sparse.csr_array(frame.to_numpy()),
    ]:
        (score,) = np.asarray(depmeter.pairs(table, "spearman")["score"])
        assert score == pytest.approx(stats.spearmanr(few, Y).statistic), type(table)


def test_every_arrow_type_reads_alike_from_a_table_and_from_its_files(tmp_path):
    ranks = stats.rankdata(X).astype(int)
    whole = pa.array(ranks)
    columns = {
        "half": pa.array(ranks.astype(np.float16)),
        "huge": pa.array(ranks.astype(np.uint64) + np.uint64(2**63 - 150)),
        "cents": whole.cast(pa.decimal128(22, 2)),
        "wide": whole.cast(pa.decimal256(50, 2)),
        "born": whole.cast(pa.int32()).cast(pa.date32()),
        "death": pa.array(ranks * 10**9).cast(pa.timestamp("s")),
        "span": whole.cast(pa.duration("ms")),
        "digits": whole.cast(pa.large_string()),
    }
    table = pa.table({**columns, "y": Y})
    pyarrow.feather.write_feather(table, tmp_path / "f", chunksize=70)
    pyarrow.parquet.write_table(table, tmp_path / "p", row_group_size=70)
    for data in [table, tmp_path / "f", tmp_path / "p"]:
        scores = np.asarray(depmeter.pairs(data, "spearman", target="y")["score"])
        assert scores == pytest.approx([stats.spearmanr(X, Y).statistic] * len(columns))


def test_parquet_keeps_the_months_of_an_interval_and_takes_uuids_as_text(tmp_path):
    duckdb.sql(
        "select to_months(i::int // 3) + to_days(i::int % 3) as span, i as y, "
        "('00000000-0000-0000-0000-00000000000' || i % 3)::uuid as kind from range(60) t(i)"
    ).write_parquet(str(tmp_path / "t"))
    assert depmeter.pairs(tmp_path / "t", "spearman", columns=["span", "y"]).score[0] == 1
    assert depmeter.columns(tmp_path / "t").kind[2] == "categories"


def test_the_parts_of_a_folder_are_matched_by_name_and_unit(tmp_path):
    when = pd.date_range("2020", periods=9, freq="D")
    parts = {
        "k=a%2Fb/1": {"when": when[:3].as_unit("ns"), "v": [1, 2, 3], "k": ["a/b"] * 3},
        "k=c/2": {"v": [4.5, 5.5, 6.5], "when": when[3:6].as_unit("us")},
        "k=a%2Fb/0": {"when": when[6:].as_unit("ms"), "v": pa.nulls(3)},
    }
    for name, columns in parts.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        pyarrow.parquet.write_table(pa.table(columns), tmp_path / name)
    (pair,) = depmeter.pairs(tmp_path, "spearman", columns=["when", "v"])
    assert (pair.score, pair.n) == (1, 6)
    read = depmeter.columns(tmp_path)
    assert dict(zip(read.column, read.distinct, strict=True)) == {"when": 9, "v": 6, "k": 2}


def test_text_takes_the_order_that_is_given():
    (pair,) = depmeter.pairs({"size": WORDS, "y": Y}, "spearman", order={"size": LEVELS})
    assert pair.score == pytest.approx(stats.spearmanr(CODES, Y).statistic)
    with pytest.raises(ValueError, match="`high`, which is not in the order"):
        depmeter.pairs({"size": WORDS, "y": Y}, order={"size": LEVELS[:2]})
