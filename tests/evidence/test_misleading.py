"""Output whose plain reading is wrong, and output that must not be read at all."""

import subprocess
import sys
from io import BytesIO
from pathlib import Path

import pytest

from bot.engine.compare import compare
from bot.engine.review import judge
from bot.engine.wanted import evidence_for
from bot.evidence.model import Evidence, Origin, Source
from bot.evidence.narrow import narrow
from bot.evidence.proof import prove
from bot.evidence.read import read_stream, read_text
from bot.rules.examples import snapshot_of
from tests.support import TODAY, node, run_cli

SAMPLES = Path(__file__).parent / "samples"
BODY = Source("the description", Origin.DESCRIPTION)
RSPEC = "..F\nFinished in 0.01 seconds\n3 examples, 1 failure, 1 pending"


def sample(name):
    return (SAMPLES / name).read_text()


def job(log, keep=None):
    return read_stream(BytesIO(log.encode()), Source("unit", Origin.CI), keep=keep)


def outcome(log, test):
    """It must be the same pasted, and as the App keeps it of a CI job."""
    tests = [node(test)]
    readings = [narrow(job(log, tests), tests, tests)]
    readings += [] if log.startswith("<") else [read_text(f"```\n{log}\n```", BODY)]
    (found,) = {prove(tests, Evidence((reading,)))[0].outcome for reading in readings}
    return found


def findings(files, *readings):
    comparison = compare(snapshot_of(files))
    review = judge(comparison, today=TODAY, evidence=evidence_for(comparison, readings))
    return [(finding.level, finding.rule) for finding in review.findings]


@pytest.mark.parametrize(
    "name", ["pytest8-misleading-words.txt", "pytest9-misleading-words.txt", "junit-pytest-reruns.xml"]
)
def test_subtests_strict_marks_reruns_and_skips_at_import(name):
    expected = {
        "test_dock.py::DockTest::test_ok": "passed",
        "test_dock.py::DockTest::test_plain": "failed",
        "test_dock.py::DockTest::test_sizes": "failed",
        "test_more.py::test_fix": "failed",
        "test_more.py::test_strict": "passed",
        "test_more.py::test_strict_p": "passed",
        "test_more.py::TestK::test_strict": "passed",
        "test_more.py::test_wobble": "passed",
        "test_more.py::test_broken": "failed",
        "test_gone.py::test_a": "skipped",
        "test_dock.py::DockTest::test_absent": "not seen",
    }
    found = {test: outcome(sample(name), f"tests/{test}") for test in expected}
    assert found == expected


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("t/a.py::T::test_b PASSED\n[size 2] SUBFAIL t/a.py::T::test_b - boom", "failed"),
        ("SUBFAILED[a (b)] (n=[1]) t/a.py::T::test_b[x y] - boom\nt/a.py::T::test_b[x y] PASSED", "failed"),
        ("t/a.py::T::test_b[SUBFAIL] PASSED", "passed"),
        ("t/a.py::T::test_b FAILED\nFAILED t/a.py::T::test_b - [XPASS(str...", "passed"),
        ("FAILED t/a.py::T::test_b - assert '[XPASS(strict)]'", "failed"),
        ("SKIPPED t/a.py - Skipped: no crane", "skipped"),
        (
            "collected 1 item / 1 skipped\nt/c.py . [100%]\n"
            "SKIPPED [1] t/a.py:3: x\n1 passed, 1 skipped in 1s",
            "skipped",
        ),
        # Here the skip may be one test's.
        (".s [100%]\nSKIPPED [1] t/a.py:3: x\n1 passed, 1 skipped in 1s", "not seen"),
        (
            "collected 2 items / 1 skipped\nt/a.py .s [100%]\n"
            "SKIPPED [1] t/a.py:3: x\n1 passed, 2 skipped in 1s",
            "not seen",
        ),
        ("t.a (unittest.loader.ModuleSkipped.t.a) ... skipped 'no crane'", "skipped"),
        ("ERROR: t.a (unittest.loader._FailedTest.t.a)", "failed"),
        ("t.c\nT\ntest_b ... [OK]\nt.a\nS\ntest_b ... [OK]\nT\ntest_b ... [SKIPPED]", "skipped"),
        ("t.a.T.test_b ... ok\nconnecting [ERROR]", "passed"),
    ],
)
def test_lines_that_mislead(log, expected):
    assert prove([node("t/a.py::T::test_b")], Evidence((read_text(log, BODY),)))[0].outcome == expected


