import ast
from textwrap import dedent

import pytest

from bot.config.model import Config
from bot.engine.compare import compare
from bot.scan.registration.scanner import SCANNER
from bot.snapshot import FetchedBlobs, Snapshot, Tree
from tests.support import apply_suggestion, audit_files, found, review_diff, rule_of, scan_with

COLLECTOR_PATH = "python/sglang/test/ci/ci_register.py"
COLLECTOR = """
_PARAM_ORDER = ("est_time", "suite", "nightly", "disabled")
_KWARG_ONLY = ("stage", "runner_config")
REGISTER_MAPPING = {"register_cuda_ci": HWBackend.CUDA, "register_amd_ci": HWBackend.AMD}

def collect_tests(files, sanity_check):
    raise ValueError("no __main__ block")
"""
RUNNER = """
import glob, os
from sglang.test.ci.ci_register import HWBackend, collect_tests

PER_COMMIT_SUITES = {HWBackend.CUDA: ["unit", "base-test-1-gpu"], HWBackend.AMD: ["unit-amd"]}
NIGHTLY_SUITES = {HWBackend.CUDA: ["nightly"]}
_SUITE_CHECKED_BACKENDS = {HWBackend.CUDA}

def main():
    here = os.path.dirname(os.path.abspath(__file__))
    found = glob.glob(os.path.join(here, "registered", "**", "*.py"), recursive=True)
    files = [f for f in found if os.path.basename(f) != "conftest.py" and not f.endswith("/cpu/utils.py")]
    files += glob.glob(os.path.join(os.path.dirname(here), "kernels", "bench_*.py"))
    collect_tests(files, sanity_check=True)
"""
PROJECT = {COLLECTOR_PATH: COLLECTOR, "test/run_suite.py": RUNNER}
STRICT_PROJECT = {
    "tests/ci/ci_register.py": dedent("""
        def register_cpu_ci(est_time, suite, *, labels=None, disabled=None): ...
        def register_cuda_ci(est_time, suite, *, labels, disabled=None): ...
        _ROOTS = ("tests/fast", "tests/e2e")

        def discover():
            for root in _ROOTS:
                files.extend(glob.glob(f"{root}/**/test_*.py", recursive=True))

        def check():
            raise ValueError(f"{name} must be a literal")
            raise ValueError("file mentions register_cpu_ci")
            raise ValueError("give at least one label")
            raise ValueError("a GPU call is forbidden in this folder")
    """),
    "tests/ci/run_suite.py": dedent("""
        from tests.ci.ci_register import HWBackend
        CI_SUITES = {HWBackend.CPU: ["cpu"], HWBackend.CUDA: ["gpu"]}
        def pick():
            raise ValueError(f"Unknown suite {suite}")
    """),
    "tests/ci/labels.py": 'KNOWN_LABELS: dict = {"lora": "", "long": ""}',
}
PATH = "test/registered/test_a.py"
MAIN = '\nif __name__ == "__main__":\n    unittest.main()\n'
INVALID = "invalid-registration"


def scan(files, project=PROJECT):
    tree = Tree.of(project | files)
    return scan_with(SCANNER, tree, sorted(files))


def flaws(files, project=PROJECT):
    return [(rule_of(flaw), flaw.line) for flaw in scan(files, project).flaws]


def pull_request(base, head, tip=None):
    blobs = FetchedBlobs()
    return compare(Snapshot(*(Tree.of(PROJECT | side, blobs) for side in (base, head, tip or base))))


