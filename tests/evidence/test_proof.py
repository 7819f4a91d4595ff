from io import BytesIO
from pathlib import Path

import pytest

from bot.evidence.model import Evidence, Origin, Reading, Source, SourceState
from bot.evidence.proof import prove, skipped_throughout_ci
from bot.evidence.read import read_stream, read_text
from tests.support import nodes

SAMPLES = Path(__file__).parent / "samples"
TEST = "tests/ops_test.py::OpsTest::test_dot"
PASS, FAIL, SKIP = (f"{TEST} {word}\n1 {word.lower()} in 1s\n" for word in ("PASSED", "FAILED", "SKIPPED"))
OTHER_PASS = "tests/io_test.py::test_read PASSED\n1 passed in 1s\n"
STOPPED = "FAILED tests/a.py::test_a\n!!! stopping after 1 failures !!!\n1 failed in 1s\n"


def job(log, label="unit", time=0):
    return read_stream(BytesIO(log.encode()), Source(label, Origin.CI, time=time))


def unread(state, label="other", time=0):
    return Reading(Source(label, Origin.CI, time=time, state=state))


def said(text, time=0):
    return read_text(text, Source("a comment", Origin.COMMENT, time=time))


def outcome(*readings, test=TEST, known=()):
    return prove(nodes(test), Evidence(readings), nodes(*known))[0].outcome


@pytest.mark.parametrize(
    ("line", "matches"),
    [
        ("tests/ops_test.py::OpsTest::test_dot[a::b.c] PASSED", True),
        ("tests/ops_test.py::OpsTest::test_dot100 PASSED", True),
        ("tests/ops_test.py::OpsTest::test_dot_float16 PASSED", True),
        ("tests/ops_test.py::OpsTestCUDA::test_dot_cuda_bfloat16 PASSED", True),
        ("ts/ops_test.py::OpsTest::test_dot PASSED", True),
        ("../work/tests/ops_test.py::OpsTest::test_dot PASSED", True),
        ("tests\\ops_test.py::OpsTest::test_dot PASSED", True),
        ("../job@2/tests/ops_test.py::OpsTest::test_dot PASSED", True),
        ("ops_test.py::OpsTest::test_dot PASSED", True),
        ("[gw3] [ 10%] PASSED tests/ops_test.py::OpsTest::test_dot@gpu", True),
        ("[       OK ] OpsTest.test_dot3 (dtype=<class 'float'>)", True),
        ("test_dot (tests.ops_test.OpsTest.test_dot) ... ok", True),
        ("test_dot (__main__.OpsTest) ... ok", True),
        ("| test_dot | ✅ |", True),
        ("tests/ops_test.py::OpsTest::test_dot_general PASSED", False),
        ("tests/ops_test.py::OpsTest::test_dot_general7 PASSED", False),
        ("tests/ops_test.py::OpsTest::test_dotted PASSED", False),
        ("tests/ops_test.py::OpsInterpretTest::test_dot PASSED", False),
        ("tests/lax_ops_test.py::OpsTest::test_dot PASSED", False),
        ("other/ops_test.py::OpsTest::test_dot PASSED", False),
        ("//tests:ops_test PASSED in 1s", False),
    ],
)
def test_printed_names_find_their_source_test(line, matches):
    assert outcome(said(line)) == ("passed" if matches else "not seen")


def test_the_files_other_tests_decide_whose_a_generated_name_is():
    known = [TEST, f"{TEST}_general", f"{TEST}2"]
    assert outcome(said(f"{TEST}_batched_lhs PASSED"), known=known) == "passed"
    assert outcome(said(f"{TEST}_general_f32 PASSED\n{TEST}2 PASSED"), known=known) == "not seen"
    assert outcome(said(f"{TEST}_general_f32 PASSED"), test=known[1], known=known) == "passed"
    assert outcome(said(f"{TEST} SKIPPED\n{TEST}_f32 PASSED")) == "skipped"


