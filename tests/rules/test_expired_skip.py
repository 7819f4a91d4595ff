import pytest

from bot.model import IssueRef
from tests.ledgers import ledger_of, skipped
from tests.support import audit_files, review_diff

PROJECT = '[project]\nname = "gears"\nversion = "2.4.0"\ndependencies = ["numpy>=1.26"]\n'
STATES = ["open", "completed", "not-planned", "merged", "closed-unmerged"]
ISSUES = {IssueRef(None, number): state for number, state in enumerate(STATES, 1)}


def expired(text, **context):
    result = audit_files({"pyproject.toml": PROJECT, "tests/test_a.py": text}, issues=ISSUES, **context)
    assert not result.fails
    return [finding for finding in result.findings if finding.rule == "expired-skip"]


@pytest.mark.parametrize(
    "reason",
    [
        "see #2",
        "fails due to #2",
        "waits for #4",
        "re-enable after #4",
        "#5, replaced by #4",
        "broken by #4, see #2",
        "until 2026-06-15",
        "Re-enable after June 14, 2026",
        "until May 2026, see #1",
        "until 2.4",
        "until gears v2.3.1",
        "remove in version 2.4.0",
        "until NumPy>=1.25",
        "remove this check once the minimum supported numpy version is 1.26",
    ],
)
def test_it_fires_and_says_to_try(reason):
    [finding] = expired(skipped(reason))
    assert "try enabling this" in finding.advice


@pytest.mark.parametrize(
    "reason",
    [
        "see #1",
        "see #3",
        "see #5",
        "see #99",
        "see #1 and #2",
        "see #2 and b/77",
        "broken since #4",
        "until 2026-06-16",
        "until 2026-06-16, see #2",
        "until June 2026",
        "until 2026-02-30",
        "remove after 2026-06-15",
        "fails since 2024-01-01",
        "until 2.5",
        "re-enable after 2.4",
        "until numpy 2.0",
        "until ROCm 1.2",
        "a numpy bug, until 2.1",
        "until 1.5 GB are free",
    ],
)
def test_it_is_silent(reason):
    assert expired(skipped(reason)) == []


def test_a_release_reaches_a_version_that_the_tree_has_not():
    [finding] = expired(skipped("until 2.5"), release="2.5.0")
    assert "the release is `2.5.0`" in finding.message


@pytest.mark.parametrize(("minimum", "count"), [("2.1", 0), ("7.0", 1)])
def test_a_number_that_the_guard_asks_of_a_package_is_not_the_projects(minimum, count):
    call = f"pytest.importorskip('clay', minversion='{minimum}')  # TODO remove in 2.1"
    assert len(expired(f"import pytest\ndef test_a():\n    {call}\n")) == count


def test_a_guard_on_an_old_release_outlives_the_fix():
    text = """
        import sys, pytest
        @pytest.mark.skipif(sys.version_info < (3, 13), reason="crashes, see #2")
        def test_a(): run()
    """
    assert expired(text) == []


def test_a_bare_reference_above_a_guard_is_taken_to_be_about_the_test():
    text = """
        import pytest
        def test_a(size):
            # GH2
            if size > 4:
                pytest.skip("not supported yet")
            # TODO(GH2): remove
            if size < 0:
                pytest.skip("not supported yet")
            if size == 1:
                # GH2
                pytest.skip("not supported yet")
    """
    assert [finding.line for finding in expired(text)] == [8, 11]


def test_a_version_bump_notes_the_skips_that_it_ends():
    bump = ' [project]\n name = "gears"\n-version = "2.4.0"\n+version = "2.5.0"\n'
    review = review_diff({"pyproject.toml": bump, "tests/test_a.py": skipped("until 2.5", "until 2.3")})
    assert [(f.line, f.cause) for f in review.findings if f.rule == "expired-skip"] == [(3, "bump")]


def test_a_row_that_is_due_through_its_marker_has_the_markers_advice():
    text = 'import pytest\nlate = pytest.mark.skip(reason="until 2.4")\n@late\ndef test_a(): run()\n'
    [row] = ledger_of({"pyproject.toml": PROJECT, "tests/test_a.py": text}).entries
    [finding] = row.due_by
    assert (row.site.line, finding.line, "try enabling" in finding.advice) == (3, 2, True)


def test_the_pull_request_that_added_a_skip_is_not_waited_for():
    own = {"own_pulls": [IssueRef(None, 4)]}
    assert not expired(skipped("crashes, see #4"), **own)
    [finding] = expired(skipped("crashes, see #4 and #2"), **own)
    assert "#4" not in finding.message