@pytest.mark.parametrize("name", ["trial-tree.txt", "trial-lines.txt"])
def test_trial(name):
    names = ("stack", "print", "lift", "weigh", "err")
    found = [outcome(sample(name), f"tests/test_yard.py::YardTests::test_{each}") for each in names]
    assert found == ["passed", "passed", "skipped", "failed", "failed"]


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        ("run", "passed"),
        ("Ignored", "skipped"),
        ("not run", "skipped"),
        ("broken", "failed"),
        ("odd", "unknown"),
    ],
)
def test_a_junit_status_is_no_pass_unless_it_says_so(status, expected):
    report = f'<testsuite><testcase classname="a" name="test_b" status="{status}"/></testsuite>'
    assert outcome(report, "a.py::test_b") == expected


def test_only_pytest_repeats_a_name_for_a_rerun():
    report = '<testsuite name="{}"><testcase name="a"/><testcase name="b"/><testcase name="a"/></testsuite>'
    assert [job(report.format(suite)).runs[0].passed for suite in ("pytest", "yard")] == [2, 3]


SCRIPT = """
import unittest
class TestFold(unittest.TestCase):
    def setUp(self): print(f"[CI Test Method] TestFold.{self._testMethodName}", flush=True)
    def test_a(self): pass
    def test_b(self): BODY
    def test_c(self): pass
unittest.main()
"""
FILE = "test/registered/test_fold.py"


def begun(output, path=FILE):
    return f".\n.\nBegin (0/1):\npython3 /w/{path}\n.\n.\n\n{output}.\n.\nEnd (0/1):\n.\n.\n\n"


def script(body):
    argv = [sys.executable, "-c", SCRIPT.replace("BODY", body), "-f"]
    return begun(subprocess.run(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout)


GREEN = f"Test Summary: 1/1 passed\n====\n✓ PASSED:\n  /w/{FILE}\n====\n"
RED = f"✗ FAILED: /w/{FILE} returned exit code 1\nTest Summary: 0/2 passed\n"


def outcomes(log):
    return [outcome(log, FILE + name) for name in ("", "::TestFold::test_b", "::TestFold::test_c")]


def test_sglangs_log_is_proof_file_by_file():
    assert outcomes(script("pass") + GREEN) == ["passed", "passed", "passed"]
    assert outcomes(script("self.skipTest('no')") + GREEN) == ["passed", "skipped", "passed"]
    assert outcomes(script("1 / 0") + RED) == ["failed", "failed", "not seen"]
    assert outcome(script("1 / 0") + RED, "test/registered/test_other.py::TestFold::test_b") == "not seen"


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (begun("..\nRan 2 tests in 1s\nOK\n") + GREEN, "passed passed passed"),
        (begun("ss\nRan 2 tests in 1s\nOK (skipped=2)\n") + GREEN, "skipped skipped skipped"),
        (begun(".s\nRan 2 tests in 1s\nOK (skipped=1)\n") + GREEN, "passed not_seen not_seen"),
        (begun("Ran 0 tests in 0s\nOK\n") + GREEN, "not_seen not_seen not_seen"),
        (begun("") + GREEN, "passed not_seen not_seen"),
        (begun("ImportError: no\n") + RED, "failed failed failed"),
        (f"✗ TIMEOUT: {FILE} after 1200 seconds\n", "failed failed failed"),
        (f"$ python3 {FILE}\n..\nRan 2 tests in 1s\nOK\n", "passed passed passed"),
        (f"python3 a.py\npython3 {FILE}\n..\nRan 2 tests in 1s\nOK\n", "not_seen not_seen not_seen"),
    ],
)
def test_a_scripts_exit_status_proves_no_test(log, expected):
    assert " ".join(each.replace(" ", "_") for each in outcomes(log)) == expected


