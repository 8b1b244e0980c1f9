"""Whole tables and streams, beside the command line."""

import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import depmeter
from depmeter.sklearn import DependenceSelector, DropRedundant, dependence_scores

ROOT = Path(__file__).parents[3]
PENGUINS = ROOT / "data/penguins.csv"


def command_line(line, text):
    program = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug/depmeter"
    output = subprocess.run(
        [program, *line.split(), "--format", "csv"],
        input=text,
        capture_output=True,
        text=True,
        check=True,
    )
    return pd.read_csv(io.StringIO(output.stdout))


def assert_same(ours, theirs):
    ours = pd.DataFrame(ours.to_dict(as_series=False)) if isinstance(ours, pl.DataFrame) else ours
    pd.testing.assert_frame_equal(
        pd.read_csv(io.StringIO(ours.to_csv(index=False))), theirs, rtol=1e-12
    )


@pytest.mark.parametrize(
    "read",
    [
        pd.read_csv,
        lambda path: pd.read_csv(
            path, dtype_backend="numpy_nullable", dtype={"species": "category", "sex": "category"}
        ),
        lambda path: pl.read_csv(
            path, null_values="NA", schema_overrides={"island": pl.Categorical}
        ),
    ],
)
@pytest.mark.parametrize(
    "line, call",
    [
        ("pairs -", depmeter.pairs),
        (
            "pairs - -m kendall --target year",
            lambda table: depmeter.pairs(table, "kendall", target="year"),
        ),
        (
            "pairs - -m mwp:iterations=9 --seed 4 --top 5",
            lambda table: depmeter.pairs(table, "mwp", iterations=9, seed=4, top=5),
        ),
        ("pairs - --missed", lambda table: depmeter.pairs(table, missed=True)),
        ("pairs - --ordered --top 3", lambda table: depmeter.pairs(table, ordered=True, top=3)),
        ("select - --target species", lambda table: depmeter.select(table, "species")),
        ("graph - --all", lambda table: depmeter.graph(table, all=True)),
        ("pairs - --given species", lambda table: depmeter.pairs(table, given="species")),
        ("search -", depmeter.search),
    ],
)
def test_results_equal_the_command_line(read, line, call):
    table = read(PENGUINS)
    result = call(table)
    assert type(result) is type(table)
    assert_same(result, command_line(line, PENGUINS.read_text()))


def test_a_matrix_and_q_values_equal_pandas_and_scipy():
    table = pd.read_csv(PENGUINS).select_dtypes("number")
    pd.testing.assert_frame_equal(
        depmeter.pairs(table, "spearman", matrix=True), table.corr("spearman")
    )
    found = depmeter.pairs(table.to_numpy())
    np.testing.assert_allclose(
        found.q_value, stats.false_discovery_control(found.p_value), rtol=1e-12
    )


def test_the_monitor_equals_the_command_line_by_rows_and_by_batches():
    noise = np.random.default_rng(0).normal(size=(900, 4))
    table = pd.DataFrame(noise[:, :1] + 0.3 * noise[:, 1:], columns=["a", "b", "c"])
    table.loc[700:, "b"], table.loc[::50, "a"] = noise[700:, 2], np.nan
    whole, monitor = depmeter.Monitor(100).update(table), depmeter.Monitor(100)
    assert [
        estimate for row in table.to_dict("records") for estimate in monitor.update(row)
    ] == whole
    assert "alarm: b" in [estimate.event for estimate in whole]
    assert_same(
        pd.DataFrame(whole).drop(columns="note"),
        command_line("watch --window 100", table.to_csv(index=False)),
    )


@parametrize_with_checks([DependenceSelector(), DropRedundant()])
def test_the_selector_is_an_estimator(estimator, check):
    check(estimator)


def test_redundant_columns_go_from_a_frame_with_text_and_gaps():
    january = pd.read_csv(ROOT / "data/january.csv")
    january.loc[:9, "fee"] = np.nan
    found = depmeter.redundant(january, target="churn")
    assert_same(found, command_line("redundant - --target churn", january.to_csv(index=False)))
    X = january.drop(columns="churn")
    kept = DropRedundant().fit_transform(X)
    assert sorted(set(X) - set(kept)) == ["county", "fee"] and len(kept) == len(X)


def test_a_diff_equals_the_command_and_can_stop_a_pipeline():
    paths = [ROOT / "data/january.csv", ROOT / "data/february.csv"]
    old, new = map(pd.read_csv, paths)
    with pytest.warns(UserWarning, match="The tables differ"):
        found = depmeter.diff(old, pl.read_csv(paths[1]))
    assert_same(found, command_line(f"diff - {paths[1]}", paths[0].read_text()))
    assert list(depmeter.diff(*paths).x) == list(found.x)
    with pytest.raises(ValueError, match="above the limit of 0.5"):
        depmeter.diff(old, new, fail_above=0.5)
    dated = old.assign(extra=1).set_index(pd.date_range("2024-01-01", periods=len(old)))
    assert list(depmeter.diff(old, dated).change) == ["absent"]
    assert depmeter.diff(old, dated, exclude="extra", fail_above=0).empty
    with pytest.raises(TypeError, match="by the labels"):
        depmeter.diff(old, new, group=old.town)


