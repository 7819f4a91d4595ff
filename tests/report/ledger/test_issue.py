import re
from dataclasses import replace
from datetime import timedelta

import pytest
from markdown_it import MarkdownIt

from bot.model import IssueRef
from bot.report.ledger.issue import issue_body
from bot.report.ledger.memory import is_ledger_issue, recall
from tests.ledgers import ORIGIN, ledger_of, skipped
from tests.support import TODAY

NEXT_WEEK = TODAY + timedelta(days=7)
CLOSED = {IssueRef(None, 4): "completed"}


def test_it_says_what_is_due_and_what_changed():
    first = issue_body(ledger_of({"test_a.py": skipped("see #4", "flaky"), "test_b.py": skipped("slow")}))
    assert "Nothing is known to be due." in first
    assert "The state of 1 cited issue is unknown." in first
    assert "Since" not in first

    files = {"moved/test_a.py": "# moved\n" + skipped("see #4", "flaky", "crashes", "hangs")}
    later = ledger_of(files, issues=CLOSED, today=NEXT_WEEK)
    second = issue_body(later, first.replace("\n", "\r\n"))
    assert f"Since {TODAY}: what is due went from 0 to 1 (1 new, 0 gone)" in second
    assert "debt went from 3 to 4 (2 new, 1 gone)" in second
    assert re.search(r"^- \*\*New:\*\* \[`moved/test_a.py:4`\].*try enabling this", second, re.MULTILINE)
    assert "New debt (2)" in second
    assert issue_body(later, second) == second


def test_a_release_is_named():
    assert "### Due if `2.5.0` ships" in issue_body(ledger_of({"test_a.py": skipped("x")}, release="2.5.0"))


@pytest.mark.parametrize("data", ["v1 {} -->", 'v1 {"day":3} -->', "v2 {} -->", "v1 {broken"])
def test_a_damaged_or_newer_marker_costs_only_the_comparison(data):
    previous = f"<!-- skipwarden:ledger {data}"
    assert is_ledger_issue(previous)
    assert recall(issue_body(ledger_of({"test_a.py": skipped("x")}), previous)).debt == 1


def test_a_marker_of_the_first_version_is_still_read():
    stored = '{"day":"2026-01-05","release":null,"due":0,"debt":7,"due_keys":"","debt_keys":null}'
    body = issue_body(ledger_of({"test_a.py": skipped("x")}), f"<!-- skipwarden:ledger v1 {stored} -->")
    assert "Since 2026-01-05: what is due stays at 0; debt went from 7 to 1." in body


def test_users_text_pings_nobody_and_links_nothing():
    hostile = "@sam ` | [x](https://example.com) <img>\n<!-- skipwarden:ledger v1 {} -->"
    files = {"@team/test_a.py": skipped(hostile, f"#4 {hostile}", "https://github.com/a/b/issues/5")}
    body = issue_body(ledger_of(files, issues=CLOSED, today=NEXT_WEEK), issue_body(ledger_of({})))
    html = MarkdownIt("commonmark").enable("table").render(body)
    outside_code = re.sub(r"<code>.*?</code>", "", html)
    assert all(url.startswith(f"{ORIGIN.web_url}/blob/") for url in re.findall('href="(.*?)"', html))
    assert not re.search(r"@|#\d|<img|example.com|issues/5", outside_code)
    assert outside_code.count("<!--") == 1


@pytest.mark.parametrize("count", [2500, 6000])
def test_a_huge_ledger_fits(count):
    one = ledger_of({f"{'deep/' * 30}test_a.py": skipped("until 2020-01-01")}, today=NEXT_WEEK)
    ledger = replace(one, entries=one.entries * count, audit=replace(one.audit, findings=(*one.due,) * count))
    body = issue_body(ledger, issue_body(ledger_of({})))
    assert len(body) <= 65_536
    assert "more not shown" in body
    assert recall(body).due == count


def test_a_second_update_on_one_day_shows_whatever_has_changed():
    first = issue_body(ledger_of({"test_a.py": skipped("flaky")}))
    assert "Debt that needs a tracker (1)" in first
    assert "needs a tracker" not in issue_body(ledger_of({"test_a.py": skipped("flaky, b/12")}), first)
    assert "Not analysed" in issue_body(
        ledger_of({"test_a.py": skipped("flaky"), "test_b.py": "@pytest.mark.skip(\ndef test_b(:"}), first
    )


def test_a_repeat_is_left_alone_after_other_commits_but_not_after_an_edit():
    files = {"test_a.py": skipped("flaky")}
    first = issue_body(ledger_of(files))
    saved = first.replace("\n", "\r\n")
    assert issue_body(ledger_of(files, origin=replace(ORIGIN, commit="ab" * 20)), saved) == saved
    assert "**1 skip" in issue_body(ledger_of(files), first.partition("\n")[0])


def test_a_release_branch_is_named_and_is_no_base_for_the_next_comparison():
    files = {"pyproject.toml": '[project]\nname = "a"\nversion = "1.4"\n', "test_a.py": skipped("until 1.5")}
    cut = ledger_of(files, release="1.5", origin=replace(ORIGIN, branch="release/1.5"))
    body = issue_body(cut, issue_body(ledger_of(files)))
    assert "the new branch `release/1.5`" in body
    assert f"Against the default branch on {TODAY}: what is due went from 0 to 1" in body
    assert issue_body(cut, body) == body
    later = ledger_of(files, today=NEXT_WEEK)
    assert f"Since {TODAY}: what is due stays at 0" in issue_body(later, body)
    assert "Since" not in issue_body(later, issue_body(cut))