def test_a_retried_file_counts_once():
    log = f"{script('1 / 0')}[CI Retry] Attempt 2/2 for /w/{FILE}\n{script('pass')}{GREEN}"
    assert [(run.runner, run.passed, run.errors) for run in job(log).runs] == [
        ("unittest", 3, 0),
        ("sglang", 1, 0),
    ]
    assert outcomes(log) == ["passed", "passed", "passed"]


ENABLED = {
    "tests/test_a.py": ' import pytest\n-@pytest.mark.skip(reason="jams")\n def test_b():\n     assert 1\n'
}


@pytest.mark.parametrize(
    "output",
    [
        RSPEC,
        "4 tests, 1 failure, 1 skipped, 2 excluded",
        "4 runs, 6 assertions, 1 failures, 0 errors, 1 skips",
        "  ✔ stacks (64ms)\n  ✔ wraps (70ms)",
    ],
    ids=lambda output: output.strip()[:20],
)
def test_an_unknown_runner_gives_no_counts_and_is_not_called_missing(output):
    as_file = read_stream(BytesIO(output.encode()), Source("out.txt"), "out.txt")
    for reading in (as_file, read_text(f"Done.\n```\n{output}\n```", BODY), read_text(output, BODY)):
        assert (reading.kind, reading.has_unread_output, reading.runs, reading.tests) == (
            "unknown",
            True,
            (),
            (),
        )
        assert findings(ENABLED, reading) == [("note", "missing-test-results")]
    assert (job(output).runs, job(output).runners) == ((), ())


def test_the_command_line_says_what_it_did_not_read(tmp_path):
    (tmp_path / "out.txt").write_text(RSPEC)
    done = run_cli("results", tmp_path / "out.txt")
    assert done.returncode == 0
    assert "was not read" in done.stdout
    assert "passed" not in done.stdout


def test_unknown_output_hides_no_known_skip():
    body = f"```\n{RSPEC}\n```\n\n```\ntests/test_a.py::test_b SKIPPED\n```"
    assert findings(ENABLED, read_text(body, BODY)) == [("warning", "enabled-but-skipped")]


@pytest.mark.parametrize(
    "line", ["26/26 passed", "Passed: 12\nFailed: 0", "ops: 12 passed, 1 skipped on MI300"]
)
def test_plain_counts_in_a_fence_are_still_read(line):
    assert read_text(f"```\n{line}\n```", BODY).kind == "results"


def test_a_list_of_flaky_links_is_no_result():
    assert read_text("// FLAKY: https://github.com/o/r/issues/7\n//a FLAKY: see above", BODY).kind == "none"


@pytest.mark.parametrize("summary", ["", "1 passed in 1s"])
@pytest.mark.parametrize(
    ("start", "counts"),
    [
        ("```", True),
        ("```\nplatform win32 -- Python 3.12.1", True),
        ("On Windows 11:\n```", True),
        ("On Linux and a Surface:\n```", True),
        ("```\nplatform linux -- Python 3.12.1", False),
        ("**macOS**\n```", False),
    ],
)
def test_output_that_names_a_platform_counts_only_there(start, counts, summary):
    guard = '@pytest.mark.skipif(sys.platform == "win32", reason="jams")'
    files = {"tests/test_a.py": f" import sys, pytest\n-{guard}\n def test_b():\n     assert 1\n"}
    reading = read_text(f"{start}\ntests/test_a.py::test_b PASSED\n{summary}\n```", BODY)
    assert findings(files, reading) == ([] if counts else [("warning", "missing-test-results")])


def test_a_new_file_that_ci_skips_at_import_never_runs():
    files = {
        "tests/test_gone.py": '+import pytest\n+pytest.importorskip("crane")\n+def test_a():\n+    assert 1\n'
    }
    assert findings(files, job(sample("pytest9-misleading-words.txt"))) == [("warning", "never-runs")]
    assert findings(files, job("tests/test_gone.py::test_a PASSED")) == []


def test_spaces_at_the_ends_of_lines_change_nothing():
    for log in (sample("trial-tree.txt"), script("self.skipTest('no')") + GREEN):
        assert job(log.replace("\n", "  \n")).runs == job(log).runs
