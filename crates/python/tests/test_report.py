"""The report, in a real browser."""

import io
import itertools
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

import depmeter

PENGUINS = Path(__file__).parents[3] / "data" / "penguins.csv"
AWKWARD = ["</script><img src=x onerror=alert(1)>", "a&amp;b \"'", "$x^2$ \u202e"]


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

    assert column_of(page, 2) == sorted(column_of(page, 2), reverse=True)
    for _ in "down", "up":
        page.locator("#pairs th button", has_text="Score").click()
    page.locator("#pairs tbody [role=button]", has_text="price and a").click()
    expect(page.locator("dialog")).to_be_visible()
    page.reload()
    expect(page.locator("dialog h2")).to_have_text("price and a")
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    assert column_of(page, 2) == sorted(column_of(page, 2))
    page.go_back()
    expect(page.locator("#pairs th", has_text="Score")).to_have_attribute("aria-sort", "descending")
    assert column_of(page, 2) == sorted(column_of(page, 2), reverse=True)
    page.go_back()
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
    expect(page.locator("#findings")).to_contain_text(f"has {len(links)} direct links")
    expect(page.locator("#links tbody tr")).to_have_count(len(links))
    for link in links:
        page.mouse.click(*link.evaluate(middle))
        expect(page.locator("dialog[open] h2")).to_have_text(link.get_attribute("aria-label"))
        score = float(page.locator("#pair-text b").first.text_content())
        thickness = float(link.locator("line").first.get_attribute("stroke-width"))
        assert thickness == pytest.approx(0.8 + 6 * score, abs=0.04)
        page.keyboard.press("Escape")


def test_a_phone_gets_legible_text_and_print_states_its_cuts(opened, penguins):
    page = opened(penguins.html)
    page.set_viewport_size({"width": 390, "height": 700})
    expect(page.locator("#pairs").get_by_text("Scroll sideways")).to_be_visible()
    page.locator("#map .scroll").evaluate("map => map.scrollBy(1000, 0)")
    assert page.locator("#map .scroll").evaluate("map => map.scrollLeft") > 50
    assert page.locator(".heat th[scope=row]").first.bounding_box()["x"] >= 0
    page.locator("#pairs tbody [role=button]").first.click()
    expect(page.locator("dialog svg")).to_be_visible()
    expect(page.locator("nav")).to_be_in_viewport()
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
    assert download.value.suggested_filename == "1-1-and-y-quoted.svg"
    assert next(ElementTree.parse(download.value.path()).getroot().itertext()) == " and ".join(
        table
    )


def test_a_bar_and_a_cell_give_their_values_on_hover(opened, penguins):
    page = opened(penguins.html)
    page.locator("[data-picture=driver-0] [data-tip*=Gentoo]").hover()
    # The 123 Gentoo penguins have a mean of 5,076 g.
    expect(page.get_by_role("tooltip")).to_have_text(re.compile(r"mean: 50[6-9]0.*≈120 rows", re.S))
    page.locator("#pairs [role=button]", has_text="body_mass_g and flipper_length_mm").click()
    expect(page.locator("dialog svg")).to_contain_text("Rows from")
    expect(page.locator("dialog svg")).to_contain_text("or more")
    page.locator("dialog rect[data-tip]").first.hover()
    # Two penguins have flippers under 180 mm and weigh under 3,000 g.
    expect(page.get_by_role("tooltip")).to_contain_text("flipper_length_mm: under 180")
    expect(page.get_by_role("tooltip")).to_contain_text("2 to under 5 rows")


def test_long_names_stay_apart_and_whole_on_paper(opened):
    random, sides = np.random.default_rng(0), ["north", "south", "east", "west", "inner", "outer"]
    names = [f"sensor_reading_in_building_{side}_floor_temperature_celsius" for side in sides]
    values = random.normal(size=(6, 300)) + random.normal(size=300)
    page = opened(depmeter.report(dict(zip(names, values, strict=True))).html)
    for labels in ".graph text", ".heat th[scope=row]":
        shown = page.locator(labels).all_text_contents()
        assert [sum(side in label for label in shown) for side in sides] == [1] * 6

    page.locator("#pairs").evaluate("section => (section.style.breakBefore = 'page')")
    sheets = [
        sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf(height="15cm"))).pages
    ]
    of_list = [sheet for sheet in sheets if "< 0.001" in sheet and "300" in sheet]
    assert len(of_list) > 1 and all("q-value" in sheet and "Shape" in sheet for sheet in of_list)
    # Each word of a name is printed in one piece.
    assert sum(sheet.count("temperature_") for sheet in of_list) >= 2 * 15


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
