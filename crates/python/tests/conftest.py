"""A real browser, for the tests of pages."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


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
