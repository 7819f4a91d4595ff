"""What the summary says of the results."""

import pytest

from bot.evidence.model import Evidence, Origin, Source
from bot.evidence.read import read_text
from bot.report.review.checklist import checklist
from bot.report.review.outcomes import outcomes_section, sort_logs
from tests.support import review_diff

TEST = "tests/test_a.py::test_b"


def review(sign, text):
    diff = f' import pytest\n{sign}@pytest.mark.skip(reason="crashes")\n def test_b():\n     assert f()\n'
    evidence = Evidence((read_text(text, Source("a comment", Origin.COMMENT)),))
    return review_diff({"tests/test_a.py": diff}, evidence=evidence)


@pytest.mark.parametrize(
    ("output", "is_ticked"),
    [
        ("Fatal Python error: Segmentation fault", True),
        (f"FAILED {TEST} - boom", True),
        (f"{TEST} SKIPPED\n1 skipped in 1s", False),
    ],
)
def test_a_new_skip_is_shown_by_its_failure(output, is_ticked):
    ticked = [item.text for item in checklist(review("+", f"```\n{output}\n```"), {}) if item.is_ticked]
    assert ("Test results are shown" in ticked) == is_ticked


@pytest.mark.parametrize("word", ["SKIPPED", "PASSED"])
def test_a_pass_says_that_cases_were_skipped(word):
    section = outcomes_section(review("-", f"{TEST}[1] PASSED\n{TEST}[2] {word}"))
    assert ("1 passed with some cases skipped" in section.title) == (word == "SKIPPED")


@pytest.mark.parametrize(
    ("label", "state"),
    [("Before:", "Read, with a failure set aside as from before the change"), ("Problem:", "Read")],
)
def test_a_failure_that_is_set_aside_is_mentioned(label, state):
    read, _ = sort_logs(review("-", f"{label}\n```\n{TEST} FAILED\n```").evidence)
    assert list(read) == [state]
