import pytest

from bot.model import IssueRef, Site
from bot.reasons.trackers import trackers_in, trackers_of


@pytest.mark.parametrize(
    ("text", "label", "issue"),
    [
        ("see #123.", "#123", (None, 123)),
        ("TODO(#7): fix", "#7", (None, 7)),
        ("GH123", "#123", (None, 123)),
        ("broken, gh-123", "#123", (None, 123)),
        ("see issue 123", "#123", (None, 123)),
        ("waiting for PR #123", "#123", (None, 123)),
        ("acme/gears#4", "acme/gears#4", ("acme/gears", 4)),
        ("(https://github.com/acme/gears/issues/4#issuecomment-9)", "acme/gears#4", ("acme/gears", 4)),
        ("HTTPS://www.GitHub.com/acme/gears/pull/4/files", "acme/gears#4", ("acme/gears", 4)),
        ("github.com/acme/gears/issues/4,", "acme/gears#4", ("acme/gears", 4)),
        ("TODO(b/4561): later", "b/4561", None),
        ("after cl/998", "cl/998", None),
        ("SWDEV-48211 crash", "SWDEV-48211", None),
        ("see OPS-7", "OPS-7", None),
        ("numpy#123", "numpy#123", None),
        ("NumPy issue #123", "#123", None),
        ("upstream #123", "#123", None),
        ("https://bugs.python.org/issue33725.", "bugs.python.org/issue33725", None),
        ("https://gitlab.com/acme/gears/-/issues/4", "gitlab.com/acme/gears/-/issues/4", None),
        ("https://jira.example.com/browse/OPS-7", "jira.example.com/browse/OPS-7", None),
    ],
)
def test_a_tracker_is_read(text, label, issue):
    assert [(tracker.label, tracker.issue) for tracker in trackers_in(text)] == [(label, issue)]


@pytest.mark.parametrize(
    "text",
    [
        "TODO(sam2): fix",
        "https://github.com/acme/gears/actions/runs/213206/job/613700",
        "https://github.com/acme/gears/blob/main/a.py#L12",
        "https://docs.example.com/guide#12",
        "https://ci.example.com/job/gears/4512/console",
        "needs UTF-16, SHA-256 and IEEE-754",
        "GPT-4 and GLM-45 on an RTX-4090 or a GH200",
        "fails in step #2 on GPU #1",
        "a/b/12 is missing",
        "#99999999999999",
    ],
)
def test_a_look_alike_is_none(text):
    assert trackers_in(text) == ()


@pytest.mark.parametrize(
    ("text", "is_cause"),
    [
        ("broken since #12", True),
        ("regression from PR #12", True),
        ("fails after https://github.com/acme/gears/pull/12", True),
        ("#12 broke this", True),
        ("re-enable after #12", False),
        ("broken until #12 lands", False),
        ("fixed by #12", False),
    ],
)
def test_a_cause_is_told_from_a_cure(text, is_cause):
    assert [tracker.is_cause for tracker in trackers_in(text)] == [is_cause]


def site(reason, *comments):
    return Site(path="t.py", line=1, end_line=1, kind="skipTest", reason=reason, comments=comments)


def test_the_reason_and_the_comments_are_read_together_without_repeats():
    found = trackers_of(site("see #1", "also #1, and broken since", "#2"))
    assert [(t.issue, t.is_cause) for t in found] == [(IssueRef(None, 1), False), (IssueRef(None, 2), True)]


def test_the_issue_that_a_test_was_written_for_does_not_track_its_skip():
    assert trackers_of(site("flaky", "Regression test for", "https://github.com/acme/gears/issues/4")) == ()