@pytest.mark.parametrize(
    ("arguments", "rule"),
    [
        ('5, "unit"', None),
        ('0, "nightly", True, None', None),
        ('est_time=1.5, stage="base", runner_config="1-gpu"', None),
        ('5, suite=NAME, stage="base", runner_config="1-gpu"', None),
        ('suite="unit"', INVALID),
        ('60 * 5, "unit"', INVALID),
        ('-1, "unit"', INVALID),
        ('"5", "unit"', INVALID),
        ("*ARGS", INVALID),
        ('5, "unit", **more', INVALID),
        ('5, "unit", False, None, 1', INVALID),
        ('5, "unit", est_time=5', INVALID),
        ('5, "unit", disable="why"', INVALID),
        ("5", INVALID),
        ("5, NAME", INVALID),
        ('5, stage="base"', INVALID),
        ('5, None, stage="base", runner_config="1-gpu"', INVALID),
        ('5, "unit", nightly=1', INVALID),
        ('5, "unit", nightly=FLAG', INVALID),
        ('5, "unit", disabled=True', INVALID),
        ('5, "unit", disabled=False', INVALID),
        ('5, "unit", disabled=WHY', "ineffective-skip"),
        ('5, "unit", disabled=f"why"', "ineffective-skip"),
        ('5, "unit", disabled="a" + "b"', "ineffective-skip"),
        ('5, "unit", disabled=("why",)', "ineffective-skip"),
        ('5, "unit-amd"', "unknown-suite"),
        ('5, stage="base", runner_config="2-gpu", disabled="why"', "unknown-suite"),
    ],
)
def test_arguments(arguments, rule):
    assert flaws({PATH: f"register_cuda_ci({arguments}){MAIN}"}) == ([(rule, 1)] if rule else [])


@pytest.mark.parametrize(
    ("call", "fixed"),
    [
        ('(5, "unti")', '(5, "unit")'),
        ('(5, stage="base", runner_config="1gpu")', '(5, stage="base", runner_config="1-gpu")'),
        ('(5, "unit", disable="x")', '(5, "unit", disabled="x")'),
        ('(5, "unit", disabled=False)', '(5, "unit")'),
    ],
)
def test_suggestions_mend_the_call(call, fixed):
    text = f"register_cuda_ci{call}{MAIN}"
    (flaw,) = scan({PATH: text}).flaws
    assert apply_suggestion(text, flaw.suggestion) == f"register_cuda_ci{fixed}{MAIN}"


@pytest.mark.parametrize(
    "call",
    [
        'if GPU: register_amd_ci(5, "x")',
        'kept = register_amd_ci(5, "x")',
        'register_amd_ci(5, "x"),',
        'ci.register_amd_ci(5, "x")',
        'register_tpu_ci(5, "x")',
        'from ci import register_amd_ci as amd; amd(5, "x")',
    ],
)
def test_overlooked_calls(call):
    assert flaws({PATH: f'register_cuda_ci(5, "unit")\n{call}{MAIN}'}) == [(INVALID, 2)]
    assert flaws({PATH: f"\n{call}{MAIN}"}) == [("missing-registration", 1)]


def test_mentions_are_no_calls():
    text = f'register_cuda_ci(5, "unit")\n# register_amd_ci(x)\n"register_amd_ci(x)"{MAIN}'
    assert flaws({PATH: text}) == []


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        (")\n", [(INVALID, 1)]),
        (')\nif "__main__" == __name__:\n    main()\n', [(INVALID, 1)]),
        (')\nif __name__ == "__main__":\n    pass\n', [(INVALID, 1)]),
        (")\nif (__name__ == '__main__'):\n    sys.exit(main())\n", []),
        (', disabled="helper")\n', []),
    ],
)
def test_main_block(rest, expected):
    files = {PATH: f'register_cuda_ci(5, "unit"{rest}'}
    assert flaws(files) == expected
    assert flaws(files, PROJECT | {COLLECTOR_PATH: COLLECTOR.replace("__main__", "other")}) == []


