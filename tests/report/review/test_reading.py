"""A summary is read in ten seconds: what stands in view, in which order, and how much room it takes."""

import re
from base64 import b64encode
from dataclasses import replace
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from bot.config.model import Config
from bot.evidence.model import UNKNOWN_RUNNER, Evidence, Kind, Origin, Reading, Source, SourceState
from bot.model import CoverageRow, Finding, Lane, NotAnalysed
from bot.report.annotations import workflow_commands
from bot.report.review.check import check_output
from bot.report.review.inline import inline_comment
from bot.report.review.summary import summary_comment
from bot.report.review.text import review_lines
from bot.report.sarif import sarif_log
from examples.demo.picture import as_html
from tests.browser import browser  # noqa: F401
from tests.report.review.test_summary import ADDS, BOTH_PASS, ENABLES, PATH, box, review
from tests.support import node, review_diff

TRACKED = {
    "always": '+@pytest.mark.skip(reason="hangs, see #1")',
    "on one platform": ADDS[0],
    "under a condition": '+@pytest.mark.skipif(device_count() < 8, reason="hangs, see #1")',
}
REGISTERED = "test/registered/test_a.py"
COMMAND = "pytest -v \\\n  'tests/test_a.py::test_```'"


def in_view(body):
    return re.sub(r"(?s)(<details>.*?</summary>).*</details>", r"\1", body)


def lines_of(body):
    return [line for line in body.split("\n") if line]


def terminal(result):
    return "\n".join(line.plain for line in review_lines(result, result.proofs, "this"))


def skip_if(condition):
    return f'@pytest.mark.skipif({condition}, reason="see #1")'


def untracked(count):
    return [
        line
        for n in range(count)
        for line in ('+@pytest.mark.skip(reason="hangs")', f" def test_{n}(): assert {n}")
    ]


def registered(before, after):
    lines = [" import unittest", " from ci_register import register_cpu_ci", *before, *after]
    lines += [" class TestA(unittest.TestCase):", "     def test_a(self): assert 1"]
    return review_diff(
        {REGISTERED: "\n".join([*lines, ' if __name__ == "__main__":', "     unittest.main()"])}
    )


def with_rows(rows):
    result = review(ADDS)
    coverage = replace(result.comparison.coverage, rows=tuple(rows))
    return replace(result, comparison=replace(result.comparison, coverage=coverage))


@pytest.mark.parametrize("skip", TRACKED.values(), ids=TRACKED)
def test_one_tracked_skip_takes_twelve_lines(skip):
    body = summary_comment(review([skip, ADDS[1]]))
    assert len(lines_of(body)) <= 12
    assert len(lines_of(in_view(summary_comment(review([skip, ADDS[1]], ""))))) <= 12


def test_the_order_is_headline_action_table_checklist_fold():
    body = summary_comment(review(ENABLES, ""))
    marks = [
        "**2 tests now run",
        "**Warning**",
        "| Tests |",
        "Maintainers' checklist",
        "<details>",
        "- Removed",
    ]
    assert sorted(marks, key=body.index) == marks


def test_depends_says_on_what_and_what_changed_comes_first():
    older = [f" {skip_if(f'option_{n}')}" for n in range(3)]
    result = review([*older, f"+{skip_if('device_count() < 8')}", ADDS[1]])
    body = summary_comment(result)
    assert "| `test_a` | depends, **runs less**<sup>1</sup> |" in body
    assert "\n<sup>1</sup> needs 8 devices (new); and 3 other conditions\n" in in_view(body)
    assert all(f"`option_{n}`" in body for n in range(3))
    assert re.search(
        r"Linux, macOS, Windows\n +runs less \[1\] .*\n  \[1\] needs 8 devices \(new\)", terminal(result)
    )


def test_a_lifted_condition_is_named_and_one_that_no_longer_matters_is_not():
    few = skip_if("device_count() < 8")
    assert "needs 8 devices (lifted)" in in_view(summary_comment(review([f"-{few}", ADDS[1]])))
    dark = summary_comment(review([f" {few}", TRACKED["always"], ADDS[1]]))
    assert ("| now **skipped** |" in dark, "depends" in dark) == (True, False)


