"""A failure or a skip that the author quotes as the reason for a change is not held against it."""

import pytest

from bot.evidence.model import Evidence, Origin, Source
from bot.evidence.proof import prove
from bot.evidence.read import read_text
from tests.support import nodes

TEST = "tests/test_a.py::test_b"
FAIL = f"```\nFAILED {TEST} - AssertionError\n1 failed in 2.0s\n```\n"
SKIP = f"```\n{TEST} SKIPPED (rocm)\n1 skipped in 2.0s\n```\n"
PASS = f"```\n{TEST} PASSED\n1 passed in 2.0s\n```\n"
OLD_NEWS = [
    f"This fixes the following failure:\n{FAIL}",
    f"The test was skipped because of this error:\n{FAIL}",
    f"Fixes\n{FAIL}",
    f"## Purpose\nThe test fails on ROCm with\n{FAIL}## Test Result\nPasses now.",
    f"## Summary\nFix the rounding.\n{FAIL}The fix rounds first.",
    f"## Motivation\nCurrently the test is always skipped:\n{SKIP}",
    f"## Motivation\nThe guard is too wide.\n{SKIP}",
    f"Currently:\n{SKIP}",
    f"main:\n{FAIL}this PR:\n```\n1 passed in 1s\n```",
    f"With the fix:\n{PASS}Without the fix:\n{FAIL}",
    f"With the fix:\n{PASS}Without it:\n{FAIL}",
    f"{PASS}Reverting the kernel change makes it fail again:\n{FAIL}",
    f"{PASS}w/o patch\n{FAIL}",
    f"### Before\nRun on MI300:\n```\npytest tests/test_a.py\n```\n{FAIL}### After\nAll good",
    f"Before:\n```\npytest tests/test_a.py\n```\n{FAIL}",
    f"Before this PR the test failed as below.\n{FAIL}",
    f"<details><summary>Original failure</summary>\n\n{FAIL}</details>",
    f"<details><summary>Error log before the fix</summary>\n\n{FAIL}</details>",
    f"Old behaviour:\n{SKIP}",
    f"Pre-fix:\n{FAIL}",
    "| Test | Before | After |\n|-|-|-|\n| test_b | ❌ | ✅ |",
    "| Test | Unpatched | Patched |\n|-|-|-|\n| test_b | FAIL | PASS |",
    "| Test | ROCm 6.4 | ROCm 7.0 |\n|-|-|-|\n| test_b | FAIL | PASS |",
    "| Test | w/o fix | w/ fix |\n|-|-|-|\n| test_b | FAIL | PASS |",
    "| Test | Was | Now |\n|-|-|-|\n| test_b | FAIL | PASS |",
    "| Test | Result |\n|-|-|\n| test_b | ❌ → ✅ |",
    "| Test | Skip reason |\n|-|-|\n| test_b | fails on ROCm |",
    "| Test | Skipped on main | Flaky |\n|-|-|-|\n| test_b | ✅ | ❌ |",
    "Re-enables:\n- test_b: failing on ROCm\n",
    "Re-enables:\n- test_b (failed on MI200, fixed by #12)\n",
    "- test_b: FAILED -> PASSED",
    f"After the upgrade to 7.0 the test began to fail:\n{FAIL}This fixes it.",
    f"The test was disabled in #12 after this failure:\n{FAIL}",
    f"## Problem\n### Log\n{FAIL}",
    f"## Problem\nRight now:\n{FAIL}",
    f"CI failed with\n{FAIL}Fixed in abc123.",
    f"On CPU it is still skipped, as intended:\n{SKIP}On MI300 it passes.",
    f"```\n$ git checkout main\n$ pytest\n{FAIL[4:]}",
    "Unrelated failure:\n```\n!!! stopping after 1 failures !!!\n1 failed in 1s\n```",
]
BAD_NEWS = [
    f"{SKIP}All tests pass now.",
    f"{FAIL}The other tests pass.",
    f"## Purpose\nx\nTested on MI300:\n{SKIP}",
    f"The overflow is fixed.\n{FAIL}",
    f"The overflow is fixed now.\n{SKIP}",
    f"I ran it:\n{FAIL}",
    f"## Test Plan\n{SKIP}",
    f"{FAIL}",
    f"{SKIP}",
    f"## Test Result\n{FAIL}",
    f"## Test Result\n{SKIP}",
    f"After:\n{FAIL}",
    f"Re-enables the test.\n\n{FAIL}",
    f"Still fails with this PR:\n{FAIL}",
    f"Before:\n{SKIP}After:\n{FAIL}",
    f"## Summary\nEnable it. Output:\n{SKIP}",
    f"Fixes #12\n{FAIL}",
    f"After rebasing on main:\n{FAIL}",
    "| Test | MI300 | H100 |\n|-|-|-|\n| test_b | FAIL | PASS |",
    f"## Motivation\nx\n## Test Result\n### MI300\n{FAIL}",
    f"Results before merging:\n{FAIL}",
    f"One test still fails, I will fix it:\n{FAIL}",
    "- ❌ test_b",
]


def outcome(text, origin=Origin.DESCRIPTION):
    return prove(nodes(TEST), Evidence((read_text(text, Source("a text", origin)),)))[0].outcome


@pytest.mark.parametrize("text", OLD_NEWS)
def test_old_news_is_left_aside(text):
    assert outcome(text) in ("passed", "not seen")


@pytest.mark.parametrize("text", BAD_NEWS)
def test_bad_news_of_this_change_counts(text):
    assert outcome(text) in ("failed", "skipped")


def test_a_pass_counts_under_any_heading_but_before():
    assert outcome(f"## Motivation\n{PASS}") == "passed"
    assert outcome(f"**Before**\n{FAIL}\nA second run gives:\n{PASS}") == "passed"
    assert outcome(f"**Before**\n{PASS}") == "not seen"


@pytest.mark.parametrize(
    "label",
    [
        "Currently this still fails for me:",
        "I checked out your branch. Problem:",
        "Rebased on main:",
        "Main problem:",
        "Before I approve, look at this:",
        "Please fix the following:",
        "Some tests fail, for example:",
    ],
)
def test_bad_news_in_a_comment_counts_until_it_shows_a_pass(label):
    assert outcome(f"{label}\n{FAIL}It will be fine. Fixed in abc123.", Origin.COMMENT) == "failed"
    assert outcome(f"{label}\n{SKIP}", Origin.COMMENT) == "skipped"
    assert outcome(f"{label}\n{FAIL}Then:\n{PASS}", Origin.COMMENT) == "passed"


@pytest.mark.parametrize(
    "label", ["Before:", "On main:", "Without the fix:", "It used to fail:", "Reverting it gives:"]
)
def test_a_comment_may_plainly_label_a_failure_as_old(label):
    assert outcome(f"{PASS}{label}\n{FAIL}", Origin.COMMENT) == "passed"
