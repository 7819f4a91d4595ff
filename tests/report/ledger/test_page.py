from datetime import date

import pytest

from bot.model import IssueRef
from bot.report.ledger.html_report import ledger_html
from tests.browser import browser  # noqa: F401
from tests.ledgers import ORIGIN, ledger_of, skipped

HOSTILE = "</script><img src=x onerror=\"document.title='ran'\">"
GATE = (
    'import sys, pytest\n@pytest.mark.skipif(sys.platform == "win32", reason="no fork")\ndef test_a(): x()\n'
)
FILES = {
    "tests/test_a.py": skipped("flaky", "crashes, see #4", HOSTILE),
    "tests/<i>/test_b.py": skipped("slow"),
    "tests/test_c.py": GATE,
}
SINCE = {("tests/test_a.py", 3): date(2026, 6, 1), ("tests/test_a.py", 9): date(2019, 1, 1)}


def html():
    return ledger_html(ledger_of(FILES, since=SINCE, issues={IssueRef(None, 4): "completed"}))


def test_users_text_is_escaped():
    page = html().decode()
    assert "&lt;/script&gt;&lt;img" in page
    assert "<img" not in page
    assert "<i>" not in page


def test_an_empty_ledger_has_a_page():
    assert b"No debt." in ledger_html(ledger_of({}))


@pytest.fixture
def page(browser, tmp_path):  # noqa: F811
    file = tmp_path / "ledger.html"
    file.write_bytes(html())
    browser.get(file.as_uri())
    yield browser
    assert browser.get_log("browser") == []


def find(page, selector):
    return page.find_element("css selector", selector)


def shown(page):
    links = page.find_elements("css selector", "tbody td:nth-child(2) a")
    return [link.text.rpartition("_")[2] for link in links if link.is_displayed()]


@pytest.mark.browser
def test_the_page_stands_alone_with_what_is_due_first(page):
    assert page.title == "Skip ledger of acme/widgets"
    assert shown(page) == ["a.py:6", "a.py:9", "a.py:3", "b.py:3", "c.py:2"]
    assert HOSTILE in find(page, "tbody").text
    assert len(page.find_elements("css selector", "svg")) == 3
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert find(page, "tbody a").get_attribute("href") == ORIGIN.link("tests/test_a.py", 6)


@pytest.mark.browser
def test_words_tiles_and_bars_filter_the_table(page):
    find(page, ".tile.untracked").click()
    assert shown(page) == ["a.py:9", "a.py:3", "b.py:3"]
    find(page, ".bar[data-label='over 4 years']").click()
    assert shown(page) == ["a.py:9"]
    find(page, "#chosen").click()
    find(page, "#filter").send_keys("WINDOWS fork")
    assert (shown(page), find(page, "#shown").text) == (["c.py:2"], "1 of 5")
    find(page, "#filter").send_keys("z")
    assert find(page, "#nothing").is_displayed()


@pytest.mark.browser
def test_a_column_sorts_both_ways_with_empty_cells_last(page):
    find(page, "th.since button").click()
    assert shown(page)[:2] == ["a.py:9", "a.py:3"]
    find(page, "th.since button").click()
    assert shown(page)[:2] == ["a.py:3", "a.py:9"]
