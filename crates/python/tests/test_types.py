"""The types that a file or a frame declares."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute
import pyarrow.feather
import pyarrow.parquet
import pytest
from scipy import stats

import depmeter
from depmeter.sklearn import DependenceSelector, DropRedundant

X, NOISE = np.random.default_rng(0).normal(size=(2, 300))
Y = X + 0.3 * NOISE
KINDS = np.arange(300) % 3


def forms(table, folder):
    """An Arrow table, and its files."""
    pyarrow.feather.write_feather(table, folder / "f", chunksize=70)
    pyarrow.parquet.write_table(table, folder / "p", row_group_size=70)
    return [table, folder / "f", folder / "p"]


def segments(table, by):
    found = depmeter.pairs(table, columns=["x", "y"], by=by, independent=True)
    return sorted(set(np.asarray(found["segment"])))


def with_pair(**columns):
    return pa.table({**columns, "x": X, "y": Y})


@pytest.mark.parametrize("kind", [pa.decimal128(38, 0), pa.decimal256(50, 0)])
@pytest.mark.parametrize("first", [7, 2**62, 2**63 - 1, -(10**20), 10**37])
def test_whole_decimals_keep_their_digits(first, kind, tmp_path):
    ids = [first, first + 1, first + 2 if first < 10**30 else 0]
    table = with_pair(g=pa.array([Decimal(ids[place]) for place in KINDS], kind))
    for data in forms(table, tmp_path):
        assert segments(data, "g") == sorted(map(str, ids))


def test_a_sample_tells_long_identifiers_apart():
    units = np.arange(3000) // 10
    x, y = np.random.default_rng(0).normal(size=(2, 3000))
    frame = pd.DataFrame({"customer_id": 2**62 + units, "x": x, "y": y})
    assert depmeter.pairs(frame, columns=["x", "y"], sample=500).n[0] == 500


@pytest.mark.parametrize("first", [0, 2**62, 10**22])
@pytest.mark.parametrize(("name", "group"), [("customer_id", None), ("card", "card")])
def test_a_sample_keeps_the_same_groups_in_every_form(first, name, group, tmp_path):
    units = pa.array([Decimal(first + row // 10) for row in range(3000)], pa.decimal128(38, 0))
    x, y = np.random.default_rng(0).normal(size=(2, 3000))
    table = pa.table({name: units, "x": x, "y": y})
    table.to_pandas().to_csv(tmp_path / "c", index=False)
    options = {"columns": ["x", "y"], "group": group, "sample": 500}
    of_text = depmeter.pairs(tmp_path / "c", "pearson", **options)
    for data in forms(table, tmp_path):
        found = depmeter.pairs(data, "pearson", **options)
        assert np.asarray(found["n"])[0] == 500
        assert np.asarray(found["score"]) == pytest.approx(of_text["score"])


def test_integers_of_128_bits_are_read_and_spoil_no_other_column(tmp_path):
    frame = pl.DataFrame(
        {
            "signed": pl.Series([int(x * 2**70) for x in X], dtype=pl.Int128),
            "unsigned": pl.Series(stats.rankdata(X).astype(int), dtype=pl.UInt128),
            "high": pl.Series([2**127 + int(x * 2**120) for x in X], dtype=pl.UInt128),
            "level": pl.Series(np.where(X > 0, "high", "low"), dtype=pl.Enum(["low", "high"])),
            "lists": pl.Series([[1]] * 300, dtype=pl.List(pl.Int128)),
            "y": Y,
        }
    )
    frame.write_parquet(tmp_path / "p")
    frame.write_ipc(tmp_path / "f")
    frame.write_ipc_stream(tmp_path / "s")
    expected = [stats.spearmanr(x, Y).statistic for x in (X, X, X, X > 0)]
    for data in [frame, *tmp_path.iterdir()]:
        with pytest.warns(UserWarning, match="lists"):
            found = depmeter.pairs(data, "spearman", target="y")
        assert np.asarray(found["score"]) == pytest.approx(expected), data


@pytest.mark.filterwarnings("ignore:Period.*deprecated")
@pytest.mark.parametrize(
    "frequency", ["15min", "2h", "s", "D", "B", "W", "W-WED", "M", "Q", "Q-FEB", "Y", "Y-JUN"]
)
def test_a_period_is_the_time_at_which_it_begins(frequency, tmp_path):
    periods = pd.period_range("1969-12-29 23:30", periods=3, freq=frequency)[KINDS]
    frame = pd.DataFrame({"when": periods, "x": X, "y": Y})
    starts = sorted({start.isoformat().removesuffix("T00:00:00") for start in periods.start_time})
    for data in [frame, *forms(pa.Table.from_pandas(frame), tmp_path)]:
        assert segments(data, "when") == starts


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (pa.array([1, 2, 2**64 - 1], pa.uint64()), ["1", "18446744073709551615", "2"]),
        (pa.array([0, 1, 2], pa.date32()), ["1970-01-01", "1970-01-02", "1970-01-03"]),
        (pa.array([60, 90, 3600], pa.duration("s")), ["1h", "1m", "1m 30s"]),
        (pa.array([b"a", b"b", "é".encode()]), ["a", "b", "é"]),
    ],
)
def test_labels_are_the_values_however_they_are_stored(values, labels, tmp_path):
    plain = values.take(KINDS)
    for column in [plain, plain.dictionary_encode()]:
        for data in forms(with_pair(g=column), tmp_path):
            assert segments(data, "g") == labels
    runs = pyarrow.compute.run_end_encode(values.take(np.sort(KINDS)))
    assert segments(with_pair(g=runs), "g") == labels


def test_runs_and_bins_keep_their_order_in_a_file(tmp_path):
    bins = pd.cut(X, [-9, -1, 0, 10])
    table = pa.Table.from_pandas(pd.DataFrame({"bins": bins, "x": X, "y": Y}))
    runs = pyarrow.compute.run_end_encode(pa.array(bins.codes))
    pyarrow.feather.write_feather(table.append_column("runs", runs), tmp_path / "f", chunksize=70)
    assert segments(tmp_path / "f", "bins") == sorted(map(str, bins.categories))
    found = depmeter.pairs(tmp_path / "f", "spearman", columns=["bins", "runs"], target="y")
    assert found.score == pytest.approx([stats.spearmanr(bins.codes, Y).statistic] * 2)


def test_bytes_that_are_no_text_spoil_only_their_column(tmp_path):
    for data in forms(with_pair(blob=[b"a"] * 299 + [b"\xff"]), tmp_path):
        assert list(np.asarray(depmeter.columns(data)["kind"])) == ["unreadable", *["numbers"] * 2]


def test_lazy_columns_keep_their_index():
    x, y = pd.Series(X), pd.Series(Y).sample(frac=1, random_state=0)
    lazy_x, lazy_y = (dd.from_pandas(one, npartitions=3, sort=False) for one in (x, y))
    assert depmeter.score(lazy_x, lazy_y) == depmeter.score(X, Y)
    assert depmeter.joint({"x": lazy_x, "y": lazy_y}) == depmeter.joint({"x": X, "y": Y})
    assert depmeter.pairs(x.to_frame(), target=lazy_y).equals(
        depmeter.pairs(x.to_frame(), target=Y)
    )

    # Only the index shows that these rows are two walks.
    days = pd.date_range("2020", periods=300)
    walks = pd.DataFrame({"a": X.cumsum(), "b": NOISE.cumsum()}, days).sample(
        frac=1, random_state=0
    )
    lazy = dd.from_pandas(walks, npartitions=3, sort=False)
    assert depmeter.score(lazy.a, lazy.b) == depmeter.score(walks.a, walks.b)
    assert depmeter.score(lazy.a, lazy.b).p_value > 1e-3
    assert depmeter.pairs(dict(walks.items())).p_value[0] > 1e-3


def test_given_columns_may_be_lazy():
    frame, given = pl.DataFrame({"x": X, "y": Y}), pl.DataFrame({"z": NOISE})
    assert depmeter.pairs(frame, given=given.lazy()).equals(depmeter.pairs(frame, given=given))
    assert depmeter.score(X, Y, given=[given.lazy()]) == depmeter.score(X, Y, given=given)
    assert depmeter.pairs(frame, target=given.lazy()).equals(depmeter.pairs(frame, target=NOISE))


def test_a_label_that_stands_twice_names_both_columns():
    names, columns = ["a", "a", "b", "c"], [X, -X, Y, NOISE]
    frame = pd.DataFrame(np.column_stack(columns), columns=names)
    for table in [frame, pa.table(columns, names=names)]:
        assert depmeter.pairs(table, matrix=True).shape == (4, 4)
        assert depmeter.pairs(table, exclude="a", matrix=True).shape == (2, 2)
        with pytest.raises(ValueError, match="several columns are labelled `a`"):
            depmeter.select(table, "a")


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_a_matrix_is_an_array():
    assert depmeter.pairs(np.matrix(np.c_[X, Y])) == depmeter.pairs(np.c_[X, Y])


def test_counts_and_weights_have_no_codes_for_gaps():
    counts = np.where(np.arange(300) % 50 == 0, 99, 1 + KINDS)
    frame = pd.DataFrame({"x": X, "y": Y, "n": counts})
    assert depmeter.pairs(frame, counts="n").n[0] == counts.sum()
    assert depmeter.pairs(frame, weights="n").equals(depmeter.pairs(frame, weights="n", keep=99))
    with pytest.warns(UserWarning) as remarks:
        assert depmeter.diff(frame, frame, counts="n").empty
    assert "read as missing" not in depmeter.report(frame, counts="n").html
    assert not any("99" in str(remark.message) for remark in remarks)


@pytest.mark.parametrize("kind", [pl.DataFrame, pl.LazyFrame, pa.table])
def test_the_selectors_keep_a_frame_with_text_and_dates(kind):
    days = np.datetime64("2020-01-01") + np.random.default_rng(0).permutation(300)
    frame = kind({"day": days, "sign": np.where(X > 0, "up", "down"), "flag": (X > 0).astype(int)})
    kept = DependenceSelector(max_features=1).fit(frame, Y).transform(frame)
    assert pa.table(kept).column_names in (["sign"], ["flag"])
    assert pa.table(DropRedundant().fit_transform(frame)).shape == (300, 2)


@pytest.mark.parametrize("kind", [duckdb.from_arrow, pa.Table.to_reader])
def test_the_selectors_take_a_query_or_a_stream(kind):
    numbers = pa.table({"x": X, "copy": X, "noise": NOISE})
    assert np.array_equal(DropRedundant().fit_transform(kind(numbers)), np.c_[X, NOISE])
    mixed = pa.table({"kind": KINDS.astype(str), "x": X})
    selector = DependenceSelector(max_features=1).fit(kind(mixed), Y)
    assert selector.transform(kind(mixed)).equals(mixed.select(["x"]))


def test_a_monitor_takes_the_rows_of_any_frame():
    frame = pd.DataFrame({"at": pd.date_range("2026", periods=300, freq="min"), "x": X, "y": Y})
    frame["kind"] = np.where(X > 0, "up", "down")
    frame.loc[::9, "y"] = np.nan
    expected = depmeter.Monitor(100).update(frame)
    assert len(expected) == 41
    for rows in [duckdb.from_df(frame), pa.table(frame).to_reader(), pl.from_pandas(frame).lazy()]:
        found = depmeter.Monitor(100).update(rows)
        assert [one[:-1] for one in found] == [one[:-1] for one in expected]
        assert pd.Timestamp(found[-1].time) == frame["at"].iloc[-1]


def test_threads_may_share_a_monitor():
    monitor = depmeter.Monitor(100, step=100)
    with ThreadPoolExecutor(4) as pool:
        batches = list(pool.map(monitor.update, [np.c_[X, Y]] * 40))
    assert sorted(one.row for batch in batches for one in batch) == list(range(100, 12_001, 100))


TYPED = """
from typing import Any, assert_type
import numpy as np, polars as pl
import depmeter

def check(frame: pl.DataFrame, lazy: pl.LazyFrame, x: list[float]) -> None:
    assert_type(depmeter.score(x, x), depmeter.Result)
    assert_type(depmeter.score(x, x, by=x), list[depmeter.Result])
    assert_type(depmeter.pairs(frame, top=3), pl.DataFrame)
    assert_type(depmeter.select(table=lazy, target="y"), pl.DataFrame)
    assert_type(depmeter.diff(old=frame, new=frame), pl.DataFrame)
    assert_type(depmeter.graph("t.csv"), np.recarray[tuple[int], np.dtype[np.record]])
    depmeter.pairs(frame, top="3")  # type: ignore[call-overload]
"""


def test_a_type_checker_knows_the_results(tmp_path):
    command = [sys.executable, "-m", "mypy", "--strict", "-c", TYPED]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
