import json
from io import BytesIO
from pathlib import Path

import pytest

from bot.evidence.model import Origin, Source
from bot.evidence.read import read_stream

SAMPLES = Path(__file__).parent / "samples"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text())
LOGS = [name for name in EXPECTED if not name.startswith("description-")]
JOB = Source("unit", Origin.CI)


def counts(reading):
    runs = ({**run.counts, "stopped_early": run.stopped_early} for run in reading.runs)
    return [{key: value for key, value in run.items() if value} for run in runs]


def outcomes(reading):
    return {test.name: test.status for part in (*reading.runs, reading) for test in part.tests}


def sample(name):
    return read_stream(BytesIO((SAMPLES / name).read_bytes()), JOB)


@pytest.mark.parametrize("name", EXPECTED)
def test_sample_reads_as_labelled(name):
    reading = read_stream(BytesIO((SAMPLES / name).read_bytes()), Source(name), name)
    found = {"evidence": reading.kind, "runs": counts(reading)}
    assert {key: found[key] for key in EXPECTED[name]} == EXPECTED[name]


@pytest.mark.parametrize("name", LOGS)
def test_a_log_reads_the_same_however_it_was_saved_or_delivered(name):
    text = (SAMPLES / name).read_text(encoding="utf-8-sig")
    for encoding, end in [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\n"), ("utf-8", "\r")]:
        data = text.replace("\n", end).encode(encoding)
        reading = read_stream(BytesIO(data), JOB)
        assert counts(reading) == EXPECTED[name]["runs"]
        assert outcomes(reading) == outcomes(sample(name))


@pytest.mark.parametrize("name", [name for name in LOGS if name.endswith(".txt")])
def test_a_log_reads_the_same_pasted_into_a_description(name):
    text = (SAMPLES / name).read_text(encoding="utf-8-sig")
    for pasted in (f"## Results\n```\n{text}\n```\n", f"## Results\n{text}"):
        assert (
            counts(read_stream(BytesIO(pasted.encode()), Source("body"), "body.md")) == EXPECTED[name]["runs"]
        )


@pytest.mark.parametrize(
    "prefix",
    [
        "2026-03-02T10:15:00.0073129Z ",
        "[2026-03-02T10:15:00.097Z] ",
        "10:15:00  ",
        "[10:15:00] ",
        "unit (3.12)\tRun tests\t2026-03-02T10:15:00.0073129Z ",
        "\x1b_bk;t=1772446500000\x07",
        "#14 3.201 ",
        "7: ",
    ],
)
@pytest.mark.parametrize("name", ["pytest-verbose.txt", "gtest-text.txt", "unittest-verbose-docstrings.txt"])
def test_ci_prefixes_are_ignored(name, prefix):
    lines = (SAMPLES / name).read_text().splitlines(keepends=True)
    assert read_stream(BytesIO("".join(prefix + line for line in lines).encode()), JOB) == sample(name)


@pytest.mark.parametrize(
    ("name", "test", "status"),
    [
        ("pytest-param-ids.txt", "tests/test_ids.py::test_label[was FAILED once]", "passed"),
        ("pytest-param-ids.txt", "tests/test_ids.py::test_label[says PASSED here]", "failed"),
        ("pytest-no-capture.txt", "tests/test_noisy.py::test_probe", "skipped"),
        ("pytest-no-capture.txt", "tests/test_noisy.py::test_inner_report", "passed"),
        ("pytest-teardown-error.txt", "tests/test_teardown.py::test_borrow", "errors"),
        ("pytest8-subtests-plugin.txt", "tests/test_sub.py::test_widths", "failed"),
        ("pytest-died-no-summary.txt", "tests/test_abort.py::test_first", "passed"),
        ("pytest-xdist.txt", "tests/test_a.py::test_flaky", "passed"),
        ("pytest-xdist.txt", "tests/test_a.py::test_p[c] - d]", "passed"),
        ("pytest-xdist.txt", "tests/x.py::test_q", None),
        ("pytest-live-log.txt", "tests/test_a.py::test_ok", "passed"),
        ("unittest-verbose-docstrings.txt", "unit.test_queue.QueueTest.test_order", "failed"),
        ("unittest-verbose-docstrings.txt", "unit.test_queue.QueueTest.test_remote", "skipped"),
        ("unittest-absl-parameters.txt", "tests.u_test.U.test_n0", "passed"),
        ("unittest-absl-parameters.txt", "tests.u_test.U.test_noisy", "passed"),
        ("absltest.txt", "ScanTest.testSharded", "skipped"),
        ("gtest-text.txt", "Small/Width.Fits/3", "skipped"),
        ("ctest-mixed.txt", "bad_slow", "failed"),
        ("jenkins-lit.txt", "Tile E2E :: gpu_a.mlir", "skipped"),
        ("junit-lit.xml", "Tile E2E :: gpu_a.mlir", "skipped"),
    ],
)
def test_each_test_keeps_its_outcome(name, test, status):
    assert outcomes(sample(name)).get(test) == status


@pytest.mark.parametrize(
    ("log", "runs"),
    [
        ("3 passed in 0.1s\n...   [100%]\n4 passed in 0.1s", [{"passed": 3}, {"passed": 4}]),
        ("=== 2 passed, 1 warnings in 0.12 seconds ===", [{"passed": 2}]),
        ("=== 1 warning in 0.01s ===", [{}]),
        ("Downloaded\n12 files in 3.1s", []),
        ("!!!! KeyboardInterrupt !!!!\n== 2 passed in 9.0s ==", [{"passed": 2, "stopped_early": True}]),
        (
            "== test session starts ==\ncollected 1 item\n-- Captured stdout call --\n"
            "== test session starts ==\n== 9 passed in 1s ==\n"
            "== short test summary info ==\n== 1 failed in 2s ==",
            [{"failed": 1}],
        ),
        ("Ran 2 tests in 0.1s\n\nOK\nRan 0 tests in 0.0s\n\nNO TESTS RAN", [{"passed": 2}, {}]),
        ("[  PASSED  ] 1 test.\n[  PASSED  ] 2 tests.", [{"passed": 1}, {"passed": 2}]),
        (
            "Testing Time: 1s\n  Expected Passes    : 7\n  Unsupported Tests  : 2",
            [{"passed": 7, "skipped": 2}],
        ),
        (
            "FAIL: S :: a.ll (9 of 9)\nTesting Time: 1s\n  Skipped: 3\n  Failed : 1",
            [{"failed": 1, "not_run": 3}],
        ),
        ("100% tests passed out of 3", [{"passed": 3}]),
        (
            "//a:t  (cached) PASSED in 1.0s\n"
            "Executed 3 out of 9 tests: 5 tests pass, 1 fails to build, 2 fail locally and 1 was skipped.",
            [{"passed": 5, "failed": 2, "errors": 1, "skipped": 1}],
        ),
        ("Ran 1 test in 0.1s\nOK\n1 skipped in 0.1s", [{"passed": 1}, {"skipped": 1}]),
    ],
)
def test_summaries(log, runs):
    assert counts(read_stream(BytesIO(log.encode()), JOB)) == runs


def test_gtest_brief_prints_no_count_of_failures():
    log = "[  FAILED  ] S.T (0 ms)\n[==========] 3 tests from 1 test suite ran.\n[  PASSED  ] 2 tests.\n"
    assert counts(read_stream(BytesIO(log.encode()), JOB)) == [{"passed": 2, "failed": 1}]