@pytest.mark.parametrize(
    ("path", "is_needed"),
    [
        ("test/registered/deep/helper.py", True),
        ("kernels/bench_a.py", True),
        ("kernels/deep/bench_a.py", False),
        ("test/registered/conftest.py", False),
        ("test/registered/cpu/utils.py", False),
        ("test/registered/.hidden/a.py", False),
        ("test/manual/test_a.py", False),
    ],
)
def test_folders_come_from_the_runner(path, is_needed):
    assert flaws({path: "x = 1\n"}) == ([("missing-registration", 1)] if is_needed else [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("sanity_check=True", "sanity_check=False"),
        ("sanity_check=True", "sanity_check=args.strict"),
        ('not f.endswith("/cpu/utils.py")', "is_wanted(f)"),
        ('"registered"', "args.folder"),
    ],
)
def test_a_runner_that_we_cannot_follow_demands_nothing(old, new):
    assert flaws({PATH: "x = 1\n"}, PROJECT | {"test/run_suite.py": RUNNER.replace(old, new)}) == []


@pytest.mark.parametrize(
    "runner",
    [
        RUNNER.replace('["nightly"]', "NAMES"),
        RUNNER + "NIGHTLY_SUITES[HWBackend.CUDA].append(name)\n",
        RUNNER.replace("_SUITE_CHECKED_BACKENDS", "OTHER"),
        RUNNER + "def broken(:\n",
    ],
)
def test_suites_that_we_cannot_read_are_not_checked(runner):
    assert flaws({PATH: f'register_cuda_ci(5, "odd"){MAIN}'}, PROJECT | {"test/run_suite.py": runner}) == []


def test_an_unreadable_collector_is_listed_and_judges_nothing():
    found = scan({PATH: 'register_new_ci(5, "unit", group=1)'}, PROJECT | {COLLECTOR_PATH: "def ("})
    assert (found.flaws, [item.path for item in found.not_analysed]) == ((), [COLLECTOR_PATH])


def test_a_registration_outside_the_collected_folders():
    text = f'register_cuda_ci(5, "unit"){MAIN}'
    assert flaws({"python/tests/test_a.py": text}) == [(INVALID, 1)]
    assert flaws({"test/manual/test_a.py": text}) == []


def test_a_syntax_error_stops_the_collector():
    found = scan({PATH: 'register_cuda_ci(5, "unit")\ndef test(:\n'})
    assert [(rule_of(flaw), flaw.line) for flaw in found.flaws] == [(INVALID, 2)]
    assert [item.path for item in found.not_analysed] == [PATH]


def test_an_unrelated_project_is_left_alone():
    files = {"test/run_suite.py": "import sys", PATH: "register_user_ci(name)"}
    assert scan(files, {}) == scan({}, {})


@pytest.mark.parametrize(
    ("path", "text", "rule"),
    [
        ("tests/fast/test_a.py", "x = 1", None),
        ("tests/e2e/test_a.py", "x = 1", "missing-registration"),
        ("tests/fast/test_a.py", "from ci import register_cpu_ci", INVALID),
        ("tests/e2e/helper.py", "x = 1", None),
        ("tests/e2e/test_a.py", 'register_cuda_ci(5, "gpu", labels=["lora"])', None),
        ("tests/fast/test_a.py", 'register_cuda_ci(5, "gpu", labels=["lora"])', INVALID),
        ("tests/e2e/test_a.py", 'register_cuda_ci(5, "gpu")', INVALID),
        ("tests/e2e/test_a.py", 'register_cuda_ci(5, "gpu", labels=[])', INVALID),
        ("tests/e2e/test_a.py", 'register_cuda_ci(5, "gpu", labels=["laura"])', INVALID),
        ("tests/e2e/test_a.py", 'register_cuda_ci(5, "gpu", labels="lora")', INVALID),
        ("tests/e2e/test_a.py", 'register_cpu_ci(5, "cpu", labels=[])', None),
        ("tests/e2e/test_a.py", 'register_cpu_ci(5, "cpu", True)', INVALID),
        ("tests/e2e/test_a.py", 'register_cpu_ci(5, "cpu", disabled=WHY)', INVALID),
        ("tests/e2e/test_a.py", 'register_cpu_ci(5, "later")', "unknown-suite"),
        ("tests/e2e/test_a.py", 'register_cpu_ci(5, "later", disabled="no runner yet")', None),
    ],
)
def test_a_collector_with_another_contract(path, text, rule):
    assert flaws({path: text}, STRICT_PROJECT) == ([(rule, 1)] if rule else [])


