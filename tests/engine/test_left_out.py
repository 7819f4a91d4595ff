"""An exclusion acts on one command, and is never said to stop a test everywhere."""

from bot.report.json_report import review_json
from bot.report.review.headline import headline
from tests.support import review_diff, spelled

TEST = {"tests/test_x.py": "def test_a():\n    assert a()"}
NARROWED = "pytest tests --deselect tests/test_x.py::test_a"
ADDED, REMOVED = f"-pytest tests\n+{NARROWED}", f"-{NARROWED}\n+pytest tests"


def test_its_file_is_the_column():
    review = review_diff(TEST | {"ci/rocm.sh": ADDED})
    assert headline(review) == "1 test is left out of `ci/rocm.sh`."
    assert [tuple(row.values()) for row in review_json(review)["coverage"]] == [
        ("tests/test_x.py::test_a", "ci/rocm.sh", "command", "runs", "skipped")
    ]


def test_removing_it_enables_the_test_unless_it_moves_to_another_file():
    review = review_diff(TEST | {"ci/rocm.sh": REMOVED})
    assert headline(review) == "1 test is no longer left out of `ci/rocm.sh`."
    assert spelled(review.comparison.coverage.enabled) == ("tests/test_x.py::test_a",)
    assert review_diff(TEST | {"ci/rocm.sh": REMOVED, "ci/amd.sh": ADDED}).comparison.coverage.enabled == ()


def test_a_skip_that_takes_its_place_is_not_laid_to_the_command():
    test = "+import pytest\n+@pytest.mark.skip(reason='see #1')\n def test_a():\n     assert a()"
    assert (
        headline(review_diff({"tests/test_x.py": test, "ci/rocm.sh": REMOVED}))
        == "1 test no longer runs anywhere."
    )
