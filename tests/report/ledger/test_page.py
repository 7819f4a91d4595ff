from dataclasses import replace
from datetime import date

import pytest

from bot.engine.trial.model import Tried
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


INDIRECT = """import unittest
def knead(): mix(); raise unittest.SkipTest("no dough")
class OvenTest(unittest.TestCase):
    def setUp(self):
        self.skipTest("too cold")
    def test_bakes(self): bake()
    @parameterized.parameters(1, 2)
    def test_cools(self, n): cool(n)
class HotOvenTest(OvenTest): pass
def test_kneads(): knead()
"""


def sample():
    return ledger_of(FILES, since=SINCE, issues={IssueRef(None, 4): "completed"})


def test_users_text_is_escaped():
    page = ledger_html(sample()).decode()
    assert "&lt;/script&gt;&lt;img" in page
    assert "<img" not in page
    assert "<i>" not in page


def test_an_empty_ledger_has_a_page():
    assert b"No debt." in ledger_html(ledger_of({}))


@pytest.fixture
def open_page(browser, tmp_path):  # noqa: F811
    def opened(ledger):
        file = tmp_path / "ledger.html"
        file.write_bytes(ledger_html(ledger))
        browser.get(file.as_uri())
        return browser

    yield opened
    assert browser.get_log("browser") == []


@pytest.fixture
def page(open_page):
    return open_page(sample())


def choose(page, value):
    find(page, f"[data-value='{value}']").click()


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
def test_filters_combine_and_each_can_be_taken_back(page):
    choose(page, "none")
    assert shown(page) == ["a.py:9", "a.py:3", "b.py:3"]
    choose(page, "tests")
    choose(page, "over 4 years")
    assert shown(page) == ["a.py:9"]
    choose(page, "under 3 months")
    assert shown(page) == ["a.py:9", "a.py:3"]
    choose(page, "due")
    assert find(page, "#nothing").is_displayed()
    assert find(page, "#chosen .chip").text == "due ×"
    find(page, "#chosen .chip").click()
    assert shown(page) == ["a.py:9", "a.py:3"]
    find(page, "#clear").click()
    find(page, "#filter").send_keys("WINDOWS fork")
    assert (shown(page), find(page, "#shown").text) == (["c.py:2"], "1 of 5")


@pytest.mark.browser
def test_a_link_a_reload_and_back_keep_the_view(page):
    choose(page, "debt")
    find(page, "th.where button").click()
    find(page, "#filter").send_keys("test_a.py")
    link = page.current_url
    page.refresh()
    assert shown(page) == ["a.py:3", "a.py:9"]
    page.back()
    assert (shown(page), find(page, "#filter").get_attribute("value")) == (["b.py:3", "a.py:3", "a.py:9"], "")
    page.back()
    assert shown(page) == ["a.py:9", "a.py:3", "b.py:3"]
    page.get("about:blank")
    page.get(link)
    assert shown(page) == ["a.py:3", "a.py:9"]
    page.get(link.partition("#")[0] + "#folder=<img src=x>&sort=%&constructor=1")
    assert (shown(page), find(page, "#chosen").text) == ([], "folder: <img src=x> ×")


@pytest.mark.browser
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("test_bakes", ["d.py:5"]),
        ("tests/test_d.py::HotOvenTest::test_bakes[rye loaf-2]", ["d.py:5"]),
        ("HotOvenTest.test_bakes", ["d.py:5"]),
        ("tests/test_d.py::OvenTest::test_cools3", ["d.py:5"]),
        ("test_bakes3", []),
        ("test_kneads", ["d.py:2"]),
        ("test_kneads cold", []),
        ("ColdOvenTest::test_bakes", []),
    ],
)
def test_a_test_is_found_by_name_or_node_id_however_it_is_covered(open_page, query, expected):
    page = open_page(ledger_of({"tests/test_d.py": INDIRECT}))
    find(page, "#filter").send_keys(query)
    assert shown(page) == expected


