from dataclasses import replace

from bot.model import Finding, Suggestion, Waiver
from bot.report.review.inline import inline_comment, mark_fixed, mark_waived, read_inline, review_body
from bot.rules.catalogue import RULES_BY_ID

FINDING = Finding(
    rule="stale-version",
    message="The reason names `0.8`.",
    advice="Run it again.",
    path="tests/test_a.py",
    line=3,
    suggestion=Suggestion(3, 3, 'skip("```")'),
    fingerprint="00ff",
)


def test_it_says_what_why_and_how():
    body = inline_comment(FINDING)
    for part in ("**Warning:** The reason names `0.8`.", RULES_BY_ID["stale-version"].why, "Run it again."):
        assert part in body
    assert '\n````suggestion\nskip("```")\n````\n' in body
    assert body.startswith("<!-- skipwarden:finding v1 00ff stale-version open -->\n")


def test_an_empty_suggestion_deletes_its_lines():
    assert "```suggestion\n```" in inline_comment(replace(FINDING, suggestion=Suggestion(3, 3, "")))


def test_a_suggestion_that_cannot_be_posted_is_left_out():
    assert "suggestion" not in inline_comment(FINDING, with_suggestion=False)
    for text in ("x" * 70_000, "caf\udce9"):
        assert "suggestion" not in inline_comment(replace(FINDING, suggestion=Suggestion(3, 3, text)))


def test_closed_forms_come_from_any_earlier_form():
    body, waiver = inline_comment(FINDING), Waiver("stale-version", "next week", "ada")
    fixed, waived = mark_fixed(body.replace("\n", "\r\n")), mark_waived(body, waiver)
    assert fixed.endswith("**Fixed.**\n\n> **Warning:** The reason names `0.8`.")
    assert "**Waived** by `ada`: `next week`" in waived
    assert mark_fixed(fixed) == mark_fixed(waived) == fixed
    assert mark_waived(fixed, waiver) == waived
    assert [read_inline(form).status for form in (body, fixed, waived)] == ["open", "fixed", "waived"]


def test_a_comment_that_is_not_a_finding_is_left_as_it_is():
    assert (read_inline("Looks good"), mark_fixed("Looks good")) == (None, "Looks good")


def test_the_review_counts_its_findings():
    assert "1 error and 2 warnings" in review_body([FINDING, replace(FINDING, level="error"), FINDING])


def test_a_fix_that_github_cannot_apply_is_shown_as_code():
    body = inline_comment(FINDING, with_suggestion=False)
    assert '\n````\nskip("```")\n````\n' in body
    assert "skip(" not in mark_fixed(body)
    assert "```" not in inline_comment(
        replace(FINDING, suggestion=Suggestion(3, 3, "")), with_suggestion=False
    )
