"""What a page must not give away."""

import re

import numpy as np
import pandas as pd
import pytest
from pages import data_of, view_of, words

import depmeter


@pytest.fixture(scope="module")
def staff():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"age": random.integers(20, 65, 400), "height": random.normal(170, 9, 400)}
    )
    table["salary"] = (900 * table.age * random.lognormal(0, 0.3, 400)).round()
    table["team"] = random.choice(list("ABCDEF"), 400)
    table["diagnosis"] = random.choice(["none", "asthma", "migraine"], 400)
    table.loc[7, ["age", "salary", "diagnosis"]] = [21, 987654, "Fabry disease"]
    return table


def test_the_page_holds_no_rare_category_extreme_cell_or_folder(staff, tmp_path):
    path = tmp_path / "Smith and Sons" / "staff.csv"
    path.parent.mkdir()
    staff.assign(code=[*range(399), "secret 17"]).to_csv(path, index=False)
    for options in {}, {"target": "salary"}, {"by": "diagnosis"}:
        page = depmeter.report(path, **options).html.replace(",", "")
        assert not re.search(r"Fabry|987654|Smith|secret|single rows of", page)
    page = depmeter.report(path, dots=True).html
    assert "Fabry" in page and "This page holds single rows" in page


def test_no_join_of_pictures_recovers_a_row(staff):
    def pictures(table):
        data = data_of(depmeter.report(table))
        return data["axes"], {key: view["drawing"] for key, view in data["views"].items()}

    # By order: the page is the same in any order of the rows.
    axes, panels = pictures(staff)
    assert (axes, panels) == pictures(staff.sample(frac=1, random_state=1))

    # By coordinate: a row that is alone in its cell leaves no mark there.
    panel = panels["pair-0-2"]
    shades = np.array([list(line) for line in panel["shades"]]).astype(int)
    by_age = shades if panel["x"] == 0 else shades.T
    assert by_age[0, -1] == 0 and by_age[-1, -1] > 0

    # And a coordinate is a bin of many rows, so it holds no one's value.
    page = depmeter.report(staff, "salary").html.replace(",", "")
    numbers = set(map(float, re.findall(r"\d+\.?\d*", page)))
    assert not numbers & {*staff.salary[staff.salary % 100 != 0], *staff.height}


@pytest.fixture(scope="module")
def company(staff):
    """The staff, of whom five are the board."""
    table = staff.assign(role=np.where(staff.age > 50, "manager", "clerk"))
    days = np.random.default_rng(1).integers(0, 9000, 400)
    table["hired"] = pd.Timestamp("2000-01-01") + pd.to_timedelta(days, unit="D")
    board = [7, 8, 9, 10, 11]
    table.loc[board, "role"] = "board"
    table.loc[board, "salary"] = [987654, 455019, 401233, 352871, 317412]
    return table


@pytest.mark.parametrize("options", [{"target": "salary"}, {"by": "role"}])
def test_another_extreme_or_another_rare_label_gives_the_same_page(company, options):
    other = company.copy()
    other.loc[7, ["salary", "diagnosis"]] = [5_432_109.5, "Gaucher disease"]
    other.loc[other.height.idxmin(), "height"] = 91
    assert depmeter.report(other, **options).html == depmeter.report(company, **options).html


def test_a_board_of_five_shows_no_salary_and_no_date_of_hire(company):
    report = depmeter.report(company)
    [salary] = [
        line for line in view_of(report, "pair-2-5")["drawing"]["lines"] if line["label"] == "board"
    ]
    assert re.fullmatch(r"[123]\d0,000 or more", salary["text"]) and salary["band"] is None
    drawings = str([view["drawing"] for view in data_of(report)["views"].values()])
    assert not any(str(day.date()) in drawings for day in company.hired[7:12])


def test_a_cell_with_one_row_looks_like_one_with_none():
    def lines(odd):
        sizes = {"a": [40, 20, 20], "b": [10, 30, 40], "c": [5, odd, 0], "d": [30, 12, odd]}
        rows = [
            (x, y)
            for x in sizes
            for y, size in zip("uvw", sizes[x], strict=True)
            for _ in range(size)
        ]
        view = view_of(depmeter.report(pd.DataFrame(rows), independent=True), "pair-0-1")
        return words(view["sentence"]), {line["label"]: line for line in view["drawing"]["lines"]}

    sentence, with_one = lines(1)
    assert (sentence, with_one) == lines(0)
    assert sorted(with_one["c"]["texts"]) == ["over 60%", "under 40%", "under 40%"]


def test_the_page_of_two_tables_holds_no_extreme_or_rare_label(staff):
    new = staff.assign(salary=1.5 * staff.salary, diagnosis=staff.diagnosis.str.upper())
    page = depmeter.diff_report(staff, new).html.replace(",", "")
    assert "ASTHMA" in page and "salary" in page
    assert not re.search(f"(?i)Fabry|987654|1481481|{new.salary.median():.0f}", page)
