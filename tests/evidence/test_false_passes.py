"""Output that looks like a pass and is none."""

import subprocess
import sys
from io import BytesIO

import pytest

from bot.evidence.model import Evidence, Origin, Source
from bot.evidence.narrow import narrow
from bot.evidence.proof import prove
from bot.evidence.read import read_stream, read_text
from tests.support import node, nodes

PATH = "test_a.py"
TEST = f"{PATH}::T::test_dot"
PYTEST = f"=== test session starts ===\n{TEST}[0] PASSED [ 50%]\n{TEST}[1] "
ABSL = "[ RUN      ] T.test_dot0 (0)\n[       OK ] T.test_dot0 (0)\n[ RUN      ] T.test_dot1 (1)\n"
UNITTEST = "test_dot0 (test_a.T.test_dot0) ... ok\ntest_dot1 (test_a.T.test_dot1) ... "


def proof(log, *siblings):
    """The same log must prove the same whether it is pasted or cut down as a CI job's is."""
    tests, known = nodes(TEST), nodes(TEST, *(f"{PATH}::{name}" for name in siblings))
    pasted = read_text(f"```\n{log}\n```", Source("a comment", Origin.COMMENT))
    job = narrow(read_stream(BytesIO(log.encode()), Source("unit", Origin.CI), keep=tests), tests, known)
    first, second = (prove(tests, Evidence((reading,)), known)[0] for reading in (pasted, job))
    assert first.outcome == second.outcome
    return first


def run_pytest(folder, body, *options):
    source = f"import os, unittest\nclass T(unittest.TestCase):\n    def test_dot(self):\n        {body}\n"
    (folder / PATH).write_text(source)
    command = [sys.executable, "-m", "pytest", "-v", *options]
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False).stdout


@pytest.mark.parametrize("start", [PYTEST, ABSL, UNITTEST])
@pytest.mark.parametrize(
    ("end", "expected"),
    [
        ("Fatal Python error: Aborted\n\nCurrent thread 0x01 (most recent call first):", "failed"),
        ("bash: line 1: 31923 Segmentation fault      python3 test_a.py", "failed"),
        ("\nAborted (core dumped)", "failed"),
        ("\n##[error]Process completed with exit code 139.", "failed"),
        ("", "unknown"),
        ("\nKilled\n##[error]The operation was canceled.", "unknown"),
    ],
)
def test_a_test_that_never_ends_has_not_passed(start, end, expected):
    assert proof(start + end).outcome == expected


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (f"{PYTEST}Segmentation fault\nPASSED\n2 passed in 1s", "passed"),
        (f"{ABSL}Aborted\n[       OK ] T.test_dot1 (1)", "passed"),
        (f"{PYTEST}PASSED [100%]\n=== warnings summary ===\n{TEST}[1]\nSegmentation fault", "passed"),
        (f"{PYTEST}PASSED [ 60%]\n{PATH}::test_other Fatal Python error: Aborted", "passed"),
        (f"{PYTEST}Fatal Python error: Aborted\n{PYTEST}PASSED [100%]\n2 passed in 1s", "passed"),
        (f"{TEST}\nSegmentation fault", "not seen"),
        (f"{PYTEST}\n!!! KeyboardInterrupt !!!\n1 passed in 1s", "unknown"),
        (f"{ABSL}Aborted\n[ RUN      ] U.test_b\n[       OK ] U.test_b\nRan 1 test in 0.1s\nOK", "failed"),
    ],
)
def test_a_crash_is_charged_only_to_the_test_that_it_ended(log, expected):
    assert proof(log).outcome == expected


@pytest.mark.parametrize(
    "log",
    [
        f"{PATH}::T_0::test_dot PASSED\n{PATH}::T_1::test_dot FAILED",
        "test_dot (test_a.T_1_0_f32.test_dot) ... FAIL",
        "ERROR: setUpClass (test_a.T_1)",
    ],
)
def test_a_numbered_class_is_a_copy_unless_it_is_written(log):
    assert proof(log).outcome == "failed"
    assert proof(log, "T_1::test_dot").outcome != "failed"


def test_a_numbered_file_or_a_longer_class_is_no_copy():
    assert proof(f"{PATH}::T_wide::test_dot FAILED\ntest_b.py::T_1::test_dot FAILED").outcome == "not seen"
    reading = read_text("test_a_1.py::test_dot FAILED", Source("a log"))
    assert prove([node(f"{PATH}::test_dot")], Evidence((reading,)))[0].outcome == "not seen"


@pytest.mark.parametrize(
    ("passed", "failed", "expected"),
    [
        ("_a _general", "_general_b", "failed"),
        ("_a _general_a", "_general_b", "unknown"),
        ("_a", "_general", "passed"),
        ("_a", "_general7", "passed"),
        ("", "_general_b", "passed"),
    ],
)
def test_a_failure_that_may_be_its_own_is_not_ignored(passed, failed, expected):
    log = "".join(f"{TEST}{suffix} PASSED\n" for suffix in passed.split(" ")) + f"{TEST}{failed} FAILED"
    assert proof(log, "T::test_dot_general").outcome == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("print('PASSED'); assert 0", "failed"),
        ("print('PASSED'); print(end='x'); assert 0", "unknown"),
        ("print('FAILED')", "not seen"),
        ("print('PASSED')", "passed"),
    ],
)
def test_what_a_test_prints_is_not_its_outcome(tmp_path, body, expected):
    assert proof(run_pytest(tmp_path, body, "-s", "-rN", "--tb=no")).outcome == expected


@pytest.mark.parametrize(
    ("skipped", "expected"),
    [("(0, 1)", ("skipped", False)), ("(0,)", ("passed", True)), ("()", ("passed", False))],
)
def test_skipped_subtests_are_seen_behind_the_word_passed(tmp_path, skipped, expected):
    body = f"for i in (0, 1):\n            with self.subTest(i=i): i in {skipped} and self.skipTest('no')"
    shown = proof(run_pytest(tmp_path, body))
    assert (shown.outcome, shown.has_skips) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("X..\nFailed tests:\n✖ test_dot (5.525463ms)\n  Error: x", "not seen"),
        ("✖ test_dot\n✔ test_b", "failed"),
    ],
)
def test_the_dot_reporter_of_node_is_no_list_written_by_hand(text, expected):
    reading = read_text(f"Results:\n```\n{text}\n```", Source("a comment"))
    assert prove(nodes(TEST), Evidence((reading,)))[0].outcome == expected
