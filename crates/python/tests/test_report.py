"""The report, in a real browser."""

import os
import shutil
from pathlib import Path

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
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))

    def open_page(html):
        path.write_text(html, encoding="utf-8")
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


def test_the_pairs_sort_and_filter_and_fit_a_phone(opened, penguins):
    page = opened(penguins.html)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_label("Filter").fill("year")
    page.locator("#pairs th button", has_text="Score").click()
    scores = page.locator("#pairs tbody tr:visible td:nth-child(2)").all_text_contents()
    assert len(scores) == 7 and scores == sorted(scores, reverse=True)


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


@pytest.mark.filterwarnings("ignore")
def test_each_question_draws_its_findings(tmp_path):
    path = tmp_path / "figure.svg"
    for question in depmeter.pairs, depmeter.graph, depmeter.search:
        question(PENGUINS, plot=path)
        assert "species" in path.read_text()
        path.unlink()
    depmeter.select(PENGUINS, "body_mass_g", plot=path)
    assert "+ sex" in path.read_text()
