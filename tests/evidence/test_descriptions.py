import re
from pathlib import Path

import pytest

from bot.evidence.model import Origin, Source
from bot.evidence.read import read_text

BODY = Source("the description", Origin.DESCRIPTION)
KINDS = {
    "results": [
        "Locally: `12 passed, 3 skipped in 4.2s`",
        "**Result:** 26/26 tests passed on MI300.",
        "All 14 tests pass with the skip removed.",
        "- Passed: 120\n- Failed: 0\n- Skipped: 4",
        "| Result | Count |\n|---|---|\n| ✅ Passed | 120 |\n| Failed | 0 |",
        "| Test | Result |\n|--|--|\n| `test_a` | ✅ Pass |\n| `test_b` | ❌ |",
        "| GPU | Passed | Skipped |\n|:-:|:-:|:-:|\n| A100 | **1,204** | 3 |",
        "| Suite | Result |\n|--|--|\n| sparse | 41 passed, 2 skipped |",
        "<table><tr><th>suite</th><th>passed</th></tr><tr><td>ops</td><td>9</td></tr></table>",
        "- ✅ `test_gather`\n- ✅ `test_scatter`",
        "test_gather: PASSED",
        "Passed: test_gather",
        "test_gather ... ok",
        "<pre>tests/a.py::test_b PASSED<br>1 passed in 0.1s</pre>",
        "~~~\nRan 4 tests in 0.2s\n\nOK (skipped=1)\n~~~",
        "Ran 4 tests in 0.2s — OK",
        "```\n//xla/tests:dot_test    PASSED in 12.3s\n```",
        "Tests finished: Pass 5. Fail 0. Fatal 0. Skip 0. Build failure 0",
        "test result: ok. 8 passed; 0 failed; 1 ignored",
        "Tests run: 12, Failures: 0, Errors: 0, Skipped: 2",
        "All tests passed (310 assertions in 4 test cases)",
        "===== 2 skipped in 0.1s =====",
        "The run gave 1 failed, 2 warnings in 3.20s.",
        "Summary: PASS=40 FAIL=0 SKIP=2",
        "26 个用例全部通过",
        "> ```\n> 3 passed in 0.1s\n> ```",
        "If it matters, here is the tail:\n\n    3 passed in 0.1s",
        "- [x] `pytest tests/a.py` (7 passed)",
        "`pytest tests/a.py` -> 7 passed when run alone",
    ],
    "link": [
        "![run](https://example.org/shots/1.png)",
        "Green here: https://gitlab.example.org/a/b/-/pipelines/77",
        "https://dev.azure.com/org/p/_build/results?buildId=4",
        "https://lab.example.org/buildbot/#/builders/1/builds/2",
        "## Test Result\nhttps://reports.example.org/nightly/88",
        "[full log](https://files.example.org/abc)",
        "https://github.com/o/r/pull/4/checks?check_run_id=9",
    ],
    "claim": [
        "Tested on MI250 and MI300.",
        "Verified locally with `pytest tests/test_a.py`.",
        "`test_sum` passes now.",
        "## Test Result\nPassed",
        "## Test Result\nAll good",
        "The tests now pass, so the skip is not needed.",
        "All tests pass when run on the new driver.",
        "Ran the suite 50 times without failures.",
        "Works as expected on the new card; I ran the tests twice.",
        "本地测试通过",
        "- [X] Added unit tests",
        "CI passed ✅",
    ],
    "names-only": [
        "* xfail test_sum on windows",
        "Re-enables 3 skipped tests in `ops_test.py`.",
        "`test_sum` does not pass on ROCm.",
        "Skip test_sum, which fails on 2 of 8 runners.",
        "- test_a: SKIPPED for now\n- test_b - skipped",
        "## Test Plan\n```\nninja check-mlir\n```",
        "Test plan: run `pytest -k gather` and make sure it passes.",
        "Expected output:\n```\ntests/a.py::test_b PASSED\n1 passed in 0.1s\n```",
        "- [ ] `pytest tests/test_a.py` passes",
        "python test/run_ops.py -k FooTest.testBar",
        "```\nPASSED_TESTS=1 pytest tests/\n```",
    ],
    "none": [
        "",
        "Fixes #12. See https://github.com/o/r/issues/12 and https://example.org/blog/why",
        "Pass the device to the helper, so that it is not guessed.",
        "The canonicalizer pass now folds these.",
        "Adds 2 passes to the pipeline.",
        "Not tested yet.",
        "Skip them for now to keep CI green.",
        "CI should be green after this.",
        "pre-commit passed",
        "Ruff: 3 passed",
        "## Testing\nTBD",
        "## Test Plan\nCI",
        "[![ci](https://github.com/o/r/actions/workflows/ci.yml/badge.svg)](https://example.org)",
        "<!-- 12 passed in 1s",
        "- [ ] I ran `pytest tests/`",
        "- [ ] All 12 tests pass",
        "- [x] I have read the testing guidelines",
        "The build failed with error 137.",
    ],
}


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind, texts in KINDS.items() for text in texts])
def test_kind(kind, text):
    assert read_text(text, BODY).kind == kind


WORDINGS = re.split(r"(?m)^@@ (\S+)\n", Path(__file__).with_name("wordings.txt").read_text("utf-8"))[1:]


@pytest.mark.parametrize(("kind", "text"), list(zip(WORDINGS[::2], WORDINGS[1::2], strict=True)))
def test_kind_of_everyday_wording(kind, text):
    assert read_text(text, BODY).kind == kind


def test_unedited_template_text_is_no_evidence():
    template = "## Results\nAll tests pass.\n```\n12 passed in 3.1s\n```\n- [ ] Tests pass\n"
    assert read_text(template, BODY).kind == "results"
    assert read_text(template.replace("\n", " \r\n"), BODY, template).kind == "none"
    assert read_text(template.replace("[ ]", "[x]"), BODY, template).kind == "claim"
    assert read_text(template.replace("12", "7"), BODY, template).runs[0].passed == 7


def test_runs_are_never_summed_and_earlier_ones_are_marked():
    reading = read_text("With this PR:\n```\n5 passed in 1s\n```\nOn main:\n```\n5 failed in 1s\n```", BODY)
    assert [(run.passed, run.failed, run.before) for run in reading.runs] == [(5, 0, False), (0, 5, True)]


def test_an_empty_cell_of_a_fixed_width_table_shifts_nothing():
    table = "FILE      PASSED   FAILED  SKIPPED\na_test.py     88                 4\n"
    (run,) = read_text(table, BODY).runs
    assert (run.passed, run.failed, run.skipped) == (88, 0, 4)


def test_links_are_kept_without_the_punctuation_round_them():
    reading = read_text("See (https://ci.example.org/job/a/4/), https://ci.example.org/job/a/5.", BODY)
    assert reading.links == ("https://ci.example.org/job/a/4/", "https://ci.example.org/job/a/5")