def test_an_effect_has_welch_s_interval_and_a_leak_is_a_warning():
    january = pd.read_csv(ROOT / "data/january.csv")
    result = depmeter.score(january.contract, january.fee)
    fees = [january.fee[january.contract == kind] for kind in ("yearly", "monthly")]
    expected = stats.ttest_ind(*fees, equal_var=False).confidence_interval()
    assert (result.effect_low, result.effect_high) == pytest.approx(expected, rel=1e-5)
    assert result.contrast == "yearly vs monthly"
    with pytest.warns(UserWarning, match=r'`refund` may be a leak.*exclude=\["refund"\]'):
        depmeter.select(january, "churn")


def test_the_selector_works_in_a_pipeline():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 4)), columns=list("abcd"))
    y = np.where(X.b - X.d > 0, "high", "low")
    pipeline = make_pipeline(DependenceSelector(max_features=2), LogisticRegression()).fit(X, y)
    assert list(pipeline[0].get_feature_names_out()) == ["b", "d"] and pipeline.score(X, y) > 0.97


def test_remarks_are_warnings():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 40))).assign(flat=1)
    with pytest.warns(UserWarning) as caught:
        depmeter.search(table, budget=0, threads=1)
    assert [str(warning.message) for warning in caught] == [
        "set aside flat (constant)",
        "Stopped early, after testing 1 of the sets",
    ]
    assert {warning.filename for warning in caught} == {__file__}


def test_sets_as_lists_keep_a_name_with_a_plus():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    table = {"a+1": a, "b": b, "noise": noise, "y": np.sign(a * b), "copy": 2 * noise}
    found = depmeter.search(table, min_size=3, fdr=0.001, lists=True)
    assert found["columns"].tolist() == [["a+1", "b", "y"]]
    table["y"] = noise + 3 * b
    steps = depmeter.select(table, "y", given="b", max=1, lists=True)
    assert sorted([steps.column[0], *steps.substitutes[0]]) == ["copy", "noise"]


def test_the_sklearn_adapters_use_the_units_of_a_frame():
    random = np.random.default_rng(0)
    patient = np.repeat(np.arange(20), 30)
    X = pd.DataFrame(random.normal(size=(20, 10))[patient]).add_prefix("c").assign(patient=patient)
    y = random.normal(size=20)[patient] + 0.1 * random.normal(size=600)
    # Twenty patients cannot give ten unrelated columns the evidence that 600 rows seem to.
    assert dependence_scores(X.to_numpy(), y)[1][:10].max() < 1e-6
    assert dependence_scores(X, y)[1][:10].min() > 1e-4


def test_groups_cross_or_combine_and_places_count_by_label_or_by_values():
    rng = np.random.default_rng(0)
    who, what = np.arange(600) // 20, np.arange(600) % 20
    x, y = (
        rng.normal(size=30)[who] + rng.normal(size=20)[what] + rng.normal(size=600) for _ in "xy"
    )
    table = pd.DataFrame({"x": x, "y": y, "a": who, "b": what, "c": what // 5})

    def p_value(**rows):
        return depmeter.pairs(table, columns=["x", "y"], **rows).p_value[0]

    # The rows are summed in another order, and rounding may then swap two ranks.
    crossed, combined, placed = (
        pytest.approx(p_value(**rows), rel=1e-3)
        for rows in ({"group": ["a", "b"]}, {"group": ("a", "c")}, {"place": ("a", "b")})
    )
    assert crossed == p_value(group=table[["a", "b"]])
    assert crossed == depmeter.score(x, y, group=[who, what]).p_value
    assert combined == p_value(group=list(4 * who + what // 5))
    assert crossed != p_value(group="a") and combined != p_value(group="a")
    assert placed == depmeter.score(x, y, place=np.c_[who, what]).p_value
    on_a_map = depmeter.score(x, x + y, place=np.c_[who, what]).p_value
    assert on_a_map > 1e10 * depmeter.score(x, x + y, independent=True).p_value
    with pytest.raises(ValueError, match="two columns"):
        p_value(place="a")


@pytest.mark.filterwarnings("ignore")
def test_a_daily_cycle_follows_the_local_hours_of_a_zone():
    at = pd.date_range("2024-03-01", periods=1500, freq="h", tz="Europe/Berlin")
    office = 8.0 * ((at.hour >= 8) & (at.hour < 18))
    x, y = office + np.random.default_rng(0).normal(size=(2, 1500))
    table = pd.DataFrame({"at": at, "x": x, "y": y, "linked": x + y})
    for frame in (table, pl.from_pandas(table)):
        assert depmeter.pairs(frame, columns=["x", "y"])["p_value"][0] > 0.001
        assert depmeter.pairs(frame, columns=["x", "linked"])["p_value"][0] < 1e-9
