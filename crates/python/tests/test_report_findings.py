"""What a page says, and that its pictures show it."""

import re

import numpy as np
import pandas as pd
import pytest
from pages import data_of, text_of, view_of, words
from playwright.sync_api import expect

import depmeter


def test_a_target_comes_first_in_its_own_units_and_after_its_leaks():
    random = np.random.default_rng(0)
    contract = random.choice(["monthly", "one year", "two years"], 3000)
    chance = pd.Series(contract).map({"monthly": 0.43, "one year": 0.11, "two years": 0.03})
    churn = random.random(3000) < chance
    reason = np.where(churn & (random.random(3000) < 0.8), random.random(3000), np.nan)
    table = pd.DataFrame({"contract": contract, "reason": reason, "churn": churn.astype(int)})
    rates = table.groupby("contract").churn.mean()
    text = text_of(depmeter.report(table, "churn"))
    sentence = (
        f"churn is 1 in {rates['monthly']:.0%} of the rows where contract is monthly, "
        f"and in {rates['two years']:.0%} where it is two years."
    )
    overall = f"churn is 1 in {table.churn.mean():.0%} of the rows"
    assert text.index("the gaps in reason give churn away") < text.index("exclude=")
    assert text.index("exclude=") < text.index(overall) < text.index(sentence)
    assert text.lower().index("score") == text.index("score says how closely")
    assert text.index(sentence) < text.index("pairs of columns")


def test_a_contrast_is_weighted_and_says_if_it_turns_round():
    random = np.random.default_rng(0)
    size, noise = random.normal(size=(2, 2000))
    is_fine = size + random.normal(size=2000) < 0
    table = pd.DataFrame({"size": size, "grade": np.where(is_fine, "fine", "poor")})
    table["price"], table["w"] = 20 + 3 * size + is_fine + 0.3 * noise, 1 + (noise > 0) * 3
    report = depmeter.report(table, "price", weights="w")
    poor = np.average(table.price[~is_fine], weights=table.w[~is_fine])
    shown = re.search(r"price averages ([\d.]+) where grade is poor", text_of(report))
    assert float(shown[1]) == pytest.approx(poor, abs=0.1)  # It is written with one decimal.
    assert "among rows of similar size, it is the other way round" in text_of(report)


def test_leads_segments_and_interactions_have_their_pictures(opened):
    rain, noise, x, other = np.random.default_rng(0).normal(size=(4, 1000))
    is_north = other > 0
    table = {
        "time": pd.date_range("2024-01-01", periods=1000, freq="h"),
        "rain": rain,
        "river": np.roll(rain, 3) + noise,
        "x": x,
        "y": np.where(is_north, x, -x) + 0.5 * np.roll(noise, 500),
        "region": np.where(is_north, "north", "south"),
    }
    page = opened(depmeter.report(pd.DataFrame(table), by="region", max_lag=6).html)
    expect(page.locator("#lags")).to_contain_text("Delays of up to 6 hours were tried")
    expect(page.locator("#lags figure svg")).to_contain_text("rain 3 hours earlier")
    expect(page.locator("#segments figure").first).to_contain_text("The link differs by region")
    expect(page.locator("#segments figure svg").first).to_contain_text("region:northsouth")
    page.locator("#pairs tbody [role=button]", has_text="rain and river").click()
    expect(page.locator("dialog")).to_contain_text("rain leads river by 3 hours")
    page = opened(depmeter.report(pd.DataFrame(table)).html)
    page.reload()
    expect(page.locator("#interactions figure svg").first).to_contain_text("northsouth")


def test_nothing_is_claimed_of_what_was_not_tested():
    apart = {"a": [*np.sin(np.arange(30) ** 2), *[np.nan] * 30]}
    text = text_of(depmeter.report({**apart, "b": apart["a"][::-1]}))
    assert "No pair of columns could be tested" in text and "beyond chance" not in text
    a, b = np.random.default_rng(0).normal(size=(2, 300)).cumsum(axis=1)
    text = text_of(depmeter.report({"day": pd.date_range("2024", periods=300), "a": a, "b": b}))
    notice = "the p-values allow for a time series over day (independent=True ignores that)"
    assert text.index(notice) < text.index("No link was found")
    assert "No series was found to lead another by up to 20 days" in text


def test_a_ring_of_300_rows_shows():
    random = np.random.default_rng(0)
    angle, noise = random.uniform(0, 2 * np.pi, 300), random.normal(0, 0.08, (2, 300))
    report = depmeter.report({"x": np.cos(angle) + noise[0], "y": np.sin(angle) + noise[1]})
    panel = view_of(report, "pair-0-1")["drawing"]
    cells = np.array([list(line) for line in panel["shades"]]) != "0"
    third = len(cells) // 3
    assert not cells[third:-third, third:-third].any()
    assert cells[third:-third, :third].any(axis=1).all()
    assert cells[third:-third, -third:].any(axis=1).all()


def test_drivers_are_ranked_by_their_adjusted_effects_and_share_a_scale():
    random = np.random.default_rng(0)
    a, noise = random.normal(size=(2, 4000))
    b, c = a + random.normal(size=4000) > 0, random.random(4000) < 0.5
    y = 3 * a + 1 * b + 2 * c + noise
    report = depmeter.report({"a": a, "b": b * 1, "c": c * 1, "y": y}, "y")
    bars = view_of(report, "drivers")["drawing"]["bars"]
    assert [bar["name"] for bar in bars] == ["a", "c", "b"]
    # By itself, b makes a difference of 4.4. The standard errors are about 0.04.
    assert [float(bar["text"]) for bar in bars[1:]] == pytest.approx([2, 1], abs=0.21)
    drawings = [view_of(report, f"driver-{place}")["drawing"] for place in range(3)]
    assert all(own[part] == drawings[0][part] for own in drawings for part in ("scale", "overall"))
    assert [line["size"] for line in drawings[2]["lines"]] == ["≈2000", "≈2000"]