@pytest.mark.parametrize(
    ("sample", "test", "expected"),
    [
        ("junit-pytest.xml", "tests/test_mixed.py::TestStride::test_negative", "skipped"),
        ("junit-pytest.xml", "tests/test_mixed.py::TestStride", "passed"),
        ("junit-pytest.xml", "tests/test_mixed.py", "failed"),
        ("junit-pytest.xml", "tests/test_mixed.py::test_tile_half", "unknown"),
        ("junit-lit.xml", "mlir/test/gpu_a.mlir", "skipped"),
        ("lit-verbose.txt", "mlir/test/add.mlir", "passed"),
        ("lit-verbose.txt", "mlir/test/bad_add.mlir", "not seen"),
        ("lit-max-failures.txt", "mlir/test/c1.mlir", "not run"),
        ("lit-max-failures.txt", TEST, "not seen"),
        ("gtest-text.txt", "cpp/tile_test.cc::Width::Fits", "passed"),
        ("gtest-text.txt", "cpp/tile_test.cc::Tile::Huge", "skipped"),
        ("junit-gtest.xml", "cpp/tile_test.cc::Tile::Ragged", "failed"),
        ("absltest.txt", "unit/scan_test.py::ScanTest::testPrefix", "passed"),
        ("unittest-class-skip.txt", "unit/test_class_skip.py::RingTest::test_wrap", "skipped"),
        ("pytest-module-skip.txt", "tests/test_module_skip.py::test_any", "skipped"),
        ("pytest-collection-error.txt", "tests/test_bad.py::test_any", "failed"),
        ("pytest-rs-folded.txt", "tests/test_gated.py::test_fold", "not seen"),
        ("two-runs-pytest.txt", "tests/test_gated.py::test_fold", "passed"),
    ],
)
def test_every_runners_spelling(sample, test, expected):
    assert (
        outcome(read_stream(BytesIO((SAMPLES / sample).read_bytes()), Source(sample)), test=test) == expected
    )


@pytest.mark.parametrize(
    ("readings", "expected"),
    [
        ([], "unknown"),
        ([said(FAIL, 1), said(PASS, 2)], "passed"),
        ([said(FAIL, 2), said(PASS, 1)], "failed"),
        ([said(PASS, 1), job(SKIP, time=2)], "skipped"),
        ([said(PASS, 3), job(SKIP, time=2)], "skipped"),
        ([said(PASS, 3), job(FAIL, time=2)], "failed"),
        ([said("9 passed in 1s", 3), job(FAIL, time=2)], "failed"),
        ([said(FAIL, 3), job(SKIP, time=2)], "failed"),
        ([said(FAIL, 3), job(PASS, time=2)], "failed"),
        ([said(FAIL, 1), job(PASS, time=2)], "passed"),
        ([said(PASS, 1), said("Thanks!", 2)], "passed"),
        ([job(PASS, "gpu", 1), job(SKIP, "cpu", 2)], "passed"),
        ([job(FAIL, "gpu", 1), job(PASS, "cpu", 2)], "failed"),
        ([job(FAIL, time=1), job(PASS, time=2)], "passed"),
        ([job(FAIL, time=1), unread(SourceState.PENDING, "unit", 2)], "failed"),
        ([job(FAIL, time=1), unread(SourceState.UNKNOWN, "unit", 2)], "failed"),
        ([job(FAIL, time=1), job(STOPPED, time=2)], "failed"),
        ([job(PASS, time=1), job(SKIP, "cpu", 1), job(OTHER_PASS, time=2)], "passed"),
        ([job(SKIP, time=1), unread(SourceState.PENDING, "unit", 2)], "pending"),
        ([job(PASS + SKIP)], "passed"),
        ([job(SKIP), unread(SourceState.PENDING)], "pending"),
        ([job(SKIP), unread(SourceState.EXPIRED)], "expired"),
        ([job(SKIP), unread(SourceState.UNKNOWN)], "unknown"),
        ([job(PASS), unread(SourceState.PENDING)], "passed"),
        ([said(PASS, 1), unread(SourceState.PENDING, time=2)], "passed"),
        ([job(SKIP), job("9 passed in 1s", "other")], "skipped"),
        ([job("9 passed in 1s")], "not seen"),
        ([job(STOPPED)], "not run"),
        ([job(STOPPED), job("9 passed in 1s", "other")], "unknown"),
        ([said(PASS, 1), job(STOPPED, time=2)], "passed"),
        ([said(FAIL + "9 passed in 1s")], "unknown"),
        ([said(FAIL, 1), said("Fixed: 9 passed in 1s", 2)], "unknown"),
        ([said(f"FAILED {TEST} - boom\nwas the old error.\n{PASS}")], "passed"),
        ([said(f"FAILED {TEST} - boom\nwas the old error.\n9 passed in 1s")], "not seen"),
        ([said(f"```\nafter:\n{PASS}before:\n{FAIL}```")], "passed"),
        ([said(f"It used to fail like this:\n```\n{FAIL}```")], "not seen"),
        ([said(f"It used to hang:\n```\nTimeout\n```\nMy run\n```\n{FAIL}```")], "failed"),
        ([said(f"GPU:\n{PASS}CPU:\n{SKIP}")], "passed"),
        ([said(f"Before:\n{PASS}After:\n{SKIP}")], "skipped"),
        ([said(f"After:\n{PASS}Before:\n{FAIL}")], "passed"),
        ([said(f"## Motivation\n```\n{FAIL}```")], "failed"),
        ([said(f"```\n$ pytest {TEST}\n1 skipped in 1s\n```")], "skipped"),
        ([said("tests/ops_test.py sss  [100%]\n3 skipped in 1s")], "skipped"),
        ([said("tests/ops_test.py ...  [100%]\n3 passed in 1s")], "passed"),
        ([said("tests/ops_test.py ...  [100%]\n3 passed, 2 deselected in 1s")], "not seen"),
        ([said("pytest tests/ops_test.py::Other\ntests/ops_test.py . [100%]\n1 passed in 1s")], "not seen"),
    ],
)
def test_the_newest_evidence_wins(readings, expected):
    assert outcome(*readings) == expected