@pytest.mark.browser
def test_a_platforms_bar_holds_the_debt_that_skips_everywhere(open_page):
    guarded = GATE.replace("no fork", "crashes")
    page = open_page(
        ledger_of({**FILES, "test_e.py": guarded, "test_f.py": guarded.replace("win32", "darwin")})
    )
    assert find(page, "[data-value='Windows'] .total").text == "5"
    choose(page, "Windows")
    assert sorted(shown(page)) == ["a.py:3", "a.py:6", "a.py:9", "b.py:3", "e.py:2"]


@pytest.mark.browser
def test_errors_outside_the_table_are_in_sight_and_counted(open_page):
    broken = {f"test/{n}.mlir": "// RUN: x\n// XFAIL: (\n" for n in range(4)}
    page = open_page(ledger_of({"test/lit.cfg.py": "config.suffixes = ['.mlir']\n", **broken}))
    assert find(page, "[data-value='mistake']").text == "4\nerrors and warnings"
    assert find(page, "#mistakes").text.count("error broken-directive") == 4


@pytest.mark.browser
def test_errors_that_are_on_no_skip_lead_to_their_list_and_leave_the_table(open_page):
    lit = {"test/lit.cfg.py": "config.suffixes = ['.mlir']\n", "test/a.mlir": "// RUN: x\n// XFAIL: (\n"}
    page = open_page(ledger_of({**lit, "tests/test_c.py": GATE}))
    find(page, "#mistakes summary").click()
    choose(page, "mistake")
    assert "broken-directive" in find(page, "#mistakes").text
    assert len(shown(page)) == 1


def test_an_alias_is_not_shown_as_its_own_condition():
    source = "import pytest\nold = pytest.mark.skipif(X, reason='bug')\n@old\ndef test_a(): x()\n"
    assert "<code>old</code>" in ledger_html(ledger_of({"test_a.py": source})).decode()


@pytest.mark.browser
def test_a_row_that_is_due_through_a_marker_says_why_and_what_to_do(open_page):
    source = "import pytest\nlater = pytest.mark.skip(reason='until 2020-01-01')\n@later\ndef test_a(): x()\n"
    ledger = ledger_of({"test_a.py": source})
    (finding,) = ledger.entries[0].inherited
    row = find(open_page(ledger), "tbody tr").text
    assert finding.advice
    assert finding.advice.replace("`", "") in row
    assert "definition, test_a.py:2" in row


@pytest.mark.browser
def test_verdicts_are_shown_and_filter(open_page):
    ledger = ledger_of(FILES)
    verdicts = {3: "fails", 9: "passes"}
    rows = (
        replace(row, trial=Tried(row.site, verdicts[row.site.line], HOSTILE, 3))
        if row.site.line in verdicts
        else row
        for row in ledger.entries
    )
    page = open_page(ledger.with_rows(rows))
    choose(page, "fails")
    assert sorted(shown(page)) == ["a.py:3", "b.py:3"]
    assert f"trial fails (3 runs): {HOSTILE}" in find(page, "tbody").text
    choose(page, "fails")
    choose(page, "due")
    assert shown(page) == ["a.py:9"]
    assert "skipwarden trial --fix" in find(page, "tbody").text


@pytest.mark.browser
def test_nothing_is_off_a_phones_screen(page):
    screen = {"width": 390, "height": 2400, "deviceScaleFactor": 1, "mobile": False}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    edges = (
        "return [...document.querySelectorAll('td, button, svg')].map(e => e.getBoundingClientRect().right)"
    )
    try:
        assert max(page.execute_script(edges)) <= 390
    finally:
        page.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


@pytest.mark.browser
def test_a_column_sorts_both_ways_with_empty_cells_last(page):
    find(page, "th.since button").click()
    assert shown(page)[:2] == ["a.py:9", "a.py:3"]
    find(page, "th.since button").click()
    assert shown(page)[:2] == ["a.py:3", "a.py:9"]
