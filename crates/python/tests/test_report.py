"""The report, in a real browser."""

import html
import itertools
import json
import os
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import depmeter

PENGUINS = Path(__file__).parents[3] / "data" / "penguins.csv"
AWKWARD = ["</script><img src=x onerror=alert(1)>", "a&amp;b \"'", "$x^2$ \u202e"]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "the report is tested in Chromium; install it"
    with sync_playwright() as playwright:
        # Its sandbox cannot start as root.
        yield playwright.chromium.launch(
            executable_path=program, chromium_sandbox=os.geteuid() != 0
        )


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a page, and fails on any error, alert or request but for the file itself."""
    page, trouble, path = browser.new_page(), [], tmp_path / "report.html"
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda alert: (trouble.append(alert.message), alert.dismiss()))
    page.on(
        "request",
        lambda request: (
            request.url.startswith((path.as_uri(), "blob:")) or trouble.append(request.url)
        ),
    )

    def open_page(text):
        path.write_text(text, encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert trouble == []


@pytest.fixture(scope="module")
def penguins():
    return depmeter.report(PENGUINS, "body_mass_g")


def test_a_click_or_a_key_shows_the_pair(opened, penguins):
    page = opened(penguins.html)
    dialog = page.locator("dialog")
    page.locator("#pairs tbody [role=button]", has_text="species and island").click()
    expect(dialog.locator("svg")).to_contain_text("Torgersen")
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()

    link = page.locator(".graph [data-pair]").first
    link.press("Enter")
    expect(dialog.locator("h2")).to_have_text(link.get_attribute("aria-label"))
    page.keyboard.press("Escape")

    page.locator(".heat button").first.press("ArrowRight")
    score = page.evaluate("document.activeElement.textContent").strip("()")
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text(f"The score is 0{score}")


def column_of(page, number):
    return page.locator(f"#pairs tbody tr:visible td:nth-child({number})").all_text_contents()


def test_a_column_shows_exactly_its_pairs_and_back_undoes_each_choice(opened):
    price, other, noise, more = np.random.default_rng(0).normal(size=(4, 500))
    table = {"price": price, "a": price + other, "b": price + noise, "price_band": more}
    page = opened(depmeter.report(table).html)
    assert "through price" in page.locator("#pairs").text_content()
    of_price = {"price and a", "price and b", "price and price_band"}
    page.get_by_label("Filter").fill("price")
    assert set(column_of(page, 1)) == of_price
    page.get_by_label("Filter").fill("")
    page.locator(".graph [data-column]", has_text="price").click()
    expect(page.locator("#pairs [role=status]")).to_contain_text("Showing 3 of 3")
    assert set(column_of(page, 1)) == of_price

    page.locator("#pairs th button", has_text="Score").click()
    assert column_of(page, 2) == sorted(column_of(page, 2), reverse=True)
    page.locator("#pairs tbody [role=button]", has_text="price and a").click()
    expect(page.locator("dialog")).to_be_visible()
    page.reload()
    expect(page.locator("dialog h2")).to_have_text("price and a")
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    page.go_back()
    expect(page.locator("#pairs tbody tr:visible")).to_have_count(6)


def test_a_double_click_or_a_drag_keeps_the_viewer_open(opened, penguins):
    page = opened(penguins.html)
    dialog = page.locator("dialog")
    page.locator("#pairs tbody [role=button]").first.dblclick(position={"x": 3, "y": 5}, delay=50)
    page.mouse.move(*[dialog.bounding_box()[axis] + 30 for axis in "xy"])
    page.mouse.down()
    page.mouse.move(2, 2)
    page.mouse.up()
    expect(dialog).to_be_visible()
    page.mouse.click(2, 2)
    expect(dialog).to_be_hidden()


def test_no_name_covers_another_and_the_middle_of_each_line_opens_it(opened):
    values = np.random.default_rng(0).normal(size=(30, 1500))
    for column in range(3, 30):
        values[column] += 0.6 * (values[column - 3] + values[column // 3] - values[column % 3])
        values[column] /= values[column].std()
    table = {f"Measurement_WM_{index}": column for index, column in enumerate(values)}
    page = opened(depmeter.report({**table, "alone": np.sin(np.arange(1500) ** 2)}).html)
    expect(page.locator("#links")).to_contain_text("No direct link was found for alone.")
    boxes = page.eval_on_selector_all(
        ".graph text", "all => all.map((text) => text.getBoundingClientRect().toJSON())"
    )
    for a, b in itertools.permutations(boxes, 2):
        assert not (a["left"] <= b["left"] < a["right"] and abs(a["top"] - b["top"]) < a["height"])

    middle = """(link) => {
        const { x, y, width, height } = link.firstElementChild.getBoundingClientRect();
        link.closest(".scroll").scrollBy(x + width / 2 - innerWidth / 2, 0);
        scrollBy(0, y + height / 2 - innerHeight / 2);
        const moved = link.firstElementChild.getBoundingClientRect();
        return [moved.x + width / 2, moved.y + height / 2];
    }"""
    links = page.locator(".graph [data-pair]").all()
    assert len(links) > 40
    for link in links:
        page.mouse.click(*link.evaluate(middle))
        expect(page.locator("dialog[open] h2")).to_have_text(link.get_attribute("aria-label"))
        score = float(page.locator("dialog b").first.text_content())
        thickness = float(link.locator("line").get_attribute("stroke-width"))
        assert thickness == pytest.approx(0.8 + 6 * score, abs=0.04)
        page.keyboard.press("Escape")


def test_a_phone_gets_legible_text_and_print_states_its_cuts(opened, penguins):
    page = opened(penguins.html)
    page.set_viewport_size({"width": 390, "height": 700})
    expect(page.locator("#pairs").get_by_text("Scroll sideways")).to_be_visible()
    page.locator("#pairs tbody [role=button]").first.click()
    expect(page.locator("dialog svg")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    sizes = page.eval_on_selector_all(
        "main *, dialog *",
        """all => all.filter((one) => one.textContent && !one.children.length).map((one) =>
            parseFloat(getComputedStyle(one).fontSize)
            * (one.getScreenCTM ? Math.hypot(one.getScreenCTM().a, one.getScreenCTM().b) : 1))""",
    )
    assert min(sizes) >= 11
    page.emulate_media(media="print")
    expect(page.locator("#pairs").get_by_text("Showing 25 of 28")).to_be_visible()


def test_a_list_and_a_picture_can_be_saved(opened):
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    table = {"=1+1": x, 'y, "quoted"': x + noise}
    page = opened(depmeter.report(table).html)
    with page.expect_download() as download:
        page.locator("#pairs").get_by_text("Save as CSV").click()
    saved = pd.read_csv(download.value.path())
    assert saved["Pair"].tolist() == ['\'=1+1 and y, "quoted"']
    assert saved["Score"][0] == pytest.approx(depmeter.pairs(pd.DataFrame(table))["score"][0])
    page.locator("#pairs tbody [role=button]").click()
    with page.expect_download() as download:
        page.get_by_text("Save the picture").click()
    assert "=1+1" in "".join(ElementTree.parse(download.value.path()).getroot().itertext())


def text_of(report):
    return html.unescape(re.sub("<[^>]*>", "", report.html.split("<main>")[1].split("</main>")[0]))


def data_of(report):
    return json.loads(re.search('id="pair-data">(.*?)</script>', report.html)[1])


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
    assert text.index("the gaps in reason give churn away") < text.index(sentence)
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
    assert float(shown[1]) == pytest.approx(poor, abs=0.06)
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
    expect(page.locator("#lags")).to_contain_text("Lags of up to 6h were tried")
    expect(page.locator("#lags figure svg")).to_contain_text("a lead of 3h")
    expect(page.locator("#segments figure").first).to_contain_text("x and y differs by region")
    expect(page.locator("#segments figure").first.locator("svg")).to_have_count(2)
    page.locator("#pairs tbody [role=button]", has_text="rain and river").click()
    expect(page.locator("dialog")).to_contain_text("rain leads river by 3h")
    page = opened(depmeter.report(pd.DataFrame(table)).html)
    page.reload()
    expect(page.locator("#interactions figure").first.locator("svg").nth(1)).to_be_visible()


def test_nothing_is_claimed_of_what_was_not_tested():
    apart = {"a": [*np.sin(np.arange(30) ** 2), *[np.nan] * 30]}
    text = text_of(depmeter.report({**apart, "b": apart["a"][::-1]}))
    assert "No pair of columns could be tested" in text and "beyond chance" not in text
    a, b = np.random.default_rng(0).normal(size=(2, 300)).cumsum(axis=1)
    text = text_of(depmeter.report({"day": pd.date_range("2024", periods=300), "a": a, "b": b}))
    notice = "the p-values allow for a time series over day (independent=True ignores that)"
    assert text.index(notice) < text.index("Main findings")
    assert "No series was found to lead another by up to 20d" in text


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
        return data["axes"], {key: view["panels"] for key, view in data["views"].items()}

    # By order: the page is the same in any order of the rows.
    axes, panels = pictures(staff)
    assert (axes, panels) == pictures(staff.sample(frac=1, random_state=1))

    # By coordinate: a row that is alone in its cell leaves no mark there.
    (panel,) = panels["pair-0-2"]
    shades = np.array([list(line) for line in panel["shades"]]).astype(int)
    by_age = shades if panel["x"] == 0 else shades.T
    assert by_age[0, -1] == 0 and by_age[-1, -1] > 0

    # And a coordinate is a bin of many rows, so it holds no one's value.
    page = depmeter.report(staff, "salary").html.replace(",", "")
    numbers = set(map(float, re.findall(r"\d+\.?\d*", page)))
    assert not numbers & {*staff.salary[staff.salary % 100 != 0], *staff.height}


def test_a_ring_of_300_rows_shows():
    random = np.random.default_rng(0)
    angle, noise = random.uniform(0, 2 * np.pi, 300), random.normal(0, 0.08, (2, 300))
    report = depmeter.report({"x": np.cos(angle) + noise[0], "y": np.sin(angle) + noise[1]})
    (panel,) = data_of(report)["views"]["pair-0-1"]["panels"]
    cells = np.array([list(line) for line in panel["shades"]]) != "0"
    third = len(cells) // 3
    assert not cells[third:-third, third:-third].any()
    assert cells[third:-third, :third].any(axis=1).all()
    assert cells[third:-third, -third:].any(axis=1).all()


def test_it_works_in_the_frame_of_a_notebook(opened, penguins):
    frame = opened('<link rel="icon" href="data:,">' + penguins._repr_html_()).frame_locator(
        "iframe"
    )
    frame.locator(".heat button").first.click()
    expect(frame.locator("dialog svg")).to_be_visible()
    frame.get_by_role("button", name="Close").click()
    expect(frame.locator("dialog")).to_be_hidden()


def test_names_and_labels_stay_text(opened):
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    labels = np.where(x + noise > 0, AWKWARD[0], "<b>")
    table = pd.DataFrame(dict(zip(AWKWARD, [x, x**2 + noise, labels], strict=True)))
    page = opened(depmeter.report(table, AWKWARD[0], title=AWKWARD[0]).html)
    expect(page.locator("h1")).to_have_text(AWKWARD[0])
    page.locator("#pairs tbody [role=button]", has_text="$x^2$").first.click()
    expect(page.locator("dialog svg")).to_contain_text("<b>")
    assert page.locator("img").count() == 0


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