def test_a_proof_says_where_and_why():
    (proof,) = prove(nodes(TEST), Evidence((job(f"{TEST} SKIPPED (no GPU) [100%]", "cpu"),)))
    assert (proof.source.label, proof.detail) == ("cpu", "no GPU")


def test_skipped_in_every_ci_job():
    assert skipped_throughout_ci(nodes(TEST), Evidence((job(SKIP), job("lint", "lint"), said(SKIP, 9))))
    assert not skipped_throughout_ci(nodes(TEST), Evidence((job(SKIP), said(PASS, 0))))
    assert not skipped_throughout_ci(nodes(TEST), Evidence((job(SKIP), job(PASS, "gpu"))))
    assert not skipped_throughout_ci(nodes(TEST), Evidence((job(SKIP), unread(SourceState.PENDING))))
    assert not skipped_throughout_ci(nodes(TEST), Evidence((said(SKIP),)))


def gtest_run(name, word):
    return f"[==========] Running 1 test from 1 test suite.\n[ {word} ] {name} (0 ms)\n[ {word} ] 1 test.\n"


@pytest.mark.parametrize(
    ("log", "test", "expected"),
    [
        ("[ RUN      ] S.T\nno line end[       OK ] S.T (0 ms)\n", "a.cc::S::T", "passed"),
        ("1/1 Test #5: S.T<unsigned int> ....   Passed    0.01 sec\n", "a.cc::S::T", "passed"),
        (gtest_run("I/S.T/0", "PASSED") + gtest_run("I/S.T/1", "SKIPPED"), "a.cc::S::T", "passed"),
        (gtest_run("I/S.T/0", "FAILED") + gtest_run("I/S.T/1", "PASSED"), "a.cc::S::T", "failed"),
        (gtest_run("S.T", "FAILED") + gtest_run("S.T", "PASSED"), "a.cc::S::T", "passed"),
        ("[       OK ] A.testDot_f32\n[  FAILED  ] A.testDotbf16\n", "a.py::A::testDot", "failed"),
        (" tests/ops_test.py::OpsTest.test_dot s       91% ███\n", TEST, "skipped"),
        (" tests/ops_test.py::OpsTest.test_dot ✓       91% ███\n", TEST, "passed"),
        ("  test_dot (ops_test.OpsTest.test_dot) ... skip (0.000s)\n", TEST, "skipped"),
        ("  test_dot (ops_test.OpsTest.test_dot) (i=1) ... skipped 'one subtest'\n", TEST, "not seen"),
    ],
)
def test_forms_of_real_runners(log, test, expected):
    assert outcome(read_stream(BytesIO(log.encode()), Source("a.log"), "a.log"), test=test) == expected
