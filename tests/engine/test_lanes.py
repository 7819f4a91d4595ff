"""A review is the difference between two tables: where tests run, whether or not a skip changed."""

import re
from textwrap import dedent

import pytest

from bot.engine.compare import compare
from bot.engine.review import judge
from bot.evidence.model import Evidence, Origin, Source
from bot.evidence.read import read_text
from bot.report.json_report import review_json
from bot.report.review.headline import headline
from bot.report.review.summary import needs_summary, summary_comment
from bot.snapshot import FetchedBlobs, Snapshot, Tree
from tests.support import TODAY, audit_files, found

RUNNER = """
import glob
from sglang.test.ci.ci_register import HWBackend, collect_tests

PER_COMMIT_SUITES = {HWBackend.CUDA: ["quick", "wide"], HWBackend.AMD: ["quick-amd"]}
NIGHTLY_SUITES = {HWBackend.CUDA: ["dark"]}
OTHER_SUITES = {HWBackend.CUDA: ["stress", "weekly-big"]}
collect_tests(glob.glob("registered/**/*.py", recursive=True) + glob.glob("kernels/*.py"))
"""
PROJECT = {"test/run_suite.py": RUNNER}
HERE, BY_HAND, ELSEWHERE = (
    f"{folder}/test_a.py" for folder in ("test/registered", "test/manual", "lib/tests")
)
CUDA, AMD = 'register_cuda_ci(9, "quick")', 'register_amd_ci(9, "quick-amd")'
NIGHTLY = 'register_cuda_ci(9, "dark")'
DISABLED = 'register_cuda_ci(9, "quick", disabled="hangs, see #1")'
SKIP = '@unittest.skip("hangs, see #1")'
NO_RESULTS = Evidence((read_text("", Source("the description", Origin.DESCRIPTION)),))


def file(*calls, mark="", tests=("one", "two"), cls="TestA"):
    methods = "".join(f"    def test_{name}(self):\n        assert {name}()\n" for name in tests)
    imports = "import os, unittest\nfrom sglang.test.test_utils import is_in_ci, is_in_amd_ci\n"
    imports += "from sglang.srt.utils import is_hip\n"
    main = 'if __name__ == "__main__":\n    unittest.main()\n'
    return "\n".join([imports, *calls, mark, f"class {cls}(unittest.TestCase):\n{methods}", main])


def review(before, after, project=PROJECT):
    """A text stands for the one registered file."""
    blobs = FetchedBlobs()
    base, head = (Tree.of(project | ({HERE: s} if isinstance(s, str) else s), blobs) for s in (before, after))
    return judge(compare(Snapshot(base, head, base)), today=TODAY, evidence=NO_RESULTS)


def rows(result):
    return {tuple(row.values()) for row in review_json(result)["coverage"]}


def asks_for_results(result):
    return ("missing-test-results", "warning", None) in found(result)


@pytest.mark.parametrize(
    ("before", "after", "sentence", "needs_results"),
    [
        ([CUDA, AMD], [CUDA], "no longer runs on ROCm", False),
        ([CUDA, AMD], [CUDA, f"# {AMD}"], "no longer runs on ROCm", False),
        ([CUDA, NIGHTLY], [CUDA], "no longer runs on CUDA (nightly)", False),
        ([CUDA, NIGHTLY], [NIGHTLY], "no longer runs on CUDA (pull requests)", False),
        ([CUDA, NIGHTLY], [DISABLED, NIGHTLY], "no longer runs on CUDA (pull requests)", False),
        ([CUDA], [NIGHTLY], "moves to CUDA (nightly)", False),
        ([CUDA], ['register_cuda_ci(9, "quick", nightly=True)'], "moves to CUDA (nightly)", False),
        ([CUDA], ['register_cuda_ci(9, "weekly-big")'], "moves to CUDA (weekly)", False),
        ([CUDA], ['register_cuda_ci(9, "stress")'], "moves to CUDA (other)", False),
        ([NIGHTLY], [CUDA], "moves to CUDA (pull requests)", False),
        ([CUDA], [CUDA, NIGHTLY], "now runs on CUDA (nightly)", False),
        ([CUDA], [CUDA, AMD], "now runs on ROCm", True),
        ([CUDA, f"# {AMD}"], [CUDA, AMD], "now runs on ROCm", True),
        ([DISABLED], [CUDA], "now runs on CUDA", True),
        ([CUDA], [], "leaves CI", False),
    ],
)
def test_a_change_to_registrations_says_what_it_does(before, after, sentence, needs_results):
    result = review(file(*before), file(*after))
    assert headline(result) == f"1 file (2 tests) {sentence}."
    assert needs_summary(result)
    assert asks_for_results(result) == needs_results


def test_a_maintainer_is_asked_about_tests_that_stop_with_no_new_skip():
    def item(after):
        return re.findall(
            r"item (\w+) -->The tests that stop", summary_comment(review(file(CUDA, AMD), after))
        )

    assert item(file(CUDA)) == item(file(CUDA) + "# another push") != item(file(AMD))
    assert item(file(DISABLED, AMD)) == []


