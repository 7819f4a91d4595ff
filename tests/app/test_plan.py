"""Where a finding is anchored, for diffs that the rules' own suggestions seldom meet."""

from dataclasses import replace

import pytest

from bot.github.diff import FileDiff
from bot.jobs.review.plan import plan_review
from bot.model import Finding, Site, Suggestion
from tests.support import review_diff

# Lines 10 to 13 and 20 to 21 of the head. Line 11 is added.
PATCH = (
    "@@ -10,4 +10,4 @@ def f():\n a\n-b\n+c\x0c\n d\n e\n"
    "@@ -20,3 +20,2 @@\n f\n-g\n h\n\\ No newline at end of file"
)


def planned(line, end_line, suggestion=None, guard_line=None, **options):
    site = Site(path="a.py", line=line, end_line=end_line, kind="skipTest", guard_line=guard_line)
    finding = Finding(
        rule="stale-version",
        message="Old.",
        path="a.py",
        line=line,
        end_line=end_line,
        subject=site,
        suggestion=suggestion and Suggestion(*suggestion, "new"),
        fingerprint="ab12",
    )
    review = replace(review_diff({}), findings=(finding,))
    new = plan_review(review, [], {"a.py": FileDiff.parse(PATCH)}, "head", **options)
    if new is None:
        return None
    (comment,) = new.request["comments"]
    return comment.get("start_line"), comment["line"], "```suggestion" in comment["body"]


@pytest.mark.parametrize(
    ("finding", "expected"),
    [
        pytest.param((11, 11, (11, 11)), (None, 11, True), id="a one-line suggestion"),
        pytest.param((11, 13, (10, 13)), (10, 13, True), id="a range within one hunk"),
        pytest.param((12, 14, (12, 14)), (None, 12, False), id="a range that leaves its hunk"),
        pytest.param((13, 20, (13, 20)), (None, 13, False), id="a range over two hunks"),
        pytest.param((18, 22), (None, 20, False), id="only the end of a call is shown"),
        pytest.param((16, 16, (16, 16), 9), (None, 11, False), id="only the guard is shown"),
        pytest.param((16, 16), None, id="off the diff"),
    ],
)
def test_anchors(finding, expected):
    assert planned(*finding) == expected


def test_after_a_refusal_a_range_shrinks_to_a_line_and_loses_its_suggestion():
    assert planned(11, 13, (10, 13), ranges=False) == (None, 11, False)