def test_a_repository_names_its_own_layout():
    layout = {"collector": "ci/marks.py", "runner": "ci/go.py", "folders": ["checks/*.py"]}
    files = {"ci/marks.py": COLLECTOR, "ci/go.py": "import marks", "checks/a.py": "x = 1"}
    result = audit_files(files, config=Config(vocabulary={"registration_layouts": {"ours": layout}}))
    assert [(f.rule, f.path) for f in result.findings] == [("missing-registration", "checks/a.py")]


@pytest.mark.parametrize(
    ("call", "left"),
    [
        ('(5, "unit", disabled="x")  # why', '(5, "unit")  # why'),
        ('(5, "unit", False, "x")', '(5, "unit", False)'),
        ('(5, disabled="x", suite="unit")', '(5, suite="unit")'),
        ('(\n  5, "unit",\n  disabled=(\n    "é"\n    "b"\n  ),\n)', '(\n  5, "unit",\n)'),
        ('(\n  5, "unit", disabled="x",\n)', '(\n  5, "unit",\n)'),
        ('(5,\n  disabled="x", suite="unit")', '(5,\n  suite="unit")'),
        ('(5, "unit",  # slow\n  disabled="x")', '(5, "unit",  # slow\n  )'),
        ('(disabled="x",\n  est_time=5, suite="unit")', '(\n  est_time=5, suite="unit")'),
    ],
)
def test_removal_drops_only_that_argument(call, left):
    text = f"register_cuda_ci{call}{MAIN}"
    (site,) = scan({PATH: text}).sites
    assert apply_suggestion(text, site.removal) == f"register_cuda_ci{left}{MAIN}"
    assert ast.parse(f"f{left}")


def test_no_removal_that_would_break_the_collector():
    assert scan({PATH: 'register_cuda_ci(5, "unit", disabled="x")'}).sites[0].removal is None


def test_an_empty_reason_disables():
    (site,) = scan({PATH: 'register_cuda_ci(5, "unit", disabled="")'}).sites
    assert site.lacks_reason


@pytest.mark.parametrize(
    ("other", "after", "note"),
    [
        ('register_amd_ci(5, "x")', {"cuda": "skipped", "rocm": "runs"}, "Off on CUDA, still runs on ROCm."),
        ('register_cuda_ci(5, "other")', {"cuda": "depends"}, "still runs on CUDA in another suite"),
    ],
)
def test_disabling_one_call(other, after, note):
    call = 'register_cuda_ci(est_time=64, suite="unit"'
    review = review_diff({PATH: f'-{call})\n+{call}, disabled="#1")\n {other}'})
    assert {row.platform: row.after for row in review.comparison.coverage.rows} == after
    (message,) = [finding.message for finding in review.findings if finding.rule == "disabled-but-timed"]
    assert note in message
    assert "`unit` loses about 64 s" in message


def test_a_disabled_call_with_an_enabled_twin():
    text = f'register_cuda_ci(5, "unit", disabled="x")\nregister_cuda_ci(9, "unit"){MAIN}'
    assert flaws({PATH: text}) == [("ineffective-skip", 1)]


