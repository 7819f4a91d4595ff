"""The summary comment and the check run, from real pull requests."""

from dataclasses import replace

import pytest

from bot.config.model import Config
from bot.evidence.model import Evidence, Origin, Reading, Source, SourceState
from bot.evidence.read import read_text
from bot.model import Waiver
from bot.report.review.check import check_output
from bot.report.review.state import NO_STATE, edited_boxes, is_summary, read_state
from bot.report.review.summary import needs_summary, summary_comment
from tests.support import review_diff

PATH = "tests/test_a.py"
ON_WINDOWS = '@pytest.mark.skipif(sys.platform == "win32", reason="no fork, see #1")'
ENABLES = [
    f"-{ON_WINDOWS}",
    " class TestA:",
    "     def test_a(self): assert 1",
    "     def test_b(self): assert 2",
]
ADDS = [f"+{ON_WINDOWS}", " def test_a(): assert 1"]
NO_REASON = ["+@pytest.mark.skip", " def test_a(): assert 1"]
BOTH_PASS = f"{PATH}::TestA::test_a PASSED\n{PATH}::TestA::test_b PASSED\n2 passed in 0.1s"


def review(lines, body=None, files=None, **context):
    if body is not None:
        context["evidence"] = Evidence((read_text(body, Source("the description", Origin.DESCRIPTION)),))
    return review_diff({PATH: "\n".join((" import sys, pytest", *lines)), **(files or {})}, **context)


def box(body, words):
    (line,) = [line for line in body.split("\n") if line.startswith("- [") and words in line]
    return line


def tick(body, words, by="ada"):
    edited = body.replace(box(body, words), box(body, words).replace("[ ]", "[x]")).replace("\n", "\r\n")
    return read_state(body).with_edits(edited_boxes(body, edited), by)


def test_it_leads_with_the_sentence_and_groups_equal_rows():
    body = summary_comment(review(ENABLES, BOTH_PASS))
    assert body.split("\n\n")[1] == "**2 tests now run on Windows.**"
    assert f"- Removed `pytest.mark.skipif` at `{PATH}:2` (2 tests)" in body
    assert "| Tests | Linux and macOS | Windows |" in body
    assert "| `TestA::test_a`<br>`TestA::test_b` | runs | skipped → **runs** |" in body
    assert "| passed | the description | `TestA::test_a` and `TestA::test_b` |" in body
    assert box(body, "Test results are shown").startswith("- [x]")


@pytest.mark.parametrize(
    ("body", "remark", "also"),
    [
        (None, "none were given", ""),
        ("", "1 finding", f"  ```sh\n  pytest -v {PATH}"),
        (
            "Results: https://ci.example/job/7",
            "linked, not verified",
            "`https://ci.example/job/7`: linked, not",
        ),
        (
            f"{PATH}::TestA::test_a PASSED\n1 passed in 0.1s",
            "no pass seen for 1 test",
            f"{PATH}::TestA::test_b\n  ```",
        ),
        (BOTH_PASS.replace("b PASSED\n2", "b FAILED\n1 failed, 1"), "1 finding", "| **failed** |"),
    ],
)
def test_results_are_ticked_only_on_proof(body, remark, also):
    comment = summary_comment(review(ENABLES, body))
    assert box(comment, "Test results") == f"- [ ] *Automatic:* Test results are shown ({remark})"
    assert also in comment


def test_pending_ci_is_not_called_missing():
    pending = Reading(Source("gpu", Origin.CI, "https://github.example/job/1", state=SourceState.PENDING))
    body = summary_comment(review(ENABLES, evidence=Evidence((pending,)), is_draft=True))
    assert "| pending | [`gpu`](https://github.example/job/1) |" in body
    assert "waiting for CI" in box(body, "Test results")


def test_only_items_that_apply_are_listed_and_unknown_is_never_ticked():
    body = summary_comment(review(ADDS))
    assert box(body, "gives a reason").startswith("- [x]")
    assert body.count("- [") == 2
    unread = summary_comment(review(ADDS, files={"tests/test_b.py": "+def broken(:"}))
    assert box(unread, "gives a reason").endswith("(some files were not analysed)")
    assert "- `tests/test_b.py`: " in unread
    versioned = summary_comment(review(['+@pytest.mark.skip(reason="fails in 1.2")', ADDS[1]]))
    assert box(versioned, "Versions").startswith("- [ ]")


def test_a_finding_is_listed_unless_it_has_an_inline_comment():
    result = review(NO_REASON)
    assert f"**Warning** `missing-reason` at [`{PATH}:2`](https://h/blob/1/{PATH}#L2)" in summary_comment(
        result, source_url="https://h/blob/1"
    )
    body = summary_comment(
        result, posted=[finding.fingerprint for finding in result.findings if finding.is_inline]
    )
    assert "`missing-reason`" not in body
    assert "See the inline comments for 1 warning." in body