def test_no_link_is_said_to_turn_round_where_its_picture_is_level():
    random = np.random.default_rng(0)
    size, noise = random.normal(size=(2, 6000))
    is_fine = size + 3 * random.normal(size=6000) < 0
    price = 20 * size + 0.3 * is_fine + 0.3 * noise
    report = depmeter.report({"size": size, "fine": is_fine * 1, "price": price}, "price")
    effect = re.search(r"group 1 lies (\S+) above", words(view_of(report, "driver-1")["details"]))
    # Bins of price that are 6 wide give the effect a standard error of 0.05.
    assert float(effect[1]) == pytest.approx(0.3, abs=0.2)
    assert "other way round" not in text_of(report)


def test_the_one_store_of_ten_that_differs_is_named_and_drawn():
    random = np.random.default_rng(0)
    store, (x, noise) = random.choice(list("ABCDEFGHIJ"), 3000), random.normal(size=(2, 3000))
    table = {"x": x, "y": np.where(store == "H", 0, x) + noise, "store": store}
    view = view_of(depmeter.report(table, by="store"), "segments-0-1")
    assert re.search("different where store is H[. ]", words(view["sentence"]))
    courses = view["drawing"]["courses"]
    assert len(courses) == 10 and "H" in [own["name"] for own in courses if not own["isMuted"]]


@pytest.mark.filterwarnings("ignore:Lags of up to")
@pytest.mark.parametrize(("pace", "delay"), [("B", "2 business days"), ("W", "2 weeks")])
def test_a_lead_has_its_unit_and_one_score(pace, delay):
    orders, noise = np.random.default_rng(0).normal(size=(2, 400))
    table = pd.DataFrame({"date": pd.date_range("2015-01-01", periods=400, freq=pace)})
    table["orders"], table["shipped"] = orders, np.roll(orders, 2) + 0.5 * noise
    report, lags = depmeter.report(table), depmeter.lags(table)
    assert f"The main link: orders leads shipped by {delay}" in text_of(report)
    scores = re.findall(rf"by {delay}(\d\.\d\d)", text_of(report))
    assert scores == [f"{lags.score[0]:.2f}"] * 2
    assert view_of(report, "lead-1-2-2")["drawing"]["kind"] == "grid"
    assert lags.delay[0] == {"B": delay, "W": "14d"}[pace]


def test_each_lead_of_the_graph_is_in_the_list_of_leads():
    x, own, noise = np.random.default_rng(0).normal(size=(3, 1500))
    table = {"x": x, "y": 3 * x + np.roll(x, 2) + 0.5 * own, "z": np.roll(x, 1) + noise}
    page = depmeter.report(table, ordered=True).html
    [in_graph, listed] = [
        set(
            re.findall("lead-[-0-9]+", page.split(f"<section id={part}>")[1].split("</section>")[0])
        )
        for part in ("links", "lags")
    ]
    assert in_graph and in_graph <= listed


def test_clusters_redundant_columns_and_cuts_are_named():
    random = np.random.default_rng(0)
    points = np.array([[0, 0], [5, 6], [10, 0]])[random.integers(0, 3, 600)]
    x, y = (points + random.normal(size=(600, 2))).T
    text = text_of(depmeter.report({"x": x, "y": y, "twice": 2 * x}))
    assert "separate clusters" in text and "one bend" not in text
    assert re.search("Redundant columns(x|twice) tells nearly all of (twice|x)", text)
    parts = pd.DataFrame(random.normal(size=(800, 12))).add_prefix("part")
    parts["sum"] = parts.sum(axis=1)
    assert "stops at 10 picks" in text_of(depmeter.report(parts, "sum")).split("How the drivers")[0]


def test_few_rows_are_drawn_as_a_line_that_names_the_dots(opened):
    x, noise = np.random.default_rng(0).normal(size=(2, 32))
    report = depmeter.report({"x": x, "y": x + 0.3 * noise})
    assert len(data_of(report)["views"]["pair-0-1"]["drawing"]["lines"]) >= 3
    expect(opened(report.html).locator("#findings figure svg")).to_contain_text("dots=True")


def test_the_page_of_two_tables_overlays_them(opened):
    def table(seed, sign, shift):
        x, noise, fee = np.random.default_rng(seed).normal(size=(3, 1000))
        return {"x": x, "y": sign * x + noise, "fee": 50 + shift + 10 * fee}

    old, new = table(0, 1, 0), table(1, -1, 8)
    page = opened(depmeter.diff_report(old, new).html)
    expect(page.locator("h2").first).to_contain_text("most of all in the link of x and y")
    expect(page.locator(".cards svg").first).to_contain_text("table:oldnew")
    means = re.search(
        r"fee averages (\S+) in the new table, against (\S+)", page.inner_text("main")
    )
    assert [float(mean) for mean in means.groups()] == pytest.approx(
        [new["fee"].mean(), old["fee"].mean()], abs=0.6
    )
    assert "The tables are alike" in text_of(depmeter.diff_report(old, old))