def test_a_row_names_its_lane():
    assert rows(review(file(CUDA, AMD), file(NIGHTLY, AMD))) == {
        (HERE, "cuda", "pull-request", "runs", "skipped"),
        (HERE, "cuda", "nightly", "skipped", "runs"),
        (HERE, "rocm", "pull-request", "runs", "runs"),
    }


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (file(CUDA), file('register_cuda_ci(70, "wide")')),
        (file(CUDA, AMD), file(AMD, CUDA)),
        (file(CUDA), file(f"# {CUDA}", 'register_cuda_ci(9, "wide")')),
        (file(CUDA), file(CUDA, f'"""\n# {AMD}\n"""')),
        (file(CUDA), file(CUDA, "# register_amd_ci(...) would need a new runner")),
        (file(CUDA), file(CUDA, tests=("one", "two", "three"))),
        (file(CUDA), file(CUDA, cls="TestB")),
        (file(CUDA), {"test/registered/new/test_b.py": file(CUDA)}),
        (file(CUDA), {"test/registered/test_b.py": file(CUDA, cls="TestB") + "# moved"}),
        ({}, file(CUDA)),
        ({BY_HAND: file()}, {ELSEWHERE: file()}),
    ],
)
def test_what_leaves_every_lane_as_it_was_gets_no_comment(before, after):
    result = review(before, after)
    assert (headline(result), rows(result), needs_summary(result)) == ("No skips changed.", set(), False)


@pytest.mark.parametrize("text", [file(CUDA), file(), file() + "# by hand"])
def test_a_file_that_moves_out_of_the_collected_folders_leaves_ci(text):
    result = review(file(CUDA), {BY_HAND: text})
    assert headline(result) == "1 file (2 tests) leaves CI."
    assert rows(result) == {(BY_HAND, "cuda", "pull-request", "runs", "skipped")}


def test_a_folder_that_another_job_may_run_is_not_called_out_of_ci():
    assert (
        headline(review(file(CUDA), {ELSEWHERE: file()})) == "1 file (2 tests) leaves the registered suites."
    )
    back = review({ELSEWHERE: file()}, file(CUDA))
    assert headline(back) == "1 file (2 tests) joins the registered suites on CUDA."
    assert not asks_for_results(back)
    assert asks_for_results(review({BY_HAND: file()}, file(CUDA)))


def test_a_script_with_no_test_that_we_can_name_is_followed_too():
    script = f'{CUDA}\ndef main(): ...\nif __name__ == "__main__":\n    main()\n'
    result = review({"test/kernels/bench_a.py": script}, {"test/manual/bench_a.py": script + "# by hand"})
    assert (headline(result), result.comparison.coverage.deleted) == ("1 file leaves CI.", ())


def test_single_tests_that_move_to_a_file_outside_ci():
    after = {HERE: file(CUDA, tests=["one"]), "test/manual/test_old.py": file(tests=["two"])}
    assert headline(review(file(CUDA), after)) == "1 test leaves CI."


def test_a_runner_that_drops_a_folder_takes_its_untouched_files_out():
    kernels = {"test/kernels/test_k.py": file(CUDA), HERE: file(CUDA, cls="TestB")}
    narrower = {"test/run_suite.py": RUNNER.replace(' + glob.glob("kernels/*.py")', "")}
    result = review(kernels, kernels | narrower)
    assert rows(result) == {("test/kernels/test_k.py", "cuda", "pull-request", "runs", "skipped")}


def test_a_skip_that_goes_with_its_file_out_of_ci_enables_nothing():
    result = review(file(DISABLED, AMD, mark=SKIP), {BY_HAND: file()})
    assert [(c.change, c.tests_deleted, c.is_moot) for c in result.comparison.changes] == [
        ("removed", False, True)
    ] * 2
    assert (result.comparison.coverage.enabled, found(result)) == ((), [])
    assert "`disabled`" not in summary_comment(result)


def test_a_commented_out_registration_is_a_site_with_its_remark_as_the_reason():
    lines = "# register_amd_ci(\n#     9, 'quick-amd'\n# )  # hangs on the new driver"
    result = review(file(CUDA, AMD), file(CUDA, lines))
    (change,) = result.comparison.changes
    assert (change.site.line, change.site.end_line, change.site.reason) == (6, 8, "hangs on the new driver")
    assert ("silent-skip", "note", 6) in found(result)


def test_a_skip_in_a_registered_file_acts_only_on_its_lanes():
    result = review(file(CUDA, tests=["one"]), file(CUDA, mark=SKIP, tests=["one"]))
    assert rows(result) == {(f"{HERE}::TestA::test_one", "cuda", "pull-request", "runs", "skipped")}
    on_rocm = '@unittest.skipIf(is_hip(), "no kernel")'
    assert headline(review(file(CUDA), file(CUDA, mark=on_rocm))) == "No test starts or stops running."
    assert (
        headline(review(file(CUDA, AMD), file(CUDA, AMD, mark=on_rocm))) == "2 tests no longer run on ROCm."
    )