def test_tests_with_many_different_needs_share_a_row():
    lines = [
        line
        for n in range(2, 9)
        for line in (f"+{skip_if(f'device_count() < {n}')}", f" def test_{n}(): assert {n}")
    ]
    body = summary_comment(review(lines))
    assert "| 7 tests in `test_a.py` | runs → **depends**<sup>1</sup> |" in body
    assert "needs 2 devices (new, 1 of 7); needs 3 devices (new, 1 of 7); and 5 other conditions" in body
    assert re.search(rf"- `{PATH}`: `test_8`\n  - On .* needs 8 devices \(new\)\n", body)


@pytest.mark.parametrize("loss", ["skipped", "depends"])
def test_a_cut_table_keeps_the_losses_and_counts_the_rest(loss):
    lanes = [Lane(name) for name in ("linux", "macos", "windows")]
    rows = [
        CoverageRow(node(f"a.py::test_{n}"), lane, "skipped" if n >> at & 1 else "runs", "runs")
        for n in range(1, 8)
        for at, lane in enumerate(lanes)
    ]
    shown = in_view(
        summary_comment(with_rows([*rows, CoverageRow(node("a.py::test_z"), lanes[0], "runs", loss)]))
    )
    assert re.findall(r"(?m)^\| `(\w+)", shown) == ["test_z", "test_1", "test_2", "test_3", "test_4"]
    assert "what changes for another 3 tests" in shown


def test_equal_notes_are_said_once_with_their_places():
    result = review(untracked(3))
    body, text = summary_comment(result), terminal(result)
    assert f"`untracked-skip` at `{PATH}:2`, `{PATH}:4` and `{PATH}:6`: " in body
    assert (body.count("names no issue"), text.count("names no issue"), text.count("also at")) == (1, 1, 2)
    assert "3 notes (untracked-skip)" in in_view(body)
    assert "names no issue" not in in_view(body)


def test_what_fails_the_check_or_was_not_read_is_never_folded():
    unread = [
        Reading(Source(f"job{n}", Origin.CI, state=SourceState.UNKNOWN, why=f"cause {n}")) for n in range(25)
    ]
    result = review(ADDS, config=Config(fail_on="note"), evidence=Evidence(tuple(unread)))
    files = tuple(NotAnalysed(f"file{n}.py", f"cause {n}") for n in range(25))
    notes = tuple(Finding(rule="silent-skip", level="note", message=f"Fault {n}.") for n in range(25))
    result = replace(result, findings=notes, comparison=replace(result.comparison, not_analysed=files))
    for body in (summary_comment(result), check_output(result).summary):
        assert all(
            each in in_view(body) for n in range(25) for each in (f"`job{n}`", f"`file{n}.py`", f"Fault {n}.")
        )


def test_warnings_that_fail_nothing_are_folded_past_the_fifth():
    warnings = tuple(Finding(rule="never-runs", message=f"Fault {n}.") for n in range(8))
    body = summary_comment(replace(review(ADDS), findings=warnings))
    assert (in_view(body).count("Fault"), body.count("Fault")) == (5, 8)
    assert "3 warnings (never-runs)" in in_view(body)


def test_it_says_which_logs_were_read():
    readings = (
        Reading(Source("gpu", Origin.CI), Kind.RESULTS),
        Reading(Source("lint", Origin.CI), Kind.NONE),
        Reading(Source("slow", Origin.CI, state=SourceState.PENDING)),
        Reading(Source("old", Origin.CI, state=SourceState.EXPIRED, why="it has expired")),
        Reading(Source("mocha", Origin.CI), has_unread_output=True),
    )
    result = review(ENABLES, evidence=Evidence(readings))
    body = summary_comment(result)
    assert (
        "- Read: `gpu`\n- Read, with no results of a known runner: `lint`\n- Not finished: `slow`\n" in body
    )
    assert "- `old`: it has expired" in in_view(body)
    assert f"- `mocha`: it holds {UNKNOWN_RUNNER}" in in_view(body)
    assert "2 logs read, 1 log awaited" in in_view(body)
    assert "  Read: gpu\n" in terminal(result)
    assert "Not read in full: old (it has expired)" in terminal(result)


@pytest.mark.parametrize("level", ["note", "warning"])
def test_a_command_can_be_copied_from_every_format(level):
    finding = Finding(rule="never-runs", level=level, message="Unseen.", command=COMMAND, path=PATH, line=1)
    result = replace(review(ADDS), findings=(finding,))
    check = check_output(result)
    for post in (summary_comment(result), check.summary, inline_comment(finding)):
        fences = [token.content for token in MarkdownIt().parse(post) if token.type == "fence"]
        assert fences == [f"{COMMAND}\n"]
    assert check.annotations[0]["message"].endswith(COMMAND)
    assert sarif_log([finding], version="1")["runs"][0]["results"][0]["message"]["text"].endswith(COMMAND)
    assert next(workflow_commands([finding])).endswith("pytest -v \\%0A'tests/test_a.py::test_```'")
    assert all(f"  {line}\n" in terminal(result) for line in COMMAND.split("\n"))