@pytest.mark.parametrize(
    ("reason", "level"),
    [
        ("unknown est_time", "warning"),
        ("No estimated time", "warning"),
        ("TODO: time estimate not measured yet", "warning"),
        ("runtime hasn't been measured", "warning"),
        ("needs a real est_time", "warning"),
        ("no timing data yet", "warning"),
        ("time estimate required", "warning"),
        ("duration unknown, needs profiling", "warning"),
        ("TODO: measure the runtime", "warning"),
        ("runtime required", "note"),
        ("needs profiling", "note"),
        ("times out", "note"),
        ("no time", "note"),
        ("missing runtime", "note"),
        ("placeholder", "note"),
        ("est_time is too long", "note"),
        ("no runners yet; the estimate is uncalibrated", "note"),
        ("no estimate, see #12", "note"),
    ],
)
def test_only_a_missing_estimate_is_a_warning(reason, level):
    result = audit_files({PATH: f'register_cuda_ci(est_time=9, suite="unit", disabled="{reason}")'})
    (finding,) = [finding for finding in result.findings if finding.rule == "disabled-but-timed"]
    assert finding.level == level
    assert bool(finding.suggestion and finding.suggestion.is_safe) == (level == "warning")


@pytest.mark.parametrize(("before", "expected"), [(0, [("disabled-but-timed", "warning", 2)]), (7, [])])
def test_filling_in_the_estimate_exposes_the_flag_that_is_left(before, expected):
    call = 'register_cuda_ci({}, "unit", disabled="unknown est_time")'
    diff = f" from sglang.test.ci.ci_register import *\n-{call.format(before)}\n+{call.format(9)}"
    review = review_diff({PATH: diff})
    assert (review.comparison.changes, found(review)) == ((), expected)


def test_a_disabled_twin_is_reported_once():
    text = 'register_cuda_ci(9, "unit")\nregister_cuda_ci(9, "unit", disabled="hangs, see #12")' + MAIN
    assert found(audit_files({**PROJECT, PATH: text})) == [("ineffective-skip", "warning", 2)]


def test_moves_and_bulk_updates_change_nothing():
    text = 'register_cuda_ci({}, "{}", disabled="flaky")\nregister_amd_ci(x, "a")\nclass ATest: ...' + MAIN
    moved = {"test/registered/core/test_b.py": text.format(70, "nightly")}
    result = pull_request({PATH: text.format(5, "unit")}, moved)
    assert (result.changes, result.flaws) == ((), ())


def test_a_mistake_is_new_in_a_second_file_or_a_scanned_folder():
    second = "test/registered/test_b.py"
    assert [f.path for f in pull_request({PATH: "a"}, {PATH: "b", second: "a"}).flaws] == [second]
    assert [f.path for f in pull_request({"test/manual/test_a.py": "a"}, {PATH: "a"}).flaws] == [PATH]


def test_suites_are_read_as_they_will_be_after_the_merge():
    tip = {"test/run_suite.py": RUNNER.replace('"unit"', '"units"')}
    result = pull_request({}, {PATH: f'register_cuda_ci(5, "unit"){MAIN}'}, tip)
    assert [rule_of(flaw) for flaw in result.flaws] == ["unknown-suite"]


@pytest.mark.parametrize(
    ("old", "new", "rule", "path"),
    [
        ('"base-test-1-gpu"', '"next-test-1-gpu"', "unknown-suite", PATH),
        ('"kernels"', '"ops"', "missing-registration", "ops/bench_a.py"),
    ],
)
def test_a_stricter_runner_is_checked_against_untouched_files(old, new, rule, path):
    files = {PATH: f'register_cuda_ci(5, stage="base", runner_config="1-gpu"){MAIN}', "ops/bench_a.py": "x"}
    head = files | {"test/run_suite.py": RUNNER.replace(old, new)}
    assert [(rule_of(flaw), flaw.path) for flaw in pull_request(files, head).flaws] == [(rule, path)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_any_encoding_and_line_end(encoding):
    files = PROJECT | {PATH: f'# café\nregister_cuda_ci(5, "unti", disabled="é"){MAIN}'}
    saved = {path: text.replace("\n", "\r\n").encode(encoding) for path, text in files.items()}
    assert scan(saved, {}) == scan(files, {})
    assert flaws(saved, {}) == [("unknown-suite", 2)]