def test_a_backend_that_the_vocabulary_lacks_may_be_any_kind_of_device():
    call, mark = 'register_hcu_ci(9, "x")', '@unittest.skipIf(is_hip(), "no kernel")'
    assert {row[1:] for row in rows(review(file(call), file(call, mark=mark)))} == {
        ("hcu", "pull-request", "runs", "depends")
    }


def test_removing_a_skip_from_a_disabled_file_enables_nothing():
    result = review(file(DISABLED, mark=SKIP), file(DISABLED))
    assert {row[3:] for row in rows(result)} == {("skipped", "skipped")}
    assert not asks_for_results(result)


@pytest.mark.parametrize(("calls", "fires"), [([AMD], False), ([CUDA, AMD], True), ([DISABLED, AMD], False)])
def test_a_skip_is_too_broad_only_for_the_lanes_that_it_has(calls, fires):
    mark = '@unittest.skip("hangs on ROCm, see #1")'
    result = review(file(*calls), file(*calls, mark=mark))
    assert any(finding.rule == "overbroad-skip" for finding in result.findings) == fires


@pytest.mark.parametrize(
    ("imports", "guard", "platforms"),
    [
        ("import sys", "True", {"linux", "macos", "windows"}),
        ("import torch", "True", {"cpu", "cuda", "rocm"}),
        ("import torch", "torch.version.hip", {"cpu", "cuda", "rocm"}),
        ("import jax", "True", {"cpu", "cuda", "rocm", "tpu"}),
        ("import sys, torch", "sys.platform == 'win32'", {"linux", "macos", "windows"}),
    ],
)
def test_an_unregistered_test_is_listed_on_the_platforms_that_its_project_gives_a_sign_of(
    imports, guard, platforms
):
    test = f"import pytest\n{imports}\n%s\ndef test_a(): assert 1\n"
    after = test % f"@pytest.mark.skipif({guard}, reason='see #1')"
    result = review({ELSEWHERE: test % ""}, {ELSEWHERE: after}, {})
    assert {(row[1], row[2]) for row in rows(result)} == {(platform, None) for platform in platforms}


@pytest.mark.parametrize(
    ("guard", "sentence"),
    [
        ("is_in_ci()", "2 tests no longer run in CI."),
        ("is_in_amd_ci()", "2 tests no longer run on ROCm in CI."),
        ("not is_in_ci()", "2 tests no longer run outside CI."),
        ("os.environ.get('CI')", "2 tests no longer run in CI."),
        ("'GITHUB_ACTIONS' in os.environ", "2 tests no longer run in CI."),
        ("os.getenv('CI') is not None", "2 tests no longer run in CI."),
        ("os.getenv('CI', 'false').lower() in ('1', 'true')", "2 tests no longer run in CI."),
        ("os.getenv('CI') != 'true'", "2 tests no longer run outside CI."),
        ("os.getenv('CI', 'true') == 'true'", "2 tests are skipped in more cases on CUDA and ROCm."),
        ("os.getenv('CI') == 'azure'", "2 tests are skipped in more cases on CUDA and ROCm."),
        ("os.getenv('CIRCLE')", "2 tests are skipped in more cases on CUDA and ROCm."),
    ],
)
def test_a_guard_on_ci(guard, sentence):
    after = file(CUDA, AMD, mark=f'@unittest.skipIf({guard}, "hangs, see #1")')
    assert headline(review(file(CUDA, AMD), after)) == sentence


@pytest.mark.parametrize(
    ("reason", "is_debt"),
    [("flaky", True), ("off in CI", True), ("needs 8 GPUs", False), ("to save CI time", False)],
)
def test_a_skip_in_ci_is_debt_unless_its_reason_makes_it_a_gate(reason, is_debt):
    text = f"""
        import os, pytest
        IN_CI = os.environ.get("CI") == "true"
        @pytest.mark.skipif(IN_CI, reason="{reason}")
        def test_a(): assert 1
    """
    result = audit_files({ELSEWHERE: dedent(text)})
    assert [site.condition for site in result.survey.found.sites] == ["IN_CI"]
    assert found(result) == [("untracked-skip", "note", 3)] * is_debt


@pytest.mark.parametrize("mark", [SKIP, '@unittest.skipIf(is_hip(), "no kernel")'])
def test_a_lane_on_which_every_test_is_skipped_is_no_gain_and_no_loss(mark):
    narrow, wide = file(CUDA, mark=mark), file(CUDA, AMD, mark=mark)
    assert not needs_summary(review(narrow, wide))
    assert headline(review(wide, narrow)) == (
        "1 file (2 tests) was already skipped on ROCm, and is no longer registered there."
    )


def test_splitting_a_disabled_file_loses_nothing():
    halves = {HERE: file(DISABLED, tests=["one"]), "test/registered/test_b.py": file(DISABLED, tests=["two"])}
    assert not needs_summary(review(file(DISABLED), halves))
