"""The pictures that are saved as files."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import depmeter

PENGUINS = Path(__file__).parents[3] / "data" / "penguins.csv"


def test_nothing_overwrites_the_input(tmp_path):
    path = tmp_path / "table.svg"
    shutil.copy(PENGUINS, path)
    with pytest.raises(ValueError, match="is the input"):
        depmeter.pairs(path, plot=path)
    with pytest.raises(ValueError, match="is the input"):
        depmeter.report(path, columns=["species", "island"]).save(path)
    assert path.read_bytes() == PENGUINS.read_bytes()


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_times_are_drawn_as_dates(unit):
    days = pd.date_range("2024-01-01", periods=400).as_unit(unit)
    assert "2024</text>" in depmeter.plot({"day": days, "y": np.arange(400.0)}, "day", "y").svg()


def test_durations_and_zones_are_named():
    y = np.arange(400.0)
    calls = {"call": pd.to_timedelta(4 + y / 20, unit="min"), "y": y}
    assert "call (min)" in depmeter.plot(calls, "call", "y").svg()
    zoned = {"at": pd.date_range("2024-01-01", periods=400, freq="h", tz="Asia/Tokyo"), "y": y}
    assert "at (UTC)" in depmeter.plot(zoned, "at", "y").svg()


@pytest.mark.filterwarnings("ignore")
def test_each_question_draws_its_findings(tmp_path):
    path = tmp_path / "figure.svg"
    for question in depmeter.pairs, depmeter.graph, depmeter.search:
        question(PENGUINS, plot=path)
        assert "species" in path.read_text()
        path.unlink()
    depmeter.select(PENGUINS, "body_mass_g", plot=path)
    assert "+ sex" in path.read_text()


def test_names_that_differ_in_the_middle_get_two_labels():
    x, y = (f"sensor_reading_in_building_{side}_floor_temperature_celsius" for side in ("A", "B"))
    svg = depmeter.plot({x: np.arange(50.0), y: np.sin(np.arange(50.0))}, x, y).svg()
    assert "_A_" in svg and "_B_" in svg
