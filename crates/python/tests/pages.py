"""What the tests of pages read from one."""

import html
import json
import re


def text_of(report):
    return words(report.html.split("<main>")[1].split("</main>")[0])


def data_of(report):
    return json.loads(re.search('id="pair-data">(.*?)</script>', report.html)[1])


def view_of(report, key):
    return data_of(report)["views"][key]


def words(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))