def test_an_expected_failure_is_not_shown_as_skipped():
    body = summary_comment(review(['+@pytest.mark.xfail(reason="see #1")', ADDS[1]]))
    assert "runs → **xfail**" in body


def test_the_difference_between_long_reasons_is_in_view():
    old = ON_WINDOWS.replace("no fork, see #1", "very " * 40 + "slow")
    body = summary_comment(review([f"-{old}", f"+{old.replace('slow', 'flaky')}", ADDS[1]]))
    assert "very slow` → `…" in body
    assert "very flaky`\n" in body


def test_a_bump_gets_one_list():
    guard = ' @pytest.mark.skipif(sys.version_info < (3, 10), reason="needs match")'
    project = " [project]\n name = 'a'\n-requires-python = '>=3.9'\n+requires-python = '>=3.11'"
    body = summary_comment(review([guard, ADDS[1]], files={"pyproject.toml": project}))
    assert "**The version bump outdates 1 skip.**" in body
    assert "<details open><summary>Details: 1 untouched skip to look at again</summary>" in body
    assert "checklist" not in body


def test_a_tick_survives_a_rebase_and_clears_when_its_skips_change():
    config = Config(checklist=("Told the release manager",))
    first = summary_comment(review([*ADDS, *ENABLES], config=config))
    ticked = summary_comment(review([*ADDS, *ENABLES], config=config), tick(first, "is needed"))
    ticked = summary_comment(review([*ADDS, *ENABLES], config=config), tick(ticked, "release manager", "bob"))

    rebased = summary_comment(review([" x = 1", *ADDS, *ENABLES], config=config), read_state(ticked))
    assert box(rebased, "is needed").endswith("(ticked by `ada`)")
    assert box(rebased, "release manager").endswith("(ticked by `bob`)")

    fewer = summary_comment(review(ADDS, config=config), read_state(ticked))
    assert box(fewer, "is needed").startswith("- [x]")
    assert box(fewer, "release manager").startswith("- [ ]")

    wider = summary_comment(review([ADDS[0].replace("==", "!="), ADDS[1]]), read_state(ticked))
    assert read_state(wider) == NO_STATE


def test_an_edit_is_read_as_ticks_and_unticks_of_the_items_for_a_person():
    result = review(ADDS)
    state = tick(summary_comment(result), "is needed")
    body = summary_comment(result, state)
    edits = edited_boxes(body, body.replace("- [x]", "- [ ]"))
    assert list(edits.values()) == [False]
    assert state.with_edits(edits, "bob") == NO_STATE


def test_waivers_are_shown_and_stored():
    waiver = Waiver("missing-reason", "agreed --> offline", "ada")
    body = summary_comment(review(NO_REASON, waivers=[waiver]))
    assert "- `missing-reason` (1 finding), by `ada`: `agreed --> offline`" in body
    assert box(body, "gives a reason") == "- [x] *Automatic:* Each skip gives a reason (waived)"
    assert read_state(body.replace("\n", "\r\n")).waivers == (waiver,)


def test_a_marker_of_version_1_stays_readable():
    data = "eyJ0aWNrcyI6eyJhYiI6ImFkYSJ9LCJ3YWl2ZXJzIjpbeyJydWxlIjoiciIsIndoeSI6InciLCJieSI6ImIifV19"
    state = read_state(f"A maintainer's note\n<!-- skipwarden:summary v1 {data} -->")
    assert (state.ticks, state.waivers) == ({"ab": "ada"}, (Waiver("r", "w", "b"),))


@pytest.mark.parametrize(
    "data", ["", "v1 eyJ0aWNr", "v1 é", "v1 W10= -->", "v1 eyJ0aWNrcyI6MSwid2FpdmVycyI6WzFdfQ=="]
)
def test_a_damaged_marker_still_marks_the_summary(data):
    body = f"<!-- skipwarden:summary {data}\n\ntext"
    assert (is_summary(body), read_state(body)) == (True, NO_STATE)


def test_a_huge_review_fits_and_keeps_its_checklist():
    reason = "界" * 150
    lines = [
        line
        for n in range(300)
        for line in (f'+@pytest.mark.skip(reason="{reason}{n}")', f" def test_{'é' * 90}{n}(): assert {n}")
    ]
    config = Config(checklist=tuple(f"{n} {'`' * 290} end" for n in range(20)))
    result = review(lines, config=config)
    body, check = summary_comment(result, source_url=f"https://h/{'x' * 200}"), check_output(result)
    assert len(body) <= 65_536
    assert body.count("skipwarden:item") == 21
    assert "more not shown" in body
    assert body.count("<details>") == body.count("</details>") > 0
    assert len(check.summary.encode()) <= 65_535
    assert len(check.annotations) == 50