def test_a_long_command_is_folded_under_its_finding():
    command = "\n".join(f"python3 test_{n}.py" for n in range(15))
    finding = Finding(rule="never-runs", message="Unseen.", command=command)
    html = as_html(summary_comment(replace(review(ADDS), findings=(finding,))))
    assert re.search(
        rf"(?s)Unseen.*<details>.*15 lines.*<pre><code[^>]*>{command}\n</code></pre>\s*</details>\s*</li>",
        html,
    )


def test_a_disabled_registration_is_a_whole_file_and_leaves_no_automatic_item_open():
    call = 'register_cpu_ci(est_time=90, suite="cpu"'
    result = registered([f"-{call})"], [f'+{call}, disabled="hangs, see #1")'])
    body = summary_comment(result)
    assert [finding.level for finding in result.findings] == ["note"]
    assert "| all of `test_a.py` | runs → **skipped** |" in body
    assert "1 test" not in body + terminal(result)
    assert "- [ ] *Automatic" not in body


def test_a_registration_that_is_mended_is_ticked():
    broken, mended = (
        registered([], [f'+register_cpu_ci({given}suite="cpu")']) for given in ("", "est_time=9, ")
    )
    assert [box(summary_comment(each), "registrations")[:5] for each in (broken, mended)] == [
        "- [ ]",
        "- [x]",
    ]


def test_a_version_that_is_mended_is_ticked():
    guard = '+@pytest.mark.skipif(Version(numpy.__version__) < Version("2.0"), reason="needs numpy >= {}")'
    files = {"pyproject.toml": " [project]\n name = 'a'\n version = '5.0'"}
    bodies = [
        summary_comment(review([" import numpy", guard.format(v), ADDS[1]], files=files))
        for v in ("2.3", "2.0")
    ]
    assert [box(body, "Versions")[:5] for body in bodies] == ["- [ ]", "- [x]"]


def test_results_that_are_shown_are_ticked_though_none_are_owed():
    assert box(summary_comment(review(ADDS, BOTH_PASS)), "Test results").startswith("- [x]")
    assert "Test results are shown" not in summary_comment(review(ADDS))


def show(browser, body):  # noqa: F811
    style = Path(__file__).with_name("comment.css").read_text()
    page = f"<!doctype html><meta charset=utf-8><style>{style}</style>{as_html(body)}"
    browser.get(f"data:text/html;base64,{b64encode(page.encode()).decode()}")


@pytest.mark.browser
@pytest.mark.parametrize("skip", TRACKED.values(), ids=TRACKED)
def test_one_tracked_skip_shows_as_twelve_lines(browser, skip):  # noqa: F811
    show(browser, summary_comment(review([skip, ADDS[1]], "")))
    text, height = browser.execute_script("return [document.body.innerText, document.body.offsetHeight]")
    assert "checklist" in text
    assert len(lines_of(text)) <= 12
    assert height <= 12 * 30


@pytest.mark.browser
@pytest.mark.parametrize("name", [8, 40, 64, 300])
@pytest.mark.parametrize(
    ("lanes", "title"), [(1, 3), (1, 90), (2, 3), (2, 16), (4, 3), (4, 30), (14, 3), (14, 90)]
)
@pytest.mark.parametrize("tests", [1, 12])
def test_the_verdicts_stay_in_view_at_800_pixels(browser, name, lanes, title, tests):  # noqa: F811
    states = [
        ("runs", "skipped or xfail"),
        ("skipped", "depends"),
        ("absent", "xfail"),
        ("xfail", "runs"),
        ("runs", "skipped"),
    ]
    rows = [
        CoverageRow(node(f"a.py::{'T' * name}::{'t' * name}{n}"), Lane(f"{'m' * title}{at}"), *states[at % 5])
        for n in range(tests)
        for at in range(lanes)
    ]
    show(browser, summary_comment(with_rows(rows)))
    edges = browser.execute_script(
        "return [...document.querySelectorAll('td, th')].map(cell => cell.getBoundingClientRect().right)"
    )
    assert 0 < max(edges) <= 800 - 16