@pytest.mark.parametrize(
    ("lines", "config", "conclusion", "title", "is_needed"),
    [
        (["+x = 1"], Config(), "success", "No skips changed", False),
        (ADDS, Config(), "success", "1 test no longer runs on Windows", True),
        (NO_REASON, Config(), "neutral", "1 warning. 1 test no longer runs anywhere", True),
        (
            NO_REASON,
            Config(rules={"missing-reason": "error", "untracked-skip": "off"}),
            "failure",
            "1 error. 1 test no longer runs anywhere",
            True,
        ),
        (
            ["+def broken(:"],
            Config(),
            "neutral",
            "1 file not analysed. No skips changed in the files that were analysed",
            False,
        ),
        (
            ["+x = 1"],
            Config(problems=("line 2: bad",)),
            "neutral",
            "1 problem in the configuration. No skips changed",
            False,
        ),
        (
            [f"-{ON_WINDOWS}", "-def test_a(): assert 1"],
            Config(),
            "success",
            "1 test is deleted along with its skip",
            False,
        ),
    ],
)
def test_the_check_and_whether_a_summary_is_needed(lines, config, conclusion, title, is_needed):
    result = review(lines, config=config)
    check = check_output(result)
    assert (check.conclusion, check.title, needs_summary(result)) == (conclusion, title, is_needed)


def test_an_annotation_is_made_of_each_placed_finding():
    result = review(NO_REASON)
    warning = next(finding for finding in result.findings if finding.is_inline)
    (annotation,) = check_output(replace(result, findings=(warning, replace(warning, path=None)))).annotations
    assert (annotation["path"], annotation["start_line"], annotation["annotation_level"]) == (
        PATH,
        2,
        "warning",
    )


def test_long_conditions_are_cut_between_words_at_both_ends():
    many = " and ".join(f"option_{n}" for n in range(12))
    old = ON_WINDOWS.replace('sys.platform == "win32"', f"{many} and slow and {many}")
    body = summary_comment(review([f"-{old}", f"+{old.replace('slow', 'flaky')}", ADDS[1]]))
    assert "if `… option_11 and slow and option_0 …` → if `… option_11 and flaky and option_0 …`" in body


def test_a_link_in_a_checklist_item_stays_whole():
    config = Config(checklist=("See [the guide](https://example.com/gpu)",))
    body = summary_comment(review(ADDS, config=config))
    assert box(body, "See").endswith("See the guide (`https://example.com/gpu`)")


@pytest.mark.parametrize(
    ("before", "after", "conclusion", "is_posted", "words"),
    [
        (
            (),
            ("line 2: bad",),
            "neutral",
            True,
            "breaks the configuration\n\n- `.github/skipwarden.yml`: line 2",
        ),
        (
            ("line 1: bad",),
            ("line 2: bad",),
            "neutral",
            True,
            "defaults apply\n\n- `.github/skipwarden.yml`: line 2",
        ),
        (("line 1: bad",), None, "neutral", False, "defaults apply\n\n- `.github/skipwarden.yml`: line 1"),
        (("line 1: bad",), (), "success", False, "Merging this pull request mends it"),
    ],
)
def test_a_broken_config_is_blamed_on_the_right_change(before, after, conclusion, is_posted, words):
    config = Config(problems=before, edited=None if after is None else Config(problems=after))
    result = review([ADDS[1]], config=config)
    assert (check_output(result).conclusion, needs_summary(result)) == (conclusion, is_posted)
    assert words in check_output(result).summary


def test_a_tick_outlasts_a_push_that_could_not_be_analysed():
    state = tick(summary_comment(review(ADDS)), "is needed")
    broken = summary_comment(review([*ADDS, "+def (:"]), state)
    assert "is needed" not in broken
    assert box(summary_comment(review(ADDS), read_state(broken)), "is needed").startswith("- [x]")


@pytest.mark.parametrize(
    ("needed", "mark", "is_news"), [("unix", "+", False), ("any()", "+", True), ("unix", " ", True)]
)
def test_a_build_gate_that_comes_with_a_new_test_is_left_to_the_check(needed, mark, is_news):
    review = review_diff({"tests/a.rs": f"+#![cfg({needed})]\n{mark}#[test]\n{mark}fn adds() {{ f() }}"})
    assert needs_summary(review) == is_news
    assert check_output(review).title.startswith(
        "1 new test is skipped" if mark == "+" else "1 test no longer"
    )
